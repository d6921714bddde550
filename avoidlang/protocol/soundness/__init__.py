"""Mistakes that would run: a protocol that reads well, and yet cannot be what its author meant.

An error here is a proof. Whatever depends on the subject, on chance or on a variable is given the benefit of the doubt.
"""

from avoidlang.protocol.model import Protocol
from avoidlang.protocol.names import Names
from avoidlang.protocol.settling import check_renewals, settle
from avoidlang.protocol.soundness import doses, selections, states, subjects, unused, work
from avoidlang.protocol.soundness.situations import situations


def examine(protocol: Protocol, names: Names) -> None:
    """Each check runs unless a part that it relies on has a mistake, which would make it blame the wrong line."""
    broken = names.broken
    work.limit_terms(protocol)
    with names.part("renewals"):
        check_renewals(protocol, names)
    subjects.check_intervals(protocol, names)
    subjects.check_set_up(protocol, names)
    selections.check_constants(protocol, names)
    found = []
    if not broken & {"learner", "renewals"} and not any(
        "step" in problem.hides for problem in names.problems
    ):
        if not broken & {"document", "experiment"}:
            work.limit_size(protocol)
        with names.part("numbers"):
            settle(protocol, names)
        if not broken & {"document", "design", "numbers"}:
            found = situations(protocol)
    states.check_machines(protocol, found, names)
    if found and "experiment" not in broken:
        doses.check_doses(protocol, found, names)
        subjects.check_yokes(protocol, found, names)
        subjects.note_learner(protocol, found, names)
        selections.check_claims(protocol, found, names)
        selections.note_criteria(found, names)
        unused.note_unused(protocol, names)
