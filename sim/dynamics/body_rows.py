"""Solves the rows that systems add between a body and the fixed world."""

from sim.jit import inline, maximum, subroutine
from sim.maths.vector import dot
from sim.state.solver import BodyRow, Motion
from sim.state.world import World


@inline
def _along(row: BodyRow, motion: Motion) -> float:
    return dot(motion.linear, row.direction) + dot(motion.angular, row.lever)


@subroutine
def prepare_body_rows(world: World) -> None:
    """Find each row's effective mass, and the speed at which a limit should rebound."""
    for i in range(len(world.body_rows)):
        row = world.body_rows[i]
        row.slot = world.bodies[row.body].slot
        mobility = world.solver.mobilities[row.slot]
        row.push = Motion(
            row.direction * mobility.inverse_mass, mobility.inverse_inertia @ row.lever
        )
        row.mass = 1.0 / _along(row, row.push) if row.slot else 0.0
        row.bounce_speed = -row.restitution * _along(row, world.solver.motions[row.slot])


@subroutine
def restart_body_rows(world: World) -> None:
    """Begin a substep. These rows are not warm started."""
    for i in range(len(world.body_rows)):
        world.body_rows[i].impulse = 0.0


@subroutine
def sweep_body_rows(world: World, substep: float, pushing: bool) -> None:
    """Visit each row once.

    A damper is implicit: its impulse is the rigid one times D h / (1 + D h). A limit removes its
    whole error while ``pushing`` and then only stops the body, so it moves it without launching it.
    """
    motions = world.solver.motions
    for i in range(len(world.body_rows)):
        row = world.body_rows[i]
        motion = motions[row.slot]
        stopping = row.impulse - row.mass * _along(row, motion)
        if row.kind == "damper":
            rigid = stopping + row.mass * row.surface_speed
            impulse = rigid * (row.damping * substep) / (1.0 + row.damping * substep)
        else:
            goal = maximum(row.bounce_speed, 0.0)
            if pushing and goal == 0.0:
                goal = -(row.error + _along(row, world.solver.travels[row.slot])) / substep
            impulse = maximum(stopping + row.mass * goal, 0.0)
        change, row.impulse = impulse - row.impulse, impulse
        motions[row.slot] = Motion(
            motion.linear + row.push.linear * change, motion.angular + row.push.angular * change
        )
