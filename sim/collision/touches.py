"""Collects the points of a shape test, and thins them to the few that the solver takes."""

from sim.jit import Span, inline, subroutine
from sim.maths.rotation import Transform
from sim.maths.vector import Vec3, cross, dot, length
from sim.state.contacts import MAX_POINTS, Touch, Touches

_CORNERS_FIRST = 1e-6  # Of points that are equally deep, the one furthest from any is a corner.


@inline
def add_touch(touches: Touches, on_second: Vec3, separation: float, reach: float) -> None:
    """Add a point of the second shape's surface if it is within ``reach`` of the first's."""
    if separation <= reach and touches.count < len(touches.points):
        midway = on_second - touches.normal * (0.5 * separation)
        touches.points[touches.count] = Touch(midway, separation)
        touches.count += 1


@subroutine
def move_to_world(touches: Touches, frame: Transform) -> None:
    """Map the result of a test out of the frame in which it was made."""
    touches.normal = frame.rotation @ touches.normal
    for i in range(touches.count):
        touches.points[i] = Touch(frame @ touches.points[i].position, touches.points[i].separation)


@inline
def _bring_forward(touches: Touches, place: int, chosen: int) -> None:
    touches.points[place], touches.points[chosen] = touches.points[chosen], touches.points[place]


@subroutine
def thin_out(touches: Touches) -> None:
    """Keep the deepest point, the one furthest from it, and the furthest on each side of those."""
    if touches.count <= MAX_POINTS:
        return
    points = touches.points
    for place in range(MAX_POINTS):
        best, best_score = place, 0.0
        for i in range(place, touches.count):
            away = points[i].position - points[0].position
            if place == 0:
                score = _CORNERS_FIRST * length(away) - points[i].separation
            elif place == 1:
                score = dot(away, away)
            else:
                leftward = dot(cross(points[1].position - points[0].position, away), touches.normal)
                score = leftward if place == 2 else -leftward
            if i == place or score > best_score:
                best, best_score = i, score
        _bring_forward(touches, place, best)
    touches.count = MAX_POINTS


@subroutine
def clip(polygon: Span[Vec3], count: int, direction: Vec3, limit: float, kept: Span[Vec3]) -> int:
    """Keep the part of a convex polygon that goes no further than ``limit`` in a direction."""
    kept_count = 0
    for i in range(min(count, len(kept) // 2)):
        start, end = polygon[i - 1 if i else count - 1], polygon[i]
        start_excess, end_excess = dot(start, direction) - limit, dot(end, direction) - limit
        if start_excess * end_excess < 0.0:
            kept[kept_count] = start + (end - start) * (start_excess / (start_excess - end_excess))
            kept_count += 1
        if end_excess <= 0.0:
            kept[kept_count] = end
            kept_count += 1
    return kept_count
