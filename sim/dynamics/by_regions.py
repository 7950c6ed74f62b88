"""The TGS loop for a crowd that has only contacts, which do not all fit the cache.

A region is relaxed and then pushed for the next substep in one visit, so its batches are fetched
once for each substep rather than four times. The contacts between regions therefore relax first,
and set their warm start aside in ``gains``, for each region to add between its two sweeps.
"""

from sim.dynamics.bodies import travel
from sim.dynamics.contact_rows import follow_batch, sweep_batch, warm_start
from sim.dynamics.regions import batches_of, region_size
from sim.dynamics.schedule import Schedule
from sim.jit import inline, share_out, subroutine
from sim.state.fetching import fetch_friction, fetch_points
from sim.state.solver import Motion
from sim.state.world import World


@inline
def suits_regions(world: World, schedule: Schedule) -> bool:
    """Tell whether a step without bounces can take this loop."""
    if len(world.awake_joints) or len(world.body_rows) or not len(world.solver.batches):
        return False
    return world.solver.regions > 1 and schedule.pushes == 1 and schedule.relaxations == 1


@inline
def solve_by_regions(world: World, schedule: Schedule) -> None:
    """Take all the substeps."""
    solver, crew, regions = world.solver, world.crew, world.solver.regions
    slots, size = range(len(world.awake)), region_size(world, regions)
    for substep in range(schedule.substeps + 1):
        relaxes, pushes = substep > 0, substep < schedule.substeps
        share_out(crew, _copy_falls, (world,), range(len(solver.falls) if pushes else 0), size)
        level = 1
        while level < regions:
            share_out(crew, _end_between, (world, schedule, substep), range(level, 2 * level), 1)
            level *= 2
        share_out(crew, _visit, (world, schedule, relaxes, pushes), range(regions, 2 * regions), 1)
        while pushes and level > 1:
            level //= 2
            share_out(crew, _push, (world, schedule), range(level, 2 * level), 1)
        if pushes:
            share_out(crew, travel, (solver, schedule.substep), slots, size)


@subroutine
def _copy_falls(world: World, slots: range) -> None:
    for slot in slots:
        world.solver.gains[slot] = world.solver.falls[slot]


@subroutine
def _end_between(world: World, schedule: Schedule, substep: int, nodes: range) -> None:
    for node in nodes:
        if substep > 0:
            _relax(world, schedule, range(node, node + 1))
        if substep < schedule.substeps:
            warm_start(world.solver, world.solver.gains, range(node, node + 1))


@subroutine
def _visit(world: World, schedule: Schedule, relaxes: bool, pushes: bool, leaves: range) -> None:
    solver, size = world.solver, region_size(world, world.solver.regions)
    for leaf in leaves:
        first, alone = (leaf - solver.regions) * size, range(leaf, leaf + 1)
        if relaxes:
            _relax(world, schedule, alone)
        if pushes:
            for slot in range(first, min(first + size, len(world.awake))):
                motion, gain = solver.motions[slot], solver.gains[slot]
                solver.motions[slot] = Motion(
                    motion.linear + gain.linear, motion.angular + gain.angular
                )
            warm_start(solver, solver.motions, alone)
            _push(world, schedule, alone)


@subroutine
def _push(world: World, schedule: Schedule, nodes: range) -> None:
    solver, rows = world.solver, batches_of(world.solver, nodes)
    for i in rows:
        fetch_friction(solver, i + rows.stop - rows.start)  # The next region's, in good time.
        sweep_batch(
            solver, solver.batches[i], schedule, world.settings.contacts.max_push_speed, True
        )


@subroutine
def _relax(world: World, schedule: Schedule, nodes: range) -> None:
    solver = world.solver
    for i in batches_of(solver, nodes):
        fetch_points(solver, i + 1)
        follow_batch(solver, solver.batches[i])
        sweep_batch(solver, solver.batches[i], schedule, 0.0, False)
