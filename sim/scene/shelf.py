"""Keeps track of which geometries a world's library holds."""

import contextlib
from collections.abc import Iterator, Sequence

from sim.geometry.shapes import Geometry
from sim.geometry.solids import STORED, solid_of
from sim.jit.tables import tables_in
from sim.state.bodies import Solid
from sim.state.library import Library


class Shelf:
    """A geometry is stored once, and stays for as long as the scene does."""

    def __init__(self, library: Library) -> None:
        library.materials.add()
        self._library, self._tables = library, list(tables_in(library))
        self._solids: dict[Geometry, Solid] = {}
        self._marks = [self._mark()]  # The tables' lengths with no geometry, with one, and so on.

    def _mark(self) -> list[int]:
        return [len(table) for table in self._tables]

    @property
    def geometries(self) -> tuple[Geometry, ...]:
        """What is stored, in order."""
        return tuple(self._solids)

    def solids_of(self, geometries: Sequence[Geometry]) -> list[Solid]:
        """Return the solids of some geometries. If one is refused, none is stored."""
        before = len(self._solids)
        try:
            return [self._solid_of(geometry) for geometry in geometries]
        except BaseException:
            self._keep_first(before)
            raise

    def _solid_of(self, geometry: Geometry) -> Solid:
        if not isinstance(geometry, STORED):
            return solid_of(geometry, self._library)
        if geometry not in self._solids:
            self._solids[geometry] = solid_of(geometry, self._library)
            self._marks.append(self._mark())
        return self._solids[geometry]

    @contextlib.contextmanager
    def borrowing(self, geometries: Sequence[Geometry]) -> Iterator[list[Solid]]:
        """Lend solids to a query, which must leave no trace."""
        before = len(self._solids)
        try:
            yield self.solids_of(geometries)
        finally:
            self._keep_first(before)

    def restore(self, geometries: tuple[Geometry, ...]) -> None:
        """Hold just these, in this order, storing again only what differs."""
        pairs = zip(self._solids, geometries, strict=False)
        self._keep_first(next((i for i, (a, b) in enumerate(pairs) if a != b), len(geometries)))
        self.solids_of(geometries)

    def _keep_first(self, count: int) -> None:
        while len(self._solids) > count:
            self._solids.popitem()
            self._marks.pop()
        for table, length in zip(self._tables, self._marks[-1], strict=True):
            table.count = length
