"""Keeps the contacts of every pair that has an awake body, and wakes what is touched or jointed."""

from sim.collision.casts import overlaps
from sim.collision.events import add_event, add_trigger_event, tell_parting
from sim.collision.filtering import next_joint, other_body
from sim.collision.manifolds import anchor_points, is_current, refresh_points, replace_points
from sim.collision.mesh_contacts import touch_mesh
from sim.collision.pairs import end_of
from sim.collision.proxies import swing
from sim.collision.seams import lands_on_several, spare_inner_points
from sim.collision.swept_contacts import touch_along
from sim.collision.waking import join_awake, wake
from sim.geometry.convex import whole
from sim.jit import inline, kernel, minimum, push, reserve, resize, subroutine
from sim.maths.rotation import relative
from sim.maths.vector import cross, length
from sim.state.contacts import MAX_POINTS
from sim.state.world import World


@kernel
def update_contacts(world: World) -> None:
    """Visit the awake bodies in turn. What they touch joins the queue, so islands wake whole."""
    reserve(world.awake, len(world.bodies))
    reserve(world.touching, len(world.pairs))
    reserve(world.reporting, len(world.pairs))
    resize(world.first_separations, len(world.points))
    reserve(world.awake_joints, len(world.joints))
    reserve(world.events, len(world.events) + len(world.pairs) + 1)
    world.touching.count = world.reporting.count = world.awake_joints.count = 0
    for i in range(len(world.idle_pairs)):
        _update_trigger(world, world.idle_pairs[i])
    world.idle_pairs.count = 0
    slot = 1
    while slot < len(world.awake):
        body, first_patch = world.awake[slot], len(world.touching)
        _follow_joints(world, body, slot)
        shape = world.bodies[body].first_shape
        while shape:
            _update_pairs_of(world, shape, slot)
            shape = world.shapes[shape].next_shape
        if lands_on_several(world, world.bodies[body], first_patch):
            spare_inner_points(world, world.bodies[body], first_patch)
        slot += 1
    _keep_within_capacity(world)


@inline
def _rouse(world: World, body: int, other: int) -> None:
    """Wake the other body. A kinematic one joins no island, so it keeps what it moves awake."""
    if world.bodies[body].motion == "kinematic":
        wake(world, other)
    elif world.bodies[other].motion == "kinematic" and world.bodies[other].slot:
        wake(world, body)
    else:
        join_awake(world, other)


@inline
def _follow_joints(world: World, body: int, slot: int) -> None:
    row = world.bodies[body].first_joint
    while row:
        joint = world.joints[row]
        other = other_body(joint, body)
        can_act = world.bodies[body].motion == "dynamic" or world.bodies[other].motion == "dynamic"
        if can_act and not joint.broken and not 0 < world.bodies[other].slot < slot:
            world.awake_joints[push(world.awake_joints)] = row
            _rouse(world, body, other)
        row = next_joint(joint, body)


@inline
def _update_pairs_of(world: World, shape: int, slot: int) -> None:
    row = world.shapes[shape].first_pair
    while row:
        pair = world.pairs[row]
        end = end_of(pair, shape)
        other = pair.bodies[1 - end]
        if not 0 < world.bodies[other].slot < slot:  # Otherwise the other body saw to it.
            if world.shapes[pair.shapes[0]].trigger or world.shapes[pair.shapes[1]].trigger:
                _update_trigger(world, row)
            else:
                _update_pair(world, row)
                if _list_patches(world, row):
                    _rouse(world, pair.bodies[end], other)
        row = pair.next[end]


@inline
def _list_patches(world: World, row: int) -> bool:
    """Hand a pair's patches to the solver, and tell whether it has any."""
    pair, before, patch = world.pairs[row], len(world.touching), row
    while patch:
        if world.pairs[patch].point_count:
            world.touching[push(world.touching)] = patch
        patch = world.pairs[patch].next_patch
    if len(world.touching) == before:
        tell_parting(world, pair)
    elif (
        world.shapes[pair.shapes[0]].report_contacts or world.shapes[pair.shapes[1]].report_contacts
    ):
        world.reporting[push(world.reporting)] = row
        for i in range(before, len(world.touching)):
            first = world.touching[i] * MAX_POINTS
            for place in range(first, first + MAX_POINTS):
                world.first_separations[place] = world.points[place].separation
    return len(world.touching) > before


@subroutine
def _update_pair(world: World, row: int) -> None:
    pair, manifold = world.pairs[row], world.manifolds[row]
    a, b = world.bodies[pair.bodies[0]], world.bodies[pair.bodies[1]]
    shape_a, shape_b = world.shapes[pair.shapes[0]], world.shapes[pair.shapes[1]]
    offsets = shape_a.contact_offset + shape_b.contact_offset
    travel = (b.velocity - a.velocity) * world.dt
    swings = swing(shape_a, a, world.dt)
    if b.motion == "kinematic":  # It may be vast, so take its motion where the other body is.
        travel += cross(b.spin, a.pose.position - b.pose.position) * world.dt
        swings += swing(shape_a, b, world.dt)
    else:
        swings += swing(shape_b, b, world.dt)
    slow = length(travel) + swings < 0.5 * offsets
    slow &= shape_a.tread.cosine + shape_b.tread.cosine == 0.0  # A wheel moves within its body.
    pose, tolerance = relative(a.pose, b.pose), minimum(world.settings.contacts.tolerance, offsets)
    if (
        slow
        and manifold.reusable
        and is_current(manifold, a.pose.rotation, pose, shape_a, tolerance)
    ):
        while row:
            refresh_points(world, row)
            row = world.pairs[row].next_patch
        return

    manifold.reusable, manifold.relative_pose, manifold.rotation = slow, pose, a.pose.rotation
    if shape_b.solid.kind == "mesh":
        touch_mesh(world, row, travel, offsets + swings)
        return
    other = whole(world.library, shape_b.solid, shape_b.pose)
    advance = touch_along(world, row, other, travel, offsets + swings)
    if world.touches.count or pair.point_count:
        replace_points(world, row, world.touches, travel * advance)
    if slow:
        anchor_points(world, row, world.touches)


@subroutine
def _update_trigger(world: World, row: int) -> None:
    pair = world.pairs[row]
    if not overlaps(world, world.shapes[pair.shapes[0]], world.shapes[pair.shapes[1]]):
        tell_parting(world, pair)
    elif not pair.touched:
        add_trigger_event(world, pair).kind = "trigger_enter"
        pair.touched = True


@inline
def _keep_within_capacity(world: World) -> None:
    capacity, points = world.settings.capacity, 0
    if len(world.touching) <= min(capacity.patches, capacity.contacts // MAX_POINTS):
        return
    for i in range(len(world.touching)):
        points += world.pairs[world.touching[i]].point_count
        if i >= capacity.patches or points > capacity.contacts:
            resize(world.touching, i)
            add_event(world, 0, 0).kind = "contact_overflow"
            return
