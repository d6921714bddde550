"""Extinction that belongs to its place and time.

Each weight is a lasting part plus a part that is local to the place. They are told apart only when the subject
leaves a place, so the steps between cost nothing.
"""

import math

from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.linear.mind import Mind
from avoidlang.engine.native.intrinsics import lowest_bit
from avoidlang.engine.world import Senses


@inline
def _place_of(mind: Mind, senses: Senses) -> int:
    """0 where there is no context."""
    return lowest_bit(senses.place) - mind.n.stimuli + 1 if senses.place else 0


@inline
def reset(mind: Mind, senses: Senses) -> None:
    mind.relapse.skipped, mind.relapse.place = 0.0, _place_of(mind, senses)
    for place in range(len(mind.left)):
        mind.left[place] = 0.0


@inline
def move(mind: Mind, s: Native, senses: Senses) -> None:
    """If the place has changed or time was skipped: leave the last place, and arrive in this one."""
    relapse, to, lived = mind.relapse, _place_of(mind, senses), mind.n.steps * s.step
    if to == relapse.place and not senses.skipped:
        return
    mind.left[relapse.place] = lived + relapse.skipped
    relapse.skipped += senses.skipped
    kept = math.exp((mind.left[to] - (lived + relapse.skipped)) / s.recovery)
    for row in range(len(mind.weights)):
        for number in range(mind.n.inputs):
            # In the direction of the lasting weight: its size, what holds it down here, and the visit's change.
            sign = math.copysign(1.0, mind.lasting[row, number])
            size, held = sign * mind.lasting[row, number], mind.local[relapse.place, row, number]
            change = sign * mind.weights[row, number] - (size - held)
            held += s.relapse * min(-change, size - held) if change < 0 else -min(change, held)
            size = sign * mind.weights[row, number] + held
            mind.local[relapse.place, row, number] = held
            for place in range(len(mind.local)):
                fading = kept if place == to else 1.0
                mind.local[place, row, number] = min(mind.local[place, row, number], max(size, 0.0)) * fading
            mind.lasting[row, number] = sign * size
            mind.weights[row, number] = sign * (size - mind.local[to, row, number])
    relapse.place = to
