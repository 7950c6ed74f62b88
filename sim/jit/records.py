"""Mutable state with named fields.

An annotated class is the single declaration of a layout. Mypy reads it, Python gets a view of
the memory, and a kernel gets a plain pointer to a C struct::

    class Body(Record):
        velocity: Vec3

    world.bodies[i].velocity += gravity * dt

A ``msgspec.Struct`` of parameters may be a field too. Python stores and reads it whole, as an
immutable value, and kernels read its fields in place, apart from those marked ``UNSTORED``.
"""

import contextlib
import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, get_origin

import msgspec
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from sim.jit.layout import (
    Compound,
    LaidOutType,
    Layout,
    Memory,
    field_hints,
    is_subclass,
    layout_of,
    layout_rule,
    offset_by,
    split_notes,
)

UNSTORED = "unstored"  # A note on a parameter that only Python reads. It needs a default.


class _RecordClass(type):
    """Lets a kernel name a class of records, as ``scratch`` needs."""


class Record(metaclass=_RecordClass):
    """Base class of records. A new record is all zeros, and its tables are empty."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if hidden := vars(cls).keys() & cls.__annotations__.keys():
            raise TypeError(f"a class attribute would hide the fields {hidden}")

    def __init__(self) -> None:
        hint: Any = type(self)
        layout = layout_of(hint)
        _attach(self, layout, memory := Memory(layout.size), 0)
        vars(self)["_address"] = memory.address
        _create_tables(self)

    def __reduce_ex__(self, protocol: object) -> Any:
        raise TypeError("a record cannot be copied or pickled; take a snapshot")

    if TYPE_CHECKING:

        @property
        def _address(self) -> int: ...

    else:  # Hidden from mypy so that it reports misspelt fields.

        def __getattr__(self, name):
            layout, memory, offset = self._place
            if name not in layout.fields:
                if name == "_address":  # That of a row, which moves with its table.
                    return memory.address + offset
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            at, field, _ = layout.fields[name]
            value = field.read(memory, offset + at)
            if field.holds_tables:  # It can never be assigned, so Python may find it directly.
                vars(self)[name] = value
            return value

        def __setattr__(self, name, value):
            layout, memory, offset = self._place
            if name not in layout.fields:
                raise AttributeError(f"{type(self).__name__} has no field {name!r}")
            at, field, _ = layout.fields[name]
            field.write(memory, offset + at, value)


def place_of(record: Record) -> tuple["RecordLayout", Memory, int]:
    """Return a record's layout, the memory that it lies in, and its offset there."""
    place: tuple[RecordLayout, Memory, int] = vars(record)["_place"]
    return place


def _attach(record: Record, layout: Layout, memory: Memory, offset: int) -> None:
    vars(record).update(_place=(layout, memory, offset), _numba_type_=layout.numba_type)


def _create_tables(record: Record) -> None:
    """Read each table once, which sets up its header, before any kernel can see it."""
    for name, field in place_of(record)[0].fields.items():
        if field.layout.holds_tables and isinstance(part := getattr(record, name), Record):
            _create_tables(part)


class _RecordType(LaidOutType):
    pass


class RecordLayout(Compound):
    """The layout of a ``Record`` class."""

    def __init__(self, hint: Any) -> None:
        hints = field_hints(hint).items()
        super().__init__(it for it in hints if UNSTORED not in split_notes(it[1])[1])
        self.cls = get_origin(hint) or hint
        parts = [(name, at, part.numba_type.name) for name, (at, part, _) in self.fields.items()]
        checksum = zlib.crc32(repr((parts, self.dtype)).encode())  # Classes may share a name.
        self.numba_type = _RecordType(f"{self.cls.__qualname__}({checksum:08x})", self)

    def read(self, memory: Memory, offset: int) -> Any:
        record = object.__new__(self.cls)
        _attach(record, self, memory, offset)
        return record

    def write(self, memory: Memory, offset: int, value: Any) -> None:
        self._check_copy(getattr(value, "_numba_type_", type(value)))
        _, source, start = place_of(value)
        memory.bytes[offset : offset + self.size] = source.bytes[start : start + self.size]

    def load(self, context: Any, builder: Any, address: Any) -> Any:
        return address

    def store(self, context: Any, builder: Any, address: Any, source: Any, value: Any) -> None:
        self._check_copy(source)
        cgutils.raw_memmove(builder, address, value, cgutils.intp_t(self.size), 1)

    def _check_copy(self, source: Any) -> None:
        if self.holds_tables:
            raise TypeError(f"cannot assign a whole {self.cls.__name__}, as it holds tables")
        if source != self.numba_type:
            raise TypeError(f"cannot store {source} as {self.cls.__name__}")


class _StructLayout(RecordLayout):
    def read(self, memory: Memory, offset: int) -> Any:
        fields = self.fields.items()
        return self.cls(**{name: part.read(memory, offset + at) for name, (at, part, _) in fields})

    def write(self, memory: Memory, offset: int, value: Any) -> None:
        if not isinstance(value, self.cls):
            raise TypeError(f"cannot store {type(value).__name__} as {self.cls.__name__}")
        for name, (at, part, _) in self.fields.items():
            part.write(memory, offset + at, getattr(value, name))


@layout_rule
def _records(hint: Any, _: tuple[Any, ...]) -> Layout | None:
    if is_subclass(hint, Record):
        return RecordLayout(hint)
    return _StructLayout(hint) if is_subclass(hint, msgspec.Struct) else None


# The rest of this file teaches the compiler the same operations.


@typeof_impl.register(_RecordClass)
def _type_of_class(cls: Any, _: Any) -> Any:
    return types.TypeRef(layout_of(cls).numba_type)


@register_model(_RecordType)
class _RecordModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, cgutils.voidptr_t)


@unbox(_RecordType)
def _unbox_record(record_type: Any, record: Any, c: Any) -> Any:
    address = c.pyapi.object_getattr_string(record, "_address")
    pointer = c.pyapi.long_as_voidptr(address)
    c.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _RecordFields(AttributeTemplate):
    key = _RecordType

    def generic_resolve(self, record_type: Any, name: str) -> Any:  # type: ignore[override]
        field = record_type.layout.fields.get(name)
        return field and field.layout.numba_type


@contextlib.contextmanager
def _touching(builder: Any, record_type: Any, name: str) -> Iterator[None]:
    """Promise the optimiser that what is emitted here overlaps no other field of any record.

    It can then keep one field in a register while another is stored.
    """
    block, describe, zero = builder.block, builder.module.add_metadata, cgutils.intp_t(0)
    first = len(block.instructions)
    yield
    field = describe([f"{record_type.name}.{name}", describe(["fields"]), zero])
    for instruction in block.instructions[first:]:
        if instruction.opname in ("load", "store"):
            instruction.set_metadata("tbaa", describe([field, field, zero]))


@lower_getattr_generic(_RecordType)
def _get_field(context: Any, builder: Any, record_type: Any, record: Any, name: str) -> Any:
    offset, layout, _ = record_type.layout.fields[name]
    with _touching(builder, record_type, name):
        return layout.load(context, builder, offset_by(builder, record, offset))


@lower_setattr_generic(_RecordType)
def _set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    record_type, source = signature.args
    offset, layout, _ = record_type.layout.fields[name]
    with _touching(builder, record_type, name):
        layout.store(context, builder, offset_by(builder, args[0], offset), source, args[1])
