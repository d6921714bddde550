"""The compiled actor-critic against the plain equations: exactly in what it learns, and in how it chooses."""

from collections import defaultdict

import numpy as np
import pytest
from engine.plain_learner import MOUTOUSSIS, RADELL, Step, replay

from avoidlang.engine import events
from avoidlang.engine.simulation import Simulation
from avoidlang.loading.protocols import load_text

PROTOCOL = """
avoidlang: 1
step: 1 s
parameters: {prize: 0.5}
stimuli: {tone: , light: , shock: {value: -4}, food: {value: prize}}
contexts: [box, home]
responses: {press: {cost: 0.2}, poke: {cost: 0.05}}
trials:
  warned:
    warning:
      show: tone
      on press: go to safe
      after 6 s: go to danger
    danger:
      show: tone, light, shock
      prevent: poke
      on press: go to safe
      after 4 s: go to safe
    safe:
      show: light from 0 s to 4 s
      on poke: deliver food
      after 12 s: end
phases:
  first:
    context: box
    run: [150 trials of warned, wait 2500 s in home, skip 1 h, 20 trials of warned]
  second:
    context: box
    prevent: press
    run: 60 trials of warned
learner:
  model: radell2015
"""

# Each is the preset, what is changed for life, and what is changed in the second phase.
CASES = {
    "radell": ("radell2015", {}, {}),
    "cold": ("radell2015", {"temperature": 0.1}, {}),
    "frozen": ("radell2015", {"temperature": 0.02, "actor_rate": 0.05}, {"temperature": 0.3}),
    "one response dominates": ("radell2015", {"prize": 4, "actor_rate": 0.3, "temperature": 0.25}, {}),
    "strong habit": (
        "radell2015",
        {"perseveration": 1.5, "perseveration_decay": 0.99},
        {"perseveration_decay": 0.5},
    ),
    "alternation": ("radell2015", {"perseveration": -1, "other_actions": 10}, {"perseveration": 0.8}),
    "no habit": ("radell2015", {"perseveration": 0, "actor_rate": 0.4, "actor_floor": -9}, {"dopamine": 0.3}),
    "moutoussis": ("moutoussis2008", {}, {"dopamine": 0.2, "serotonin": 0.6}),
    "moutoussis with a habit": (
        "moutoussis2008",
        {"perseveration": 0.2, "timing_limit": 3},
        {"perseveration_decay": 0.9},
    ),
}


def lives(case, subjects):
    """Each subject's steps as the engine took them, with its prediction errors."""
    model, changed, later = CASES[case]
    overrides = {name if name == "prize" else f"learner.{name}": value for name, value in changed.items()}
    overrides |= {"learner.model": model}
    overrides |= {"phases.second.set": "{" + ", ".join(f"learner.{k}: {v}" for k, v in later.items()) + "}"}
    protocol = load_text(PROTOCOL, set=overrides)
    settings = (RADELL if model == "radell2015" else MOUTOUSSIS) | changed
    cuts = (events.SKIP, events.TRIAL_END) if model == "moutoussis2008" else (events.SKIP,)
    noted = Simulation(protocol).run_cell(protocol.cells[0], np.arange(subjects), events.EVERYTHING).events
    for subject in range(subjects):
        steps, errors = [], []
        for stage, kind, code, value in noted[noted["subject"] == subject][
            ["stage", "kind", "code", "value"]
        ].tolist():
            if kind == events.PRESENT:
                present = frozenset(bit for bit in range(6) if code >> bit & 1)
            elif kind == events.AVAILABLE:
                available = [bool(code & 1), bool(code & 2)]
            elif kind == events.RESPONSE:
                steps.append(
                    Step(present, available, int(value), 0, False, settings | later if stage else settings)
                )
            elif kind == events.REWARD:
                steps[-1].reward = value
            elif kind == events.ERROR:
                errors.append(value)
            elif kind in cuts:
                steps[-1].cut = True
        yield steps, errors


@pytest.mark.parametrize("case", CASES)
def test_learning_is_exact_and_choices_have_the_softmax_distribution(case):
    # Each statistic is a sum of (what happened - its expectation given the past), so it is normal around 0.
    surplus, variance = defaultdict(float), defaultdict(float)
    for steps, errors in lives(case, subjects=2):
        replayed = list(replay(steps, responses=2))
        np.testing.assert_allclose(errors, [error for _, error in replayed], rtol=1e-9, atol=1e-9)
        actions = np.arange(len(replayed[0][0]))
        last_chosen = np.full(len(actions), -1000)
        for n, (step, (p, _)) in enumerate(zip(steps, replayed, strict=True)):
            assert p[step.action] > 0
            age = n - last_chosen
            features = {
                "press": actions == 0,
                "poke": actions == 1,
                "position": actions / len(actions),
                "likeliest": p == p.max(),
                "surprise": np.log(p + 1e-12),
                **{f"chosen within {steps_ago}": age <= steps_ago for steps_ago in (1, 5, 25, 130)},
            }
            for name, feature in features.items():
                mean = p @ feature
                surplus[name] += feature[step.action] - mean
                variance[name] += p @ (feature - mean) ** 2
            last_chosen[step.action] = n
    scores = {name: surplus[name] / np.sqrt(variance[name] + 1) for name in surplus}
    assert max(map(abs, scores.values())) < 4, scores


def test_quiet_steps_give_the_same_lives_as_watching_every_step():
    protocol = load_text(PROTOCOL)
    quick, watched = (
        Simulation(protocol).run_cell(protocol.cells[0], np.arange(5), detail)
        for detail in (events.NOTHING, events.EVERYTHING)
    )
    np.testing.assert_array_equal(quick.trials, watched.trials)
    np.testing.assert_array_equal(quick.sessions, watched.sessions)
