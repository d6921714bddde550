"""All that a report needs of a run's tables, gathered in one pass and in little memory."""

from collections import Counter

import numpy as np
import polars as pl

from avoidlang.arrays import Floats, Ints, means_by
from avoidlang.protocol.model import Protocol
from avoidlang.report.run.binning import Grid, by_session, coarse_grid, ends_of, fine_grid, session_grid
from avoidlang.report.run.dosing import dose_factors
from avoidlang.report.run.measures import TRIALS, Measure, list_measures, sources
from avoidlang.report.run.moments import Moments, Places
from avoidlang.report.run.outline import outline_phases
from avoidlang.report.run.row_arrays import Rows, copies_in, rows_of
from avoidlang.results.result import Tables

_KEPT_SUBJECTS, _KEPT_GROUPS, KEPT_TRIALS = 3, 12, 5_000
_DOTTED_SUBJECTS = 40


class RunSummary:
    """`sessions`, `trials` and `records` are curves, each on its own `grids`; `phases` has one point a phase.

    A `brief` summary has only the curves of the leading measure, for a run that writes no report.
    """

    def __init__(self, protocol: Protocol, brief: bool = False) -> None:
        self.protocol, self.outlines, self.brief = protocol, outline_phases(protocol), brief
        self.free_operant = any(outline.free for outline in self.outlines)
        self.measures = list_measures(protocol, self.free_operant)[: 1 if brief else None]
        count = len(protocol.phases)
        kinds = len(protocol.trials) if any(outline.mixed for outline in self.outlines) else 1
        # Where every point is a whole session, the sessions table has the same means in far fewer rows.
        needs_trials = kinds > 1 or not all(map(by_session, self.outlines))
        per_trial = [m for m in self.measures if needs_trials and m.kind not in ("record", "rate")]
        self.sessions = Moments(self.measures, count)
        self.trials = Moments(per_trial, count, kinds)
        self.records = Moments([m for m in self.measures if m.kind == "record"], count, kinds)
        self.phases = Moments([*self.measures, TRIALS], count)
        self.grids: dict[Moments, dict[int, Grid]] = {self.sessions: {}, self.trials: {}, self.records: {}}
        self.ends: dict[int, list[tuple[int, int]]] = {}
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
        groups = able if needed else range(protocol.groups)
        return [group for group in groups if self.phases.has(measure, group, phase)]

    def add(self, part: Tables) -> None:
        if part.sessions.is_empty():
            return
        protocol, first = self.protocol, part.sessions["subject"][0]
        numbers = np.arange(first, part.sessions["subject"][-1] + 1)
        groups, positions = np.divmod(numbers - 1, protocol.subjects)
        sessions = Rows(protocol, part.sessions, first)
        trials = Rows(protocol, part.trials, first, copies_in(protocol, part.trials, groups))
        self._plan(sessions)
        for moments, rows in ((self.sessions, sessions), (self.trials, trials), (self.records, trials)):
            if moments.measures and len(rows.frame):
                places = rows.places(self.grids[moments], by_kind=moments.kinds > 1)
                moments.add(groups, places, rows.columns(moments.measures))
        self._add_phases(sessions, groups)
        if self.brief:
            return
        if protocol.outcomes and len(trials.frame):
            self._add_latencies(trials, groups)
        for place in np.flatnonzero((positions < _KEPT_SUBJECTS) & (groups < _KEPT_GROUPS)).tolist():
            if len(own := rows_of(part.sessions, first + place)):
                kept = Tables(rows_of(part.trials, first + place, KEPT_TRIALS), own)
                self.first.setdefault(int(groups[place]), []).append(kept)
        if self.dose_factors and self.measures:
            value = self.measures[0].in_sessions(protocol).alias("@value")
            self.dosed.append(part.sessions.select("subject", "phase", *protocol.within, value))

    def _plan(self, sessions: Rows) -> None:
        """The first subject to go through a phase settles how it is divided."""
        trials = sessions.codes("trials")

        def first_subject(chosen: Ints) -> list[int]:
            return [int(n) for n in trials[chosen[sessions.subject[chosen] == sessions.subject[chosen[:1]]]]]

        for phase, outline in enumerate(self.outlines):
            if phase in self.ends or not len(rows := np.flatnonzero(sessions.phase == phase)):
                continue
            self.grids[self.sessions].setdefault(phase, session_grid(outline, len(first_subject(rows))))
            if counts := first_subject(rows[trials[rows] > 0]):
                self.grids[self.trials][phase] = coarse_grid(outline, counts, self.protocol)
                self.grids[self.records][phase] = fine_grid(outline, counts)
                self.ends[phase] = ends_of(outline, sum(counts))

    def _add_phases(self, sessions: Rows, groups: Ints) -> None:
        count = len(self.outlines)
        slots, size = sessions.subject * count + sessions.phase, len(groups) * count
        means = [means_by(slots, column, size) for (column,) in sessions.columns(self.measures)]
        trials = np.bincount(slots, sessions.codes("trials"), size)
        own = np.array([*means, np.where(trials > 0, trials, np.nan)])
        subject, phase = np.divmod(np.arange(size), count)
        self.phases.add(groups, Places(subject, phase, np.zeros_like(phase)), own[:, None])
        by_subject = own.reshape(len(own), len(groups), count).transpose(1, 0, 2)
        for group in set(groups.tolist()) if self.protocol.subjects <= _DOTTED_SUBJECTS else ():
            earlier = self.dots.get(group, by_subject[:0])
            self.dots[group] = np.concatenate([earlier, by_subject[groups == group]])

    def _add_latencies(self, trials: Rows, groups: Ints) -> None:
        count = len(self.outlines)
        early, late = np.full((2, count), np.inf)
        for phase, ends in self.ends.items():
            if ends:
                (_, early[phase]), (late[phase], _) = ends
        number = trials.codes("phase_trial")
        is_early = number <= early[trials.phase]
        rows = np.flatnonzero(is_early | (number >= late[trials.phase]))
        shape = (self.protocol.groups, count, 2)
        places = groups[trials.subject[rows]], trials.phase[rows], ~is_early[rows]
        cells = np.ravel_multi_index(places, shape)
        order = cells.argsort(kind="stable")
        present, starts = np.unique(cells[order], return_index=True)
        latencies = trials.frame["latency_s"].fill_null(np.inf).to_numpy().reshape(trials.copies, -1)
        for cell, own in zip(present, np.split(rows[order], starts[1:]), strict=True):
            group, phase, end = map(int, np.unravel_index(cell, shape))
            counts = self.latencies.setdefault((group, phase, end), Counter())
            for latency, times in zip(*np.unique(latencies[:, own], return_counts=True), strict=True):
                counts[float(f"{latency:.3g}")] += int(times)
