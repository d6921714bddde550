"""Compiling with numba, and keeping the machine code between runs.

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
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from avoidlang.engine.native.lowering import CALLED_PART, PART, WHOLE, WIDE_PART
from avoidlang.shipped import user_cache

Function = TypeVar("Function", bound=Callable[..., Any])
# A record, a pointer or an array, as compiled code sees it.
Native = Any

# Kernels allocate nothing, so they need no reference counts. Division by zero gives inf or nan.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}

# Called before a compilation that takes seconds, so that a front end can say why there is a wait.
on_slow_compile: list[Callable[[], None]] = []


def kernel(function: Function) -> Function:
    """Compile a function that only other compiled functions may call: Python has no way in."""
    # Left unset, `forceinline` would be inherited from the first caller.
    return cast(Function, numba.njit(**_INNER, forceinline=False, pipeline_class=CALLED_PART)(function))


def inline(function: Function) -> Function:
    """A kernel that is merged into its callers: for the hot path, and for closures, whose names repeat."""
    return cast(Function, numba.njit(**_INNER, forceinline=True, pipeline_class=PART)(function))


def wide(function: Function) -> Function:
    """An inlined kernel whose loops are long enough to gain from vector instructions."""
    return cast(Function, numba.njit(**_INNER, forceinline=True, pipeline_class=WIDE_PART)(function))


def shared(function: Function) -> Function:
    """A kernel that generated code calls. It is kept on disk, so that a new rule compiles quickly."""
    compiled = numba.njit(**_INNER, forceinline=True, pipeline_class=WHOLE)(function)
    compiled._cache = _Cache(function.__qualname__)
    return cast(Function, compiled)


def entry(function: Callable[..., Any], key: str) -> Callable[..., Any]:
    """A function that Python calls, which runs without the GIL. `key` stands for whatever it closes over."""
    compiled = numba.njit(**_OPTIONS, nogil=True, no_cfunc_wrapper=True, pipeline_class=WHOLE)(
        _renamed(function, key)
    )
    compiled._cache = _Cache(key, slow=True)
    return cast(Callable[..., Any], compiled)


_ADDRESSES: dict[str, tuple[int, object]] = {}


def address(function: Callable[..., Any], signature: Any, key: str, slow: bool = False) -> int:
    """Where compiled code can call a function, which is compiled once whoever calls it."""
    if key not in _ADDRESSES:
        with global_compiler_lock:
            if key not in _ADDRESSES:
                compiled = numba.njit(**_OPTIONS, no_cpython_wrapper=True, pipeline_class=WHOLE)(
                    _renamed(function, key)
                )
                compiled._cache = _Cache(key, slow)
                compiled.compile(signature)
                result = compiled.overloads[signature.args]
                at = result.library.get_pointer_to_function(result.fndesc.llvm_cfunc_wrapper_name)
                _ADDRESSES[key] = (at, compiled)
    return _ADDRESSES[key][0]


def _renamed(function: Any, key: str) -> Any:
    # Machine code from different runs meets in one process, where equal names would be taken for equal code.
    function.__qualname__ = f"{function.__name__}_{_digest(key.encode())}"
    return function


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


@cache
def cache_folder() -> Path:
    package = Path(__file__).resolve().parents[1]
    sources = [
        *sorted((package / "engine").glob("*.py")),
        *sorted(
            path for folder in ("apparatus", "native") for path in (package / "engine" / folder).glob("*.py")
        ),
        package / "compiler/layout.py",
        package / "protocol/limits.py",
    ]
    versions = f"{sys.version} {platform.machine()} {numba.__version__} {np.__version__}"
    return user_cache() / _digest(versions.encode() + b"".join(path.read_bytes() for path in sources))


class _Cache(NullCache):  # type: ignore[misc]
    def __init__(self, key: str, slow: bool = False) -> None:
        self.key, self.slow = key, slow

    def _path(self, signature: Any, codegen: Any) -> Path:
        arguments = getattr(signature, "args", signature)
        return cache_folder() / _digest(f"{self.key} {tuple(arguments)} {codegen.magic_tuple()}".encode())

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = self._path(signature, context.codegen())
        with contextlib.suppress(OSError):
            stored = path.read_bytes()
            if stored[:32] == _digest(path.name.encode() + stored[32:]).encode():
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
                file.write(_digest(path.name.encode() + data).encode() + data)
            Path(file.name).replace(path)
