"""The mass, centre of mass and principal inertia of a set of shapes."""

from collections.abc import Sequence
from typing import NamedTuple

from sim.geometry.shapes import Shape, volume_and_inertia
from sim.maths.rotation import (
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
from sim.maths.vector import ZERO, Vec3, absolute, basis, dot, greatest_axis, splat, times


class MassProperties(NamedTuple):
    """A mass, its principal moments of inertia, and the frame in which those hold."""

    mass: float
    inertia: Vec3
    frame: Transform


def mass_properties(shapes: Sequence[Shape], density: float) -> MassProperties:
    """Combine shapes of one density. Where they overlap, the overlap counts twice."""
    parts = [(shape, *volume_and_inertia(shape.geometry)) for shape in shapes]
    volume, centre = 0.0, ZERO
    for _, part_volume, _ in parts:  # Not sum(), whose rounding differs between Pythons.
        volume += part_volume
    for shape, part_volume, _ in parts:
        centre += Vec3(*shape.position) * (part_volume / volume)

    diagonal, mixed = ZERO, ZERO
    for shape, part_volume, moments in parts:
        own = tensor_along(axes_of(normalised(Quat(*shape.rotation))), moments)
        arm = Vec3(*shape.position) - centre  # The parallel axis theorem.
        diagonal += own.diagonal + (splat(dot(arm, arm)) - times(arm, arm)) * part_volume
        mixed += own.mixed - Vec3(arm.y * arm.z, arm.z * arm.x, arm.x * arm.y) * part_volume
    moments, rotation = _diagonalised(Symmetric(diagonal, mixed))
    return MassProperties(volume * density, moments * density, Transform(centre, rotation))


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
