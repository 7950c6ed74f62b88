"""Snapshot, restore and hash of any record, free of addresses and of table capacities."""

from array import array
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, TypeAlias

import xxhash

from sim.jit.records import Record, place_of
from sim.jit.spans import Item
from sim.jit.tables import COUNT, Table

# Marks a field of a root record that no step reads before writing it.
Scratch: TypeAlias = Annotated[Item, "scratch"]


def _state_in(record: Record) -> Iterator[memoryview | Table[Any]]:
    layout, memory, start = place_of(record)
    for name, (offset, part, notes) in layout.fields.items():
        if "scratch" in notes:
            continue
        if not part.holds_tables:
            yield memory.bytes[start + offset : start + offset + part.size]
        elif isinstance(inner := getattr(record, name), Table):
            yield inner
        else:
            yield from _state_in(inner)


class State:
    """All that lasts from step to step in some root records: plain fields and live rows."""

    def __init__(self, *roots: Record) -> None:
        self._parts = [part for root in roots for part in _state_in(root)]
        self._tables = [part for part in self._parts if isinstance(part, Table)]
        self._fields = [part for part in self._parts if not isinstance(part, Table)]

    def _contents(self) -> list[memoryview]:
        return [part.bytes if isinstance(part, Table) else part for part in self._parts]

    def save(self) -> tuple[bytes, ...]:
        """Return a copy."""
        return tuple(bytes(contents) for contents in self._contents())

    def load(self, saved: Sequence[bytes]) -> None:
        """Put back what ``save`` gave for records of the same classes."""
        for part, contents in zip(self._parts, saved, strict=True):
            if isinstance(part, Table):
                part.assign(contents)
            else:
                part[:] = contents

    def digest(self) -> str:
        """Return a 64-bit hash, as 16 hexadecimal digits."""
        counts = [table.header[COUNT] for table in self._tables]
        hasher = xxhash.xxh3_64(b"".join([array("q", counts), *self._fields]))
        for table, count in zip(self._tables, counts, strict=True):
            if count:
                hasher.update(table.memory.bytes[: count * table.item.size])
        return hasher.hexdigest()
