"""Finding the factors of a design that are doses."""

from collections.abc import Sequence
from dataclasses import dataclass

from avoidlang.protocol.expressions import Ref
from avoidlang.protocol.model import Factor, Protocol
from avoidlang.protocol.scope import Scope
from avoidlang.protocol.types import DOSE
from avoidlang.report.run.outline import Outline

_LEAST_DOSES = 3


@dataclass(frozen=True)
class DoseFactor:
    factor: Factor
    doses: tuple[float, ...]  # mg/kg, for each level
    drug: str
    phase: int  # in which it is given

    @property
    def within(self) -> bool:
        return bool(self.factor.order)


def dose_factors(protocol: Protocol, outlines: Sequence[Outline]) -> list[DoseFactor]:
    """Those whose levels set one parameter to different doses, in each phase that gives that parameter."""
    found = {}
    for number, outline in enumerate(outlines):
        own = outline.phase.for_each
        for give in outline.gives:
            used = dict.fromkeys(
                p.name for p in protocol.reach(give.dose) if isinstance(p, Ref) and p.type == DOSE
            )
            for name in (name for name in used if name not in outline.phase.overrides):
                within = own and name in own.levels[0].overrides
                for factor in [own] if own and within else protocol.factors:
                    if doses := _doses(protocol, factor, name):
                        found[factor, number] = DoseFactor(factor, doses, give.drug, number)
    return list(found.values())


def _doses(protocol: Protocol, factor: Factor, name: str) -> tuple[float, ...]:
    scope = Scope(protocol, protocol.cells[0])
    written = [level.overrides.get(name, protocol.bindings[name]) for level in factor.levels]
    # Levels that also differ in something else are not points on one curve.
    if any(set(level.overrides) - {name} for level in factor.levels) or not all(map(scope.is_known, written)):
        return ()
    doses = tuple(float(scope.value(expr)) for expr in written)
    return doses if len(set(doses)) == len(doses) >= _LEAST_DOSES else ()
