"""The actor: each action's learned pull, and the three rules by which it changes.

A weight is kept as its distance from `actor_start`.
"""

import math

import numpy as np

from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.linear import envelope, habits
from avoidlang.engine.learners.linear.critic import CRITICS
from avoidlang.engine.learners.linear.mind import Mind, level_at, n_active, reinforce, total
from avoidlang.protocol.learners.actor_critic import ACTOR_RULE

_ADVANTAGE, _POLICY_GRADIENT, _FULL_GRADIENT = ACTOR_RULE.words.values()


@inline
def weight(mind: Mind, s: Native, action: int) -> float:
    found = total(mind, CRITICS + action)
    for place in range(n_active(mind)):
        found += s.actor_start * level_at(mind, place)
    return found


@inline
def pull(mind: Mind, s: Native, action: int, perseveration: float) -> float:
    """Without `actor_start`, which is the same for all actions and so changes no choice."""
    found = total(mind, CRITICS + action)
    if mind.form.extended and action < mind.now.named and found > 0:
        found *= s.vigour
    return found + perseveration * habits.strength(mind, action) if mind.form.habitual else found


@inline
def teach(mind: Mind, s: Native, chosen: int, error: float) -> None:
    if mind.form.extended:
        _teach_by_rule(mind, s, chosen, error)
    else:
        _adjust(mind, s, chosen, 1.0, s.actor_rate * s.dopamine * error, s.actor_rate, -0.0)


@inline
def _teach_by_rule(mind: Mind, s: Native, chosen: int, error: float) -> None:
    now = mind.now
    rate = s.actor_rate if error > 0 or math.isnan(s.worse_actor_rate) else s.worse_actor_rate
    error *= s.dopamine if s.dopamine_twice and error > 0 else 1.0
    full = s.actor_rule == _FULL_GRADIENT
    # On the clock of seconds, a response near its top rate has little to gain.
    excess = 0.0
    if full and now.ticks:
        excess = 1.0 * (chosen < now.named)
        for action in range(now.named):
            excess -= mind.chances[action]
    for action in range(now.named if full else now.actions):
        made = 1.0 * (action == chosen)
        if not (made or full or now.actor_fade or s.forgetting < math.inf):
            continue
        if full:
            credit = (made - mind.chances[action] - mind.odds[action] * excess) * now.coldness * s.vigour
        elif s.actor_rule == _POLICY_GRADIENT:
            credit = made * (1 - mind.chances[action]) * now.coldness
        else:
            credit = made
        relaxing, dip = rate * made if s.actor_rule == _ADVANTAGE else 0.0, 0.0
        if made and action < now.named:
            dip = s.actor_rate * s.dopamine * s.dopamine_dip * max(0.0, 1 - s.dopamine)
        _adjust(mind, s, action, credit, rate * s.dopamine * error, relaxing, dip)


@inline
def _adjust(
    mind: Mind, s: Native, action: int, credit: float, amount: float, relaxing: float, dip: float
) -> None:
    """An action's weights give up their losses, and then gain `amount` along their traces."""
    now, row = mind.now, np.uint64(CRITICS + action)
    leak, loss = relaxing + now.leak if mind.form.extended else relaxing, relaxing * s.actor_start + dip
    floor = s.actor_floor - s.actor_start
    for place in range(n_active(mind)):
        number, level = mind.active[place], level_at(mind, place)
        level *= mind.inputs[number].salience if mind.form.extended else 1.0
        weight = mind.weights[row, number] - level * (leak * mind.weights[row, number] + loss)
        if mind.form.extended:
            mind.traces[row, number] += credit * level
        else:
            weight = max(weight + amount, floor)  # with no traces, just the present inputs are eligible
        mind.weights[row, number] = weight
        if mind.form.crowd and action >= now.named:
            envelope.cover(mind, s, mind.inputs[number], weight)
    if mind.form.extended:
        reinforce(mind, CRITICS + action, amount, floor, math.inf, now.actor_fade)
