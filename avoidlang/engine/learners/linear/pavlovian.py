"""What moves a response without its having been reinforced: predicted harm, predicted reward, and pain."""

import math

from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.linear.mind import Mind
from avoidlang.engine.learners.linear.weights import faded
from avoidlang.engine.native.intrinsics import lowest_bit
from avoidlang.engine.world import Senses
from avoidlang.protocol.learners.settings import KIND

_LEARNED, _APPETITIVE, _DEFENSIVE, _NEUTRAL = KIND.words.values()
# Predicted reward moves a response this much, as a share of what predicted harm does.
_HOPE = 0.3
# How far one reward moves a response towards being appetitive.
_APPETITE_RATE = 0.2
# In seconds: how long pain lingers after a delivery, and how long after a response an event is credited to it.
_LINGER = 2.0


@inline
def _saturated(size: float, s: Native) -> float:
    return float(size / (size + s.half_effect)) if size > 0 else 0.0


@inline
def urge(mind: Mind, s: Native, gain: float, harm: float) -> None:
    """Add to each named response's drive."""
    fear = s.pavlovian * _saturated(-(harm if s.critics else gain), s)
    hope = s.pavlovian * _HOPE * _saturated(gain, s)
    flight = s.flight * mind.pavlovian.pain * mind.pavlovian.control
    for response in range(mind.n.responses):
        kind = s.kind[response]
        appetite = mind.appetites[response] if kind == _LEARNED else 1.0 * (kind == _APPETITIVE)
        alarm = flight + (fear if kind == _DEFENSIVE else 0.0)
        if kind != _NEUTRAL:
            mind.drives[response] += appetite * (hope - fear) + (1 - appetite) * alarm


@inline
def _harm_in(s: Native, value: float, stimuli: int) -> float:
    """The harmful part of a value that came from these stimuli."""
    good, hurts = 0.0, False
    while stimuli:
        own = s.value[lowest_bit(stimuli)]
        good, hurts = good + max(own, 0.0), hurts or own < 0
        stimuli &= stimuli - 1
    return min(value - good if hurts else value, 0.0)


@inline
def feel(mind: Mind, s: Native, senses: Senses, action: int) -> tuple[float, float]:
    """Returns the harm delivered in this step, and the harm shown in the next."""
    state = mind.pavlovian
    if action < mind.n.responses:
        state.last_response, state.last_response_at = action, mind.n.steps
    if not (senses.delivered or senses.changed or senses.felt or senses.shown or state.ache or state.comfort):
        state.pain = state.lingering = faded(state.lingering, state.pain_fade**2)
        return 0.0, 0.0
    blow = _harm_in(s, senses.felt, senses.delivered)
    ache = _harm_in(s, senses.shown, 0 if senses.cut else senses.present & (1 << mind.n.stimuli) - 1)
    waited = (mind.n.steps - state.last_response_at + 1) * s.step
    credited = state.last_response >= 0 and waited <= max(_LINGER, s.step)
    if credited and (senses.felt > blow or senses.shown - ache > state.comfort):
        mind.appetites[state.last_response] += _APPETITE_RATE * (1 - mind.appetites[state.last_response])
    if state.ache < 0 and ache == 0 and not senses.cut:
        state.control += s.helplessness_rate * (credited - state.control)
    state.lingering = max(state.lingering * state.pain_fade**2, _saturated(-blow, s) * state.pain_fade)
    state.ache, state.comfort = ache, senses.shown - ache
    state.pain = max(state.lingering, _saturated(-ache, s))
    return blow, ache


@inline
def reset(mind: Mind, s: Native, senses: Senses) -> None:
    mind.pavlovian.pain_fade = math.exp(-s.step / 2 / _LINGER)
    mind.pavlovian.control = 1.0
    for action in range(mind.n.actions):
        mind.appetites[action] = 0.0
    settle(mind, s, senses)


@inline
def settle(mind: Mind, s: Native, senses: Senses) -> None:
    """After a cut, only what is on show is felt."""
    state, ache, comfort = mind.pavlovian, 0.0, 0.0
    for stimulus in range(mind.n.stimuli):
        if (senses.present >> stimulus) & 1:
            ache, comfort = ache + min(s.value[stimulus], 0.0), comfort + max(s.value[stimulus], 0.0)
    state.last_response, state.lingering, state.ache, state.comfort = -1, 0.0, ache, comfort
    state.pain = _saturated(-ache, s)
