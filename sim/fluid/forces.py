"""Smoothed particle hydrodynamics: a weakly compressible liquid, in substeps that resolve sound.

A particle's energy is c² e² / 2 for each kg, where c is the speed of sound and e its excess
density, as a share of that at rest. Pressure is minus the gradient of all this, so it keeps
momentum, and a body floats where Archimedes says. There is no tension.
"""

from typing import Any

from sim.fluid.batches import MOST_NEIGHBOURS, neighbours_of, widened
from sim.fluid.smoothing import bell, nearness, steepness_of
from sim.fluid.state import Batch, Fluids, Model, Press, Spot, Wall, Work
from sim.jit import (
    WIDTH,
    Int32,
    Lanes,
    Record,
    Span,
    gather,
    inline,
    maximum,
    minimum,
    prefetch,
    raw_scratch,
    scatter,
    subroutine,
    where,
)
from sim.maths.scalar import clamp
from sim.maths.vector import ZERO, Vec3, cross, dot, flattened, length

FORESIGHT = 0.5  # Density is taken this many substeps ahead, which damps sound and little else.
_TINY = 1e-12
_EASING = 200.0  # The spacings that sound crosses while a change of walls is eased in.
_MOST_EXCESS = 0.25  # Particles that are put on top of each other part no faster than this drives.


class _Distance(Record):
    lanes: Lanes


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
def _weigh_wall(wall: Wall, batch: Batch, model: Model, substep: float) -> None:
    """Set the density and steepness of a lone wall. Nearer than at rest, it gets no steeper."""
    smoothing, parting = model.smoothing, dot(wall.normal, batch.velocity - wall.velocity)
    scale = 1.0 / (smoothing.wall_reach - 0.5 * model.params.spacing)
    ahead = maximum(wall.distance + parting * (FORESIGHT * substep), 0.0)
    depth = maximum(-ahead + smoothing.wall_reach, 0.0) * scale
    curved = minimum(depth, 1.0)
    slope = curved * curved * smoothing.wall_density
    wall.density, wall.steepness = slope * (depth * 3.0 - curved * 2.0), slope * (3.0 * scale)


@inline
def _density_from_walls(work: Work, batch: Batch, model: Model) -> Lanes:
    """Return their part, and set each one's steepness to the gradient of that.

    Walls share their density as far as they face the same way: wall k gives
    d(k)² / Σ cos(j, k) d(j). Thus both sides of a corner count, but a crease in a floor counts
    once, and all between is smooth.
    """
    walls, count, total = batch.walls, batch.wall_count, Lanes(0.0)
    for k in range(count):
        follow_wall(work, batch, walls[k])
        _weigh_wall(walls[k], batch, model, work.leg.substep)
    for k in range(count):
        rivals = Lanes(_TINY)
        for j in range(count):
            rivals += walls[j].density * _likeness(walls[j], walls[k])
        walls[k].share = walls[k].density / rivals
        total += walls[k].density * walls[k].share
    for k in range(count):
        gradient = walls[k].share * 2.0
        for j in range(count):
            gradient -= walls[j].share * walls[j].share * _likeness(walls[j], walls[k])
        walls[k].steepness *= gradient
    return total


@inline
def _likeness(a: Wall, b: Wall) -> Lanes:
    return maximum(dot(a.normal, b.normal), 0.0)


@inline
def _measure(
    position: Vec3[Lanes], others: Span[Any], neighbours: Span[Int32], found: Span[_Distance]
) -> None:
    """Find the distances first, as the processor overlaps more rounds of a shorter loop."""
    for i in range(len(neighbours)):
        found[i].lanes = length(position - widened(others[neighbours[i]].position))


@subroutine
def find_densities(fluids: Fluids, rows: range) -> None:
    """Sum the kernel over each particle's neighbours and walls.

    On rough ground each leg finds other walls. In so stiff a liquid the least jump of density is a
    blow, and would keep it boiling, so the difference is eased in.
    """
    work, model = fluids.work, fluids.models[fluids.work.leg.fluid]
    spots, inverse_radius = work.spots, 1.0 / model.smoothing.radius
    distances = raw_scratch(_Distance, MOST_NEIGHBOURS)
    easing_time = _EASING * model.params.spacing / model.params.sound_speed
    for row in rows:
        batch, neighbours, total = work.batches[row], neighbours_of(work, row), Lanes(0.0)
        position: Vec3[Lanes] = gather(spots, work.lanes, row * WIDTH).position
        prefetch(neighbours_of(work, min(row + 1, rows.stop - 1)))
        _measure(position, spots, neighbours, distances)
        for i in range(len(neighbours)):
            total += bell(nearness(distances[i].lanes, inverse_radius))
        liquid, walls = total * model.smoothing.weight, _density_from_walls(work, batch, model)
        if work.leg.begins:
            fitting = clamp(-liquid + 1.0, 0.0, walls)
            batch.easing = where(batch.wall_density < 0.0, fitting, batch.wall_density) - walls
        batch.easing *= 1.0 / (1.0 + work.leg.substep / easing_time)
        batch.density = liquid + walls + batch.easing
        scatter(work.presses, work.lanes, row * WIDTH, Press(position, _excess_of(batch)))


@subroutine
def end_leg(fluids: Fluids, rows: range) -> None:
    """Note what the walls now give, for the next leg to begin from."""
    work, model = fluids.work, fluids.models[fluids.work.leg.fluid]
    for row in rows:
        batch = work.batches[row]
        batch.wall_density = maximum(_density_from_walls(work, batch, model) + batch.easing, 0.0)


@inline
def _excess_of(batch: Batch) -> Lanes:
    return clamp(batch.density - 1.0, 0.0, _MOST_EXCESS)


@inline
def press(work: Work, model: Model, row: int) -> None:
    """Give a batch a substep of pressure, and of the drag of its walls."""
    batch, neighbours, presses = work.batches[row], neighbours_of(work, row), work.presses
    inverse_radius, push = 1.0 / model.smoothing.radius, widened(ZERO)
    position, excess = gather(presses, work.lanes, row * WIDTH)
    distances = raw_scratch(_Distance, MOST_NEIGHBOURS)
    prefetch(neighbours_of(work, min(row + 1, len(work.batches) - 1)))
    _measure(position, presses, neighbours, distances)
    for i in range(len(neighbours)):
        other, near = presses[neighbours[i]], nearness(distances[i].lanes, inverse_radius)
        apart = position - widened(other.position)
        push += apart * (near * near * (near * (excess + other.excess)))
    gain = work.leg.stiffness * work.leg.substep
    batch.velocity += push * Lanes(steepness_of(model.smoothing) * gain)
    clinging = 2.0 * model.params.viscosity * work.leg.substep / model.params.spacing
    for k in range(batch.wall_count):
        wall = batch.walls[k]
        slip = flattened(batch.velocity - wall.velocity, wall.normal)
        wall.kick = wall.normal * (wall.steepness * excess * gain)
        wall.kick -= slip * clamp(wall.steepness * clinging, 0.0, 0.5)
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
            near = nearness(length(position - widened(other.position)), inverse_radius)
            pull += (widened(other.velocity) - velocity) * (near * near * near)
        work.batches[row].velocity += pull * Lanes(2.0 * steepness_of(smoothing) * spread)
