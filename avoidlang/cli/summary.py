"""A run at a glance: each group's learning curve in each phase."""

import polars as pl
from rich.table import Table

from avoidlang.analysis.statistics.design import measures_of
from avoidlang.cli.terminal import out
from avoidlang.protocol.model import Protocol
from avoidlang.results.tables import Tables, measure_column
from avoidlang.syntax.diagnostics import printable

_BARS = "▁▂▃▄▅▆▇█"
_POINTS = 20
_MOST_GROUPS = 24


class Summary:
    """Is shown each part of a result, and keeps the sums of its first measure."""

    def __init__(self, protocol: Protocol) -> None:
        self.protocol, self.groups = protocol, protocol.cells[-1].group + 1
        self.measure = next(iter(measures_of(protocol)), None) if self.groups <= _MOST_GROUPS else None
        self.keys = [*(factor.name for factor in protocol.factors), "phase"]
        self.sums: dict[str, pl.DataFrame] = {}

    def add(self, part: Tables) -> None:
        if self.measure is None:
            return
        single = part.sessions.group_by("phase").agg(pl.max("session")).filter(session=1)["phase"]
        by_trial = part.trials.lazy().filter(pl.col("phase").is_in(single.implode()))
        for axis, rows in (("session", part.sessions.lazy()), ("phase_trial", by_trial)):
            value = measure_column(self.protocol, self.measure, per_trial=axis != "session")
            grouped = rows.group_by(*self.keys, pl.col(axis).alias("@point"))
            sums = grouped.agg(value.sum().alias("@sum"), value.count().alias("@n")).collect()
            if axis in self.sums:
                sums = pl.concat([self.sums[axis], sums]).group_by(*self.keys, "@point").sum()
            self.sums[axis] = sums

    def show(self) -> None:
        protocol, count = self.protocol, f"{self.protocol.subjects:,}"
        out.print(printable(protocol.title), style="bold")
        size = (
            f"{self.groups} groups of {count}"
            if self.groups > 1
            else f"{count} subject{'s' * (count != '1')}"
        )
        out.print(f"{size}, learner {', '.join(protocol.models)}, seed {protocol.seed}", style="dim")
        if self.measure and len(curves := self._curves()):
            out.print(_table(protocol, self.measure, curves))

    def _curves(self) -> pl.DataFrame:
        """The mean at each point of each phase: by trial where a phase is one session, and otherwise by session."""
        sessions, trials = (sums.filter(pl.col("@n") > 0) for sums in self.sums.values())
        trials = trials.join(sessions.filter(pl.col("@point") > 1), on="phase", how="anti")
        points = pl.concat([trials, sessions.join(trials, on="phase", how="anti")])
        last = pl.max("@point").over("phase").cast(pl.Int64)
        binned = points.with_columns(
            ((pl.col("@point") - 1) * pl.min_horizontal(last, _POINTS) // last).alias("@point")
        )
        means = binned.group_by(*self.keys, "@point").agg((pl.sum("@sum") / pl.sum("@n")).alias("@mean"))
        return means.sort(*self.keys, "@point").group_by(self.keys, maintain_order=True).agg("@mean")


def _table(protocol: Protocol, measure: str, curves: pl.DataFrame) -> Table:
    values = [value for curve in curves["@mean"] for value in curve]
    low, high = (0.0, 1.0) if measure in protocol.outcomes else (min(0.0, *values), max(0.0, *values))
    bars = _BARS if out.encoding.startswith("utf") else "_.-~=+*#"
    table = Table(box=None, padding=(0, 1), pad_edge=False, header_style="dim")
    for heading in (*curves.columns[:-1], f"{measure} ({low:.3g} to {high:.3g})"):
        table.add_column(heading)
    table.add_column("start", justify="right")
    table.add_column("end", justify="right")
    before: list[str] = []
    for *levels, phase, curve in curves.iter_rows():
        line = "".join(
            bars[min(int((value - low) / (high - low or 1) * len(bars)), len(bars) - 1)] for value in curve
        )
        shown = [printable(level) if levels != before else "" for level in levels]
        table.add_row(*shown, phase, line, f"{curve[0]:.2f}", f"{curve[-1]:.2f}")
        before = levels
    return table
