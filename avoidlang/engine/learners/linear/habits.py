"""Perseveration. A trace is kept as the step on which it was set, so letting them all decay costs nothing."""

import numpy as np

from avoidlang.engine.jit import inline, kernel
from avoidlang.engine.learners.linear.mind import Mind, faded, level_at, n_active
from avoidlang.engine.learners.linear.records import FADES, Habit

# A trace older than the table is worked out, unless it has fallen below this, which no sum would show.
_NEGLIGIBLE = 1e-30


@inline
def _trace(mind: Mind, habit: Habit) -> float:
    age = np.uint64(mind.now.step - habit.stamp)
    if age < FADES:
        return float(habit.size * mind.fades[age])
    return (
        float(habit.size * mind.now.habit_fade ** float(age)) if mind.fades[FADES - 1] > _NEGLIGIBLE else 0.0
    )


@inline
def strength(mind: Mind, action: int) -> float:
    """An action's traces times the present inputs."""
    found = -0.0
    for place in range(n_active(mind)):
        found += _trace(mind, mind.habits[np.uint64(action), mind.active[place]]) * level_at(mind, place)
    return found


@inline
def renew(mind: Mind, action: int) -> None:
    for place in range(n_active(mind)):
        habit = mind.habits[np.uint64(action), mind.active[place]]
        habit.stamp, habit.size = mind.now.step, 1.0


@kernel
def set_fade(mind: Mind, fade: float) -> None:
    """The traces keep what they have now, and decay at the new rate from here on."""
    now = mind.now
    for action in range(len(mind.habits)):
        for number in range(now.inputs):
            habit = mind.habits[action, number]
            habit.stamp, habit.size = now.step, _trace(mind, habit)
    now.habit_fade, left = fade, 1.0
    for age in range(FADES):
        mind.fades[age], left = left, faded(left, fade)
