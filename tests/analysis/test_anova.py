"""The ANOVA and its follow-ups against R (see afex/make.R) and against closed forms."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest

from avoidlang.analysis.statistics import apa
from avoidlang.analysis.statistics.anova import mixed_anova, why_undefined
from avoidlang.analysis.statistics.follow_ups import follow_up
from avoidlang.analysis.statistics.repeated_measures import arrange

AFEX = Path(__file__).parent / "afex"
EXPECTED = pl.read_csv(AFEX / "anova.csv")


def laid_out(table):
    between = [name for name in "abc" if name in table.columns]
    return arrange(table, ["y"], between, [name for name in "uv" if name in table.columns])


def analyse(table):
    return mixed_anova(*laid_out(table))


@pytest.mark.parametrize("design", EXPECTED["design"].unique(maintain_order=True))
def test_agrees_with_afex_whatever_the_order_of_rows(design):
    tests = analyse(pl.read_csv(AFEX / f"{design}.csv").sample(fraction=1, shuffle=True, seed=1))
    expected = EXPECTED.filter(design=design)
    names = [":".join(effect) for effect in tests.effects]
    assert sorted(names) == sorted(expected["effect"])
    order = [names.index(name) for name in expected["effect"]]
    for column in ("df1", "df2", "F", "p", "partial_eta_squared"):
        np.testing.assert_allclose(getattr(tests, column)[0, order], expected[column], rtol=1e-9)
    np.testing.assert_allclose(np.nan_to_num(tests.epsilon[0, order], nan=1), expected["epsilon"], rtol=1e-9)


@pytest.mark.parametrize(("compared", "at"), [("a", "b"), ("b", "u"), ("u", "a")])
def test_follow_ups_agree_with_r(compared, at):
    arranged, values = laid_out(pl.read_csv(AFEX / "unbalanced.csv"))
    found = follow_up(arranged, values[0], tuple(sorted((compared, at))), compared)
    expected = pl.read_csv(AFEX / "followups.csv").filter(compared=compared)
    assert [(f.at, f.first, f.second) for f in found] == [
        (level, first, second) for level, first, second in expected["level", "first", "second"].rows()
    ]
    np.testing.assert_allclose([(f.df, f.t, f.p) for f in found], expected["df", "t", "p"], rtol=1e-9)


def test_data_sets_tested_together_do_not_affect_each_other():
    arranged, values = laid_out(pl.read_csv(AFEX / "full_unbalanced.csv"))
    many = np.random.default_rng(0).normal(size=(3, *values.shape[1:]))
    many[1, 4, 0, 0] = np.nan
    many[2] = 1
    together = mixed_anova(arranged, many)
    for i in range(3):
        np.testing.assert_allclose(together.p[i], mixed_anova(arranged, many[i : i + 1]).p[0])


def test_epsilon_with_more_sessions_than_subjects_follows_box():
    y = np.random.default_rng(0).normal(size=(4, 30)).cumsum(axis=1)
    subject, u = np.indices(y.shape)
    tests = analyse(pl.DataFrame({"subject": subject.ravel(), "u": u.ravel(), "y": y.ravel()}))
    centring = np.eye(30) - 1 / 30
    eigenvalues = np.linalg.eigvalsh(centring @ np.cov(y.T) @ centring)
    assert tests.epsilon[0, 0] == pytest.approx(eigenvalues.sum() ** 2 / (29 * (eigenvalues**2).sum()))


def test_the_scale_of_a_measure_changes_nothing():
    table = pl.read_csv(AFEX / "unbalanced.csv")
    for rescaled in (pl.col("y") * 1e-12, pl.col("y") + 1e6):
        np.testing.assert_allclose(analyse(table.with_columns(rescaled)).F, analyse(table).F, rtol=1e-6)


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ({"a": ["x", "y"], "y": [1, 2]}, "only one subject in each group"),
        ({"subject": [1, 1], "u": [1, 2], "y": [1, 2]}, "only one subject"),
        ({"a": ["x"] * 3 + ["y"] * 3, "y": [0.1] * 3 + [0.7] * 3}, "no variation"),
        ({"a": ["x", "x", "y", "y"], "y": [0, 0, 0, 0]}, "no variation"),
        ({"a": ["x", "x", "y", "y"], "y": [1, 2, None, None]}, "group (y) has"),
        ({"a": list("xxxxyy"), "b": list("ppqqpp"), "y": [1, 2, 3, 5, 8, 9]}, "group (y, q) has"),
        ({"subject": [1, 1, 2, 2], "u": [1, 2, 1, 2], "y": [1, None, None, 2]}, "no subject has a value"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_undefined_tests_are_said_in_words(columns, reason):
    arranged, values = laid_out(pl.DataFrame({"subject": range(len(columns["y"]))} | columns))
    tests = mixed_anova(arranged, values)
    assert np.isnan([tests.F, tests.p, tests.partial_eta_squared]).all()
    assert reason in why_undefined(arranged, tests.group_sizes[0])


def test_one_group_in_one_condition_has_no_effects():
    assert analyse(pl.DataFrame({"subject": [1, 2], "a": "x", "y": [1, 2]})).effects == ()


def test_apa_style():
    assert apa.f_test(3.906, 140.6, 19.589, 1e-12, 0.3524) == "F(3.91, 140.60) = 19.59, p < .001, ηp² = .352"
    assert apa.t_test(18, -3.044, 0.00698, -1.361) == "t(18) = −3.04, p = .007, d = −1.36"
    assert apa.t_test(100, -0.001, 1.0, 0.0) == "t(100) = 0.00, p > .999, d = 0.00"
    assert apa.mean_and_error(0.85123, 0.00412) == "0.8512 ± 0.0041"
    assert apa.mean_and_error(1234.5, 120) == "1234 ± 120"
    assert apa.mean_and_error(0.95, 0) == "0.95"
