"""Reading `run.json`, which says what was run."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from avoidlang.protocol.loading import Overrides, load_text
from avoidlang.protocol.model import Protocol
from avoidlang.syntax.diagnostics import listing, mistake

MANIFEST = "run.json"
FORMAT = 1


def stored_folder(name: str) -> Path | None:
    """The folder of results that a name on the command line stands for, if it stands for one."""
    path = Path(name)
    if path.name == MANIFEST:
        return path.parent
    return path if os.path.isfile(path / MANIFEST) else None  # noqa: PTH113  (never raises)


def read_manifest(folder: Path, kinds: Sequence[str] = ("run",)) -> dict[str, Any]:
    """`kinds` are the commands whose results will do."""
    commands = listing((f"avoidlang {kind}" for kind in kinds), "or")
    path = folder / MANIFEST
    try:
        about = json.loads(path.read_text(encoding="utf-8-sig"))
        kind = dict(about).get("kind", "run")
        if kind not in kinds:
            cause = f"`{folder}` holds the results of `avoidlang {kind}`"
            raise mistake(cause, None, f"Give a folder that {commands} wrote.")
        if kind == "run" and about["format"] > FORMAT:
            raise mistake(f"`{path}` was written by a later avoidlang", None, "Upgrade avoidlang to open it.")
        if not (isinstance(about["protocol"], str) and (kind != "run" or isinstance(about["tables"], dict))):
            raise TypeError
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        remedy = f"Give the folder that {commands} wrote, with its `{MANIFEST}` unchanged."
        raise mistake(
            f"`{folder}` does not hold the complete results of a {kinds[0]}", None, remedy
        ) from None
    return dict(about)


def stored_protocol(folder: Path, overrides: Overrides | None = None) -> Protocol:
    about = read_manifest(folder)
    return load_text(about["protocol"], f"{about.get('name', 'protocol')}.yaml", overrides)
