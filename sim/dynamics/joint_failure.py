"""What happens when a joint cannot hold: it breaks, or is projected back into place."""

from sim.collision.events import add_event
from sim.dynamics.joint_rows import angle_of, rules_of, stance_of
from sim.jit import inline, kernel, maximum, reserve
from sim.maths.rotation import Transform, along, turned
from sim.maths.vector import ZERO, Vec3, capped, cross, dot, length, splat, times, unit
from sim.state.joints import JointState
from sim.state.world import World

_PROJECTION_PASSES = 8
_SETTLED = 1e-7  # m or rad


@kernel
def check_joints(world: World) -> None:
    """Total each awake joint's load, and break it or project it if that is called for."""
    reserve(world.events, len(world.events) + len(world.awake_joints))
    any_projects = False
    # A running mean over the step's substeps, in which a sleeping joint keeps its load.
    share = 1.0 / (world.substeps_done if world.substeps_done else world.substeps)
    for i in range(len(world.awake_joints)):
        joint = world.joints[world.awake_joints[i]]
        force, torque = _take_load(world, joint)
        joint.force = joint.force * (1.0 - share) + force * share
        joint.torque = joint.torque * (1.0 - share) + torque * share
        if world.settings.timing.mode == "fixed":  # No result may depend on the length of a step.
            _break_if_overloaded(world, joint, force, torque, world.dt)
        elif world.substeps_done == 0:
            _break_if_overloaded(world, joint, joint.force, joint.torque, world.dt * world.substeps)
        any_projects |= joint.projects
    # Closing one joint can open the next. A chain that was built from its root takes one pass.
    for _ in range(_PROJECTION_PASSES if any_projects else 0):
        moved = 0.0
        for row in range(1, len(world.joints)):
            if world.joints[row].projects and not world.joints[row].broken:
                moved = maximum(moved, _project(world, world.joints[row]))
        if moved < _SETTLED:
            break


@inline
def _take_load(world: World, joint: JointState) -> tuple[Vec3, Vec3]:
    """Return the mean force and torque over ``world.dt``, as a blow may be spent in any sweep."""
    rules, rows = rules_of(world, joint)
    force, torque = ZERO, ZERO
    for k in range(len(rules)):
        mean, rules[k].impulse = rules[k].impulse / world.dt, 0.0
        force, torque = force + rows[k].direction * mean, torque + rows[k].lever_b * mean
    arm = world.bodies[joint.bodies[1]].pose.rotation @ joint.frame_b.position
    return force, torque - cross(arm, force)


@inline
def _break_if_overloaded(
    world: World, joint: JointState, force: Vec3, torque: Vec3, duration: float
) -> None:
    if length(force) > joint.break_force or length(torque) > joint.break_torque:
        break_joint(world, joint, force * -duration)


@inline
def break_joint(world: World, joint: JointState, impulse: Vec3) -> None:
    """Break a joint, with an event for which there must be room."""
    event = add_event(world, joint.bodies[0], joint.bodies[1])
    event.kind, event.joint, event.impulse = "joint_break", joint.id, impulse
    event.position = world.bodies[joint.bodies[1]].pose @ joint.frame_b.position
    joint.broken, joint.force, joint.torque = True, ZERO, ZERO
    rules, _ = rules_of(world, joint)
    for k in range(len(rules)):
        rules[k].force = 0.0
    world.pairs_lacking = True  # Its two bodies may now collide.


@inline
def _project(world: World, joint: JointState) -> float:
    """Move the second body, or else the first, until the locks are within the tolerances.

    It also loses the speed at which it was parting, which would otherwise build up unseen from
    step to step. Return how far it was moved and turned.
    """
    a, b = world.bodies[joint.bodies[0]], world.bodies[joint.bodies[1]]
    mover, sense = (b, -1.0) if b.motion == "dynamic" else (a, 1.0)
    if mover.motion != "dynamic" or not mover.slot:
        return 0.0
    stance, (rules, _) = stance_of(joint, a.pose, b.pose), rules_of(world, joint)
    twist = ZERO
    for k in range(joint.lock_count):
        if (
            rules[k].measure == "twist"
            or rules[k].measure == "swing_y"
            or rules[k].measure == "swing_z"
        ):
            angle, axis = angle_of(rules[k], stance.turn)
            twist += axis * (angle / maximum(dot(axis, axis), 1.0))
    turn = stance.axes @ (twist - capped(twist, joint.projection_angle))
    mover.pose = Transform(mover.pose.position, turned(mover.pose.rotation, turn * sense))
    mover.spin += _parting(b.spin - a.spin, turn) * sense

    stance = stance_of(joint, a.pose, b.pose)
    gap = stance.axes @ times(along(stance.axes, stance.between), splat(1.0) - joint.free_axes)
    excess = gap - capped(gap, joint.projection_distance)
    mover.pose = Transform(mover.pose.position + excess * sense, mover.pose.rotation)
    at_a = a.velocity + cross(a.spin, stance.arm_a + stance.between - gap)
    parting = _parting(b.velocity + cross(b.spin, stance.arm_b) - at_a, excess)
    # No more than that of the centres, or a light link's rattle would be handed on as speed.
    mover.velocity += capped(parting, length(_parting(b.velocity - a.velocity, excess))) * sense
    return length(turn) + length(excess)


@inline
def _parting(velocity: Vec3, error: Vec3) -> Vec3:
    """Return the part of a relative velocity that makes an error grow."""
    direction = unit(error)
    return direction * maximum(dot(velocity, direction), 0.0)
