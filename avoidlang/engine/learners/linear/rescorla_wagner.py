"""Rescorla and Wagner's rule. It knows no time, so its trial is a stretch in which the cues stay the same.

Cues are contexts and stimuli with no value. A response made in the stretch joins each of them as a further cue.
"""

from functools import partial

from avoidlang.engine.jit import Native, inline, kernel
from avoidlang.engine.learners.base import Learner
from avoidlang.engine.learners.linear import choice
from avoidlang.engine.learners.linear.assembly import assemble, first_row
from avoidlang.engine.learners.linear.mind import Mind, allocate, capped, move_on, total
from avoidlang.engine.learners.linear.representations import add_place, begin, see
from avoidlang.engine.world import Senses


@inline
def _cues(mind: Mind, s: Native, senses: Senses) -> int:
    cues: int = senses.present
    for stimulus in range(mind.now.stimuli):
        if s.value[stimulus]:
            cues &= ~(1 << stimulus)
    return cues


@inline
def _start(mind: Mind, senses: Senses, cues: int) -> None:
    # `pending` has a bit for each row that takes part: the cues' own, then each response's.
    mind.now.present, mind.now.outcome, mind.now.pending, mind.now.weighed = cues, 0.0, 1, 0
    see(mind, cues)
    add_place(mind, senses)
    move_on(mind)


@kernel
def _reset(mind: Mind, s: Native, senses: Senses) -> None:
    begin(mind, senses, s.context_salience, 1.0)
    _start(mind, senses, _cues(mind, s, senses))


@inline
def _weight(mind: Mind, s: Native, action: int) -> float:
    return total(mind, 1 + action)


@inline
def _drive(mind: Mind, s: Native) -> None:
    for action in range(mind.now.actions):
        mind.odds[action] = _weight(mind, s, action)


@kernel
def _finish(mind: Mind, s: Native) -> float:
    now, overlap = mind.now, 0.0
    error: float = now.outcome
    for row in range(1 + now.named):
        if (now.pending >> row) & 1:
            error -= total(mind, row)
            for place in range(now.active):
                overlap += mind.inputs[mind.active[place]].salience
    rate = capped(s.learning_rate * (s.dopamine if error > 0 else s.serotonin), overlap)
    for row in range(1 + now.named):
        for place in range(now.active * ((now.pending >> row) & 1)):
            mind.weights[row, mind.active[place]] += rate * error * mind.inputs[mind.active[place]].salience
    return error


@inline
def _learn(mind: Mind, s: Native, senses: Senses, response: int) -> float:
    now, error = mind.now, 0.0
    now.outcome += choice.reward(s, senses)
    now.pending |= 2 << response
    cues = now.present
    if senses.changed:
        cues, now.weighed = _cues(mind, s, senses), 0
    if senses.cut or senses.felt or cues != now.present:
        error = _finish(mind, s)
        _start(mind, senses, cues)
    return error


def build() -> Learner:
    room = partial(allocate, critics=1, actors=1)
    return assemble(room, choice.tune_clock, _reset, _drive, _learn, first_row, _weight, steady=True)
