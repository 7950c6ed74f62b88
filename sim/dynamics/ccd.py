"""Continuous collision detection: cuts a body's move short where its core would first hit.

The shape around the core then overlaps, so the next step's contacts do the rest. A body keeps its
velocity, and loses only the rest of this step's travel.
"""

from sim.collision.filtering import may_meet
from sim.geometry.bounds import padded, seen_from, swept
from sim.geometry.convex import Convex
from sim.geometry.distance import distance_between
from sim.geometry.rays import beam_of
from sim.geometry.searching import Search, begin_search, next_met, nodes_of
from sim.geometry.tree import first_leaf, next_leaf
from sim.jit import inline, kernel, maximum, minimum, raw_scratch, subroutine
from sim.maths.rotation import NO_TURN, Transform, turned
from sim.maths.vector import Y_AXIS, dot, length, upper
from sim.state.bodies import Body, Bounds, Collider
from sim.state.solver import Motion
from sim.state.world import World

_NEAR_ENOUGH = 0.05  # Of the scene's tolerance.
_MOST_ADVANCES = 64


@kernel
def clip_fast_moves(world: World) -> None:
    """Check each body that asks for it, against all that it may meet, moving or not."""
    for slot in range(1, len(world.awake)):
        body = world.bodies[world.awake[slot]]
        row = body.first_shape if body.options.ccd.enabled and body.motion == "dynamic" else 0
        while row:
            shape, travel = world.shapes[row], world.solver.travels[slot]
            swing = minimum(length(travel.angular), 2.0) * shape.swing_radius
            if (
                not shape.trigger
                and length(travel.linear) + swing > body.options.ccd.motion_threshold
            ):
                _check_shape(world, shape, swept(padded(shape.bounds, swing), travel.linear))
            row = shape.next_shape


@subroutine
def _check_shape(world: World, shape: Collider, bounds: Bounds) -> None:
    for i in range(len(world.planes)):
        _check_pair(world, shape, world.shapes[world.planes[i]], bounds)
    for tree in (world.fixed_tree, world.moving_tree):
        leaf = first_leaf(tree, bounds)
        while leaf:
            _check_pair(world, shape, world.shapes[tree.nodes[leaf].item], bounds)
            leaf = next_leaf(tree, leaf, bounds)


@subroutine
def _check_pair(world: World, shape: Collider, other: Collider, bounds: Bounds) -> None:
    if other.trigger or not may_meet(world, shape, other):
        return
    share = 1.0
    if other.solid.kind == "mesh":
        nodes = nodes_of(world.library, other.solid)
        beam = beam_of(seen_from(other.pose, _as_if_still(world, other, bounds)), Y_AXIS)
        search = begin_search(raw_scratch(Search, 1)[0], beam)
        face = next_met(search, nodes, 0.0)
        while face >= 0:
            share = _time_of_impact(world, shape, other, other.solid.first_face + face, share)
            face = next_met(search, nodes, 0.0)
    else:
        share = _time_of_impact(world, shape, other, -1, share)
    if share < 1.0:
        _cut_short(world, world.bodies[shape.body], world.bodies[other.body], share)


@inline
def _as_if_still(world: World, other: Collider, bounds: Bounds) -> Bounds:
    """Return where the parts of a shape are now that its travel and turn bring into the bounds."""
    body = world.bodies[other.body]
    linear, angular = world.solver.travels[body.slot]
    low, high = passed = swept(bounds, -linear)
    arm = length(upper(body.pose.position - low, high - body.pose.position))
    return padded(passed, minimum(length(angular), 2.0) * minimum(arm, other.swing_radius))


@inline
def _cut_short(world: World, body: Body, other: Body, share: float) -> None:
    """Stop two bodies part way. A kinematic one cannot stop, and so takes the other along."""
    travels = world.solver.travels
    own, others = travels[body.slot], travels[other.slot]
    linear, angular = own.linear * share, own.angular * share
    if other.slot and other.motion == "dynamic":
        travels[other.slot] = Motion(others.linear * share, others.angular * share)
    elif other.slot:
        arm = body.pose.position + linear - other.pose.position - others.linear * share
        rest = others.angular * (1.0 - share)
        linear += others.linear * (1.0 - share) + turned(NO_TURN, rest) @ arm - arm
        angular += rest
    travels[body.slot] = Motion(linear, angular)


@inline
def _part_way(world: World, shape: Collider, share: float, triangle: int, scale: float) -> Convex:
    body = world.bodies[shape.body]
    linear, angular = world.solver.travels[body.slot]
    pose = Transform(
        body.pose.position + linear * share, turned(body.pose.rotation, angular * share)
    )
    return Convex(world.library, shape.solid, pose * shape.local_pose, triangle, scale)


@subroutine
def _time_of_impact(
    world: World, shape: Collider, other: Collider, triangle: int, limit: float
) -> float:
    """Advance by the gap over the fastest that any two points can close it."""
    body = world.bodies[shape.body]
    a, b = world.solver.travels[body.slot], world.solver.travels[world.bodies[other.body].slot]
    # The other shape may be vast or endless, and its turn matters only where this one goes.
    arm = length(body.pose.position - world.bodies[other.body].pose.position)
    arm += shape.swing_radius + 2.0 * length(a.linear - b.linear)
    if other.solid.kind != "plane":
        arm = minimum(arm, other.swing_radius)
    swings = length(a.angular) * shape.swing_radius + length(b.angular) * arm
    share, enough = 0.0, _NEAR_ENOUGH * world.settings.contacts.tolerance
    for step in range(_MOST_ADVANCES):
        core = _part_way(world, shape, share, -1, body.options.ccd.core_scale)
        gap = distance_between(core, _part_way(world, other, share, triangle, 1.0))
        if step == 0:
            enough = minimum(enough, 0.5 * gap.distance)
        closing = dot(a.linear - b.linear, gap.normal) + swings
        if enough <= 0.0 or maximum(gap.distance, 0.0) >= closing * (limit - share):
            return limit  # It is clear, or already too deep for this to help.
        if gap.distance <= enough:
            break
        share += (gap.distance - 0.5 * enough) / closing
    return share
