"""All that a report needs of a run's tables, gathered in one pass and in little memory."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from avoidlang.analysis.arrays import Floats, Ints, means_by
from avoidlang.protocol.model import Protocol
from avoidlang.report.run.dosing import dose_factors
from avoidlang.report.run.grids import Grid, coarse_grid, ends_of, fine_grid, session_grid
from avoidlang.report.run.measures import TRIALS, Measure, list_measures, sources
from avoidlang.report.run.moments import Moments, Places
from avoidlang.report.run.outline import outline_phases
from avoidlang.results.tables import Tables

_KEPT_SUBJECTS, _KEPT_GROUPS, KEPT_TRIALS = 3, 12, 5_000
_DOTTED_SUBJECTS = 40
_ALL = 2**62


class Digest:
    """`sessions`, `trials` and `records` are curves, each on its own `grids`; `phases` has one point a phase."""

    def __init__(self, protocol: Protocol) -> None:
        self.protocol, self.outlines = protocol, outline_phases(protocol)
        self.groups = protocol.groups
        self.free_operant = any(outline.free for outline in self.outlines)
        self.measures = list_measures(protocol, self.free_operant)
        count = len(protocol.phases)
        kinds = len(protocol.trials) if any(outline.mixed for outline in self.outlines) else 1
        self.sessions = Moments(self.measures, count)
        self.trials = Moments([m for m in self.measures if m.kind not in ("record", "rate")], count, kinds)
        self.records = Moments([m for m in self.measures if m.kind == "record"], count, kinds)
        self.phases = Moments([*self.measures, TRIALS], count)
        self.grids: dict[Moments, dict[int, Grid]] = {self.sessions: {}, self.trials: {}, self.records: {}}
        self.ends: dict[int, list[tuple[int, int] | None]] = {}
        self.latencies: dict[tuple[int, int, int], Counter[float]] = {}  # by group, phase and end
        self.first: dict[int, list[Tables]] = {}  # a few subjects of each group, one by one
        self.dots: dict[int, Floats] = {}  # of each small group: [subject, measure of `phases`, phase]
        self.dose_factors = dose_factors(protocol, self.outlines)
        self.dosed: list[pl.DataFrame] = []  # sessions, with just the leading measure

    def groups_with(self, measure: Measure, phase: int) -> list[int]:
        """Those with a value that means something: 0% avoidance needs a trial that could have scored it."""
        protocol, writers = self.protocol, self.outlines[phase].writers
        needed = sources(protocol, measure.name) & {*protocol.outcomes, *protocol.counters}
        able = sorted({group for name in needed for group in writers.get(name, ())})
        return [g for g in (able if needed else range(self.groups)) if self.phases.has(measure, g, phase)]

    def add(self, part: Tables) -> None:
        if part.sessions.is_empty():
            return
        first = part.sessions["subject"][0]
        numbers = np.arange(first, part.sessions["subject"][-1] + 1)
        groups, positions = np.divmod(numbers - 1, self.protocol.subjects)
        sessions, trials = (_Rows(self.protocol, rows, first) for rows in (part.sessions, part.trials))
        self._plan(sessions)
        for moments, rows in ((self.sessions, sessions), (self.trials, trials), (self.records, trials)):
            if moments.measures and len(rows.frame):
                places = rows.places(self.grids[moments], by_kind=moments.kinds > 1)
                moments.add(groups, places, rows.columns(moments.measures))
        self._add_phases(sessions, groups)
        if self.protocol.outcomes:
            self._add_latencies(trials, groups)
        for place in np.flatnonzero((positions < _KEPT_SUBJECTS) & (groups < _KEPT_GROUPS)).tolist():
            if len(own := sessions.of(place)):
                self.first.setdefault(int(groups[place]), []).append(
                    Tables(trials.of(place, KEPT_TRIALS), own)
                )
        if self.dose_factors and self.measures:
            value = self.measures[0].column(self.protocol, False).alias("@value")
            self.dosed.append(part.sessions.select("subject", "phase", *self.protocol.within, value))

    def _plan(self, sessions: "_Rows") -> None:
        """The first subject to go through a phase settles how it is divided."""
        trials = sessions.codes("trials")

        def first_subject(chosen: Ints) -> list[int]:
            return [int(n) for n in trials[chosen[sessions.subject[chosen] == sessions.subject[chosen[:1]]]]]

        for phase, outline in enumerate(self.outlines):
            if phase in self.ends or not len(rows := np.flatnonzero(sessions.phase == phase)):
                continue
            self.grids[self.sessions].setdefault(phase, session_grid(outline, len(first_subject(rows))))
            if counts := first_subject(rows[trials[rows] > 0]):
                self.grids[self.trials][phase] = coarse_grid(
                    outline, counts, self.protocol.subjects, self.groups
                )
                self.grids[self.records][phase] = fine_grid(outline, counts)
                self.ends[phase] = ends_of(outline, sum(counts))

    def _add_phases(self, sessions: "_Rows", groups: Ints) -> None:
        count = len(self.outlines)
        slots, size = sessions.subject * count + sessions.phase, len(groups) * count
        means = [means_by(slots, column, size) for column in sessions.columns(self.measures)]
        trials = np.bincount(slots, sessions.codes("trials"), size)
        own = np.array([*means, np.where(trials > 0, trials, np.nan)])
        subject, phase = np.divmod(np.arange(size), count)
        self.phases.add(groups, Places(subject, phase, np.zeros_like(phase)), own)
        by_subject = own.reshape(len(own), len(groups), count).transpose(1, 0, 2)
        for group in set(groups.tolist()) if self.protocol.subjects <= _DOTTED_SUBJECTS else ():
            earlier = self.dots.get(group, by_subject[:0])
            self.dots[group] = np.concatenate([earlier, by_subject[groups == group]])

    def _add_latencies(self, trials: "_Rows", groups: Ints) -> None:
        # Only the trials at the ends of phases count, and they are few.
        early, late = np.zeros((2, len(self.outlines)), np.int64)
        for phase, ends in self.ends.items():
            early[phase], late[phase] = (ends[0][1], ends[-1][0]) if ends[0] and ends[-1] else (_ALL, _ALL)
        number = trials.codes("phase_trial")
        rows = np.flatnonzero((number <= early[trials.phase]) | (number >= late[trials.phase]))
        phases = trials.phase[rows]
        cells = {"group": groups[trials.subject[rows]], "phase": phases, "end": number[rows] > early[phases]}
        latency = trials.frame["latency_s"].gather(rows).fill_null(np.inf)
        counts = pl.DataFrame(cells).with_columns(latency).group_by(pl.all()).len()
        for group, phase, end, value, count in counts.iter_rows():
            self.latencies.setdefault((group, phase, int(end)), Counter())[float(f"{value:.3g}")] += count


class _Rows:
    """The trials or the sessions of some subjects, as arrays."""

    def __init__(self, protocol: Protocol, frame: pl.DataFrame, first: int) -> None:
        self.protocol, self.frame, self.per_trial = protocol, frame, "phase_trial" in frame.columns
        self._codes: dict[str, Ints] = {}
        self.subject, self.phase = self.codes("subject") - first, self.codes("phase")

    def codes(self, name: str) -> Ints:
        if name not in self._codes:
            column = self.frame[name].to_physical()
            self._codes[name] = (
                (column.fill_null(0) if column.has_nulls() else column).to_numpy().astype(np.int64)
            )
        return self._codes[name]

    def columns(self, measures: Sequence[Measure]) -> Iterator[Floats]:
        wanted = (m.column(self.protocol, self.per_trial).alias(m.name) for m in measures)
        return (column.to_numpy() for column in self.frame.select(wanted))

    def places(self, grids: dict[int, Grid], by_kind: bool) -> Places:
        point = np.zeros(len(self.frame), np.int64)
        for unit in dict.fromkeys(grid.unit for grid in grids.values()):
            sizes = np.zeros(len(self.protocol.phases), np.int64)
            for phase, grid in grids.items():
                sizes[phase] = grid.size * (grid.unit == unit)
            first = 0 if unit in self.protocol.within else 1
            counted = self.codes("phase_trial" if unit == "trial" else unit) - first
            if sizes.max() > 1:
                counted //= np.maximum(sizes, 1)[self.phase]
            np.copyto(point, counted, where=(sizes > 0)[self.phase])
        return Places(self.subject, self.phase, point, self.codes("trial_type") if by_kind else 0)

    def of(self, subject: int, most: int | None = None) -> pl.DataFrame:
        """A copy of a subject's rows, which does not hold the whole part in memory."""
        start, end = np.searchsorted(self.subject, [subject, subject + 1])
        return self.frame[np.arange(start, end)[:most]]
