"""Sweeps over the free ball joints, eight at a time, as ``joint_sweeps`` does over three locks.

An impulse p on the second body parts the two anchors at the speed K p, where
K = 1/ma + 1/mb - [ra] Ia' [ra] - [rb] Ib' [rb], with [r] a cross product and I' an inverse inertia.
"""

from sim.dynamics.schedule import Schedule, Softness
from sim.jit import Lanes, gather, inline, scatter, subroutine, where
from sim.maths.rotation import Symmetric
from sim.maths.vector import Vec3, cross, dot, splat, times
from sim.state.solver import BallBatch, Mobility, Motion, SolverMemory


@inline
def _tangent(travel: Motion[Lanes]) -> Vec3[Lanes]:
    """Return a turn's axis times the tangent of its half angle, by the series."""
    return travel.angular * (dot(travel.angular, travel.angular) * (1.0 / 24.0) + 0.5)


@inline
def _shift(tangent: Vec3[Lanes], v: Vec3[Lanes]) -> Vec3[Lanes]:
    """Return what such a turn adds to a vector."""
    across = cross(tangent, v)
    return (across + cross(tangent, across)) * (Lanes(2.0) / (dot(tangent, tangent) + 1.0))


@inline
def _yielding(body: Mobility[Lanes], arm: Vec3[Lanes]) -> Symmetric[Lanes]:
    """Return one body's part of K."""
    (x, y, z), zero = arm, Lanes(0.0)
    lever_x, lever_y, lever_z = Vec3(zero, z, -y), Vec3(-z, zero, x), Vec3(y, -x, zero)
    inertia = body.inverse_inertia
    turn_x, turn_y, turn_z = inertia @ lever_x, inertia @ lever_y, inertia @ lever_z
    diagonal = Vec3(dot(lever_x, turn_x), dot(lever_y, turn_y), dot(lever_z, turn_z))
    mixed = Vec3(dot(lever_y, turn_z), dot(lever_z, turn_x), dot(lever_x, turn_y))
    return Symmetric(diagonal + splat(body.inverse_mass), mixed)


@inline
def _inverse(value: Lanes) -> Lanes:
    return where(value > 0.0, Lanes(1.0) / value, 0.0)  # Spare lanes have no mobility.


@subroutine
def measure_balls(solver: SolverMemory) -> None:
    """Follow the bodies' travel, and factorise K as L D L'. A force turns with the first body."""
    for i in range(len(solver.ball_batches)):
        batch = solver.ball_batches[i]
        a: Motion[Lanes] = gather(solver.travels, batch.slots_a, 0)
        b: Motion[Lanes] = gather(solver.travels, batch.slots_b, 0)
        start, tangent = batch.start, _tangent(a)
        shift_a, shift_b = _shift(tangent, start.arm_a), _shift(_tangent(b), start.arm_b)
        batch.arm_a, batch.arm_b = start.arm_a + shift_a, start.arm_b + shift_b
        batch.error = start.error + (b.linear - a.linear) + (shift_b - shift_a)
        force = force_at_start(batch)
        batch.tangent, batch.force = tangent, force + _shift(tangent, force)

        first, second = _yielding(batch.a, batch.arm_a), _yielding(batch.b, batch.arm_b)
        (xx, yy, zz), (yz, zx, xy) = first.diagonal + second.diagonal, first.mixed + second.mixed
        mass_x = _inverse(xx)
        y_on_x, z_on_x = xy * mass_x, zx * mass_x
        mass_y, shared = _inverse(yy - y_on_x * xy), yz - z_on_x * xy
        z_on_y = shared * mass_y
        batch.masses = Vec3(mass_x, mass_y, _inverse(zz - z_on_x * zx - z_on_y * shared))
        batch.couplings = Vec3(z_on_y, z_on_x, y_on_x)


@inline
def force_at_start(batch: BallBatch) -> Vec3[Lanes]:
    """Return the force, turned back with the first body to where that began the step."""
    return batch.force + _shift(-batch.tangent, batch.force)


@inline
def _push(
    solver: SolverMemory, batch: BallBatch, impulse: Vec3[Lanes], a: Motion[Lanes], b: Motion[Lanes]
) -> None:
    batch.impulse += impulse
    spin_a = a.angular - batch.a.inverse_inertia @ cross(batch.arm_a, impulse)
    spin_b = b.angular + batch.b.inverse_inertia @ cross(batch.arm_b, impulse)
    a = Motion(a.linear - impulse * batch.a.inverse_mass, spin_a)
    b = Motion(b.linear + impulse * batch.b.inverse_mass, spin_b)
    scatter(solver.motions, batch.slots_a, 0, a)
    scatter(solver.motions, batch.slots_b, 0, b)


@subroutine
def warm_start_balls(solver: SolverMemory, substep: float) -> None:
    """Apply the forces that the last substep ended with."""
    for i in range(len(solver.ball_batches)):
        batch = solver.ball_batches[i]
        a, b = gather(solver.motions, batch.slots_a, 0), gather(solver.motions, batch.slots_b, 0)
        _push(solver, batch, batch.force * Lanes(substep), a, b)


@subroutine
def sweep_balls(solver: SolverMemory, schedule: Schedule, pushing: bool) -> None:
    """Stop the anchors parting. While ``pushing``, a gap also draws them together."""
    rate, firmness = schedule.joint_softness if pushing else Softness(0.0, 1.0)
    for i in range(len(solver.ball_batches)):
        batch = solver.ball_batches[i]
        a: Motion[Lanes] = gather(solver.motions, batch.slots_a, 0)
        b: Motion[Lanes] = gather(solver.motions, batch.slots_b, 0)
        parting = (
            b.linear - a.linear + cross(b.angular, batch.arm_b) - cross(a.angular, batch.arm_a)
        )
        rigid = _impulse_for(batch, -parting - batch.error * Lanes(rate))
        change = rigid * Lanes(firmness) - batch.force * Lanes((1.0 - firmness) * schedule.substep)
        batch.force += change * Lanes(1.0 / schedule.substep)
        _push(solver, batch, change, a, b)


@inline
def _impulse_for(batch: BallBatch, speed: Vec3[Lanes]) -> Vec3[Lanes]:
    (z_on_y, z_on_x, y_on_x), (x, y, z) = batch.couplings, speed
    y -= y_on_x * x
    x, y, z = times(Vec3(x, y, z - z_on_x * x - z_on_y * y), batch.masses)
    y -= z_on_y * z
    return Vec3(x - y_on_x * y - z_on_x * z, y, z)
