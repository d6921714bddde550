"""A fit at a glance."""

from collections.abc import Iterable, Sequence

from avoidlang.analysis.fitting.fit import Fit
from avoidlang.analysis.fitting.recovery import summarise
from avoidlang.analysis.fitting.variation import open_spreads
from avoidlang.cli.terminal import out, plain_table
from avoidlang.syntax.diagnostics import printable

_MOST_ROWS, _MOST_NOTES = 24, 30


def show_fit(fit: Fit) -> None:
    _say([fit.description], "bold")
    _say(fit.notes[:_MOST_NOTES], "dim")
    if len(fit.notes) > _MOST_NOTES:
        _say([f"… and {len(fit.notes) - _MOST_NOTES:,} more notes on the data in run.json"], "dim")
    _say([f"Method: {fit.method}."], "dim")
    estimates = fit.estimates
    rows = [
        (*row[:-3], _number(row[-3]), f"{_number(row[-2])} to {_number(row[-1])}")
        for row in estimates.iter_rows()
    ]
    _table([*fit.by, "setting"], ["estimate", "95% interval"], rows[:_MOST_ROWS])
    if len(rows) > _MOST_ROWS:
        _say([f"… and {len(rows) - _MOST_ROWS:,} more in fit.csv"], "dim")
    _say(fit.cautions, "yellow")
    _say([fit.agreement] * fit.agrees, "dim")
    rows = [
        (learner, str(free), f"{height:.2f}" + f" ± {se:.2f}" * (se > 0), f"{aic:.1f}", f"{bic:.1f}")
        for learner, free, _, height, se, aic, bic, _ in fit.comparison.iter_rows()
    ]
    _table(["learner"], ["free", "log-likelihood", "AIC", "BIC"], rows)
    _say([*fit.ruled_out, *fit.rival_cautions], "yellow")
    _say(open_spreads(fit.variation)[:_MOST_NOTES], "dim")
    if not fit.repeats:
        _say(["", "To see how well data like these give back known settings, add --recover 5."], "dim")
    if recovered := summarise(fit.recovery):
        _say(
            ["", "Recovery from data simulated at the estimates:", *(f"  {line}" for line in recovered)],
            "dim",
        )


def _number(value: float) -> str:
    return f"{value:#.4g}".rstrip(".")


def _say(lines: Iterable[str], style: str) -> None:
    for line in lines:
        out.print(printable(line), style=style, soft_wrap=True)


def _table(left: Sequence[str], right: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = plain_table(left, right)
    for row in rows:
        table.add_row(*map(printable, row))
    out.print()
    out.print(table)
