"""How much simulated subjects differ from each other, which is what a power estimate rests on."""

import os
from pathlib import Path

import numpy as np
import polars as pl

from avoidlang.engine.chance import subject_keys
from avoidlang.engine.numbers import scope_of
from avoidlang.engine.simulation import Simulation
from avoidlang.frontend.inputs import note_input
from avoidlang.loading.protocols import Overrides, with_design
from avoidlang.protocol.learners import find_model
from avoidlang.protocol.model import Protocol
from avoidlang.results.manifest import load_any
from avoidlang.results.safe_csv import read_table
from avoidlang.results.stored_fit import StoredFit, open_fit
from avoidlang.results.tables import drawn_bindings
from avoidlang.syntax.diagnostics import listing, mistake

ALL_ALIKE = (
    "These subjects are identical learners that differ only by chance. Real animals vary more, "
    "so a real experiment is likely to need larger groups."
)
_DRAWS = 20_000
_COLUMNS = {
    "parameter": pl.String,
    "group": pl.String,
    "mean": pl.Float64,
    "sd": pl.Float64,
    "unit": pl.String,
}


def assumed_variation(protocol: Protocol) -> pl.DataFrame:
    """The mean and SD of each number that is drawn for each subject; by group where the groups differ."""
    keys, rows = subject_keys(protocol.seed, {}, np.arange(_DRAWS)), []
    for name in drawn_bindings(Simulation(protocol)):
        found: dict[str, tuple[float, float, str]] = {}
        for cell in (cell for cell in protocol.cells if cell.turn == 0):
            group = ", ".join(protocol.labels(cell)[factor.name] for factor in protocol.factors)
            for scope in (scope_of(protocol, cell, stage, {}, keys) for stage in (None, *protocol.stages)):
                expr = scope.bindings.get(name)
                if group not in found and expr and expr.type.kind == "number" and scope.is_drawn(expr):
                    found[group] = (float(np.mean(scope[name])), float(np.std(scope[name])), expr.type.unit)
        if len(found) == protocol.groups and len(set(found.values())) == 1:
            found = {"all": found.popitem()[1]}
        rows += [(name, group, *numbers) for group, numbers in found.items()]
    return pl.DataFrame(rows, _COLUMNS, orient="row")


def load_with_fit(
    name: str | os.PathLike[str], fit: Path | None, seed: int | None, set: Overrides
) -> Protocol:
    """The protocol, with its subjects drawn from what a fit found. `set` has the last word."""
    protocol = load_any(name, with_design(set, None, seed))
    if fit is None:
        return protocol
    stored = open_fit(fit)
    table = _variation_in(stored).filter(~pl.col("parameter").is_in(list(set)))
    if (fitted := _learners_of(stored)) != list(protocol.models):
        cause = (
            f"the fit is of the learner {listing(fitted)}, but this protocol uses {listing(protocol.models)}"
        )
        raise mistake(cause, None, "Use the same learner in both: a setting means another thing in another.")
    for path in table.filter(pl.col("draw").is_null())["parameter"].head(1):
        cause = f"the data of the fit in `{fit}` do not fix how much `{path}` varies between subjects"
        remedy = f'Say what to assume, as in --set "{path}=uniform(LOW, HIGH)", or fit more data.'
        raise mistake(cause, None, remedy)
    by = table.columns[: table.columns.index("parameter")]
    drawn = _by_level(protocol, table, by) if by else dict(table["parameter", "draw"].rows())
    return load_any(name, with_design({**set, **drawn}, None, seed))


def _learners_of(fit: StoredFit) -> list[str]:
    names = map(str, fit.about.get("learners") or fit.protocol.models)
    return [model.name if (model := find_model(name)) else name for name in names]


def _variation_in(stored: StoredFit) -> pl.DataFrame:
    """Any columns before `parameter` name a group."""
    fit = stored.folder
    note_input(path := fit / "variation.csv")
    if path.name in stored.about.get("tables", ()):
        stored.require_unchanged(path.name)
    try:
        table = read_table(path.read_bytes(), bracketed=stored.about["format"] > 1)
        table = table.drop_nulls("parameter").select(pl.exclude("draw"), "draw")
    except (OSError, pl.exceptions.PolarsError):
        remedy = "Give the folder that `avoidlang fit` wrote."
        raise mistake(f"`{fit}` has no readable variation.csv", None, remedy) from None
    if table.is_empty():
        cause = f"the fit in `{fit}` had too few subjects a group to say how they vary"
        raise mistake(cause, None, "Fit five or more subjects together.")
    return table


def _by_level(protocol: Protocol, table: pl.DataFrame, by: list[str]) -> dict[str, str]:
    """Each level's draws, as settings of that level."""
    factor = next((factor for factor in protocol.factors if [factor.name] == by), None)
    if factor is None or factor.name in protocol.definitions or not {*factor.labels} <= {*table[by[0]]}:
        cause = f"this fit is by {listing(by)}, and its groups are not the named levels of one factor here"
        remedy = "Fit the subjects together, or by one factor with subjects at every level."
        raise mistake(cause, None, remedy)
    rows = table[factor.name, "parameter", "draw"].rows()
    return {
        f"design.factors.{factor.name}.{label}.{path}": draw
        for label, path, draw in rows
        if label in factor.labels
    }
