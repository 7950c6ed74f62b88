"""Rays against solids and bounds."""

import math
from typing import NamedTuple

from sim.jit import inline, maximum, minimum, sqrt, subroutine
from sim.maths.rotation import NO_TURN, Transform, conjugate, to_local
from sim.maths.scalar import clamp, side
from sim.maths.vector import (
    Y_AXIS,
    ZERO,
    Vec3,
    basis,
    component,
    cross,
    dot,
    greatest_axis,
    lower,
    splat,
    times,
    unit,
    upper,
)
from sim.state.bodies import Bounds, Solid

MISS = math.inf


class Ray(NamedTuple):
    """A half line. Its direction has unit length."""

    origin: Vec3
    direction: Vec3


@inline
def ray_within(pose: Transform, ray: Ray) -> Ray:
    """Return a ray in the frame of a pose. Most ground is not turned, which saves the work."""
    if pose.rotation == NO_TURN:
        return Ray(ray.origin - pose.position, ray.direction)
    return Ray(to_local(pose, ray.origin), conjugate(pose.rotation) @ ray.direction)


@inline
def cast_at_solid(ray: Ray, solid: Solid, pose: Transform) -> tuple[float, Vec3]:
    """Return the distance to a plane, a box or a rounded solid, or MISS, and its normal there.

    A ray that starts inside has a distance of 0, and a normal that opposes it.
    """
    local, is_turned = ray_within(pose, ray), pose.rotation != NO_TURN
    if solid.kind == "plane":
        distance, normal = _cast_at_plane(local), Y_AXIS
    elif solid.kind == "box":
        distance, normal = _cast_at_box(local, solid.half_extents)
    else:
        distance, normal = _cast_at_capsule(local, solid.radius, solid.half_extents.y)
    if distance <= 0.0:
        return 0.0, -ray.direction
    return distance, pose.rotation @ normal if is_turned else normal + ZERO  # Never -0.


class Beam(NamedTuple):
    """A ray with a thickness, made ready for many tests against bounds."""

    origin: Vec3
    slowness: Vec3  # The reciprocal of each component of its direction.
    half_extents: Vec3


@inline
def _reciprocal(value: float) -> float:
    return 1.0 / value if abs(value) > 1e-100 else 1e100


@inline
def beam_of(bounds: Bounds, direction: Vec3) -> Beam:
    """Return the beam that some bounds sweep out."""
    slowness = Vec3(_reciprocal(direction.x), _reciprocal(direction.y), _reciprocal(direction.z))
    half = (bounds.high - bounds.low) * 0.5 + splat(1e-9)  # Rounding must not lose a grazing ray.
    return Beam((bounds.high + bounds.low) * 0.5, slowness, half)


@inline
def stretch_within(beam: Beam, reach: float, bounds: Bounds) -> tuple[float, float]:
    """Return where the first ``reach`` of a beam enters and leaves some bounds."""
    near = times(bounds.low - beam.half_extents - beam.origin, beam.slowness)
    far = times(bounds.high + beam.half_extents - beam.origin, beam.slowness)
    enter, leave = lower(near, far), upper(near, far)
    first = maximum(maximum(enter.x, enter.y), maximum(enter.z, 0.0))
    return first, minimum(minimum(leave.x, leave.y), minimum(leave.z, reach))


@inline
def meets_bounds(beam: Beam, reach: float, bounds: Bounds) -> bool:
    """Tell whether it enters them at all."""
    first, last = stretch_within(beam, reach, bounds)
    return first <= last


@inline
def cast_at_triangle(ray: Ray, a: Vec3, b: Vec3, c: Vec3) -> tuple[float, Vec3]:
    """Return the distance to either side of a triangle, or MISS, and a normal of any length.

    Two triangles compute the same product for the edge that they share, so no ray slips between.
    """
    a, b, c = a - ray.origin, b - ray.origin, c - ray.origin
    u, v, w = (
        dot(cross(b, c), ray.direction),
        dot(cross(c, a), ray.direction),
        dot(cross(a, b), ray.direction),
    )
    if u + v + w == 0.0 or ((minimum(minimum(u, v), w) < 0.0) & (maximum(maximum(u, v), w) > 0.0)):
        return MISS, ZERO
    distance = dot(a * u + b * v + c * w, ray.direction) / (u + v + w)
    return (distance if distance >= 0.0 else MISS), cross(b - a, c - a) * -side(u + v + w)


@inline
def _cast_at_plane(ray: Ray) -> float:
    if ray.origin.y <= 0.0:
        return 0.0
    return ray.origin.y / -ray.direction.y if ray.direction.y < 0.0 else MISS


@inline
def _slab(origin: float, direction: float, half: float) -> tuple[float, float]:
    """Return the distances at which a ray enters and leaves the space between two faces."""
    if direction == 0.0:
        return (-MISS, MISS) if abs(origin) <= half else (MISS, -MISS)
    scale = 1.0 / direction
    return -origin * scale - half * abs(scale), -origin * scale + half * abs(scale)


@inline
def _cast_at_box(ray: Ray, half: Vec3) -> tuple[float, Vec3]:
    enter_x, leave_x = _slab(ray.origin.x, ray.direction.x, half.x)
    enter_y, leave_y = _slab(ray.origin.y, ray.direction.y, half.y)
    enter_z, leave_z = _slab(ray.origin.z, ray.direction.z, half.z)
    enter = maximum(maximum(enter_x, enter_y), maximum(enter_z, 0.0))
    if enter > minimum(minimum(leave_x, leave_y), leave_z):
        return MISS, ZERO
    axis = greatest_axis(Vec3(enter_x, enter_y, enter_z))
    return enter, basis(axis) * -side(component(ray.direction, axis))


@inline
def _entry(offset: Vec3, direction: Vec3, radius: float) -> float:
    """Return the least t >= 0 for which ``offset + direction * t`` is within ``radius`` of 0."""
    outside, closing = dot(offset, offset) - radius * radius, -dot(offset, direction)
    if outside <= 0.0:
        return 0.0
    discriminant = closing * closing - dot(direction, direction) * outside
    return (
        outside / (closing + sqrt(discriminant)) if closing > 0.0 and discriminant >= 0.0 else MISS
    )


@subroutine
def _cast_at_capsule(ray: Ray, radius: float, half_length: float) -> tuple[float, Vec3]:
    origin, direction = ray
    distance = _entry(Vec3(origin.x, 0.0, origin.z), Vec3(direction.x, 0.0, direction.z), radius)
    if distance == MISS:
        return MISS, ZERO
    height = origin.y + direction.y * distance
    if abs(height) > half_length:  # It enters the endless tube beyond an end: try that end's ball.
        distance = _entry(origin - Y_AXIS * (side(height) * half_length), direction, radius)
        if distance == MISS:
            return MISS, ZERO
    point = origin + direction * distance
    return distance, unit(point - Y_AXIS * clamp(point.y, -half_length, half_length))
