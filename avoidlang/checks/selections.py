"""Claims and criteria about rows that the run will not have."""

from collections.abc import Callable, Iterator

from avoidlang.checks.situations import Situation
from avoidlang.protocol.actions import Score
from avoidlang.protocol.expressions import Column, Draw, LastTrials, Mean, Ref
from avoidlang.protocol.mistakes import Mistakes
from avoidlang.protocol.model import Protocol
from avoidlang.syntax.diagnostics import Diagnostic, listing
from avoidlang.syntax.source import Span

# A test that the selected rows must pass, with the cause and the remedy if none does.
Sieve = tuple[Callable[[Situation], bool], Callable[[list[Situation]], tuple[str, str]]]
_ADD_ACTION = "Select another phase, or add a `{}` action."


def check_claims(protocol: Protocol, situations: list[Situation], mistakes: Mistakes) -> None:
    for mean in (part for claim in protocol.claims for part in claim.test.walk() if isinstance(part, Mean)):
        left = situations
        for keep, explain in _sieves(protocol, mean):
            if not (kept := [situation for situation in left if keep(situation)]):
                reason, remedy = explain(left)
                mistakes.report(Diagnostic(f"this selects nothing: {reason}", mean.span, remedy))
                break
            left = kept


def note_criteria(situations: list[Situation], mistakes: Mistakes) -> None:
    """A mean over more trials than the phase has is never known, so its `until` is never met."""
    short: dict[Span, tuple[Situation, float] | None] = {}
    for situation in situations:
        until = situation.phase.until
        for part in (part for part in (until.walk() if until else ()) if isinstance(part, LastTrials)):
            most = situation.session_trials * situation.sessions
            enough = situation.bounds.of(part.args[1]).low <= most
            short[part.span] = None if enough else short.get(part.span, (situation, most))
    for span, found in short.items():
        if found:
            cause = f"this is never known, because `{found[0].phase.name}` has only {found[1]:,.0f} trials"
            mistakes.report(Diagnostic(cause, span, "Look back over fewer trials, or add sessions.", "note"))


def check_constants(protocol: Protocol, mistakes: Mistakes) -> None:
    """A claim compares means across groups and phases, so a parameter in it must be the same in all."""
    for use in (part for claim in protocol.claims for part in claim.test.walk() if isinstance(part, Ref)):
        for part in protocol.reach(use):
            varied = isinstance(part, Ref) and len(protocol.definitions.get(part.name, ())) != 1
            if varied or (isinstance(part, Draw) and part.once):
                cause = f"`{use.span.text}` is not the same for every subject and phase"
                remedy = "Write the number itself, or use it in a formula under `measures` and compare that."
                mistakes.report(Diagnostic(cause, use.span, remedy))
                break


def _sieves(protocol: Protocol, mean: Mean) -> Iterator[Sieve]:
    chosen = mean.selection
    if chosen.phases:
        yield (
            lambda s: s.phase.name in chosen.phases,
            lambda _: (
                f"no subject runs {listing(chosen.phases, 'or')}",
                "Check the phase's `if` and `sessions`.",
            ),
        )
    if chosen.levels:
        levels = listing(f"{name} == {' or '.join(labels)}" for name, labels in chosen.levels)
        yield (
            lambda s: all(s.labels.get(name) in labels for name, labels in chosen.levels),
            lambda left: (f"no session of {_phases(left)} has {levels}", "Select another phase or level."),
        )
    if sessions := chosen.sessions:
        yield (
            lambda s: s.replays or s.sessions >= sessions[0],
            lambda left: (
                f"the last session of {_phases(left)} is session {max(s.sessions for s in left):.0f}",
                "Sessions count from 1 in each phase.",
            ),
        )
    if chosen.trial_types:
        yield (
            lambda s: s.replays or any(m.name in chosen.trial_types for m in s.machines),
            lambda left: (
                f"{_phases(left)} has no trials of {listing(chosen.trial_types, 'or')}",
                "Select another phase or trial type.",
            ),
        )
    if trials := chosen.trials:

        def most(situation: Situation) -> float:
            each = situation.session_trials
            return each and each * min(situation.sessions, sessions[1] if sessions else situation.sessions)

        yield (
            lambda s: s.replays or most(s) >= trials[0],
            lambda left: (
                f"{_phases(left)} has only {max(map(most, left)):,.0f} trials"
                + (" by then" if sessions else ""),
                "Trials count from 1 in each phase, through its sessions.",
            ),
        )
    for name in _columns(protocol, mean.name):
        yield from _filled(protocol, name)


def _filled(protocol: Protocol, name: str) -> Iterator[Sieve]:
    """Counts are 0 where nothing happens, but outcomes, latencies and records are empty."""
    if name in protocol.outcomes or name == "latency":
        yield (
            lambda s: s.replays or s.session_trials > 0,
            lambda left: (
                f"{_phases(left)} has no trials, so it has no `{name}`",
                "Select another phase, or compare a count.",
            ),
        )
    if name == "latency":
        yield (
            lambda s: any(isinstance(action, Score) for action in s.actions()),
            lambda left: (f"nothing in {_phases(left)} scores a latency", _ADD_ACTION.format("score")),
        )
    elif name in protocol.records:
        yield (
            lambda s: any(action.fills == name for action in s.actions()),
            lambda left: (f"nothing in {_phases(left)} records `{name}`", _ADD_ACTION.format("record")),
        )


def _columns(protocol: Protocol, name: str) -> list[str]:
    """A measure is empty wherever a column that it is made of is."""
    found, waiting = {name: None}, [name]
    while waiting:
        formula = protocol.measures.get(waiting.pop())
        used = {
            p.name: None
            for p in (formula.walk() if formula else ())
            if isinstance(p, Column) and p.name not in found
        }
        found |= used
        waiting += used
    return list(found)


def _phases(situations: list[Situation]) -> str:
    return listing({situation.phase.name: None for situation in situations}, "or")
