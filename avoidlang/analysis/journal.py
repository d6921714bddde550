"""The finished pieces of a long job, kept on disk so that it can go on after an interruption."""

import hashlib
import math
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from avoidlang.analysis.workers import code_digest
from avoidlang.protocol.model import Protocol
from avoidlang.results.write_errors import writing
from avoidlang.sharing.bundle import bundle
from avoidlang.syntax.diagnostics import mistake

# Waiting for the disk after every small piece would take longer than the pieces.
_COMMIT_SECONDS = 0.5
_REMEDIES = {
    "SQLITE_FULL": "Free some space and run the command again.",
    **dict.fromkeys(["SQLITE_CORRUPT", "SQLITE_NOTADB"], "The file is damaged. Delete it, and start again."),
    **dict.fromkeys(
        ["SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_READONLY", "SQLITE_READONLY_DIRECTORY"],
        "Check that you may change this file and its folder, or choose another folder.",
    ),
}


def journal_path(folder: Path, protocol: Protocol, *job: object) -> Path:
    """Named after all that decides the results, so pieces of different jobs are never joined."""
    digest = hashlib.sha256(repr((code_digest(), bundle(protocol), job)).encode())
    return folder / f".unfinished-{digest.hexdigest()[:20]}"


class Journal:
    def __init__(self, store: sqlite3.Connection) -> None:
        self._store, self._committed = store, -math.inf

    def read(self) -> dict[str, bytes]:
        return dict(self._store.execute("SELECT name, answer FROM pieces"))

    def write(self, name: str, answer: bytes, replacing: Iterable[str] = ()) -> None:
        self._store.execute("INSERT OR REPLACE INTO pieces VALUES (?, ?)", (name, answer))
        self._store.executemany("DELETE FROM pieces WHERE name = ?", ((old,) for old in replacing))
        if time.monotonic() - self._committed > _COMMIT_SECONDS:
            self._store.commit()
            self._committed = time.monotonic()


@contextmanager
def open_journal(path: Path | None) -> Iterator[Journal]:
    """With no path, nothing is written to disk. The caller deletes the file once its results are safe."""
    if path:
        with writing(f"in `{path.parent}`"):
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.touch()  # SQLite would not say why it cannot
    try:
        with closing(sqlite3.connect(path or ":memory:", timeout=0)) as store:
            store.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS pieces (name TEXT PRIMARY KEY, answer BLOB); COMMIT;"
            )
            try:
                yield Journal(store)
            finally:
                store.commit()
                if path and not store.execute("SELECT 1 FROM pieces").fetchone():
                    store.close()
                    path.unlink(missing_ok=True)
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            remedy = "Wait for it to end, or stop it."
            raise mistake("this same job is already running", None, remedy) from None
        remedy = _REMEDIES.get(error.sqlite_errorname, "Check that the drive is connected and has space.")
        raise mistake(f"cannot keep the finished work in `{path}`: {error}", None, remedy) from None
