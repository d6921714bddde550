"""Some subjects of one cell, with their data, ready to give their log-likelihoods at any numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avoidlang.compiler import layout
from avoidlang.compiler.program import Program
from avoidlang.engine import jit
from avoidlang.engine.chance import key_of, mix
from avoidlang.engine.faults import explain_fault
from avoidlang.engine.fitting import hints
from avoidlang.engine.fitting.course import Course
from avoidlang.engine.fitting.memory import Tracked
from avoidlang.engine.fitting.particles import make_filter
from avoidlang.engine.fitting.records import FOUND, GUIDED, READ, SURVEY, TAPE, WRITE, Filter, Observed
from avoidlang.engine.fitting.walk import TAPE_STEPS
from avoidlang.engine.learners.base import Learner
from avoidlang.engine.native.intrinsics import address_of
from avoidlang.engine.numbers import Numbers
from avoidlang.engine.workspace import Array, Room, Tape, Workspace
from avoidlang.protocol.model import Protocol

SURVEYORS = 12
PATIENCE, PATIENCE_EACH = 5000, 50  # tries at a row before it is given up, and more for each particle
# What no subject changes, or none reads back.
_UNCOPIED = (
    "states",
    "phases",
    "items",
    "gains",
    "starts",
    "code",
    "tally_of",
    "stream_keys",
    "setting_places",
    "nowhere",
)


@dataclass(frozen=True)
class Failure:
    course: Course
    place: int  # among its trials or events
    why: int


class Tracker:
    def __init__(self, program: Program, numbers: Numbers, courses: Sequence[Course]) -> None:
        self.courses, count = courses, len(courses)
        self.mode = GUIDED if courses[0].tape is None else TAPE
        own = replace(numbers, rows=numbers.rows.copy())
        # Rows of results are written and dropped. Only sessions that take no time can pile up.
        room = Room(trials=4, sessions=16, events=0)
        keys, ranks = np.zeros(count, np.uint64), np.zeros(count, np.int64)
        self.space = space = Workspace(program, own, keys, ranks, room, tape=self._tape(program.protocol))
        space.w["gated"] = self.mode != TAPE
        if self.mode == TAPE:
            space.arrays["phases"]["condition"] = layout.ALWAYS  # the tape shows which phases were run
        self._sift = _compile(space.compiled.learner, space.compiled.key)
        self._keys = np.array([key_of(course.name) for course in courses], np.uint64)
        self._f, self._arrays = np.zeros(1, Filter.dtype), dict[str, Array]()
        self._load_data(program)
        self._load_memory()

    def _hold(self, **arrays: Array) -> None:
        self._arrays |= arrays
        for name, array in arrays.items():
            self._f[name] = address_of(array)

    def _tape(self, protocol: Protocol) -> Tape | None:
        tapes = [course.tape for course in self.courses if course.tape is not None]
        if not tapes:
            return None
        self._tape_starts = np.cumsum([0, *map(len, tapes)])
        bounds = (
            np.array([course.tape_bounds for course in self.courses]) + self._tape_starts[:-1, None, None]
        )
        modes = dict.fromkeys(range(len(protocol.phases)), (layout.FOLLOWS, 0))
        return Tape(np.concatenate(tapes), bounds, modes, obey=True)

    def _load_data(self, program: Program) -> None:
        courses, count = self.courses, len(self.courses)
        segments = [
            c.choices // TAPE_STEPS + 1 if self.mode == TAPE else len(c.observed) + 1 for c in courses
        ]
        empty = np.full(1, -1, Observed.dtype)
        self._hold(
            observed=np.concatenate(
                [*(part for course in courses for part in (empty, course.observed)), empty]
            ),
            counts=np.concatenate([np.pad(course.counts, ((1, 0), (0, 0))) for course in courses]),
            bounds=np.cumsum([0, *segments]),
            odds=np.zeros(len(program.protocol.responses) + 1),
            pull=np.zeros(len(program.protocol.responses) + 1),
            terms=np.zeros(count),
            **{name: np.zeros(count, np.int64) for name in ("lived", "failed_at", "failed_why")},
        )
        self._hold(counters=hints.counters(program), finals=hints.finals(program))
        self._f["late_clocks"], self._f["loose_clocks"] = hints.latency_clocks(program)

    def _load_memory(self) -> None:
        space = self.space
        constant = [space.arrays[name] for name in (*_UNCOPIED, "settings")]
        apparatus = [a for a in space.apparatus_state if not any(a is other for other in constant)]
        self._apparatus = Tracked([*apparatus, space.arrays["session_rows"][:2]])
        self._learner = Tracked([space.arrays["settings"], *space.learner_state])
        self._hold(watched=np.concatenate([self._apparatus.watched, self._learner.watched]))
        self._settled = False
        self._blank = [(array, array.copy()) for array in apparatus]

    def _run(self, mode: int, particles: int, seed: int) -> NDArray[np.float64]:
        space, f = self.space, self._f
        f["mode"], f["particles"] = mode, particles
        f["patience"] = 1 if particles == 1 else PATIENCE + PATIENCE_EACH * particles
        self._hold(keys=mix(self._keys ^ mix(np.full(1, seed, np.uint64))), weights=np.zeros(2 * particles))
        copies = mode not in (READ, TAPE) or particles > 1
        # A block can change and change back, as a trace does, so it is watched for closely while others turn up.
        weighs = copies and mode not in (SURVEY, WRITE)
        while True:
            if copies:
                self._warm_up()
            self._clear()
            f["branched"] = f["chancy"] = f["tries"] = f["births"] = f["stopped"] = f["grew"] = 0
            self._arrays["failed_why"][:] = FOUND
            f["wary"], f["n_watched"] = weighs and not self._settled, copies * len(self._arrays["watched"])
            if copies or "regions" not in self._arrays:
                self._lay_out(particles)
            self._sift(space.w, space.arrays["senses"][0], space.arrays["settings"][0], space.mind, f[0])
            self._settled = not f["grew"][0] and (weighs or self._settled)
            if not f["grew"][0]:
                return (
                    np.full(len(self.courses), -np.inf) if space.w["fault"] else self._arrays["terms"].copy()
                )

    def _clear(self) -> None:
        for array, blank in self._blank:
            array[...] = blank

    def _warm_up(self) -> None:
        """Let the learner fill the tables that follow from its settings, which then need no copying."""
        self._clear()
        self.space.w["gated"] = self.space.w["halt"] = 0
        self.space.live()

    def _lay_out(self, particles: int) -> None:
        """Make room for the particles, and mark the state from which changes are watched for."""
        f = self._f
        apparatus, learner = self._apparatus.regions(), self._learner.regions()
        regions = np.array([*apparatus, *learner], np.int64)
        size = int(regions[:, 1].sum())
        f["n_apparatus"], f["n_regions"], f["size"] = len(apparatus), len(regions), size
        self._hold(regions=regions, **{name: np.empty(size, np.uint8) for name in ("before", "blank")})
        self._hold(bank=np.empty(2 * particles * size, np.uint8))
        self._apparatus.mark()
        self._learner.mark()

    def terms(self, numbers: Numbers, particles: int, seed: int) -> NDArray[np.float64]:
        """Each subject's log-likelihood. Its exponential is unbiased, whatever the number of particles."""
        self.space.numbers.rows[...] = numbers.rows
        self.space.arrays["largest_values"][...] = numbers.largest_value
        return self._run(self.mode, particles, seed)

    def survey(self, hasty: bool = False, most_waste: int = 0) -> bool:
        """Whether the data fix every subject's history.

        A `hasty` survey stops as soon as they do not, and one with `most_waste` as soon as it is well past that.
        """
        if self.mode == TAPE:
            return True
        shape = (np.diff(self._arrays["bounds"]).max(), SURVEYORS)
        self._hold(seeds=np.zeros(shape, np.int64), parents=np.zeros(shape, np.int64))
        self._f["hasty"], self._f["most_waste"] = hasty, most_waste
        possible = np.isfinite(self._run(SURVEY, SURVEYORS, 0)).all()
        self._f["hasty"] = self._f["most_waste"] = 0
        return bool(possible and not self.branched)

    def write_histories(self) -> None:
        """After a survey that found them fixed."""
        if self.mode == GUIDED:
            bounds = np.cumsum([0, *self._arrays["lived"]])
            self._hold(response_bounds=bounds, responses=np.zeros(bounds[-1] + 1, np.uint8))
            self._run(WRITE, 1, 0)
            self.mode = READ

    @property
    def branched(self) -> bool:
        return bool(self._f["branched"][0])

    @property
    def certain(self) -> bool:
        """Whether the last survey met neither choice nor chance, so that what it did not find cannot be."""
        return not (self.branched or self._f["chancy"][0])

    @property
    def waste(self) -> float:
        """The particles tried in the last pass for each that agreed with its row."""
        return float(self._f["tries"][0] / max(self._f["births"][0], 1))

    @property
    def steps(self) -> int:
        """Those that the subjects lived in the last pass."""
        return int(self._arrays["lived"].sum())

    def failures(self) -> list[Failure]:
        """The subjects whose data the last pass did not produce. A fault in the run is raised."""
        if self.space.w["fault"]:
            raise explain_fault(self.space, self.courses[int(self._f["subject"][0])].name)
        starts = self._tape_starts if self.mode == TAPE else self._arrays["bounds"] + 1
        found = zip(
            self.courses, self._arrays["failed_at"] - starts[:-1], self._arrays["failed_why"], strict=True
        )
        return [
            Failure(course, min(int(at), len(course.lines) - 1), int(why)) for course, at, why in found if why
        ]


@cache
def _compile(learner: Learner, key: str) -> Any:
    # The cache itself is keyed only by what a run is compiled from.
    sources = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    return jit.entry(make_filter(learner), f"filter {key} {sources}")
