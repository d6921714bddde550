"""An exact softmax choice among many other actions, at a cost that does not grow with their number.

It is rejection sampling under an envelope that changes rarely. The envelope has four parts:

    sure     the odds that every other action is known to have at least: no test is needed
    unsure   from there up to `base`, the most that one can have unless it was chosen lately
    recent   the most that perseveration can add to the action chosen 1, 2, … steps ago
    named    each named response's own odds when last weighed, which can only have fallen since

A ticket that lands in the last three is tested against the action's true odds. Odds are relative to the largest
that an other action could have.
"""

import math

import numpy as np

from avoidlang.engine.chance import roll
from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.linear.actor import pull
from avoidlang.engine.learners.linear.critic import CRITICS
from avoidlang.engine.learners.linear.envelope import outdate
from avoidlang.engine.learners.linear.mind import Mind, n_active
from avoidlang.engine.learners.linear.records import ENVELOPES, GUIDES, HISTORY
from avoidlang.engine.native.intrinsics import rarely
from avoidlang.engine.world import Senses

# After so many rejections the odds must be peaked, and it is quicker to weigh them all.
_TRIES = 30
# The strength of perseveration is rounded up to this fraction, so that a drug does not change it on every step.
_GRID = 64.0


@inline
def choose(mind: Mind, s: Native, senses: Senses, allowed: int, ticket: float) -> tuple[int, float]:
    """A response, with its action in `senses.action`; or -1 and an unused ticket, if all must be weighed."""
    now = mind.now
    # The cast hides `min(action, named)` from the compiler, so that learning need not wait for the action.
    other = int(np.uint32(now.named))
    # `sure_share` is 0 whenever the envelope is out of date.
    if not rarely((ticket >= now.sure_share) | (allowed != now.allowed)):
        senses.action = now.named + int(ticket * now.sure_scale)
        return other, ticket
    for _ in range(_TRIES if now.step >= now.exact_until and (allowed >> now.named) & 1 else 0):
        # The envelope may change only while the ticket has not been compared with it.
        if now.stale or now.allowed != allowed:
            _refresh(mind, s, allowed)
        if not now.total < math.inf:
            break
        senses.action = _propose(mind, s, ticket)
        if now.misses > now.actions:
            outdate(mind)
        if senses.action >= now.named:
            return other, ticket
        if senses.action >= 0:
            return senses.action, ticket
        ticket = roll(senses)
    return -1, ticket


@inline
def _log_odds(mind: Mind, s: Native, action: int, perseveration: float) -> float:
    return pull(mind, s, action, perseveration) * mind.now.coldness - mind.now.ceiling


@inline
def _propose(mind: Mind, s: Native, ticket: float) -> int:
    """The action under the envelope at the ticket, or -1 if that point lies above its true odds."""
    now, others = mind.now, mind.now.actions - mind.now.named
    if ticket < now.sure_share:
        return now.named + int(ticket * now.sure_scale)
    recent, at = mind.envelopes[np.uint32(now.envelope)], (1.0 - ticket) * now.total
    sums, unsure = recent.sums, now.base - now.sure
    if at < sums[HISTORY]:
        age = recent.guide[np.uint32(at * recent.guide_scale)]
        while sums[age + 1] <= at:
            age = np.uint8(age + 1)
        action = int(mind.history[(now.step - age) & (HISTORY - 1)])
        if action < now.named or mind.latest[np.uint64(action)] != now.step - age:
            return -1
        height, most = now.base + at - sums[age], now.base + sums[age + 1] - sums[age]
    elif (at := at - sums[HISTORY]) < others * unsure:
        now.misses += 1
        place = min(int(at / unsure), others - 1)
        action, age = now.named + place, np.uint8(HISTORY)
        height, most = now.sure + at - place * unsure, now.base
    else:
        return _propose_named(mind, s, at - others * unsure)
    gap = _log_odds(mind, s, action, s.perseveration) - recent.strength * (mind.fades[age] - 1.0)
    return action if _under(height, most, gap) else -1


@inline
def _propose_named(mind: Mind, s: Native, at: float) -> int:
    for response in range(mind.now.named):
        if at < mind.bounds[response]:
            outdate(mind)
            return response if at < math.exp(_log_odds(mind, s, response, s.perseveration)) else -1
        at -= mind.bounds[response]
    return -1


@inline
def _under(height: float, scale: float, gap: float) -> bool:
    """Whether height < scale * exp(gap). Bounds on exp nearly always settle it."""
    if height < scale * (1.0 + gap):
        return True
    if gap < 0 and height * (1.0 - gap * (1.0 - 0.5 * gap)) >= scale:
        return False
    return height < scale * math.exp(gap)


@inline
def _refresh(mind: Mind, s: Native, allowed: int) -> None:
    now, others = mind.now, mind.now.actions - mind.now.named
    low = high = 0.0
    for place in range(n_active(mind)):
        unit = mind.inputs[mind.active[place]]
        if now.misses > now.actions:
            unit.low, unit.high = math.inf, -math.inf
            for action in range(now.named, now.actions):
                weight = mind.weights[CRITICS + action, mind.active[place]]
                unit.low, unit.high = min(unit.low, weight), max(unit.high, weight)
        low, high = low + unit.low + min(s.perseveration, 0.0), high + unit.high
    now.misses *= now.misses <= now.actions
    perseveration = max(s.perseveration, 0.0)
    strength = np.ceil(perseveration * n_active(mind) * now.coldness * _GRID) / _GRID
    now.envelope = n_active(mind) % ENVELOPES
    recent = mind.envelopes[now.envelope]
    if recent.strength != strength:
        _tabulate(mind, recent, strength)
    now.ceiling, now.base = high * now.coldness + strength, recent.base
    now.sure = min(now.base, math.exp(low * now.coldness - now.ceiling))
    now.total = others * now.base + recent.sums[HISTORY]
    for action in range(now.named):
        mind.bounds[action] = (
            math.exp(_log_odds(mind, s, action, perseveration)) if (allowed >> action) & 1 else 0.0
        )
        now.total += mind.bounds[action]
    now.stale, now.allowed = 0, allowed
    # A hair under the true share, so that rounding cannot name an action past the last.
    now.sure_share, now.sure_scale = others * now.sure / now.total * (1 - 1e-15), now.total / now.sure


@inline
def _tabulate(mind: Mind, recent: Native, strength: float) -> None:
    """The running sum, by age, of what perseveration can add, and where to start looking in it."""
    base, sums = math.exp(strength * (mind.fades[HISTORY] - 1.0)), recent.sums
    sums[0], recent.strength, recent.base = 0.0, strength, base
    for age in range(HISTORY):
        sums[age + 1] = sums[age] + (math.exp(strength * (mind.fades[age] - 1.0)) - base)
    recent.guide_scale, age = (GUIDES - 1) / sums[HISTORY], 0
    for guide in range(GUIDES):
        while age < HISTORY - 1 and sums[age + 1] * recent.guide_scale < guide:
            age += 1
        recent.guide[guide] = age
