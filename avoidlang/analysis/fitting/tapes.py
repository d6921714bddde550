"""An event record as tapes for the engine to replay."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from avoidlang.analysis.fitting.candidates import Candidate
from avoidlang.analysis.fitting.courses import Evidence, cell_of, drawn_values, stage_of, step_of, vocabulary
from avoidlang.analysis.fitting.data.events import UNHEEDED, read_events
from avoidlang.analysis.fitting.data.sheet import Sheet
from avoidlang.analysis.fitting.data.subjects import Subject
from avoidlang.analysis.fitting.data.trials import LEVEL
from avoidlang.engine import events
from avoidlang.engine.fitting.course import Course
from avoidlang.engine.fitting.guide import SLACK
from avoidlang.engine.world import Event
from avoidlang.protocol.model import Protocol

_FIELDS = ("stage", "session", "step", "now", "kind", "code", "value")


class _Event(NamedTuple):
    step: int  # of the session, time away included
    now: int  # the session's clock, which stops while the subject is away
    kind: str
    code: int
    value: float
    row: int


def from_events(candidate: Candidate, sheet: Sheet) -> Evidence:
    protocol = candidate.protocol
    table = read_events(sheet, vocabulary(candidate), _names(protocol))
    courses = [_course(sheet, candidate, own) for _, own in table.group_by("subject", maintain_order=True)]
    responses = (table["kind"] == "response").sum()
    notes = [f"Read as an event record of {len(table):,} events, with {responses:,} responses."]
    return Evidence(sheet, courses, frozenset(["event", *protocol.responses]), notes)


def _names(protocol: Protocol) -> dict[str, Sequence[str]]:
    return {
        "trial": [machine.name for machine in protocol.trials],
        "trial_end": protocol.outcomes,
        "dose": [drug.name for drug in protocol.drugs],
        "delivery": protocol.stimuli,
        **dict.fromkeys(["onset", "offset", "away"], protocol.stimuli + protocol.contexts),
        **dict.fromkeys(["response", "prevented", "allowed"], (*protocol.responses, "other")),
    }


def _levels(table: pl.DataFrame) -> dict[str, str]:
    first = table.row(0, named=True)
    return {name.removeprefix(LEVEL): text for name, text in first.items() if name.startswith(LEVEL) and text}


def _course(sheet: Sheet, candidate: Candidate, table: pl.DataFrame) -> Course:
    protocol, subject = candidate.protocol, Subject(table["subject"][0], table["row"][0], _levels(table), {})
    cell = cell_of(sheet, protocol, subject)
    sessions = table.partition_by("phase", "session", as_dict=True)
    bounds, lines = np.zeros((len(protocol.phases), 2), np.int64), list[int]()
    taped: list[tuple[float, ...]] = []
    for (phase, session), own in sorted(sessions.items(), key=lambda item: item[0]):
        row = own["row"][0]
        if session == 0:
            raise sheet.error(row, "an event record's sessions count from 1", "Renumber them.")
        if session == 1:
            bounds[phase, 0] = len(taped)
        elif (phase, session - 1) not in sessions:
            raise sheet.error(row, f"session {session - 1} of this phase is missing", "Add its events.")
        stage = stage_of(sheet, protocol, phase, row, _levels(own))
        stage = stage if stage >= 0 else _stage_in_turn(protocol, phase, session)
        timed = _in_steps(sheet, own, step_of(protocol, cell))
        for step, now, kind, code, value, line in (
            _Event(0, 0, "session", stage, 0, row),
            *_masked(sheet, timed),
        ):
            taped.append((stage, session, step, now, events.KINDS.index(kind), code, value))
            lines.append(line)
        bounds[phase, 1] = len(taped)
    tape = np.zeros(len(taped), Event.dtype)
    for field, values in zip(_FIELDS, zip(*taped, strict=True), strict=True):
        tape[field] = values
    drawn = drawn_values(sheet, candidate, subject)
    return Course(
        subject.name, cell, np.array(lines), tape=tape, tape_bounds=bounds, drawn=drawn, labels=subject.levels
    )


def _in_steps(sheet: Sheet, session: pl.DataFrame, step: float) -> list[_Event]:
    timed: list[_Event] = []
    clock, away, left_at, ended = 0, 0, None, False
    columns = (session[name].to_list() for name in ("row", "kind", "code", "value", "time", "elapsed"))
    for row, kind, code, value, time, elapsed in zip(*columns, strict=True):
        if kind in UNHEEDED or (ended and kind == "skip"):  # the phase's gap, which the protocol gives
            continue
        now = max(math.ceil(time / step - SLACK), int(kind == "response"))
        if now < clock or ended:
            raise sheet.error(row, "this event is out of order", "Sort each session's events by time.")
        if kind == "away" or left_at is not None:
            if elapsed is None:
                raise sheet.error(row, "nothing says how long the subject was away", "Give its `elapsed_s`.")
            away += 0 if left_at is None else round((elapsed - left_at) / step)
            left_at = None if kind == "away" and code < 0 else elapsed
        clock, ended = now, kind == "session_end"
        timed.append(_Event(now + away, now, kind, code, value, row))
    if not ended:
        remedy = "Add a `session_end` event at the time that it ended."
        raise sheet.error(session["row"][-1], "this session has no end", remedy)
    # A response comes first in its step, since the step's other events follow from it.
    return sorted(timed, key=lambda event: (event.step, event.kind != "response"))


def _masked(sheet: Sheet, timed: list[_Event]) -> Iterator[_Event]:
    """The engine notes all that is present or available, where the record notes each change."""
    present, available, responded = 0, -1, -1
    for event in timed:
        step, now, kind, code, value, row = event
        if kind == "response":
            if step == responded:
                raise sheet.error(
                    row, "this is the second response in one step", "Shorten the protocol's `step`."
                )
            if not (available >> code) & 1:
                raise sheet.error(row, "this response was made while it was prevented", "Correct the record.")
            responded = step
            yield event
        elif kind in ("onset", "offset"):
            present = present | 1 << code if kind == "onset" else present & ~(1 << code)
            yield _Event(step, now, "present", present, value, row)
        elif kind in ("prevented", "allowed"):
            available = available | 1 << code if kind == "allowed" else available & ~(1 << code)
            yield _Event(step, now, "available", available, value, row)
        else:
            yield event


def _stage_in_turn(protocol: Protocol, phase: int, session: int) -> int:
    stages = [number for number, stage in enumerate(protocol.stages) if stage.phase is protocol.phases[phase]]
    return stages[(session - 1) % len(stages)]
