"""One candidate, fitted to each unit of the data."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from avoidlang.analysis.fitting.candidates import Candidate
from avoidlang.analysis.fitting.courses import Evidence
from avoidlang.analysis.fitting.data.cells import match_name
from avoidlang.analysis.fitting.errors import FitError
from avoidlang.analysis.fitting.estimation.estimate import information_criteria
from avoidlang.analysis.fitting.units import UnitFit
from avoidlang.engine.fitting.course import Course
from avoidlang.engine.simulation import Simulation
from avoidlang.results.tables import Tables, tabulate
from avoidlang.syntax.diagnostics import suggest

Units = dict[tuple[str, ...], list[Course]]  # by their levels of the columns that they are split by
_OUR_COLUMNS = ("learner", "parameter", "estimate", "lower", "upper", "repeat", "true", "mean", "sd", "draw")
_BATCH = 50_000  # trials, or steps of a tape, that are simulated at once
_MOST_NAMED = 4  # units whose cautions are given one by one
ROUGH = 3.0  # a standard deviation of the filter's log-likelihood that blurs the intervals


def split(candidate: Candidate, evidence: Evidence, wanted: Sequence[str]) -> tuple[tuple[str, ...], Units]:
    """`wanted` holds `subject`, `group` for all the factors, or columns that are constant for each subject."""
    known = ["subject", *dict.fromkeys(name for course in evidence.courses for name in course.labels)]
    by: list[str] = []
    for text in wanted:
        if name := match_name(text, known):
            by.append(name)
        elif text == "group" and (factors := [f.name for f in candidate.protocol.factors if f.name in known]):
            by += factors
        elif text != "pooled":
            cause = f"the data have no column `{text}` with one value for each subject"
            raise FitError(cause, suggest(text, known), evidence.sheet.file)
    by = list(dict.fromkeys(by))
    if taken := [name for name in by if name in _OUR_COLUMNS]:
        cause = f"a fit's own tables have a column `{taken[0]}`, so it cannot be split by one of that name"
        raise FitError(cause, "Rename the column in the data.", evidence.sheet.file)
    units: Units = defaultdict(list)
    for course in evidence.courses:
        labels = course.labels | {"subject": course.name}
        if lacking := [name for name in by if name not in labels]:
            cause = f"subject {course.name} does not have one `{lacking[0]}`"
            raise evidence.sheet.error(int(course.lines[0]), cause, "Give all its rows the same one.")
        units[tuple(labels[name] for name in by)].append(course)
    return tuple(by), dict(units)


@dataclass(frozen=True)
class Fitted:
    candidate: Candidate
    evidence: Evidence
    by: tuple[str, ...]
    units: Units
    fits: list[UnitFit]  # one for each unit

    @property
    def log_likelihood(self) -> float:
        return sum(fit.estimate.log_likelihood for fit in self.fits)

    @property
    def log_likelihood_se(self) -> float:
        return math.hypot(*(fit.estimate.log_likelihood_se for fit in self.fits))

    @property
    def observations(self) -> int:
        return sum(course.choices for course in self.evidence.courses)

    @property
    def size(self) -> int:
        """How many numbers were estimated."""
        return len(self.candidate.free) * len(self.fits)

    @property
    def criteria(self) -> tuple[float, float]:
        return information_criteria(self.log_likelihood, self.size, self.observations)

    @property
    def method(self) -> str:
        return max(self.fits, key=lambda fit: fit.particles).method

    @property
    def cautions(self) -> list[str]:
        """Plain statements of what the data leave open."""
        found = []
        open_for = Counter(i.name for fit in self.fits for i in fit.estimate.intervals if i.caution)
        if len(self.fits) > _MOST_NAMED:
            found += [
                f"The data do not identify {name}, or limit it on one side only, in {count} of the "
                f"{len(self.fits)} fits. Fewer free settings, or pooling, would help."
                for name, count in open_for.items()
            ]
        else:
            for unit, fit in zip(self.units, self.fits, strict=True):
                whose = f"{', '.join(unit)}: " if unit else ""
                found += [whose + interval.caution for interval in fit.estimate.intervals if interval.caution]
        noise = max(fit.estimate.noise for fit in self.fits)
        if noise > ROUGH:
            found.append(
                f"The particle filter's log-likelihood varies by about {noise:.0f} from pass to pass, so these "
                "estimates are rough and their intervals may be too narrow. More --particles will sharpen them."
            )
        return found

    def simulate(self, unit: int, copies: int, seed: int, detail: int = 0) -> Iterator[tuple[Course, Tables]]:
        """Subjects like a unit's, at its estimates, so many for each. A batch comes with a real one of its cell."""
        extra = self.candidate.bindings(self.fits[unit].estimate.values)
        simulation = Simulation(self.candidate.protocol, extra, seed, subjects=2**20, detail=detail)
        courses = list(self.units.values())[unit]
        for cell, count in Counter(course.cell for course in courses).items():
            like = next(course for course in courses if course.cell == cell)
            positions = np.arange(count * copies) * simulation.protocol.turns + cell.turn
            for batch in np.array_split(
                positions, min(len(positions), len(positions) * like.choices // _BATCH + 1)
            ):
                yield like, tabulate(simulation, [simulation.run_cell(cell, batch, detail)])
