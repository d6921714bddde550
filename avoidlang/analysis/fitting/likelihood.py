"""The log-likelihood of some subjects' data: exact where they fix the history, and otherwise filtered."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import TypeVar

import numpy as np

from avoidlang.analysis.arrays import Floats, Ints
from avoidlang.analysis.fitting.candidates import Candidate, fixed
from avoidlang.analysis.fitting.estimation.space import Space
from avoidlang.compiler.program import compile_protocol
from avoidlang.engine.fitting.course import Course
from avoidlang.engine.fitting.tracker import Failure, Tracker
from avoidlang.engine.numbers import Numbers, bind
from avoidlang.protocol.model import Cell
from avoidlang.syntax.diagnostics import InputError

T = TypeVar("T")

FEWEST_PARTICLES, PILOT_PARTICLES, MOST_PARTICLES = 4, 16, 2000
WORK = 3_000_000  # steps of all the particles in one pass, beyond which more are used only if asked for
NOISE = 0.7  # the standard deviation of the log-likelihood that the number of particles aims at
_THREADED_STEPS = 10_000  # in a pass, below which threads cost more than they save


class Impossible(Exception):
    """The protocol cannot give a row, whatever the learner."""

    def __init__(self, failure: Failure, certain: bool) -> None:
        super().__init__(failure, certain)
        self.failure, self.certain = failure, certain


def _share_out(courses: Sequence[Course], threads: int) -> list[Ints]:
    """The courses' numbers, in lots that are each of one cell."""
    by_cell: dict[Cell, list[int]] = defaultdict(list)
    for number, course in enumerate(courses):
        by_cell[course.cell].append(number)
    return [share for own in by_cell.values() for share in np.array_split(own, min(threads, len(own)))]


def bind_shares(candidate: Candidate, shares: list[list[Course]], values: Floats) -> list[Numbers]:
    program, extra = compile_protocol(candidate.protocol), candidate.bindings(values)
    bound: dict[Cell, Numbers] = {}
    found = []
    for own in shares:
        if own[0].drawn or own[0].cell not in bound:
            drawn = {
                path: fixed(path, np.array([course.drawn[path] for course in own])) for path in own[0].drawn
            }
            keys = np.zeros(len(own), np.uint64)
            bound[own[0].cell] = bind(program, own[0].cell, extra | drawn, keys, free=frozenset(extra))
        found.append(bound[own[0].cell])
    return found


class Likelihood:
    """Called with the free settings' values, it gives a term for each subject."""

    def __init__(
        self,
        candidate: Candidate,
        courses: Sequence[Course],
        seed: int = 0,
        pool: Executor | None = None,
        threads: int = 1,
    ) -> None:
        self.candidate, self.courses, self._pool = candidate, courses, pool
        self.program = compile_protocol(candidate.protocol)
        self.particles, self.exact = 1, True
        self.on_pass: Callable[[], None] = lambda: None
        self._seeds = itertools.count(seed * 2**32 % 2**63)
        self._shares = _share_out(courses, threads)
        space = Space(candidate.free)
        # A second point well inside the limits, for checks that the first might pass by luck.
        self.start, self.elsewhere = candidate.start, space.values(0.2 + 0.6 * space.start)
        self.trackers = [
            Tracker(self.program, numbers, [courses[n] for n in share])
            for share, numbers in zip(self._shares, self._bind(self.start), strict=True)
        ]
        self.steps = _THREADED_STEPS
        self.fixed = all(self._each(lambda n: self.trackers[n].survey()))
        self._require_possible()
        self.steps = sum(tracker.steps for tracker in self.trackers)
        if self.fixed:
            self._each(lambda n: self.trackers[n].write_histories())

    def _bind(self, values: Floats) -> list[Numbers]:
        return bind_shares(
            self.candidate, [[self.courses[n] for n in share] for share in self._shares], values
        )

    def _each(self, work: Callable[[int], T]) -> list[T]:
        numbers = range(len(self.trackers))
        if self._pool and self.steps * self.particles >= _THREADED_STEPS:
            return list(self._pool.map(work, numbers))
        return [work(number) for number in numbers]

    def _require_possible(self) -> None:
        for tracker, numbers in zip(self.trackers, self._bind(self.start), strict=True):
            failures, certain = tracker.failures(), tracker.certain
            if failures and tracker.branched:
                # The survey tried responses blindly. The learner may find what it did not.
                tracker.terms(numbers, PILOT_PARTICLES, 0)
                again = {failure.course.name for failure in tracker.failures()}
                failures = [failure for failure in failures if failure.course.name in again]
            if failures:
                raise Impossible(failures[0], certain)

    def __call__(self, values: Floats) -> Floats:
        terms, seed = np.full(len(self.courses), -np.inf), next(self._seeds)
        try:
            numbers = self._bind(values)
        except InputError:  # the values put something that depends on them out of its range
            return terms
        found = self._each(lambda n: self.trackers[n].terms(numbers[n], self.particles, seed))
        terms[np.concatenate(self._shares)] = np.concatenate(found)
        self.on_pass()
        return terms

    def choose_particles(self, particles: int | None) -> None:
        """One particle is exact if the history is fixed and the learner's own chance makes no difference."""
        self.exact = self.fixed and all(
            np.allclose(self(v), self(v), 0, 1e-9) for v in (self.start, self.elsewhere)
        )
        self.steps = max(self.steps, sum(tracker.steps for tracker in self.trackers), 1)
        if self.exact:
            return
        self.particles = particles or PILOT_PARTICLES
        if not particles:
            repeats = np.array([self(self.start) for _ in range(3 if len(self.courses) > 8 else 10)])
            variance = repeats.var(axis=0, ddof=1).sum() if np.isfinite(repeats).all() else np.inf
            self.particles = self.particles_for(variance)

    def particles_for(self, variance: float) -> int:
        """How many are wanted and can be afforded, if the present number gives this variance."""
        most = np.clip(WORK // self.steps, PILOT_PARTICLES, MOST_PARTICLES)
        least = FEWEST_PARTICLES if self.steps * PILOT_PARTICLES > WORK else PILOT_PARTICLES
        return int(np.clip(self.particles * variance / NOISE**2, least, most))

    @property
    def method(self) -> str:
        if self.exact:
            return "exact likelihood: the data fix each subject's history"
        hidden = "which other action each subject took" if self.fixed else "responses and intervals"
        return f"particle filter with {self.particles} particles, since the data leave {hidden} unrecorded"

    def first_failure(self) -> Failure | None:
        """What the learner cannot do at its starting values. A fault in the run is raised."""
        self(self.start)
        return next((failure for tracker in self.trackers for failure in tracker.failures()), None)
