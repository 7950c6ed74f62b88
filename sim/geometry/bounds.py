"""Boxes along the world's axes."""

from sim.jit import inline
from sim.maths.rotation import Transform, along, axes_of, to_local, unsigned
from sim.maths.vector import Y_AXIS, ZERO, Vec3, absolute, dot, lower, splat, upper
from sim.state.bodies import Bounds, Solid


@inline
def bounds_of(solid: Solid, pose: Transform) -> Bounds:
    """Return the bounds of a solid other than a plane."""
    axes = axes_of(pose.rotation)
    centre = pose.position + axes @ solid.centre
    half = unsigned(axes) @ solid.half_extents + splat(solid.radius)
    return Bounds(centre - half, centre + half)


@inline
def seen_from(frame: Transform, bounds: Bounds) -> Bounds:
    """Return bounds, along the axes of a frame, that hold some bounds of the world."""
    centre = to_local(frame, (bounds.high + bounds.low) * 0.5)
    half = along(unsigned(axes_of(frame.rotation)), (bounds.high - bounds.low) * 0.5)
    return Bounds(centre - half, centre + half)


@inline
def padded(bounds: Bounds, margin: float) -> Bounds:
    """Return the bounds with a margin on every side."""
    return Bounds(bounds.low - splat(margin), bounds.high + splat(margin))


@inline
def swept(bounds: Bounds, travel: Vec3) -> Bounds:
    """Return all that the bounds cover as they move."""
    return Bounds(bounds.low + lower(travel, ZERO), bounds.high + upper(travel, ZERO))


@inline
def union(a: Bounds, b: Bounds) -> Bounds:
    """Return the least bounds of both."""
    return Bounds(lower(a.low, b.low), upper(a.high, b.high))


@inline
def _at_most(a: Vec3, b: Vec3) -> bool:
    return (a.x <= b.x) & (a.y <= b.y) & (a.z <= b.z)  # One branch is cheaper than three.


@inline
def overlap(a: Bounds, b: Bounds) -> bool:
    """Tell whether two bounds share a point."""
    return _at_most(a.low, b.high) & _at_most(b.low, a.high)


@inline
def contains(outer: Bounds, inner: Bounds) -> bool:
    """Tell whether ``inner`` lies wholly within ``outer``."""
    return _at_most(outer.low, inner.low) & _at_most(inner.high, outer.high)


@inline
def area(bounds: Bounds) -> float:
    """Return half the surface, which is in proportion to the chance of being met."""
    x, y, z = bounds.high - bounds.low
    return x * y + y * z + z * x


@inline
def reaches_plane(bounds: Bounds, plane: Transform) -> bool:
    """Tell whether any part of the bounds is on the solid side of a plane."""
    normal = plane.rotation @ Y_AXIS
    centre, half = (bounds.high + bounds.low) * 0.5, (bounds.high - bounds.low) * 0.5
    return dot(centre - plane.position, normal) <= dot(half, absolute(normal))
