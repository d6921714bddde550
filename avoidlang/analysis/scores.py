"""Each subject's score on a selection such as `avoidance[training, trials 41-50, female]`."""

import sys
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from avoidlang.arrays import Floats, Ints, means_by
from avoidlang.engine.simulation import Stretches
from avoidlang.protocol.expressions import Expr, Mean, Selection
from avoidlang.protocol.model import Claim, Protocol
from avoidlang.protocol.reserved import TRIALS
from avoidlang.results.columns import has_label
from avoidlang.results.result import Tables
from avoidlang.results.tables import measure_values

Score = tuple[str, Selection]  # a measure, and the rows to average it over


def scores_of(exprs: Iterable[Expr]) -> list[Score]:
    means = (part for expr in exprs for part in expr.walk() if isinstance(part, Mean))
    return list(dict.fromkeys((mean.name, mean.selection) for mean in means))


def scores_in(claims: Iterable[Claim]) -> list[Score]:
    return scores_of(claim.test for claim in claims)


def subjects_in(tables: Tables) -> range:
    numbers = tables.sessions["subject"]
    return range(numbers[0], numbers[-1] + 1) if len(numbers) else range(1, 1)


def score_subjects(protocol: Protocol, scores: Sequence[Score], tables: Tables, subjects: range) -> Floats:
    """[score, subject]: the mean over its selected trials or, if they give no value, sessions; else NaN."""
    found = np.full((len(scores), len(subjects)), np.nan)
    for row, (measure, selection) in zip(found, scores, strict=True):
        for per_trial in (False,) if measure == TRIALS else (True, False):
            rows = tables.trials if per_trial else tables.sessions
            chosen = _selected(rows, selection)
            place = rows["subject"].to_numpy()[chosen] - subjects.start
            values = measure_values(protocol, measure, per_trial, rows, chosen)
            if measure == TRIALS:
                values = np.bincount(place, values)[place]
            np.copyto(row, means_by(place, values, len(row)), where=np.isnan(row))
            if selection.trials or selection.trial_types or not np.isnan(row).any():
                break
    return found


def trials_in(protocol: Protocol, scores: Iterable[Score]) -> Stretches:
    """The trials that these scores may select. Leaving the rest out saves most of what the tables cost."""
    chosen = [selection for measure, selection in scores if measure != TRIALS]
    stretches = []
    for name in (stage.phase.name for stage in protocol.stages):
        ranges = [s.trials or (1, sys.maxsize) for s in chosen if name in (s.phases or (name,))]
        stretches.append((min(r[0] for r in ranges), max(r[1] for r in ranges)) if ranges else (1, 0))
    return np.array(stretches)


def _selected(rows: pl.DataFrame, selection: Selection) -> Ints:
    """In numpy: a sweep asks this thousands of times, and each query would wake polars's threads."""
    kept = np.ones(len(rows), bool)
    for name, labels in (
        ("phase", selection.phases),
        ("trial_type", selection.trial_types),
        *selection.levels,
    ):
        if labels:
            kept &= np.logical_or.reduce([has_label(rows[name], label) for label in labels])
    for name, ends in (("session", selection.sessions), ("phase_trial", selection.trials)):
        if ends:
            numbers = rows[name].to_numpy()
            kept &= (ends[0] <= numbers) & (numbers <= ends[1])
    return np.flatnonzero(kept)


def groups_in(protocol: Protocol, scores: Iterable[Score]) -> set[int]:
    """The groups that some of these scores select."""
    chosen = [dict(selection.levels) for _, selection in scores]
    return {
        cell.group
        for cell in protocol.cells
        for levels in chosen
        if all(label in levels.get(name, (label,)) for name, label in protocol.labels(cell).items())
    }
