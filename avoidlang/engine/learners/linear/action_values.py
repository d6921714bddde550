"""Q-learning and SARSA: a value for each action, and no critic."""

import math
from functools import partial

import numpy as np

from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.base import Learner
from avoidlang.engine.learners.linear import choice
from avoidlang.engine.learners.linear.assembly import assemble, reset_inputs, tune_inputs
from avoidlang.engine.learners.linear.mind import Mind, allocate, capped, coming_total, move_on, total
from avoidlang.engine.learners.linear.representations import sense
from avoidlang.engine.world import Senses


@inline
def _drive(mind: Mind, s: Native) -> None:
    for action in range(mind.now.actions):
        mind.odds[action] = total(mind, action)


@inline
def _update(mind: Mind, following: float) -> float:
    """The value of the last action made learns, on the inputs that it was made with."""
    now = mind.now
    error: float = now.outcome + now.worth * following
    change = (now.better_rate if error > 0 else now.worse_rate) * error
    for place in range(now.pending):
        mind.weights[np.uint64(now.last_response), mind.held[place]] += change * mind.held_levels[place]
    now.last_response = -1
    return error


@inline
def _learn(mind: Mind, s: Native, senses: Senses, response: int) -> float:
    """SARSA's update waits for the next choice, so the error that it returns is a step old."""
    now, error, overlap = mind.now, 0.0, 0.0
    if now.last_response >= 0:
        error = _update(mind, total(mind, response))
    for place in range(now.active):
        number, level = mind.active[place], mind.levels[place]
        mind.held[place], mind.held_levels[place] = number, level * mind.inputs[number].salience
        overlap += mind.held_levels[place] * level
    now.last_response, now.pending, now.worth = response, now.active, now.discount
    now.outcome = choice.reward(s, senses) - total(mind, response)
    now.better_rate = capped(s.learning_rate * s.dopamine, overlap)
    now.worse_rate = capped(s.learning_rate * s.serotonin, overlap)
    sense(mind, senses, response)
    if senses.cut or not s.next_action:
        best = 0.0 if senses.cut else -math.inf
        for action in range(0 if senses.cut else now.actions):
            if (senses.available >> action) & 1:
                best = max(best, coming_total(mind, action))
        error = _update(mind, best)
    move_on(mind)
    return error


@inline
def _predict(mind: Mind, s: Native, senses: Senses, cue: int) -> float:
    expected = 0.0
    for action in range(mind.now.actions):
        expected += mind.chances[action] * total(mind, action)
    return expected


@inline
def _weight(mind: Mind, s: Native, action: int) -> float:
    return total(mind, action)


def build() -> Learner:
    room = partial(allocate, critics=0, actors=1)
    return assemble(room, tune_inputs, reset_inputs, _drive, _learn, _predict, _weight)
