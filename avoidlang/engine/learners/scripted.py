"""The subject that does not learn. The protocol's `respond` code leaves it one response to make."""

import math

import numpy as np

from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.base import Learner
from avoidlang.engine.native.intrinsics import lowest_bit
from avoidlang.engine.world import Senses


@inline
def _reset(mind: Native, s: Native, senses: Senses) -> None:
    pass


@inline
def _choose(mind: Native, s: Native, senses: Senses, allowed: int) -> int:
    other: int = mind[0]
    return other if (allowed >> other) & 1 else lowest_bit(allowed)


@inline
def _learn(mind: Native, s: Native, senses: Senses, response: int) -> float:
    return 0.0


@inline
def _probe(mind: Native, s: Native, senses: Senses, kind: int, response: int, cue: int, age: int) -> float:
    return math.nan


def build() -> Learner:
    return Learner(lambda sizes: np.array([sizes.responses]), _reset, _choose, _learn, _probe)
