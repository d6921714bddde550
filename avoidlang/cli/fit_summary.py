"""A fit at a glance."""

from collections.abc import Iterable

from avoidlang.cli.terminal import say, show_table
from avoidlang.fitting.diagnostics.recovery import summarise
from avoidlang.fitting.diagnostics.variation import open_spreads
from avoidlang.fitting.fit import Fit
from avoidlang.report.fit import four_figures, with_error

_MOST_ROWS, _MOST_NOTES = 24, 30


def show_fit(fit: Fit) -> None:
    say(fit.description, "bold")
    _say_each(fit.notes[:_MOST_NOTES], "dim")
    if len(fit.notes) > _MOST_NOTES:
        say(f"… and {len(fit.notes) - _MOST_NOTES:,} more notes on the data in run.json", "dim")
    say(f"Method: {fit.method}.", "dim")
    estimates = [
        (*names, four_figures(estimate), f"{four_figures(lower)} to {four_figures(upper)}")
        for *names, estimate, lower, upper in fit.estimates.iter_rows()
    ]
    show_table([*fit.by, "setting"], ["estimate", "95% interval"], estimates[:_MOST_ROWS])
    if len(estimates) > _MOST_ROWS:
        say(f"… and {len(estimates) - _MOST_ROWS:,} more in fit.csv", "dim")
    _say_each(fit.cautions, "yellow")
    if fit.agrees:
        say(fit.agreement, "dim")
    learners = [
        (learner, str(free), with_error(height, se), f"{aic:.1f}", f"{bic:.1f}")
        for learner, free, _, height, se, aic, bic, _ in fit.comparison.iter_rows()
    ]
    show_table(["learner"], ["free", "log-likelihood", "AIC", "BIC"], learners)
    _say_each([*fit.ruled_out, *fit.rival_cautions], "yellow")
    _say_each(open_spreads(fit.variation)[:_MOST_NOTES], "dim")
    if not fit.repeats:
        _say_each(["", "To see how well data like these give back known settings, add --recover 5."], "dim")
    if recovered := summarise(fit.recovery):
        _say_each(["", "Recovery from data simulated at the estimates:"], "dim")
        _say_each((f"  {line}" for line in recovered), "dim")


def _say_each(lines: Iterable[str], style: str) -> None:
    for line in lines:
        say(line, style)
