"""How far a point is from each kind of solid, and the way out. All are in the solid's frame."""

import math
from typing import NamedTuple

from sim.geometry.convex import corner_of, triangle_normal, whole
from sim.geometry.distance import gap_between
from sim.geometry.segments import nearest_in_box
from sim.jit import inline, scratch, subroutine
from sim.maths.rotation import IDENTITY, NO_TURN, Transform
from sim.maths.scalar import clamp, side
from sim.maths.vector import (
    X_AXIS,
    Y_AXIS,
    Vec3,
    absolute,
    basis,
    component,
    cross,
    dot,
    greatest_axis,
    length,
)
from sim.state.bodies import Solid
from sim.state.library import Library


class Clearance(NamedTuple):
    """The distance is negative inside a solid. The normal points out of it."""

    distance: float
    normal: Vec3


@inline
def _along(away: Vec3, otherwise: Vec3) -> Clearance:
    distance = length(away)
    return Clearance(distance, away * (1.0 / distance) if distance > 0.0 else otherwise)


@inline
def from_box(point: Vec3, half_extents: Vec3) -> Clearance:
    """Return the clearance from a box about the origin."""
    beyond = absolute(point) - half_extents
    axis = greatest_axis(beyond)
    if component(beyond, axis) > 0.0:
        return _along(point - nearest_in_box(point, half_extents), Y_AXIS)
    return Clearance(component(beyond, axis), basis(axis) * side(component(point, axis)))


@inline
def from_rounded(point: Vec3, solid: Solid) -> Clearance:
    """Return the clearance from a sphere or a capsule."""
    distance, normal = _along(point - nearest_in_box(point, solid.half_extents), X_AXIS)
    return Clearance(distance - solid.radius, normal)


@inline
def from_cylinder(point: Vec3, half_extents: Vec3) -> Clearance:
    """Return the clearance from a cylinder along y, whose section is a box."""
    out, outward = _along(Vec3(point.x, 0.0, point.z), X_AXIS)
    section = Vec3(half_extents.x, half_extents.y, math.inf)
    distance, normal = from_box(Vec3(out, point.y, 0.0), section)
    return Clearance(distance, outward * normal.x + Y_AXIS * normal.y)


@subroutine
def from_convex(library: Library, solid: Solid, point: Vec3) -> Clearance:
    """Return the clearance from any convex solid, by the general search."""
    speck = scratch(Solid, 1)[0]
    speck.kind = "rounded"
    gap = gap_between(
        whole(library, solid, IDENTITY), whole(library, speck, Transform(point, NO_TURN))
    )
    return Clearance(gap.distance, gap.normal)


@subroutine
def from_triangle(library: Library, triangle: int, point: Vec3) -> Clearance:
    """Return the clearance from either side of a triangle."""
    a, b = corner_of(library, triangle, 0), corner_of(library, triangle, 1)
    c, normal = corner_of(library, triangle, 2), triangle_normal(library, triangle)
    height, found = dot(point - a, normal), Clearance(math.inf, normal)
    for start, end in ((a, b), (b, c), (c, a)):
        edge, offset = end - start, point - start
        if dot(cross(edge, offset), normal) <= 0.0 and dot(edge, edge) > 0.0:
            share = clamp(dot(offset, edge) / dot(edge, edge), 0.0, 1.0)
            beside = _along(offset - edge * share, normal)
            found = beside if beside.distance < found.distance else found
    return found if found.distance < math.inf else Clearance(abs(height), normal * side(height))
