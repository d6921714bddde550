"""Bush and Mosteller's two-operator model: the smallest whole learner, and the one to copy for a new one.

The subject knows one number, its chance of not responding. An avoidance multiplies that by `after_avoidance`
and a shock by `after_shock`, so that

    P(shock) = start · after_avoidance ^ (avoidances so far) · after_shock ^ (shocks so far)

A step is one of the model's trials. The settings are declared in `protocol/learners/`.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avoidlang.compiler.layout import PROBABILITY
from avoidlang.engine.chance import roll
from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.base import Learner, Sizes
from avoidlang.engine.world import Senses


class Mind(NamedTuple):
    staying: NDArray[np.float64]  # the chance of not responding
    odds: NDArray[np.float64]  # for each response, and last for `other`


def allocate(sizes: Sizes) -> Mind:
    return Mind(np.zeros(1), np.zeros(sizes.responses + 1))


@inline
def reset(mind: Native, s: Native, senses: Senses) -> None:
    mind.staying[0] = s.start


@inline
def weigh(mind: Native, available: int) -> None:
    """The chance of responding is shared among the responses that can be made."""
    other, named = len(mind.odds) - 1, 0
    for response in range(other):
        named += (available >> response) & 1
    for response in range(other):
        mind.odds[response] = (1 - mind.staying[0]) / named if (available >> response) & 1 else 0.0
    mind.odds[other] = mind.staying[0] if named else 1.0


@inline
def choose(mind: Native, s: Native, senses: Senses, allowed: int) -> int:
    """Draw among the allowed responses. A fit allows just the one that the animal made."""
    weigh(mind, senses.available)
    total = 0.0
    for response in range(len(mind.odds)):
        total += mind.odds[response] * ((allowed >> response) & 1)
    draw, chosen = roll(senses) * total, 0
    for response in range(len(mind.odds)):
        if (allowed >> response) & 1 and draw >= 0:
            draw, chosen = draw - mind.odds[response], response
    return chosen


@inline
def learn(mind: Native, s: Native, senses: Senses, response: int) -> float:
    if senses.felt + senses.shown < 0:
        mind.staying[0] *= s.after_shock
    elif response < len(mind.odds) - 1:
        mind.staying[0] *= s.after_avoidance
    return 0.0  # it predicts nothing, so it has no prediction error


@inline
def probe(mind: Native, s: Native, senses: Senses, kind: int, response: int, cue: int, age: int) -> float:
    """A response's probability, which is all that a fit needs."""
    weigh(mind, senses.available)
    return float(mind.odds[response]) if kind == PROBABILITY else math.nan


def build() -> Learner:
    return Learner(allocate, reset, choose, learn, probe)
