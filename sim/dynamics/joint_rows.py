"""Measures each joint as its bodies now stand, and turns its rules into the solver's rows."""

from typing import NamedTuple

from sim.jit import Span, inline, part_of, sqrt, subroutine
from sim.maths.rotation import Mat3, Quat, Transform, along, axes_of, conjugate, normalised
from sim.maths.trigonometry import atan2, without_whole_turns
from sim.maths.vector import X_AXIS, Y_AXIS, Z_AXIS, ZERO, Vec3, cross, dot, length, times, unit
from sim.state.bodies import Body
from sim.state.joints import JointState, Rule
from sim.state.solver import JointRow, Mobility, Motion
from sim.state.world import World

_TINY = 1e-12


class Stance(NamedTuple):
    """How a joint's two frames stand."""

    axes: Mat3  # Of the first.
    between: Vec3  # From its origin to the second's.
    turn: Quat  # The second's rotation within the first.
    arm_a: Vec3  # From each centre of mass to its frame.
    arm_b: Vec3


@inline
def _moved(body: Body, travel: Motion) -> Transform:
    """Return a body's pose within the step. The series is that of the half angle's tangent."""
    x, y, z = travel.angular * (0.5 + dot(travel.angular, travel.angular) * (1.0 / 24.0))
    return Transform(
        body.pose.position + travel.linear, normalised(Quat(x, y, z, 1.0) * body.pose.rotation)
    )


@inline
def stance_of(joint: JointState, a: Transform, b: Transform) -> Stance:
    """Return how a joint stands when its bodies have these poses."""
    arm_a, arm_b = a.rotation @ joint.frame_a.position, b.rotation @ joint.frame_b.position
    first, second = a.rotation * joint.frame_a.rotation, b.rotation * joint.frame_b.rotation
    return Stance(
        axes_of(first),
        b.position + arm_b - a.position - arm_a,
        conjugate(first) * second,
        arm_a,
        arm_b,
    )


@inline
def rules_of(world: World, joint: JointState) -> tuple[Span[Rule], Span[JointRow]]:
    """Return a joint's rules, and the row of each."""
    first, count = joint.first_rule, joint.rule_count
    return part_of(world.rules, first, count), part_of(world.solver.joint_rows, first, count)


@subroutine
def build_joint_rows(world: World) -> None:
    """Renew the rows of every joint that is solved singly."""
    solver = world.solver
    for i in range(len(world.solver.single_joints)):
        joint = world.joints[world.solver.single_joints[i]]
        a, b = world.bodies[joint.bodies[0]], world.bodies[joint.bodies[1]]
        stance = stance_of(
            joint, _moved(a, solver.travels[a.slot]), _moved(b, solver.travels[b.slot])
        )
        # Along an axis that slides, the first body is pushed where the second now is.
        slid = stance.axes @ times(along(stance.axes, stance.between), joint.free_axes)
        mobility_a, mobility_b = solver.mobilities[a.slot], solver.mobilities[b.slot]
        rules, rows = rules_of(world, joint)
        for k in range(len(rules)):
            row = rows[k]
            _measure(rules[k], stance, slid, row)
            row.response_a = mobility_a.inverse_inertia @ row.lever_a
            row.response_b = mobility_b.inverse_inertia @ row.lever_b
            _factorise(rows, k, min(k, joint.lock_count), mobility_a, mobility_b)
            if k >= joint.lock_count:
                _clear_of_locks(rows, k, joint.lock_count)


@inline
def _measure(rule: Rule, stance: Stance, slid: Vec3, row: JointRow) -> None:
    measure, axes = rule.measure, stance.axes
    if measure == "distance":
        value, row.direction, slid = length(stance.between), unit(stance.between), ZERO
    elif measure == "x" or measure == "y" or measure == "z":
        row.direction = axes.x if measure == "x" else axes.y if measure == "y" else axes.z
        value = dot(stance.between, row.direction)
    else:
        value, axis = angle_of(rule, stance.turn)
        row.direction, row.error = (
            ZERO,
            without_whole_turns(value - rule.level) if rule.role == "drive" else value - rule.level,
        )
        row.lever_a = row.lever_b = axes @ axis
        return
    row.error = value - rule.level
    row.lever_a, row.lever_b = (
        cross(stance.arm_a + slid, row.direction),
        cross(stance.arm_b, row.direction),
    )


@subroutine
def angle_of(rule: Rule, turn: Quat) -> tuple[float, Vec3]:
    """Return an angle, and the vector that gives its rate from a spin in the first frame."""
    if rule.measure == "twist":
        # The angle is 2 atan(x / w), and a spin s changes (v, w) by (w s + s x v, -s . v) / 2.
        x, y, z, w = turn
        size = x * x + w * w + _TINY
        angle = rule.middle + without_whole_turns(2.0 * atan2(x, w) - rule.middle)
        return angle, Vec3(1.0, (w * z + x * y) / size, (x * z - w * y) / size)
    tip = turn @ X_AXIS  # A spin s moves it by s x tip.
    if rule.measure == "cone":
        return atan2(sqrt(tip.y * tip.y + tip.z * tip.z), tip.x), unit(cross(X_AXIS, tip))
    if rule.measure == "circling":
        return 0.0, cross(tip, unit(cross(X_AXIS, tip)))
    sideways = Y_AXIS if rule.measure == "swing_z" else -Z_AXIS
    lean = dot(tip, sideways)
    if rule.role == "lock":  # The sine serves however far the other swing has gone.
        return lean, cross(tip, sideways)
    gradient = (sideways * tip.x - X_AXIS * lean) * (1.0 / (tip.x * tip.x + lean * lean + _TINY))
    return atan2(lean, tip.x), cross(tip, gradient)


@inline
def _coupling(first: JointRow, second: JointRow, a: Mobility, b: Mobility) -> float:
    """Return the speed that a unit impulse along one row gives the other."""
    linear = dot(first.direction, second.direction) * (a.inverse_mass + b.inverse_mass)
    return linear + dot(first.lever_a, second.response_a) + dot(first.lever_b, second.response_b)


@inline
def _factorise(rows: Span[JointRow], k: int, earlier: int, a: Mobility, b: Mobility) -> None:
    """Extend the L D L' factors of the first rows by row ``k``, to solve the locks at once."""
    row = rows[k]
    mobility = _coupling(row, row, a, b)
    for j in range(earlier):
        shared = _coupling(row, rows[j], a, b)
        for m in range(j):
            shared -= row.coupling[m] * rows[j].coupling[m] * rows[m].mobility
        row.coupling[j] = shared / rows[j].mobility
        mobility -= row.coupling[j] * shared
    row.mobility = mobility if mobility > _TINY * _TINY else 1.0 / _TINY  # Such a row does nothing.


@inline
def _clear_of_locks(rows: Span[JointRow], k: int, locks: int) -> None:
    """Add to a limit's or a drive's row what the locks give in answer to it.

    It then moves the bodies only as the joint allows. Otherwise a hinge's motor would feel the
    inertia of a weight about its own centre, not about the hinge, and need many sweeps to turn it.
    """
    row = rows[k]
    for j in range(locks - 1, -1, -1):
        share = row.coupling[j]
        for m in range(j + 1, locks):
            share -= rows[m].coupling[j] * row.coupling[m]
        row.coupling[j], lock = share, rows[j]
        row.direction -= lock.direction * share
        row.lever_a -= lock.lever_a * share
        row.lever_b -= lock.lever_b * share
        row.response_a -= lock.response_a * share
        row.response_b -= lock.response_b * share
