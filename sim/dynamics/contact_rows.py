"""Sweeps over the contacts, eight at a time. Both solvers are made of these."""

from sim.dynamics.regions import batches_of
from sim.dynamics.schedule import Schedule
from sim.jit import (
    Lanes,
    Packed,
    Table,
    gather,
    inline,
    maximum,
    minimum,
    scatter,
    sqrt,
    subroutine,
    where,
)
from sim.maths.scalar import clamp
from sim.maths.vector import Vec3, dot
from sim.state.solver import Batch, Motion, PointRow, Row, SolverMemory

Pair = tuple[Motion[Lanes], Motion[Lanes]]


@inline
def speed_along(row: Row, direction: Vec3[Lanes], a: Motion[Lanes], b: Motion[Lanes]) -> Lanes:
    """Return how fast the second body leaves the first. Given travels, return how far."""
    return (
        dot(b.linear - a.linear, direction)
        + dot(b.angular, row.lever_b)
        - dot(a.angular, row.lever_a)
    )


@inline
def motions_of(solver: SolverMemory, batch: Batch) -> Pair:
    """Return the motions of a batch's first and second bodies."""
    return gather(solver.motions, batch.slots_a, 0), gather(solver.motions, batch.slots_b, 0)


@inline
def store_motions(solver: SolverMemory, batch: Batch, a: Motion[Lanes], b: Motion[Lanes]) -> None:
    """Write them back."""
    scatter(solver.motions, batch.slots_a, 0, a)
    scatter(solver.motions, batch.slots_b, 0, b)


@inline
def _turn(row: Row, impulse: Lanes, a: Motion[Lanes], b: Motion[Lanes]) -> Pair:
    return (
        Motion(a.linear, a.angular - row.response_a * impulse),
        Motion(b.linear, b.angular + row.response_b * impulse),
    )


@inline
def _shove(batch: Batch, impulse: Vec3[Lanes], a: Motion[Lanes], b: Motion[Lanes]) -> Pair:
    return (
        Motion(a.linear - impulse * batch.inverse_mass_a, a.angular),
        Motion(b.linear + impulse * batch.inverse_mass_b, b.angular),
    )


@inline
def _set_support(
    batch: Batch, row: PointRow, impulse: Lanes, a: Motion[Lanes], b: Motion[Lanes]
) -> Pair:
    """Make ``impulse`` the total of a point's row."""
    change, row.impulse = impulse - row.impulse, impulse
    return push_point(batch, row, change, a, b)


@inline
def push_point(
    batch: Batch, row: PointRow, change: Lanes, a: Motion[Lanes], b: Motion[Lanes]
) -> Pair:
    """Give the bodies an impulse at a point."""
    row.total_impulse += change
    a, b = _turn(row, change, a, b)
    return _shove(batch, batch.normal * change, a, b)


@inline
def _apply_sliding(
    batch: Batch, along: Lanes, across: Lanes, a: Motion[Lanes], b: Motion[Lanes]
) -> Pair:
    a, b = _turn(batch.along, along, a, b)
    a, b = _turn(batch.across, across, a, b)
    return _shove(batch, batch.tangent * along + batch.bitangent * across, a, b)


@subroutine
def warm_start(solver: SolverMemory, motions: Table[Packed[Motion]], nodes: range) -> None:
    """Apply the impulses that the last substep ended with, which are nearly right for this one."""
    for i in batches_of(solver, nodes):
        batch = solver.batches[i]
        a: Motion[Lanes] = gather(motions, batch.slots_a, 0)
        b: Motion[Lanes] = gather(motions, batch.slots_b, 0)
        support = Lanes(0.0)
        for k in range(batch.point_count):
            row = batch.points[k]
            a, b = _turn(row, row.impulse, a, b)
            support += row.impulse
            row.total_impulse += row.impulse
        a, b = _shove(batch, batch.normal * support, a, b)
        a, b = _apply_sliding(batch, batch.along.impulse, batch.across.impulse, a, b)
        a, b = _turn(batch.twist, batch.twist.impulse, a, b)
        scatter(motions, batch.slots_a, 0, a)
        scatter(motions, batch.slots_b, 0, b)


@subroutine
def sweep_contacts(
    solver: SolverMemory, schedule: Schedule, max_push_speed: float, pushing: bool, nodes: range
) -> None:
    """Stop the bodies closing by more than their gap, then sliding, as far as friction allows.

    While ``pushing``, an overlap also drives them apart.
    """
    for i in batches_of(solver, nodes):
        sweep_batch(solver, solver.batches[i], schedule, max_push_speed, pushing)


