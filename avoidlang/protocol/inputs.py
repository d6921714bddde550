"""The record of the files that a command has read, so that it never writes over one of them."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_READ: ContextVar[set[Path] | None] = ContextVar("read", default=None)


@contextmanager
def recording_inputs() -> Iterator[None]:
    """Also a decorator, for a command."""
    token = _READ.set(set())
    try:
        yield
    finally:
        _READ.reset(token)


def note_input(*paths: Path) -> None:
    if (read := _READ.get()) is not None:
        read.update(paths)


def inputs_among(paths: Iterable[Path]) -> list[Path]:
    """Those that have been read under any name: through a link, say, or in another case."""
    existing = {path: identity for path in paths if (identity := _identity(path))}
    read: list[str | Path] = [*(_READ.get() or ())]
    if any(path.resolve().suffix.casefold() == ".py" for path in existing):
        # A plug-in, and whatever it imports.
        read += [file for module in list(sys.modules.values()) if (file := getattr(module, "__file__", None))]
    identities = set(map(_identity, read))
    return [path for path, identity in existing.items() if identity in identities]


def _identity(path: str | Path) -> tuple[int, ...] | None:
    try:
        found = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    # Some network drives give every file the same number.
    return found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns
