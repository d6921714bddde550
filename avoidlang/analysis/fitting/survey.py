"""Holding each subject's rows to the protocol, and finding whether they leave one history or many."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np

from avoidlang.analysis.fitting.candidates import Candidate
from avoidlang.analysis.fitting.courses import step_of
from avoidlang.analysis.fitting.likelihood import PILOT_PARTICLES, Impossible, bind_shares, share_out
from avoidlang.compiler.program import compile_protocol
from avoidlang.engine.fitting.course import Course, tolerance
from avoidlang.engine.fitting.guide import SLACK
from avoidlang.engine.fitting.records import DISAGREES
from avoidlang.engine.fitting.tracker import SURVEYORS, Failure, Surveyed, Tracker
from avoidlang.engine.simulation import cores

_MORE_SURVEYORS = 16 * SURVEYORS


def tracker_of(candidate: Candidate, courses: list[Course]) -> Tracker:
    (numbers,) = bind_shares(candidate, [courses], candidate.start)
    return Tracker(compile_protocol(candidate.protocol), numbers, courses)


def survey(candidate: Candidate, courses: Sequence[Course], jobs: int | None, hasty: bool) -> list[Surveyed]:
    """Those whose rows fix their history come back with it. Raises `Impossible` for the first that fails.

    A `hasty` survey looks no further into a subject once it has a second history.
    """
    threads = jobs or cores()
    shares = share_out(courses, threads)

    def of_share(share: list[int]) -> list[Surveyed]:
        found = tracker_of(candidate, [courses[n] for n in share]).survey(hasty=hasty)
        for number, own in enumerate(found):
            if own.failure:
                found[number] = own = _second_look(candidate, own, own.failure, hasty)
            if own.failure:
                return found
        if fixed := [number for number, own in enumerate(found) if not own.branched]:
            tracker = tracker_of(candidate, [found[number].course for number in fixed])
            for number, course in zip(
                fixed, tracker.with_histories([found[n].steps for n in fixed]), strict=True
            ):
                found[number] = replace(found[number], course=course)
        return found

    with ThreadPoolExecutor(threads) as pool:
        by_number = {
            n: own
            for share, found in zip(shares, pool.map(of_share, shares), strict=True)
            for n, own in zip(share, found, strict=True)
        }
    surveyed = [by_number[number] for number in range(len(courses))]
    if failure := next((own.failure for own in surveyed if own.failure), None):
        raise Impossible(failure)
    return surveyed


def _second_look(candidate: Candidate, found: Surveyed, failure: Failure, hasty: bool) -> Surveyed:
    """A rig's clock may be a little off, and a few particles may miss what more would find."""
    step, surveyors = step_of(candidate.protocol, found.course.cell), SURVEYORS
    while True:
        retimed = (
            tracker_of(candidate, [course]).survey(surveyors, hasty)[0]
            for course in _retimings(found.course, failure, tolerance(step))
        )
        further = next((own for own in retimed if not own.failure or own.failure.place > failure.place), None)
        if further is None and (failure.certain or surveyors == _MORE_SURVEYORS):
            break
        if further is None:
            surveyors = _MORE_SURVEYORS
            (further,) = tracker_of(candidate, [found.course]).survey(surveyors, hasty)
        if not further.failure:
            return further
        found, failure = further, further.failure
    return (
        replace(found, failure=None) if found.branched and _learner_finds(candidate, found.course) else found
    )


def _learner_finds(candidate: Candidate, course: Course) -> bool:
    """A survey tries responses blindly. The learner may find what it did not."""
    (numbers,) = bind_shares(candidate, [[course]], candidate.start)
    return bool(np.isfinite(tracker_of(candidate, [course]).terms(numbers, PILOT_PARTICLES, 0)[0]))


def _retimings(course: Course, failure: Failure, error: float) -> Iterator[Course]:
    """The course with a row's times moved across a step's end that they are within the clock's error of."""
    times = np.concatenate([course.observed["latency"], course.observed["timed"]])
    if failure.why != DISAGREES or (np.abs(times - times.round()) < SLACK).all():
        return
    row = course.observed[failure.place]
    latencies, durations = [row["latency"]], [row["duration"]]
    if row["latency"] >= 0 and abs(row["latency"] - (edge := round(row["latency"]))) <= error + SLACK:
        latencies.append(edge if row["latency"] > edge + SLACK else edge + 2 * SLACK)
    if row["timed"] >= 0 and abs(row["timed"] - (edge := round(row["timed"]))) <= 2 * error + SLACK:
        durations.append(edge if row["duration"] > edge else edge + 1)
    for latency, duration in list(product(latencies, durations))[1:]:
        observed = course.observed.copy()
        observed["latency"][failure.place], observed["duration"][failure.place] = latency, duration
        yield replace(course, observed=observed)
