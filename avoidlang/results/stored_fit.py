"""A fit's folder: its tables, and in `run.json` the rest of what its page shows."""

import os
from copy import copy
from typing import Any

import polars as pl

from avoidlang.results.stored import Stored

# Each attribute of `Fit` that is stored, with its value in a fit that was stored without it.
FACTS: dict[str, Any] = {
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
ONLY_WITH_ROWS = ("recovery", "rival_estimates")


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
        if name in FACTS or name == "log_likelihood":
            return self.about.get(name, copy(FACTS.get(name)))
        raise AttributeError(f"a stored fit has no '{name}'")


def open_fit(folder: str | os.PathLike[str]) -> StoredFit:
    """The tables and facts that `avoidlang fit` stored in a folder."""
    return StoredFit(folder)
