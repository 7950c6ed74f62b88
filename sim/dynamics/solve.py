"""The solver's loop. ``schedule.py`` makes it either TGS or PGS."""

from sim.dynamics.body_rows import prepare_body_rows, restart_body_rows, sweep_body_rows
from sim.dynamics.contact_rows import (
    carry_on,
    follow_travel,
    note_impulses,
    sweep_contacts,
    warm_start,
)
from sim.dynamics.impacts import any_bounces, bounce, meet_impacts
from sim.dynamics.joint_rows import build_joint_rows
from sim.dynamics.joint_sweeps import sweep_joints, warm_start_joints
from sim.dynamics.schedule import Schedule, schedule_of
from sim.jit import inline, kernel, resize, subroutine
from sim.state.solver import Motion, SolverMemory
from sim.state.world import World

_SETTLING_SWEEPS = 2  # The last ones have no momentum, which would leave light bodies shaking.


@kernel
def solve(world: World) -> None:
    """Find every awake body's travel over the step, and its motion at the end."""
    schedule = schedule_of(world.settings.solver, world.dt)
    if schedule.momentum > 0.0:
        resize(world.solver.earlier_impulses, len(world.solver.batches))
    prepare_body_rows(world, schedule.substeps)
    build_joint_rows(world)
    bounces = any_bounces(world.solver)
    for _ in range(schedule.substeps):
        _fall(world.solver)
        warm_start(world.solver)
        warm_start_joints(world, schedule.substep)
        restart_body_rows(world, schedule.substep)
        _sweep(world, schedule, schedule.pushes, True, bounces)
        _travel(world.solver, schedule.substep)
        follow_travel(world.solver)
        build_joint_rows(world)
        _sweep(world, schedule, schedule.relaxations, False, bounces)
    if bounces:
        bounce(world.solver)


@subroutine
def _sweep(world: World, schedule: Schedule, count: int, pushing: bool, bounces: bool) -> None:
    if count and bounces:
        meet_impacts(world.solver, schedule.substep, pushing)
    hastened = count - _SETTLING_SWEEPS if schedule.momentum > 0.0 else 0
    if hastened > 1:
        note_impulses(world.solver)
    for sweep in range(count):
        if 0 < sweep < hastened:
            carry_on(world.solver, schedule.momentum)
        sweep_joints(world, schedule, pushing)
        sweep_body_rows(world, schedule.substep, pushing)
        sweep_contacts(world.solver, schedule, world.settings.contacts.max_push_speed, pushing)


@inline
def _fall(solver: SolverMemory) -> None:
    motions, falls = solver.motions, solver.falls
    for slot in range(1, len(motions)):
        motion, fall = motions[slot], falls[slot]
        motions[slot] = Motion(motion.linear + fall.linear, motion.angular + fall.angular)


@inline
def _travel(solver: SolverMemory, substep: float) -> None:
    motions, travels = solver.motions, solver.travels
    for slot in range(1, len(motions)):
        motion, travel = motions[slot], travels[slot]
        travels[slot] = Motion(
            travel.linear + motion.linear * substep, travel.angular + motion.angular * substep
        )
