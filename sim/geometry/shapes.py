"""The shapes that a user describes. Hulls, meshes and heightfields come from ``cooking``."""

from collections.abc import Hashable
from typing import Annotated, TypeAlias

import msgspec
import numpy as np

from sim.geometry.derived import Cooked
from sim.parameters.declare import (
    LARGEST,
    ORIGIN,
    UNROTATED,
    Finite,
    Params,
    Rotation,
    Size,
    Vector,
    about,
    quantity,
    require_unit_length,
)
from sim.state.settings import Material

MAX_HULL_VERTICES = 256
MAX_TRIANGLES = 8_000_000
ALL_GROUPS = 2**32 - 1
FaceMaterials: TypeAlias = Annotated[
    tuple[Material, ...], about("", "For the faces to choose from. If none, the shape's.", most=256)
]
Groups: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=ALL_GROUPS)]
Mask: TypeAlias = Annotated[int, msgspec.Meta(ge=~ALL_GROUPS, le=ALL_GROUPS)]  # ~2 is all but 2.


def _require_cooked(cook: str, *arrays: object) -> None:
    if not all(isinstance(it, bytes) for it in arrays):
        raise ValueError(f"this geometry holds cooked data; make one with {cook}()")


def _require_numbers(name: str, stored: bytes, width: int, least: int, most: int) -> int:
    """Return the number of rows of float64 in some bytes."""
    rows, left_over = divmod(len(stored), 8 * width)
    if left_over or not least <= rows <= most or not np.all(abs(np.frombuffer(stored)) <= LARGEST):
        raise ValueError(f"{name} must be {least} to {most:,} rows of {width} finite numbers")
    return rows


def _require_materials(faces: int, chosen: bytes, materials: tuple[Material, ...]) -> None:
    if chosen and (len(chosen) != faces or np.frombuffer(chosen, np.uint8).max() >= len(materials)):
        raise ValueError(
            f"face_materials must give each of {faces} faces a number below {len(materials)}"
        )


class Plane(Params, frozen=True, tag="plane"):
    """Endless, and solid below y = 0 of its frame. A dynamic actor cannot have one."""


class Box(Params, frozen=True, tag="box"):
    """A box around the origin of its frame."""

    half_extents: Annotated[tuple[Size, Size, Size], about("m", "Half its size along x, y and z.")]


class Sphere(Params, frozen=True, tag="sphere"):
    """A sphere around the origin of its frame."""

    radius: Annotated[Size, about("m", "Its radius.")]


class Capsule(Params, frozen=True, tag="capsule"):
    """A cylinder along y with round ends."""

    radius: Annotated[Size, about("m", "Its radius.")]
    half_length: Annotated[Size, about("m", "Half its length, without the ends.")]


class Cylinder(Params, frozen=True, tag="cylinder"):
    """A truly round cylinder along y."""

    radius: Annotated[Size, about("m", "Its radius.")]
    half_length: Annotated[Size, about("m", "Half its length.")]


class ConvexHull(Cooked, frozen=True, tag="hull"):
    """The least convex solid around some points."""

    points: Annotated[bytes, about("m", "Rows of x, y and z.")]

    def __post_init__(self) -> None:
        _require_cooked("cook_convex_hull", self.points)
        _require_numbers("points", self.points, 3, 4, MAX_HULL_VERTICES)
        super().__post_init__()

    def _form(self) -> Hashable:
        return self.points


class TriangleMesh(Cooked, frozen=True, tag="mesh"):
    """A surface that is solid from both sides. A dynamic actor cannot have one."""

    vertices: Annotated[bytes, about("m", "Rows of x, y and z.")]
    triangles: Annotated[bytes, about("", "Rows of three vertex numbers, from 0.")]
    materials: FaceMaterials = ()
    face_materials: Annotated[bytes, about("", "Each triangle's place in materials.")] = b""

    def __post_init__(self) -> None:
        _require_cooked("cook_triangle_mesh", self.vertices, self.triangles, self.face_materials)
        count = _require_numbers("vertices", self.vertices, 3, 3, 3 * MAX_TRIANGLES)
        faces, left_over = divmod(len(self.triangles), 12)
        if (
            left_over
            or not 0 < faces <= MAX_TRIANGLES
            or np.frombuffer(self.triangles, "<u4").max() >= count
        ):
            raise ValueError(
                f"triangles must be 1 to {MAX_TRIANGLES:,} rows of 3 numbers below {count}"
            )
        _require_materials(faces, self.face_materials, self.materials)
        super().__post_init__()

    def _form(self) -> Hashable:
        return self.vertices, self.triangles


