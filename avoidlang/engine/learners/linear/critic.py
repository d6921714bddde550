"""The critic: what it predicts and how it learns. With `critics: two`, harm has a row of its own."""

import math

from avoidlang.engine.jit import Native, inline
from avoidlang.engine.learners.linear.mind import (
    Mind,
    capped,
    coming_total,
    level_at,
    n_active,
    reinforce,
    total,
)
from avoidlang.engine.learners.linear.records import Input
from avoidlang.engine.native.intrinsics import rarely

GAIN, HARM, CRITICS = 0, 1, 2
# The share of its associability that an input keeps however dull it is, and the surprise that wins back half the rest.
_LEAST_ASSOCIABILITY, _HALF_SURPRISE = 0.3, 0.5


@inline
def tune(mind: Mind, s: Native) -> None:
    now = mind.now
    now.better_rate = s.critic_rate * s.dopamine
    now.worse_rate = (s.critic_rate if math.isnan(s.worse_critic_rate) else s.worse_critic_rate) * s.serotonin
    now.limit = s.largest_value if math.isnan(s.value_limit) else s.value_limit
    if mind.form.extended:
        now.critic_fade = math.exp(-s.step / s.critic_trace)


@inline
def has_two(mind: Mind, s: Native) -> bool:
    return bool(s.critics) if mind.form.extended else False


@inline
def appraise(mind: Mind, s: Native) -> tuple[float, float]:
    """The gain and the harm predicted from the present inputs."""
    return total(mind, GAIN), min(total(mind, HARM), 0.0) if has_two(mind, s) else 0.0


@inline
def foresee(mind: Mind, s: Native) -> tuple[float, float]:
    """The same from the coming inputs."""
    return coming_total(mind, GAIN), min(coming_total(mind, HARM), 0.0) if has_two(mind, s) else 0.0


@inline
def _attend(mind: Mind, s: Native, unit: Input, surprise: float) -> None:
    """Each time that an input returns, its associability moves towards how surprising it was last time."""
    if 0 <= unit.stamp < mind.now.step - 1:
        size = abs(unit.surprise)
        earned = _LEAST_ASSOCIABILITY + (1 - _LEAST_ASSOCIABILITY) * size / (size + _HALF_SURPRISE)
        unit.associability += s.associability_rate * (earned - unit.associability)
        unit.surprise = 0.0
    unit.stamp = mind.now.step
    unit.surprise += surprise


@inline
def _make_eligible(mind: Mind, s: Native, error: float) -> float:
    """Raise the present inputs' traces, and return how far an update of 1 would move the prediction."""
    overlap = 0.0
    for place in range(n_active(mind)):
        number, level = mind.active[place], level_at(mind, place)
        unit = mind.inputs[number]
        _attend(mind, s, unit, error * level)
        trace = max(mind.traces[GAIN, number], unit.salience * unit.associability * level)
        mind.traces[GAIN, number] = mind.traces[HARM, number] = trace
        overlap += trace * level
    return overlap


@inline
def teach(mind: Mind, s: Native, error: float, gain_error: float, harm_error: float) -> None:
    now, rate = mind.now, mind.now.worse_rate
    # The next step waits for this one's prediction. Branches that are seldom taken do not hold it up.
    if rarely(now.better_rate != rate):
        rate = now.better_rate * (error > 0) + rate * (error <= 0)
    if mind.form.extended:
        overlap = _make_eligible(mind, s, error)
        rate = capped(rate, overlap) if s.clock else rate
        for row in range(CRITICS if s.critics else 1):
            reinforce(
                mind, row, rate * (harm_error if row else gain_error), -now.limit, now.limit, now.critic_fade
            )
    else:
        # With no traces, just the present inputs are eligible.
        for place in range(n_active(mind)):
            weight = mind.weights[GAIN, mind.active[place]] + rate * error
            if rarely(abs(weight) > now.limit):
                weight = math.copysign(now.limit, weight)
            mind.weights[GAIN, mind.active[place]] = weight
