"""Sorts a fluid's particles into batches of eight, and lists the neighbours of each batch.

Space is cut into rows along x, as thick as a particle can see, and a batch is a short piece of one.
Its particles share most of their neighbours, so it has one list, and meets each on all its lanes.
"""

import math

from sim.fluid.state import Fluids, Leg, Model, Sorted, Spot, Work
from sim.jit import (
    WIDTH,
    Int32,
    Lanes,
    Span,
    Table,
    bits_of,
    gather,
    inline,
    part_of,
    resize,
    scratch,
    subroutine,
    with_lane,
)
from sim.maths.scalar import clamp
from sim.maths.vector import ZERO, Vec3, dot, lower, splat, upper

_SKIN = 0.1  # In spacings; how far beyond the kernel radius neighbours are listed.
_SLICES = 4  # Along x, cells are this many times thinner.
_LONGEST_BATCH = 3 * _SLICES
_FURTHEST = 2.0**17  # In cells. Keys must fit an integer.
_NOWHERE = 1e12  # Where spare lanes are.
_DIGIT = 11
_DIGITS = 1 << _DIGIT
MOST_NEIGHBOURS = 1040  # Of a batch, which at rest has about 100.


@inline
def _range_of(model: Model) -> float:
    return model.smoothing.radius + _SKIN * model.params.spacing


@inline
def widened(vector: Vec3) -> Vec3[Lanes]:
    """Return a vector in every lane."""
    return Vec3(Lanes(vector.x), Lanes(vector.y), Lanes(vector.z))


@inline
def in_lane(vectors: Vec3[Lanes], lane: int) -> Vec3:
    """Return one of eight vectors."""
    return Vec3(vectors.x[lane], vectors.y[lane], vectors.z[lane])


@inline
def neighbours_of(work: Work, row: int) -> Span[Int32]:
    """Return the slots near a batch, its own among them."""
    return part_of(work.neighbours, row * MOST_NEIGHBOURS, work.batches[row].neighbour_count)


