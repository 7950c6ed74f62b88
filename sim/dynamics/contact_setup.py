"""Turns the contact patches into the solver's rows, and stores their forces afterwards."""

from sim.dynamics.contact_rows import speed_along
from sim.dynamics.schedule import schedule_of
from sim.jit import (
    WIDTH,
    Lanes,
    clear,
    gather,
    inline,
    kernel,
    maximum,
    minimum,
    part_of,
    prefetch,
    scatter,
    share_out,
    sqrt,
    subroutine,
    where,
)
from sim.maths.vector import Vec3, cross, dot, flattened, length, splat
from sim.state.contacts import MAX_POINTS, Grip, Patch, Point
from sim.state.solver import Batch, Mobility, Motion, Row
from sim.state.world import World

_TINY = 1e-30  # Keeps the empty lanes of a batch from dividing by zero.
_CENTRE_FALLOFF = 10.0  # How quickly a point that is not yet touching loses its say in the centre.
_GRAIN = 16


@kernel
def prepare_contacts(world: World) -> None:
    """Fill in every batch, starting each row from its force at the end of the last step."""
    share_out(world.crew, _prepare, (world,), range(len(world.solver.batches)), _GRAIN)


@subroutine
def _prepare(world: World, rows: range) -> None:
    substep = schedule_of(world.settings.solver, world.dt).substep
    for i in rows:
        _fetch_after(world, i)
        batch = world.solver.batches[i]
        patch: Patch[Lanes] = gather(world.patches, batch.pairs, 0)
        a: Mobility[Lanes] = gather(world.solver.mobilities, batch.slots_a, 0)
        b: Mobility[Lanes] = gather(world.solver.mobilities, batch.slots_b, 0)
        batch.inverse_mass_a, batch.inverse_mass_b = a.inverse_mass, b.inverse_mass
        batch.against_fixed = where(b.inverse_mass > 0.0, 0.0, 1.0)
        batch.normal = patch.normal
        centre = _centre_of(world, batch, patch)
        _prepare_points(world, batch, patch, a, b, centre, substep)
        _prepare_friction(world, batch, patch, a, b, centre, substep)
        if batch.bounces:
            _prepare_bounces(world, batch, patch.restitution, substep)


@kernel
def store_contacts(world: World) -> None:
    """Keep forces rather than impulses, so that they outlast a change of step or of solver."""
    share_out(world.crew, _store, (world,), range(len(world.solver.batches)), _GRAIN)
    clear(world.grips, 0)  # Spare lanes have written to the rows that they read as empty.
    for k in range(MAX_POINTS):
        clear(world.points, k)


@inline
def _fetch_after(world: World, row: int) -> None:
    prefetch(part_of(world.solver.batches, min(row + 3, len(world.solver.batches) - 1), 1), 3)
    batch = world.solver.batches[min(row + 1, len(world.solver.batches) - 1)]
    for lane in range(WIDTH):
        prefetch(part_of(world.patches, batch.pairs[lane], 1))
        prefetch(part_of(world.grips, batch.pairs[lane], 1))
        prefetch(part_of(world.points, batch.first_points[lane], batch.point_count))


@subroutine
def _store(world: World, rows: range) -> None:
    per_substep = 1.0 / schedule_of(world.settings.solver, world.dt).substep
    for i in rows:
        batch = world.solver.batches[i]
        sliding = batch.tangent * batch.along.impulse + batch.bitangent * batch.across.impulse
        grip = Grip(sliding * Lanes(per_substep), batch.twist.impulse * per_substep)
        scatter(world.grips, batch.pairs, 0, grip)
        for k in range(batch.point_count):
            row = batch.points[k]
            point: Point[Lanes] = gather(world.points, batch.first_points, k)
            force, mean_force = row.impulse * per_substep, row.total_impulse * (1.0 / world.dt)
            scatter(
                world.points,
                batch.first_points,
                k,
                Point(point.arm, row.separation, force, mean_force),
            )


@inline
def _set_levers(
    row: Row, lever_a: Vec3[Lanes], lever_b: Vec3[Lanes], a: Mobility[Lanes], b: Mobility[Lanes]
) -> Lanes:
    """Return how much speed a unit impulse gives the row by turning the two bodies."""
    row.lever_a, row.response_a = lever_a, a.inverse_inertia @ lever_a
    row.lever_b, row.response_b = lever_b, b.inverse_inertia @ lever_b
    return dot(lever_a, row.response_a) + dot(lever_b, row.response_b)


@inline
def _inverse(value: Lanes) -> Lanes:
    return where(value > _TINY, Lanes(1.0) / maximum(value, _TINY), 0.0)


