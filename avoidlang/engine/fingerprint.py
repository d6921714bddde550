"""A digest of what a plug-in's functions do: their code, and every value and function that they name.

It is taken from the objects in memory, which are what numba compiles. Files would not do. A function may come
from any folder, a constant from a data file, and a module's file may have changed since it was imported.
"""

import hashlib
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from functools import partial
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from avoidlang.engine.native.internals import overloads_of

# What comes from these is known by its name alone.
_LIBRARIES = {
    *sys.stdlib_module_names,
    "avoidlang",
    "llvmlite",
    "numba",
    "numpy",
    "pandas",
    "polars",
    "scipy",
}
_PLAIN = str | bytes | int | float | complex | np.generic | np.dtype | None


def is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def fingerprint(*things: object) -> str:
    """The same in every process, and wherever the files are."""
    digest = hashlib.sha256()
    # Each thing goes with the names used by the function that reached it: of a module, only those matter.
    waiting: list[tuple[object, tuple[str, ...]]] = [(things, ())]
    seen: dict[tuple[int, tuple[str, ...]], tuple[int, object]] = {}
    while waiting:
        thing, names = waiting.pop()
        if isinstance(thing, _PLAIN):
            digest.update(f"{thing!r}\n".encode())
            continue
        if isinstance(thing, FunctionType):
            names = tuple(_names(thing.__code__))
        if (id(thing), names) in seen:
            digest.update(f"as {seen[id(thing), names][0]}\n".encode())
            continue
        # Equal tuples and code may or may not be one object, and cannot lead back to themselves.
        if not isinstance(thing, tuple | frozenset | CodeType):
            seen[id(thing), names] = (len(seen), thing)
        parts = [type(thing).__name__, *_parts(thing, names), *_overloads(thing)]
        digest.update(f"{len(parts)} parts\n".encode())
        waiting += [(part, names) for part in parts]
    return digest.hexdigest()


def _parts(thing: Any, names: tuple[str, ...]) -> list[object]:
    match thing:
        case FunctionType():
            return _function_parts(thing, names)
        case CodeType():
            return [thing.co_code, thing.co_consts, thing.co_names, thing.co_varnames, thing.co_freevars]
        case ModuleType():
            return [thing.__name__] if is_library(thing.__name__) else _named(vars(thing), names)
        case type() if is_library(thing.__module__):
            return [thing.__module__, thing.__name__]
        case type():
            members = [item for item in vars(thing).items() if callable(item[1]) or item[0][:2] != "__"]
            return [thing.__name__, thing.__bases__, *members]
        case np.ndarray():
            return [thing.dtype, thing.shape, thing.tolist() if thing.dtype.hasobject else thing.tobytes()]
        case tuple() | list():
            return [type(thing), *thing]
        case set() | frozenset():
            return sorted(thing, key=repr)
        case Mapping():
            return list(thing.items())
        case partial():
            return [thing.func, thing.args, thing.keywords]
        case MethodType():
            return [thing.__func__, thing.__self__]
        case property():
            return [thing.fget]
        case PurePath():
            return [thing.name]
    if hasattr(thing, "__wrapped__"):  # as by each of numba's decorators
        # numba adds options of its own as it compiles.
        options = getattr(thing, "targetoptions", {})
        return [thing.__wrapped__, *(options.get(name) for name in ("fastmath", "error_model"))]
    if is_dataclass(thing) or isinstance(thing, SimpleNamespace) or not is_library(type(thing).__module__):
        return [type(thing), getattr(thing, "__dict__", None)]
    return [re.sub(r"0x[0-9a-fA-F]+", "", repr(thing))]


def _function_parts(function: FunctionType, names: tuple[str, ...]) -> list[object]:
    # A library's function may close over the plug-in's own.
    enclosed = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that was never set
            enclosed.append(cell.cell_contents)
    if is_library(function.__globals__.get("__name__")):
        return [function.__code__.co_name, function.__globals__["__name__"], *enclosed]
    defaults = [function.__defaults__, function.__kwdefaults__]
    return [function.__code__, *defaults, *enclosed, *_named(function.__globals__, names)]


def _overloads(thing: object) -> Iterator[object]:
    """What numba compiles in place of a function, where a plug-in has used `numba.extending.overload`."""
    for overload in overloads_of(thing) if callable(thing) else ():
        if not is_library(overload.__module__):
            yield overload


def _names(code: CodeType) -> Iterator[str]:
    # `__name__` and `__file__` say only where the code is.
    yield from (name for name in code.co_names if not name.endswith("__"))
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _named(namespace: Mapping[str, object], names: tuple[str, ...]) -> list[object]:
    return [(name, namespace[name]) for name in dict.fromkeys(names) if name in namespace]
