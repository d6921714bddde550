"""The memory that the linear learners share: inputs, rows of weights on them, and each weight's trace."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from avoidlang.engine.jit import Native, inline, wide
from avoidlang.engine.learners.base import Sizes
from avoidlang.engine.learners.linear.records import (
    ENVELOPE,
    ENVELOPES,
    FADES,
    HISTORY,
    Form,
    Habit,
    Input,
    Now,
)
from avoidlang.engine.native.structs import struct
from avoidlang.protocol.learners.actor_critic import EXTENSIONS, REPRESENTATION

# The inputs among which the memory of one event passes as it ages.
TAPS = 4
# Rows are whole multiples of this long, so that vector instructions leave no remainder.
_LANES = 8
_MOST_SETS = 1024
_MOST_WEIGHTS, _MOST_EXTENDED_WEIGHTS = 20_000_000, 2_000_000
# Smaller traces become 0, because subnormal numbers are many times slower.
_FAINTEST = 1e-100


@struct
class Mind(NamedTuple):
    form: Form
    now: Now
    inputs: NDArray[Any]
    # The inputs that are above 0 and their levels, in this step and in the next.
    active: NDArray[np.uint32]
    levels: NDArray[np.float64]
    coming: NDArray[np.uint32]
    coming_levels: NDArray[np.float64]
    held: NDArray[np.uint32]  # those of a step whose learning is still to be done
    held_levels: NDArray[np.float64]
    since: NDArray[np.float64]  # the step of each stimulus's last change, and then of each response
    # Each set of stimuli met, how many of its ages have an input, and those inputs.
    sets: NDArray[np.int64]
    reached: NDArray[np.int64]
    timed: NDArray[np.uint32]
    weights: NDArray[np.float64]  # by row, then input; each learner says what its rows are
    traces: NDArray[np.float64]
    # By action: the named responses, then the other actions.
    odds: NDArray[np.float64]  # their drives and then, once weighed, their shares of a choice
    chances: NDArray[np.float64]  # their probabilities in this step
    # The rest is for the actor-critic alone.
    appetites: NDArray[np.float64]
    habits: NDArray[Any]  # by action and input
    fades: NDArray[np.float64]  # what is left of a habit at each age
    lasting: NDArray[np.float64]  # by row and input
    local: NDArray[np.float64]  # by place, row and input
    left: NDArray[np.float64]  # when each place was last left
    history: NDArray[np.int64]  # a ring of the latest actions
    latest: NDArray[np.int64]  # the step on which each action was last taken
    bounds: NDArray[np.float64]  # on the named responses' odds
    envelopes: NDArray[Any]


def allocate(sizes: Sizes, critics: int, actors: int, actor_critic: bool = False) -> Mind:
    """`critics` rows of weights, and `actors` more for each action."""
    settings, things = sizes.settings, sizes.stimuli + sizes.contexts
    shared = settings.get("others_share_weights", 1)
    kind = {word: number == settings.get("representation") for word, number in REPRESENTATION.words.items()}
    papers = actor_critic and sizes.unused >= EXTENSIONS and (kind["presence"] or kind["timed"])
    form = Form(
        timed=kind["timed"],
        configural=kind["configural"],
        microstimuli=kind["microstimuli"],
        extended=not papers,
        habitual=actor_critic and "perseveration" not in sizes.unused,
        crowd=papers and not shared,
    )

    actions = sizes.responses + (1 if shared else int(settings["other_actions"]))
    rows, relapses = critics + actors * actions, actor_critic and form.extended
    places = (sizes.contexts + 1) * relapses
    # A learner with no choice of representation has `presence`, with the nameless place of `microstimuli`.
    placed = form.microstimuli or "representation" not in settings
    memories = TAPS * (2 * sizes.stimuli + sizes.responses) * form.microstimuli
    fixed = 0 if form.timed else things + placed + memories
    sets = min(2**sizes.stimuli * (sizes.contexts + 1), _MOST_SETS) * (form.timed or form.configural)
    ages = int(settings["timing_limit"]) + 1 if form.timed else 1
    room = (_MOST_EXTENDED_WEIGHTS if form.extended else _MOST_WEIGHTS) // rows
    inputs = (fixed + min(sets * ages, room) + _LANES - 1) & -_LANES
    at_once = things + 2 + 2 * (sizes.stimuli + sizes.responses)

    now = np.zeros(1, Now.dtype)
    now[["stimuli", "things", "named", "actions"]] = sizes.stimuli, things, sizes.responses, actions
    now[["placed", "fixed", "timing_limit", "seconds"]] = placed, fixed, ages - 1, settings["step"]
    now["others"] = settings["other_actions"] if shared else 1
    now["log_others"], now["habit_fade"] = np.log(now["others"]), math.nan
    return Mind(
        form=form,
        now=now[0],
        inputs=np.zeros(inputs, Input.dtype),
        active=np.zeros(at_once, np.uint32),
        levels=np.ones(at_once),
        coming=np.zeros(at_once, np.uint32),
        coming_levels=np.ones(at_once),
        held=np.zeros(at_once, np.uint32),
        held_levels=np.zeros(at_once),
        since=np.zeros(sizes.stimuli + sizes.responses),
        sets=np.zeros(sets, np.int64),
        reached=np.zeros(sets, np.int64),
        timed=np.zeros((sets, ages), np.uint32),
        weights=np.zeros((rows, inputs)),
        traces=np.zeros((rows * form.extended, inputs)),
        odds=np.zeros(actions),
        chances=np.zeros(actions),
        appetites=np.zeros(actions),
        habits=np.zeros((actions * form.habitual, inputs), Habit.dtype),
        fades=np.zeros(FADES * actor_critic),
        lasting=np.zeros((rows * relapses, inputs)),
        local=np.zeros((places, rows, inputs)),
        left=np.zeros(places),
        history=np.zeros(HISTORY * form.crowd, np.int64),
        latest=np.zeros(actions * form.crowd, np.int64),
        bounds=np.zeros(sizes.responses * form.crowd),
        envelopes=np.zeros(ENVELOPES * form.crowd, ENVELOPE),
    )


@inline
def new_input(mind: Mind) -> int:
    """Every weight starts at 0: a learner that starts elsewhere keeps the difference."""
    number = mind.now.inputs
    mind.now.inputs += 1
    unit = mind.inputs[number]
    unit.stamp, unit.salience, unit.associability = -1, 1.0, 1.0
    unit.surprise = unit.low = unit.high = 0.0
    for row in range(len(mind.weights)):
        mind.weights[row, number] = 0.0
    for action in range(len(mind.habits)):
        mind.habits[action, number].stamp = mind.habits[action, number].size = 0
    if mind.form.extended:
        for row in range(len(mind.traces)):
            mind.traces[row, number] = 0.0
        for row in range(len(mind.lasting)):
            mind.lasting[row, number] = 0.0
            for place in range(len(mind.local)):
                mind.local[place, row, number] = 0.0
    return number


# These three say what the form makes certain, which lets the compiler drop a loop or a product.


@inline
def n_active(mind: Mind) -> int:
    return 1 if mind.form.timed or mind.form.resting else mind.now.active


@inline
def n_coming(mind: Mind) -> int:
    return 1 if mind.form.timed else mind.now.coming


@inline
def level_at(mind: Mind, place: int) -> float:
    return float(mind.levels[place]) if mind.form.microstimuli else 1.0


@inline
def total(mind: Mind, row: int) -> float:
    """A row's weights times the present inputs."""
    found = -0.0  # which, unlike 0.0, the compiler knows to add nothing
    for place in range(n_active(mind)):
        found += mind.weights[np.uint64(row), mind.active[place]] * level_at(mind, place)
    return found


