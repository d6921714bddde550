"""What moves a response without its having been reinforced: predicted harm, predicted reward, and pain."""

from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.linear.mind import Mind, faded
from avoidlang.engine.native.intrinsics import lowest_bit
from avoidlang.engine.world import Senses
from avoidlang.protocol.learners.settings import KIND

_LEARNED, _APPETITIVE, _DEFENSIVE, _NEUTRAL = KIND.words.values()
# Predicted reward moves a response this much, as a share of what predicted harm does.
_HOPE = 0.3
# How far one reward moves a response towards being appetitive.
_APPETITE_RATE = 0.2
# In seconds: how long pain lingers after a delivery, and how long after a response an event is put down to it.
LINGER = 2.0


@inline
def _saturated(size: float, s: Native) -> float:
    return float(size / (size + s.half_effect)) if size > 0 else 0.0


@inline
def urge(mind: Mind, s: Native) -> None:
    """Add to each named response's drive."""
    now = mind.now
    fear = s.pavlovian * _saturated(-(now.harm if s.critics else now.gain), s)
    hope = s.pavlovian * _HOPE * _saturated(now.gain, s)
    flight = s.flight * now.pain * now.control
    for response in range(now.named):
        kind = s.kind[response]
        appetite = mind.appetites[response] if kind == _LEARNED else 1.0 * (kind == _APPETITIVE)
        alarm = flight + (fear if kind == _DEFENSIVE else 0.0)
        if kind != _NEUTRAL:
            mind.odds[response] += appetite * (hope - fear) + (1 - appetite) * alarm


@inline
def _harm_in(s: Native, value: float, stimuli: int) -> float:
    """The harmful part of a value that came from these stimuli."""
    good, hurts = 0.0, False
    while stimuli:
        own = s.value[lowest_bit(stimuli)]
        good, hurts, stimuli = good + max(own, 0.0), hurts or own < 0, stimuli & (stimuli - 1)
    return min(value - good * hurts, 0.0)


@inline
def feel(mind: Mind, s: Native, senses: Senses, response: int) -> tuple[float, float]:
    """Returns the harm delivered in this step, and the harm shown in the next."""
    now = mind.now
    if response < now.named:
        now.last_response, now.last_response_at = response, now.step
    if not (senses.delivered or senses.changed or senses.felt or senses.shown or now.ache or now.comfort):
        now.pain = now.lingering = faded(now.lingering, now.pain_fade**2)
        return 0.0, 0.0
    blow = _harm_in(s, senses.felt, senses.delivered)
    ache = _harm_in(s, senses.shown, 0 if senses.cut else senses.present & (1 << now.stimuli) - 1)
    credited = now.last_response >= 0 and (now.step - now.last_response_at + 1) * s.step <= max(
        LINGER, s.step
    )
    if credited and (senses.felt > blow or senses.shown - ache > now.comfort):
        mind.appetites[now.last_response] += _APPETITE_RATE * (1 - mind.appetites[now.last_response])
    if now.ache < 0 and ache == 0 and not senses.cut:
        now.control += s.helplessness_rate * (credited - now.control)
    now.lingering = max(now.lingering * now.pain_fade**2, _saturated(-blow, s) * now.pain_fade)
    now.ache, now.comfort = ache, senses.shown - ache
    now.pain = max(now.lingering, _saturated(-ache, s))
    return blow, ache


@inline
def reset(mind: Mind, s: Native, senses: Senses) -> None:
    mind.now.control = 1.0
    for action in range(mind.now.actions):
        mind.appetites[action] = 0.0
    settle(mind, s, senses)


@inline
def settle(mind: Mind, s: Native, senses: Senses) -> None:
    """After a cut, only what is on show is felt."""
    now, ache, comfort = mind.now, 0.0, 0.0
    for stimulus in range(now.stimuli):
        if (senses.present >> stimulus) & 1:
            ache, comfort = ache + min(s.value[stimulus], 0.0), comfort + max(s.value[stimulus], 0.0)
    now.last_response, now.lingering, now.ache, now.comfort = -1, 0.0, ache, comfort
    now.pain = _saturated(-ache, s)