class Heightfield(Cooked, frozen=True, tag="heightfield"):
    """Heights on a grid around the origin of its frame. A dynamic actor cannot have one."""

    heights: Annotated[bytes, about("m", "A row for each x, of a height for each z.")]
    columns: Annotated[
        int, quantity("", "The length of a row. A file leaves it out.", 2, MAX_TRIANGLES)
    ] = 2
    spacing: Annotated[tuple[Size, Size], about("m", "Between samples, along x and z.")] = (
        1.0,
        1.0,
    )
    materials: FaceMaterials = ()
    face_materials: Annotated[
        bytes, about("", "Each cell's, or each triangle's, place in materials.")
    ] = b""

    def __post_init__(self) -> None:
        _require_cooked("cook_heightfield", self.heights, self.face_materials)
        rows = _require_numbers(
            "heights", self.heights, self.columns, 2, MAX_TRIANGLES // (2 * self.columns)
        )
        _require_materials(2 * (rows - 1) * (self.columns - 1), self.face_materials, self.materials)
        super().__post_init__()

    def _form(self) -> Hashable:
        return self.heights, self.columns, *self.spacing


class Custom(Params, frozen=True, tag="custom"):
    """A convex solid whose furthest point in any direction a registered kernel gives."""

    name: Annotated[str, about("", 'The name given to ``register``. "cone" is built in.', most=200)]
    parameters: Annotated[tuple[Finite, ...], about("", "For the kernel to read.", most=8)] = ()


Geometry: TypeAlias = (
    Plane | Box | Sphere | Capsule | Cylinder | ConvexHull | TriangleMesh | Heightfield | Custom
)
SURFACES = Plane, TriangleMesh, Heightfield  # These have no volume, and so no mass.


def _depth_of(geometry: Geometry) -> float:
    """Return half a solid's least size along its axes, or no limit where that is not at hand."""
    match geometry:
        case Box(half_extents):
            return min(half_extents)
        case Sphere(radius) | Capsule(radius):
            return radius
        case Cylinder(radius, half_length):
            return min(radius, half_length)
        case ConvexHull(points):
            return 0.5 * float(np.ptp(np.frombuffer(points).reshape(-1, 3), axis=0).min())
    return LARGEST


class _Formed(Params, frozen=True):
    geometry: Annotated[Geometry, about("", "Its form.")]


class Shape(_Formed, frozen=True, kw_only=True):
    """A geometry, placed on an actor. Two collide if each one's group is in the other's mask."""

    position: Annotated[Vector, about("m", "Its place in the actor's frame.")] = ORIGIN
    rotation: Annotated[Rotation, about("", "Its rotation in the actor's frame.")] = UNROTATED
    material: Material = Material()
    density: (
        Annotated[float, quantity("kg/m³", "Times the actor's, if that is set.", 1e-6)] | None
    ) = None
    mass: (
        Annotated[float, quantity("kg", "Instead of a density; multiplied likewise.", 1e-6)] | None
    ) = None
    group: Annotated[Groups, about("", "The bits of the groups that it is in.")] = 1
    mask: Annotated[Mask, about("", "The bits of the groups that it meets.")] = ALL_GROUPS
    trigger: Annotated[bool, about("", "It has no mass or contacts, and tells what enters it.")] = (
        False
    )
    report_contacts: Annotated[bool, about("", "Whether its contacts make events.")] = False
    contact_offset: Annotated[
        float,
        quantity(
            "m", "Contacts begin within the sum of two shapes' offsets.", 1e-5, 1e3, (0.001, 0.1)
        ),
    ] = 0.01
    rest_offset: Annotated[
        float, quantity("m", "They rest the sum of these apart.", -1e3, 1e3, (-0.05, 0.05))
    ] = 0.0

    def __post_init__(self) -> None:
        if isinstance(self.geometry, type):
            raise ValueError(f"a geometry needs its brackets: {self.geometry.__name__}(...)")
        require_unit_length("rotation", self.rotation)
        if self.mass is not None and self.density is not None:
            raise ValueError("give a shape a mass or a density, not both")
        if self.rest_offset >= self.contact_offset:
            raise ValueError("rest_offset must be less than contact_offset")
        if self.rest_offset < 0.0 and -self.rest_offset >= (depth := _depth_of(self.geometry)):
            raise ValueError(f"rest_offset must be above {-depth:g} m, or no shape is left")
        if self.trigger and isinstance(self.geometry, TriangleMesh | Heightfield):
            raise ValueError("a mesh has no inside, and cannot be a trigger")
