"""What happens when a joint cannot hold: it breaks, or is projected back into place."""

from sim.collision.events import add_event
from sim.dynamics.joint_rows import angle_of, rules_of, stance_of
from sim.jit import inline, kernel, maximum, reserve
from sim.maths.rotation import Transform, along, turned
from sim.maths.vector import ZERO, capped, dot, length, splat, times
from sim.state.joints import JointState
from sim.state.world import World


@kernel
def check_joints(world: World) -> None:
    """Total each awake joint's load, and break it or project it if that is called for."""
    reserve(world.events, len(world.events) + len(world.awake_joints))
    for i in range(len(world.awake_joints)):
        joint = world.joints[world.awake_joints[i]]
        rules, rows = rules_of(world, joint)
        joint.force = joint.torque = ZERO
        for k in range(len(rules)):
            joint.force += rows[k].direction * rules[k].force
            if rows[k].direction == ZERO:
                joint.torque += rows[k].lever_b * rules[k].force
        if length(joint.force) > joint.break_force or length(joint.torque) > joint.break_torque:
            event = add_event(world, joint.bodies[0], joint.bodies[1])
            event.kind, event.joint, joint.broken = "joint_break", joint.id, True
            world.pairs_lacking = True  # Its two bodies may now collide.
        elif joint.projects:
            _project(world, joint)


@inline
def _project(world: World, joint: JointState) -> None:
    """Move the second body, or else the first, until the locks are within the tolerances."""
    a, b = world.bodies[joint.bodies[0]], world.bodies[joint.bodies[1]]
    mover, sense = (b, -1.0) if b.motion == "dynamic" else (a, 1.0)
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
    excess = stance.axes @ (twist - capped(twist, joint.projection_angle))
    mover.pose = Transform(mover.pose.position, turned(mover.pose.rotation, excess * sense))

    stance = stance_of(joint, a.pose, b.pose)
    gap = stance.axes @ times(along(stance.axes, stance.between), splat(1.0) - joint.free_axes)
    excess = gap - capped(gap, joint.projection_distance)
    mover.pose = Transform(mover.pose.position + excess * sense, mover.pose.rotation)
