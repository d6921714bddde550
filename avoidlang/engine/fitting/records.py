"""What the data say of each trial, and the state of the filter, as compiled code sees them."""

from typing import Any

import numpy as np

from avoidlang.compiler.layout import record
from avoidlang.engine.jit import Native, inline
from avoidlang.engine.world import ints, row_of

# -1 is what the data do not say. `outcomes` is a mask, with bit 0 for unscored; `latency` is in steps, unrounded.
# `seed` is the apparatus's chance, as a survey found it.
OBSERVED = record("phase session trial phase_trial trial_type stage outcomes duration seed", "latency")

# Where a subject's responses come from:
#   GUIDED    the learner, among those that agree with the data, each weighted to make up for the guidance
#   SURVEY    as GUIDED but with no regard to the learner, to see whether the data leave any choice at all
#   WRITE     the one history that a survey found, which is written down
#   READ      that written history
#   TAPE      a record of events, which stands in for the machines too
GUIDED, SURVEY, WRITE, READ, TAPE = range(5)
# Why a subject's data were never produced.
FOUND, NO_SUCH_TRIAL, DISAGREES, NO_PROBABILITY = range(4)

FILTER = np.dtype(
    [
        *record(
            # The task. Subject n has the segments from bounds[n] to bounds[n + 1]: a row each, or a stretch of tape.
            "mode particles patience hasty most_waste observed counts bounds responses response_bounds keys "
            # What `hints.py` knows of the machines.
            "late_clocks loose_clocks counters finals "
            # Memory: lists of (address, bytes), room for two generations of particles, and for a look ahead.
            "regions n_regions n_apparatus size bank before blank weights parents seeds odds pull "
            # Blocks that are not copied are watched: at a pass's end or, if it is `wary`, at each segment's.
            "watched n_watched wary grew "
            # The segment in hand.
            "subject segment last stopped seed why timed_out digest drew "
            # Whether any choice or chance has been met, and the particles tried and those that lived.
            "branched chancy tries births "
            # By subject: the log-likelihood, the steps lived, and where and why the data were not produced.
            "terms lived failed_at failed_why"
        ).descr,
        ("stream", np.uint64),
    ],
    align=True,
)

observed_at = row_of("observed", OBSERVED)


def address_of(array: Any) -> int:
    return int(array.ctypes.data)


@inline
def count_of(w: Native, f: Native, tally: int) -> int:
    from_data: int = ints(f.counts)[f.segment * w.n_tallies + tally]
    return from_data
