"""A sweep or a power analysis at a glance."""

from itertools import groupby

import numpy as np
from rich.table import Table

from avoidlang.analysis.power.assumptions import ALL_ALIKE
from avoidlang.analysis.power.tables import TARGETS, Power
from avoidlang.analysis.statistics import apa
from avoidlang.analysis.sweeps.tables import Sweep
from avoidlang.cli.terminal import out, plain_table
from avoidlang.report.drawing.lettering import number
from avoidlang.report.sweep import curves_by_measure
from avoidlang.syntax.diagnostics import printable

_MOST_ROWS = 24


def show_sweep(sweep: Sweep) -> None:
    protocol, grid = sweep.protocol, sweep.grid
    out.print(
        f"{len(grid):,} points, {protocol.subjects:,} subjects a group, seed {protocol.seed}", style="dim"
    )
    _show_means(sweep)
    if protocol.claims:
        table = plain_table(["points at which the claim"], ["holds", "is undecided", "fails"])
        for claim, verdicts in zip(protocol.claims, sweep.verdicts.T, strict=True):
            table.add_row(
                printable(claim.sentence), *(f"{(verdicts == code).sum():,}" for code in (1, 0, -1))
            )
        out.print()
        out.print(table)


def _show_means(sweep: Sweep) -> None:
    """The leading measure: at every point if there is room, and otherwise its extremes."""
    if not (measures := curves_by_measure(sweep)):
        return
    measure, shown = next(iter(measures.items()))
    out.print("\n" + printable(measure), style="bold")
    for with_errors in (True, False) if len(sweep.grid) <= _MOST_ROWS else ():
        table = _every_point(sweep, shown, with_errors)
        if out.measure(table, options=out.options.update_width(2 * out.width)).maximum <= out.width:
            out.print(table)
            return
    out.print(printable(f"at: {', '.join(axis.name for axis in sweep.grid.axes)}"), style="dim")
    out.print(_extremes(sweep, shown[:_MOST_ROWS]))


def _every_point(sweep: Sweep, shown: list[int], with_errors: bool) -> Table:
    titles = [sweep.summariser.curves[n].title().replace(", ", "\n") or "mean" for n in shown]
    table = plain_table([axis.name for axis in sweep.grid.axes], titles)
    for point, numbers in enumerate(sweep.curve_numbers[:, shown, :2]):
        means = (apa.mean_and_error(mean, error) if with_errors else number(mean) for mean, error in numbers)
        table.add_row(*map(printable, sweep.grid.point(point).values()), *means)
    return table


def _extremes(sweep: Sweep, shown: list[int]) -> Table:
    table = plain_table([""], ["lowest", "at", "highest", "at"])
    for n in shown:
        means, cells = sweep.curve_numbers[:, n, 0], []
        for point in (int(np.nanargmin(means)), int(np.nanargmax(means))):
            cells += [number(means[point]), printable(", ".join(sweep.grid.point(point).values()))]
        table.add_row(printable(sweep.summariser.curves[n].title()), *cells)
    return table


def show_power(power: Power) -> None:
    plan, own = power.plan, power.protocol.subjects
    out.print(
        f"{plan.experiments:,} experiments, alpha {plan.alpha:g}, seed {power.protocol.seed}", style="dim"
    )
    middle = plan.sizes.index(own) if own in plan.sizes[1:-1] else len(plan.sizes) // 2
    columns = sorted({0, middle, len(plan.sizes) - 1})
    headings = [*(f"n = {plan.sizes[n]:,}" for n in columns), *(f"n for {target:.0%}" for target in TARGETS)]
    for topic, questions in groupby(power.questions, lambda question: question.topic):
        table = plain_table([topic], headings)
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
