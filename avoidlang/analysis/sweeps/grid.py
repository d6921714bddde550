"""From `--vary` to the points of a sweep: lists, ranges and Sobol samples."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from avoidlang.arrays import Floats, Ints
from avoidlang.checks.size import typical_draw
from avoidlang.compiler.program import compile_protocol
from avoidlang.engine.chance import subject_keys
from avoidlang.engine.numbers import bind
from avoidlang.frontend.overrides import binding_path, read_overrides
from avoidlang.protocol.expressions import Draw, Expr, Ref
from avoidlang.protocol.model import Protocol
from avoidlang.protocol.queries import identity
from avoidlang.protocol.scope import Scope
from avoidlang.protocol.types import DURATION, read_unit, split_quantity
from avoidlang.syntax.diagnostics import InputError, mistake

ORIGIN = "--vary"
MOST_POINTS = 100_000
_DEFAULT_VALUES = 9
_TRIED = 24  # values of each axis that are checked before the work starts
_RANGE = re.compile(
    r"(?:from\s+)?(?P<low>[^,]+?)\s*(?:\sto\s|\.\.)\s*(?P<high>[^,]+?)"
    r"(?:\s+by\s+(?P<by>[^,]+?)|\s+in\s+(?P<count>\d{1,9})(?:\s+values)?)?(?P<log>,?\s+log)?",
    re.IGNORECASE,
)
# `0,05`, or `1,5` among values that are parted by something else.
_DECIMAL_COMMA = re.compile(
    r"(?<![\d.])\d+,(0\d+|\d+(?![\d.])(?=.*(, |;| to )))|(?:(?<=, )|(?<= to ))\d+,\d+(?![\d.])"
)
_FORMS = "Write a list (`0.1, 0.2, 0.5`) or a range (`0.1 to 0.5 by 0.1`, `0.01 to 1 in 5 log`)."

Point = dict[str, str]


@dataclass(frozen=True)
class Varied:
    """`values` are as the language writes them, and `numbers` in `unit`, unless some value is not a number."""

    name: str
    values: tuple[str, ...]
    numbers: tuple[float, ...] | None = None
    unit: str = ""
    log: bool = False
    sampled: bool = False  # by Sobol's sequence, together with the others that are

    def __str__(self) -> str:
        if len(self.values) <= 12 and not self.sampled:
            return ", ".join(self.values)
        order = np.argsort(self.numbers or range(len(self.values)))
        how = ", by Sobol's sequence" if self.sampled else ""
        if self.log:
            how += ", on a log scale"
        return f"{len(self.values):,} values from {self.values[order[0]]} to {self.values[order[-1]]}{how}"


@dataclass(frozen=True)
class Grid:
    """`places[point, axis]` is the position of each point's value in each axis. The last changes fastest."""

    axes: tuple[Varied, ...]
    places: Ints

    def __len__(self) -> int:
        return len(self.places)

    def point(self, number: int) -> Point:
        return {axis.name: axis.values[n] for axis, n in zip(self.axes, self.places[number], strict=True)}


@dataclass(frozen=True)
class _Reading:
    axis: Varied
    written: Sequence[str]  # the values that the user chose, as against those that we filled in
    rounded: Varied | None = None  # to whole steps or numbers, in case the protocol needs them


def read_grid(protocol: Protocol, vary: Mapping[str, object], sobol: int | None = None) -> Grid:
    """A value of `vary` is the text of a list or a range, or a sequence of values."""
    wanted = {binding_path(protocol, name, ORIGIN): values for name, values in vary.items()}
    if not wanted:
        raise mistake("there is nothing to vary", None, 'Add, for example, `--vary "actor_rate=0.05, 0.1"`.')
    if len(wanted) < len(vary):
        raise mistake("one setting is varied twice", None, "Keep one of the two.")
    ranges = {
        name: found
        for name, values in wanted.items()
        if isinstance(values, str) and (found := _RANGE.fullmatch(values.strip()))
    }
    sampled = [name for name, found in ranges.items() if sobol and not (found["by"] or found["count"])]
    if sobol and not sampled:
        raise mistake("`--sobol` has no range to sample", None, "Give ranges with no step: `0.01 to 0.5`.")
    shares = dict(zip(sampled, _sobol(len(sampled), sobol).T, strict=True)) if sobol else {}
    readings = [
        _range(protocol, name, ranges[name], shares.get(name))
        if name in ranges
        else _list(protocol, name, values)
        for name, values in wanted.items()
    ]
    _require_few(math.prod(len(r.axis.values) for r in readings if not r.axis.sampled) * (sobol or 1))
    start = {reading.axis.name: reading.written[0] for reading in readings}
    axes = [_runnable(protocol, reading, start) for reading in readings]
    crossed = [n for n, axis in enumerate(axes) if not axis.sampled]
    combined = np.array(list(product(*(range(len(axes[n].values)) for n in crossed), range(sobol or 1))))
    columns = [crossed.index(n) if n in crossed else -1 for n in range(len(axes))]
    return Grid(tuple(axes), combined[:, columns])


def _require_few(points: float) -> None:
    if points > MOST_POINTS:
        cause = f"this sweep has {points:,.0f} points, and the limit is {MOST_POINTS:,}"
        raise mistake(cause, None, "Use fewer values, or sample the ranges with `--sobol 1024`.")


def _sobol(dimensions: int, count: int) -> Floats:
    from scipy.stats.qmc import Sobol

    _require_few(count)
    power = (count - 1).bit_length()
    # Unscrambled, so that it is the same everywhere, and moved off the corner to the middle of its cells.
    return np.asarray(Sobol(dimensions, scramble=False).random_base2(power)[:count] + 0.5 / 2**power)


