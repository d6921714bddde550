"""What one subject did, in the form that the filter follows."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from avoidlang.engine import events
from avoidlang.engine.fitting.records import Observed
from avoidlang.engine.workspace import Array
from avoidlang.protocol.model import Cell


@dataclass(frozen=True, eq=False)
class Course:
    """A row for each trial, or else a tape of events for each phase."""

    name: str
    cell: Cell
    lines: NDArray[np.int64]  # the file's row for each trial or event
    observed: Array = field(default_factory=lambda: np.zeros(0, Observed.dtype))
    counts: Array = field(default_factory=lambda: np.zeros((0, 0), np.int64))
    tape: Array | None = None
    tape_bounds: Array | None = None
    drawn: dict[str, float] = field(default_factory=dict)  # its own values of what the protocol draws
    labels: dict[str, str] = field(default_factory=dict)

    @property
    def choices(self) -> int:
        """The trials observed, or the steps of the tape."""
        if self.tape is None:
            return len(self.observed)
        ends = self.tape[self.tape["kind"] == events.SESSION_END]
        return int(ends["now"].sum())
