"""Where in the protocol each row's trial lies, however the lab numbered its trials and days."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from avoidlang.analysis.arrays import Ints
from avoidlang.analysis.fitting.data.sheet import Sheet
from avoidlang.analysis.fitting.data.subjects import NUMBER
from avoidlang.protocol.model import Cell, Protocol
from avoidlang.protocol.scope import Scope
from avoidlang.protocol.size import stage_size, typical_draw
from avoidlang.syntax.diagnostics import listing


@dataclass(frozen=True)
class _Plan:
    """What a subject who meets no criterion would run, by phase."""

    names: list[str]
    sessions: Ints
    trials: Ints


def _plan(protocol: Protocol, cell: Cell) -> _Plan:
    sizes = np.zeros((len(protocol.phases), 2))
    for stage in protocol.stages:
        size = stage_size(Scope(protocol, cell, stage, draw=typical_draw))
        sizes[protocol.phases.index(stage.phase)] += size.sessions, size.trials
    sessions, trials = sizes.T.round().astype(np.int64)
    return _Plan([phase.name for phase in protocol.phases], sessions, trials)


def locate(sheet: Sheet, protocol: Protocol, cell: Cell, trials: pl.DataFrame) -> pl.DataFrame:
    """One cell's trials, placed by the protocol's own numbers.

    Each has a phase, a session and a trial in that, or else a phase and a `phase_trial`. The rest is -1.
    """
    plan, numbers = _plan(protocol, cell), pl.col("session", "trial", "phase_trial")
    from_zero = (numbers.min().over("subject").eq_missing(0)).all()
    trials = trials.with_columns(numbers + from_zero)
    trials = trials.with_columns(phase=_phases(sheet, plan, trials))
    recorded, located = trials["phase"].unique().to_list(), []
    for rows in trials.partition_by("phase"):
        phase, nothing = rows["phase"][0], pl.lit(-1, pl.Int64)
        if rows["session"][0] is None or rows["trial"][0] is None or _counts_on(rows):
            through = _within_phase(
                rows["phase_trial"].fill_null(rows["trial"]), plan.trials, phase, recorded
            )
            located.append(rows.with_columns(session=nothing, trial=nothing, phase_trial=through))
        else:
            session = _within_phase(rows["session"], plan.sessions, phase, recorded)
            located.append(rows.with_columns(session=session, phase_trial=nothing))
    return pl.concat(located)


def _counts_on(rows: pl.DataFrame) -> bool:
    """Whether the trial numbers run on from day to day, so that the days add nothing to them."""
    (session, first), *later = rows.group_by("session").agg(pl.min("trial")).sort("session").rows()
    return all(trial > 1 for _, trial in later) if later else first > 1 and session != 1


def _within_phase(numbers: pl.Series, planned: Ints, phase: int, recorded: list[int]) -> pl.Series:
    """Numbers may run on from all the earlier phases, or from those that were recorded."""
    for before in (planned[:phase].sum(), sum(planned[earlier] for earlier in recorded if earlier < phase)):
        if numbers.min() == before + 1 and numbers.max() > planned[phase]:
            return numbers - int(before)
    return numbers


def _phases(sheet: Sheet, plan: _Plan, trials: pl.DataFrame) -> Ints:
    """Data with no phase column must be of the only phase with trials, or cover the whole experiment."""
    if trials["phase"][0] is not None:
        return trials["phase"].cast(pl.Enum(plan.names)).to_physical().to_numpy().astype(np.int64)
    with_trials = np.flatnonzero(plan.trials)
    if len(with_trials) == 1:
        return np.repeat(with_trials, len(trials))
    for numbers, planned in (
        (trials.select(NUMBER).to_series(), plan.trials),
        (trials["session"], plan.sessions),
    ):
        if numbers.max() == planned.sum():
            return np.searchsorted(planned.cumsum(), numbers.to_numpy())
    names = [plan.names[phase] for phase in with_trials]
    raise sheet.error(
        trials["row"][0],
        "nothing says which phase this trial belongs to",
        f"Add a phase column, or name the one phase of the file with `--phase`: {listing(names, 'or')}."
        if names
        else "This protocol has no trials: fit it to an event record.",
    )