def _list(protocol: Protocol, name: str, given: object) -> _Reading:
    if isinstance(given, str) or not isinstance(given, Iterable):
        values = _split(name, str(given))
    else:
        values = [f"{value:.12g}" if isinstance(value, float) else str(value) for value in given]
    if not values or not all(values):
        raise mistake(f"a value for `{name}` is missing", None, _FORMS)
    _require_few(len(values))
    values = _sharing_unit(values)
    exprs = [_read(protocol, name, value) for value in values]
    seen = set()
    for value, expr in zip(values, exprs, strict=True):
        if identity(expr) in seen:
            raise mistake(f"`{value}` is in the list for `{name}` twice", None, "Keep one of them.")
        seen.add(identity(expr))
    numbers = tuple(_number(protocol, expr) for expr in exprs)
    if not np.isfinite(numbers).all():
        return _Reading(Varied(name, tuple(values)), values[:1])
    low, middle, high = np.quantile(numbers, [0, 0.5, 1])
    log = bool(len(numbers) > 2 and low > 0 and high >= 20 * low and middle < high / 3)
    return _Reading(Varied(name, tuple(values), numbers, exprs[0].type.unit, log), values[:1])


def _split(name: str, text: str) -> list[str]:
    """At commas, other than those inside a draw's brackets."""
    text = text.strip().removeprefix("[").removesuffix("]")
    if ":" in text:
        raise mistake(f"`{text}` could be read in more than one way", None, _FORMS)
    if comma := _DECIMAL_COMMA.search(text):
        remedy = "Write decimals with a point and no other mark, and a space after each comma of a list."
        raise mistake(f"`{comma[0]}` in the values for `{name}` could be one number or two", None, remedy)
    values, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            values.append("")
        else:
            values[-1] += character
    return [value.strip() for value in values]


def _sharing_unit(values: Sequence[str]) -> list[str]:
    """`10, 20, 30 s` gives its one unit to all."""
    *earlier, (_, unit) = (split_quantity(value.lstrip("-−")) for value in values)
    if read_unit(unit) and all(number and not rest for number, rest in earlier):
        return [*(f"{value} {unit.strip()}" for value in values[:-1]), values[-1]]
    return list(values)


def _range(protocol: Protocol, name: str, found: re.Match[str], shares: Floats | None) -> _Reading:
    texts = _sharing_unit([found["low"], found["high"]])
    exprs = [_read(protocol, name, text) for text in texts]
    low, high = (_number(protocol, expr) for expr in exprs)
    log, sampled = bool(found["log"]), shares is not None
    if not math.isfinite(high - low) or low == high:
        raise mistake(f"`{found[0]}` is not a range between two numbers", None, _FORMS)
    if log and (found["by"] or min(low, high) <= 0):
        raise mistake(f"`{found[0]}` is not a `log` range", None, "Start above 0: `0.01 to 1 in 5 log`.")
    if found["by"]:
        step = abs(_number(protocol, _read(protocol, name, _sharing_unit([found["by"], texts[1]])[0])))
        if not 0 < step <= abs(high - low) * (1 + 1e-9):
            raise mistake(f"the step of `{found[0]}` does not fit in the range", None, _FORMS)
        _require_few(abs(high - low) / step + 1)
        shares = np.arange(math.floor(abs(high - low) / step + 1e-9) + 1) * step / abs(high - low)
    elif shares is None:
        if (count := int(found["count"] or _DEFAULT_VALUES)) < 2:
            raise mistake(f"`{found[0]}` needs at least two values", None, _FORMS)
        _require_few(count)
        shares = np.linspace(0, 1, count)
    if log:
        numbers = [float(f"{value:.6g}") for value in low * (high / low) ** shares]
    else:
        decimals = (4 if sampled else 9) - math.floor(math.log10(abs(high - low)))
        numbers = [round(float(value), decimals) + 0.0 for value in low + (high - low) * shares]
    axis = _with_numbers(Varied(name, (), None, exprs[0].type.unit, log, sampled), numbers)
    if found["by"]:
        return _Reading(axis, texts[:1])
    grain = Scope(protocol, protocol.cells[0], draw=typical_draw)["step"] if exprs[0].type == DURATION else 1
    rounded = [round(round(number / grain) * grain, 9) for number in numbers]
    return _Reading(axis, texts, _with_numbers(axis, rounded if sampled else list(dict.fromkeys(rounded))))


def _with_numbers(axis: Varied, numbers: Sequence[float]) -> Varied:
    unit = {"s^-1": "per s"}.get(axis.unit, axis.unit)
    return replace(axis, values=tuple(f"{n:.12g} {unit}".strip() for n in numbers), numbers=tuple(numbers))


def _runnable(protocol: Protocol, reading: _Reading, others: Point) -> Varied:
    """Refuse a bad value now, not after an hour's work."""

    def attempt(values: Sequence[str]) -> None:
        for value in dict.fromkeys((*values[:_TRIED], values[-1])):
            extra = read_overrides(protocol, others | {reading.axis.name: value}, ORIGIN)
            for cell in protocol.cells:
                bind(compile_protocol(protocol), cell, extra, subject_keys(0, {}, np.arange(1)))

    attempt(reading.written)
    try:
        attempt(reading.axis.values)
    except InputError:
        if reading.rounded is None:
            raise
        attempt(reading.rounded.values)
        return reading.rounded
    return reading.axis


def _read(protocol: Protocol, name: str, value: str) -> Expr:
    return read_overrides(protocol, {name: value}, ORIGIN)[name]


def _number(protocol: Protocol, expr: Expr) -> float:
    """NaN for a name, a draw, or a formula of other parameters."""
    parts = list(expr.walk())
    if expr.type.kind != "number" or any(isinstance(part, Draw | Ref) for part in parts):
        return math.nan
    return float(Scope(protocol, protocol.cells[0]).value(expr))
