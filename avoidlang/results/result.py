"""The result of a run."""

from collections.abc import Callable, Iterator
from functools import cached_property, partial

import polars as pl

from avoidlang.engine.simulation import Simulation
from avoidlang.protocol.model import Protocol
from avoidlang.results.tables import Tables, join, tabulate

_KEPT_ROWS = 3_000_000


class Result:
    """`trials`, `sessions` and `events` are polars data frames.

    Work that must fit in memory at any size goes through `parts()`. A result that is too large to keep is
    simulated or read again on each pass, which gives the same rows.
    """

    def __init__(self, protocol: Protocol, source: Callable[[], Iterator[Tables]]) -> None:
        self.protocol, self._source = protocol, source
        self._kept: Tables | None = None

    def parts(self) -> Iterator[Tables]:
        """The tables in order, some whole subjects at a time."""
        if self._kept:
            yield self._kept
            return
        parts, rows = list[Tables](), 0
        for part in self._source():
            rows += part.rows
            parts = [*parts, part] if rows <= _KEPT_ROWS else []
            yield part
        if parts:
            self._kept = join(parts)

    @cached_property
    def tables(self) -> Tables:
        self._kept = join(list(self.parts()))
        return self._kept

    @property
    def trials(self) -> pl.DataFrame:
        return self.tables.trials

    @property
    def sessions(self) -> pl.DataFrame:
        return self.tables.sessions

    @property
    def events(self) -> pl.DataFrame:
        if self.tables.events is None:
            raise AttributeError("This run kept no events. Ask for them with record='events'.")
        return self.tables.events

    def __repr__(self) -> str:
        return f"<Result of {self.protocol.name}: {self.protocol.subjects} subjects a group>"


def simulate(simulation: Simulation, jobs: int | None = None, positions: range | None = None) -> Result:
    """Nothing runs until the tables are asked for. `positions` picks subjects by their place in each group."""
    batches = simulation.batches(positions)
    return Result(simulation.protocol, partial(simulation.map, partial(tabulate, simulation), batches, jobs))
