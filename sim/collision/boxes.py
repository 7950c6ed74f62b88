"""Box against box, by the separating axis test and clipping."""

import math

from sim.collision.touches import add_touch, clip
from sim.geometry.segments import Segment, nearest_points
from sim.jit import inline, minimum, scratch, subroutine
from sim.maths.rotation import Mat3, Transform, along, axes_of, column, unsigned
from sim.maths.scalar import side
from sim.maths.vector import (
    X_AXIS,
    Y_AXIS,
    Z_AXIS,
    ZERO,
    Vec3,
    absolute,
    basis,
    component,
    cross,
    dot,
    greatest_axis,
    length,
    times,
)
from sim.state.contacts import Touches

# A face gives steadier contact than an edge, so an edge must win by this share of the boxes' size.
EDGE_HANDICAP = 0.005
_UNTURNED = Mat3(X_AXIS, Y_AXIS, Z_AXIS)


@subroutine
def touch_boxes(half_a: Vec3, half_b: Vec3, pose: Transform, reach: float, out: Touches) -> float:
    """Test a box around the origin against one at ``pose``, and return their gap."""
    axes, centre = axes_of(pose.rotation), pose.position
    spread = unsigned(axes)
    gaps_a = absolute(centre) - half_a - spread @ half_b
    gaps_b = absolute(along(axes, centre)) - half_b - along(spread, half_a)
    face_a, face_b = greatest_axis(gaps_a), greatest_axis(gaps_b)
    gap_a, gap_b = component(gaps_a, face_a), component(gaps_b, face_b)
    thinnest = minimum(min(half_a.x, half_a.y, half_a.z), min(half_b.x, half_b.y, half_b.z))

    on_a = gap_a + 0.1 * EDGE_HANDICAP * thinnest >= gap_b
    gap, direction = (gap_a, basis(face_a)) if on_a else (gap_b, column(axes, face_b))
    out.normal = direction * side(dot(direction, centre))
    if gap > reach:
        return gap

    edge_gap, edge_normal, edge_a, edge_b = _widest_edge_gap(half_a, half_b, axes, centre)
    if edge_gap > gap + EDGE_HANDICAP * thinnest:
        out.normal = edge_normal
        _, on_b = nearest_points(
            _leading_edge(half_a, _UNTURNED, ZERO, edge_a, edge_normal),
            _leading_edge(half_b, axes, centre, edge_b, -edge_normal),
        )
        add_touch(out, on_b, edge_gap, reach)
        return edge_gap

    if on_a:
        _touch_face(half_a, _UNTURNED, ZERO, face_a, half_b, axes, centre, 1.0, reach, out)
    else:
        _touch_face(half_b, axes, centre, face_b, half_a, _UNTURNED, ZERO, -1.0, reach, out)
    return gap


@inline
def _widest_edge_gap(
    half_a: Vec3, half_b: Vec3, axes: Mat3, centre: Vec3
) -> tuple[float, Vec3, int, int]:
    """Try the nine directions that are perpendicular to an edge of each box."""
    best = -math.inf, ZERO, 0, 0
    for i in range(3):
        for j in range(3):
            direction = cross(basis(i), column(axes, j))
            sine = length(direction)
            if sine > 1e-4:
                span = dot(absolute(direction), half_a) + dot(
                    absolute(along(axes, direction)), half_b
                )
                distance = dot(direction, centre)
                if abs(distance) - span > best[0] * sine:
                    best = (abs(distance) - span) / sine, direction * (side(distance) / sine), i, j
    return best


@inline
def _leading_edge(half: Vec3, axes: Mat3, centre: Vec3, axis: int, direction: Vec3) -> Segment:
    """Return the edge along ``axis`` that lies furthest in a direction."""
    x, y, z = along(axes, direction)
    corner = times(half, Vec3(side(x), side(y), side(z)))
    middle = corner - times(corner, basis(axis))
    return Segment(centre + axes @ middle, column(axes, axis), component(half, axis))


@subroutine
def _touch_face(
    half: Vec3,
    axes: Mat3,
    centre: Vec3,
    face: int,
    other_half: Vec3,
    other_axes: Mat3,
    other_centre: Vec3,
    outward: float,
    reach: float,
    out: Touches,
) -> None:
    """Clip the other box's nearest face to the outline of a face, whose normal is ``outward``.

    The work is done in a frame whose x and y lie in the face, and whose z is the height over it.
    """
    width, depth = (face + 1) % 3, (face + 2) % 3
    frame = Mat3(column(axes, width), column(axes, depth), out.normal * outward)
    origin = centre + frame.z * component(half, face)

    facing = along(other_axes, frame.z)
    nearest = greatest_axis(absolute(facing))
    arms = Mat3(
        other_axes.x * other_half.x, other_axes.y * other_half.y, other_axes.z * other_half.z
    )
    middle = other_centre - column(arms, nearest) * side(component(facing, nearest))
    middle = along(frame, middle - origin)
    u = along(frame, column(arms, (nearest + 1) % 3))
    v = along(frame, column(arms, (nearest + 2) % 3))

    corners, spare = scratch(Vec3, 16), scratch(Vec3, 16)
    corners[0], corners[1] = middle + u + v, middle - u + v
    corners[2], corners[3] = middle - u - v, middle + u - v
    count = clip(corners, 4, X_AXIS, component(half, width), spare)
    count = clip(spare, count, -X_AXIS, component(half, width), corners)
    count = clip(corners, count, Y_AXIS, component(half, depth), spare)
    count = clip(spare, count, -Y_AXIS, component(half, depth), corners)
    for i in range(count):
        x, y, height = corners[i]
        on_second = Vec3(x, y, height if outward > 0.0 else 0.0)
        add_touch(out, origin + frame @ on_second, height, reach)
