"""From the user's file or data frame to evidence, settling what only the protocol can settle."""

import operator
from dataclasses import replace
from functools import reduce

import numpy as np

from avoidlang.analysis.fitting.candidates import Candidate
from avoidlang.analysis.fitting.coarsening import unaffordable, without
from avoidlang.analysis.fitting.courses import Evidence, absence, from_trials, vocabulary
from avoidlang.analysis.fitting.data.events import find_record
from avoidlang.analysis.fitting.data.read import Data, Reading, read_trials
from avoidlang.analysis.fitting.data.sheet import Sheet
from avoidlang.analysis.fitting.data.table import UnlabelledFlags
from avoidlang.analysis.fitting.errors import FitError
from avoidlang.analysis.fitting.likelihood import Impossible, Likelihood
from avoidlang.analysis.fitting.records.completion import from_events
from avoidlang.analysis.fitting.refusals import explain
from avoidlang.analysis.fitting.survey import survey
from avoidlang.analysis.fitting.time_outs import censor
from avoidlang.analysis.fitting.unsaid import cautions_for
from avoidlang.syntax.diagnostics import listing


def read_evidence(
    candidate: Candidate,
    sheets: list[Sheet],
    reading: Reading,
    jobs: int | None = None,
    set_aside: frozenset[str] | None = None,
) -> tuple[Evidence, Reading]:
    """The evidence, and the reading with whatever had to be worked out. A rival is told what to `set_aside`."""
    if record := find_record(sheets, reading.sheet):
        return from_events(candidate, record, reading, jobs), reading
    try:
        data = read_trials(sheets, vocabulary(candidate), reading)
    except UnlabelledFlags as unlabelled:
        return _only_possible_reading(candidate, sheets, reading, jobs, unlabelled)
    try:
        return _surveyed(candidate, data, reading, jobs, set_aside), reading
    except Impossible as error:
        raise explain(candidate, data.sheet, error.failure) from None


def _surveyed(
    candidate: Candidate, data: Data, reading: Reading, jobs: int | None, set_aside: frozenset[str] | None
) -> Evidence:
    protocol = candidate.protocol
    evidence = censor(protocol, from_trials(candidate, data, absence(reading)))
    courses = [own.course for own in survey(candidate, evidence.courses, jobs, hasty=True)]
    columns = frozenset(data.columns.values())
    if not (open_ := [number for number, course in enumerate(courses) if not course.is_fixed]):
        return replace(evidence, courses=courses, columns=columns)
    if set_aside is None:
        set_aside = unaffordable(candidate, [courses[number] for number in open_], evidence.roles)
    found = survey(candidate, [without(candidate, courses[n], set_aside) for n in open_], jobs, hasty=False)
    for number, own in zip(open_, found, strict=True):
        courses[number] = own.course
    notes = list(evidence.notes)
    if set_aside:
        whose = "" if len(open_) == len(courses) else f" for the {len(open_)} subjects whose history is open"
        notes.append(
            f"Not fitted{whose}, since a particle could match them only by luck: {listing(sorted(set_aside))}."
        )
    unsaid = reduce(operator.or_, (own.unsaid for own in found))
    cautions = cautions_for(protocol, data, unsaid, set_aside)
    roles = evidence.roles - set_aside if len(open_) == len(courses) else evidence.roles
    return Evidence(
        data.sheet,
        courses,
        roles,
        notes,
        cautions,
        columns,
        any(own.charged and own.branched for own in found),
        set_aside,
    )


def _only_possible_reading(
    candidate: Candidate, sheets: list[Sheet], reading: Reading, jobs: int | None, unlabelled: UnlabelledFlags
) -> tuple[Evidence, Reading]:
    """Bare 0s and 1s are read as the one outcome under which the data can come about."""
    possible, refusals = [], []
    for outcome in candidate.protocol.outcomes:
        try:
            evidence, own = read_evidence(candidate, sheets, replace(reading, cells=outcome), jobs)
        except FitError as refusal:
            refusals.append(refusal)
            continue
        likelihood = Likelihood(candidate, evidence.courses)
        likelihood.choose_particles(64)
        if any(np.isfinite(likelihood(values)).all() for values in (likelihood.start, likelihood.elsewhere)):
            possible.append((evidence, own))
    if len(possible) != 1:
        # A mistake that every reading meets is the one to put right first.
        alike = len(refusals) == len(candidate.protocol.outcomes) and len(set(map(str, refusals))) == 1
        raise refusals[0] if alike else unlabelled
    possible[0][0].notes.append("The file does not say what 1 means; any other meaning is impossible here.")
    return possible[0]
