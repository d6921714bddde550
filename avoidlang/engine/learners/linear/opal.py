"""Opponent actor learning (Collins & Frank 2014): a critic, and a Go and a NoGo weight for each action.

Both weights start at 1, and are kept as their distance from it.
"""

from functools import partial

from avoidlang.engine.jit import Native, inline, kernel
from avoidlang.engine.learners.base import Learner
from avoidlang.engine.learners.linear import choice
from avoidlang.engine.learners.linear.assembly import assemble, first_row, reset_inputs, tune_inputs
from avoidlang.engine.learners.linear.mind import Mind, allocate, capped, coming_total, move_on, total
from avoidlang.engine.learners.linear.representations import sense
from avoidlang.engine.world import Senses


@kernel
def _tune(mind: Mind, s: Native) -> None:
    tune_inputs(mind, s)
    mind.now.vigour = 1.0  # here it tips the balance of Go and NoGo instead


@inline
def _weight(mind: Mind, s: Native, action: int) -> float:
    return total(mind, 1 + 2 * action) - total(mind, 2 + 2 * action)


@inline
def _drive(mind: Mind, s: Native) -> None:
    for action in range(mind.now.actions):
        go, no_go = total(mind, 1 + 2 * action), total(mind, 2 + 2 * action)
        mind.odds[action] = s.vigour * go - max(2 - s.vigour, 0.0) * no_go


@inline
def _grow(mind: Mind, s: Native, row: int, number: int, share: float) -> None:
    grown = (1 + mind.weights[row, number]) * (1 + share)
    mind.weights[row, number] = min(max(grown, 0.0), s.weight_limit) - 1


@inline
def _learn(mind: Mind, s: Native, senses: Senses, response: int) -> float:
    now, overlap = mind.now, 0.0
    sense(mind, senses, response)
    following = 0.0 if senses.cut else coming_total(mind, 0)
    error: float = choice.reward(s, senses) + now.discount * following - total(mind, 0)
    scaled = s.actor_rate * min(max(error / (s.largest_value if s.largest_value else 1.0), -1.0), 1.0)
    for place in range(now.active):
        overlap += mind.inputs[mind.active[place]].salience * mind.levels[place] ** 2
    rate = capped(s.critic_rate * (1.0 if error > 0 else s.serotonin), overlap)
    for place in range(now.active):
        number = mind.active[place]
        level = mind.levels[place] * mind.inputs[number].salience
        mind.weights[0, number] += rate * error * level
        _grow(mind, s, 1 + 2 * response, number, s.dopamine * scaled * level)
        _grow(mind, s, 2 + 2 * response, number, -max(2 - s.dopamine, 0.0) * scaled * level)
    move_on(mind)
    return error


def build() -> Learner:
    room = partial(allocate, critics=1, actors=2)
    return assemble(room, _tune, reset_inputs, _drive, _learn, first_row, _weight)
