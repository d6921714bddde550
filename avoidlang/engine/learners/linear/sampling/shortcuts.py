"""The papers' actor-critic learns without the actions' probabilities, so these need not all be worked out."""

import math

import numpy as np

from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.linear.actor import drive
from avoidlang.engine.learners.linear.mind import Mind
from avoidlang.engine.learners.linear.sampling import rejection
from avoidlang.engine.world import Senses

_BINS = 256
_LOG_ODDS = np.array([-math.inf, *(math.log(n / (_BINS - n)) for n in range(1, _BINS)), math.inf])


@inline
def choose(mind: Mind, s: Native, senses: Senses, allowed: int, uniform: float) -> tuple[int, float]:
    """A response, with its action in `senses.action`; or -1 and an unused draw, if all must be weighed."""
    if mind.form.rejection:
        return rejection.choose(mind, s, senses, allowed, uniform)
    if not mind.form.extended and mind.n.responses == 1:
        lead = drive(mind, s, 0, s.perseveration) - drive(mind, s, 1, s.perseveration)
        log_odds = lead * mind.softmax.inverse_temperature - mind.softmax.log_others
        senses.action = _one_of_two(allowed, log_odds, uniform)
        return senses.action, uniform
    return -1, uniform


@inline
def _one_of_two(allowed: int, log_odds: float, uniform: float) -> int:
    """The first is chosen just when the draw's own log-odds are below its, which a table nearly always settles."""
    if allowed != 0b11:
        return allowed >> 1
    place = np.uint32(uniform * _BINS)
    if log_odds > _LOG_ODDS[place + 1]:
        return 0
    return 1 if log_odds < _LOG_ODDS[place] else -1
