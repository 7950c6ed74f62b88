"""Tables: rows with a live count, which Python allocates and kernels borrow.

A kernel that needs more rows than there is room for raises ``TableFullError`` through
``reserve``, ``resize`` or ``push``. Python then grows the table and calls the kernel again, so
a kernel reserves before it changes anything that it could not safely change twice.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar, get_args, get_origin

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from sim.jit.compiler import inline
from sim.jit.layout import Layout, Memory, layout_of, layout_rule, offset_by
from sim.jit.records import Record, place_of
from sim.jit.spans import Item, Span, SpanType, clear

Result = TypeVar("Result")

_HEADER = ("data", "count", "capacity", "wanted")  # One 64-bit word each, inside the owner.
COUNT = _HEADER.index("count")
_WORD = 8


class TableFullError(Exception):
    """A kernel asked for more rows than a table has room for."""


def _header_word(name: str) -> Any:
    index = _HEADER.index(name)

    def assign(table: "Table[Any]", value: int) -> None:
        table.header[index] = value

    return property(lambda table: table.header[index], assign)


class Table(Span[Item]):
    """A field of a record that holds any number of rows. Its length is the live count."""

    data: int = _header_word("data")
    count: int = _header_word("count")
    capacity: int = _header_word("capacity")
    wanted: int = _header_word("wanted")  # What a kernel last asked for in vain.

    def __init__(self, item: Layout, header: memoryview) -> None:
        super().__init__(item, Memory(0), 0, 0)
        self.header = header.cast("q")
        self.data = self.memory.address

    def __len__(self) -> int:
        return self.header[COUNT]

    def make_room(self, rows: int) -> None:
        """Grow to hold at least ``rows``. Never call this while a kernel is running."""
        if rows > self.capacity:
            capacity = max(rows, self.capacity + self.capacity // 2)
            self.memory.enlarge(capacity * self.item.size)
            self.data, self.capacity = self.memory.address, capacity

    def add(self, rows: int = 1) -> int:
        """Append zeroed rows, from Python, and return the index of the first."""
        first = self.count
        self.make_room(first + rows)
        self.count += rows
        self.bytes[first * self.item.size :] = bytes(rows * self.item.size)
        return first

    def delete(self, first: int, rows: int = 1) -> None:
        """Take out some rows, from Python, and close the gap."""
        size = self.item.size
        self.assign(bytes(self.bytes[: first * size]) + self.bytes[(first + rows) * size :])

    def assign(self, contents: bytes) -> None:
        """Replace all rows by those that ``bytes`` once gave."""
        rows = len(contents) // self.item.size
        self.make_room(rows)
        self.count = rows
        self.bytes[:] = contents


@inline
def reserve(table: Table[Item], rows: int) -> None:
    """Make sure that the table has room for ``rows`` in all."""
    if rows > table.capacity:
        table.wanted = rows
        raise TableFullError


@inline
def resize(table: Table[Item], rows: int) -> None:
    """Set the number of rows. Added ones hold anything, so write them before reading."""
    reserve(table, rows)
    table.count = rows


@inline
def push(table: Table[Item]) -> int:
    """Append a zeroed row and return its index."""
    row = table.count
    resize(table, row + 1)
    clear(table, row)
    return row


def tables_in(record: Record) -> Iterator[Table[Any]]:
    """Yield every table of a record and of the records inside it."""
    for name, field in place_of(record)[0].fields.items():
        if field.layout.holds_tables:
            part = getattr(record, name)
            yield from [part] if isinstance(part, Table) else tables_in(part)


def grow_full(tables: Iterable[Table[Any]]) -> bool:
    """Give every table the room that a kernel asked for, and tell whether any had asked."""
    full = [table for table in tables if table.wanted]
    for table in full:
        table.make_room(table.wanted)
        table.wanted = 0
    return bool(full)


def call_with_room(function: Callable[..., Result], *args: Any) -> Result:
    """Call a kernel, growing the tables of the records among ``args`` until it has room."""
    while True:
        try:
            return function(*args)
        except TableFullError:
            records = [arg for arg in args if isinstance(arg, Record)]
            if not grow_full(table for record in records for table in tables_in(record)):
                raise


class _TableLayout(Layout):
    dtype = np.dtype((np.int64, len(_HEADER)))
    alignment = _WORD
    holds_tables = True

    def __init__(self, item: Layout) -> None:
        if item.holds_tables:
            raise TypeError("the rows of a table cannot hold tables; refer to rows by index")
        self.item, self.numba_type = item, _TableType(item)

    def read(self, memory: Memory, offset: int) -> Any:
        if offset not in memory.tables:
            memory.tables[offset] = Table(self.item, memory.bytes[offset : offset + self.size])
        return memory.tables[offset]

    def load(self, context: Any, builder: Any, address: Any) -> Any:
        data = builder.load(builder.bitcast(address, cgutils.voidptr_t.as_pointer()))
        return cgutils.make_anonymous_struct(builder, [data, address])


@layout_rule
def _tables(hint: Any, _: tuple[Any, ...]) -> Layout | None:
    return _TableLayout(layout_of(*get_args(hint))) if get_origin(hint) is Table else None


# The rest of this file teaches the compiler the same operations.


def _word_address(builder: Any, table: Any, name: str) -> Any:
    address = offset_by(builder, builder.extract_value(table, 1), _HEADER.index(name) * _WORD)
    return builder.bitcast(address, cgutils.intp_t.as_pointer())


class _TableType(SpanType):
    def length(self, builder: Any, value: Any) -> Any:
        return builder.load(_word_address(builder, value, "count"))


@register_model(_TableType)
class _TableModel(models.StructModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, [("data", types.voidptr), ("header", types.voidptr)])


@infer_getattr
class _HeaderFields(AttributeTemplate):
    key = _TableType

    def generic_resolve(self, table_type: Any, name: str) -> Any:  # type: ignore[override]
        return types.intp if name in _HEADER else None


@lower_getattr_generic(_TableType)
def _get_word(context: Any, builder: Any, table_type: Any, table: Any, name: str) -> Any:
    return builder.load(_word_address(builder, table, name))


@lower_setattr_generic(_TableType)
def _set_word(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    value = context.cast(builder, args[1], signature.args[1], types.intp)
    builder.store(value, _word_address(builder, args[0], name))
