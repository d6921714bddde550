"""From a learner's name to its compiled loop, and to the record in which it reads its settings."""

import importlib
import inspect
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from avoidlang.engine import jit
from avoidlang.engine.learners.base import Learner
from avoidlang.engine.loop import make_loop
from avoidlang.protocol.learners import RESPONSE_TRAITS, STIMULUS_TRAITS, Model
from avoidlang.protocol.limits import NAMES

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
    build, takes_words = _builder(model.code)
    with _LOCK:
        return _compile(
            build, tuple(setting.name for setting in model.settings), words if takes_words else None
        )


@cache
def _builder(code: str) -> tuple[Callable[..., Learner], bool]:
    """A learner whose `build` takes no words has the same code whatever they are."""
    module, _, function = code.partition(":")
    build = getattr(importlib.import_module(module), function)
    return build, bool(inspect.signature(build).parameters)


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
    return Compiled(learner, jit.entry(make_loop(learner), key), settings, key)
