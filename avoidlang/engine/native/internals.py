"""All that the engine uses of numba's private classes and options. Look here first when a new numba fails."""

import itertools
import pickle
import secrets
from collections.abc import Callable
from typing import Any

from numba.core import serialize, types
from numba.core.bytecode import FunctionIdentity
from numba.core.caching import NullCache
from numba.core.ccallback import CFunc
from numba.core.compiler import CompileResult
from numba.core.registry import CPUDispatcher
from numba.core.runtime import rtsys
from numba.core.typing.templates import builtin_registry

from avoidlang.engine.native import cache

# Kernels allocate nothing, so they need no reference counts. Division by zero gives inf or nan.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy"}


def _randomise_symbols() -> None:
    """Machine code from different runs meets in one process, where equal symbols are taken for equal code."""
    FunctionIdentity._unique_ids = itertools.count(secrets.randbits(62))  # numba counts from 1 in every run


_randomise_symbols()


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """Compiled for its compiled callers alone. Python gets the function as it was written."""

    def __init__(self, function: Callable[..., Any], pipeline: type, inlined: bool, key: str = "") -> None:
        # Left unset, `forceinline` would be inherited from the first caller.
        options = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": inlined}
        super().__init__(function, targetoptions=options, pipeline_class=pipeline)
        if key:
            self._cache = _Cache(key, slow=False)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.py_func(*arguments, **named)

    def get_call_template(self, arguments: Any, named: Any) -> Any:
        """numba would compile it again for each constant that it is given."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), named)


def cached_njit(function: Callable[..., Any], pipeline: type, key: str) -> Any:
    options = _OPTIONS | {"nogil": True, "no_cfunc_wrapper": True}
    compiled = CPUDispatcher(function, targetoptions=options, pipeline_class=pipeline)
    compiled._cache = _Cache(key, slow=True)
    return compiled


def cached_cfunc(function: Callable[..., Any], signature: Any, pipeline: type, key: str, slow: bool) -> Any:
    """`numba.cfunc` would compile it at once, before it could be given our cache."""
    compiled = CFunc(function, (signature.args, signature.return_type), {}, _OPTIONS, pipeline)
    compiled._cache = _Cache(key, slow)
    compiled.compile()
    return compiled


def overloads_of(function: object) -> list[Callable[..., Any]]:
    """What has been registered for a function with `numba.extending.overload`."""
    kinds = [kind for known, kind in builtin_registry.globals if known is function]
    templates = [template for kind in kinds for template in getattr(kind, "templates", ())]
    return [template._overload_func for template in templates if hasattr(template, "_overload_func")]


class _Cache(NullCache):  # type: ignore[misc]
    """Has numba keep its machine code in `cache`."""

    def __init__(self, key: str, slow: bool) -> None:
        self.key, self.slow = key, slow

    def _name(self, signature: Any, codegen: Any) -> str:
        arguments = getattr(signature, "args", signature)
        return f"{self.key} {tuple(arguments)} {codegen.magic_tuple()}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        stored = cache.read(self._name(signature, context.codegen()))
        if stored is None:
            for announce in cache.on_slow_compile if self.slow else ():
                announce()
            _randomise_symbols()  # again, since a forked process has its parent's counter
            return None
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *pickle.loads(stored))

    def save_overload(self, signature: Any, result: Any) -> None:
        cache.write(self._name(signature, result.codegen), serialize.dumps(result._reduce()))
