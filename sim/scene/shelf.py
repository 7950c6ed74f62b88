"""Keeps track of which geometries a world's library holds, and frees those that nothing uses.

Where data lies in the library depends on what has come and gone, so it is no part of the state. A
shape names its data by a digest, from which its rows are found again whenever they may have moved.
"""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import numpy.typing as npt
import xxhash

from sim.geometry.shapes import Geometry
from sim.geometry.solids import STORED, solid_of
from sim.jit import Table
from sim.state.bodies import Solid
from sim.state.library import Library
from sim.state.world import World

_LEAST_WASTE = 2**16  # Bytes. Less is not worth a pass over all the shapes.
# By kind of solid: the table that each of its fields names a row of.
_ROW_FIELDS = {
    "hull": {"first": "vertices", "first_face": "faces"},
    "mesh": {"first": "nodes", "first_face": "triangles"},
    "custom": {"first": "supports"},
}


@dataclass
class _Entry:
    geometry: Geometry
    solid: Solid
    rows: dict[str, range]  # By table.
    size: int  # In bytes.
    users: int = 0


def _digest_of(geometry: Geometry) -> int:
    return xxhash.xxh3_64_intdigest(msgspec.msgpack.encode(geometry)) >> 1 or 1


class Shelf:
    """A geometry is stored once, for as long as a shape or a query uses it."""

    def __init__(self, world: World) -> None:
        self._library, self._shapes = world.library, world.shapes
        self._library.materials.add()
        self._tables: dict[str, Table[Any]] = {
            name: getattr(world.library, name) for name in Library.__annotations__
        }
        self._entries: dict[int, _Entry] = {}  # By digest, in the order of their rows.
        self._used = self._wasted = 0  # In bytes.

    @property
    def geometries(self) -> dict[int, Geometry]:
        """What is stored, by digest."""
        return {digest: entry.geometry for digest, entry in self._entries.items()}

    def acquire(self, geometries: Sequence[Geometry]) -> list[Solid]:
        """Return the solids of some geometries, until released. If one is refused, none is kept."""
        solids: list[Solid] = []
        try:
            for geometry in geometries:
                if isinstance(geometry, STORED):
                    entry = self._entry_of(_digest_of(geometry), geometry)
                    entry.users += 1
                    solids.append(entry.solid)
                else:
                    solids.append(solid_of(geometry, self._library))
        except BaseException:
            self.release(geometries[: len(solids)])
            raise
        return solids

    def share(self, geometries: Sequence[Geometry], times: int) -> None:
        """Acquire so many times more what has been acquired."""
        for digest in (_digest_of(it) for it in geometries if isinstance(it, STORED)):
            self._entries[digest].users += times

    def release(self, geometries: Sequence[Geometry]) -> None:
        """Undo ``acquire``, once no shape has those solids."""
        for digest in (_digest_of(it) for it in geometries if isinstance(it, STORED)):
            self._entries[digest].users -= 1
            if not self._entries[digest].users:
                self._drop(digest)
        if self._close_gaps():
            self._link_shapes()

    @contextlib.contextmanager
    def borrowing(self, geometries: Sequence[Geometry]) -> Iterator[list[Solid]]:
        """Lend solids to a query."""
        solids = self.acquire(geometries)
        try:
            yield solids
        finally:
            self.release(geometries)

    def stock(self, geometries: Mapping[int, Geometry]) -> None:
        """Store these by digest, ahead of ``restore``. If one is refused, none is kept."""
        new = [digest for digest in geometries if digest not in self._entries]
        try:
            for digest in new:
                self._entry_of(digest, geometries[digest])
        except BaseException:
            for digest in self._entries.keys() & new:
                self._drop(digest)
            self.release(())
            raise

    def restore(self, geometries: Mapping[int, Geometry]) -> None:
        """Hold just these, which are in stock, for shapes that a snapshot has replaced."""
        for digest in self._entries.keys() - geometries.keys():
            self._drop(digest)
        self._close_gaps()
        digests, counts = np.unique(self._solids["digest"], return_counts=True)
        for digest, users in zip(digests.tolist(), counts.tolist(), strict=True):
            if digest:
                self._entries[digest].users = users
        self._link_shapes()

    @property
    def is_empty(self) -> bool:
        """Whether no shape has rows in the library."""
        return not self._entries

    @contextlib.contextmanager
    def rows_hidden(self) -> Iterator[None]:
        """Blank the shapes' rows of the library for a while, so that a hash does not see them."""
        columns = [self._solids[name] for name in ("first", "first_face")]
        saved = [column.copy() for column in columns]
        try:
            for column in columns:
                column[:] = 0
            yield
        finally:
            for column, rows in zip(columns, saved, strict=True):
                column[:] = rows

    @property
    def _solids(self) -> npt.NDArray[Any]:
        return self._shapes.array["solid"]

    def _entry_of(self, digest: int, geometry: Geometry) -> _Entry:
        if digest not in self._entries:
            starts = {name: len(table) for name, table in self._tables.items()}
            solid = solid_of(geometry, self._library)
            solid.digest = digest
            rows = {name: range(starts[name], len(table)) for name, table in self._tables.items()}
            size = sum(len(rows[name]) * table.item.size for name, table in self._tables.items())
            self._entries[digest] = _Entry(geometry, solid, rows, size)
            self._used += size
        return self._entries[digest]

    def _drop(self, digest: int) -> None:
        size = self._entries.pop(digest).size
        self._used, self._wasted = self._used - size, self._wasted + size

    def _close_gaps(self) -> bool:
        """Pack the library once it is half waste, which costs no more than storing that did."""
        if self._wasted <= max(self._used, _LEAST_WASTE):
            return False
        places = {}
        for name, table in self._tables.items():
            kept = np.zeros(len(table), bool)
            kept[:1] = name == "materials"
            for entry in self._entries.values():
                kept[entry.rows[name].start : entry.rows[name].stop] = True
            table.assign(np.frombuffer(table.bytes, f"V{table.item.size}")[kept].tobytes())
            places[name] = np.concatenate([[0], np.cumsum(kept)])
        _renumber(self._library, places)
        for entry in self._entries.values():
            for name, rows in entry.rows.items():
                entry.rows[name] = range(places[name][rows.start], places[name][rows.stop])
            for field, name in _ROW_FIELDS[entry.solid.kind].items():
                setattr(entry.solid, field, entry.rows[name].start)
        self._wasted = 0
        return True

    def _link_shapes(self) -> None:
        solids, digests = self._solids, sorted(self._entries)
        users = np.flatnonzero(solids["digest"])
        chosen = np.searchsorted(digests, solids["digest"][users])
        for field in ("first", "first_face"):
            rows = np.array([getattr(self._entries[it].solid, field) for it in digests], int)
            solids[field][users] = rows[chosen]


def _renumber(library: Library, places: Mapping[str, npt.NDArray[Any]]) -> None:
    """Mend the library's references to its own rows, given the new place of each old row."""
    triangles = library.triangles.array
    for column, table in (
        (library.vertices.array["first_neighbour"], "neighbours"),
        (library.neighbours.array, "vertices"),
        (library.faces.array["first"], "vertices"),
        (triangles["corners"], "vertices"),
        (triangles["wings"], "vertices"),
        (triangles["material"], "materials"),
    ):
        column[:] = np.where(column < 0, -1, places[table][column])
