"""A figure: panels in a grid, and their key. Its width is a journal's two columns, 183 mm."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from markupsafe import Markup

from avoidlang.arrays import Floats
from avoidlang.report.drawing.axes import Axis
from avoidlang.report.drawing.frame import Frame
from avoidlang.report.drawing.key import ColourBar, Key, draw_colour_bar, draw_key
from avoidlang.report.drawing.lettering import SIZE
from avoidlang.report.drawing.marks import Line, Mark, Series, floats
from avoidlang.report.drawing.style import INK
from avoidlang.report.markup import tag

WIDTH = 760.0
MILLIMETRES = 183 / WIDTH


@dataclass(frozen=True)
class Panel:
    marks: Sequence[Mark]
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    title: str = ""

    def values(self, side: int) -> Floats:
        return np.concatenate([[], *(floats(v) for mark in self.marks for v in mark.reach()[side])])


@dataclass(frozen=True)
class Figure:
    """`name` is its file's name. `height` is of each panel's plot. Panels whose vertical axes have the same
    title have the same scale."""

    name: str
    title: str
    caption: str
    panels: Sequence[Panel]
    columns: int = 1
    key: Key = ()
    key_title: str = ""
    colour_bar: ColourBar | None = None
    height: float = 210
    width: float = WIDTH

    def draw(self) -> tuple[Sequence[Markup], float]:
        """What is in the figure, and how far down it reaches."""
        columns = max(1, min(self.columns, len(self.panels)))
        frames = self._frames(self.width / columns)
        left = max((frame.left for frame in frames), default=0.0)
        series = [mark for panel in self.panels for mark in panel.marks if isinstance(mark, Series)]
        unjoined = {mark.label for mark in series} - {mark.label for mark in series if isinstance(mark, Line)}
        key, top = draw_key(self.key, self.key_title, unjoined, left, self.width)
        parts = [key]
        for first in range(0, len(frames), columns):
            row = frames[first : first + columns]
            above = max(frame.above(left) for frame in row)
            for column, frame in enumerate(row):
                parts.append(frame.draw(column * frame.width, top, left, above))
            top += above + self.height + max(frame.below(left) for frame in row) + 8
        if self.colour_bar:
            bar, top = draw_colour_bar(self.colour_bar, left, top)
            parts.append(bar)
        return parts, top

    @cached_property
    def svg(self) -> Markup:
        parts, top = self.draw()
        return tag(
            "svg",
            tag("desc", f"{self.title}. {self.caption}"),
            tag("rect", width="100%", height="100%", fill="#ffffff"),
            *parts,
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"0 0 {self.width:g} {top:.0f}",
            width=f"{self.width * MILLIMETRES:.1f}mm",
            height=f"{top * MILLIMETRES:.1f}mm",
            role="img",
            aria_label=self.title,
            font_family="Helvetica, Arial, Liberation Sans, sans-serif",
            font_size=SIZE,
            fill=INK,
            stroke_linejoin="round",
        )

    def _frames(self, width: float) -> list[Frame]:
        shared: dict[str, list[Floats]] = {}
        for panel in self.panels:
            shared.setdefault(panel.y.title, []).append(panel.values(1))
        lettered = 1 < len(self.panels) <= 26
        return [
            Frame(
                panel.marks,
                (panel.x, panel.values(0)),
                (panel.y, np.concatenate(shared[panel.y.title])),
                (chr(ord("A") + number) if lettered else "", panel.title),
                width,
                self.height,
            )
            for number, panel in enumerate(self.panels)
        ]


@dataclass(frozen=True)
class Sketch(Figure):
    """A figure with no axes, whose parts are drawn already."""

    parts: Sequence[Markup] = ()
    depth: float = 0

    def draw(self) -> tuple[Sequence[Markup], float]:
        return self.parts, self.depth
