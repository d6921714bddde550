"""The Hill fit against known curves and scipy's least squares, and its interval against its promise."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from report.reading import figure, marks, result_of
from scipy.optimize import curve_fit

from avoidlang.analysis.statistics.dose_response import fit_hill
from avoidlang.report.api import page_of
from avoidlang.report.drawing.marks import Dots
from avoidlang.report.page import Table

DOSES = np.array([0, 0.1, 0.3, 1, 3, 10])


def hill(doses, start, end, ed50, slope):
    return start + (end - start) * doses**slope / (doses**slope + ed50**slope)


@pytest.mark.parametrize("seed", range(5))
def test_the_fit_is_the_least_squares_one(seed):
    chance = np.random.default_rng(seed)
    truth = (0.9, 0.1, chance.uniform(0.4, 2), chance.uniform(0.8, 2))
    means = hill(DOSES, *truth) + chance.normal(0, 0.02, len(DOSES))
    fit = fit_hill(DOSES, means, np.eye(6) * 0.02**2, 11)
    assert_allclose(
        (fit.start, fit.end, fit.ed50, fit.slope),
        curve_fit(hill, DOSES, means, truth)[0],
        rtol=5e-3,
        atol=1e-3,
    )


def test_the_interval_covers_the_truth_about_as_often_as_it_says():
    chance, covered, widths = np.random.default_rng(1), [], []
    for _ in range(60):
        scores = hill(DOSES, 0.9, 0.1, 0.8, 1.3) + chance.normal(0, 0.1, (12, len(DOSES)))
        low, high = fit_hill(
            DOSES, scores.mean(axis=0), np.diag(scores.var(axis=0, ddof=1)) / 12, 11
        ).interval
        covered.append(low < 0.8 < high)
        widths.append(high / low)
    assert np.mean(covered) >= 0.88
    assert np.median(widths) < 2.5


@pytest.mark.parametrize(
    ("means", "df", "why"),
    [
        ([0.5, 0.51, 0.49, 0.5, 0.51, 0.5], 11, "no clear effect"),
        (DOSES, 11, "not levelled off"),
        ([1, 0, 0, 0, 0, 0], 11, "complete at the lowest dose"),
        (hill(DOSES, 1, 0, 1, 1), 0, "one subject"),
    ],
)
def test_no_ed50_is_given_where_the_data_do_not_fix_one(means, df, why):
    fit = fit_hill(DOSES, np.array(means, float), np.eye(6) * 0.03**2, df)
    assert fit.interval is None
    assert why in fit.undetermined


# The subject presses with probability 0.9 × (1 − effect), so the measure's ED50 is the drug's own.
KNOWN = """
avoidlang: 1
parameters: {dose: 0 mg/kg}
stimuli: {food: {value: 1}}
responses: [press]
drugs:
  blocker: {blocks: food, ed50: 0.8 mg/kg, hill: 1.5, lasts: session}
trials:
  probe:
    cue:
      on press: score pressed, end
      after 1 s: score missed, end
phases:
  test:
    run: [give dose of blocker, 200 trials of probe]
learner: {model: scripted, respond: {press: chance(0.9 * (1 - effect(blocker)))}}
design: {subjects: 30}
"""
LEVELS = "3 mg/kg, 0 mg/kg, 300 µg/kg, 1 mg/kg, 10 mg/kg"


@pytest.mark.parametrize(
    "design",
    [{"design.factors.dose": f"[{LEVELS}]"}, {"phases.test.for each": f"dose in {LEVELS}, shuffled"}],
)
def test_the_report_recovers_a_known_ed50_between_and_within_subjects(design):
    result = result_of(KNOWN, set=design)
    page = page_of(result)
    (table,) = (
        b for section in page.sections if section.title == "Drugs" for b in section.blocks if type(b) is Table
    )
    ((ed50, interval, slope, start, end),) = table.rows
    assert_allclose((float(ed50), slope, start, end), (0.8, 1.5, 0.9, 0), atol=0.02, rtol=0.05)
    low, high = map(float, interval.split(" to "))
    assert low < float(ed50) < high < 1.2 * low
    dots = marks(figure(page, "Pressed by dose of blocker in test").panels[0], Dots)[-1]
    assert_allclose(dots.y, result.sessions.group_by("dose").agg(pl.mean("pressed")).sort("dose")["pressed"])
    assert_allclose(np.delete(dots.x, 1), [3, 0.3, 1, 10])
