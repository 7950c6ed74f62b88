"""Quick answers for solids that have flat sides, which spare most calls of GJK near the ground."""

from typing import NamedTuple

from sim.geometry.convex import Convex, corner_of, furthest, radius_of, triangle_normal
from sim.geometry.distance import Gap, sweep
from sim.geometry.rays import MISS, Ray, cast_at_triangle
from sim.jit import inline, subroutine
from sim.maths.rotation import conjugate, to_local
from sim.maths.scalar import side
from sim.maths.vector import (
    Y_AXIS,
    ZERO,
    Vec3,
    absolute,
    basis,
    component,
    dot,
    flattened,
    greatest_axis,
    upper,
)


class Flat(NamedTuple):
    """The plane of a side, in the world. All of its solid lies behind or in it."""

    normal: Vec3  # Zero if there is no such side.
    point: Vec3


@subroutine
def flat_against(solid: Convex, direction: Vec3) -> Flat:
    """Return the side of a plane, a box or a triangle that best faces a direction's way back."""
    back, normal, point = conjugate(solid.pose.rotation) @ -direction, ZERO, ZERO
    if solid.triangle >= 0:
        normal = triangle_normal(solid.library, solid.triangle)
        normal, point = (
            normal * side(dot(normal, back)),
            corner_of(solid.library, solid.triangle, 0),
        )
    elif solid.solid.kind == "box":
        axis = greatest_axis(absolute(back))
        normal = basis(axis) * side(component(back, axis))
        point = normal * component(solid.solid.half_extents, axis)
    elif solid.solid.kind == "plane":
        normal = Y_AXIS
    return Flat(solid.pose.rotation @ normal, solid.pose @ point)


@subroutine
def sweep_quickly(a: Convex, direction: Vec3, reach: float, b: Convex) -> Gap:
    """Do as ``sweep`` does. Nothing is met before a side's plane, and mostly that is the answer."""
    normal, point = flat_against(b, direction)
    closing = -dot(direction, normal)
    if closing > 0.0:
        tip = furthest(a, -normal) - normal * radius_of(a)
        distance = dot(tip - point, normal) / closing
        if distance > reach:
            return Gap(MISS, ZERO, ZERO)
        if distance > 0.0 and _lands_on(b, Ray(tip, direction), distance, normal):
            return Gap(distance, -normal, tip + direction * distance)
    return sweep(a, direction, reach, b)


@inline
def _lands_on(solid: Convex, ray: Ray, distance: float, normal: Vec3) -> bool:
    library, row, back = solid.library, solid.triangle, conjugate(solid.pose.rotation)
    local = Ray(to_local(solid.pose, ray.origin), back @ ray.direction)
    if row >= 0:
        a, b, c = corner_of(library, row, 0), corner_of(library, row, 1), corner_of(library, row, 2)
        return cast_at_triangle(local, a, b, c)[0] != MISS
    across, half = (
        absolute(flattened(local.origin + local.direction * distance, back @ normal)),
        solid.solid.half_extents,
    )
    return solid.solid.kind == "plane" or upper(across, half) == half
