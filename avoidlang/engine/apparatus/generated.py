"""Compiling the generated code, and running its pieces."""

import math
from functools import lru_cache
from textwrap import indent
from typing import Any

import numpy as np
from numba.core import types
from numpy.typing import NDArray

from avoidlang.compiler.program import Program
from avoidlang.engine import chance, jit, world
from avoidlang.engine.apparatus.outcomes import settle
from avoidlang.engine.jit import inline, shared
from avoidlang.engine.native.intrinsics import WORD, caller, floats, ints, rarely, words
from avoidlang.engine.world import OUT_OF_RANGE, WORLD_TYPE, World
from avoidlang.protocol.expressions import TOLERANCE
from avoidlang.protocol.limits import STEPS

_NUMBERS, _REGISTERS = types.CPointer(types.float64), types.CPointer(types.int64)
_SIGNATURE = types.float64(types.int64, _REGISTERS, WORLD_TYPE, _NUMBERS, _NUMBERS, _REGISTERS)
_call = caller(_SIGNATURE)


@inline
def run_piece(w: World, piece: int) -> float:
    call = ints(w.code + 3 * WORD * piece)
    function, form, indices = call[0], call[1], ints(w.code + WORD * call[2])
    found: float = _call(
        function, (form, indices, w, floats(w.numbers), floats(w.variables), ints(w.registers))
    )
    return found


@inline
def value(w: World, operand: int) -> float:
    return run_piece(w, ~operand) if rarely(operand < 0) else floats(w.numbers)[operand]


@shared
def in_range(w: World, number: float, low: float, high: float, whole: int, check: int) -> float:
    if whole and abs(number) < math.inf:
        number = max((number + 0.5) // 1.0, low)
    if low <= number <= high:
        return number
    w.fault, w.fault_at, w.fault_value = OUT_OF_RANGE, check, number
    return max(low, 0.0)


@shared
def in_steps(w: World, seconds: float, least: int, check: int) -> float:
    steps: float = (seconds / w.step + 0.5 + TOLERANCE) // 1.0
    if steps <= STEPS:
        return max(steps, 1.0 if seconds > 0 else float(least))
    w.fault, w.fault_at, w.fault_value = OUT_OF_RANGE, check, seconds
    return 1.0


_VOCABULARY: dict[str, Any] = {
    "__name__": __name__,
    "nan": math.nan,
    "in_range": in_range,
    "in_steps": in_steps,
    "settle": settle,
    "floats": floats,
    "words": words,
    **{name: getattr(world, name) for name in ("drug_at", "probe_at", "window_at", "lately_at")},
    **{name: getattr(chance, name) for name in ("uniform", "next_card", "next_in_cycle", "fleshler_hoffman")},
    **{formula.__name__: shared(formula) for formula in chance.FORMULAS.values()},
}


def code_table(program: Program) -> NDArray[np.int64]:
    """For each piece its function's address, its form and the place of its indices; then all the indices."""
    addresses = [_compile(body) for body in program.functions]
    heads, indices = list[int](), list[int]()
    for call in program.calls:
        heads += [addresses[call.function], call.form, 3 * len(program.calls) + len(indices)]
        indices += call.indices
    return np.array(heads + indices, np.int64)


@lru_cache(maxsize=4096)
def _compile(body: str) -> int:
    source = f"def step(form, a, w, k, v, n):\n{indent(body, '    ')}"
    namespace = dict(_VOCABULARY)
    exec(compile(source, "<generated>", "exec"), namespace)
    return jit.address(namespace["step"], _SIGNATURE, source)
