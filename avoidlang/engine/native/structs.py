"""A large named tuple as compiled code takes it: one pointer, and some values known when it is compiled.

numba would pass every array of the tuple, as seven numbers or more, to every function that takes it.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast

from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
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
FORM = "form"


def struct(kind: Class) -> Class:
    """Its field `form` is a frozen dataclass, whose values compiled code reads as constants.

    So each form is compiled by itself, without the branches that it rules out.
    """

    def type_of(value: Any, context: Any) -> Any:
        members = {name: typeof_impl(own, context) for name, own in value._asdict().items() if name != FORM}
        return StructType(value.form, members)

    typeof_impl.register(kind)(type_of)
    return kind


def knowing(**values: bool) -> Callable[[Any], Any]:
    """Makes `f(struct)`: the same struct, for code that may take its form to have these values."""

    def typed(_: Any, kind: Any) -> Any:
        def build(_: Any, __: Any, ___: Any, args: Any) -> Any:
            return args[0]

        known = StructType(replace(kind.form, **values), kind.members)
        return known(kind), build

    return cast(Callable[[Any], Any], intrinsic(typed))


class StructType(types.Type):  # type: ignore[misc]
    def __init__(self, form: object, members: dict[str, Any]) -> None:
        self.form, self.members = form, members
        self.layout = types.Tuple(list(members.values()))
        super().__init__(f"struct({form}, {self.layout})")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return repr(self.form), ()


@register_model(StructType)
class _Model(models.OpaqueModel):  # type: ignore[misc]
    def from_argument(self, builder: Any, address: Any) -> Any:
        """`noalias` lets LLVM keep the members in registers. It holds if nothing writes them during the call.

        Nothing can: `_from_python` fills a private copy before the call, and no member can be assigned.
        The arrays that the members point to are not covered. An inlined function gets it from its caller.
        """
        if "alwaysinline" not in builder.function.attributes:
            address.add_attribute("noalias")
        return address


@unbox(StructType)  # type: ignore[untyped-decorator]
def _from_python(kind: StructType, value: Any, call: Any) -> Any:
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
    key = StructType

    def generic_resolve(self, kind: StructType, name: str) -> Any:
        return kind.members.get(name)


@lower_getattr_generic(StructType)  # type: ignore[untyped-decorator]
def _member(context: Any, builder: Any, kind: StructType, address: Any, name: str) -> Any:
    whole = builder.bitcast(address, context.get_value_type(kind.layout).as_pointer())
    return builder.load(cgutils.gep_inbounds(builder, whole, 0, list(kind.members).index(name)))
