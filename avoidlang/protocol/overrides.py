"""Values laid over a checked protocol without reading it again, as sweeps and fits need."""

from collections.abc import Mapping
from functools import lru_cache

from avoidlang.protocol.bindings import MODEL, Binder, in_order, references
from avoidlang.protocol.building import build
from avoidlang.protocol.claims import claim_reader
from avoidlang.protocol.expressions import Expr
from avoidlang.protocol.learners import Setting
from avoidlang.protocol.model import Protocol
from avoidlang.protocol.names import Names
from avoidlang.syntax.diagnostics import mistake
from avoidlang.syntax.document import Text
from avoidlang.syntax.source import whole


def binding_path(protocol: Protocol, name: str, origin: str = "an option") -> str:
    """The binding that a user's name stands for: a parameter, a dotted path, or a bare learner setting."""
    binder = _binder(protocol)
    if name not in protocol.parameters and f"learner.{name}" in binder.settings:
        return f"learner.{name}"
    return binder.path(Text(name, whole(origin, name)))


def setting_of(protocol: Protocol, path: str) -> Setting | None:
    """The range and type of a binding, unless it is a parameter."""
    return _binder(protocol).settings.get(path)


def read_overrides(
    protocol: Protocol, values: Mapping[str, object], origin: str = "an option"
) -> dict[str, Expr]:
    """For `Simulation(extra=…)`. Types are checked here; ranges and whole steps, when the numbers are bound."""
    binder, found = _binder(protocol), {}
    for name, value in values.items():
        path, text = (
            binding_path(protocol, name, origin),
            Text(str(value), whole(f"{origin} {name}", str(value))),
        )
        for factor in protocol.between + protocol.for_each:
            if any(path in level.overrides for level in factor.levels):
                cause = f"`{path}` cannot be varied from outside, because `{factor.name}` sets it"
                raise mistake(
                    cause, factor.span, f"Drop the factor with `--set design.factors.{factor.name}=remove`."
                )
        # The same draw has the same stream whatever its numbers, so values can be compared subject by subject.
        binder.names.sites.clear()
        binder.names.draws.clear()
        if path == MODEL or not protocol.is_fixed(expr := binder.read(path, text)):
            remedy = "Make it a factor, or change it with `--set`."
            raise mistake(
                f"this value for `{path}` changes more than the protocol's numbers", text.span, remedy
            )
        found[path] = expr
    if any(map(references, found.values())):
        uses = {
            path: [r for e in exprs for r in references(e)] for path, exprs in protocol.definitions.items()
        }
        spans = {path: expr.span for path, expr in (dict(protocol.bindings) | found).items()}
        in_order(uses | {path: references(expr) for path, expr in found.items()}, spans)
    return found


def read_quantity(protocol: Protocol, text: str, origin: str = "an option") -> Expr:
    """One side of a claim, such as `avoidance[training, trials 41-50]`."""
    factors = protocol.between + protocol.for_each
    return claim_reader(_binder(protocol), factors).text(Text(text, whole(origin, text)))


@lru_cache(maxsize=8)
def _binder(protocol: Protocol) -> Binder:
    binder = Binder(Names([]))
    build(protocol.name, protocol.document, {}, binder)
    return binder
