"""Divides a crowd of awake bodies into regions, whose contacts can be solved side by side.

A region is a run of slots. Regions are the leaves of a binary tree whose nodes are numbered as in a
heap, and a contact belongs to the lowest node above both its bodies. The nodes of one level thus
share no moving body. Any order of the slots gives a valid tree; one by position leaves few contacts
above the leaves. None of this depends on the number of threads.
"""

from collections.abc import Callable
from typing import Any

from sim.geometry.bounds import union
from sim.jit import Table, inline, kernel, resize, scratch, share_out, subroutine
from sim.maths.vector import Vec3, absolute, component, greatest_axis, splat, times, unit, vec3
from sim.state.bodies import Bounds
from sim.state.solver import Placing, SolverMemory
from sim.state.world import World

MAX_REGIONS = 256

_LEAST_BODIES = 480  # Of a region. Its contacts then about fill the second cache.
_STEPS_BETWEEN_SORTS = 16
_FLATTENING = 0.75  # Contacts gather at the bottom, so a level cut would share them unevenly.
_PREFERENCE = Vec3(1.2, 1.1, 1.0)  # A square crowd is cut the same way each time.


@inline
def region_count(world: World) -> int:
    """Return the number of leaves. Bodies with few neighbours are left as one region."""
    count, crowd = 1, min(len(world.awake), world.pair_count)
    while count < MAX_REGIONS and 2 * count * _LEAST_BODIES <= crowd:
        count *= 2
    return count


@inline
def region_size(world: World, regions: int) -> int:
    """Return the slots in each region but the last. Slot 0 counts as one of the first's."""
    return (len(world.awake) + regions - 1) // regions


@inline
def node_above(regions: int, first: int, second: int) -> int:
    """Return the lowest node above two regions."""
    first, second = first + regions, second + regions
    while first != second:
        first, second = first >> 1, second >> 1
    return first


@inline
def ground_of(world: World, node: int) -> int:
    """Return a node's own stand-in for slot 0, in a cache line that no other thread writes."""
    return len(world.awake) + 2 * node


@inline
def batches_of(solver: SolverMemory, nodes: range) -> range:
    """Return the rows of the batches of some nodes."""
    return range(solver.first_batches[nodes.start], solver.first_batches[nodes.stop])


@inline
def over_nodes(world: World, work: Callable[..., None], arguments: tuple[Any, ...]) -> None:
    """Call ``work(*arguments, nodes)`` for all the nodes, level by level up from the leaves."""
    level = world.solver.regions if len(world.solver.batches) else 0
    while level:
        share_out(world.crew, work, arguments, range(level, 2 * level), 1)
        level >>= 1


@kernel
def sort_bodies(world: World) -> None:
    """Now and then, give the slots out anew: by position among regions, and by row within each."""
    regions, slots, placings = region_count(world), len(world.awake), world.solver.placings
    if regions == 1 or world.steps % _STEPS_BETWEEN_SORTS or world.substeps_done:
        return
    resize(placings, slots)
    for slot in range(slots):
        placings[slot] = Placing(world.bodies[world.awake[slot]].pose.position, world.awake[slot])
    size = region_size(world, regions)
    span = size * regions
    while span > size:
        for first in range(0, slots, span):
            _halve(world, max(first, 1), first + span // 2, min(first + span, slots))
        span //= 2

    for place in range(1, slots):
        world.bodies[placings[place].body].slot = place
    taken = scratch(int, MAX_REGIONS)
    taken[0] = 1
    for row in range(1, len(world.bodies)):
        body = world.bodies[row]
        if body.slot:
            region = body.slot // size
            body.slot = region * size + taken[region]
            world.awake[body.slot] = row
            taken[region] += 1


@subroutine
def _halve(world: World, first: int, middle: int, end: int) -> None:
    placings = world.solver.placings
    bounds = Bounds(placings[first].position, placings[first].position)
    for place in range(first, end):
        bounds = union(bounds, Bounds(placings[place].position, placings[place].position))
    weights = splat(1.0) - absolute(unit(vec3(world.settings.gravity))) * _FLATTENING
    lengths = times(times(bounds.high - bounds.low, weights), _PREFERENCE)
    _select(placings, greatest_axis(lengths), first, middle, end)


@inline
def _select(placings: Table[Placing], axis: int, first: int, middle: int, end: int) -> None:
    """Bring the lowest along an axis before ``middle``, by Hoare's method."""
    last = end - 1
    while first < last and middle <= last:
        pivot, low, high = component(placings[middle].position, axis), first, last
        while low <= high:
            while component(placings[low].position, axis) < pivot:
                low += 1
            while component(placings[high].position, axis) > pivot:
                high -= 1
            if low <= high:
                placings[low], placings[high] = placings[high], placings[low]
                low, high = low + 1, high - 1
        if high < middle:
            first = low
        if middle < low:
            last = high
