"""Any convex solid, known by its furthest point and its facing side in each direction."""

import math
from typing import NamedTuple

from sim.jit import Span, inline, invoke, raw_scratch, subroutine
from sim.maths.rotation import Transform, conjugate
from sim.maths.scalar import side
from sim.maths.trigonometry import atan2, sin_cos
from sim.maths.vector import (
    X_AXIS,
    Y_AXIS,
    ZERO,
    Vec3,
    absolute,
    basis,
    cross,
    dot,
    flattened,
    greatest_axis,
    length,
    perpendicular,
    times,
    unit,
)
from sim.state.bodies import Solid
from sim.state.library import Library, Support

MAX_FACE_CORNERS = 12
PRISM_SIDES = 64  # As many as PhysX gives a swept wheel, so that kerbs meet the same facets.
_RIM = tuple(sin_cos(k * math.tau / MAX_FACE_CORNERS) for k in range(MAX_FACE_CORNERS))
# A custom solid's sides are found by asking for its furthest points in tilted directions.
_LEAST_TILT, _SLIGHT_TILT, _WIDE_TILT = 1e-4, 0.03, 0.6
_LEVEL, _LEAST_SIDE = 1e-3, 0.1  # As shares of its size.


class Convex(NamedTuple):
    """A solid in the world; or of a mesh, one triangle. Its core is all but its radius."""

    library: Library
    solid: Solid
    pose: Transform
    triangle: int
    scale: float  # About the solid's centre. A triangle is never scaled.


@inline
def whole(library: Library, solid: Solid, pose: Transform) -> Convex:
    """Return a solid at its own size."""
    return Convex(library, solid, pose, -1, 1.0)


@inline
def shifted(convex: Convex, offset: Vec3) -> Convex:
    """Return the same solid somewhere else."""
    pose = Transform(convex.pose.position + offset, convex.pose.rotation)
    return Convex(convex.library, convex.solid, pose, convex.triangle, convex.scale)


@inline
def radius_of(convex: Convex) -> float:
    """Return how far the surface is from the core."""
    return convex.solid.radius * convex.scale


@inline
def corner_of(library: Library, triangle: int, corner: int) -> Vec3:
    """Return a corner of a triangle, in its mesh's frame."""
    return library.vertices[library.triangles[triangle].corners[corner]].position


@inline
def centre_of(convex: Convex) -> Vec3:
    """Return a point inside."""
    library, triangle = convex.library, convex.triangle
    if triangle < 0:
        return convex.pose @ convex.solid.centre
    corners = corner_of(library, triangle, 0) + corner_of(library, triangle, 1)
    return convex.pose @ ((corners + corner_of(library, triangle, 2)) * (1.0 / 3.0))


@inline
def triangle_normal(library: Library, triangle: int) -> Vec3:
    """Return a triangle's unit normal, in its mesh's frame."""
    first = corner_of(library, triangle, 0)
    return unit(
        cross(corner_of(library, triangle, 1) - first, corner_of(library, triangle, 2) - first)
    )


@subroutine
def furthest(convex: Convex, direction: Vec3) -> Vec3:
    """Return the point of the core that lies furthest in a direction."""
    point = _furthest_local(convex, conjugate(convex.pose.rotation) @ direction)
    if convex.scale != 1.0 and convex.triangle < 0:
        point = convex.solid.centre + (point - convex.solid.centre) * convex.scale
    return convex.pose @ point


@subroutine
def _furthest_local(convex: Convex, direction: Vec3) -> Vec3:
    library, solid = convex.library, convex.solid
    x, y, z = direction
    if solid.kind == "mesh":
        a, b = corner_of(library, convex.triangle, 0), corner_of(library, convex.triangle, 1)
        c = corner_of(library, convex.triangle, 2)
        best = a if dot(a - b, direction) >= 0.0 else b
        return best if dot(best - c, direction) >= 0.0 else c
    if solid.kind == "hull":
        best = library.vertices[solid.first].position
        for row in range(solid.first + 1, solid.first + solid.count):
            if dot(library.vertices[row].position, direction) > dot(best, direction):
                best = library.vertices[row].position
        return best
    if solid.kind == "custom":
        copy = raw_scratch(Support, 1)  # Other threads may be asking too.
        copy[0] = library.supports[solid.first]
        support = copy[0]
        support.direction = direction
        invoke(support.code, (support,))
        return support.point
    if solid.kind == "cylinder":
        x, _, z = unit(Vec3(x, 0.0, z))
    elif solid.kind == "prism":
        facets = math.floor(atan2(z, x) * (PRISM_SIDES / math.tau) + 0.5)
        z, x = sin_cos(facets * (math.tau / PRISM_SIDES))
    else:
        x, z = side(x), side(z)
    return times(solid.half_extents, Vec3(x, side(y), z))


@subroutine
def facing_side(convex: Convex, direction: Vec3, corners: Span[Vec3]) -> tuple[int, Vec3]:
    """Fill in the polygon, segment or point of the core that best faces a unit direction.

    Return the number of its corners, and its outward normal.
    """
    count, normal = _local_side(convex, conjugate(convex.pose.rotation) @ direction, corners)
    for i in range(count):
        corners[i] = convex.pose @ corners[i]
    return count, convex.pose.rotation @ normal


