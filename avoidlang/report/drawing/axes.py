"""Axes: what an author asks for, and the scale that results once the data and the room are known."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from avoidlang.arrays import Floats
from avoidlang.report.drawing.lettering import number

Ticks = Sequence[tuple[float, str]]


@dataclass(frozen=True)
class Stretch:
    """A part of a horizontal axis, such as a phase, with a heading above and its own `unit` below."""

    start: float
    end: float
    title: str
    note: str = ""
    unit: str = ""
    fill: str = ""


@dataclass(frozen=True)
class Axis:
    """With `labels` it has categories, at 0, 1, 2 and so on. Otherwise it spans the data and `include`."""

    title: str = ""
    labels: Sequence[str] = ()
    include: Sequence[float] = ()
    limits: tuple[float, float] | None = None
    log: bool = False
    whole: bool = False
    ticks: Ticks | None = None
    stretches: Sequence[Stretch] = ()


@dataclass(frozen=True)
class Scale:
    """Turns values into places between `start` and `end`. What lies outside is held at the edge."""

    low: float
    high: float
    start: float
    end: float
    log: bool = False

    def __call__(self, values: ArrayLike) -> Floats:
        held = np.minimum(np.maximum(np.asarray(values, np.float64), self.low), self.high)
        if self.log:
            share = np.log(held / self.low) / math.log(self.high / self.low)
        else:
            share = (held - self.low) / (self.high - self.low)
        return np.asarray(self.start + share * (self.end - self.start))

    def at(self, value: float) -> float:
        return float(self(value))


def span(axis: Axis, values: Floats, most: float) -> tuple[float, float, Ticks]:
    """An axis's limits, and up to about `most` ticks at round values."""
    if axis.labels:
        return -0.5, len(axis.labels) - 0.5, list(enumerate(axis.labels))
    values = np.concatenate([values, axis.include])
    values = values[np.isfinite(values) & ((values > 0) | (not axis.log))]
    low, high = axis.limits or ((float(values.min()), float(values.max())) if len(values) else (1.0, 1.0))
    if high - low <= 1e-9 * abs(high):
        low, high = (low / 2, high * 2) if axis.log else (low - abs(low) / 2, high + (abs(high) / 2 or 1))
    if axis.log:
        places = _log_places(low, high, most)
    else:
        places = round_places(low, high, most, axis.whole)
        if not (axis.limits or axis.whole or axis.ticks is not None) and len(places) > 1:
            # End on a tick, unless that is for a sliver of data and would waste most of an interval.
            gap = places[1] - places[0]
            if places[0] - low > 0.3 * gap:
                places.insert(0, places[0] - gap)
            if high - places[-1] > 0.3 * gap:
                places.append(places[-1] + gap)
            low, high = min(low, places[0]), max(high, places[-1])
    return low, high, _labelled(places, axis.log) if axis.ticks is None else axis.ticks


def round_places(low: float, high: float, most: float, whole: bool = False) -> list[float]:
    """The multiples of 1, 2 or 5 times a power of ten that lie in a range."""
    rough = (high - low) / max(most, 1) or 1.0
    power = 10.0 ** math.floor(math.log10(rough))
    gap = max(next(n * power for n in (1, 2, 5, 10) if n * power >= rough * (1 - 1e-9)), whole)
    places = [n * gap for n in range(math.ceil(low / gap - 1e-9), math.floor(high / gap + 1e-9) + 1)]
    return round_places(low, high, most + 1, whole) if len(places) < 2 <= most < 12 else places


def apportion(room: float, weights: Floats, least: Floats) -> Floats:
    """Widths in proportion to the weights, but each at least its `least`; all shrink if those do not fit."""
    if least.sum() >= room:
        return np.asarray(least * room / least.sum())
    narrow = np.zeros(len(least), np.bool_)
    while True:
        widths = np.where(narrow, least, weights * (room - least[narrow].sum()) / weights[~narrow].sum())
        if not (widths < least).any():
            return widths
        narrow |= widths < least


def _log_places(low: float, high: float, most: float) -> list[float]:
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    for leads in ((1, 2, 5), (1, 3), (1,)):
        places = [v for p in powers for n in leads if low * 0.999 <= (v := n * 10.0**p) <= high * 1.001]
        if len(places) <= most + 1:
            break
    if len(places) < 2:
        return round_places(low, high, most)
    return places[:: math.ceil(len(places) / (most + 1))]


def _labelled(places: Sequence[float], log: bool) -> Ticks:
    gap = places[1] - places[0] if len(places) > 1 else 1.0
    if log or not 1e-5 < gap < 1e7:
        return [(place, number(place, 6)) for place in places]
    decimals = max(0, -math.floor(math.log10(gap) + 1e-6))
    return [(place, f"{place:z,.{decimals}f}".replace("-", "−")) for place in places]
