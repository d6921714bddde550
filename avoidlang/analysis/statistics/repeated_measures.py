"""A tidy table seen as subjects × repeated conditions, which is the shape that the tests need."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from avoidlang.arrays import Floats, Ints, means_by


@dataclass(frozen=True)
class Factor:
    name: str
    levels: tuple[str, ...]


@dataclass(frozen=True)
class RepeatedMeasures:
    """Who is in which group, and which conditions everyone goes through."""

    between: tuple[Factor, ...]
    within: tuple[Factor, ...]
    subjects: Ints  # their numbers
    group: Ints  # of each subject; the last factor changes fastest

    @property
    def group_shape(self) -> tuple[int, ...]:
        return tuple(len(factor.levels) for factor in self.between)

    @property
    def condition_shape(self) -> tuple[int, ...]:
        return tuple(len(factor.levels) for factor in self.within)

    def group_name(self, group: int) -> str:
        levels = np.unravel_index(group, self.group_shape)
        return ", ".join(level_name(f.name, f.levels[i]) for f, i in zip(self.between, levels, strict=True))


def level_name(factor: str, level: str) -> str:
    """`female`, but `session 3` and `dose 1 mg/kg`."""
    return level if level.isidentifier() else f"{factor} {level}"


def arrange(
    table: pl.DataFrame, measures: Sequence[str], between: Sequence[str], within: Sequence[str]
) -> tuple[RepeatedMeasures, Floats]:
    """Each subject's mean in each condition, as [measure, subject, *conditions]; NaN where it has none.

    A factor with one level in this table is left out.
    """
    subjects, subject = _coded(table["subject"])
    between_factors, group_of_row = _crossed(table, between)
    within_factors, condition = _crossed(table, within)
    group = np.zeros(len(subjects), np.int64)
    group[subject] = group_of_row
    arranged = RepeatedMeasures(between_factors, within_factors, subjects.to_numpy().astype(np.int64), group)

    conditions = math.prod(arranged.condition_shape)
    cell = subject * conditions + condition
    means = np.empty((len(measures), len(subjects) * conditions))
    for row, measure in zip(means, measures, strict=True):
        row[:] = means_by(cell, table[measure].cast(pl.Float64).to_numpy(), len(row))
    return arranged, means.reshape(len(measures), len(subjects), *arranged.condition_shape)


def _crossed(table: pl.DataFrame, names: Sequence[str]) -> tuple[tuple[Factor, ...], Ints]:
    factors = []
    cell = np.zeros(table.height, np.int64)
    for name in names:
        levels, codes = _coded(table[name])
        if len(levels) > 1:
            factors.append(Factor(name, tuple(map(str, levels))))
            cell = cell * len(levels) + codes
    return tuple(factors), cell


def _coded(column: pl.Series) -> tuple[pl.Series, Ints]:
    """The levels that occur, and each row's place among them. Text keeps its order of appearance."""
    if column.dtype == pl.String:
        column = column.cast(pl.Enum(column.unique(maintain_order=True)))
    return column.unique().sort(), column.to_physical().rank("dense").to_numpy().astype(np.int64) - 1
