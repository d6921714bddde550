"""How much the settings vary between subjects, with the noise of estimating each one taken out.

The subjects' settings are taken to be normal in the search box, each on its own. A subject's likelihood is
integrated over that distribution on one cloud of points, and the distribution that fits best is chosen.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, ndtri, softmax

from avoidlang.arrays import Floats
from avoidlang.fitting.estimation.estimate import DEPTH, Estimate, LogLikelihood
from avoidlang.fitting.estimation.space import Space, spread

SCALES = (0.35, 1.0, 2.5)  # of the cloud, in standard errors of one subject's estimate
POINTS = 30  # for each scale and setting
QUANTILES = 20
# The distributions that are tried, in the cloud's units. Below the narrowest it cannot tell a spread from none.
_FURTHEST, _NARROWEST, _WIDEST = 4.0, SCALES[0] / 3, 2 * SCALES[-1]
_SHIFTS, _SDS = np.linspace(-1.5, 1.5, 31), np.geomspace(_NARROWEST, _WIDEST, 25)
# The data do not fix a spread if more than this share of the subjects would lie at a limit, or if they
# allow an SD that is this many times the estimate and also larger than the mean.
_AT_A_LIMIT, _DOUBT = 0.1, 2.5


@dataclass(frozen=True)
class Variation:
    name: str
    quantiles: Floats  # equally likely values
    is_fixed: bool  # by the data; if not, the quantiles are only one of many that would do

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

    limits = [(-_FURTHEST, _FURTHEST)] * size + [(np.log(_NARROWEST), np.log(_WIDEST))] * size
    shape = minimize(misfit, np.zeros(2 * size), method="L-BFGS-B", bounds=limits).x
    centres, sds = shape[:size], np.exp(shape[size:])
    steps = ndtri((np.arange(QUANTILES) + 0.5) / QUANTILES)

    def in_box(axis: int, centre: float, sd: float) -> Floats:
        sd = sd if sd > _NARROWEST * 1.0001 else 0.0
        return np.asarray(pooled.point[axis] + unit[axis] * (centre + sd * steps / steps.std()))

    def quantiles(axis: int, centre: float, sd: float) -> Floats:
        return space.values(np.outer(in_box(axis, centre, sd), np.ones(size)))[:, axis]

    likelihoods = np.exp(terms - terms.max(axis=0))
    weights = _log_normal(cloud, centres, sds) - density
    found = []
    for axis, free in enumerate(space.free):
        own, best = cloud[:, [axis]], (centres[axis], sds[axis])
        # The other distributions along this axis that fit about as well.
        others = weights - _log_normal(own, centres[[axis]], sds[[axis]])
        grid = np.array([best, *product(centres[axis] + _SHIFTS, _SDS)])
        shares = softmax([others + _log_normal(own, centre[None], sd[None]) for centre, sd in grid], axis=1)
        heights = np.log(np.maximum(shares @ likelihoods, 1e-300)).sum(axis=1)
        plausible = grid[heights > heights.max() - DEPTH**2 / 2]
        values, places = quantiles(axis, *best), in_box(axis, *best)
        widest = max(quantiles(axis, centre, sd).std() for centre, sd in plausible)
        is_fixed = (
            np.mean((places <= 0) | (places >= 1)) <= _AT_A_LIMIT
            and (np.abs(plausible) < (_FURTHEST, _WIDEST)).all()
            and widest <= max(_DOUBT * values.std(), abs(values.mean()))
        )
        found.append(Variation(free.name, values, bool(is_fixed)))
    return found


def _log_normal(points: Floats, mean: Floats, sd: Floats) -> Floats:
    return np.asarray(-0.5 * (((points - mean) / sd) ** 2).sum(axis=1) - np.log(sd).sum())
