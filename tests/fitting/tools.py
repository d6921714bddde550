"""What the tests of fitting share."""

from pathlib import Path

import numpy as np

from avoidlang.data.formats import open_data
from avoidlang.data.reading import Reading
from avoidlang.fitting.candidates import candidate
from avoidlang.fitting.likelihood import Likelihood
from avoidlang.fitting.observations.preparation import read_evidence

CASES = Path(__file__).parent / "cases"
SHARED = Path(__file__).parents[3] / "shared/data"


def evidence(protocol, free, frame, jobs=1, **reading):
    own = candidate(protocol, free)
    return own, read_evidence(own, open_data(frame), Reading(**reading), jobs)[0]


def likelihood(protocol, free, frame, particles=None, jobs=1, **reading):
    own, found = evidence(protocol, free, frame, jobs, **reading)
    found = Likelihood(own, found.animals, threads=jobs)
    found.choose_particles(particles)
    return found


def terms(protocol, free, frame, **options):
    """Each subject's log-likelihood at the protocol's own values, by name."""
    found = likelihood(protocol, free, frame, **options)
    return dict(zip((animal.name for animal in found.animals), found(found.start).tolist(), strict=True))


def plain_bandit(choices, rewards, rate, temperature=1.0, vigour=1.0):
    """The delta rule with a softmax over two arms and `other`, whose value stays at 0."""
    values, total = [0.0, 0.0], 0.0
    for choice, reward in zip(choices, rewards, strict=True):
        odds = [vigour * np.exp(value / temperature) for value in values]
        total += np.log(odds[choice] / (sum(odds) + 1))
        values[choice] += rate * (reward - values[choice])
    return total
