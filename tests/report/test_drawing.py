"""Axes, colours and escaping."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

from avoidlang.report.drawing.axes import Axis, Stretch, span
from avoidlang.report.drawing.figure import Figure, Panel
from avoidlang.report.drawing.marks import Line
from avoidlang.report.drawing.style import PALETTE, series_style
from avoidlang.report.page import Page, Section, Table


def test_an_axis_takes_in_its_data_and_labels_its_ticks_truly():
    chance = np.random.default_rng(0)
    for _ in range(500):
        values = chance.normal(
            chance.choice([0, 1, -30]), 1, chance.integers(1, 4)
        ) * 10.0 ** chance.integers(-7, 9)
        log = chance.random() < 0.3
        values = np.abs(values) if log else values
        low, high, ticks = span(Axis(log=log), values, chance.uniform(3, 12))
        assert low <= values.min() <= values.max() <= high
        assert 2 <= len(ticks) == len({label for _, label in ticks}) <= 15
        for place, label in ticks:
            assert float(label.replace("−", "-").replace(",", "")) == pytest.approx(
                place, rel=1e-6, abs=1e-20
            )


def test_no_two_series_differ_in_hue_alone():
    styles = [series_style(level, 5, variant=variant) for level in range(5) for variant in range(2)]
    assert len({(style.shape, style.hollow) for style in styles}) == len(styles)
    assert all(a.colour != b.colour for a, b in combinations(styles[::2], 2))
    assert {style.colour for style in styles} <= set(PALETTE)


def test_a_run_of_colours_gets_steadily_lighter():
    colours = [series_style(level, 12, ordered=True).colour for level in range(12)]
    lightness = [np.dot(list(bytes.fromhex(colour[1:])), (0.3, 0.59, 0.11)) for colour in colours]
    assert (np.diff(lightness) > 0).all()


def test_text_stays_text_everywhere():
    text = "\"><x-y a='1'>&\x01"
    axis = Axis(text, stretches=[Stretch(0, 1, text, text, text)])
    panel = Panel([Line([0, 1], [0, 1], label=text)], axis, Axis(text, [text]), text)
    figure = Figure(text, text, text, [panel], key=[(text, series_style(0))], key_title=text)
    html = Page(text, [text], [Section(text, [figure, Table([text], [[text]], text, text)])]).html()
    assert "<x-y" not in html
    assert text.replace("\x01", "�") in ElementTree.fromstring(figure.svg).itertext()


@pytest.mark.parametrize("y", [[], [np.nan, np.nan], [3, 3], [np.inf, 1], [1e-300, 2e-300], [-1e300, 1e300]])
def test_awkward_values_still_give_a_drawing(y):
    svg = Figure("f", "F", "", [Panel([Line(range(len(y)), y)])]).svg
    ElementTree.fromstring(svg)
    assert "nan" not in svg
    assert "inf" not in svg
