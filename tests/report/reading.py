"""Reading a report back as its reader would, from the drawing alone."""

import re
from xml.etree import ElementTree

import numpy as np

from avoidlang.engine import events
from avoidlang.engine.simulation import Simulation
from avoidlang.loading.protocols import load, load_text
from avoidlang.results.tables import simulate

SVG = "{http://www.w3.org/2000/svg}"


def result_of(protocol, noted=False, **overrides):
    """A library name, or the text of a protocol."""
    loaded = (load_text if "\n" in protocol else load)(protocol, **overrides)
    return simulate(Simulation(loaded, detail=events.BEHAVIOUR if noted else events.NOTHING))


def figure(page, title):
    return next(own for own in page.figures if own.title == title)


def marks(panel, kind, label=None):
    return [mark for mark in panel.marks if type(mark) is kind and label in (None, mark.label)]


def measured_off_the_axis(drawing, label):
    """The heights of a series' lines in the first panel, by a ruler laid along the labelled ticks."""
    panel = next(g for g in ElementTree.fromstring(drawing.svg).iter(f"{SVG}g") if g.get("transform"))
    axis = next(p.get("d") for p in panel.iter(f"{SVG}path") if p.get("d").startswith("M0 0V"))
    places = [float(y) for y in re.findall(r"M0 ([\d.]+)h-4", axis)]
    labels = [t.text for t in panel.iter(f"{SVG}text") if t.get("x") == "-7"]
    ruler = np.polyfit(places, [float(text.replace("−", "-").replace(",", "")) for text in labels], 1)
    groups = (g for g in panel.iter(f"{SVG}g") if g.get("data-series") == label)
    lines = [p.get("d") for g in groups for p in g.iter(f"{SVG}path") if p.get("stroke-width")]
    return np.polyval(ruler, [float(n) for d in lines for n in re.findall(r"[\d.]+", d)[1::2]])


LONG_NAMES = """
avoidlang: 1
stimuli: {high_pitched_warning_tone_from_above: , footshock: {value: -4}}
responses: [turn_left]
trials:
  choice:
    waiting_in_the_closed_start_box: {after 1 s: go to warning_period_before_the_shock}
    warning_period_before_the_shock:
      show: high_pitched_warning_tone_from_above
      on turn_left: go to resting_in_the_goal_box
      after 10 s: deliver footshock, go to punished_for_taking_the_wrong_arm
    punished_for_taking_the_wrong_arm: {after 1 s: go to resting_in_the_goal_box}
    resting_in_the_goal_box: {after 10 min: end}
phases: {training: {run: 2 trials of choice}}
learner: {model: scripted}
"""
