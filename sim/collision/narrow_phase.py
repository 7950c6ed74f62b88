"""Keeps the contact manifold of every pair that has an awake body, and wakes what is touched."""

from sim.collision.pairs import end_of
from sim.collision.proxies import swing
from sim.collision.shape_tests import touch
from sim.collision.waking import join_awake
from sim.jit import clear, inline, kernel, maximum, push, reserve, resize, scratch, subroutine
from sim.maths.rotation import Quat, Transform, conjugate, relative, to_local
from sim.maths.vector import Vec3, dot, length
from sim.state.bodies import Collider
from sim.state.contacts import MAX_POINTS, Manifold, Patch, Point
from sim.state.world import World

# A manifold serves until its bodies have shifted by this share of the contact offset, or have
# turned together through this many radians.
REUSE_WITHIN = 0.1
REUSE_ANGLE = 0.02
_SIMILAR_NORMALS = 0.9
_MOST_ADVANCES = 8


@kernel
def update_contacts(world: World) -> None:
    """Visit the awake bodies in turn. What they touch joins the queue, so islands wake whole."""
    reserve(world.awake, len(world.bodies))
    reserve(world.touching, len(world.pairs))
    resize(world.touching, 0)
    slot = 1
    while slot < len(world.awake):
        shape = world.bodies[world.awake[slot]].first_shape
        while shape:
            _update_pairs_of(world, shape, slot)
            shape = world.shapes[shape].next_shape
        slot += 1


@inline
def _update_pairs_of(world: World, shape: int, slot: int) -> None:
    row = world.shapes[shape].first_pair
    while row:
        pair = world.pairs[row]
        end = end_of(pair, shape)
        other = pair.bodies[1 - end]
        if not 0 < world.bodies[other].slot < slot:  # Otherwise the other body saw to it.
            _update_pair(world, row)
            if pair.point_count:
                world.touching[push(world.touching)] = row
                join_awake(world, other)
        row = pair.next[end]


@subroutine
def _update_pair(world: World, row: int) -> None:
    pair, manifold = world.pairs[row], world.manifolds[row]
    a, b = world.bodies[pair.bodies[0]], world.bodies[pair.bodies[1]]
    shape_a, shape_b = world.shapes[pair.shapes[0]], world.shapes[pair.shapes[1]]
    offset = world.settings.contacts.offset
    travel = (b.velocity - a.velocity) * world.dt
    swings = swing(shape_a, a, world.dt) + swing(shape_b, b, world.dt)
    slow = length(travel) + swings < 0.5 * offset
    pose = relative(a.pose, b.pose)
    if slow and manifold.reusable and _is_current(manifold, a.pose.rotation, pose, shape_a, offset):
        _refresh_points(world, row)
        return

    advance = _touch_along(world, shape_a, shape_b, travel, offset + swings)
    manifold.reusable, manifold.relative_pose = slow and advance == 0.0, pose
    if world.touches.count or pair.point_count:
        _replace_points(world, row, travel * advance)
    if manifold.reusable:
        _anchor_points(world, row)


@inline
def _angle_between(p: Quat, q: Quat) -> float:
    """Return the angle from one rotation to a nearby one."""
    x, y, z, _ = p * conjugate(q)
    return 2.0 * length(Vec3(x, y, z))


@inline
def _is_current(
    manifold: Manifold, rotation: Quat, pose: Transform, a: Collider, offset: float
) -> bool:
    """Tell whether the first shape is where it was to the second body, and has hardly turned."""
    then = manifold.relative_pose
    centre = conjugate(pose.rotation) @ pose.position - conjugate(then.rotation) @ then.position
    turning = _angle_between(pose.rotation, then.rotation) * (a.swing_radius + a.solid.radius)
    in_place = length(centre) + turning < REUSE_WITHIN * offset
    return in_place and _angle_between(rotation, manifold.rotation) < REUSE_ANGLE


