"""From the actions' drives to a response, on either clock."""

import math

import numpy as np

from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.linear.mind import Mind
from avoidlang.engine.world import Senses

# No action's odds fall further below the best one's, so that shares of their sums stay defined.
_LEAST_DRIVE = -300.0
_BINS = 256
_LOG_ODDS = np.array([-math.inf, *(math.log(n / (_BINS - n)) for n in range(1, _BINS)), math.inf])


@inline
def tune_clock(mind: Mind, s: Native) -> None:
    now = mind.now
    now.ticks = s.step / s.choice_interval if s.clock else 0.0
    now.coldness, now.vigour, now.weighed = 1.0 / s.temperature, s.vigour, 0


@inline
def span(s: Native) -> float:
    """A step's length in the clock's unit."""
    return float(s.step) if s.clock else 1.0


@inline
def reward(s: Native, senses: Senses) -> float:
    return senses.felt + senses.shown * span(s) - senses.cost


@inline
def _open(mind: Mind, mask: int, action: int) -> int:
    return (mask >> min(action, mind.now.named)) & 1


@inline
def weigh(mind: Mind, available: int) -> None:
    """Turn the drives in `mind.odds` into shares of one choice, and fill in `mind.chances`."""
    now, odds, top = mind.now, mind.odds, -math.inf
    for action in range(now.actions):
        if _open(mind, available, action):
            top = max(top, odds[action])
    named = others = 0.0
    for action in range(now.actions):
        drive = max((odds[action] - top) * now.coldness, _LEAST_DRIVE)
        odds[action] = 0.0 if not _open(mind, available, action) else math.exp(drive) if drive else 1.0
        if action < now.named:
            odds[action] *= now.vigour
            named += odds[action]
        else:
            odds[action] *= now.others
            others += odds[action]
    each = per_named = per_other = 1.0 / (named + others)
    if now.ticks and named:
        staying = math.exp(-now.ticks * named * each)
        per_named, per_other = (1.0 - staying) / named, staying / others
    for action in range(now.actions):
        mind.chances[action] = odds[action] * (per_named if action < now.named else per_other)
        odds[action] *= each


@inline
def draw(mind: Mind, available: int, allowed: int, ticket: float) -> int:
    """An action by `mind.chances`, for a ticket between 0 and 1."""
    now, chosen = mind.now, -1
    if allowed != available:
        room = 0.0
        for action in range(now.actions):
            room += mind.chances[action] * _open(mind, allowed, action)
        ticket *= room
    for action in range(now.actions):
        if _open(mind, allowed, action):
            ticket, chosen = ticket - mind.chances[action], action
            if ticket < 0:
                break
    return chosen


@inline
def one_of_two(allowed: int, log_odds: float, ticket: float) -> int:
    """What `draw` would give for two actions, given the first one's log-odds; or -1 if it is too close to say.

    The first is drawn just when the ticket's own log-odds are the lower, which a table nearly always settles.
    """
    if allowed != 0b11:
        return allowed >> 1
    place = np.uint32(ticket * _BINS)
    if log_odds > _LOG_ODDS[place + 1]:
        return 0
    return 1 if log_odds < _LOG_ODDS[place] else -1


@inline
def chance_of(mind: Mind, response: int) -> float:
    found = 0.0
    for action in range(response, mind.now.actions if response == mind.now.named else response + 1):
        found += mind.chances[action]
    return found
