"""The analyses that a protocol's design calls for: which measures, and which factors, in each phase."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from avoidlang.analysis.statistics.repeated_measures import RepeatedMeasures, arrange
from avoidlang.arrays import Floats, Ints
from avoidlang.protocol.model import Phase, Protocol
from avoidlang.protocol.reserved import TRIALS
from avoidlang.results.result import Tables
from avoidlang.results.tables import measure_column

TRIAL_TYPE = "trial_type"


@dataclass(frozen=True)
class Rows:
    """As much of some subjects' tables as the analyses need."""

    sessions: pl.DataFrame
    trial_types: pl.DataFrame | None  # the mean of each type in each session, if there are several types

    def of(self, subjects: Ints) -> "Rows":
        chosen = pl.col("subject").is_in(subjects.tolist())
        trial_types = None if self.trial_types is None else self.trial_types.filter(chosen)
        return Rows(self.sessions.filter(chosen), trial_types)


@dataclass(frozen=True)
class Design:
    phase: str
    measures: tuple[str, ...]
    arranged: RepeatedMeasures
    values: Floats  # [measure, subject, *conditions]
    note: str = ""

    def reports(self, effect: tuple[str, ...]) -> bool:
        """Splitting sessions by trial type adds effects; the others stay those of the sessions table."""
        return TRIAL_TYPE in effect or all(factor.name != TRIAL_TYPE for factor in self.arranged.within)


def measures_of(protocol: Protocol) -> list[str]:
    """Every measure, the most telling first."""
    latency = ["latency"] if protocol.outcomes else []
    return [*protocol.outcomes, *protocol.measures, *protocol.records, *latency, *protocol.counts]


def rows_of(protocol: Protocol, tables: Tables, measures: Sequence[str]) -> Rows:
    keys = ["subject", *(factor.name for factor in protocol.factors), *protocol.within, "phase", "session"]
    sessions = tables.sessions.select(*keys, TRIALS, *(measure_column(protocol, m, False) for m in measures))
    if len(protocol.trials) < 2:
        return Rows(sessions, None)
    means = (measure_column(protocol, measure, True).mean() for measure in measures)
    return Rows(sessions, tables.trials.group_by(*keys, TRIAL_TYPE, maintain_order=True).agg(*means))


def designs(protocol: Protocol, rows: Sequence[Rows], measures: Sequence[str]) -> Iterator[Design]:
    for phase, own in by_phase(protocol, rows, measures):
        yield from designs_in(protocol, phase, own, measures)


def by_phase(
    protocol: Protocol, rows: Sequence[Rows], measures: Sequence[str]
) -> Iterator[tuple[Phase, Rows]]:
    """Each phase that some subject entered, and its rows."""
    sessions = pl.concat(part.sessions for part in rows)
    split = [part.trial_types for part in rows if part.trial_types is not None]
    for phase in protocol.phases:
        own = pl.col("phase") == phase.name
        changed = _without_followers(protocol, phase, measures)
        if phase.for_each:
            # The values come in each subject's own order, so a session counts from the first with its value.
            changed.append(pl.col("session").rank("dense").over("subject", phase.for_each.name))
        trial_types = pl.concat(split).filter(own).with_columns(changed) if split else None
        if len(entered := sessions.filter(own).with_columns(changed)):
            yield phase, Rows(entered, trial_types)


def attendance(protocol: Protocol, phase: Phase, rows: Rows) -> pl.DataFrame:
    """Each `subject`, with one `pattern` for all those in its group who met the same conditions.

    Which design a phase has depends only on which patterns occur.
    """
    keys = [factor.name for factor in (*protocol.factors, phase.for_each) if factor]
    keys += [] if phase.until else ["session"]
    tables = [table for table in (rows.sessions, rows.trial_types) if table is not None]
    met = pl.concat(
        table.select("subject", pattern=pl.struct("phase", *keys, *extra).hash())
        for table, extra in zip(tables, [[], [TRIAL_TYPE]], strict=False)
    )
    patterns = met.group_by("subject").agg(pl.col("pattern").unique().sort())
    return patterns.with_columns(pl.col("pattern").hash().rank("dense"))


def _without_followers(protocol: Protocol, phase: Phase, measures: Sequence[str]) -> list[pl.Expr]:
    """A yoked subject runs no machine, so it has no outcomes or counters rather than a score of 0."""
    follows = [pl.col(yoke.factor) == yoke.follower for yoke in phase.yokes if not yoke.only]
    unscored = [name for name in measures if follows and name in (*protocol.outcomes, *protocol.counters)]
    return [pl.when(~pl.any_horizontal(follows)).then(name) for name in unscored]


def designs_in(protocol: Protocol, phase: Phase, rows: Rows, measures: Sequence[str]) -> Iterator[Design]:
    """From rows that `by_phase` gave."""
    sessions, trial_types = rows.sessions, rows.trial_types
    between = [factor.name for factor in protocol.factors]
    within = [phase.for_each.name] if phase.for_each else []
    # Keeping only those who have every session would keep only the slowest learners.
    if phase.until or sessions["subject"].unique_counts().n_unique() > 1:
        note, repeated = "Subjects differ in their sessions here, so each counts as its mean.", []
    else:
        note, repeated = "", ["session"]

    def design(table: pl.DataFrame, wanted: Sequence[str], factors: list[str]) -> Design:
        known = tuple(measure for measure in wanted if table[measure].count())
        return Design(phase.name, known, *arrange(table, known, between, factors), note)

    totals = sessions.with_columns(pl.sum(TRIALS).over("subject", *within)) if phase.until else sessions
    yield design(totals, [*measures, TRIALS] if phase.until else measures, within + repeated)
    if trial_types is not None and (types := trial_types[TRIAL_TYPE].n_unique()) > 1:
        cells = trial_types.select("subject", *within, *repeated)
        if cells.n_unique() * types == cells.with_columns(trial_types[TRIAL_TYPE]).n_unique():
            yield design(trial_types, measures, [*within, TRIAL_TYPE, *repeated])
