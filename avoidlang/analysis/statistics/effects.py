"""The ANOVAs of a run, with their follow-up tests, as records, tables and text."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from avoidlang.analysis.statistics import apa
from avoidlang.analysis.statistics.analysis_plan import Design
from avoidlang.analysis.statistics.anova import mixed_anova, why_undefined
from avoidlang.analysis.statistics.follow_ups import FollowUp, follow_up
from avoidlang.analysis.statistics.repeated_measures import RepeatedMeasures
from avoidlang.analysis.stopping_rules import ALPHA
from avoidlang.arrays import Floats

_MOST_FOLLOW_UPS = 500  # of one effect; past this, nobody reads them and Bonferroni leaves them no power
_NUMBERS = ("df1", "df2", "F", "p", "epsilon", "partial_eta_squared")


@dataclass(frozen=True)
class Effect:
    """One F test. If it is `undefined`, that says why, and its numbers are NaN."""

    factors: tuple[str, ...]
    df1: float
    df2: float
    F: float
    p: float
    epsilon: float
    partial_eta_squared: float
    undefined: str
    _layout: RepeatedMeasures = field(repr=False, compare=False)
    _values: Floats = field(repr=False, compare=False)

    @property
    def name(self) -> str:
        return ":".join(self.factors)

    @property
    def significant(self) -> bool:
        return self.p < ALPHA

    @cached_property
    def follow_ups(self) -> list[FollowUp]:
        """Groups are compared in preference to conditions, and sessions never with each other."""
        arranged = self._layout
        factors = [f for f in (*arranged.between[::-1], *arranged.within) if f.name in self.factors]
        count = math.prod(len(f.levels) for f in factors) * (len(factors[0].levels) - 1) // 2
        if not self.significant or factors[0].name == "session" or not 1 < count <= _MOST_FOLLOW_UPS:
            return []
        return follow_up(arranged, self._values, self.factors, factors[0].name)

    def __str__(self) -> str:
        if self.undefined:
            return f"no test, as {self.undefined}"
        return apa.f_test(self.df1, self.df2, self.F, self.p, self.partial_eta_squared)


@dataclass
class Anova:
    measure: str
    phase: str
    effects: list[Effect] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def lines(self, every_session: bool = True) -> Iterator[tuple[str, str, bool]]:
        """What was tested, the result in APA style, and whether it is significant."""
        if len({effect.undefined for effect in self.effects}) == 1 and self.effects[0].undefined:
            yield "every effect", str(self.effects[0]), False
            return
        for effect in self.effects:
            yield effect.name, str(effect), effect.significant
            if every_session or "session" not in effect.factors:
                yield from ((f"  {test.name}", str(test), test.p < ALPHA) for test in effect.follow_ups)


def anovas_of(designs: Sequence[Design], measures: Sequence[str]) -> list[Anova]:
    """By measure in the given order, then by phase. Where nothing can be compared there is none."""
    found: dict[tuple[str, str], Anova] = {}
    for design in designs:
        for row, measure in enumerate(design.measures):
            # One measure at a time keeps the copies small when there are very many subjects.
            tests, arranged = mixed_anova(design.arranged, design.values[row : row + 1]), design.arranged
            anova = found.setdefault((measure, design.phase), Anova(measure, design.phase))
            for column, factors in enumerate(tests.effects):
                if design.reports(factors):
                    numbers = {name: float(getattr(tests, name)[0, column]) for name in _NUMBERS}
                    why = why_undefined(arranged, tests.group_sizes[0]) if math.isnan(numbers["F"]) else ""
                    numbers = dict.fromkeys(numbers, math.nan) if why else numbers
                    effect = Effect(
                        factors, **numbers, undefined=why, _layout=arranged, _values=design.values[row]
                    )
                    anova.effects.append(effect)
            notes = [design.note, _left_out(len(arranged.group), int(tests.group_sizes.sum()))]
            anova.notes += [note for note in notes if note and note not in anova.notes]
    order = {measure: place for place, measure in enumerate(measures)}
    return sorted((a for a in found.values() if a.effects), key=lambda a: order.get(a.measure, len(order)))


def _left_out(subjects: int, kept: int) -> str:
    note = f"Left out for a missing value: {subjects - kept:,} of {subjects:,} subjects."
    return note if kept < subjects else ""


def anova_table(anovas: Sequence[Anova]) -> pl.DataFrame:
    rows = [
        (anova.measure, anova.phase, effect.name, *(getattr(effect, name) for name in _NUMBERS))
        for anova in anovas
        for effect in anova.effects
    ]
    return _table(rows, (), _NUMBERS)


def follow_up_table(anovas: Sequence[Anova]) -> pl.DataFrame:
    words, numbers = ("factor", "first", "second", "at"), ("difference", "df", "t", "p", "d")
    rows = [
        (anova.measure, anova.phase, effect.name, *(getattr(test, name) for name in words + numbers))
        for anova in anovas
        for effect in anova.effects
        for test in effect.follow_ups
    ]
    return _table(rows, words, numbers)


def _table(rows: Sequence[tuple[object, ...]], words: Sequence[str], numbers: Sequence[str]) -> pl.DataFrame:
    texts = dict.fromkeys(("measure", "phase", "effect", *words), pl.String())
    schema = texts | dict.fromkeys(numbers, pl.Float64())
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)


def as_text(anovas: Sequence[Anova]) -> str:
    lines = []
    for anova in anovas:
        lines += [f"{anova.measure} in {anova.phase}", *(f"  {note}" for note in anova.notes)]
        lines += [*(f"  {name}: {result}" for name, result, _ in anova.lines()), ""]
    return "\n".join(lines)
