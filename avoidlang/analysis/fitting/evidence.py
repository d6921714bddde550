"""From the user's file or data frame to evidence, settling what only the protocol can settle."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from avoidlang.analysis.fitting.candidates import Candidate
from avoidlang.analysis.fitting.coarsening import coarsen
from avoidlang.analysis.fitting.courses import Evidence, from_trials, step_of, vocabulary
from avoidlang.analysis.fitting.data.events import find_record
from avoidlang.analysis.fitting.data.read import Data, Reading, read_trials
from avoidlang.analysis.fitting.data.sheet import Sheet
from avoidlang.analysis.fitting.data.table import UnlabelledFlags
from avoidlang.analysis.fitting.data.trials import outcome_bit
from avoidlang.analysis.fitting.errors import FitError
from avoidlang.analysis.fitting.likelihood import Impossible, Likelihood
from avoidlang.analysis.fitting.tapes import from_events
from avoidlang.compiler.program import compile_protocol
from avoidlang.engine.fitting import records
from avoidlang.protocol.model import Protocol
from avoidlang.protocol.scope import Scope
from avoidlang.protocol.size import typical, typical_draw

_RARELY = 0.25  # the share of latencies that may be whole steps, if they count as finely timed


def read_evidence(candidate: Candidate, sheets: list[Sheet], reading: Reading) -> tuple[Evidence, Reading]:
    """The evidence, and the reading with whatever had to be worked out."""
    if record := find_record(sheets):
        return from_events(candidate, record), reading
    try:
        data = read_trials(sheets, vocabulary(candidate), reading)
    except UnlabelledFlags:
        readings = (replace(reading, cells=outcome) for outcome in candidate.protocol.outcomes)
        found = [read_evidence(candidate, sheets, each) for each in readings]
        possible = [each for each in found if _is_possible(candidate, each[0])]
        if len(possible) != 1:
            raise
        possible[0][0].notes.append(
            "The file does not say what 1 means; any other meaning is impossible here."
        )
        return possible[0]
    if not data.roles.intersection(["outcome", *candidate.protocol.outcomes]):
        data = _censor_at_the_cut_off(candidate.protocol, data)
    return coarsen(candidate, from_trials(candidate, data)), reading


def _is_possible(candidate: Candidate, evidence: Evidence) -> bool:
    try:
        likelihood = Likelihood(candidate, evidence.courses)
    except Impossible:
        return False
    likelihood.choose_particles(64)
    return any(np.isfinite(likelihood(values)).all() for values in (likelihood.start, likelihood.elsewhere))


def _time_outs(protocol: Protocol) -> Iterator[tuple[str, float, float]]:
    """Each outcome that a timer scores, with the timer's length and the latency that it writes, in seconds."""
    scope = Scope(protocol, protocol.cells[0], protocol.stages[0], draw=typical_draw)
    for rule in (rule for machine in protocol.trials for state in machine.states for rule in state.rules):
        for action in rule.actions:
            if rule.trigger == "after" and rule.amount and action.kind == "score" and not rule.condition:
                steps = typical(scope, rule.amount), typical(scope, action.value or rule.amount)
                yield action.name, steps[0] * scope["step"], steps[1] * scope["step"]


def _censor_at_the_cut_off(protocol: Protocol, data: Data) -> Data:
    """With no outcome column, labs write a failure as the longest latency allowed."""
    latencies = data.trials["latency"].to_numpy()
    timed = ~np.isnan(latencies)
    for outcome, limit, written in _time_outs(protocol) if timed.any() else ():
        if not np.isclose(latencies[timed].max(), limit):
            continue
        at_limit = np.isclose(latencies, limit)
        steps = latencies[timed & ~at_limit] / step_of(protocol, protocol.cells[0])
        if len(steps) and np.isclose(steps, steps.round()).mean() < _RARELY:
            # A finely timed response never falls just on the limit.
            outcomes = (
                pl.when(pl.Series(at_limit))
                .then(outcome_bit(protocol.outcomes, outcome))
                .otherwise("outcomes")
            )
            note = f"A latency of {limit:g} s, the time allowed, was read as {outcome}."
            data = replace(
                data, trials=data.trials.with_columns(outcomes=outcomes), notes=[*data.notes, note]
            )
        elif written != limit:
            raise data.sheet.error(
                data.trials["row"][int(at_limit.argmax())],
                f"a latency of {limit:g} s could be a response at the last moment, or none",
                f"Add an outcome column, or write each {outcome} as {written:g} s, as the protocol does.",
            )
    return data


def explain(candidate: Candidate, evidence: Evidence, error: Impossible) -> FitError:
    failure, protocol = error.failure, candidate.protocol
    course, row = failure.course, int(failure.course.lines[failure.place])
    if failure.why == records.NO_PROBABILITY or course.tape is not None:
        return evidence.sheet.error(
            row,
            f"the learner {candidate.label} could not have done what subject {course.name} did here",
            "Check the row, and what the file's 0s and 1s mean. If it is right, free more settings "
            "or try another learner.",
        )
    seen = course.observed[failure.place]
    phase = protocol.phases[seen["phase"]]
    place = (
        f"trial {seen['phase_trial']}"
        if seen["trial"] < 0
        else f"trial {seen['trial']} in session {seen['session']}"
    )
    if failure.why == records.NO_SUCH_TRIAL:
        return evidence.sheet.error(
            row,
            f"under the protocol, subject {course.name} has no {place} of phase `{phase.name}`",
            "Check the row's numbers, or give the protocol the sessions and trials that were run.",
        )
    step, outcomes = step_of(protocol, course.cell), ("unscored", *protocol.outcomes)
    facts = [f"type {protocol.trials[seen['trial_type']].name}"] if seen["trial_type"] >= 0 else []
    if seen["outcomes"] >= 0:
        named = [name for bit, name in enumerate(outcomes) if (seen["outcomes"] >> bit) & 1]
        facts.append(" or ".join(named[1:] if len(named) > 1 and named[0] == "unscored" else named))
    facts += [f"{name} {seen[name] * step:g} s" for name in ("latency", "duration") if seen[name] >= 0]
    counts = zip(compile_protocol(protocol).tallies, course.counts[failure.place], strict=True)
    facts += [f"{count} × {name}" for name, count in counts if count >= 0]
    verdict = (
        "is impossible under the protocol" if error.certain else "never came about in thousands of tries"
    )
    return evidence.sheet.error(
        row,
        f"{place} of phase `{phase.name}` ({', '.join(facts)}) {verdict}",
        "Check the row and the unit of its times (head a column `latency (ms)` for milliseconds), "
        "or make the protocol say what was really run.",
    )
