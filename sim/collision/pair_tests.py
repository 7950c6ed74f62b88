"""Brings one pair's contact points up to date. Any number of threads may each do so for their own.

A pair with a fixed body reads the other such pairs of its first shape, so one thread takes them.
"""

from sim.collision.gauges import note_gap
from sim.collision.manifolds import anchor_points, is_current, refresh_points, replace_points
from sim.collision.mesh_contacts import touch_mesh
from sim.collision.proxies import swing
from sim.collision.swept_contacts import touch_along
from sim.geometry.convex import whole
from sim.jit import minimum, raw_scratch, subroutine
from sim.maths.rotation import relative
from sim.maths.vector import cross, length
from sim.state.contacts import Touches
from sim.state.world import World


@subroutine
def update_pair(world: World, row: int) -> None:
    """Carry a resting pair's points along, and test any other pair anew."""
    pair, manifold = world.pairs[row], world.manifolds[row]
    a, b = world.bodies[pair.bodies[0]], world.bodies[pair.bodies[1]]
    shape_a, shape_b = world.shapes[pair.shapes[0]], world.shapes[pair.shapes[1]]
    offsets = shape_a.contact_offset + shape_b.contact_offset
    travel = (b.velocity - a.velocity) * world.dt
    swings = swing(shape_a, a, world.dt)
    if not pair.loose and b.motion == "kinematic":  # It may be vast, so take its motion at ``a``.
        travel += cross(b.spin, a.pose.position - b.pose.position) * world.dt
        swings += swing(shape_a, b, world.dt)
    else:
        swings += swing(shape_b, b, world.dt)
    slow = length(travel) + swings < 0.5 * offsets
    slow &= shape_a.tread.cosine + shape_b.tread.cosine == 0.0  # A wheel moves within its body.
    if slow:
        pose = relative(a.pose, b.pose)
        tolerance = minimum(world.settings.contacts.tolerance, offsets)
        if manifold.reusable and is_current(manifold, a.pose.rotation, pose, shape_a, tolerance):
            while row:
                refresh_points(world, row)
                row = world.pairs[row].next_patch
            return
        manifold.relative_pose, manifold.rotation = pose, a.pose.rotation

    manifold.reusable, touches = slow, raw_scratch(Touches, 1)[0]
    if shape_b.solid.kind == "mesh":
        touch_mesh(world, row, travel, offsets + swings, touches)
        return
    other = whole(world.library, shape_b.solid, shape_b.pose)
    advance = touch_along(world, row, other, travel, offsets + swings, touches)
    if touches.count or pair.point_count:
        replace_points(world, row, touches, travel * advance)
    if slow:
        anchor_points(world, row, touches)
    note_gap(pair, shape_a, shape_b, touches.gap)
