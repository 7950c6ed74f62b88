"""The edits that only cloth has. It is tuned, restarted and removed as any member is."""

from typing import Annotated

from sim.cloth.parameters import ClothGeometry, ClothParams, Pin, Rectangle
from sim.parameters.declare import ORIGIN, UNROTATED, Rotation, Vector, about, require_unit_length
from sim.scene.core import Core
from sim.scene.edits import Edit
from sim.scene.members import AddMember


class AddCloth(AddMember, frozen=True):
    """Create a cloth. Its pins take hold of their actors as those now stand."""

    params: ClothParams = ClothParams()
    geometry: ClothGeometry = Rectangle()
    position: Annotated[Vector, about("m", "The origin of its frame.")] = ORIGIN
    rotation: Rotation = UNROTATED
    pins: Annotated[tuple[Pin, ...], about("", "What holds it.", most=1000)] = ()

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)

    def apply(self, core: Core) -> int:
        from sim.cloth.system import ClothSystem

        return core.system(ClothSystem).add(self)


class MovePoint(Edit, frozen=True):
    """Put one point of a cloth somewhere, at rest."""

    cloth: int
    point: int
    position: Annotated[Vector, about("m", "In the world.")]

    def apply(self, core: Core) -> None:
        from sim.cloth.system import cloths_in

        cloths_in(core, self.cloth).move_point(self.cloth, self.point, self.position)


class CopyCloth(Edit, frozen=True):
    """Make a cloth like the same one of another scene, from which ``Cloth.copy`` gave this.

    From then on it tears only as such edits say, until one comes that has no corners.
    """

    cloth: int
    corners: Annotated[bytes, about("", "The point at each corner, compressed.")] = b""
    dents: Annotated[bytes, about("", "Its shape at rest, likewise, or nothing.")] = b""
    points: Annotated[bytes, about("m", "Where its points rest, likewise, or nothing.")] = b""

    def apply(self, core: Core) -> None:
        from sim.cloth.system import cloths_in

        cloths_in(core, self.cloth).take_copy(self)