@inline
def _centre_of(world: World, batch: Batch, patch: Patch[Lanes]) -> Vec3[Lanes]:
    """Return the arm at which friction acts: the middle of the points that touch."""
    falloff = _CENTRE_FALLOFF / world.settings.contacts.tolerance
    total, weights = splat(Lanes(0.0)), Lanes(0.0)
    for k in range(batch.point_count):
        point: Point[Lanes] = gather(world.points, batch.first_points, k)
        remoteness = maximum(point.separation, 0.0) * falloff + 1.0
        weight = where(patch.point_count > float(k), _inverse(remoteness * remoteness), 0.0)
        total, weights = total + point.arm * weight, weights + weight
    return total * _inverse(weights)


@inline
def _prepare_points(
    world: World,
    batch: Batch,
    patch: Patch[Lanes],
    a: Mobility[Lanes],
    b: Mobility[Lanes],
    centre: Vec3[Lanes],
    substep: float,
) -> None:
    for k in range(batch.point_count):
        row = batch.points[k]
        point: Point[Lanes] = gather(world.points, batch.first_points, k)
        lever_a, lever_b = (
            cross(point.arm, patch.normal),
            cross(point.arm + patch.offset, patch.normal),
        )
        mobility = a.inverse_mass + b.inverse_mass + _set_levers(row, lever_a, lever_b, a, b)
        row.mass = where(patch.point_count > float(k), _inverse(mobility), 0.0)
        row.impulse, row.total_impulse = point.force * substep, Lanes(0.0)
        row.separation = row.first_separation = point.separation
        row.twist_radius = length(flattened(point.arm - centre, patch.normal))


@inline
def _prepare_friction(
    world: World,
    batch: Batch,
    patch: Patch[Lanes],
    a: Mobility[Lanes],
    b: Mobility[Lanes],
    arm_a: Vec3[Lanes],
    substep: float,
) -> None:
    x, y, z = normal = patch.normal
    leans_on_x = x * x > 0.5
    sideways = Vec3(where(leans_on_x, y, 0.0), where(leans_on_x, -x, z), where(leans_on_x, 0.0, -y))
    tangent = batch.tangent = sideways * _inverse(length(sideways))
    bitangent = batch.bitangent = cross(normal, tangent)
    along, across, arm_b = batch.along, batch.across, arm_a + patch.offset

    # Both directions share the mass of the more mobile one. With a mass each, sliding friction
    # would settle in a direction other than against the slip.
    turning_along = _set_levers(along, cross(arm_a, tangent), cross(arm_b, tangent), a, b)
    turning_across = _set_levers(across, cross(arm_a, bitangent), cross(arm_b, bitangent), a, b)
    coupling = dot(along.lever_a, across.response_a) + dot(along.lever_b, across.response_b)
    turning = maximum(turning_along, turning_across) + maximum(coupling, -coupling)
    along.mass = across.mass = _inverse(a.inverse_mass + b.inverse_mass + turning)
    batch.twist.mass = _inverse(_set_levers(batch.twist, normal, normal, a, b))

    grip: Grip[Lanes] = gather(world.grips, batch.pairs, 0)
    along.impulse = dot(grip.force, tangent) * substep
    across.impulse = dot(grip.force, bitangent) * substep
    batch.twist.impulse = grip.torque * substep

    motion_a: Motion[Lanes] = gather(world.solver.motions, batch.slots_a, 0)
    motion_b: Motion[Lanes] = gather(world.solver.motions, batch.slots_b, 0)
    slip_along = speed_along(along, tangent, motion_a, motion_b)
    slip_across = speed_along(across, bitangent, motion_a, motion_b)
    slip = sqrt(slip_along * slip_along + slip_across * slip_across)
    sliding = slip > world.settings.contacts.slip_threshold
    batch.friction = where(sliding, patch.dynamic_friction, patch.static_friction)


@subroutine
def _prepare_bounces(world: World, batch: Batch, restitution: Lanes, substep: float) -> None:
    """Find each point's speed at impact, which includes what it gains falling across the gap."""
    a: Motion[Lanes] = gather(world.solver.motions, batch.slots_a, 0)
    b: Motion[Lanes] = gather(world.solver.motions, batch.slots_b, 0)
    fall_a: Motion[Lanes] = gather(world.solver.falls, batch.slots_a, 0)
    fall_b: Motion[Lanes] = gather(world.solver.falls, batch.slots_b, 0)
    batch.bounces = False
    for k in range(batch.point_count):
        row = batch.points[k]
        closing = -minimum(speed_along(row, batch.normal, a, b), 0.0)
        pull = speed_along(row, batch.normal, fall_a, fall_b) * (-1.0 / substep)
        gained = pull * maximum(row.separation, 0.0) * 2.0
        impact = sqrt(maximum(closing * closing + gained, 0.0))
        row.bounce_speed = where(
            closing > world.settings.contacts.bounce_threshold, impact * restitution, 0.0
        )
        row.bounce_speed = where(row.mass > 0.0, row.bounce_speed, 0.0)
        for lane in range(WIDTH):
            batch.bounces |= row.bounce_speed[lane] > 0.0
