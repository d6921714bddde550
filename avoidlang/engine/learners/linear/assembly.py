"""Putting a linear learner together from what is particular to it."""

from collections.abc import Callable
from typing import Any

from avoidlang.compiler.layout import PREDICTION, PROBABILITY, WEIGHT
from avoidlang.engine.chance import roll
from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.base import Learner, Sizes
from avoidlang.engine.learners.linear import choice
from avoidlang.engine.learners.linear.mind import Mind, swap, total
from avoidlang.engine.learners.linear.representations import begin, imagine
from avoidlang.engine.world import Senses


@inline
def tune_inputs(mind: Mind, s: Native) -> None:
    """For a learner with a clock, a representation and a discount."""
    choice.tune_clock(mind, s)
    mind.now.reach, mind.now.discount = s.step / s.memory, s.discount ** choice.span(s)


@inline
def reset_inputs(mind: Mind, s: Native, senses: Senses) -> None:
    begin(mind, senses, s.context_salience, s.memory_salience)


@inline
def first_row(mind: Mind, s: Native, senses: Senses, cue: int) -> float:
    return total(mind, 0)


@inline
def _no_quick_choice(mind: Mind, s: Native, senses: Senses, allowed: int, ticket: float) -> tuple[int, float]:
    return -1, ticket


def assemble(
    allocate: Callable[[Sizes], Any],
    tune: Callable[..., None],
    reset: Callable[..., None],
    drive: Callable[..., None],  # (mind, s): put each action's drive in `mind.odds`
    learn: Callable[..., float],
    predict: Callable[..., float],  # (mind, s, senses, cue): the value of the present inputs
    weight: Callable[..., float],  # (mind, s, action): its learned pull, given the present inputs
    steady: bool = False,  # the drives hold until the learner clears `mind.now.weighed`
    # (mind, s, senses, allowed, ticket): a response, or -1 and an unused ticket if all of them must be weighed
    choose_quickly: Callable[..., tuple[int, float]] = _no_quick_choice,
) -> Learner:
    @inline
    def choose(mind: Mind, s: Native, senses: Senses, allowed: int) -> int:
        response, ticket = choose_quickly(mind, s, senses, allowed, roll(senses))
        if response >= 0:
            return response
        if not (steady and mind.now.weighed):
            drive(mind, s)
            choice.weigh(mind, senses.available)
            mind.now.weighed = 1
        senses.action = choice.draw(mind, senses.available, allowed, ticket)
        return min(senses.action, mind.now.named)

    @inline
    def probe(mind: Mind, s: Native, senses: Senses, kind: int, response: int, cue: int, age: int) -> float:
        now, found = mind.now, 0.0
        # A rival's prediction may be a mean over its choices. The papers' learner may have very many to weigh.
        weighs = kind == PROBABILITY or (kind == PREDICTION and mind.form.extended)
        # The last pass is on the real inputs, which leaves all that `choose` worked out as it was.
        for imagined in range(1 if cue else 0, -1, -1):
            if imagined:
                imagine(mind, senses, cue, age, kind == PROBABILITY)
            if weighs:
                drive(mind, s)
                choice.weigh(mind, senses.available)
            if cue and not imagined:
                break
            if kind == PREDICTION:
                found = predict(mind, s, senses, cue)
            elif kind == WEIGHT:
                last = now.actions if response == now.named else response + 1
                for action in range(response, last):
                    found += weight(mind, s, action) / (last - response)
            else:
                found = choice.chance_of(mind, response)
            if imagined:
                swap(mind)
        return found

    return Learner(allocate, reset, choose, learn, probe, tune)
