"""Runs of items that cannot grow: arrays inside a record, parts of tables, and stack space.

Kernels do not check indices unless ``NUMBA_BOUNDSCHECK=1``, and negative ones do not wrap.
"""

import operator
import zlib
from typing import Any, Generic, TypeVar, get_args, get_origin

import numpy as np
import numpy.typing as npt
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.extending import lower_builtin, models, register_model, type_callable

from sim.jit.layout import (
    CACHE_LINE,
    LaidOutType,
    Layout,
    Memory,
    layout_of,
    layout_rule,
    offset_by,
)

Item = TypeVar("Item")
Length = TypeVar("Length")


class Span(Generic[Item]):
    """Items that lie side by side. Records among them are references, not copies."""

    def __init__(self, item: Layout, memory: Memory, offset: int, length: int) -> None:
        self.item, self.memory, self._offset, self._length = item, memory, offset, length

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> Item:
        item: Item = self.item.read(self.memory, self._offset_of(index))
        return item

    def __setitem__(self, index: int, value: Item) -> None:
        self.item.write(self.memory, self._offset_of(index), value)

    def _offset_of(self, index: int) -> int:
        if not 0 <= index < len(self):
            raise IndexError(f"index {index} is outside {len(self)} items")
        return self._offset + operator.index(index) * self.item.size

    @property
    def bytes(self) -> memoryview:
        """The items' memory."""
        return self.memory.bytes[self._offset : self._offset + len(self) * self.item.size]

    @property
    def array(self) -> npt.NDArray[Any]:
        """The items' memory as numpy sees it. It does not follow a table that grows."""
        return np.ndarray((len(self),), self.item.dtype, self.bytes)


class Array(Span[Item], Generic[Item, Length]):
    """Items stored inside a record: ``points: Array[Point, Literal[4]]``."""


def part_of(items: Span[Item], first: int, count: int) -> Span[Item]:
    """Return ``count`` of the items, from ``first`` on."""
    return Span(items.item, items.memory, items._offset + first * items.item.size, count)


def clear(items: Span[Item], index: int) -> None:
    """Set every field of one item to zero."""
    part_of(items, index, 1).bytes[:] = bytes(items.item.size)


def retyped(kind: type[Item], room: Span[Any]) -> Span[Item]:
    """Return the start of some room as one item of another kind. Kernels cannot call this."""
    hint: Any = kind
    return Span(layout_of(hint), room.memory, room._offset, 1)


def scratch(item: type[Item], length: int) -> Span[Item]:
    """Return zeroed items on the stack. The length is a constant. Never return the result."""
    hint: Any = item
    layout = layout_of(hint)
    return Span(layout, Memory(length * layout.size), 0, length)


def raw_scratch(item: type[Item], length: int) -> Span[Item]:
    """Return ``scratch`` without the cost of zeroing it. Read only what has been written."""
    items = scratch(item, length)
    items.bytes[:] = b"\xff" * len(items.bytes)  # As floats these are NaN, so that a slip shows.
    return items


def prefetch(items: Span[Any], lines: int = 0) -> None:
    """Have the processor start to fetch items, or their first cache lines. It changes nothing."""


class SpanType(LaidOutType):
    """A pointer to items, and their number."""

    def __init__(self, item: Layout) -> None:
        checksum = zlib.crc32(repr(item.dtype).encode())  # Kernels see Int32 and int alike.
        super().__init__(f"{type(self).__name__}({item.numba_type}, {checksum:08x})", item)

    def length(self, builder: Any, value: Any) -> Any:
        """Emit the number of items."""
        return builder.extract_value(value, 1)


class _ArrayLayout(Layout):
    def __init__(self, item: Layout, length: int) -> None:
        if item.holds_tables:
            raise TypeError("the items of an array cannot hold tables")
        self.item, self.length, self.alignment = item, length, item.alignment
        self.dtype = np.dtype((item.dtype.base, (length, *item.dtype.shape)))
        self.numba_type = SpanType(item)

    def read(self, memory: Memory, offset: int) -> Any:
        return Array(self.item, memory, offset, self.length)

    def load(self, context: Any, builder: Any, address: Any) -> Any:
        return cgutils.make_anonymous_struct(builder, [address, cgutils.intp_t(self.length)])


class _BoundedLayout(Layout):
    """``tuple[Item, ...]`` with a ``max_length``: a count, then room for that many items."""

    alignment = 8

    def __init__(self, item: Layout, limit: int) -> None:
        self.item, self.limit, self.count = item, limit, layout_of(int)
        items = _ArrayLayout(item, limit)
        self.dtype = np.dtype([("count", np.int64), ("items", items.dtype)], align=True)
        self.numba_type = items.numba_type

    def read(self, memory: Memory, offset: int) -> Any:
        count = self.count.read(memory, offset)
        items: Span[Any] = Span(self.item, memory, offset + self.count.size, count)
        return tuple(items[i] for i in range(count))

    def write(self, memory: Memory, offset: int, value: Any) -> None:
        if len(value) > self.limit:
            raise ValueError(f"there is room for {self.limit} items, not {len(value)}")
        memory.bytes[offset : offset + self.size] = bytes(self.size)
        self.count.write(memory, offset, len(value))
        for i, item in enumerate(value):
            self.item.write(memory, offset + self.count.size + i * self.item.size, item)

    def load(self, context: Any, builder: Any, address: Any) -> Any:
        items = offset_by(builder, address, self.count.size)
        count = self.count.load(context, builder, address)
        return cgutils.make_anonymous_struct(builder, [items, count])


