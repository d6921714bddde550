"""Bonferroni t-tests that show where an ANOVA's effect lies."""

import math
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from scipy.special import stdtr

from avoidlang.analysis.statistics import apa
from avoidlang.analysis.statistics.anova import ROUNDING
from avoidlang.analysis.statistics.repeated_measures import RepeatedMeasures, level_name
from avoidlang.arrays import Floats


@dataclass(frozen=True)
class FollowUp:
    """Two levels of `factor` compared `at` one level of each of the effect's other factors."""

    factor: str
    first: str
    second: str
    at: str
    difference: float  # first − second
    df: int
    t: float  # NaN where nothing varies
    p: float  # multiplied by the number of comparisons that follow up this effect
    d: float  # Cohen's d; for paired levels, of the differences

    @property
    def name(self) -> str:
        return f"{self.first} vs {self.second}" + (f" at {self.at}" if self.at else "")

    def __str__(self) -> str:
        if math.isnan(self.t):
            return "no test, as nothing varies"
        return apa.t_test(self.df, self.t, self.p, self.d)


def follow_up(
    arranged: RepeatedMeasures, values: Floats, effect: tuple[str, ...], compared: str
) -> list[FollowUp]:
    """Compare each pair of levels of `compared`, in `values[subject, *conditions]`."""
    complete = np.isfinite(values.reshape(len(values), -1)).all(axis=1)
    unused = tuple(1 + i for i, factor in enumerate(arranged.within) if factor.name not in effect)
    values = values[complete].mean(axis=unused)
    level_of = np.indices(arranged.group_shape).reshape(
        len(arranged.between), math.prod(arranged.group_shape)
    )
    between = {f.name: level_of[i, arranged.group[complete]] for i, f in enumerate(arranged.between)}
    within = [factor.name for factor in arranged.within if factor.name in effect]
    levels = {factor.name: factor.levels for factor in arranged.between + arranged.within}

    def scores(place: dict[str, int]) -> Floats:
        chosen = np.ones(len(values), bool)
        for name in place.keys() & between.keys():
            chosen &= between[name] == place[name]
        column: Floats = values[(slice(None), *(place[name] for name in within))]
        return column[chosen]

    others = [name for name in effect if name != compared]
    places = list(product(*(range(len(levels[name])) for name in others)))
    pairs = list(combinations(range(len(levels[compared])), 2))
    found = []
    for place, (i, j) in product(places, pairs):
        at = dict(zip(others, place, strict=True))
        first, second = scores(at | {compared: i}), scores(at | {compared: j})
        difference, df, t, d = _t_test(first, second, paired=compared in within)
        p = float(np.minimum(2 * stdtr(df, -abs(t)) * len(places) * len(pairs), 1))
        where = ", ".join(level_name(name, levels[name][level]) for name, level in at.items())
        names = levels[compared]
        found.append(FollowUp(compared, names[i], names[j], where, difference, df, t, p, d))
    return found


def _t_test(first: Floats, second: Floats, paired: bool) -> tuple[float, int, float, float]:
    samples = [first - second] if paired else [first, second]
    difference = float(first.mean() - second.mean())
    df = sum(len(sample) - 1 for sample in samples)
    sd = math.sqrt(sum(sample.var() * len(sample) for sample in samples) / df) if df else 0.0
    d = difference / sd if sd > ROUNDING * np.abs(first).max() else math.nan
    return difference, df, d / math.sqrt(sum(1 / len(sample) for sample in samples)), d
