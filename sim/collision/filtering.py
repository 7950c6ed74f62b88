"""Which shapes may meet at all."""

from sim.jit import inline, subroutine
from sim.state.bodies import Collider
from sim.state.joints import JointState
from sim.state.world import World


@inline
def next_joint(joint: JointState, body: int) -> int:
    """Return the joint that follows this one in a body's list, or 0."""
    return joint.next[0 if joint.bodies[0] == body else 1]


@inline
def other_body(joint: JointState, body: int) -> int:
    """Return the body at the other end of a joint."""
    return joint.bodies[0] + joint.bodies[1] - body


@subroutine
def may_meet(world: World, a: Collider, b: Collider) -> bool:
    """Apply groups and masks, and skip the two ends of a joint unless it lets them collide.

    A contact needs a dynamic body, and a trigger one that is not static.
    """
    if a.body == b.body or not (a.group & b.mask and b.group & a.mask) or (a.trigger and b.trigger):
        return False
    motion_a, motion_b = world.bodies[a.body].motion, world.bodies[b.body].motion
    if a.trigger or b.trigger:
        if motion_a == "static" and motion_b == "static":
            return False
    elif motion_a != "dynamic" and motion_b != "dynamic":
        return False
    row = world.bodies[a.body].first_joint if world.bodies[b.body].first_joint else 0
    while row:
        joint = world.joints[row]
        if other_body(joint, a.body) == b.body and not (joint.collide or joint.broken):
            return False
        row = next_joint(joint, a.body)
    return True
