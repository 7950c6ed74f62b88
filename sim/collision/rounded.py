"""Spheres and capsules against each other and against boxes. A sphere is a capsule of no length."""

from sim.collision.touches import add_touch
from sim.geometry.segments import (
    Segment,
    nearest_along,
    nearest_in_box,
    nearest_points,
    nearest_to_box,
    point_on,
)
from sim.jit import inline, maximum, minimum, subroutine
from sim.maths.scalar import side
from sim.maths.vector import (
    Y_AXIS,
    ZERO,
    Vec3,
    absolute,
    basis,
    component,
    cross,
    dot,
    greatest_axis,
    length,
    perpendicular,
    unit,
)
from sim.state.bodies import Solid
from sim.state.contacts import Touches

# Directions within about 3.5 degrees count as parallel, and rest on two points instead of one.
PARALLEL = 0.998
_COINCIDENT = 1e-9
_STRAY = 0.01  # In radii; how much higher than its nearest point a capsule may rest on two others.


@subroutine
def touch_rounded(a: Solid, core: Segment, radius: float, reach: float, out: Touches) -> float:
    """Test a rounded solid at the origin against one around ``core``, and return their gap."""
    own = Segment(ZERO, Y_AXIS, a.half_extents.y)
    on_a, on_b = nearest_points(own, core)
    distance = length(on_b - on_a)
    if distance > _COINCIDENT:
        out.normal = (on_b - on_a) * (1.0 / distance)
    else:
        crossing = cross(Y_AXIS, core.axis)
        out.normal = unit(crossing) if length(crossing) > _COINCIDENT else perpendicular(Y_AXIS)

    low = nearest_along(core, point_on(own, -own.half))
    high = nearest_along(core, point_on(own, own.half))
    side_by_side = abs(core.axis.y) > PARALLEL and abs(out.normal.y) < 0.1
    if side_by_side and abs(high - low) > 0.1 * radius:
        for t in (low, high):
            _add_ball(out, point_on(core, t), radius, dot(on_a, out.normal) + a.radius, reach)
    else:
        _add_ball(out, on_b, radius, dot(on_a, out.normal) + a.radius, reach)
    return distance - a.radius - radius


@subroutine
def touch_box(half: Vec3, core: Segment, radius: float, reach: float, out: Touches) -> float:
    """Test a box around the origin against a rounded solid, and return their gap."""
    nearest = nearest_to_box(core, half)
    outside = nearest - nearest_in_box(nearest, half)
    distance = length(outside)
    if distance > _COINCIDENT:
        out.normal = outside * (1.0 / distance)
    else:
        distance, out.normal = _shortest_way_out(half, core)
    lean = absolute(out.normal)
    face, edge = greatest_axis(lean), greatest_axis(-lean)
    on_face = component(lean, face) > PARALLEL
    along_edge = component(lean, edge) < 0.1 and abs(component(core.axis, edge)) > PARALLEL
    low, high = 0.0, 0.0
    if on_face or along_edge:
        low, high = _within(core, -core.half, core.half, half, edge)
        if on_face:
            low, high = _within(core, low, high, half, 3 - face - edge)

    # A steep core may come nearest just beyond the face's edge, and be far above it within.
    lowest = minimum(dot(point_on(core, low), out.normal), dot(point_on(core, high), out.normal))
    if high - low > 0.1 * radius and lowest < dot(nearest, out.normal) + _STRAY * radius:
        if on_face:
            out.normal = basis(face) * side(component(out.normal, face))
        for t in (low, high):
            _add_ball(out, point_on(core, t), radius, dot(absolute(out.normal), half), reach)
    else:
        add_touch(out, nearest - out.normal * radius, distance - radius, reach)
    return distance - radius


@inline
def _add_ball(out: Touches, centre: Vec3, radius: float, level: float, reach: float) -> None:
    """Add a ball's contact with the surface that lies at ``level`` along the normal."""
    add_touch(out, centre - out.normal * radius, dot(centre, out.normal) - radius - level, reach)


@inline
def _within(core: Segment, low: float, high: float, half: Vec3, axis: int) -> tuple[float, float]:
    """Narrow a stretch of the core to where it is between two opposite faces of the box."""
    start, rate = component(core.centre, axis), component(core.axis, axis)
    limit = component(half, axis)
    if abs(rate) < _COINCIDENT:
        return (low, high) if abs(start) <= limit else (0.0, 0.0)
    middle, spread = -start / rate, limit / abs(rate)
    return maximum(low, middle - spread), minimum(high, middle + spread)


@inline
def _shortest_way_out(half: Vec3, core: Segment) -> tuple[float, Vec3]:
    """Return the gap, which is negative, and the normal for a core that pierces the box."""
    gaps = absolute(core.centre) - half - absolute(core.axis) * core.half
    face = greatest_axis(gaps)
    gap, normal = component(gaps, face), basis(face)
    for axis in range(3):
        direction = unit(cross(basis(axis), core.axis))
        edge_gap = abs(dot(core.centre, direction)) - dot(absolute(direction), half)
        if dot(direction, direction) > 0.5 and edge_gap > gap:
            gap, normal = edge_gap, direction
    return gap, normal * side(dot(core.centre, normal))
