"""Sorts the touching pairs into batches of eight that share no moving body."""

from sim.dynamics.regions import ground_of, node_above, region_size
from sim.jit import (
    WIDTH,
    inline,
    kernel,
    lowest_bit,
    part_of,
    prefetch,
    resize,
    share_out,
    subroutine,
)
from sim.state.contacts import MAX_POINTS
from sim.state.fetching import outgrows_cache
from sim.state.solver import Link, SolverMemory
from sim.state.world import World

# A body with more contacts than there are colours has the rest solved one to a batch.
COLOURS = 62
_KEYS = (COLOURS + 1) * MAX_POINTS  # In each node.
_AHEAD = 8  # Pairs, or batches.


@kernel
def build_batches(world: World) -> None:
    """Colour the contacts of each node of the regions, and lay each colour out on the lanes.

    Within a colour the pairs go by their number of points, so that spheres do not wait for boxes.
    """
    solver, nodes = world.solver, 2 * world.solver.regions
    resize(solver.batches, 0)
    if not len(world.touching):
        return
    resize(solver.links, len(world.touching))
    resize(solver.colours_taken, len(world.awake) * (lowest_bit(solver.regions) + 1))
    resize(solver.places, nodes * _KEYS)
    resize(solver.first_batches, nodes + 1)
    share_out(world.crew, _describe, (world,), range(len(world.touching)), 256)

    for i in range(len(solver.colours_taken)):
        solver.colours_taken[i] = 0
    for key in range(_KEYS, len(solver.places)):
        solver.places[key] = 0
    for i in range(len(solver.links)):
        link = solver.links[i]
        colour = _take_colour(solver, link, link.level * len(world.awake))
        link.key = link.node * _KEYS + colour * MAX_POINTS + MAX_POINTS - link.point_count
        solver.places[link.key] += 1

    resize(solver.lanes, _counts_to_places(solver, nodes))
    resize(solver.batches, len(solver.lanes) // WIDTH)
    for lane in range(len(solver.lanes)):
        solver.lanes[lane] = -1
    for i in range(len(solver.links)):
        key = solver.links[i].key
        solver.lanes[solver.places[key]] = i
        solver.places[key] += _lanes_each(key % _KEYS)
    share_out(world.crew, _fill, (world,), range(len(solver.batches)), 32)


@subroutine
def _describe(world: World, places: range) -> None:
    regions = world.solver.regions
    per_slot = 1.0 / region_size(world, regions)
    for i in places:
        if outgrows_cache(world) and i + 2 * _AHEAD < len(world.touching):
            _fetch_pairs(world, world.touching[i + _AHEAD], world.touching[i + 2 * _AHEAD])
        link, pair = world.solver.links[i], world.pairs[world.touching[i]]
        other = world.bodies[pair.bodies[1]]
        link.pair, link.point_count = world.touching[i], pair.point_count
        link.slot_a, link.slot_b = world.bodies[pair.bodies[0]].slot, other.slot
        link.yielding_b = other.slot if other.motion == "dynamic" else link.slot_a
        first, second = (link.slot_a + 0.5) * per_slot, (link.yielding_b + 0.5) * per_slot
        link.node, link.level = node_above(regions, int(first), int(second)), 0
        while link.node >> (link.level + 1):
            link.level += 1
        link.bounces = world.patches[link.pair].restitution > 0.0


@inline
def _fetch_pairs(world: World, sooner: int, later: int) -> None:
    prefetch(part_of(world.pairs, later, 1))
    prefetch(part_of(world.patches, later, 1))
    for end in range(2):
        prefetch(part_of(world.bodies, world.pairs[sooner].bodies[end], 1), 3)


@inline
def _take_colour(solver: SolverMemory, link: Link, first: int) -> int:
    taken, a, b = solver.colours_taken, first + link.slot_a, first + link.yielding_b
    colour = min(lowest_bit(~(taken[a] | taken[b])), COLOURS)
    taken[a] |= 1 << colour
    taken[b] |= 1 << colour
    return colour


@inline
def _lanes_each(key: int) -> int:
    return WIDTH if key >= COLOURS * MAX_POINTS else 1


@inline
def _counts_to_places(solver: SolverMemory, nodes: int) -> int:
    """Turn each key's count into its first lane, and return the number of lanes in all."""
    lanes = 0
    for node in range(1, nodes):
        solver.first_batches[node] = lanes // WIDTH
        for key in range(_KEYS):
            count = solver.places[node * _KEYS + key]
            solver.places[node * _KEYS + key] = lanes
            lanes += count * _lanes_each(key)
            if key % MAX_POINTS == MAX_POINTS - 1:
                lanes += -lanes % WIDTH
    solver.first_batches[nodes] = lanes // WIDTH
    return lanes


@subroutine
def _fill(world: World, rows: range) -> None:
    solver = world.solver
    for row in rows:
        if outgrows_cache(world) and row + _AHEAD < len(solver.batches):
            prefetch(part_of(solver.batches, row + _AHEAD, 1), 3)
            for lane in range((row + _AHEAD) * WIDTH, (row + _AHEAD + 1) * WIDTH):
                prefetch(part_of(solver.links, max(solver.lanes[lane], 0), 1))
        batch, leading = solver.batches[row], solver.links[solver.lanes[row * WIDTH]]
        batch.point_count, batch.bounces = leading.point_count, False
        ground = ground_of(world, leading.node)
        for lane in range(WIDTH):
            place, a, b, pair = solver.lanes[row * WIDTH + lane], ground, ground, 0
            if place >= 0:
                link = solver.links[place]
                a, b, pair = link.slot_a, link.slot_b if link.slot_b else ground, link.pair
                batch.bounces |= link.bounces
            batch.slots_a[lane], batch.slots_b[lane] = a, b
            batch.pairs[lane], batch.first_points[lane] = pair, pair * MAX_POINTS
