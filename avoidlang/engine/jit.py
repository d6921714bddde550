"""The ways in which a function can be compiled."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from avoidlang.engine.native import internals
from avoidlang.engine.native.pipeline import pipeline

Function = TypeVar("Function", bound=Callable[..., Any])
# What only compiled code can say the type of, such as a learner's settings.
Native = Any

# numba optimises a function by itself, and again in each caller. `optsize` unrolls no loops, which shortens that work.
_INLINED = pipeline("optsize")
_CALLED = pipeline("optsize", "noinline")
_VECTORISED = pipeline("noinline")
_OUTERMOST = pipeline()


def kernel(function: Function) -> Function:
    """Compile a function for other compiled functions to call."""
    return cast(Function, internals.Kernel(function, _CALLED, inlined=False))


def inline(function: Function) -> Function:
    """A kernel that is merged into its callers, for the hot path."""
    return cast(Function, internals.Kernel(function, _INLINED, inlined=True))


def wide(function: Function) -> Function:
    """A kernel whose loops are long enough to gain from vector instructions."""
    return cast(Function, internals.Kernel(function, _VECTORISED, inlined=False))


def shared(function: Function) -> Function:
    """An inlined kernel that generated code calls. It is kept on disk, so that a new rule compiles quickly."""
    return cast(Function, internals.Kernel(function, _INLINED, inlined=True, key=function.__qualname__))


def entry(function: Callable[..., Any], key: str) -> Callable[..., Any]:
    """A function that Python calls, which runs without the GIL. `key` stands for whatever it closes over."""
    return cast(Callable[..., Any], internals.cached_njit(function, _OUTERMOST, key))


def compile_for(entry: Any, *arguments: object) -> None:
    """Compile an entry for arguments like these, without calling it."""
    entry.compile(tuple(map(numba.typeof, arguments)))


_CFUNCS: dict[str, Any] = {}
_LOCK = threading.Lock()


def address(function: Callable[..., Any], signature: Any, key: str, slow: bool = False) -> int:
    """Where compiled code can call a function, which is compiled once whoever calls it."""
    with _LOCK:
        if key not in _CFUNCS:
            _CFUNCS[key] = internals.cached_cfunc(function, signature, _OUTERMOST, key, slow)
    return int(_CFUNCS[key].address)
