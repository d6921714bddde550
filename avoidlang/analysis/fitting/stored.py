"""A fit's folder: its tables, and in `run.json` the rest of what its page shows."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from avoidlang import __version__
from avoidlang.analysis.tidy import read_table, write_table
from avoidlang.protocol.loading import load_text
from avoidlang.protocol.model import Protocol
from avoidlang.results.manifest import MANIFEST, read_manifest
from avoidlang.sharing.bundle import bundle
from avoidlang.syntax.diagnostics import mistake

if TYPE_CHECKING:
    from avoidlang.analysis.fitting.fit import Fit

_FACTS = (
    "by",
    "description",
    "method",
    "cautions",
    "notes",
    "ruled_out",
    "rival_cautions",
    "observations",
    "widened",
)
_FILES = {
    "estimates": "fit.csv",
    **{name: f"{name}.csv" for name in ("comparison", "curves", "variation", "recovery", "rival_estimates")},
}
_ONLY_WITH_ROWS = ("recovery", "rival_estimates")
_TEXTS = ("learner", "parameter", "method", "group", "measure", "phase", "draw")
_COUNTS = ("free", "observations", "repeat", "session", "trial", "order", "subjects")


@dataclass(frozen=True)
class StoredFit:
    """Each of these is as in `Fit`."""

    protocol: Protocol
    by: list[str]
    description: str
    method: str
    cautions: list[str]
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


def write_fit(fit: "Fit", folder: Path) -> None:
    digests = {}
    for name, file in _FILES.items():
        if len(table := getattr(fit, name)) or name not in _ONLY_WITH_ROWS:
            write_table(table, folder / file)
            digests[file] = _digest(folder / file)
    about = {
        "kind": "fit",
        "name": fit.protocol.name,
        "protocol": bundle(fit.protocol),
        "data": fit.fitted.evidence.sheet.file.name,
        "free": [free.name for free in fit.fitted.candidate.free],
        "seed": fit.effort.seed,
        "log_likelihood": fit.log_likelihood,
        **{name: getattr(fit, name) for name in _FACTS},
        "versions": {"avoidlang": __version__},
        "tables": digests,
    }
    (folder / MANIFEST).write_text(json.dumps(about), encoding="utf-8")


def open_fit(folder: Path) -> StoredFit:
    about, remedy = read_manifest(folder, ["fit"]), "Run the fit again, with `--figures` if you want them."
    if not about.keys() >= {"name", "tables", *_FACTS}:
        raise mistake(
            f"`{folder / MANIFEST}` does not say enough to make this fit's report again", None, remedy
        )
    tables: dict[str, Any] = dict.fromkeys(_ONLY_WITH_ROWS, pl.DataFrame())
    for name, file in _FILES.items():
        if file in about["tables"] or name not in tables:
            if not (folder / file).is_file() or _digest(folder / file) != about["tables"].get(file):
                raise mistake(
                    f"`{folder / file}` is missing, or has been changed since the fit", None, remedy
                )
            table = read_table(folder / file)
            numbers = [column for column in table.columns if column not in (*_TEXTS, *about["by"])]
            tables[name] = table.cast(
                {column: pl.Int64 if column in _COUNTS else pl.Float64 for column in numbers}
            )
    protocol = load_text(about["protocol"], f"{about['name']}.yaml")
    return StoredFit(protocol, **({name: about[name] for name in _FACTS} | tables))


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