@subroutine
def load_batches(fluids: Fluids) -> None:
    """Lay out the particles of the leg's fluid. Spray needs no sorting."""
    work, leg = fluids.work, fluids.work.leg
    model, count = fluids.models[leg.fluid], fluids.tallies[leg.fluid].particles
    resize(work.order, count)
    resize(work.slots, count)
    for i in range(count):
        work.order[i] = Sorted(0, model.first + i)
    leg.origin = work.particles[model.first + count // 2].position
    if model.params.kind == "liquid":
        _sort(work, _give_keys(work, 1.0 / _range_of(model)))
        leg.origin = work.particles[work.order[count // 2].particle].position
    batches, first = 0, 0
    for i in range(count):
        if (
            not i
            or i - first == WIDTH
            or work.order[i].key - work.order[first].key > _LONGEST_BATCH
        ):
            batches, first = batches + 1, i
        work.slots[i] = (batches - 1) * WIDTH + i - first
    resize(work.batches, batches)
    resize(work.spots, batches * WIDTH)
    resize(work.presses, batches * WIDTH)
    resize(work.neighbours, batches * MOST_NEIGHBOURS if model.params.kind == "liquid" else 0)
    _fill_batches(work)


@inline
def _cell_of(leg: Leg, position: Vec3, scale: float) -> Vec3:
    x, y, z = position * scale
    middle = leg.origin * scale
    return Vec3(
        _SLICES * clamp(x, middle.x - _FURTHEST, middle.x + _FURTHEST),
        clamp(y, middle.y - _FURTHEST, middle.y + _FURTHEST),
        clamp(z, middle.z - _FURTHEST, middle.z + _FURTHEST),
    )


@subroutine
def _give_keys(work: Work, scale: float) -> int:
    """Count the cells along x, then y, then z, with empty ones between. Return their number."""
    leg, order, low, high = work.leg, work.order, splat(math.inf), splat(-math.inf)
    for i in range(len(order)):
        cell = _cell_of(leg, work.particles[order[i].particle].position, scale)
        low, high = lower(low, cell), upper(high, cell)
    leg.row_keys = int(high.x - low.x) + 2 * _LONGEST_BATCH
    leg.layer_keys = leg.row_keys * (int(high.y - low.y) + 2)
    for i in range(len(order)):
        particle = order[i].particle
        x, y, z = _cell_of(leg, work.particles[particle].position, scale) - low
        order[i] = Sorted(int(x) + int(y) * leg.row_keys + int(z) * leg.layer_keys, particle)
    return leg.layer_keys * (int(high.z - low.z) + 1)


@subroutine
def _sort(work: Work, keys: int) -> None:
    """Sort by radix, two digits at a time so as to end in the same table."""
    resize(work.spare_order, len(work.order))
    shift = 0
    while shift < 63 and keys >> shift:
        _sort_by_digit(work.order, work.spare_order, shift)
        _sort_by_digit(work.spare_order, work.order, shift + _DIGIT)
        shift += 2 * _DIGIT


@subroutine
def _sort_by_digit(source: Table[Sorted], target: Table[Sorted], shift: int) -> None:
    places, total = scratch(int, _DIGITS), 0
    for i in range(len(source)):
        places[source[i].key >> shift & _DIGITS - 1] += 1
    for digit in range(_DIGITS):
        places[digit], total = total, total + places[digit]
    for i in range(len(source)):
        digit = source[i].key >> shift & _DIGITS - 1
        target[places[digit]] = source[i]
        places[digit] += 1


@subroutine
def _fill_batches(work: Work) -> None:
    for slot in range(len(work.spots)):
        work.spots[slot] = Spot(splat(_NOWHERE), ZERO)
    for i in range(len(work.order)):
        particle, slot = work.particles[work.order[i].particle], work.slots[i]
        work.spots[slot] = Spot(particle.position - work.leg.origin, particle.velocity)
        batch = work.batches[slot // WIDTH]
        batch.first, batch.count = i - slot % WIDTH, slot % WIDTH + 1
        if not slot % WIDTH:
            batch.wall_density = Lanes(0.0)
        last = particle.wall_density if particle.age > 0.0 else -1.0
        batch.wall_density = with_lane(batch.wall_density, slot % WIDTH, last)
    for row in range(len(work.batches)):
        batch = work.batches[row]
        batch.position, batch.velocity = gather(work.spots, work.lanes, row * WIDTH)
        batch.density = Lanes(0.0)


@subroutine
def store_batches(work: Work, density: float, rows: range) -> None:
    """Hand the particles of some batches back."""
    for row in rows:
        batch = work.batches[row]
        for lane in range(batch.count):
            particle = work.particles[work.order[batch.first + lane].particle]
            particle.position = work.leg.origin + in_lane(batch.position, lane)
            particle.velocity = in_lane(batch.velocity, lane)
            particle.density = batch.density[lane] * density
            particle.wall_density = batch.wall_density[lane]


@inline
def _first_from(order: Table[Sorted], key: int) -> int:
    low, high = 0, len(order)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if order[middle].key < key else (low, middle)
    return low


@subroutine
def list_neighbours(fluids: Fluids, rows: range) -> None:
    """Look along the nine rows around each batch. Each look starts where the last batch's did."""
    work, leg, starts = fluids.work, fluids.work.leg, scratch(int, 9)
    order, slots, spots, reach = (
        work.order,
        work.slots,
        work.spots,
        _range_of(fluids.models[leg.fluid]),
    )
    total, room = len(order), MOST_NEIGHBOURS
    for row in rows:
        batch, count = work.batches[row], 0
        position, found = batch.position, part_of(work.neighbours, row * room, room)
        low = order[batch.first].key - _SLICES
        high = order[batch.first + batch.count - 1].key + _SLICES
        for look in range(9):
            shift = (look % 3 - 1) * leg.row_keys + (look // 3 - 1) * leg.layer_keys
            i = _first_from(order, low + shift) if row == rows.start else starts[look]
            while i < total and order[i].key < low + shift:
                i += 1
            starts[look] = i
            while i < total and order[i].key <= high + shift and count < room:
                apart = position - widened(spots[slots[i]].position)
                found[count] = slots[i]
                count += bits_of(dot(apart, apart) < reach * reach) != 0
                i += 1
        batch.neighbour_count = count
