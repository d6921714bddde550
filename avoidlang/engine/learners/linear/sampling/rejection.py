"""An exact softmax choice among many other actions, at a cost that does not grow with their number.

A uniform draw picks a point under the bounds of `bounds.py`. The point's action is chosen if the point is also
under that action's true odds. Otherwise it is rejected, and another is drawn.
"""

import math

import numpy as np

from avoidlang.engine.chance import roll
from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.linear.mind import Mind
from avoidlang.engine.learners.linear.sampling.bounds import are_loose, log_odds, outdate, refresh
from avoidlang.engine.learners.linear.sampling.records import HISTORY
from avoidlang.engine.native.intrinsics import rarely
from avoidlang.engine.world import Senses

# After so many rejections the odds must be peaked, and it is quicker to weigh them all.
_TRIES = 30


@inline
def choose(mind: Mind, s: Native, senses: Senses, allowed: int, uniform: float) -> tuple[int, float]:
    bounds, responses = mind.bounds, mind.n.responses
    # The cast hides `min(action, responses)` from the compiler, so that learning need not wait for the action.
    other = int(np.uint32(responses))
    if not rarely((uniform >= bounds.sure_share) | (allowed != bounds.allowed)):
        senses.action = responses + int(uniform * bounds.sure_scale)
        return other, uniform
    if mind.n.steps < bounds.valid_from or not (allowed >> responses) & 1:
        return -1, uniform
    for _ in range(_TRIES):
        # The bounds may change only while the draw has not been compared with them.
        if bounds.stale or bounds.allowed != allowed:
            refresh(mind, s, allowed)
        if not bounds.total < math.inf:
            break
        senses.action = action = _propose(mind, s, uniform)
        if are_loose(mind):
            outdate(mind)
        if action >= responses:
            return other, uniform
        if action >= 0:
            return action, uniform
        uniform = roll(senses)
    return -1, uniform


@inline
def _propose(mind: Mind, s: Native, uniform: float) -> int:
    """The action at the point that the draw picks, or -1 if that point lies above its true odds."""
    bounds, responses, others = mind.bounds, mind.n.responses, mind.n.actions - mind.n.responses
    if uniform < bounds.sure_share:
        return responses + int(uniform * bounds.sure_scale)
    recent, at = mind.recency_tables[np.uint32(bounds.table)], (1.0 - uniform) * bounds.total
    sums, unsure = recent.sums, bounds.base - bounds.sure
    if at < sums[HISTORY]:
        age = recent.guide[np.uint32(at * recent.guide_scale)]
        while sums[age + 1] <= at:
            age = np.uint8(age + 1)
        then = mind.n.steps - age
        action = int(mind.history[then & (HISTORY - 1)])
        if action < responses or mind.latest[np.uint64(action)] != then:
            return -1
        height, most = bounds.base + at - sums[age], bounds.base + sums[age + 1] - sums[age]
    elif (at := at - sums[HISTORY]) < others * unsure:
        bounds.misses += 1
        place = min(int(at / unsure), others - 1)
        action, age = responses + place, np.uint8(HISTORY)
        height, most = bounds.sure + at - place * unsure, bounds.base
    else:
        return _propose_named(mind, s, at - others * unsure)
    gap = log_odds(mind, s, action, s.perseveration) - recent.strength * (mind.decay[age] - 1.0)
    return action if _is_under(height, most, gap) else -1


@inline
def _propose_named(mind: Mind, s: Native, at: float) -> int:
    for response in range(mind.n.responses):
        if at < mind.named_bounds[response]:
            outdate(mind)
            return response if at < math.exp(log_odds(mind, s, response, s.perseveration)) else -1
        at -= mind.named_bounds[response]
    return -1


@inline
def _is_under(height: float, scale: float, gap: float) -> bool:
    """Whether height < scale * exp(gap). The first terms of exp's series nearly always settle it."""
    if height < scale * (1.0 + gap):
        return True
    if gap < 0 and height * (1.0 - gap * (1.0 - 0.5 * gap)) >= scale:
        return False
    return height < scale * math.exp(gap)
