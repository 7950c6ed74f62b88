"""Impacts that bounce. Each bounce magnifies a tilt, so a patch's points are solved together."""

from sim.dynamics.contact_rows import Pair, motions_of, push_point, speed_along, store_motions
from sim.jit import Lanes, Span, inline, maximum, minimum, scratch, subroutine, where
from sim.maths.vector import dot, splat
from sim.state.contacts import MAX_POINTS
from sim.state.solver import Batch, Motion, SolverMemory

_SWEEPS = 8
_HAIR = 1e-12  # m. Any gap makes a contact rigid.
_FAR = 1e15  # As a speed of closing to stay below, it leaves a point out.


@inline
def any_bounces(solver: SolverMemory) -> bool:
    """Tell whether this step has an impact that will bounce."""
    found = False
    for i in range(len(solver.batches)):
        found |= solver.batches[i].bounces
    return found


@subroutine
def meet_impacts(solver: SolverMemory, substep: float, pushing: bool) -> None:
    """Stop the points that will bounce, which leaves the sweep that follows nothing to tilt."""
    for i in range(len(solver.batches)):
        batch = solver.batches[i]
        if not batch.bounces:
            continue
        goals, impulses = scratch(Lanes, MAX_POINTS), scratch(Lanes, MAX_POINTS)
        for k in range(batch.point_count):
            row = batch.points[k]
            gap, bounces = maximum(row.separation, _HAIR), row.bounce_speed > 0.0
            goals[k] = where(bounces, gap * (-1.0 / substep), -_FAR)
            impulses[k] = where(bounces, row.impulse, 0.0)
            row.impulse -= impulses[k]
            if pushing:
                row.separation = where(bounces, gap, row.separation)
        _reach(solver, batch, goals, impulses)
        for k in range(batch.point_count):
            batch.points[k].impulse += impulses[k]


@subroutine
def bounce(solver: SolverMemory) -> None:
    """Send apart, at their bounce speed, the points that took an impact in this step."""
    for i in range(len(solver.batches)):
        batch = solver.batches[i]
        if not batch.bounces:
            continue
        goals, impulses = scratch(Lanes, MAX_POINTS), scratch(Lanes, MAX_POINTS)
        for k in range(batch.point_count):
            row = batch.points[k]
            struck = minimum(row.bounce_speed, row.total_impulse) > 0.0
            goals[k], impulses[k] = where(struck, row.bounce_speed, -_FAR), Lanes(0.0)
        _reach(solver, batch, goals, impulses)


@subroutine
def _reach(solver: SolverMemory, batch: Batch, goals: Span[Lanes], impulses: Span[Lanes]) -> None:
    """Change the impulses, of which none may pull, until each point parts at its goal or faster."""
    a, b = motions_of(solver, batch)
    for _ in range(1 if batch.point_count == 1 else _SWEEPS):
        a, b = _push_evenly(batch, goals, impulses, a, b)
        for k in range(batch.point_count):
            row = batch.points[k]
            lacking = goals[k] - speed_along(row, batch.normal, a, b)
            change = maximum(lacking * row.mass, -impulses[k])
            impulses[k] += change
            a, b = push_point(batch, row, change, a, b)
    store_motions(solver, batch, a, b)


@inline
def _push_evenly(
    batch: Batch, goals: Span[Lanes], impulses: Span[Lanes], a: Motion[Lanes], b: Motion[Lanes]
) -> Pair:
    """Give one impulse to all the points that need any. For a flat landing, that is the answer."""
    shares, count, lacking, least = scratch(Lanes, MAX_POINTS), Lanes(0.0), Lanes(0.0), Lanes(_FAR)
    lever_a = lever_b = response_a = response_b = splat(Lanes(0.0))
    for k in range(batch.point_count):
        row = batch.points[k]
        lacks = goals[k] - speed_along(row, batch.normal, a, b)
        needed = maximum(lacks, impulses[k]) > 0.0
        share = shares[k] = where(needed, 1.0, 0.0)
        count, lacking = count + share, lacking + lacks * share
        least = minimum(least, where(needed, impulses[k], _FAR))
        lever_a, response_a = lever_a + row.lever_a * share, response_a + row.response_a * share
        lever_b, response_b = lever_b + row.lever_b * share, response_b + row.response_b * share
    mobility = (batch.inverse_mass_a + batch.inverse_mass_b) * count * count
    mobility += dot(lever_a, response_a) + dot(lever_b, response_b)
    change = maximum(lacking / maximum(mobility, 1e-30), -least)
    for k in range(batch.point_count):
        impulses[k] += change * shares[k]
        a, b = push_point(batch, batch.points[k], change * shares[k], a, b)
    return a, b
