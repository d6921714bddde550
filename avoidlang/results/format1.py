"""What format 1 left out of `run.json`: the types of the columns, worked out from the stored files alone.

This describes what release 0.1.0 wrote, so it must not follow changes to the language or the engine.
"""

import re
from collections.abc import Container
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from avoidlang.results.safe_csv import read_blocks, read_table

Columns = dict[str, str | list[str]]

_BLOCK_BYTES = 10_000_000
_STUDY_TABLES = {"sweep": ("sweep.csv", "claims.csv"), "power": ("power.csv", "needed.csv")}
_TEXTS = {
    "fit": ("learner", "parameter", "method", "group", "measure", "phase", "draw"),
    "sweep": ("phase", "measure", "claim", "section", "comparison", "verdict"),
    "power": ("kind", "name", "measure", "phase"),
}
_COUNTS = {
    "fit": ("free", "observations", "repeat", "session", "trial", "order", "subjects"),
    "sweep": ("point", "subjects"),
    "power": ("subjects", "experiments", "subjects_for_80", "subjects_for_90"),
}
_EVENTS = (
    *("session", "session_end", "trial", "trial_end", "present", "delivery", "away", "skip", "action"),
    *("available", "state", "response", "reward", "dose", "level", "rule", "error"),
    *("onset", "offset", "prevented", "allowed"),
)
_WHOLE, _DECIMAL = r"^-?\d+$", r"^(-?\d[\d.]*(e[-+]?\d+)?|-?inf|NaN)$"
_ORDER = re.compile(r"(?i),?\s*\b(shuffled|in\s+turn|in\s+a\s+latin\s+square)\W*$")


def upgrade(about: dict[str, Any]) -> dict[str, Any]:
    """Sweeps and power analyses kept no hashes of their tables, and nothing named its learners."""
    files = [file for file in _STUDY_TABLES.get(about["kind"], ()) if file in about["files"]]
    about = about | {"tables": dict.fromkeys(files) | about["tables"]}
    bundle = _bundle(about)
    model = _section(bundle, "learner").get("model")
    has_one = model and not re.search(r"(?ims)^design:$(?:(?!^\S).)*model", about["protocol"])
    return about | {"learners": [model]} if has_one else about


def columns(about: dict[str, Any], path: Path) -> Columns:
    """As later formats describe a CSV table."""
    if about["kind"] == "run":
        return _run_columns(_bundle(about), path)
    kind, table = about["kind"], read_table(path.read_bytes(), bracketed=False)
    texts = [*_TEXTS[kind], *(about["by"] if kind == "fit" else ())]
    if kind == "sweep":
        factors = _factors(_bundle(about))
        texts += [name for name in table.columns if name.removesuffix("_") in factors or name in factors]
        texts += [
            name for name in table.columns[: table.columns.index(_sweep_end(table))] if _is_text(table[name])
        ]
    known = (
        dict.fromkeys(_COUNTS[kind], "Int64") | {"means_agree": "Boolean"} | dict.fromkeys(texts, "String")
    )
    return {name: known.get(name, "Float64") for name in table.columns}


def _sweep_end(table: pl.DataFrame) -> str:
    """The first column after those of what was varied."""
    return "claim" if "claim" in table.columns else "mean"


def _is_text(column: pl.Series) -> bool:
    return not column.str.contains(_DECIMAL).all()


