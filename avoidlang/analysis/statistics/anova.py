"""Mixed ANOVA with type III sums of squares and the Greenhouse-Geisser correction.

Everything follows from the groups' means and the scatter around them, so the cost is linear in subjects.
Many data sets with one arranged (measures, or simulated experiments) are tested at once.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from scipy.special import fdtrc

from avoidlang.analysis.statistics.repeated_measures import RepeatedMeasures
from avoidlang.arrays import Floats

# Scatter this small beside the values themselves is rounding error, not variation.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Tests:
    """Each array is [data set, effect]. F, p and the effect size are NaN where the test is undefined."""

    effects: tuple[tuple[str, ...], ...]
    df1: Floats  # both corrected by epsilon
    df2: Floats
    F: Floats
    p: Floats
    epsilon: Floats  # NaN for effects between subjects
    partial_eta_squared: Floats
    group_sizes: Floats  # [data set, group], after leaving out subjects with a missing value


def mixed_anova(arranged: RepeatedMeasures, values: Floats) -> Tests:
    """Test every effect in `values[data set, subject, *conditions]`."""
    groups = math.prod(arranged.group_shape)
    means, residuals, sizes = _split(values, arranged, groups)
    error_df = np.where((sizes > 0).all(axis=1), sizes.sum(axis=1) - groups, 0)
    largest = np.abs(means).reshape(len(values), -1).max(axis=1)
    noise = math.prod(values.shape[1:]) * (ROUNDING * largest) ** 2

    effects, columns = [], []
    with np.errstate(invalid="ignore", divide="ignore"):
        for within in _subsets(len(arranged.within)):
            within_df = math.prod(arranged.condition_shape[i] - 1 for i in within)
            scatter = _project(residuals, within)
            error = np.einsum("dsc,dsc->d", scatter, scatter)
            error = np.where((error > noise) & (error_df > 0), error, np.nan)
            epsilon = _epsilon(scatter, error, within_df)
            correction = np.nan_to_num(epsilon, nan=1.0)
            profile = _project(means, within)
            for between in _subsets(len(arranged.between)):
                if not between and not within:
                    continue
                contrast = _contrast(arranged.group_shape, between)
                effect = _effect_sum_of_squares(contrast, profile, sizes)
                df1, df2 = len(contrast) * within_df * correction, error_df * within_df * correction
                f = (effect / df1) / (error / df2)
                shown_epsilon = epsilon if within else np.full_like(f, np.nan)
                columns.append((df1, df2, f, fdtrc(df1, df2, f), shown_epsilon, effect / (effect + error)))
                factors = [arranged.between[i] for i in between] + [arranged.within[i] for i in within]
                effects.append(tuple(factor.name for factor in factors))
    df1, df2, f, p, epsilon, eta = np.reshape(columns, (len(effects), 6, len(values))).transpose(1, 2, 0)
    return Tests(tuple(effects), df1, df2, f, p, epsilon, eta, sizes)


def why_undefined(arranged: RepeatedMeasures, group_sizes: Floats) -> str:
    """In words, the reason for a test that `mixed_anova` left as NaN."""
    if not group_sizes.any():
        return "no subject has a value in every condition"
    if not group_sizes.all():
        empty = arranged.group_name(int(group_sizes.argmin()))
        return f"no subject in group ({empty}) has a full set of values"
    if group_sizes.max() == 1:
        return "there is only one subject" + (" in each group" if arranged.between else "")
    return "there is no variation between subjects"


def _split(values: Floats, arranged: RepeatedMeasures, groups: int) -> tuple[Floats, Floats, Floats]:
    """The groups' means, what is left of each subject (0 for one that is left out), and the groups' sizes."""
    flat = values.reshape(*values.shape[:2], math.prod(arranged.condition_shape))
    complete = np.asarray(np.isfinite(flat).all(axis=2, keepdims=True))
    residuals = np.where(complete, flat, 0.0)
    means = np.zeros((len(values), groups, flat.shape[2]))
    sizes = np.zeros((len(values), groups))
    order = np.argsort(arranged.group, kind="stable")
    ends = np.cumsum(np.bincount(arranged.group, minlength=groups))
    for group, members in enumerate(np.split(order, ends[:-1])):
        sizes[:, group] = complete[:, members, 0].sum(axis=1)
        means[:, group] = residuals[:, members].sum(axis=1) / np.maximum(sizes[:, group, None], 1)
    residuals -= means[:, arranged.group] * complete
    return (
        means.reshape(len(values), groups, *arranged.condition_shape),
        residuals.reshape(values.shape),
        sizes,
    )


def _subsets(count: int) -> Iterator[tuple[int, ...]]:
    for size in range(count + 1):
        yield from combinations(range(count), size)


def _project(values: Floats, within: tuple[int, ...]) -> Floats:
    """The part of each row that belongs to one within-subject effect, flattened, with its length kept.

    This equals applying orthonormal contrasts, without a matrix that is quadratic in sessions.
    """
    for factor, levels in enumerate(values.shape[2:]):
        mean = values.mean(axis=2 + factor, keepdims=True)
        values = values - mean if factor in within else mean * math.sqrt(levels)
    return values.reshape(*values.shape[:2], math.prod(values.shape[2:]))


def _epsilon(scatter: Floats, error: Floats, within_df: int) -> Floats:
    if within_df == 1:
        return error / error
    # Both Gram matrices have the same eigenvalues, so use the smaller.
    gram = scatter.mT @ scatter if scatter.shape[1] > scatter.shape[2] else scatter @ scatter.mT
    epsilon: Floats = error**2 / (within_df * np.einsum("dij,dij->d", gram, gram))
    return epsilon


@cache
def _contrast(shape: tuple[int, ...], between: tuple[int, ...]) -> Floats:
    """Type III: differences along the effect's factors, of unweighted sums along the others."""
    contrast: Floats = np.ones((1, 1))
    for factor, levels in enumerate(shape):
        part = np.diff(np.eye(levels), axis=0) if factor in between else np.ones((1, levels))
        contrast = np.kron(contrast, part).astype(np.float64)
    return contrast


def _effect_sum_of_squares(contrast: Floats, profile: Floats, sizes: Floats) -> Floats:
    differences = contrast @ profile
    covariance = (contrast / np.maximum(sizes, 1)[:, None, :]) @ contrast.T
    total: Floats = np.einsum("drc,drc->d", differences, np.linalg.solve(covariance, differences))
    return total