@inline
def sweep_batch(
    solver: SolverMemory, batch: Batch, schedule: Schedule, max_push_speed: float, pushing: bool
) -> None:
    """Do that for eight patches."""
    moving, fixed = schedule.softness, schedule.fixed_softness
    a, b = motions_of(solver, batch)
    rate, firmness = Lanes(0.0), Lanes(1.0)
    if pushing:
        rate = where(batch.against_fixed > 0.0, fixed.rate, moving.rate)
        firmness = where(batch.against_fixed > 0.0, fixed.firmness, moving.firmness)
    support, twist_support = Lanes(0.0), Lanes(0.0)
    for k in range(batch.point_count):
        # Relaxing goes the other way round, which cancels the lean that an order gives.
        row = batch.points[k if pushing else batch.point_count - 1 - k]
        apart = row.separation > 0.0
        push = maximum(row.separation * rate, -max_push_speed)
        bias = where(apart, row.separation * (1.0 / schedule.substep), push)
        rigid = row.impulse - (speed_along(row, batch.normal, a, b) + bias) * row.mass
        a, b = _set_support(batch, row, maximum(rigid * where(apart, 1.0, firmness), 0.0), a, b)
        support += row.impulse
        twist_support += row.impulse * row.twist_radius
    a, b = _resist_sliding(batch, support * batch.friction, a, b)
    a, b = _resist_twisting(batch.twist, twist_support * batch.friction, a, b)
    store_motions(solver, batch, a, b)


@inline
def _resist_sliding(batch: Batch, limit: Lanes, a: Motion[Lanes], b: Motion[Lanes]) -> Pair:
    """Coulomb friction: the impulse that stops the slip, cut to a circle."""
    along, across = batch.along, batch.across
    new_along = along.impulse - speed_along(along, batch.tangent, a, b) * along.mass
    new_across = across.impulse - speed_along(across, batch.bitangent, a, b) * across.mass
    needed = sqrt(new_along * new_along + new_across * new_across)
    share = minimum(limit / maximum(needed, 1e-15), 1.0)
    new_along, new_across = new_along * share, new_across * share
    a, b = _apply_sliding(batch, new_along - along.impulse, new_across - across.impulse, a, b)
    along.impulse, across.impulse = new_along, new_across
    return a, b


@inline
def _resist_twisting(row: Row, limit: Lanes, a: Motion[Lanes], b: Motion[Lanes]) -> Pair:
    impulse = clamp(row.impulse - dot(b.angular - a.angular, row.lever_a) * row.mass, -limit, limit)
    change, row.impulse = impulse - row.impulse, impulse
    return _turn(row, change, a, b)


@subroutine
def note_impulses(solver: SolverMemory) -> None:
    """Start the momentum from rest."""
    for i in range(len(solver.batches)):
        batch, earlier = solver.batches[i], solver.earlier_impulses[i]
        for k in range(batch.point_count):
            earlier.points[k] = batch.points[k].impulse
        earlier.along, earlier.across = batch.along.impulse, batch.across.impulse
        earlier.twist = batch.twist.impulse


@subroutine
def carry_on(solver: SolverMemory, momentum: float, nodes: range) -> None:
    """Add a share of each impulse's change since the sweep before. A sweep must follow.

    No point may pull, but friction is left for that sweep to cut to its limit.
    """
    for i in batches_of(solver, nodes):
        batch, earlier = solver.batches[i], solver.earlier_impulses[i]
        a, b = motions_of(solver, batch)
        for k in range(batch.point_count):
            row = batch.points[k]
            ahead = row.impulse + (row.impulse - earlier.points[k]) * momentum
            earlier.points[k] = row.impulse
            a, b = _set_support(batch, row, maximum(ahead, 0.0), a, b)
        earlier.along, along = _carry_row_on(batch.along, earlier.along, momentum)
        earlier.across, across = _carry_row_on(batch.across, earlier.across, momentum)
        earlier.twist, twist = _carry_row_on(batch.twist, earlier.twist, momentum)
        a, b = _apply_sliding(batch, along, across, a, b)
        a, b = _turn(batch.twist, twist, a, b)
        store_motions(solver, batch, a, b)


@inline
def _carry_row_on(row: Row, earlier: Lanes, momentum: float) -> tuple[Lanes, Lanes]:
    """Return the impulse that the sweep left, and what has now been added to it."""
    swept = row.impulse
    added = (swept - earlier) * momentum
    row.impulse += added
    return swept, added


@subroutine
def follow_travel(solver: SolverMemory, nodes: range) -> None:
    """Update each separation, to first order, from how far the bodies have moved and turned."""
    for i in batches_of(solver, nodes):
        follow_batch(solver, solver.batches[i])


@inline
def follow_batch(solver: SolverMemory, batch: Batch) -> None:
    """Do that for eight patches."""
    a: Motion[Lanes] = gather(solver.travels, batch.slots_a, 0)
    b: Motion[Lanes] = gather(solver.travels, batch.slots_b, 0)
    for k in range(batch.point_count):
        row = batch.points[k]
        row.separation = row.first_separation + speed_along(row, batch.normal, a, b)
