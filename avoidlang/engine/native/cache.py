"""Keeping machine code between runs.

numba's own cache misses edits to the functions that a kernel calls, and trusts whatever is on disk. This one
is keyed by all the engine's sources, and treats a file that fails its checksum as absent.
"""

import contextlib
import hashlib
import platform
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numba
import numpy as np

from avoidlang.shipped import user_cache

_SOURCES = (
    *("engine/*.py", "engine/apparatus/*.py", "engine/native/*.py"),
    *("compiler/layout.py", "protocol/expressions.py", "protocol/limits.py", "protocol/learners/*.py"),
)

# Called before a compilation that takes seconds, so that a front end can say why there is a wait.
on_slow_compile: list[Callable[[], None]] = []


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


@cache
def cache_folder() -> Path:
    """Each learner's key covers the rest: the files in `engine/learners/`."""
    package = Path(__file__).resolve().parents[2]
    sources = [path for pattern in _SOURCES for path in sorted(package.glob(pattern))]
    versions = f"{sys.version} {platform.machine()} {numba.__version__} {np.__version__}"
    return user_cache() / digest(versions.encode() + b"".join(path.read_bytes() for path in sources))


def read(key: str) -> bytes | None:
    path = _path(key)
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        checksum, data = stored[:32], stored[32:]
        if checksum == _checksum(path, data):
            return data
    return None


def write(key: str, data: bytes) -> None:
    """Without a writable cache each run compiles again, and is otherwise the same."""
    path = _path(key)
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(_checksum(path, data) + data)
        Path(file.name).replace(path)


def _path(key: str) -> Path:
    return cache_folder() / digest(key.encode())


def _checksum(path: Path, data: bytes) -> bytes:
    return digest(path.name.encode() + data).encode()
