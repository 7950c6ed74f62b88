"""The mass, centre of mass and principal inertia of a set of shapes."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sim.geometry.cooking import checked_array
from sim.geometry.custom import outline_of
from sim.geometry.derived import kept_with_geometry
from sim.geometry.hulls import Polyhedron, mean_of, polyhedron_of
from sim.geometry.shapes import Box, Capsule, ConvexHull, Custom, Cylinder, Geometry, Shape, Sphere
from sim.maths.rotation import (
    IDENTITY,
    NO_TURN,
    Quat,
    Symmetric,
    Transform,
    axes_of,
    normalised,
    tensor_along,
    turn_about,
)
from sim.maths.trigonometry import atan2
from sim.maths.vector import ZERO, Vec3, absolute, basis, cross, dot, greatest_axis, splat, times
from sim.parameters.paths import ParameterError

DEFAULT_DENSITY = 1000.0


class MassProperties(NamedTuple):
    """A mass, its principal moments of inertia, and the frame in which those hold."""

    mass: float
    inertia: Vec3
    frame: Transform


def mass_properties(
    shapes: Sequence[Shape], density: float | None = None, centre: Vec3 | None = None
) -> MassProperties:
    """Combine solid shapes, about their own centre of mass or about a locked one.

    The actor's ``density`` multiplies each shape's own density or mass. Where shapes overlap, the
    overlap counts twice.
    """
    parts = [_part_of(shape, density) for shape in shapes]
    mass, moment = 0.0, ZERO
    for part in parts:  # Not sum(), whose rounding differs between Pythons.
        mass, moment = mass + part.mass, moment + part.frame.position * part.mass
    centre = moment * (1.0 / mass) if centre is None else centre

    diagonal, mixed = ZERO, ZERO
    for part_mass, moments, (position, rotation) in parts:
        own, offset = (
            tensor_along(axes_of(rotation), moments),
            _of_point(position - centre, part_mass),
        )
        diagonal, mixed = (
            diagonal + own.diagonal + offset.diagonal,
            mixed + own.mixed + offset.mixed,
        )
    moments, rotation = _diagonalised(Symmetric(diagonal, mixed))
    return MassProperties(mass, moments, Transform(centre, rotation))


def principal_inertia(tensor: npt.ArrayLike) -> tuple[Vec3, Quat]:
    """Return an actor's ``inertia`` and ``inertia_rotation`` for a 3 by 3 inertia tensor.

    Its mixed terms are the tensor's own, such as -∫xy dm, and not the products of inertia.
    """
    rows = checked_array("tensor", tensor, 3, largest=1e15)
    if len(rows) != 3 or np.abs(rows - rows.T).max() > 1e-6 * np.abs(rows).max():
        raise ParameterError("tensor", "expected 3 rows of 3 numbers that are symmetric")
    (xx, xy, zx), (_, yy, yz), (_, _, zz) = rows.tolist()
    moments, rotation = _diagonalised(Symmetric(Vec3(xx, yy, zz), Vec3(yz, zx, xy)))
    if min(moments) <= 0.0:
        raise ParameterError("tensor", f"its principal moments {list(moments)} must be above 0")
    return moments, rotation


def _part_of(shape: Shape, density: float | None) -> MassProperties:
    volume, moments, frame = _at_unit_density(shape.geometry)
    own = shape.density if shape.mass is None else shape.mass / volume
    scale = DEFAULT_DENSITY if own is None and density is None else (own or 1.0) * (density or 1.0)
    pose = Transform(Vec3(*shape.position), normalised(Quat(*shape.rotation)))
    return MassProperties(volume * scale, moments * scale, pose * frame)


def _at_unit_density(geometry: Geometry) -> MassProperties:
    match geometry:
        case Box((x, y, z)):
            volume = 8.0 * x * y * z
            return MassProperties(
                volume, Vec3(y * y + z * z, z * z + x * x, x * x + y * y) * (volume / 3.0), IDENTITY
            )
        case Sphere(radius):
            return _of_tube(radius, 0.0, rounded=True)
        case Capsule(radius, half_length) | Cylinder(radius, half_length):
            return _of_tube(radius, half_length, rounded=isinstance(geometry, Capsule))
        case ConvexHull():
            return _of_hull(geometry)
        case Custom():
            return _of_custom(geometry)
    raise TypeError(f"a {type(geometry).__name__} has no volume")


@kept_with_geometry
def _of_hull(hull: ConvexHull) -> MassProperties:
    return _of_polyhedron(polyhedron_of(hull))


@lru_cache(256)
def _of_custom(geometry: Custom) -> MassProperties:
    return _of_polyhedron(outline_of(geometry))


def _of_tube(radius: float, half: float, rounded: bool) -> MassProperties:
    square = radius * radius
    tube, ends = math.pi * square * 2.0 * half, math.pi * square * radius * 4.0 / 3.0 * rounded
    lengthwise = (tube * 0.5 + ends * 0.4) * square
    # A half ball's centre of mass is 3/8 of the radius from its flat side.
    sideways = tube * (square / 4.0 + half * half / 3.0)
    sideways += ends * (0.4 * square + half * half + 0.75 * half * radius)
    return MassProperties(tube + ends, Vec3(sideways, lengthwise, sideways), IDENTITY)


def _of_polyhedron(polyhedron: Polyhedron) -> MassProperties:
    """Sum tetrahedra from a point inside.

    One has the inertia of a twentieth of its mass at each corner, and of the rest at its centre.
    """
    inside = mean_of(polyhedron.points)
    volume, moment, diagonal, mixed = 0.0, ZERO, ZERO, ZERO
    for _, corners in polyhedron.faces:
        a, *others = (corner - inside for corner in corners)
        for b, c in pairwise(others):
            part, middle = dot(a, cross(b, c)) / 6.0, (a + b + c) * 0.25
            volume, moment = volume + part, moment + middle * part
            for point, share in ((a, 0.05), (b, 0.05), (c, 0.05), (middle, 0.8)):
                tensor = _of_point(point, part * share)
                diagonal, mixed = diagonal + tensor.diagonal, mixed + tensor.mixed
    centre = moment * (1.0 / volume)
    offset = _of_point(centre, volume)
    moments, rotation = _diagonalised(Symmetric(diagonal - offset.diagonal, mixed - offset.mixed))
    return MassProperties(volume, moments, Transform(inside + centre, rotation))


def _of_point(arm: Vec3, mass: float) -> Symmetric:
    mixed = Vec3(arm.y * arm.z, arm.z * arm.x, arm.x * arm.y)
    return Symmetric((splat(dot(arm, arm)) - times(arm, arm)) * mass, mixed * -mass)


def _diagonalised(tensor: Symmetric) -> tuple[Vec3, Quat]:
    """Jacobi's method: turn about one axis at a time, so as to cancel the largest mixed term."""
    rotation, seen = NO_TURN, tensor
    for _ in range(32):
        axis = greatest_axis(absolute(seen.mixed))
        if abs(seen.mixed[axis]) <= 1e-13 * max(seen.diagonal):
            break
        difference = seen.diagonal[(axis + 1) % 3] - seen.diagonal[(axis + 2) % 3]
        angle = 0.5 * atan2(2.0 * seen.mixed[axis], difference)
        rotation = normalised(rotation * turn_about(basis(axis), angle))
        x, y, z = axes_of(rotation)
        seen = Symmetric(
            Vec3(dot(x, tensor @ x), dot(y, tensor @ y), dot(z, tensor @ z)),
            Vec3(dot(y, tensor @ z), dot(z, tensor @ x), dot(x, tensor @ y)),
        )
    return seen.diagonal, rotation
