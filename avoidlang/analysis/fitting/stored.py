"""A fit's folder: its tables, and in `run.json` the rest of what its page shows."""

import os
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from avoidlang.results.folder import adding_to
from avoidlang.results.stored import Stored, store_tables

if TYPE_CHECKING:
    from avoidlang.analysis.fitting.fit import Fit

# Each attribute of `Fit` that is stored, with its value in a fit that was stored without it.
_FACTS: dict[str, Any] = {
    "by": [],
    "description": "",
    "method": "",
    "cautions": [],
    "agrees": True,
    "agreement": "",
    "notes": [],
    "ruled_out": [],
    "rival_cautions": [],
    "observations": 0,
    "widened": 1.0,
}
# Each table of `Fit`. One that was not stored opens with no rows and no columns.
FILES = {
    "estimates": "fit.csv",
    **{name: f"{name}.csv" for name in ("comparison", "curves", "variation", "recovery", "rival_estimates")},
}
_ONLY_WITH_ROWS = ("recovery", "rival_estimates")


class StoredFit(Stored):
    """Each of these is as in `Fit`."""

    kind = "fit"

    by: list[str]
    description: str
    method: str
    cautions: list[str]
    agrees: bool
    agreement: str
    notes: list[str]
    ruled_out: list[str]
    rival_cautions: list[str]
    observations: int
    widened: float
    estimates: pl.DataFrame
    comparison: pl.DataFrame
    curves: pl.DataFrame
    variation: pl.DataFrame
    recovery: pl.DataFrame
    rival_estimates: pl.DataFrame

    def __getattr__(self, name: str) -> Any:
        if name in FILES:
            return self.table(FILES[name])
        if name in _FACTS or name == "log_likelihood":
            return self.about.get(name, copy(_FACTS.get(name)))
        raise AttributeError(f"a stored fit has no '{name}'")


def fit_tables(fit: "Fit") -> dict[str, pl.DataFrame]:
    return {
        file: table
        for name, file in FILES.items()
        if len(table := getattr(fit, name)) or name not in _ONLY_WITH_ROWS
    }


def store_fit(fit: "Fit", draft: Path) -> None:
    facts = {
        "data": fit.fitted.evidence.sheet.file.name,
        "free": [free.name for free in fit.fitted.candidate.free],
        "seed": fit.effort.seed,
        "log_likelihood": fit.log_likelihood,
        **{name: getattr(fit, name) for name in _FACTS},
    }
    store_tables(draft, "fit", fit.protocol, fit_tables(fit), facts)


def write_fit(fit: "Fit", folder: str | os.PathLike[str]) -> None:
    with adding_to(folder, "the fit") as written:
        store_fit(fit, written.draft)


def open_fit(folder: str | os.PathLike[str]) -> StoredFit:
    """The tables and facts that `avoidlang fit` stored in a folder."""
    return StoredFit(folder)
