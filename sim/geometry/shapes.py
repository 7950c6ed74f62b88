"""The shapes that a user describes, and the mass of each."""

import math
from typing import Annotated, TypeAlias

from sim.maths.vector import ZERO, Vec3
from sim.parameters.declare import (
    ORIGIN,
    UNROTATED,
    Params,
    Rotation,
    Size,
    Vector,
    about,
    require_unit_length,
)
from sim.state.bodies import Solid
from sim.state.settings import Material


class Plane(Params, frozen=True, tag="plane"):
    """Endless, and solid below y = 0 of its frame. Only a static actor can have one."""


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


Geometry: TypeAlias = Plane | Box | Sphere | Capsule


class Shape(Params, frozen=True):
    """A geometry, placed on an actor and given a surface."""

    geometry: Annotated[Geometry, about("", "A plane, a box, a sphere or a capsule.")]
    position: Annotated[Vector, about("m", "Its place in the actor's frame.")] = ORIGIN
    rotation: Annotated[Rotation, about("", "Its rotation in the actor's frame.")] = UNROTATED
    material: Material = Material()

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)


def solid_of(geometry: Geometry) -> Solid:
    """Return the form in which kernels know a geometry."""
    solid = Solid()
    match geometry:
        case Box(half_extents):
            solid.kind, solid.half_extents = "box", Vec3(*half_extents)
        case Sphere(radius):
            solid.kind, solid.radius = "rounded", radius
        case Capsule(radius, half_length):
            solid.kind, solid.radius = "rounded", radius
            solid.half_extents = Vec3(0.0, half_length, 0.0)
    return solid


def volume_and_inertia(geometry: Geometry) -> tuple[float, Vec3]:
    """Return the volume, and the principal moments of inertia at a density of 1."""
    match geometry:
        case Box((x, y, z)):
            volume = 8.0 * x * y * z
            return volume, Vec3(y * y + z * z, z * z + x * x, x * x + y * y) * (volume / 3.0)
        case Sphere(radius):
            return _capsule_volume_and_inertia(radius, 0.0)
        case Capsule(radius, half_length):
            return _capsule_volume_and_inertia(radius, half_length)
    return 0.0, ZERO


def _capsule_volume_and_inertia(radius: float, half: float) -> tuple[float, Vec3]:
    square = radius * radius
    tube, ends = math.pi * square * 2.0 * half, math.pi * square * radius * 4.0 / 3.0
    lengthwise = (tube * 0.5 + ends * 0.4) * square
    # A half ball's centre of mass is 3/8 of the radius from its flat side.
    sideways = tube * (square / 4.0 + half * half / 3.0)
    sideways += ends * (0.4 * square + half * half + 0.75 * half * radius)
    return tube + ends, Vec3(sideways, lengthwise, sideways)
