"""The actor-critic, of which `standard` and each paper's learner are presets."""

import math
from functools import partial

from avoidlang.engine.jit import Native, inline, kernel
from avoidlang.engine.learners.base import Learner
from avoidlang.engine.learners.linear import (
    actor,
    choice,
    critic,
    crowd,
    envelope,
    habits,
    pavlovian,
    relapse,
)
from avoidlang.engine.learners.linear.assembly import assemble, reset_inputs, tune_inputs
from avoidlang.engine.learners.linear.mind import Mind, allocate, clear, faded, move_on, total
from avoidlang.engine.learners.linear.representations import sense
from avoidlang.engine.native.intrinsics import rarely
from avoidlang.engine.native.structs import knowing
from avoidlang.engine.world import Senses

_resting = knowing(resting=True)


@kernel
def _tune(mind: Mind, s: Native) -> None:
    now = mind.now
    tune_inputs(mind, s)
    critic.tune(mind, s)
    habit_fade = s.perseveration_decay ** choice.span(s)
    if habit_fade != now.habit_fade:
        habits.set_fade(mind, habit_fade)
        if mind.form.crowd:
            envelope.refade(mind)
    envelope.outdate(mind)
    if mind.form.extended:
        now.leak, now.actor_fade = -math.expm1(-s.step / s.forgetting), math.exp(-s.step / s.actor_trace)
        now.scale_fade = math.exp(-s.step / s.adaptation)
        now.pain_fade = math.exp(-s.step / 2 / pavlovian.LINGER)


@kernel
def _reset(mind: Mind, s: Native, senses: Senses) -> None:
    reset_inputs(mind, s, senses)
    if mind.form.crowd:
        envelope.reset(mind)
    if mind.form.extended:
        mind.now.scale = 0.0
        relapse.reset(mind, senses)
        pavlovian.reset(mind, s, senses)


@inline
def _drive(mind: Mind, s: Native) -> None:
    for action in range(mind.now.actions):
        mind.odds[action] = actor.pull(mind, s, action, s.perseveration)
    if mind.form.extended:
        mind.now.gain, mind.now.harm = critic.appraise(mind, s)
        pavlovian.urge(mind, s)


@inline
def _choose_quickly(mind: Mind, s: Native, senses: Senses, allowed: int, ticket: float) -> tuple[int, float]:
    """The papers' equations learn without the actions' probabilities, so these need not all be worked out."""
    if mind.form.crowd:
        return crowd.choose(mind, s, senses, allowed, ticket)
    if not mind.form.extended and mind.now.named == 1:
        lead = actor.pull(mind, s, 0, s.perseveration) - actor.pull(mind, s, 1, s.perseveration)
        senses.action = choice.one_of_two(allowed, lead * mind.now.coldness - mind.now.log_others, ticket)
        return senses.action, ticket
    return -1, ticket


@inline
def _learn(mind: Mind, s: Native, senses: Senses, response: int) -> float:
    # A long rest has one input, which stays. Told so, the compiler drops every loop.
    if mind.form.crowd and not mind.form.timed and mind.now.active == 1 and not senses.changed:
        return _update(_resting(mind), s, senses, response)
    return _update(mind, s, senses, response)


@inline
def _update(mind: Mind, s: Native, senses: Senses, response: int) -> float:
    now, action = mind.now, senses.action
    if mind.form.extended:
        gain, harm = now.gain, now.harm
        blow, ache = pavlovian.feel(mind, s, senses, response)
        reward, hurt = choice.reward(s, senses), blow + ache * choice.span(s) if s.critics else 0.0
    else:
        gain, harm = critic.appraise(mind, s)
        reward, hurt = senses.felt + senses.shown - senses.cost, 0.0
    moving = mind.form.timed or mind.form.microstimuli or (not mind.form.resting and senses.changed != 0)
    if moving:
        sense(mind, senses, response)
        next_gain, next_harm = (0.0, 0.0) if senses.cut else critic.foresee(mind, s)
    else:
        now.step += 1
        next_gain, next_harm = gain, harm
    gain_error = (reward - hurt) + (now.discount * next_gain - gain)
    harm_error = hurt + now.discount * next_harm - harm
    error: float = gain_error + harm_error if critic.has_two(mind, s) else gain_error
    critic.teach(mind, s, error, gain_error, harm_error)
    # What is shown counts for at least a second, or the scale would shrink with the step.
    at_stake = max(abs(next_gain + next_harm - gain - harm), abs(reward), abs(senses.shown))
    actor.teach(mind, s, action, _adapted(mind, s, error, at_stake))
    if mind.form.crowd:
        envelope.remember(mind, action)
        if moving or rarely(action < now.named):
            envelope.outdate(mind)
    if mind.form.habitual:
        habits.renew(mind, action)
    if moving:
        move_on(mind)
    if mind.form.extended and senses.changed:
        _turn(mind, s, senses)
    return error


@inline
def _adapted(mind: Mind, s: Native, error: float, at_stake: float) -> float:
    """The error as the actor takes it: on the scale of what has lately been at stake."""
    if mind.form.extended and s.adaptation:
        mind.now.scale = max(faded(mind.now.scale, mind.now.scale_fade), at_stake)
        error /= s.least_scale + mind.now.scale
    return error


@kernel
def _turn(mind: Mind, s: Native, senses: Senses) -> None:
    """What a cut, or a change of place, does."""
    now, place = mind.now, relapse.place_of(mind, senses)
    if senses.cut:
        if now.critic_fade or now.actor_fade:
            clear(mind.traces, now.inputs)
        now.scale = 0.0
        pavlovian.settle(mind, s, senses)
    if s.relapse and (senses.skipped or place != now.place):
        relapse.move(mind, place, senses.skipped, s.relapse, s.recovery)


@inline
def _predict(mind: Mind, s: Native, senses: Senses, cue: int) -> float:
    """A stimulus's own weights are given as they are, so that a safety signal shows."""
    gain, harm = critic.appraise(mind, s)
    return gain + (total(mind, critic.HARM) if cue else harm)


def build() -> Learner:
    room = partial(allocate, critics=critic.CRITICS, actors=1, actor_critic=True)
    return assemble(
        room, _tune, _reset, _drive, _learn, _predict, actor.weight, choose_quickly=_choose_quickly
    )
