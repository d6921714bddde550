"""Running every point of a sweep, with one seed and one compiled protocol."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from avoidlang.analysis.arrays import Floats
from avoidlang.analysis.journal import open_journal
from avoidlang.analysis.pieces import subjects_per_piece, tables_by_batch
from avoidlang.analysis.sweeps.grid import ORIGIN, Grid, Point
from avoidlang.analysis.sweeps.summary import Summariser
from avoidlang.analysis.sweeps.tables import Sweep
from avoidlang.analysis.workers import Parcel, Progress, as_finished
from avoidlang.engine.simulation import Simulation
from avoidlang.protocol.model import Protocol
from avoidlang.protocol.overrides import read_overrides
from avoidlang.syntax.diagnostics import InputError

_summariser = lru_cache(maxsize=8)(Summariser)


def run_sweep(
    protocol: Protocol,
    grid: Grid,
    measures: Sequence[str] = (),
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    journal: Path | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """`progress` is told how many pieces are done, first of all those found in the `journal`."""
    summariser = _summariser(protocol, tuple(dict.fromkeys(measures)))
    groups = len(summariser.groups)
    summariser.curves  # noqa: B018  (a bad measure is refused before any work)
    # A point's subjects are split into pieces, so that one large point also uses every worker.
    splits = [_split(protocol, grid.point(point)) for point in range(len(grid))]
    with open_journal(journal) as kept:
        saved = kept.read()
        waiting = [
            (point, positions)
            for point, split in enumerate(splits)
            for positions in split
            if str(point) not in saved and _name(point, positions) not in saved
        ]
        left, total = Counter(point for point, _ in waiting), sum(map(len, splits))
        report = progress or (lambda *_: None)
        report(total - len(waiting), total)
        work = partial(_run_piece, Parcel(protocol), summariser.asked)
        pieces = [(grid.point(point), positions) for point, positions in waiting]
        for done, (index, values) in enumerate(as_finished(work, pieces, jobs=jobs, cluster=cluster), 1):
            point, positions = waiting[index]
            saved[name := _name(point, positions)] = values.tobytes()
            left[point] -= 1
            if not left[point]:
                names = [_name(point, own) for own in splits[point]]
                rows = [np.frombuffer(saved.pop(own)).reshape(len(values), groups, -1) for own in names]
                extra = read_overrides(protocol, grid.point(point), ORIGIN)
                saved[str(point)] = summariser.of_point(np.concatenate(rows, axis=2), extra).tobytes()
                kept.write(str(point), saved[str(point)], replacing=names)
            else:
                kept.write(name, saved[name])
            report(total - len(waiting) + done, total)
    return Sweep(summariser, grid, np.array([np.frombuffer(saved[str(point)]) for point in range(len(grid))]))


def _name(point: int, positions: range) -> str:
    return f"{point} from {positions.start}"


@contextmanager
def _naming(point: Point) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        where = ", ".join(f"{name} = {value}" for name, value in point.items())
        raise InputError(*(replace(d, cause=f"{d.cause} (at {where})") for d in error.diagnostics)) from None


def _split(protocol: Protocol, point: Point) -> list[range]:
    with _naming(point):
        size = subjects_per_piece(protocol, read_overrides(protocol, point, ORIGIN))
    return [range(protocol.subjects)[first : first + size] for first in range(0, protocol.subjects, size)]


def _run_piece(parcel: Parcel, measures: tuple[str, ...], piece: tuple[Point, range]) -> Floats:
    """[row, group, position]"""
    (point, positions), protocol = piece, parcel.protocol
    summariser = _summariser(protocol, measures)
    with _naming(point):
        simulation = Simulation(protocol, read_overrides(protocol, point, ORIGIN))
        rows = [summariser.of_subjects(*batch) for batch in tables_by_batch(simulation, positions)]
    joined = np.concatenate(rows, axis=1)
    return joined.reshape(len(joined), simulation.groups, len(positions))
