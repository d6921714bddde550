"""How much the settings vary between subjects, with the noise of estimating each one taken out.

The subjects' settings are taken to be normal in the search box, each on its own. A subject's likelihood is
integrated over that distribution on one cloud of points, and the distribution that fits best is chosen.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, ndtri

from avoidlang.analysis.arrays import Floats
from avoidlang.analysis.fitting.estimation.estimate import Estimate, LogLikelihood
from avoidlang.analysis.fitting.estimation.space import Space, spread

SCALES = (0.35, 1.0, 2.5)  # of the cloud, in standard errors of one subject's estimate
POINTS = 30  # for each scale and setting
QUANTILES = 20


@dataclass(frozen=True)
class Variation:
    name: str
    quantiles: Floats  # equally likely values

    @property
    def mean(self) -> float:
        return float(self.quantiles.mean())

    @property
    def sd(self) -> float:
        return float(self.quantiles.std())


def between_subjects(
    log_likelihood: LogLikelihood, space: Space, pooled: Estimate, subjects: int
) -> list[Variation]:
    size = len(space)
    unit = np.clip(pooled.error * np.sqrt(subjects), 1e-3, 0.2)
    normal = ndtri(spread(len(SCALES) * POINTS * size, size))
    cloud = normal * np.repeat(SCALES, POINTS * size)[:, None]
    density = logsumexp(
        [_log_normal(cloud, np.zeros(size), np.full(size, scale)) for scale in SCALES], axis=0
    )
    terms = np.array([log_likelihood(space.values(pooled.point + unit * offset)) for offset in cloud])
    terms = np.maximum(np.nan_to_num(terms, nan=-1e9), -1e9)

    def misfit(shape: Floats) -> float:
        weights = _log_normal(cloud, shape[:size], np.exp(shape[size:])) - density
        return float(subjects * logsumexp(weights) - logsumexp(terms + weights[:, None], axis=0).sum())

    narrowest = np.log(SCALES[0] / 3)  # below this the cloud cannot tell a spread from none
    limits = [(-4.0, 4.0)] * size + [(narrowest, np.log(2 * SCALES[-1]))] * size
    shape = minimize(misfit, np.zeros(2 * size), method="L-BFGS-B", bounds=limits).x
    sds = np.where(shape[size:] > narrowest + 1e-6, np.exp(shape[size:]), 0)
    steps = ndtri((np.arange(QUANTILES) + 0.5) / QUANTILES)
    points = pooled.point + unit * (shape[:size] + np.outer(steps / steps.std(), sds))
    values = np.array([space.values(point) for point in points])
    return [Variation(free.name, values[:, axis]) for axis, free in enumerate(space.free)]


def _log_normal(points: Floats, mean: Floats, sd: Floats) -> Floats:
    return np.asarray(-0.5 * (((points - mean) / sd) ** 2).sum(axis=1) - np.log(sd).sum())
