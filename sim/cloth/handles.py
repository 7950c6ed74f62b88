"""``Cloth``: the handle by which a script reads and changes a cloth."""

from typing import Any

import numpy as np
import numpy.typing as npt

from sim.cloth.edits import AddCloth, CopyCloth, MovePoint
from sim.cloth.parameters import ClothGeometry, ClothParams, Pin
from sim.parameters.declare import ORIGIN, UNROTATED, Rotation, Vector
from sim.scene.members import MemberHandle
from sim.scene.scene import Scene


class Cloth(MemberHandle[ClothParams]):
    """One cloth. Its arrays are copies, in the world, with a row for each point."""

    __slots__ = ()

    def _read(self, what: str) -> Any:
        from sim.cloth.system import cloths_in

        with self._gate as core:
            return getattr(cloths_in(core, self.id).view_of(self.id), what)

    @property
    def positions(self) -> npt.NDArray[np.float64]:
        """Where its points are. Each split of a tear adds one at the end."""
        return np.asarray(self._read("positions"))

    @property
    def velocities(self) -> npt.NDArray[np.float64]:
        """How fast they go."""
        return np.asarray(self._read("velocities"))

    @property
    def masses(self) -> npt.NDArray[np.float64]:
        """What they weigh: a third of each triangle that they are a corner of."""
        return np.asarray(self._read("masses"))

    @property
    def triangles(self) -> npt.NDArray[np.intp]:
        """Three numbers of points for each triangle that is not lost."""
        corners = np.asarray(self._read("corners"))
        return np.asarray(corners[corners[:, 0] >= 0])

    def read(self) -> Any:
        """Return its channels, such as ``awake``, ``strain``, ``splits`` and ``volume``."""
        return self._read("channels")

    def copy(self, with_dents: bool = True, with_points: bool = True) -> CopyCloth:
        """Return an edit that gives its tears, and maybe more, to this cloth in another scene."""
        from sim.cloth.system import cloths_in

        with self._gate as core:
            return cloths_in(core, self.id).copy_of(self.id, with_dents, with_points)

    def move_point(self, point: int, position: Vector) -> None:
        """Put one point somewhere, at rest."""
        self._gate.apply(MovePoint(self.id, point, position))


def add_cloth(
    scene: Scene,
    geometry: ClothGeometry,
    params: ClothParams | None = None,
    *,
    position: Vector = ORIGIN,
    rotation: Rotation = UNROTATED,
    pins: tuple[Pin, ...] | list[Pin] = (),
) -> Cloth:
    """Create a cloth from a rectangle, a drum or a cooked triangle mesh."""
    cloth = scene.apply(AddCloth(params or ClothParams(), geometry, position, rotation, (*pins,)))
    assert cloth is not None
    return Cloth(scene._gate, cloth)


def cloth_of(scene: Scene, cloth: int) -> Cloth:
    """Return the handle of the cloth that has an id."""
    handle = Cloth(scene._gate, cloth)
    handle.read()
    return handle