@inline
def _touch_along(world: World, a: Collider, b: Collider, travel: Vec3, reach: float) -> float:
    """Test two shapes where ``b`` first comes within reach, and return how far along that is.

    This is conservative advancement. Fast shapes thus get their contact before they overlap,
    while those that only pass each other get none.
    """
    touches, advance = world.touches, 0.0
    for _ in range(_MOST_ADVANCES):
        pose = Transform(b.pose.position + travel * advance, b.pose.rotation)
        gap = touch(a.solid, a.pose, b.solid, pose, reach, touches)
        closing = -dot(travel, touches.normal)
        if touches.count or gap <= 0.1 * reach or gap - reach >= closing * (1.0 - advance):
            break
        if closing <= 0.0:
            break
        advance += (gap - 0.05 * reach) / closing if gap <= reach else (gap - 0.5 * reach) / closing
    return advance


@inline
def _set_patch(world: World, row: int, normal: Vec3, offset: Vec3) -> None:
    pair = world.pairs[row]
    a, b = world.shapes[pair.shapes[0]].material, world.shapes[pair.shapes[1]].material
    dynamic_friction = 0.5 * (a.dynamic_friction + b.dynamic_friction)
    static_friction = maximum(0.5 * (a.static_friction + b.static_friction), dynamic_friction)
    restitution = 0.5 * (a.restitution + b.restitution)
    count = float(pair.point_count)
    world.patches[row] = Patch(
        normal, offset, count, restitution, static_friction, dynamic_friction
    )


@subroutine
def _replace_points(world: World, row: int, advanced: Vec3) -> None:
    """Take the points of the last test. Each old point leaves its force to the nearest new one."""
    pair, touches, first = world.pairs[row], world.touches, row * MAX_POINTS
    centre = world.bodies[pair.bodies[0]].pose.position
    forces = scratch(float, MAX_POINTS)
    if pair.point_count and dot(world.patches[row].normal, touches.normal) > _SIMILAR_NORMALS:
        for old in range(first, first + pair.point_count):
            nearest, least = 0, 0.0
            for new in range(touches.count):
                away = touches.points[new].position - centre - world.points[old].arm
                if new == 0 or dot(away, away) < least:
                    nearest, least = new, dot(away, away)
            forces[nearest] += world.points[old].force
    else:
        clear(world.grips, row)

    pair.point_count = touches.count
    offset = centre - world.bodies[pair.bodies[1]].pose.position - advanced
    _set_patch(world, row, touches.normal, offset)
    for i in range(MAX_POINTS):
        if i < touches.count:
            position, separation = touches.points[i]
            separation -= dot(advanced, touches.normal)
            world.points[first + i] = Point(position - centre, separation, forces[i], 0.0)
        else:
            clear(world.points, first + i)


@inline
def _anchor_points(world: World, row: int) -> None:
    pair, manifold, touches = world.pairs[row], world.manifolds[row], world.touches
    pose_a, pose_b = world.bodies[pair.bodies[0]].pose, world.bodies[pair.bodies[1]].pose
    manifold.rotation = pose_a.rotation
    for i in range(touches.count):
        anchor = manifold.anchors[i]
        position, anchor.separation = touches.points[i]
        anchor.in_a, anchor.in_b = to_local(pose_a, position), to_local(pose_b, position)


@inline
def _refresh_points(world: World, row: int) -> None:
    """Update the separations from the anchors. The normal and the arms stay as they were found.

    A tall stack therefore gets no leverage from a lean too slight to see, which would otherwise
    buckle it on its springy contacts.
    """
    pair, manifold, normal = world.pairs[row], world.manifolds[row], world.patches[row].normal
    pose_a, pose_b = world.bodies[pair.bodies[0]].pose, world.bodies[pair.bodies[1]].pose
    in_a, in_b = conjugate(pose_a.rotation) @ normal, conjugate(pose_b.rotation) @ normal
    between = dot(pose_b.position - pose_a.position, normal)
    for i in range(pair.point_count):
        anchor, point = manifold.anchors[i], world.points[row * MAX_POINTS + i]
        separation = anchor.separation + between + dot(anchor.in_b, in_b) - dot(anchor.in_a, in_a)
        world.points[row * MAX_POINTS + i] = Point(point.arm, separation, point.force, 0.0)