@layout_rule
def _arrays(hint: Any, notes: tuple[Any, ...]) -> Layout | None:
    if get_origin(hint) is Array:
        item, length = get_args(hint)
        return _ArrayLayout(layout_of(item), *get_args(length))
    if get_origin(hint) is tuple and get_args(hint)[-1] is Ellipsis:
        limits = [note.max_length for note in notes if getattr(note, "max_length", None)]
        if not limits:
            raise TypeError(f"{hint} needs a max_length to be stored in a record")
        return _BoundedLayout(layout_of(get_args(hint)[0]), limits[0])
    return None


# The rest of this file teaches the compiler the same operations.


@register_model(SpanType)
class _SpanModel(models.StructModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, [("data", types.voidptr), ("length", types.intp)])


def item_address(context: Any, builder: Any, span_type: Any, span: Any, index: Any) -> Any:
    """Emit the address of the item at a 64-bit ``index``."""
    if vars(config)["BOUNDSCHECK"]:
        outside = builder.icmp_unsigned(">=", index, span_type.length(builder, span))
        with cgutils.if_unlikely(builder, outside):
            message = f"index out of range in a run of {span_type.layout.numba_type}"
            context.call_conv.return_user_exc(builder, IndexError, (message,))
    offset = builder.mul(index, cgutils.intp_t(span_type.layout.size), flags=["nsw"])
    return builder.gep(builder.extract_value(span, 0), [offset], inbounds=True)


def _indexed(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    return item_address(context, builder, signature.args[0], args[0], index)


def _item_type(span: Any, index: Any) -> Any:
    indexable = isinstance(span, SpanType) and isinstance(index, types.Integer)
    return span.layout.numba_type if indexable else None


def _scratch_type(item: Any, length: Any) -> Any:
    if not isinstance(length, types.IntegerLiteral):
        return None
    if isinstance(item, types.TypeRef):
        return SpanType(item.instance_type.layout)
    return SpanType(layout_of(getattr(item, "instance_class", None) or item.typing_key))


type_callable(len)(lambda _: lambda span: types.intp if isinstance(span, SpanType) else None)
type_callable(operator.getitem)(lambda _: _item_type)
type_callable(operator.setitem)(lambda _: lambda span, i, value: _item_type(span, i) and types.none)
type_callable(clear)(lambda _: lambda span, i: _item_type(span, i) and types.none)
type_callable(part_of)(lambda _: lambda span, i, n: _item_type(span, i) and SpanType(span.layout))
type_callable(scratch)(lambda _: _scratch_type)
type_callable(raw_scratch)(lambda _: _scratch_type)
type_callable(prefetch)(
    lambda _: lambda span, lines=None: types.none if isinstance(span, SpanType) else None
)


@lower_builtin(len, SpanType)
def _get_length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return signature.args[0].length(builder, args[0])


@lower_builtin(operator.getitem, SpanType, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = _indexed(context, builder, signature, args)
    return signature.args[0].layout.load(context, builder, address)


@lower_builtin(operator.setitem, SpanType, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = _indexed(context, builder, signature, args)
    signature.args[0].layout.store(context, builder, address, signature.args[2], args[2])
    return context.get_dummy_value()


@lower_builtin(clear, SpanType, types.Integer)
def _clear(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    size = cgutils.intp_t(signature.args[0].layout.size)
    cgutils.memset(builder, _indexed(context, builder, signature, args), size, 0)
    return context.get_dummy_value()


@lower_builtin(part_of, SpanType, types.Integer, types.Integer)
def _part_of(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    count = context.cast(builder, args[2], signature.args[2], types.intp)
    index = context.cast(builder, args[1], signature.args[1], types.intp)
    last = builder.add(index, builder.sub(count, cgutils.intp_t(1)))
    with builder.if_then(builder.icmp_signed(">", count, cgutils.intp_t(0))):
        item_address(context, builder, signature.args[0], args[0], last)  # For its bounds check.
    offset = builder.mul(index, cgutils.intp_t(signature.args[0].layout.size))
    first = builder.gep(builder.extract_value(args[0], 0), [offset])
    return cgutils.make_anonymous_struct(builder, [first, count])


@lower_builtin(raw_scratch, types.Any, types.IntegerLiteral)
def _raw_scratch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    item, length = signature.return_type.layout, signature.args[1].literal_value
    with builder.goto_entry_block():
        memory = builder.alloca(ir.IntType(8), item.size * length)
        memory.align = item.alignment
    return cgutils.make_anonymous_struct(builder, [memory, cgutils.intp_t(length)])


@lower_builtin(scratch, types.Any, types.IntegerLiteral)
def _scratch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    span = _raw_scratch(context, builder, signature, args)
    size = signature.return_type.layout.size * signature.args[1].literal_value
    cgutils.memset(builder, builder.extract_value(span, 0), cgutils.intp_t(size), 0)
    return span


@lower_builtin(prefetch, SpanType)
@lower_builtin(prefetch, SpanType, types.Integer)
def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind, first = signature.args[0], builder.extract_value(args[0], 0)
    size = builder.mul(kind.length(builder, args[0]), cgutils.intp_t(kind.layout.size))
    if len(args) > 1:
        size = builder.mul(args[1], cgutils.intp_t(CACHE_LINE))
    manner = [cgutils.int32_t(it) for it in (0, 2, 1)]  # To read, into the second cache, as data.
    shape = ir.FunctionType(ir.VoidType(), [first.type, *(it.type for it in manner)])
    fetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    start, line = cgutils.intp_t(0), cgutils.intp_t(CACHE_LINE)
    with cgutils.for_range_slice(builder, start, size, line) as (offset, _):
        builder.call(fetch, [builder.gep(first, [offset]), *manner])
    if len(args) == 1 and kind.layout.size % CACHE_LINE:  # Its end may lie in one more line.
        builder.call(fetch, [builder.gep(first, [builder.sub(size, size.type(1))]), *manner])
    return context.get_dummy_value()
