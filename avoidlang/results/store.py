"""Writing a run's tables and `run.json`, and opening them again."""

import hashlib
import io
import json
import platform
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
import polars as pl

from avoidlang import __version__
from avoidlang.engine import events
from avoidlang.engine.simulation import Simulation
from avoidlang.protocol.model import Protocol
from avoidlang.results.manifest import FORMAT, MANIFEST, read_manifest, stored_protocol
from avoidlang.results.result import Result
from avoidlang.results.tables import Tables, join, table_schemas
from avoidlang.sharing.bundle import bundle
from avoidlang.syntax.diagnostics import mistake

# A reader costs some milliseconds a call, so it is given at least this many rows at a time.
_GATHERED_ROWS = 100_000
# How much of a stored table is held at once.
_READ_ROWS, _BYTES_A_ROW = 200_000, 50


def write_run(
    result: Result,
    folder: Path,
    parquet: bool = False,
    done: Callable[[float], None] | None = None,
    readers: Sequence[Callable[[Tables], None]] = (),
) -> None:
    """Stream the tables to disk, telling `done` how many subjects have been written.

    `readers` see each part on its way, so that a large run is simulated only once.
    """
    writer = _write_parquet if parquet else _write_csv
    digests = writer(_noting(result.parts(), done, readers), folder)
    protocol, text = result.protocol, bundle(result.protocol)
    versions = {"avoidlang": __version__, "python": platform.python_version()}
    about = {
        "format": FORMAT,
        "name": protocol.name,
        "protocol": text,
        "protocol_sha256": hashlib.sha256(text.encode()).hexdigest(),
        "seed": protocol.seed,
        "subjects": protocol.subjects,
        "versions": versions | {module.__name__: module.__version__ for module in (np, numba, pl)},
        "tables": digests,
    }
    (folder / MANIFEST).write_text(json.dumps(about), encoding="utf-8")


def _noting(
    parts: Iterator[Tables], done: Callable[[float], None] | None, readers: Sequence[Callable[[Tables], None]]
) -> Iterator[Tables]:
    unread: list[Tables] = []

    def read_all() -> None:
        if unread:
            whole = join(unread)
            unread.clear()
            for read in readers:
                read(whole)

    for part in parts:
        yield part
        unread.append(part)
        if sum(own.rows for own in unread) >= _GATHERED_ROWS:
            read_all()
        if done and len(part.sessions):
            done(part.sessions["subject"][-1])
    read_all()


def _write_csv(parts: Iterator[Tables], folder: Path) -> dict[str, str]:
    files: dict[str, tuple[Any, Any]] = {}
    with ExitStack() as stack:
        for part in parts:
            for name, frame in part.named.items():
                text = io.BytesIO()
                frame.write_csv(text, include_header=name not in files)
                if name not in files:
                    files[name] = stack.enter_context((folder / f"{name}.csv").open("wb")), hashlib.sha256()
                files[name][0].write(text.getbuffer())
                files[name][1].update(text.getbuffer())
    return {f"{name}.csv": digest.hexdigest() for name, (_, digest) in files.items()}


def _write_parquet(parts: Iterator[Tables], folder: Path) -> dict[str, str]:
    pieces: dict[str, list[Path]] = {}
    for number, part in enumerate(parts):
        for name, frame in part.named.items():
            pieces.setdefault(name, []).append(folder / f"{name}.{number}")
            frame.write_ipc(pieces[name][-1], compression="lz4")
    digests = {}
    for name, paths in pieces.items():
        pl.scan_ipc(paths, glob=False).sink_parquet(folder / f"{name}.parquet")
        with (folder / f"{name}.parquet").open("rb") as file:
            digests[f"{name}.parquet"] = hashlib.file_digest(file, "sha256").hexdigest()
        for path in paths:
            path.unlink()
    return digests


def open_result(folder: str | Path) -> Result:
    """The result that `avoidlang run` stored in a folder."""
    folder = Path(folder)
    protocol, stored = stored_protocol(folder), read_manifest(folder)["tables"]
    names = [f"{name}.{kind}" for name in ("trials", "sessions", "events") for kind in ("csv", "parquet")]
    paths = [folder / name for name in names if name in stored]
    for path in paths:
        with ExitStack() as stack:
            file = stack.enter_context(path.open("rb")) if path.is_file() else io.BytesIO()
            if hashlib.file_digest(file, "sha256").hexdigest() != stored[path.name]:
                remedy = f"`avoidlang run {folder / MANIFEST}` makes the tables again, in a new folder."
                raise mistake(f"`{path}` is missing, or has been changed since the run", None, remedy)
    return Result(protocol, partial(_read, protocol, paths))


def _read(protocol: Protocol, paths: list[Path]) -> Iterator[Tables]:
    """Reads on in whichever table is behind, and yields the subjects that every table has passed."""
    schemas = table_schemas(Simulation(protocol, detail=events.BEHAVIOUR))
    unread = {path.stem: _chunks(path, schemas[path.stem]) for path in paths}
    held = {name: pl.DataFrame(schema=schemas[name]) for name in unread}
    reached = dict.fromkeys(unread, 0)  # the last subject read from each unfinished table
    while reached:
        behind = min(reached, key=reached.__getitem__)
        if (chunk := next(unread[behind], None)) is None:
            del reached[behind]
        else:
            held[behind], reached[behind] = pl.concat([held[behind], chunk]), chunk["subject"][-1]
        if reached:
            first_open = min(reached.values())
            ends = {name: rows["subject"].search_sorted(first_open, "left") for name, rows in held.items()}
            if ends["sessions"]:
                yield Tables(**{name: rows[: ends[name]] for name, rows in held.items()})
                held = {name: rows[ends[name] :] for name, rows in held.items()}
    yield Tables(**held)


def _chunks(path: Path, schema: pl.Schema) -> Iterator[pl.DataFrame]:
    if path.suffix == ".parquet":
        batches = pl.scan_parquet(path, glob=False).collect_batches(chunk_size=_READ_ROWS)
        yield from (batch for batch in batches if len(batch))
        return
    # polars would map the whole file into memory. No cell holds a line break.
    with path.open("rb") as file:
        header = file.readline()
        while block := file.read(_READ_ROWS * _BYTES_A_ROW) + file.readline():
            yield pl.read_csv(header + block, schema=schema)
