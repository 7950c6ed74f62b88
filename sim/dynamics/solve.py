"""The solver's loop. ``schedule.py`` makes it either TGS or PGS."""

from sim.dynamics.ball_sweeps import measure_balls, sweep_balls, warm_start_balls
from sim.dynamics.bodies import fall, travel
from sim.dynamics.body_rows import prepare_body_rows, restart_body_rows, sweep_body_rows
from sim.dynamics.by_regions import solve_by_regions, suits_regions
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
from sim.dynamics.regions import over_nodes, region_size
from sim.dynamics.schedule import Schedule, schedule_of
from sim.jit import kernel, resize, share_out, subroutine
from sim.state.world import World

_SETTLING_SWEEPS = 2  # The last ones have no momentum, which would leave light bodies shaking.


@kernel
def solve(world: World) -> None:
    """Find every awake body's travel over the step, and its motion at the end."""
    solver, schedule = world.solver, schedule_of(world.settings.solver, world.dt)
    if schedule.momentum > 0.0:
        resize(solver.earlier_impulses, len(solver.batches))
    prepare_body_rows(world, schedule.substeps)
    build_joint_rows(world)
    measure_balls(solver)
    bounces = any_bounces(solver)
    if suits_regions(world, schedule) and not bounces:
        solve_by_regions(world, schedule)
        return
    slots, region = range(len(world.awake)), region_size(world, solver.regions)
    for _ in range(schedule.substeps):
        share_out(world.crew, fall, (solver,), slots, region)
        over_nodes(world, warm_start, (solver, solver.motions))
        warm_start_balls(solver, schedule.substep)
        warm_start_joints(world, schedule.substep)
        restart_body_rows(world, schedule.substep)
        _sweep(world, schedule, schedule.pushes, True, bounces)
        share_out(world.crew, travel, (solver, schedule.substep), slots, region)
        over_nodes(world, follow_travel, (solver,))
        build_joint_rows(world)
        measure_balls(solver)
        _sweep(world, schedule, schedule.relaxations, False, bounces)
    if bounces:
        bounce(solver)


@subroutine
def _sweep(world: World, schedule: Schedule, count: int, pushing: bool, bounces: bool) -> None:
    solver, max_push_speed = world.solver, world.settings.contacts.max_push_speed
    if count and bounces:
        meet_impacts(solver, schedule.substep, pushing)
    hastened = count - _SETTLING_SWEEPS if schedule.momentum > 0.0 else 0
    if hastened > 1:
        note_impulses(solver)
    for sweep in range(count):
        if 0 < sweep < hastened:
            over_nodes(world, carry_on, (solver, schedule.momentum))
        sweep_balls(solver, schedule, pushing)
        sweep_joints(world, schedule, pushing)
        sweep_body_rows(world, schedule.substep, pushing)
        over_nodes(world, sweep_contacts, (solver, schedule, max_push_speed, pushing))
