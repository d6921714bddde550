"""Notes on what is declared and then forgotten."""

from avoidlang.protocol import uses
from avoidlang.protocol.actions import Give
from avoidlang.protocol.expressions import Ref
from avoidlang.protocol.mistakes import Mistakes
from avoidlang.protocol.model import Protocol
from avoidlang.syntax.diagnostics import Diagnostic


def note_unused(protocol: Protocol, mistakes: Mistakes) -> None:
    """Only in the file itself, since it may well leave out parts of one that it extends."""
    phases, document = protocol.phases, protocol.document
    run = {m for phase in phases for name in phase.machine_names for m in uses.named_by(protocol, name)}
    found = []
    for key, remedy in (
        ("trials", "Add `20 trials of {}` to a phase's `run`, or remove it."),
        ("schedules", "Add `alongside: {}` to a phase, or remove it."),
    ):
        section = document.section(key)
        copied = {like.text for name in section.entries if (like := section.section(name).text("like"))}
        for machine in getattr(protocol, key):
            if machine not in run and machine.name not in copied:
                found.append((f"no phase runs `{machine.name}`", machine.span, remedy.format(machine.name)))
    given = {action.drug for action in uses.actions(protocol) if isinstance(action, Give)}
    for drug in (drug for drug in protocol.drugs if drug.name not in given):
        remedy = f"Add `give 1 mg/kg of {drug.name}` to a phase's `run`, or remove it."
        found.append((f"`{drug.name}` is never given", drug.span, remedy))
    read = _parameters_in_use(protocol)
    for factor in protocol.factors + protocol.for_each:
        if factor.name in protocol.parameters and factor.name not in read:
            remedy = "Write its name in place of the value that it should change."
            found.append((f"nothing uses `{factor.name}`, so its levels do not differ", factor.span, remedy))
    own = document.span.source
    mistakes.report(
        *(Diagnostic(cause, span, remedy, "note") for cause, span, remedy in found if span.source is own)
    )


def _parameters_in_use(protocol: Protocol) -> set[str]:
    parts = (protocol.trials, protocol.schedules, protocol.phases, protocol.variables)
    settings = [
        e for name, exprs in protocol.definitions.items() if name not in protocol.parameters for e in exprs
    ]
    reached = protocol.reach(*uses.expressions(parts), *settings, *protocol.measures.values())
    return {part.name for part in reached if isinstance(part, Ref)}
