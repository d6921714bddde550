"""Keeping machine code between runs.

numba's own cache misses edits to the functions that a kernel calls, and trusts whatever is on disk. This one
is keyed by all the engine's sources, and treats a file that fails its checksum as absent.
"""

import contextlib
import hashlib
import pickle
import platform
import sys
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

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


class Cache(NullCache):  # type: ignore[misc]
    def __init__(self, key: str, slow: bool = False) -> None:
        self.key, self.slow = key, slow

    def _path(self, signature: Any, codegen: Any) -> Path:
        arguments = getattr(signature, "args", signature)
        return cache_folder() / digest(f"{self.key} {tuple(arguments)} {codegen.magic_tuple()}".encode())

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = self._path(signature, context.codegen())
        with contextlib.suppress(OSError):
            stored = path.read_bytes()
            if stored[:32] == digest(path.name.encode() + stored[32:]).encode():
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *pickle.loads(stored[32:]))
        for announce in on_slow_compile if self.slow else ():
            announce()
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        path, data = self._path(signature, result.codegen), numba.core.serialize.dumps(result._reduce())
        # Without a writable cache each run compiles again, and is otherwise the same.
        with contextlib.suppress(OSError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
                file.write(digest(path.name.encode() + data).encode() + data)
            Path(file.name).replace(path)
