"""A large named tuple as compiled code takes it: one pointer, and some values known when it is compiled.

numba would pass every array of the tuple, as seven numbers or more, to every function that takes it.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from llvmlite import ir as llvm
from numba.core import cgutils, ir, ir_utils, types
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typing.templates import AttributeTemplate, signature
from numba.extending import (
    NativeValue,
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

Class = TypeVar("Class", bound=type)
_FORM = "form"


def struct(kind: Class) -> Class:
    """Its field `form` is a frozen dataclass, whose values compiled code reads as constants.

    So each form is compiled by itself, without the branches that it rules out.
    """

    def type_of(value: Any, context: Any) -> Any:
        members = {name: typeof_impl(own, context) for name, own in value._asdict().items() if name != _FORM}
        return _Struct(value.form, members)

    typeof_impl.register(kind)(type_of)
    return kind


def knowing(**values: bool) -> Callable[[Any], Any]:
    """Makes `f(struct)`: the same struct, for code that may take its form to have these values."""

    def typed(_: Any, kind: Any) -> Any:
        return signature(_Struct(replace(kind.form, **values), kind.members), kind), lambda *call: call[-1][0]

    return cast(Callable[[Any], Any], intrinsic(typed))


class _Struct(types.Type):  # type: ignore[misc]
    def __init__(self, form: object, members: dict[str, Any]) -> None:
        self.form, self.members = form, members
        self.layout = types.Tuple(list(members.values()))
        super().__init__(f"struct({form}, {self.layout})")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return repr(self.form), ()


register_model(_Struct)(models.OpaqueModel)


@unbox(_Struct)  # type: ignore[untyped-decorator]
def _from_python(kind: _Struct, value: Any, call: Any) -> Any:
    members = []
    for name, member in kind.members.items():
        own = call.pyapi.object_getattr_string(value, name)
        members.append(call.unbox(member, own))
        call.pyapi.decref(own)

    def clean_up() -> None:
        for member in members:
            if member.cleanup:
                member.cleanup()

    whole = call.context.make_tuple(call.builder, kind.layout, [member.value for member in members])
    address = call.builder.bitcast(cgutils.alloca_once_value(call.builder, whole), cgutils.voidptr_t)
    return NativeValue(address, cleanup=clean_up)


@infer_getattr
class _Members(AttributeTemplate):  # type: ignore[misc]
    key = _Struct

    def generic_resolve(self, kind: _Struct, name: str) -> Any:
        return kind.members.get(name)


@lower_getattr_generic(_Struct)  # type: ignore[untyped-decorator]
def _member(context: Any, builder: Any, kind: _Struct, address: Any, name: str) -> Any:
    whole = builder.bitcast(address, context.get_value_type(kind.layout).as_pointer())
    return _load_fixed(builder, cgutils.gep_inbounds(builder, whole, 0, list(kind.members).index(name)))


def _load_fixed(builder: Any, address: Any) -> Any:
    """Number by number, since LLVM forgets that a load is invariant when it splits one up."""
    kind = address.type.pointee
    if not hasattr(kind, "elements"):
        value = builder.load(address)
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value
    value = kind(llvm.Undefined)
    for place in range(len(kind.elements)):
        value = builder.insert_value(
            value, _load_fixed(builder, cgutils.gep_inbounds(builder, address, 0, place)), place
        )
    return value


@register_pass(mutates_CFG=False, analysis_only=False)
class FoldForms(FunctionPass):  # type: ignore[misc]
    """Replace each `argument.form.name` by its value. numba's next passes then prune the dead branches."""

    _name = "avoidlang_fold_forms"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        forms: dict[str, object] = {}
        for block in state.func_ir.blocks.values():
            for statement in block.find_insts(ir.Assign):
                read = statement.value
                if not (isinstance(read, ir.Expr) and read.op == "getattr"):
                    continue
                if read.value.name in forms:
                    statement.value = ir.Const(getattr(forms[read.value.name], read.attr), read.loc)
                elif read.attr == _FORM:
                    holder = ir_utils.guard(ir_utils.get_definition, state.func_ir, read.value)
                    if isinstance(holder, ir.Arg) and isinstance(kind := state.args[holder.index], _Struct):
                        forms[statement.target.name], statement.value = kind.form, ir.Const(None, read.loc)
        state.func_ir._definitions = ir_utils.build_definitions(state.func_ir.blocks)
        return bool(forms)
