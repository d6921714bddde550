"""What compiled code needs and Python lacks: pointers, calls by address, and hints to the processor."""

from collections.abc import Callable
from typing import Any, Protocol, SupportsIndex, TypeVar, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from avoidlang.compiler.layout import Address, Record

Element = TypeVar("Element")
Row = TypeVar("Row", bound=Record)

WORD = 8  # the bytes in an integer or a float


class Pointer(Protocol[Element]):
    def __getitem__(self, place: SupportsIndex) -> Element: ...
    def __setitem__(self, place: SupportsIndex, value: Element) -> None: ...


def address_of(array: NDArray[Any]) -> Address:
    return int(array.ctypes.data)


def _pointer(element: Any) -> Callable[[Address], Any]:
    pointer = types.CPointer(element)

    def typed(_: Any, address: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(pointer))

        return pointer(types.int64), build

    return cast(Callable[[Address], Any], intrinsic(typed))


floats: Callable[[Address], Pointer[float]] = _pointer(types.float64)
ints: Callable[[Address], Pointer[int]] = _pointer(types.int64)
words: Callable[[Address], Pointer[Any]] = _pointer(types.uint64)
octets: Callable[[Address], Pointer[int]] = _pointer(types.uint8)


def row_of(table: str, kind: type[Row]) -> Callable[[Record, int], Row]:
    """Makes `f(holder, n)`, a reference to row n of the table whose address is in that field of the holder."""
    row = numba.from_dtype(kind.dtype)

    def typed(_: Any, holder: Any, n: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
            word = args[1].type
            first = builder.load(cgutils.get_record_member(builder, args[0], holder.offset(table), word))
            address = builder.add(first, builder.mul(args[1], word(row.size)))
            return builder.inttoptr(address, context.get_value_type(row))

        return row(holder, types.int64), build

    return cast(Callable[[Record, int], Row], intrinsic(typed))


def caller(signature: Any) -> Callable[..., Any]:
    """Makes `f(address, (arguments))`, which calls what `jit.address` compiled."""
    bundle = types.Tuple(signature.args)

    def typed(_: Any, address: Any, arguments: Any) -> Any:
        def build(context: Any, builder: Any, _: Any, args: Any) -> Any:
            values = [builder.extract_value(args[1], n) for n in range(len(signature.args))]
            kind = ir.FunctionType(context.get_value_type(signature.return_type), [v.type for v in values])
            return builder.call(builder.inttoptr(args[0], kind.as_pointer()), values)

        return signature.return_type(types.int64, bundle), build

    return cast(Callable[..., Any], intrinsic(typed))


def _lowest_bit(_: Any, mask: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), build


def _copy(_: Any, to: Any, source: Any, size: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> None:
        to, source = (builder.inttoptr(address, cgutils.voidptr_t) for address in args[:2])
        cgutils.raw_memcpy(builder, to, source, args[2], 1)

    return types.void(types.int64, types.int64, types.int64), build


def _rarely(_: Any, condition: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, args: Any) -> Any:
        bit = args[0].type
        expect = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
        return builder.call(expect, [args[0], cgutils.false_bit])

    return types.boolean(types.boolean), build


copy = cast(Callable[[Address, Address, int], None], intrinsic(_copy))  # to, from, bytes
lowest_bit = cast(Callable[[int], int], intrinsic(_lowest_bit))
# The condition itself. The compiler keeps it as a branch, and lays the code out for its being false.
rarely = cast(Callable[[Any], bool], intrinsic(_rarely))
