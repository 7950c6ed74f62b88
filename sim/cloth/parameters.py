"""What a cloth is cut from, what holds it, and all that can be tuned of it."""

from typing import Annotated, Literal, TypeAlias

import numpy as np
import numpy.typing as npt

from sim.geometry.shapes import ALL_GROUPS, Groups, Mask, TriangleMesh
from sim.parameters.declare import LARGEST, ORIGIN, Params, Size, Vector, about, quantity
from sim.scene.members import MemberParams

MAX_TRIANGLES, MAX_SCENE_TRIANGLES, MAX_RATE = 200_000, 500_000, 1e5

_Count: TypeAlias = Annotated[int, quantity("", "", 2, MAX_TRIANGLES)]


def require_few_triangles(count: int) -> None:
    """Refuse a mesh that would take too long to lay out."""
    if count > MAX_TRIANGLES:
        raise ValueError(f"it has {count:,} triangles, and the limit is {MAX_TRIANGLES:,}")


class Rectangle(Params, frozen=True, tag="rectangle"):
    """A grid around the origin of the x-y plane. Its points count along x, from the bottom."""

    size: Annotated[tuple[Size, Size], about("m", "Its width and its height.")] = (1.0, 1.0)
    points: Annotated[tuple[_Count, _Count], about("", "How many along each.")] = (21, 21)

    def __post_init__(self) -> None:
        require_few_triangles(2 * (self.points[0] - 1) * (self.points[1] - 1))


class Drum(Params, frozen=True, tag="drum"):
    """A closed cylinder along y, evenly meshed."""

    radius: Annotated[Size, about("m", "Its radius.")] = 0.3
    height: Annotated[Size, about("m", "Its whole height.")] = 0.9
    sides: Annotated[int, quantity("", "How many points go round it.", 6, 512)] = 24

    def __post_init__(self) -> None:
        require_few_triangles(2 * self.sides * (self.bands + self.sides // 6 + 1))

    @property
    def bands(self) -> int:
        """How many rows of triangles make its wall."""
        return max(round(self.height * self.sides / (5.5 * self.radius)), 1)


ClothGeometry: TypeAlias = Rectangle | Drum | TriangleMesh


class Region(Params, frozen=True):
    """A box, by two of its corners."""

    low: Annotated[Vector, about("m", "The least x, y and z.")] = (-LARGEST, -LARGEST, -LARGEST)
    high: Annotated[Vector, about("m", "The greatest.")] = (LARGEST, LARGEST, LARGEST)

    def __post_init__(self) -> None:
        if any(low > high for low, high in zip(self.low, self.high, strict=True)):
            raise ValueError(f"low, {list(self.low)}, must not be above high, {list(self.high)}")

    def holds(self, points: npt.NDArray[np.float64], margin: float = 0.0) -> npt.NDArray[np.bool_]:
        """Tell which rows of points are in it, or within a margin of it."""
        return np.asarray(((points + margin >= self.low) & (points - margin <= self.high)).all(1))


class ValidBounds(Region, frozen=True):
    """A box in the world. A point that leaves it is lost, along with its triangles."""


class Pin(Region, frozen=True):
    """Holds the points in a box of the cloth's own frame, to an actor or else to the world."""

    actor: int = 0


class Wind(Params, frozen=True):
    """The air, which drags on a cloth even when it is still."""

    velocity: Annotated[Vector, about("m/s", "Its mean velocity.")] = ORIGIN
    gusts: Annotated[
        float, quantity("", "Eddies, as a share of its speed past the cloth.", 0, 1)
    ] = 0.0
    density: Annotated[float, quantity("kg/m³", "0 is a vacuum.", 0, 2000, (0, 5))] = 1.2
    drag: Annotated[float, quantity("", "The coefficient face on.", 0, 10, (0, 3))] = 1.2
    skin_drag: Annotated[float, quantity("", "The coefficient edge on.", 0, 10, (0, 0.2))] = 0.03


class Metal(Params, frozen=True):
    """Beyond these limits a change of shape lasts."""

    enabled: Annotated[bool, about("", "Whether it keeps its dents.")] = False
    yield_strain: Annotated[
        float, quantity("", "The stretch or shear that springs back.", 0, 1, (0, 0.05))
    ] = 0.01
    yield_curvature: Annotated[
        float, quantity("1/m", "The dihedral bend that springs back.", 0, 1e4, (0, 10))
    ] = 1.0


class ClothParams(MemberParams, frozen=True, kw_only=True):
    """A fabric. Its numbers are those of the material, whatever the mesh and the step."""

    density: Annotated[
        float, quantity("kg/m²", "Its mass for each area.", 1e-4, 1e4, (0.05, 10))
    ] = 0.2
    stretch: Annotated[
        float,
        quantity("N/m", "The tension that would double a thread's length.", 1e-3, 1e9, (10, 5000)),
    ] = 300.0
    shear: Annotated[
        float, quantity("N/m", "Likewise, to skew the weave by a radian.", 0, 1e9, (0, 1000))
    ] = 30.0
    bend: Annotated[
        float, quantity("N m", "The moment, per width, for a curvature of 1/m.", 0, 1e6, (0, 0.01))
    ] = 1e-4
    bending: Annotated[
        Literal["distance", "dihedral"],
        about(
            "", "A spring across each edge, which is cheap; or the true angle, for stiff things."
        ),
    ] = "distance"
    damping: Annotated[
        float, quantity("1/s", "Slows all motion but that of the whole.", 0, 1000, (0, 10))
    ] = 0.5
    pressure: Annotated[
        float, quantity("Pa", "In a closed mesh, at its first volume.", 0, 1e7, (0, 2000))
    ] = 0.0
    thickness: Annotated[
        float, quantity("m", "How far its points keep from shapes.", 1e-4, 10, (0.002, 0.1))
    ] = 0.02
    friction: Annotated[
        float, quantity("", "Averaged with that of what it touches.", 0, 100, (0, 2))
    ] = 0.5
    self_collision: Annotated[bool, about("", "Whether its points keep apart.")] = False
    tear_strain: Annotated[
        float, quantity("", "A thread breaks at this stretch; 0 is never.", 0, 100, (0, 1))
    ] = 0.0
    wind: Wind = Wind()
    metal: Metal = Metal()
    max_speed: Annotated[
        float, quantity("m/s", "No point is pulled along any faster.", 1e-3, 1e4, (1, 200))
    ] = 100.0
    valid_bounds: ValidBounds = ValidBounds()
    sleep_speed: Annotated[
        float, quantity("m/s", "It sleeps once no point is faster; 0 is never.", 0, 100, (0, 0.2))
    ] = 0.02
    max_rate: Annotated[
        float,
        quantity(
            "Hz",
            "The most substeps in a second. With too few it is softer.",
            60,
            MAX_RATE,
            (500, 8000),
        ),
    ] = 3000.0
    group: Annotated[Groups, about("", "The bits of the groups that it is in.")] = 1
    mask: Annotated[Mask, about("", "The bits of the groups that it meets.")] = ALL_GROUPS

    def __post_init__(self) -> None:
        if self.metal.enabled and self.bending != "dihedral":
            raise ValueError('metal needs bending = "dihedral"; set that first')
