"""Keeps from the solver those contacts of a wheel's shape that its suspension carries."""

from sim.geometry.convex import Convex
from sim.geometry.flats import flat_against
from sim.jit import inline, subroutine
from sim.maths.vector import Vec3, dot, length, vec3
from sim.state.bodies import Collider
from sim.state.contacts import Touches
from sim.state.world import World


@inline
def _is_road(world: World, wheel: Collider, other: Collider) -> bool:
    tread = wheel.tread
    if tread.cosine == 0.0 or other.tread.cosine > 0.0 or not other.group & tread.road_mask:
        return False
    return tread.on_dynamic or world.bodies[other.body].motion != "dynamic"


@inline
def rolls_over(world: World, wheel: Collider, other: Collider, part: Convex) -> bool:
    """Tell whether a part of a shape lies flat under a wheel, which spares the commonest tests."""
    if not _is_road(world, wheel, other):
        return False
    tread, (normal, point) = wheel.tread, flat_against(part, wheel.tread.down)
    is_below = dot(wheel.pose.position - point, normal) > tread.cosine * wheel.solid.half_extents.x
    return is_below and -dot(normal, tread.down) > tread.cosine


@subroutine
def drop_carried(
    world: World, wheel: Collider, hub: Vec3, other: Collider, way: float, touches: Touches
) -> None:
    """Drop points of ``touches``, whose normal times ``way`` points away from the wheel.

    The suspension carries whatever faces up at it. While upright, it also steps onto whatever is
    low, such as the side of a kerb that the wheel meets at a glancing angle.
    """
    tread, gravity = wheel.tread, vec3(world.settings.gravity)
    if not _is_road(world, wheel, other):
        return
    if way * dot(touches.normal, tread.down) > tread.cosine:
        touches.count = 0
    elif dot(gravity, tread.down) > tread.cosine * length(gravity):
        kept, step = 0, tread.cosine * wheel.solid.half_extents.x
        for i in range(touches.count):
            if dot(touches.points[i].position - hub, tread.down) <= step:
                touches.points[kept] = touches.points[i]
                kept += 1
        touches.count = kept