@inline
def coming_total(mind: Mind, row: int) -> float:
    found = -0.0
    for place in range(n_coming(mind)):
        level = mind.coming_levels[place] if mind.form.microstimuli else 1.0
        found += mind.weights[np.uint64(row), mind.coming[place]] * level
    return found


@inline
def swap(mind: Mind) -> None:
    """Exchange the present inputs with the coming ones."""
    now = mind.now
    for place in range(max(now.active, now.coming)):
        mind.active[place], mind.coming[place] = mind.coming[place], mind.active[place]
        mind.levels[place], mind.coming_levels[place] = mind.coming_levels[place], mind.levels[place]
    now.active, now.coming = now.coming, now.active


@inline
def move_on(mind: Mind) -> None:
    """The coming inputs become the present ones."""
    mind.now.active = n_coming(mind)
    for place in range(n_coming(mind)):
        mind.active[place] = mind.coming[place]
        if mind.form.microstimuli:
            mind.levels[place] = mind.coming_levels[place]


@inline
def capped(rate: float, overlap: float) -> float:
    """However many inputs there are, an update goes no further than its target."""
    return 1 / overlap if rate * overlap > 1 else rate


@inline
def faded(trace: float, fade: float) -> float:
    return trace * fade if abs(trace) > _FAINTEST else 0.0


@wide
def reinforce(mind: Mind, row: int, amount: float, low: float, high: float, fade: float) -> None:
    """Move a row's weights along their traces, within bounds, and let the traces fade."""
    own = np.uint64(row)
    for number in range(np.uint64((mind.now.inputs + _LANES - 1) & -_LANES)):
        trace = mind.traces[own, number]
        weight = mind.weights[own, number] + amount * trace
        weight = low if weight < low else weight
        mind.weights[own, number] = high if weight > high else weight
        mind.traces[own, number] = faded(trace, fade)


@inline
def clear(rows: Native, count: int) -> None:
    for row in range(len(rows)):
        for number in range(count):
            rows[row, number] = 0.0
