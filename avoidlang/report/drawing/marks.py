"""What a panel can hold. Values are sequences or arrays of numbers; None and NaN are left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from avoidlang.arrays import Floats, Ints
from avoidlang.report.drawing.axes import Scale
from avoidlang.report.drawing.lettering import letter, width_of
from avoidlang.report.drawing.style import GREY, INK, SHAPES, Style, ink_on
from avoidlang.report.markup import tag

Values = Any
_SIGN_GAP = 80.0
MOST_SYMBOLS = 40  # a longer curve is a bare line, with a band for its errors

# Outlines of radius 1, as path commands and their numbers.
_OUTLINES = {
    "circle": ("m{} 0a{} {} 0 1 0 {} 0a{} {} 0 1 0 {} 0z", (-1, 1, 1, 2, 1, 1, -2)),
    "square": ("m{} {}h{}v{}h{}z", (-0.9, -0.9, 1.8, 1.8, -1.8)),
    "block": ("m{} {}h{}v{}h{}z", (-1.7, -1.7, 3.4, 3.4, -3.4)),
    "triangle": ("m0 {}l{} {}h{}z", (-1.25, 1.15, 2, -2.3)),
    "wedge": ("m0 {}l{} {}h{}z", (1.25, 1.15, -2, -2.3)),
    "diamond": ("m0 {}l{} {} {} {} {} {}z", (-1.3, 1.2, 1.3, -1.2, 1.3, -1.2, -1.3)),
    "tick": ("m0 {}v{}", (-1, 2)),
    "pip": ("l{} {}", (1.2, 1.8)),
}


def floats(values: Values) -> Floats:
    return np.atleast_1d(np.asarray(() if values is None else values, np.float64))


class Mark:
    def reach(self) -> tuple[Sequence[Values], Sequence[Values]]:
        """The horizontal and the vertical values that the axes must take in."""
        return (), ()

    def draw(self, across: Scale, up: Scale) -> Markup:
        raise NotImplementedError


@dataclass(frozen=True)
class Series(Mark):
    """`low` and `high` are the ends of the errors. `label` shows under the pointer, and ties it to the key."""

    x: Values
    y: Values
    style: Style = field(default_factory=Style)
    low: Values = None
    high: Values = None
    label: str = ""
    opacity: float | None = None

    def reach(self) -> tuple[Sequence[Values], Sequence[Values]]:
        return (self.x,), (self.y, self.low, self.high)

    def _group(self, *parts: Markup | None) -> Markup:
        title = tag("title", self.label) if self.label else None
        return tag("g", title, *parts, data_series=self.label or None, opacity=self.opacity)

    def _error_bars(self, x: Floats, up: Scale, colour: str) -> Markup | None:
        if self.low is None:
            return None
        ends = _known(x, up(self.low), up(self.high))
        path = "".join(f"M{x:g} {a:g}m-2.5 0h5m-2.5 0V{b:g}m-2.5 0h5" for x, a, b in ends if a != b)
        return tag("path", d=Markup(path), stroke=colour, fill="none") if path else None


@dataclass(frozen=True)
class Line(Series):
    """`symbols` gives symbols and error bars, or else an error band. By default short curves have them.

    A long curve with a `label` has a symbol here and there, to tell it from the others in grey print.
    """

    symbols: bool | None = None
    width: float = 1.5

    def draw(self, across: Scale, up: Scale) -> Markup:
        x, y, style = across(floats(self.x)), up(floats(self.y)), self.style
        runs = _runs(np.isfinite(x + y))
        path = Markup("".join(_through(x[run], y[run]) for run in runs if len(run) > 1))
        stroke = {"stroke": style.colour, "stroke_width": self.width, "stroke_dasharray": style.dash or None}
        line = tag("path", d=path, fill="none", **stroke) if path else None
        if self.symbols or (self.symbols is None and len(x) <= MOST_SYMBOLS):
            crowded = len(x) > 1 and np.nanmax(x) - np.nanmin(x) < 14 * (len(x) - 1)
            dots = symbols(x, y, style, 2.2 if crowded else 3.0)
            return self._group(line, self._error_bars(x, up, style.colour), dots)
        lone = [run[0] for run in runs if len(run) == 1]
        signs = self._signs(x, y) if self.label and style.shape else None
        return self._group(self._band(x, up), line, symbols(x[lone], y[lone], style, 1.5), signs)

    def _signs(self, x: Floats, y: Floats) -> Markup | None:
        style, known = self.style, np.isfinite(x + y)
        if not known.any():
            return None
        # Staggered by style, so that curves which run together show each of their symbols.
        turn = (2 * SHAPES.index(style.shape) + style.hollow) * 0.382 % 1 if style.shape in SHAPES else 0
        places = np.arange(x[known].min() + _SIGN_GAP * (0.1 + 0.6 * turn), x[known].max(), _SIGN_GAP)
        chosen = np.abs(np.nan_to_num(x, nan=np.inf) - places[:, None]).argmin(axis=1)
        return symbols(x[chosen], y[chosen], style, 2.4)

    def _band(self, x: Floats, up: Scale) -> Markup | None:
        if self.low is None:
            return None
        low, high = up(self.low), up(self.high)
        if not (low - high > self.width).any():  # the line hides it
            return None
        path = "".join(
            _through(np.concatenate([x[run], x[run[::-1]]]), np.concatenate([low[run], high[run[::-1]]]))
            for run in _runs(np.isfinite(x + low + high))
        )
        return tag("path", d=Markup(path), fill=self.style.colour, fill_opacity=0.22) if path else None


@dataclass(frozen=True)
class Dots(Series):
    size: float = 3.0

    def draw(self, across: Scale, up: Scale) -> Markup:
        x, y = across(floats(self.x)), up(floats(self.y))
        return self._group(self._error_bars(x, up, self.style.colour), symbols(x, y, self.style, self.size))


@dataclass(frozen=True)
class Bars(Series):
    width: float = 0.8  # in the units of `x`

    def reach(self) -> tuple[Sequence[Values], Sequence[Values]]:
        x, half = floats(self.x), self.width / 2
        return (x - half, x + half), (0, self.y, self.low, self.high)

    def draw(self, across: Scale, up: Scale) -> Markup:
        x, half, style = floats(self.x), self.width / 2, self.style
        corners = _known(across(x - half), across(x + half), up(floats(self.y)))
        path = "".join(f"M{a:g} {up.at(0):.1f}V{y:g}H{b:g}V{up.at(0):.1f}z" for a, b, y in corners)
        shade = 0.15 if style.hollow else 0.75
        bars = tag("path", d=Markup(path), fill=style.colour, fill_opacity=shade, stroke=style.colour)
        return self._group(bars, self._error_bars(across(x), up, INK))


@dataclass(frozen=True)
class Tiles(Mark):
    """A heat map on axes with `labels`. `texts` are written in the tiles that have room for them."""

    x: Values
    y: Values
    colours: Sequence[str]
    texts: Sequence[str] = ()

    def draw(self, across: Scale, up: Scale) -> Markup:
        wide, tall = across.at(0.5) - across.at(-0.5), up.at(-0.5) - up.at(0.5)
        texts = self.texts or [""] * len(self.colours)
        roomy = tall >= 13 and all(width_of(words, 10.5) <= wide - 3 for words in texts)
        tiles, labels = [], []
        for x, y, colour, words in zip(across(self.x), up(self.y), self.colours, texts, strict=True):
            box = {"x": x - wide / 2, "y": y - tall / 2, "width": wide, "height": tall}
            tiles.append(tag("rect", tag("title", words) if words else None, fill=colour, **box))
            if words and roomy:
                labels.append(letter(x, y + 3.7, words, fill=ink_on(colour), font_size=10.5))
        return tag("g", *tiles, *labels, shape_rendering="crispEdges")


@dataclass(frozen=True)
class Guide(Mark):
    """A line right across the panel, at `x` or at `y`."""

    x: float | None = None
    y: float | None = None
    style: Style = field(default_factory=lambda: Style(GREY, "3 3"))

    def reach(self) -> tuple[Sequence[Values], Sequence[Values]]:
        return (self.x,), (self.y,)

    def draw(self, across: Scale, up: Scale) -> Markup:
        if self.y is None:
            path = f"M{across.at(self.x or 0):.1f} {up.start:g}V{up.end:g}"
        else:
            path = f"M{across.start:g} {up.at(self.y):.1f}H{across.end:g}"
        return tag("path", d=path, stroke=self.style.colour, stroke_dasharray=self.style.dash or None)


@dataclass(frozen=True)
class Shade(Mark):
    """Boxes of the panel's full height, from each `start` to its `end`."""

    start: Values
    end: Values
    colour: str

    def draw(self, across: Scale, up: Scale) -> Markup:
        bottom, top = up.start, up.end
        ends = _known(across(floats(self.start)), across(floats(self.end)))
        path = "".join(f"M{a:g} {bottom:.1f}V{top:.1f}h{max(b - a, 0.6):.1f}V{bottom:.1f}z" for a, b in ends)
        return tag("path", d=Markup(path), fill=self.colour) if path else Markup()


def symbols(x: Floats, y: Floats, style: Style, size: float) -> Markup | None:
    if not (style.shape and len(x)):
        return None
    commands, numbers = _OUTLINES[style.shape]
    outline = commands.format(*(f"{n * size:.3g}" for n in numbers))
    path = "".join(f"M{x:g} {y:g}{outline}" for x, y in dict.fromkeys(_known(x, y)))
    fill = "#ffffff" if style.hollow else style.colour
    return tag("path", d=Markup(path), fill=fill, stroke=style.colour) if path else None


def _known(*columns: Floats) -> list[tuple[float, ...]]:
    rows = np.array(np.broadcast_arrays(*columns)).round(1)
    return list(zip(*rows[:, np.isfinite(rows).all(axis=0)].tolist(), strict=True))


def _runs(known: NDArray[np.bool_]) -> list[Ints]:
    """The positions in each unbroken stretch of known values."""
    places = np.flatnonzero(known)
    return np.split(places, np.flatnonzero(np.diff(places) > 1) + 1) if len(places) else []


def _through(x: Floats, y: Floats) -> str:
    return "M" + ("%.1f %.1f " * len(x)) % tuple(np.column_stack([x, y]).ravel().tolist())
