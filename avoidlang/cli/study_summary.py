"""A sweep or a power analysis at a glance."""

from itertools import groupby

import numpy as np
from rich.table import Table

from avoidlang.analysis.power.assumptions import ALL_ALIKE
from avoidlang.analysis.power.tables import TARGETS, Power
from avoidlang.analysis.statistics import apa
from avoidlang.analysis.sweeps.tables import Sweep
from avoidlang.cli.terminal import out
from avoidlang.syntax.diagnostics import printable

_MOST_ROWS = 24
_MOST_COLUMNS = 4


def _table(left: list[str], right: list[str]) -> Table:
    table = Table(box=None, padding=(0, 1), pad_edge=False, header_style="dim")
    for heading in left:
        table.add_column(printable(heading), overflow="fold")
    for heading in right:
        table.add_column(printable(heading), justify="right")
    return table


def show_sweep(sweep: Sweep) -> None:
    protocol, grid = sweep.protocol, sweep.grid
    out.print(
        f"{len(grid):,} points, {protocol.subjects:,} subjects a group, seed {protocol.seed}", style="dim"
    )
    _show_means(sweep)
    if protocol.claims:
        table = _table(["points at which the claim"], ["holds", "is undecided", "fails"])
        for claim, verdicts in zip(protocol.claims, sweep.verdicts.T, strict=True):
            table.add_row(
                printable(claim.sentence), *(f"{(verdicts == code).sum():,}" for code in (1, 0, -1))
            )
        out.print()
        out.print(table)


def _show_means(sweep: Sweep) -> None:
    """The first measure: at every point if they are few, and otherwise its extremes."""
    curves, numbers, grid = sweep.summariser.curves, sweep.curve_numbers, sweep.grid
    known = [n for n in range(len(curves)) if np.isfinite(numbers[:, n, 0]).any()]
    if not (shown := [n for n in known if curves[n].measure == curves[known[0]].measure]):
        return
    out.print("\n" + printable(curves[shown[0]].measure), style="bold")
    names = [axis.name for axis in grid.axes]
    if len(grid) <= _MOST_ROWS and len(shown) <= _MOST_COLUMNS:
        table = _table(names, [curves[n].title() or "mean" for n in shown])
        for point in range(len(grid)):
            means = (apa.mean_and_error(*numbers[point, n, :2]) for n in shown)
            table.add_row(*map(printable, grid.point(point).values()), *means)
    else:
        table = _table([""], ["lowest", "at", "highest", "at"])
        for n in shown[:_MOST_ROWS]:
            cells = []
            for point in (int(np.nanargmin(numbers[:, n, 0])), int(np.nanargmax(numbers[:, n, 0]))):
                cells += [f"{numbers[point, n, 0]:.3g}", printable(", ".join(grid.point(point).values()))]
            table.add_row(printable(curves[n].title()), *cells)
        out.print(printable(f"at: {', '.join(names)}"), style="dim")
    out.print(table)


def show_power(power: Power) -> None:
    plan, own = power.plan, power.protocol.subjects
    out.print(
        f"{plan.experiments:,} experiments, alpha {plan.alpha:g}, seed {power.protocol.seed}", style="dim"
    )
    middle = plan.sizes.index(own) if own in plan.sizes[1:-1] else len(plan.sizes) // 2
    columns = sorted({0, middle, len(plan.sizes) - 1})
    headings = [*(f"n = {plan.sizes[n]:,}" for n in columns), *(f"n for {target:.0%}" for target in TARGETS)]
    for topic, questions in groupby(power.questions, lambda question: question.topic):
        table = _table([topic], headings)
        for question in questions:
            shares = (f"{question.shares[n]:.0%}" for n in columns)
            table.add_row(
                printable(question.label), *shares, *(question.size_in_words(t, plan) for t in TARGETS)
            )
        out.print()
        out.print(table)
    out.print()
    if power.variation.is_empty():
        out.print(
            ALL_ALIKE if power.fit else f"{ALL_ALIKE} `--fit DIR` takes their variation from your data."
        )
    else:
        out.print(
            printable(f"Subjects vary as in {f'the fit in {power.fit}' if power.fit else 'the protocol'}:")
        )
    for name, group, mean, sd, unit in power.variation.head(_MOST_ROWS).iter_rows():
        where = "" if group == "all" else f" ({group})"
        out.print(printable(f"  {name}{where}: mean {mean:.3g}, SD {sd:.2g} {unit}".rstrip()))
