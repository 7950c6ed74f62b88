"""Rows of float32 that move between a table and ``Lanes`` eight at a time.

``Table[Packed[Motion]]`` stores a NamedTuple that is generic in ``Real``. Indexing gives one
``Motion`` of floats, and ``gather`` gives a ``Motion[Lanes]`` with one row in each lane.
"""

from collections.abc import Iterator
from typing import Annotated, Any, TypeAlias

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from sim.jit.lanes import LANES_TYPE, VECTOR, WIDTH, Lanes, shuffle
from sim.jit.layout import (
    Layout,
    Tuple,
    field_hints,
    layout_of,
    layout_rule,
    offset_by,
    rounded_up,
)
from sim.jit.spans import Item, Span, SpanType, item_address

Packed: TypeAlias = Annotated[Item, "packed"]

_BLOCK = WIDTH * 4  # The bytes that one vector register holds.


def gather(table: Span[Any], rows: Span[Any], shift: int) -> Any:
    """Return row ``rows[lane] + shift`` of the table in each of the eight lanes."""

    def merge(values: list[Any]) -> Any:
        if isinstance(values[0], tuple):
            return type(values[0])(*(merge(list(parts)) for parts in zip(*values, strict=True)))
        return Lanes(values)

    return merge([table[rows[lane] + shift] for lane in range(WIDTH)])


def scatter(table: Span[Any], rows: Span[Any], shift: int, value: Any) -> None:
    """Store each lane of ``value`` in row ``rows[lane] + shift`` of the table."""

    def pick(part: Any, lane: int) -> Any:
        return [pick(inner, lane) for inner in part] if isinstance(part, tuple) else part[lane]

    for lane in range(WIDTH):
        table[rows[lane] + shift] = pick(value, lane)


def _count_numbers(layout: Layout) -> int:
    if isinstance(layout, Tuple):
        return sum(_count_numbers(field.layout) for field in layout.fields.values())
    if layout.dtype != np.float32:
        raise TypeError("every part of a packed row must be typed with Real")
    return 1


class _PackedLayout(Tuple):
    def __init__(self, cls: Any) -> None:
        super().__init__(cls, field_hints(cls[np.float32]).items())
        self.alignment = _BLOCK
        self.dtype = np.dtype((np.float32, rounded_up(_count_numbers(self), WIDTH)))
        self.wide = layout_of(cls[Lanes])


@layout_rule
def _packed(hint: Any, notes: tuple[Any, ...]) -> Layout | None:
    return _PackedLayout(hint) if "packed" in notes else None


# The rest of this file teaches the compiler the same operations.


def _transpose(builder: Any, rows: list[Any]) -> list[Any]:
    """Transpose 8 by 8 with the shuffles that AVX has as single instructions."""
    stages = (
        (1, [0, 8, 1, 9, 4, 12, 5, 13], [2, 10, 3, 11, 6, 14, 7, 15]),
        (2, [0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]),
        (4, [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
    )
    for bit, low, high in stages:
        rows = [
            shuffle(builder, rows[i & ~bit], rows[i | bit], high if i & bit else low)
            for i in range(WIDTH)
        ]
    return [rows[i] for i in (0, 2, 1, 3, 4, 6, 5, 7)]


def _blocks(context: Any, builder: Any, signature: Any, args: Any) -> Iterator[list[Any]]:
    """Yield, for each vector's worth of a row, its address in each of the eight rows."""
    table, rows = signature.args[:2]
    shift = context.cast(builder, args[2], signature.args[2], types.intp)
    starts = []
    for lane in range(WIDTH):
        address = item_address(context, builder, rows, args[1], cgutils.intp_t(lane))
        row = builder.add(rows.layout.load(context, builder, address), shift)
        starts.append(item_address(context, builder, table, args[0], row))
    for offset in range(0, table.layout.size, _BLOCK):
        yield [
            builder.bitcast(offset_by(builder, at, offset), VECTOR.as_pointer()) for at in starts
        ]


def _assemble(context: Any, builder: Any, numba_type: Any, columns: Iterator[Any]) -> Any:
    if numba_type == LANES_TYPE:
        return next(columns)
    parts = [_assemble(context, builder, part, columns) for part in numba_type]
    return context.make_tuple(builder, numba_type, parts)


def _flatten(builder: Any, value: Any) -> list[Any]:
    if value.type == VECTOR:
        return [value]
    return [
        lanes for part in cgutils.unpack_tuple(builder, value) for lanes in _flatten(builder, part)
    ]


def _wide_type(table: Any, rows: Any, shift: Any) -> Any:
    packed = isinstance(table, SpanType) and isinstance(table.layout, _PackedLayout)
    return table.layout.wide.numba_type if packed else None


type_callable(gather)(lambda _: _wide_type)
type_callable(scatter)(
    lambda _: (
        lambda table, rows, shift, value: (
            types.none if value == _wide_type(table, rows, shift) else None
        )
    )
)


@lower_builtin(gather, SpanType, SpanType, types.Integer)
def _lower_gather(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    columns = [
        column
        for block in _blocks(context, builder, signature, args)
        for column in _transpose(builder, [builder.load(address) for address in block])
    ]
    return _assemble(context, builder, signature.return_type, iter(columns))


@lower_builtin(scatter, SpanType, SpanType, types.Integer, types.Any)
def _lower_scatter(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    columns = iter(_flatten(builder, args[3]))
    for block in _blocks(context, builder, signature, args):
        rows = _transpose(builder, [next(columns, VECTOR(None)) for _ in range(WIDTH)])
        for row, address in zip(rows, block, strict=True):
            builder.store(row, address)
    return context.get_dummy_value()
