"""From a learner's name to its compiled loop, and to the record in which it reads its settings."""

import importlib
import inspect
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from avoidlang.engine import jit
from avoidlang.engine.fingerprint import fingerprint, is_library
from avoidlang.engine.learners.base import Learner
from avoidlang.engine.loop import make_loop
from avoidlang.protocol.learners import RESPONSE_TRAITS, STIMULUS_TRAITS, Model
from avoidlang.protocol.limits import NAMES
from avoidlang.protocol.types import WORD

_TRAITS = [trait.name for trait in STIMULUS_TRAITS + RESPONSE_TRAITS]
_OWN = Path(__file__).with_name("learners")
_LOCK = threading.Lock()


@dataclass(frozen=True)
class Compiled:
    learner: Learner
    live: Callable[..., None]
    settings: np.dtype[Any]
    key: str  # stands for the learner's code in the cache


def compiled_learner(model: Model, words: tuple[tuple[str, str], ...]) -> Compiled:
    build = _builder(model)
    with _LOCK:
        if is_plugin(model):
            _code_digest(build, _default_words(model))  # before its own Python has changed any global
        return _compile(
            build, tuple(setting.name for setting in model.settings), words if _takes_words(build) else None
        )


def is_plugin(model: Model) -> bool:
    return not model.code.startswith("avoidlang.")


def plugin_digest(model: Model) -> str:
    """Stands for a plug-in's settings and code. Two computers that have the same plug-in get the same."""
    with _LOCK:
        return fingerprint(replace(model, code=""), _code_digest(_builder(model), _default_words(model)))


def _builder(model: Model) -> Callable[..., Learner]:
    """Looked up each time, since a plug-in may have been loaded again."""
    module, _, function = model.code.partition(":")
    build: Callable[..., Learner] = getattr(importlib.import_module(module), function)
    return build


@cache
def _takes_words(build: Callable[..., Learner]) -> bool:
    """A learner whose `build` takes no words has the same code whatever they are."""
    return bool(inspect.signature(build).parameters)


def _default_words(model: Model) -> tuple[tuple[str, str], ...]:
    return tuple((own.name, own.default) for own in model.settings if own.sizes and own.type == WORD)


@cache
def _code_digest(build: Callable[..., Learner], words: tuple[tuple[str, str], ...]) -> str:
    return fingerprint(build, build(dict(words)) if _takes_words(build) else build())


@cache
def _compile(
    build: Callable[..., Learner], names: tuple[str, ...], words: tuple[tuple[str, str], ...] | None
) -> Compiled:
    learner = build() if words is None else build(dict(words))
    # `spare` takes the settings of the design's other learners.
    fields = [(name, np.float64) for name in ("spare", "step", "largest_value", *names)]
    settings = np.dtype([*fields, *((name, np.float64, (NAMES + 1,)) for name in _TRAITS)], align=True)
    # The key covers every file beside the learner's, since it may call on them.
    files = sorted(Path(inspect.getfile(build)).parent.glob("*.py")) + sorted(_OWN.rglob("*.py"))
    source = [path.read_bytes() for path in dict.fromkeys(files)]
    key = f"{build.__module__}:{build.__name__} {words} {source}"
    if not is_library(build.__module__):
        key += fingerprint(learner)
    return Compiled(learner, jit.entry(make_loop(learner), key), settings, key)
