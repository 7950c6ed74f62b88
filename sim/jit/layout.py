"""How an annotation is laid out in memory, and how Python and kernels reach that memory.

This module knows numbers and tuples. Records, tables, choices and lanes add their own rules.
Padding is zero and nothing ever writes to it, so equal fields mean equal bytes.
"""

import operator
import struct
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import (
    Annotated,
    Any,
    NamedTuple,
    TypeAlias,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np
from numba import from_dtype, types
from numba.core import cgutils

CACHE_LINE = 64

# Numbers that are stored in four bytes. They are read as 64 bits, and overflow wraps in kernels.
Int32: TypeAlias = Annotated[int, np.int32]
Float32: TypeAlias = Annotated[float, np.float32]
MAX_WORD = 16


class Memory:
    """Zeroed bytes that start on a cache line."""

    __slots__ = ("address", "bytes", "tables")

    def __init__(self, size: int) -> None:
        self.bytes = memoryview(b"")
        self.tables: dict[int, Any] = {}  # By the offset of their header in these bytes.
        self.enlarge(size)

    def enlarge(self, size: int) -> None:
        """Move the contents to a larger block. Views of this memory follow."""
        block = np.zeros(size + CACHE_LINE, np.uint8)
        start = -block.ctypes.data % CACHE_LINE
        larger = block.data[start : start + size]
        larger[: len(self.bytes)] = self.bytes
        self.bytes, self.address = larger, block.ctypes.data + start


class Layout:
    """The stored form of one annotation."""

    dtype: np.dtype[Any]
    alignment: int
    numba_type: Any
    holds_tables = False

    @cached_property
    def size(self) -> int:
        """The number of bytes, padding included."""
        return self.dtype.itemsize

    def read(self, memory: Memory, offset: int) -> Any:
        """Return what Python sees at ``offset``."""
        raise NotImplementedError

    def write(self, memory: Memory, offset: int, value: Any) -> None:
        """Store a Python value at ``offset``."""
        raise TypeError(f"cannot assign a whole {self.numba_type}")

    def load(self, context: Any, builder: Any, address: Any) -> Any:
        """Emit the code that yields what a kernel sees at ``address``."""
        raise NotImplementedError

    def store(self, context: Any, builder: Any, address: Any, source: Any, value: Any) -> None:
        """Emit the code that stores a kernel's ``value``, of type ``source``, at ``address``."""
        raise TypeError(f"a kernel cannot assign a whole {self.numba_type}")


class Field(NamedTuple):
    """A part of a record or a tuple, with whatever ``Annotated`` says about it."""

    offset: int
    layout: Layout
    notes: tuple[Any, ...]


class LaidOutType(types.Type):
    """A numba type that finds its layout by name, so that a cached kernel stores only the name."""

    _layouts: dict[str, Any] = {}  # noqa: RUF012 - one registry for the process

    def __init__(self, name: str, layout: Layout) -> None:
        super().__init__(name)
        self._layouts[name] = layout

    @property
    def layout(self) -> Any:
        """The layout of the record, or of one item."""
        return self._layouts[self.name]


Rule = Callable[[Any, tuple[Any, ...]], Layout | None]
_rules: list[Rule] = []


def layout_rule(rule: Rule) -> Rule:
    """Register a function from a bare hint and its notes to a layout. Later rules prevail."""
    _rules.insert(0, rule)
    return rule


def split_notes(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """Return the type inside ``Annotated``, and its notes."""
    return (hint.__origin__, hint.__metadata__) if get_origin(hint) is Annotated else (hint, ())


@cache
def layout_of(hint: Any) -> Layout:
    """Return the layout of an annotation."""
    for rule in _rules:
        if layout := rule(*split_notes(hint)):
            return layout
    raise TypeError(f"a record cannot hold {hint}")


def is_subclass(hint: Any, base: type) -> bool:
    """Tell whether a hint, with or without type arguments, names a subclass of ``base``."""
    cls = get_origin(hint) or hint
    return isinstance(cls, type) and issubclass(cls, base)


def field_hints(hint: Any) -> dict[str, Any]:
    """Return the annotations of a class, with its type parameter filled in (by default float)."""
    (real,) = get_args(hint) or (float,)

    def fill(field: Any) -> Any:
        if isinstance(field, TypeVar):
            return real
        return field[real] if get_origin(field) and field.__parameters__ else field

    hints = get_type_hints(get_origin(hint) or hint, include_extras=True)
    return {name: fill(field) for name, field in hints.items()}


def rounded_up(size: int, alignment: int) -> int:
    """Return the first multiple of ``alignment`` that is at least ``size``."""
    return -(-size // alignment) * alignment


def offset_by(builder: Any, address: Any, offset: int) -> Any:
    """Emit the address that lies ``offset`` bytes further on."""
    return builder.gep(address, [cgutils.intp_t(offset)], inbounds=True)


class Compound(Layout):
    """Named fields, placed as in a C struct."""

    def __init__(self, hints: Iterable[tuple[str, Any]]) -> None:
        self.fields: dict[str, Field] = {}
        end = 0
        for name, hint in hints:
            layout = layout_of(hint)
            offset = rounded_up(end, layout.alignment)
            self.fields[name] = Field(offset, layout, split_notes(hint)[1])
            end = offset + layout.size
        fields = self.fields.values()
        self.alignment = max((field.layout.alignment for field in fields), default=1)
        self.holds_tables = any(field.layout.holds_tables for field in fields)
        self.dtype = np.dtype(
            {
                "names": list(self.fields),
                "formats": [field.layout.dtype for field in fields],
                "offsets": [field.offset for field in fields],
                "itemsize": rounded_up(end, self.alignment),
            }
        )


class Value(Layout):
    """Something that is copied when it is read, and so may be part of a tuple."""


class Number(Value):
    """A number or a flag. Narrow types are storage only: all arithmetic is in 64 bits."""

    def __init__(self, stored: type) -> None:
        self.dtype = np.dtype(stored)
        self.alignment = self.dtype.itemsize
        wide = {"f": float, "i": int, "b": bool}[self.dtype.kind]
        self.numba_type = from_dtype(np.dtype(wide))
        self._codec = struct.Struct(self.dtype.char)

    def read(self, memory: Memory, offset: int) -> Any:
        return self._codec.unpack_from(memory.bytes, offset)[0]

    def write(self, memory: Memory, offset: int, value: Any) -> None:
        number = operator.index(value) if self.dtype.kind == "i" else value
        try:
            memory.bytes[offset : offset + self.alignment] = self._codec.pack(number)
        except struct.error as error:
            raise ValueError(f"cannot store {value!r} as {self.dtype}") from error

    def _pointer(self, context: Any, builder: Any, address: Any) -> Any:
        return builder.bitcast(address, context.get_data_type(from_dtype(self.dtype)).as_pointer())

    def load(self, context: Any, builder: Any, address: Any) -> Any:
        stored = from_dtype(self.dtype)
        value = context.unpack_value(builder, stored, self._pointer(context, builder, address))
        return context.cast(builder, value, stored, self.numba_type)

    def store(self, context: Any, builder: Any, address: Any, source: Any, value: Any) -> None:
        if isinstance(source, types.Float) and self.dtype.kind != "f":
            raise TypeError(f"cannot store {source} as {self.numba_type}")
        stored = from_dtype(self.dtype)
        value = context.cast(builder, value, source, stored)
        context.pack_value(builder, stored, value, self._pointer(context, builder, address))


class Tuple(Compound, Value):
    """A plain or a named tuple of values. Numpy sees one of equal parts as a subarray."""

    def __init__(self, cls: Any, hints: Iterable[tuple[str, Any]]) -> None:
        super().__init__(hints)
        self.cls = cls
        parts = [field.layout for field in self.fields.values()]
        if not all(isinstance(part, Value) for part in parts):
            raise TypeError("a tuple holds only values; use an Array or a Record")
        if len({part.dtype for part in parts}) == 1:
            self.dtype = np.dtype((parts[0].dtype.base, (len(parts), *parts[0].dtype.shape)))
        self.numba_type = types.BaseTuple.from_types([part.numba_type for part in parts], cls)

    def read(self, memory: Memory, offset: int) -> Any:
        parts = [part.read(memory, offset + at) for at, part, _ in self.fields.values()]
        return tuple.__new__(self.cls, parts)

    def write(self, memory: Memory, offset: int, value: Any) -> None:
        for (at, part, _), item in zip(self.fields.values(), value, strict=True):
            part.write(memory, offset + at, item)

    def load(self, context: Any, builder: Any, address: Any) -> Any:
        parts = [
            part.load(context, builder, offset_by(builder, address, at))
            for at, part, _ in self.fields.values()
        ]
        return context.make_tuple(builder, self.numba_type, parts)

    def store(self, context: Any, builder: Any, address: Any, source: Any, value: Any) -> None:
        if source != self.numba_type:
            raise TypeError(f"cannot store {source} as {self.numba_type}; is a 0 meant as 0.0?")
        for index, (at, part, _) in enumerate(self.fields.values()):
            item = builder.extract_value(value, index)
            part.store(context, builder, offset_by(builder, address, at), part.numba_type, item)


class Word(Tuple):
    """Text of up to ``MAX_WORD`` bytes. All that a kernel can do with two is to compare them."""

    def __init__(self) -> None:
        super().__init__(tuple, [("head", int), ("tail", int)])

    def read(self, memory: Memory, offset: int) -> Any:
        return str(memory.bytes[offset : offset + MAX_WORD], "utf-8").rstrip("\0")

    def write(self, memory: Memory, offset: int, value: Any) -> None:
        memory.bytes[offset : offset + MAX_WORD] = value.encode().ljust(MAX_WORD, b"\0")


@layout_rule
def _numbers_and_tuples(hint: Any, notes: tuple[Any, ...]) -> Layout | None:
    if hint is str:
        return Word()
    if hint in (float, int, bool, np.float32):
        return Number(next((note for note in notes if note in (np.int32, np.float32)), hint))
    if get_origin(hint) is tuple:
        return Tuple(tuple, [(f"part{i}", part) for i, part in enumerate(get_args(hint))])
    if is_subclass(hint, tuple):
        return Tuple(get_origin(hint) or hint, field_hints(hint).items())
    return None
