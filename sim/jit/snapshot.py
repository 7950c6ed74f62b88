"""Snapshot, restore and hash of any record, free of addresses and of table capacities."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, TypeAlias

import xxhash

from sim.jit.records import Record, place_of
from sim.jit.spans import Item
from sim.jit.tables import Table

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
        self._headers = [part.header for part in self._parts if isinstance(part, Table)]
        self._hashed: list[bytes | memoryview] = []
        self._hashed_for: bytes | None = None  # The views hold until a table's header changes.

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
        if (headers := b"".join(self._headers)) != self._hashed_for:
            self._hashed, self._hashed_for = [], headers
            for contents in self._contents():
                self._hashed += len(contents).to_bytes(8, "little"), contents
        hasher = xxhash.xxh3_64()
        for piece in self._hashed:
            hasher.update(piece)
        return hasher.hexdigest()
