"""Sweeps a wheel-shaped prism against a solid.

This is van den Bergen's GJK ray cast: the wheel advances to each separating plane that GJK
finds, until none is left. It needs only the furthest point of each shape in any direction.
"""

import math
from typing import NamedTuple

from sim.geometry.rays import MISS
from sim.jit import Span, inline, scratch, subroutine
from sim.maths.rotation import Mat3, Transform, along, conjugate
from sim.maths.scalar import side
from sim.maths.trigonometry import atan2, sin_cos
from sim.maths.vector import Y_AXIS, ZERO, Vec3, cross, dot, times, unit
from sim.state.bodies import Solid

SIDES = 64  # As many as PhysX gives a swept wheel, so that kerbs meet the same facets.
_CLOSE_ENOUGH = 1e-7  # In radii of the wheel.
_MOST_STEPS = 64


class Prism(NamedTuple):
    """A regular prism about ``axes.y``, with corners on ``axes.x`` and ``axes.z``."""

    centre: Vec3
    axes: Mat3
    radius: float
    half_width: float


@subroutine
def furthest_of_prism(prism: Prism, direction: Vec3) -> Vec3:
    """Return the corner that lies furthest in a direction."""
    x, y, z = along(prism.axes, direction)
    corner = math.floor(atan2(z, x) * (SIDES / math.tau) + 0.5)
    sine, cosine = sin_cos(corner * (math.tau / SIDES))
    local = Vec3(cosine * prism.radius, side(y) * prism.half_width, sine * prism.radius)
    return prism.centre + prism.axes @ local


@inline
def _furthest_of_solid(solid: Solid, pose: Transform, direction: Vec3) -> Vec3:
    x, y, z = conjugate(pose.rotation) @ direction
    corner = times(solid.half_extents, Vec3(side(x), side(y), side(z)))
    return pose @ corner + unit(direction) * solid.radius


@subroutine
def sweep_prism(prism: Prism, direction: Vec3, solid: Solid, pose: Transform) -> tuple[float, Vec3]:
    """Return how far the prism moves before it meets a solid, or MISS, and the solid's normal.

    If they overlap at the start the distance is 0, and only a plane gives a normal.
    """
    if solid.kind == "plane":
        normal = pose.rotation @ Y_AXIS
        gap, closing = (
            dot(furthest_of_prism(prism, -normal) - pose.position, normal),
            -dot(direction, normal),
        )
        return (0.0 if gap <= 0.0 else gap / closing if closing > 0.0 else MISS), normal

    simplex, count = scratch(Vec3, 4), 0  # Corners of the solid less corners of the prism.
    distance, normal, outside = 0.0, ZERO, prism.centre - pose.position
    tolerance = _CLOSE_ENOUGH * prism.radius
    for _ in range(_MOST_STEPS):
        if count == 4 or dot(outside, outside) <= tolerance * tolerance:
            break
        corner = _furthest_of_solid(solid, pose, outside) - furthest_of_prism(prism, -outside)
        gap = dot(outside, direction * distance - corner)
        if gap > 0.0:
            closing = -dot(outside, direction)
            if closing <= 0.0:
                return MISS, ZERO
            distance += gap / closing
            if gap > 10.0 * tolerance * dot(outside, unit(outside)) or normal == ZERO:
                normal = unit(outside)  # Shorter advances are mostly rounding.
        simplex[count] = corner
        outside, count = _reduce(simplex, count + 1, direction * distance)
    return distance, normal


@subroutine
def _reduce(simplex: Span[Vec3], count: int, point: Vec3) -> tuple[Vec3, int]:
    """Keep the corners of the simplex's part nearest to a point; return the way to the point."""
    best, best_set, least = ZERO, 0, math.inf
    for chosen in range(1, 1 << count):
        corners, size = scratch(Vec3, 4), 0
        for i in range(count):
            if chosen >> i & 1:
                corners[size] = simplex[i] - point
                size += 1
        within, nearest = _project_origin(corners, size)
        if within and dot(nearest, nearest) < least:
            best, best_set, least = -nearest, chosen, dot(nearest, nearest)
    kept = 0
    for i in range(count):
        if best_set >> i & 1:
            simplex[kept] = simplex[i]
            kept += 1
    return best, kept


@inline
def _project_origin(corners: Span[Vec3], size: int) -> tuple[bool, Vec3]:
    """Project the origin on the span of some corners, and tell whether it falls among them."""
    a, b, c, d = corners[0], corners[1], corners[2], corners[3]
    if size == 1:
        return True, a
    if size == 2:
        edge = b - a
        within = dot(a, edge) < 0.0 < dot(b, edge)
        return within, a - edge * (dot(a, edge) / dot(edge, edge)) if within else a
    if size == 3:
        normal = cross(b - a, c - a)
        weights = dot(cross(b, c), normal), dot(cross(c, a), normal), dot(cross(a, b), normal)
        within = min(weights) > 0.0
        return within, normal * (dot(a, normal) / dot(normal, normal)) if within else a
    volumes = dot(b, cross(c, d)), -dot(a, cross(c, d)), dot(a, cross(b, d)), -dot(a, cross(b, c))
    return min(volumes) > 0.0 or max(volumes) < 0.0, ZERO
