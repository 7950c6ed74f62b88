"""Tests a pair of shapes along its path through the coming step."""

from sim.collision.convex_contacts import touch_sides
from sim.collision.pairs import next_pair
from sim.collision.shape_tests import touch
from sim.collision.treads import drop_carried, rolls_over
from sim.geometry.convex import Convex, shifted, whole
from sim.geometry.distance import gap_along
from sim.jit import inline, minimum, subroutine
from sim.maths.vector import ZERO, Vec3, dot
from sim.state.contacts import MAX_POINTS, Touch, Touches
from sim.state.world import World

FLUSH_WITHIN = 0.25  # Of the scene's tolerance.
_MOST_ADVANCES = 8


@subroutine
def touch_along(
    world: World, row: int, b: Convex, travel: Vec3, reach: float, touches: Touches
) -> float:
    """Fill ``touches`` for a pair's first shape and ``b``, which moves by ``travel``.

    The test is made where the two first come within reach, and the share of the travel that lies
    before that is returned. This is conservative advancement. Fast shapes thus get their contact
    before they overlap, while those that only pass each other get none.
    """
    pair, advance, closing = world.pairs[row], 0.0, 0.0
    shape, other = world.shapes[pair.shapes[0]], world.shapes[pair.shapes[1]]
    if rolls_over(world, shape, other, b):
        touches.count, touches.gap, touches.material, touches.normal = 0, 0.0, 0, ZERO
        return 0.0
    a = whole(world.library, shape.solid, shape.pose)
    for attempt in range(_MOST_ADVANCES):
        gap = touch(a, shifted(b, travel * advance), reach, touches)
        closing = -dot(travel, touches.normal)
        if attempt == 0:
            touches.gap = gap
        if (
            touches.count
            or closing <= 0.0
            or gap <= 0.1 * reach
            or gap - reach >= closing * (1.0 - advance)
        ):
            break
        advance += (gap - (0.05 if gap <= reach else 0.5) * reach) / closing

    if touches.count and closing * (1.0 - advance) > reach:
        # The rest of the travel brings more of it down, and it must not pivot on the first point.
        touch(a, shifted(b, travel * advance), reach + closing * (1.0 - advance), touches)
    if touches.count and world.bodies[other.body].motion != "dynamic" and b.solid.kind != "plane":
        floor = _flush_floor(world, row, a, b, travel, touches.normal)
        if floor != ZERO:
            touch_sides(a, b, floor, reach, touches)
            advance = 0.0
    if shape.tread.cosine + other.tread.cosine > 0.0:
        drop_carried(world, shape, a.pose.position, other, 1.0, touches)
        drop_carried(world, other, b.pose.position + travel * advance, shape, -1.0, touches)
    shift = dot(travel, touches.normal) * advance + shape.rest_offset + other.rest_offset
    for i in range(touches.count):
        touches.points[i] = Touch(touches.points[i].position, touches.points[i].separation - shift)
    touches.material = world.library.triangles[b.triangle].material if b.triangle >= 0 else 0
    return advance


@inline
def _flush_floor(world: World, row: int, a: Convex, b: Convex, travel: Vec3, normal: Vec3) -> Vec3:
    """Return the normal of a fixed surface that ``a`` is sliding on, if ``b`` is level with it.

    That direction parts the two as well, so it serves instead of the normal of a seam's edge.
    """
    shape = world.pairs[row].shapes[0]
    if dot(travel, normal) >= 0.0:
        return ZERO
    other = world.shapes[shape].first_pair
    while other and not world.pairs[other].loose:
        pair, floor = world.pairs[other], world.patches[other].normal
        fixed = world.bodies[pair.bodies[1]].motion != "dynamic"
        if other != row and fixed and _is_loaded(world, other) and dot(floor, normal) < 1.0 - 1e-6:
            gap = gap_along(a, b, floor) + minimum(dot(travel, floor), 0.0)
            if abs(gap) < FLUSH_WITHIN * world.settings.contacts.tolerance:
                return floor
        other = next_pair(pair, shape)
    return ZERO


@inline
def _is_loaded(world: World, row: int) -> bool:
    load = 0.0
    for place in range(row * MAX_POINTS, row * MAX_POINTS + world.pairs[row].point_count):
        load += world.points[place].force
    return load > 0.0
