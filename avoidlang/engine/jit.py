"""The ways in which a function can be compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from avoidlang.engine.native.cache import Cache, digest
from avoidlang.engine.native.lowering import CALLED_PART, PART, WHOLE, WIDE_PART

Function = TypeVar("Function", bound=Callable[..., Any])
# What only compiled code can say the type of, such as a learner's settings.
Native = Any

# Kernels allocate nothing, so they need no reference counts. Division by zero gives inf or nan.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """Compiled for its compiled callers alone. Python gets the function as it was written."""

    def __init__(self, function: Callable[..., Any], pipeline: Any, inlined: bool) -> None:
        # Left unset, `forceinline` would be inherited from the first caller.
        options = {
            "nopython": True,
            "no_cpython_wrapper": True,
            "no_cfunc_wrapper": True,
            "forceinline": inlined,
        }
        super().__init__(function, targetoptions=_OPTIONS | options, pipeline_class=pipeline)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.py_func(*arguments, **named)

    def get_call_template(self, arguments: Any, named: Any) -> Any:
        """numba would compile it again for each constant that it is given."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), named)


def kernel(function: Function) -> Function:
    """Compile a function for other compiled functions to call."""
    return cast(Function, _Kernel(function, CALLED_PART, inlined=False))


def inline(function: Function) -> Function:
    """A kernel that is merged into its callers: for the hot path, and for closures, whose names repeat."""
    return cast(Function, _Kernel(function, PART, inlined=True))


def wide(function: Function) -> Function:
    """An inlined kernel whose loops are long enough to gain from vector instructions."""
    return cast(Function, _Kernel(function, WIDE_PART, inlined=True))


def shared(function: Function) -> Function:
    """An inlined kernel that generated code calls. It is kept on disk, so that a new rule compiles quickly."""
    compiled = _Kernel(function, WHOLE, inlined=True)
    compiled._cache = Cache(function.__qualname__)
    return cast(Function, compiled)


def entry(function: Callable[..., Any], key: str) -> Callable[..., Any]:
    """A function that Python calls, which runs without the GIL. `key` stands for whatever it closes over."""
    return cast(Callable[..., Any], _whole(function, key, slow=True, nogil=True, no_cfunc_wrapper=True))


_ADDRESSES: dict[str, tuple[int, object]] = {}


def address(function: Callable[..., Any], signature: Any, key: str, slow: bool = False) -> int:
    """Where compiled code can call a function, which is compiled once whoever calls it."""
    if key not in _ADDRESSES:
        with global_compiler_lock:
            if key not in _ADDRESSES:
                compiled = _whole(function, key, slow, no_cpython_wrapper=True)
                compiled.compile(signature)
                result = compiled.overloads[signature.args]
                at = result.library.get_pointer_to_function(result.fndesc.llvm_cfunc_wrapper_name)
                _ADDRESSES[key] = (at, compiled)
    return _ADDRESSES[key][0]


def _whole(function: Any, key: str, slow: bool, **options: bool) -> Any:
    # Machine code from different runs meets in one process, where equal names would be taken for equal code.
    function.__qualname__ = f"{function.__name__}_{digest(key.encode())}"
    compiled = numba.njit(**_OPTIONS, **options, pipeline_class=WHOLE)(function)
    compiled._cache = Cache(key, slow)
    return compiled
