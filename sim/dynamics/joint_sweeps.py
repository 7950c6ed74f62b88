"""Sweeps over the joints. Both solvers are made of these."""

from sim.dynamics.joint_rows import rules_of
from sim.dynamics.schedule import Schedule, Softness
from sim.jit import Span, inline, maximum, minimum, scratch, subroutine
from sim.maths.scalar import clamp
from sim.maths.vector import dot
from sim.state.joints import Rule
from sim.state.solver import JointRow, Motion
from sim.state.world import World

Ends = tuple[Motion, Motion, float, float]  # Both motions, then both inverse masses.

_UNRESOLVED = 0.1  # The square of the phase that a spring gains in a substep, at 20 to a period.


@inline
def _speed(row: JointRow, ends: Ends) -> float:
    a, b, _, _ = ends
    return (
        dot(b.linear - a.linear, row.direction)
        + dot(b.angular, row.lever_b)
        - dot(a.angular, row.lever_a)
    )


@inline
def _pushed(rule: Rule, row: JointRow, impulse: float, ends: Ends) -> Ends:
    rule.impulse += impulse
    a, b, inverse_mass_a, inverse_mass_b = ends
    return (
        Motion(
            a.linear - row.direction * (impulse * inverse_mass_a),
            a.angular - row.response_a * impulse,
        ),
        Motion(
            b.linear + row.direction * (impulse * inverse_mass_b),
            b.angular + row.response_b * impulse,
        ),
        inverse_mass_a,
        inverse_mass_b,
    )


@inline
def _load(world: World, a: int, b: int) -> Ends:
    solver = world.solver
    return (
        solver.motions[a],
        solver.motions[b],
        solver.mobilities[a].inverse_mass,
        solver.mobilities[b].inverse_mass,
    )


@subroutine
def warm_start_joints(world: World, substep: float) -> None:
    """Apply the forces that the last substep ended with."""
    for i in range(len(world.solver.single_joints)):
        joint = world.joints[world.solver.single_joints[i]]
        a, b = world.bodies[joint.bodies[0]].slot, world.bodies[joint.bodies[1]].slot
        ends, (rules, rows) = _load(world, a, b), rules_of(world, joint)
        for k in range(len(rules)):
            ends = _pushed(rules[k], rows[k], rules[k].force * substep, ends)
        world.solver.motions[a], world.solver.motions[b], _, _ = ends


@subroutine
def sweep_joints(world: World, schedule: Schedule, pushing: bool) -> None:
    """Visit each joint: its drives, then its limits, then its locks, which have the last word."""
    for i in range(len(world.solver.single_joints)):
        joint = world.joints[world.solver.single_joints[i]]
        a, b = world.bodies[joint.bodies[0]].slot, world.bodies[joint.bodies[1]].slot
        ends, (rules, rows) = _load(world, a, b), rules_of(world, joint)
        for k in range(joint.lock_count, len(rules)):
            rule = rules[k]
            if rule.role != "drive" and rule.stiffness + rule.damping == 0.0:
                force = _hard_limit(rule, rows[k], _speed(rows[k], ends), schedule, pushing)
            elif pushing:  # A spring acts once for each move.
                force = _spring(rule, rows[k], _speed(rows[k], ends), schedule.substep)
            else:
                continue
            ends, rule.force = (
                _pushed(rule, rows[k], (force - rule.force) * schedule.substep, ends),
                force,
            )
        ends = _solve_locks(rules, rows, joint.lock_count, ends, schedule, pushing)
        world.solver.motions[a], world.solver.motions[b], _, _ = ends


@inline
def _one_way(rule: Rule, force: float) -> float:
    return maximum(force, 0.0) if rule.role == "least" else minimum(force, 0.0)


@inline
def _is_slack(rule: Rule, row: JointRow) -> bool:
    return row.error > 0.0 if rule.role == "least" else row.error < 0.0


@inline
def _hard_limit(
    rule: Rule, row: JointRow, speed: float, schedule: Schedule, pushing: bool
) -> float:
    """Return the limit's force. It is always active: while slack, it lets the gap close."""
    rate, firmness = schedule.joint_softness if pushing else Softness(0.0, 1.0)
    if _is_slack(rule, row):
        rate, firmness = 1.0 / schedule.substep, 1.0
    return _one_way(
        rule,
        firmness * (rule.force - (speed + rate * row.error) / (row.mobility * schedule.substep)),
    )


@inline
def _spring(rule: Rule, row: JointRow, speed: float, substep: float) -> float:
    """Return the force -k (e + t h v) - c (v - u), for the speed v that this very force leaves.

    With t = 0 a spring keeps its energy, but only if the substep resolves its swing. With t = 1 it
    is always stable, and damped. So t grows with a drive's stiffness.
    """
    damping = 0.0 if rule.role != "drive" and _is_slack(rule, row) else rule.damping
    haste = rule.stiffness * row.mobility * substep * substep / _UNRESOLVED
    foresight = minimum(haste * haste, 1.0) if rule.role == "drive" else 1.0
    resistance = rule.stiffness * substep * foresight + damping
    free_speed = speed - rule.force * substep * row.mobility
    force = damping * rule.speed - rule.stiffness * row.error - resistance * free_speed
    force /= 1.0 + resistance * substep * row.mobility
    return (
        clamp(force, -rule.max_force, rule.max_force)
        if rule.role == "drive"
        else _one_way(rule, force)
    )


@inline
def _solve_locks(
    rules: Span[Rule],
    rows: Span[JointRow],
    count: int,
    ends: Ends,
    schedule: Schedule,
    pushing: bool,
) -> Ends:
    rate, firmness = schedule.joint_softness if pushing else Softness(0.0, 1.0)
    impulses = scratch(float, 6)
    for k in range(count):
        wanted = -_speed(rows[k], ends) - rate * rows[k].error
        for j in range(k):
            wanted -= rows[k].coupling[j] * impulses[j]
        impulses[k] = wanted
    for k in range(count - 1, -1, -1):
        rigid = impulses[k] / rows[k].mobility
        for j in range(k + 1, count):
            rigid -= rows[j].coupling[k] * impulses[j]
        impulses[k] = rigid
        force = firmness * (rules[k].force + rigid / schedule.substep)
        ends, rules[k].force = (
            _pushed(rules[k], rows[k], (force - rules[k].force) * schedule.substep, ends),
            force,
        )
    return ends
