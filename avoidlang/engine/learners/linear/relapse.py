"""Extinction that belongs to its place and time.

Each weight is a lasting part plus a part that is local to the place. They are told apart only when the subject
leaves a place, so the steps between cost nothing.
"""

import math

from avoidlang.engine.jit import inline, kernel
from avoidlang.engine.learners.linear.mind import Mind
from avoidlang.engine.native.intrinsics import lowest_bit
from avoidlang.engine.world import Senses


@inline
def place_of(mind: Mind, senses: Senses) -> int:
    """0 where there is no context."""
    return lowest_bit(senses.place) - mind.now.stimuli + 1 if senses.place else 0


@inline
def reset(mind: Mind, senses: Senses) -> None:
    mind.now.skipped, mind.now.place = 0.0, place_of(mind, senses)
    for place in range(len(mind.left)):
        mind.left[place] = 0.0


@kernel
def move(mind: Mind, to: int, skipped: float, share: float, recovery: float) -> None:
    """Leave the present place and, some seconds later, arrive in another or the same."""
    now = mind.now
    mind.left[now.place] = now.step * now.seconds + now.skipped
    now.skipped += skipped
    kept = math.exp((mind.left[to] - (now.step * now.seconds + now.skipped)) / recovery)
    for row in range(len(mind.weights)):
        for number in range(now.inputs):
            # In the direction of the lasting weight: its size, what holds it down here, and the visit's change.
            sign = math.copysign(1.0, mind.lasting[row, number])
            size, held = sign * mind.lasting[row, number], mind.local[now.place, row, number]
            change = sign * mind.weights[row, number] - (size - held)
            held += share * min(-change, size - held) if change < 0 else -min(change, held)
            size = sign * mind.weights[row, number] + held
            mind.local[now.place, row, number] = held
            for place in range(len(mind.local)):
                fading = kept if place == to else 1.0
                mind.local[place, row, number] = min(mind.local[place, row, number], max(size, 0.0)) * fading
            mind.lasting[row, number] = sign * size
            mind.weights[row, number] = sign * (size - mind.local[to, row, number])
    now.place = to
