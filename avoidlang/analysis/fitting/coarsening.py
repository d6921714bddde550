"""Setting aside columns that a particle filter could match only by luck.

A particle must give a row exactly, and few will draw the same interval and earn the same pellets as the animal.
The likelihood of the other columns is still a true likelihood. The choice looks at no learner's behaviour, so
rival learners are fitted to the same columns.
"""

import math
from dataclasses import replace

import numpy as np

from avoidlang.analysis.fitting.candidates import Candidate
from avoidlang.analysis.fitting.courses import Evidence
from avoidlang.analysis.fitting.likelihood import bind_shares
from avoidlang.compiler.program import compile_protocol
from avoidlang.engine.fitting.course import Course
from avoidlang.engine.fitting.tracker import Tracker
from avoidlang.syntax.diagnostics import listing

SAMPLE = 3  # subjects to decide by
WASTE = 5  # the tries allowed for each success


def coarsen(candidate: Candidate, evidence: Evidence) -> Evidence:
    protocol, courses = candidate.protocol, evidence.courses
    measures = {"outcome", "latency", *protocol.outcomes, *protocol.counts}
    by_chance = {"duration", *protocol.valued}
    totals = by_chance | set(protocol.responses)
    # The interval goes first, then what chance delivers, then the totals, then the finer counts.
    choices = [set(), {"duration"}, set(protocol.valued), by_chance, totals, totals | set(protocol.counters)]
    usable = list(dict.fromkeys(evidence.roles & own for own in choices if evidence.roles & measures - own))
    sample = courses[:: math.ceil(len(courses) / SAMPLE)]
    if len(usable) == 1 or not any(_is_open(candidate, course) for course in sample):
        return evidence
    affordable = (
        own for own in usable[:-1] if all(_is_cheap(candidate, _without(candidate, c, own)) for c in sample)
    )
    dropped = next(affordable, usable[-1])
    if not dropped:
        return evidence
    note = f"Not fitted, since a particle could match them only by luck: {listing(sorted(dropped))}."
    kept = [_without(candidate, course, dropped) for course in courses]
    return Evidence(evidence.sheet, kept, evidence.roles - dropped, [*evidence.notes, note])


def _without(candidate: Candidate, course: Course, dropped: frozenset[str]) -> Course:
    observed, tallies = course.observed.copy(), compile_protocol(candidate.protocol).tallies
    if "duration" in dropped:
        observed["duration"] = -1
    return replace(
        course, observed=observed, counts=np.where([t in dropped for t in tallies], -1, course.counts)
    )


def _tracker(candidate: Candidate, course: Course) -> Tracker:
    (numbers,) = bind_shares(candidate, [[course]], candidate.start)
    return Tracker(compile_protocol(candidate.protocol), numbers, [course])


def _is_open(candidate: Candidate, course: Course) -> bool:
    tracker = _tracker(candidate, course)
    tracker.survey(hasty=True)
    return tracker.branched


def _is_cheap(candidate: Candidate, course: Course) -> bool:
    tracker = _tracker(candidate, course)
    tracker.survey(most_waste=WASTE)
    return not tracker.failures() and tracker.waste < WASTE
