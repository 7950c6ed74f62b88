"""How far a point is from a shape of any kind, and the way out."""

import math
from typing import NamedTuple

from sim.fluid.state import Obstacle
from sim.geometry.convex import corner_of, whole
from sim.geometry.distance import gap_between
from sim.geometry.segments import nearest_in_box
from sim.jit import inline, subroutine
from sim.maths.rotation import IDENTITY, NO_TURN, Transform, to_local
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
    unit,
)
from sim.state.bodies import Solid
from sim.state.library import Library
from sim.state.world import World


class Clearance(NamedTuple):
    """The distance is negative inside a solid. The normal points out of it."""

    distance: float
    normal: Vec3


@inline
def clearance_of(world: World, obstacle: Obstacle, speck: Solid, point: Vec3) -> Clearance:
    """Return a point's clearance from an obstacle. ``speck`` is a solid of no size."""
    shape = world.shapes[obstacle.shape]
    solid, local = shape.solid, to_local(shape.pose, point)
    if solid.kind == "plane":
        found = Clearance(local.y, Y_AXIS)
    elif solid.kind == "box":
        found = _from_box(local, solid.half_extents)
    elif solid.kind == "mesh":
        found = _from_triangle(world.library, obstacle.triangle, local)
    else:
        found = _from_other(world.library, solid, speck, local)
    return Clearance(found.distance, shape.pose.rotation @ found.normal)


@inline
def _along(away: Vec3, otherwise: Vec3) -> Clearance:
    distance = length(away)
    return Clearance(distance, away * (1.0 / distance) if distance > 0.0 else otherwise)


@inline
def _from_box(point: Vec3, half_extents: Vec3) -> Clearance:
    beyond = absolute(point) - half_extents
    axis = greatest_axis(beyond)
    if component(beyond, axis) > 0.0:
        return _along(point - nearest_in_box(point, half_extents), Y_AXIS)
    return Clearance(component(beyond, axis), basis(axis) * side(component(point, axis)))


@subroutine
def _from_other(library: Library, solid: Solid, speck: Solid, point: Vec3) -> Clearance:
    half = solid.half_extents
    if solid.kind == "rounded":
        distance, normal = _along(point - Y_AXIS * clamp(point.y, -half.y, half.y), X_AXIS)
        return Clearance(distance - solid.radius, normal)
    if solid.kind == "cylinder":  # Its section is a box.
        out, outward = _along(Vec3(point.x, 0.0, point.z), X_AXIS)
        distance, normal = _from_box(Vec3(out, point.y, 0.0), Vec3(half.x, half.y, math.inf))
        return Clearance(distance, outward * normal.x + Y_AXIS * normal.y)
    if solid.kind == "hull":  # Beyond an edge this errs low, as if the edge were mitred.
        found = Clearance(-math.inf, Y_AXIS)
        for row in range(solid.first_face, solid.first_face + solid.face_count):
            face = library.faces[row]
            height = dot(point - library.vertices[face.first].position, face.normal)
            found = Clearance(height, face.normal) if height > found.distance else found
        return found
    gap = gap_between(
        whole(library, solid, IDENTITY), whole(library, speck, Transform(point, NO_TURN))
    )
    return Clearance(gap.distance, gap.normal)


@subroutine
def _from_triangle(library: Library, triangle: int, point: Vec3) -> Clearance:
    a, b = corner_of(library, triangle, 0), corner_of(library, triangle, 1)
    c = corner_of(library, triangle, 2)
    normal = unit(cross(b - a, c - a))
    height, found = dot(point - a, normal), Clearance(math.inf, normal)
    for start, end in ((a, b), (b, c), (c, a)):
        edge, offset = end - start, point - start
        if dot(cross(edge, offset), normal) <= 0.0 and dot(edge, edge) > 0.0:
            share = clamp(dot(offset, edge) / dot(edge, edge), 0.0, 1.0)
            beside = _along(offset - edge * share, normal)
            found = beside if beside.distance < found.distance else found
    return found if found.distance < math.inf else Clearance(abs(height), normal * side(height))
