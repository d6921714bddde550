"""What the data say of each trial, and the state of the filter, as compiled code sees them."""

import numpy as np

from avoidlang.compiler.layout import Address, Record
from avoidlang.engine.jit import inline
from avoidlang.engine.native.intrinsics import ints, row_of
from avoidlang.engine.world import World


class Observed(Record):
    """A row of the data. -1 is what they do not say."""

    phase: int
    session: int
    trial: int
    phase_trial: int
    trial_type: int
    stage: int
    outcomes: int  # a mask, with bit 0 for unscored
    duration: int
    seed: int  # the apparatus's chance, as a survey found it
    latency: float  # in steps, unrounded


# Where a subject's responses come from:
#   GUIDED    the learner, among those that agree with the data, each weighted to make up for the guidance
#   SURVEY    as GUIDED but with no regard to the learner, to see whether the data leave any choice at all
#   WRITE     the one history that a survey found, which is written down
#   READ      that written history
#   TAPE      a record of events, which stands in for the machines too
GUIDED, SURVEY, WRITE, READ, TAPE = range(5)
# Why a subject's data were never produced.
FOUND, NO_SUCH_TRIAL, DISAGREES, NO_PROBABILITY = range(4)


class Filter(Record):
    # The task. Subject n has the segments from bounds[n] to bounds[n + 1]: a row each, or a stretch of tape.
    mode: int
    particles: int
    patience: int
    hasty: int
    most_waste: int
    observed: Address
    counts: Address
    bounds: Address
    responses: Address
    response_bounds: Address
    keys: Address

    # What `hints.py` knows of the machines.
    late_clocks: int
    loose_clocks: int
    counters: Address
    finals: Address

    # Memory: lists of (address, bytes), room for two generations of particles, and for a look ahead.
    regions: Address
    n_regions: int
    n_apparatus: int
    size: int
    bank: Address
    before: Address
    blank: Address
    weights: Address
    parents: Address
    seeds: Address
    odds: Address
    pull: Address

    # Blocks that are not copied are watched: at a pass's end or, if it is `wary`, at each segment's.
    watched: Address
    n_watched: int
    wary: int
    grew: int

    # The segment in hand.
    subject: int
    segment: int
    last: int
    stopped: int
    seed: int
    why: int
    timed_out: int
    digest: int
    drew: int

    # Whether any choice or chance has been met, and the particles tried and those that lived.
    branched: int
    chancy: int
    tries: int
    births: int

    # By subject: the log-likelihood, the steps lived, and where and why the data were not produced.
    terms: Address
    lived: Address
    failed_at: Address
    failed_why: Address

    stream: np.uint64


observed_at = row_of("observed", Observed)


@inline
def count_of(w: World, f: Filter, tally: int) -> int:
    return ints(f.counts)[f.segment * w.n_tallies + tally]
