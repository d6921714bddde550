"""What the crowd's envelope rests on, kept up as the subject learns. `crowd.py` draws under it."""

import math

import numpy as np

from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.linear.mind import Mind
from avoidlang.engine.learners.linear.records import ENVELOPES, HISTORY, Input
from avoidlang.engine.native.intrinsics import rarely

# Bounds are widened by this much drive when a weight crosses them, so that it does not soon cross again.
_MARGIN = 0.004


@inline
def reset(mind: Mind) -> None:
    mind.now.misses = mind.now.exact_until = 0
    for action in range(mind.now.actions):
        mind.latest[action] = -HISTORY


@inline
def outdate(mind: Mind) -> None:
    mind.now.stale, mind.now.sure_share = 1, 0.0


@inline
def refade(mind: Mind) -> None:
    """Habits that decayed at the old rate may lie above the envelope, until they are older than the history."""
    mind.now.exact_until = mind.now.step + HISTORY
    for row in range(ENVELOPES):
        mind.envelopes[row].strength = math.nan


@inline
def cover(mind: Mind, s: Native, unit: Input, weight: float) -> None:
    """An other action's weight on this input has changed."""
    if rarely((weight < unit.low) | (weight > unit.high)):
        margin = _MARGIN * s.temperature
        unit.low, unit.high = min(unit.low, weight - margin), max(unit.high, weight + margin)
        outdate(mind)


@inline
def remember(mind: Mind, action: int) -> None:
    mind.history[mind.now.step & (HISTORY - 1)], mind.latest[np.uint64(action)] = action, mind.now.step
