"""Smoothed particle hydrodynamics: a weakly compressible liquid, in substeps that resolve sound.

A particle's energy is c² e² / 2 for each kg, where c is the speed of sound and e its excess
density, as a share of that at rest. Pressure is minus the gradient of all this, so it keeps
momentum, and a body floats where Archimedes says. There is no tension.
"""

from sim.fluid.batches import neighbours_of, widened
from sim.fluid.smoothing import bell, nearness, steepness_of
from sim.fluid.state import Batch, Fluids, Model, Press, Spot, Wall, Work
from sim.jit import WIDTH, Lanes, gather, inline, maximum, minimum, scatter, subroutine
from sim.maths.scalar import clamp
from sim.maths.vector import ZERO, Vec3, cross, dot, flattened

COURANT = 0.7  # The spacings that sound may cross in a substep.
FORESIGHT = 0.5  # Density is taken this many substeps ahead, which damps sound and little else.
_MOST_EXCESS = 0.25  # Particles that are put on top of each other part no faster than this drives.


@inline
def show_batch(work: Work, row: int) -> None:
    """Let a batch's neighbours see where it is."""
    batch = work.batches[row]
    ahead = batch.position + batch.velocity * Lanes(FORESIGHT * work.leg.substep)
    scatter(work.spots, work.lanes, row * WIDTH, Spot(ahead, batch.velocity))


@subroutine
def show_batches(work: Work, rows: range) -> None:
    """Do that for some batches."""
    for row in rows:
        show_batch(work, row)


@inline
def follow_wall(work: Work, batch: Batch, wall: Wall) -> None:
    """Begin a substep: find a wall's distance and velocity."""
    wall.distance, wall.kick = dot(wall.normal, batch.position) - wall.level, widened(ZERO)
    if batch.has_partners:
        motion, travel = gather(work.sways, wall.partners, 0)
        wall.velocity = motion.linear + cross(motion.angular, wall.arm)
        wall.distance -= dot(wall.normal, travel.linear + cross(travel.angular, wall.arm))


@inline
def _density_from(wall: Wall, batch: Batch, model: Model, substep: float) -> Lanes:
    """Return a wall's part, and set its steepness. Nearer than at rest, that grows no more."""
    smoothing, parting = model.smoothing, dot(wall.normal, batch.velocity - wall.velocity)
    scale = 1.0 / (smoothing.wall_reach - 0.5 * model.params.spacing)
    distance = maximum(wall.distance + parting * (FORESIGHT * substep), 0.0)
    depth = maximum(-distance + smoothing.wall_reach, 0.0) * scale
    curved = minimum(depth, 1.0)
    slope = curved * curved * wall.share * smoothing.wall_density
    wall.steepness = slope * (3.0 * scale)
    return slope * (depth * 3.0 - curved * 2.0)


@subroutine
def find_densities(fluids: Fluids, rows: range) -> None:
    """Sum the kernel over each particle's neighbours and walls."""
    work, model = fluids.work, fluids.models[fluids.work.leg.fluid]
    spots, inverse_radius = work.spots, 1.0 / model.smoothing.radius
    for row in rows:
        batch, neighbours, total = work.batches[row], neighbours_of(work, row), Lanes(0.0)
        position: Vec3[Lanes] = gather(spots, work.lanes, row * WIDTH).position
        for i in range(len(neighbours)):
            total += bell(nearness(position - widened(spots[neighbours[i]].position), inverse_radius))
        batch.density = total * model.smoothing.weight
        for k in range(batch.wall_count):
            follow_wall(work, batch, batch.walls[k])
            batch.density += _density_from(batch.walls[k], batch, model, work.leg.substep)
        scatter(work.presses, work.lanes, row * WIDTH, Press(position, _excess_of(batch)))


@inline
def _excess_of(batch: Batch) -> Lanes:
    return clamp(batch.density - 1.0, 0.0, _MOST_EXCESS)


@inline
def press(work: Work, model: Model, row: int) -> None:
    """Give a batch a substep of pressure, and of the drag of its walls."""
    batch, neighbours, presses = work.batches[row], neighbours_of(work, row), work.presses
    inverse_radius, push = 1.0 / model.smoothing.radius, widened(ZERO)
    position, excess = gather(presses, work.lanes, row * WIDTH)
    for i in range(len(neighbours)):
        other = presses[neighbours[i]]
        apart = position - widened(other.position)
        near = nearness(apart, inverse_radius)
        push += apart * (near * near * (near * (excess + other.excess)))
    gain = work.leg.stiffness * work.leg.substep
    batch.velocity += push * Lanes(steepness_of(model.smoothing) * gain)
    clinging = 2.0 * model.params.viscosity * work.leg.substep / model.params.spacing
    for k in range(batch.wall_count):
        wall = batch.walls[k]
        slip = flattened(batch.velocity - wall.velocity, wall.normal)
        wall.kick = wall.normal * (wall.steepness * excess * gain)
        wall.kick -= slip * minimum(wall.steepness * clinging, 0.5)
        batch.velocity += wall.kick


@subroutine
def smooth_velocities(fluids: Fluids, time: float, rows: range) -> None:
    """Apply viscosity for some time, by Morris's Laplacian; but no more than is stable."""
    work, model = fluids.work, fluids.models[fluids.work.leg.fluid]
    spots, smoothing = work.spots, model.smoothing
    spread = min(model.params.viscosity * time, 1.0 / smoothing.coupling)
    inverse_radius = 1.0 / smoothing.radius
    for row in rows:
        neighbours, pull = neighbours_of(work, row), widened(ZERO)
        position, velocity = gather(spots, work.lanes, row * WIDTH)
        for i in range(len(neighbours)):
            other = spots[neighbours[i]]
            near = nearness(position - widened(other.position), inverse_radius)
            pull += (widened(other.velocity) - velocity) * (near * near * near)
        work.batches[row].velocity += pull * Lanes(2.0 * steepness_of(smoothing) * spread)