@inline
def _local_side(convex: Convex, direction: Vec3, corners: Span[Vec3]) -> tuple[int, Vec3]:
    solid, half = convex.solid, convex.solid.half_extents
    if solid.kind == "plane":
        corners[0] = ZERO
        return 1, Y_AXIS
    if solid.kind == "mesh":
        for i in range(3):
            corners[i] = corner_of(convex.library, convex.triangle, i)
        normal = triangle_normal(convex.library, convex.triangle)
        return 3, normal * side(dot(normal, direction))
    if solid.kind == "hull":
        return _side_of_hull(convex, direction, corners)
    if solid.kind == "custom":
        return _side_of_custom(convex, direction, corners)
    if solid.kind == "box":
        axis = greatest_axis(absolute(direction))
        normal = basis(axis) * side(dot(basis(axis), direction))
        u, v = basis((axis + 1) % 3), basis((axis + 2) % 3)
        corners[0], corners[1] = times(half, normal + u + v), times(half, normal - u + v)
        corners[2], corners[3] = times(half, normal - u - v), times(half, normal + u - v)
        return 4, normal
    outward = unit(Vec3(direction.x, 0.0, direction.z))
    if solid.kind == "rounded" or abs(direction.y) < 0.7:
        corners[0], corners[1] = times(half, outward + Y_AXIS), times(half, outward - Y_AXIS)
        return (2 if half.y > 0.0 else 1), outward if dot(outward, outward) > 0.0 else direction
    # An end, with a corner where it is lowest.
    normal, first = Y_AXIS * side(direction.y), outward if abs(direction.y) < 1.0 - 1e-9 else X_AXIS
    for i in range(MAX_FACE_CORNERS):
        corners[i] = times(half, normal + first * _RIM[i][1] + cross(normal, first) * _RIM[i][0])
    return MAX_FACE_CORNERS, normal


@subroutine
def _side_of_hull(convex: Convex, direction: Vec3, corners: Span[Vec3]) -> tuple[int, Vec3]:
    """Of the faces at the furthest corner, take the one that is most nearly square on."""
    library, solid, tip = convex.library, convex.solid, _furthest_local(convex, direction)
    best, best_facing = library.faces[solid.first_face], -2.0
    tolerance = 1e-5 * dot(solid.half_extents, Vec3(1.0, 1.0, 1.0))
    for row in range(solid.first_face, solid.first_face + solid.face_count):
        face = library.faces[row]
        at_tip = dot(library.vertices[face.first].position - tip, face.normal) < tolerance
        if at_tip and dot(face.normal, direction) > best_facing:
            best, best_facing = face, dot(face.normal, direction)
    count = min(best.count, MAX_FACE_CORNERS)
    for i in range(count):
        corners[i] = library.vertices[best.first + i * best.count // count].position
    return count, best.normal


@subroutine
def _side_of_custom(convex: Convex, direction: Vec3, corners: Span[Vec3]) -> tuple[int, Vec3]:
    """Look for a flat side, then for a straight edge, even one that is not yet square on.

    A solid that rocks would otherwise pivot on one point, and drive the rest of its side deep.
    """
    tip, size = _furthest_local(convex, direction), length(convex.solid.half_extents)
    far = tip
    for tilt in (_SLIGHT_TILT, _WIDE_TILT):
        count, normal = _probe(convex, direction, perpendicular(direction) * tilt, corners), ZERO
        for i in range(count):
            area = cross(corners[i] - corners[0], corners[(i + 1) % count] - corners[0])
            normal = area if length(area) > length(normal) else normal
            far = corners[i] if length(corners[i] - tip) > length(far - tip) else far
        normal = unit(normal) * side(dot(normal, direction))
        if dot(normal, direction) > 0.7 and _lie_level(convex, normal, corners, count):
            lowest = flattened(direction, normal)
            first = unit(lowest) if length(lowest) > 1e-6 else perpendicular(normal)
            count = _probe(convex, normal, first * _LEAST_TILT, corners)
            if count > 2:
                return count, normal

    corners[0], corners[1], normal = tip, far, direction
    if length(far - tip) > _LEAST_SIDE * size:
        for _ in range(3):  # Each round brings the ends nearer to the edge, if there is one.
            along = unit(corners[1] - corners[0])
            normal = unit(flattened(direction, along))
            corners[1] = _furthest_local(convex, normal + along * _SLIGHT_TILT)
        if length(corners[1] - tip) > _LEAST_SIDE * size and _lie_level(convex, normal, corners, 2):
            return 2, normal
    return 1, direction


@subroutine
def _probe(convex: Convex, direction: Vec3, tilt: Vec3, corners: Span[Vec3]) -> int:
    """Fill in the distinct furthest points as a tilt goes round a direction, and count them."""
    count, apart = 0, _LEVEL * length(convex.solid.half_extents)
    for i in range(MAX_FACE_CORNERS):
        point = _furthest_local(
            convex, direction + tilt * _RIM[i][1] + cross(direction, tilt) * _RIM[i][0]
        )
        is_new = True
        for k in range(count):
            is_new &= length(point - corners[k]) > apart
        if is_new:
            corners[count] = point
            count += 1
    return count


@subroutine
def _lie_level(convex: Convex, normal: Vec3, corners: Span[Vec3], count: int) -> bool:
    """Tell whether some points are all as far along a normal as the solid goes."""
    top = dot(_furthest_local(convex, normal), normal) - _LEVEL * length(convex.solid.half_extents)
    level = True
    for i in range(count):
        level &= dot(corners[i], normal) > top
    return level
