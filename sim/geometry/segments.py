"""Closest points of line segments, each given by its centre, unit axis and half length."""

from typing import NamedTuple

from sim.jit import inline, subroutine
from sim.maths.scalar import clamp
from sim.maths.vector import Vec3, component, dot, lower, upper


class Segment(NamedTuple):
    """The points ``centre + axis * t`` for t within ``half`` of 0."""

    centre: Vec3
    axis: Vec3
    half: float


@inline
def point_on(segment: Segment, t: float) -> Vec3:
    """Return the point at a distance ``t`` from the centre."""
    return segment.centre + segment.axis * t


@inline
def nearest_along(segment: Segment, point: Vec3) -> float:
    """Return the t at which a segment is nearest to a point."""
    return clamp(dot(point - segment.centre, segment.axis), -segment.half, segment.half)


@subroutine
def nearest_points(a: Segment, b: Segment) -> tuple[Vec3, Vec3]:
    """Return the point of each segment that is nearest to the other."""
    between, cosine = b.centre - a.centre, dot(a.axis, b.axis)
    sine_squared, t = 1.0 - cosine * cosine, 0.0
    if sine_squared > 1e-12:
        t = (dot(between, a.axis) - cosine * dot(between, b.axis)) / sine_squared
    on_b = point_on(b, nearest_along(b, point_on(a, clamp(t, -a.half, a.half))))
    return point_on(a, nearest_along(a, on_b)), on_b


@inline
def nearest_in_box(point: Vec3, half_extents: Vec3) -> Vec3:
    """Return the point of a box around the origin that is nearest to ``point``."""
    return lower(upper(point, -half_extents), half_extents)


@inline
def _slope(segment: Segment, t: float, half_extents: Vec3) -> float:
    point = point_on(segment, t)
    return dot(point - nearest_in_box(point, half_extents), segment.axis)


@subroutine
def nearest_to_box(segment: Segment, half_extents: Vec3) -> Vec3:
    """Return the point of a segment that is nearest to a box around the origin.

    The slope of the squared distance along the segment never falls, and is linear between the
    places where the segment crosses the planes of the faces. Those places bracket its zero.
    """
    low, high = -segment.half, segment.half
    low_slope, high_slope = _slope(segment, low, half_extents), _slope(segment, high, half_extents)
    if low_slope >= 0.0 or high_slope <= 0.0:
        return point_on(segment, low if low_slope >= 0.0 else high)
    for face in range(6):
        rate, level = component(segment.axis, face >> 1), component(half_extents, face >> 1)
        if rate == 0.0:
            continue
        t = ((level if face & 1 else -level) - component(segment.centre, face >> 1)) / rate
        if low < t < high:
            slope = _slope(segment, t, half_extents)
            if slope < 0.0:
                low, low_slope = t, slope
            else:
                high, high_slope = t, slope
    return point_on(segment, low + (high - low) * low_slope / (low_slope - high_slope))
