"""The rejection sampler's bounds on the actions' odds, which seldom need to change. They have four parts:

    sure     the odds that every other action is known to have at least: a draw here needs no test
    unsure   from there up to `base`, the most that one can have unless it was chosen lately
    recent   the most that perseveration can add to the action chosen 1, 2, … steps ago
    named    each named response's own odds when last weighed, which can only have fallen since

Odds are relative to the largest that an other action could have.
"""

import math

import numpy as np

from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.linear.actor import FIRST_ROW, drive
from avoidlang.engine.learners.linear.mind import Mind, n_active
from avoidlang.engine.learners.linear.sampling.records import GUIDES, HISTORY, TABLES
from avoidlang.engine.native.intrinsics import rarely

# An input's range is widened by this much in log-odds when a weight leaves it, so that it does not soon leave again.
_MARGIN = 0.004
# The strength of perseveration is rounded up to this fraction, so that a drug does not change it on every step.
_GRID = 64.0


@inline
def reset(mind: Mind) -> None:
    mind.bounds.misses = mind.bounds.valid_from = 0
    for action in range(mind.n.actions):
        mind.latest[action] = -HISTORY


@inline
def outdate(mind: Mind) -> None:
    mind.bounds.stale, mind.bounds.sure_share = 1, 0.0


@inline
def tune(mind: Mind, new_decay: bool) -> None:
    outdate(mind)
    if new_decay:
        # Choice traces that decayed at the old rate may lie above the bounds, until they are older than the history.
        mind.bounds.valid_from = mind.n.steps + HISTORY
        for table in range(TABLES):
            mind.recency_tables[table].strength = math.nan


@inline
def follow(mind: Mind, s: Native, active: Native, action: int, new_inputs: bool) -> None:
    """Keep the bounds true after a step, in which this action's weights on the present inputs changed."""
    if rarely(action < mind.n.responses):
        outdate(mind)
    else:
        for place in range(n_active(mind)):
            number = active[place]
            unit, weight = mind.inputs[number], mind.weights[np.uint64(FIRST_ROW + action), number]
            if rarely((weight < unit.low) | (weight > unit.high)):
                margin = _MARGIN * s.temperature
                unit.low, unit.high = min(unit.low, weight - margin), max(unit.high, weight + margin)
                outdate(mind)
    if new_inputs:
        outdate(mind)
    step = mind.n.steps
    mind.history[step & (HISTORY - 1)] = action
    mind.latest[np.uint64(action)] = step


@inline
def log_odds(mind: Mind, s: Native, action: int, perseveration: float) -> float:
    return drive(mind, s, action, perseveration) * mind.softmax.inverse_temperature - mind.bounds.ceiling


@inline
def are_loose(mind: Mind) -> bool:
    """Whether so many draws have needed a test that it pays to look at every action's weights."""
    return mind.bounds.misses > mind.n.actions


@inline
def _tighten(mind: Mind) -> None:
    mind.bounds.misses = 0
    for place in range(n_active(mind)):
        number, low, high = mind.active[place], math.inf, -math.inf
        for row in range(FIRST_ROW + mind.n.responses, FIRST_ROW + mind.n.actions):
            low, high = min(low, mind.weights[row, number]), max(high, mind.weights[row, number])
        mind.inputs[number].low, mind.inputs[number].high = low, high


@inline
def refresh(mind: Mind, s: Native, allowed: int) -> None:
    bounds, others = mind.bounds, mind.n.actions - mind.n.responses
    inverse_temperature = mind.softmax.inverse_temperature
    if are_loose(mind):
        _tighten(mind)
    low = high = 0.0
    for place in range(n_active(mind)):
        unit = mind.inputs[mind.active[place]]
        low, high = low + unit.low + min(s.perseveration, 0.0), high + unit.high
    perseveration = max(s.perseveration, 0.0)
    strength = np.ceil(perseveration * n_active(mind) * inverse_temperature * _GRID) / _GRID
    bounds.table = n_active(mind) % TABLES
    recent = mind.recency_tables[bounds.table]
    if recent.strength != strength:
        _tabulate(mind, recent, strength)
    bounds.ceiling, bounds.base = high * inverse_temperature + strength, recent.base
    bounds.sure = min(bounds.base, math.exp(low * inverse_temperature - bounds.ceiling))
    total = others * bounds.base + recent.sums[HISTORY]
    for response in range(mind.n.responses):
        odds = math.exp(log_odds(mind, s, response, perseveration)) if (allowed >> response) & 1 else 0.0
        mind.named_bounds[response] = odds
        total += odds
    bounds.stale, bounds.allowed, bounds.total = 0, allowed, total
    # A hair under the true share, so that rounding cannot name an action past the last.
    bounds.sure_share = others * bounds.sure / total * (1 - 1e-15)
    bounds.sure_scale = total / bounds.sure


@inline
def _tabulate(mind: Mind, recent: Native, strength: float) -> None:
    base, sums = math.exp(strength * (mind.decay[HISTORY] - 1.0)), recent.sums
    sums[0], recent.strength, recent.base = 0.0, strength, base
    for age in range(HISTORY):
        sums[age + 1] = sums[age] + (math.exp(strength * (mind.decay[age] - 1.0)) - base)
    recent.guide_scale, age = (GUIDES - 1) / sums[HISTORY], 0
    for guide in range(GUIDES):
        while age < HISTORY - 1 and sums[age + 1] * recent.guide_scale < guide:
            age += 1
        recent.guide[guide] = age
