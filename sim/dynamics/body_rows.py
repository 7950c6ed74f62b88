"""Solves the rows that systems add, such as a vehicle's bump stops."""

from sim.jit import Table, inline, maximum, minimum, subroutine
from sim.maths.scalar import clamp
from sim.maths.vector import Vec3, dot
from sim.state.solver import BodyRow, Mobility, Motion
from sim.state.world import World


@inline
def _relative(row: BodyRow, motion: Motion, other: Motion) -> float:
    turning = dot(motion.angular, row.lever) - dot(other.angular, row.other_lever)
    return dot(motion.linear - other.linear, row.direction) + turning


@inline
def _along(row: BodyRow, motions: Table[Motion]) -> float:
    return _relative(row, motions[row.slot], motions[row.other_slot])


@inline
def _response(mobility: Mobility, direction: Vec3, lever: Vec3) -> Motion:
    return Motion(direction * mobility.inverse_mass, mobility.inverse_inertia @ lever)


@inline
def _nudge(motions: Table[Motion], slot: int, push: Motion, impulse: float) -> None:
    linear, angular = motions[slot]
    motions[slot] = Motion(linear + push.linear * impulse, angular + push.angular * impulse)


@subroutine
def prepare_body_rows(world: World, substeps: int) -> None:
    """Find each row's effective mass, and the speed at which a limit should rebound."""
    solver = world.solver
    for i in range(len(world.body_rows)):
        row = world.body_rows[i]
        row.slot = world.bodies[row.body].slot
        row.other_slot = 0 if row.kind == "load" else world.bodies[row.other].slot
        row.push = _response(solver.mobilities[row.slot], row.direction, row.lever)
        row.other_push = _response(
            solver.mobilities[row.other_slot], -row.direction, -row.other_lever
        )
        mobility = _relative(row, row.push, row.other_push)
        row.mass = 1.0 / mobility if mobility > 0.0 else 0.0
        arrival = _along(row, solver.motions) + _along(row, solver.falls) * substeps - row.speed
        row.bounce_speed = -row.restitution * arrival


@subroutine
def restart_body_rows(world: World, substep: float) -> None:
    """Begin a substep. Nothing is warm started, but loads act now, as gravity does."""
    motions = world.solver.motions
    for i in range(len(world.body_rows)):
        row = world.body_rows[i]
        row.impulse = 0.0
        if row.kind == "load":
            rigid = row.mass * (row.speed - _along(row, motions))
            row.impulse = clamp(rigid, 0.0, row.force * substep)
            _nudge(motions, row.slot, row.push, row.impulse)


@subroutine
def sweep_body_rows(world: World, substep: float, pushing: bool) -> None:
    """Visit each row once.

    A damper is implicit: its impulse is the rigid one times D h / (1 + D h). A limit removes its
    whole error while ``pushing`` and then only stops the body, so it moves it without launching it.
    """
    motions = world.solver.motions
    for i in range(len(world.body_rows)):
        row = world.body_rows[i]
        rigid = row.impulse + row.mass * (row.speed - _along(row, motions))
        if row.kind == "damper":
            impulse = rigid * (row.damping * substep) / (1.0 + row.damping * substep)
        elif row.kind == "load":
            impulse = clamp(rigid, 0.0, row.force * substep)
        else:
            goal = maximum(row.bounce_speed, 0.0)
            if pushing and goal == 0.0:
                goal = -(row.error + _along(row, world.solver.travels)) / substep
                goal = minimum(goal, row.max_push_speed)
            impulse = maximum(rigid + row.mass * goal, 0.0)
        change, row.impulse = impulse - row.impulse, impulse
        _nudge(motions, row.slot, row.push, change)
        if row.other_slot:
            _nudge(motions, row.other_slot, row.other_push, change)
