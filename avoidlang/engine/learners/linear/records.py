"""The records of which a linear learner's mind is made."""

from dataclasses import dataclass

import numpy as np

from avoidlang.compiler.layout import Mask, Record

# The steps for which a habit's decay is tabled, and for which the order of actions is remembered.
FADES, HISTORY = 2048, 128
# The envelopes that `crowd.py` keeps, and the entries in the guide to each.
ENVELOPES, GUIDES = 16, 256


@dataclass(frozen=True)
class Form:
    """What a mind has. It is compiled without the code for what it lacks."""

    timed: bool
    configural: bool
    microstimuli: bool
    extended: (
        bool  # beyond the papers' equations: saliences, eligibility traces, a clock of seconds and so on
    )
    habitual: bool  # it perseverates
    crowd: bool  # its many other actions are chosen among by `crowd.py`
    resting: bool = False  # known of one step: it has one input, and so will the next, the same


class Input(Record):
    salience: float
    associability: float
    surprise: float  # over its present appearance
    stamp: int  # the step on which it was last present
    low: float  # bounds on the other actions' weights on it
    high: float


class Habit(Record):
    """A perseveration trace, kept as its size when last set and that step's number."""

    stamp: int
    size: float


# What perseveration can add to the odds, as a running sum by age, and where to start looking in that.
ENVELOPE = np.dtype(
    [
        *((name, float) for name in ("strength", "base", "guide_scale")),
        ("sums", float, HISTORY + 1),
        ("guide", np.uint8, GUIDES),
    ],
    align=True,
)


class Now(Record):
    """The mind's single numbers."""

    # ---- Its sizes
    stimuli: int
    things: int  # stimuli and contexts
    named: int  # responses
    actions: int
    others: float  # how many actions each of its other actions stands for
    log_others: float
    placed: int  # it has an input for the nameless place
    fixed: int  # the inputs that it is born with
    timing_limit: int
    seconds: float  # in a step

    # ---- What follows from the settings. A fade is the share left after a step.
    ticks: float  # choices in a step, on the clock of seconds; otherwise 0
    reach: float  # a step, as a share of `memory`
    coldness: float
    vigour: float
    discount: float
    better_rate: float
    worse_rate: float
    limit: float
    leak: float
    critic_fade: float
    actor_fade: float
    habit_fade: float
    scale_fade: float
    pain_fade: float  # after half a step

    # ---- What it senses
    step: int
    inputs: int  # how many it has made, and how many sets it has met
    sets: int
    active: int  # how many inputs are above 0 in this step, and in the next
    coming: int
    present: Mask
    set: int  # the set on show, and its age
    age: int
    place: int
    skipped: float
    last_response: int
    last_response_at: int
    weighed: int  # `chances` are up to date

    # ---- What the actor-critic predicts and feels
    gain: float
    harm: float
    scale: float  # of what is at stake
    pain: float
    lingering: float  # the pain of a delivery
    ache: float  # the harm on show, and the good
    comfort: float
    control: float

    # ---- A rival's learning that is still to be done
    pending: int
    outcome: float
    worth: float

    # ---- The crowd's envelope; see `crowd.py`
    stale: int
    allowed: Mask
    misses: int  # tickets in its unsure part since the bounds were last made tight
    exact_until: int  # the step before which it cannot be used
    envelope: int
    ceiling: float
    base: float
    sure: float
    sure_share: float
    sure_scale: float
    total: float