def _run_columns(bundle: dict[str, Any], path: Path) -> Columns:
    header, sessions = _header(path), path.with_name("sessions.csv")
    pools, factors = _pools(bundle, _header(sessions)), _factors(bundle)
    levels = {
        name: factors.get(name.removesuffix(".level"), []) for name in header[1 : header.index("phase")]
    }
    levels["phase"] = _names(bundle.get("phases"))
    if path.stem == "trials":
        levels |= {"trial_type": pools["trials"], "outcome": pools["outcomes"]}
    elif path.stem == "events":
        names = ("trials", "outcomes", "things", "states", "responses", "drugs")
        levels |= {"event": list(_EVENTS), "name": [label for name in names for label in pools[name]]}

    # A whole number was written with no point, and every other number with one. The sessions table has every
    # count and every drawn name, and has rows where the trials table may not.
    words = _words(path, levels)
    samples = _words(sessions, ()) if path.stem == "trials" else words
    found: Columns = {}
    for name in header:
        seen = samples.get(name, [])
        if name in levels:
            found[name] = list(dict.fromkeys([*levels[name], *words[name]]))
        elif name in ("subject", "session", "trial", "phase_trial"):
            found[name] = "Int32"
        elif seen and re.match(_WHOLE, seen[0]):
            found[name] = "Int32" if path.stem == "trials" else "Int64"
        elif all(re.match(_DECIMAL, word) for word in seen):
            found[name] = "Float64"
        else:  # a name drawn for each subject
            drawn = (pools[kind] for kind in ("stimuli", "things", "responses", "trials", "schedules"))
            found[name] = next((pool for pool in drawn if set(seen) <= set(pool)), seen)
    return found


def _words(path: Path, labelled: Container[str]) -> dict[str, list[str]]:
    """Each column's different words in order, or the first few of its numbers."""
    found: dict[str, dict[str, None]] = {name: {} for name in _header(path)}
    for block in read_blocks(path, _BLOCK_BYTES):
        for column in pl.read_csv(block, infer_schema=False):
            cells = column.drop_nulls()
            is_label = column.name in labelled or _is_text(cells.head(1))
            found[column.name] |= dict.fromkeys(cells.unique(maintain_order=True) if is_label else cells[:1])
    return {name: list(words) for name, words in found.items()}


def _header(path: Path) -> list[str]:
    with path.open("rb") as file:
        return pl.read_csv(file.readline(), infer_schema=False).columns


def _pools(bundle: dict[str, Any], sessions: list[str]) -> dict[str, list[str]]:
    """The names of each kind, in declared order."""
    pools = {kind: _names(bundle.get(kind)) for kind in ("stimuli", "trials", "schedules", "drugs")}
    machines = _section(bundle, "trials") | _section(bundle, "schedules")
    return pools | {
        "things": pools["stimuli"] + _names(bundle.get("contexts")),
        "responses": [*_names(bundle.get("responses")), "other"],
        "states": [f"{machine}.{state}" for machine in machines for state in _states(machines, machine)],
        "outcomes": sessions[sessions.index("duration_s") + 1 : sessions.index("latency_s")],
    }


def _states(machines: dict[str, Any], machine: str) -> list[str]:
    """Those of the machine that it is `like` come first."""
    chain = [machine]
    while isinstance(like := _section(machines, chain[0]).get("like"), str) and like not in chain:
        chain.insert(0, like)
    return [state for name in chain for state in _section(machines, name) if state != "like"]


def _factors(bundle: dict[str, Any]) -> dict[str, list[str]]:
    """The levels of each factor, counterbalance and `for each`."""
    design = _section(bundle, "design")
    written = _section(design, "factors") | _section(design, "counterbalance")
    found = {name: _names(levels) for name, levels in written.items()}
    for phase in _section(bundle, "phases").values():
        sentence = phase.get("for each") if isinstance(phase, dict) else None
        if parts := re.fullmatch(r"(?is)\s*(\S+)\s+in\s+(.*)", sentence or ""):
            values = re.split(r",(?![^(]*\))", _ORDER.sub("", parts[2]))
            found[parts[1]] = [*found.get(parts[1], ()), *values]
    return {name: list(map(_label, levels)) for name, levels in found.items()}


def _label(written: str) -> str:
    text = " ".join(written.replace("−", "-").split())
    formula = text.startswith(tuple("=+-@")) and not re.fullmatch(r".[\d.]+(e[-+]?\d+)?", text)
    return f"({text})" if formula else text


def _bundle(about: dict[str, Any]) -> dict[str, Any]:
    """As plain YAML. If it cannot be read, levels take the order in which they first appear."""
    try:
        found = yaml.load(about["protocol"], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _section(parent: dict[str, Any], key: str) -> dict[str, Any]:
    found = parent.get(key)
    return found if isinstance(found, dict) else {}


def _names(written: object) -> list[str]:
    return [name for name in written if isinstance(name, str)] if isinstance(written, dict | list) else []
