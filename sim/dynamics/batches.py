"""Sorts the touching pairs into batches of eight that share no moving body."""

from sim.jit import WIDTH, Span, inline, kernel, resize, scratch
from sim.state.contacts import MAX_POINTS
from sim.state.solver import Batch
from sim.state.world import World

# A body with more contacts than there are colours has the rest solved one to a batch.
COLOURS = 62
_KEYS = (COLOURS + 1) * MAX_POINTS


@kernel
def build_batches(world: World) -> None:
    """Colour the contact graph greedily, and lay each colour out on the lanes.

    Within a colour the pairs go by their number of points, so that spheres do not wait for boxes.
    """
    solver = world.solver
    resize(solver.colours_taken, len(world.awake))
    resize(solver.sort_keys, len(world.touching))
    resize(solver.batches, 0)
    if not len(world.touching):
        return
    for slot in range(len(world.awake)):
        solver.colours_taken[slot] = 0
    places = scratch(int, _KEYS)
    for i in range(len(world.touching)):
        pair = world.pairs[world.touching[i]]
        colour = _take_colour(world, pair.bodies[0], pair.bodies[1])
        solver.sort_keys[i] = colour * MAX_POINTS + MAX_POINTS - pair.point_count
        places[solver.sort_keys[i]] += 1

    resize(solver.batches, _counts_to_places(places) // WIDTH)
    for i in range(len(solver.batches)):
        _empty(solver.batches[i])
    for i in range(len(world.touching)):
        key = solver.sort_keys[i]
        _fill_lane(
            world, solver.batches[places[key] // WIDTH], places[key] % WIDTH, world.touching[i]
        )
        places[key] += _lanes_each(key)


@inline
def _take_colour(world: World, body_a: int, body_b: int) -> int:
    taken = world.solver.colours_taken
    a, other = world.bodies[body_a].slot, world.bodies[body_b]
    b = other.slot if other.motion == "dynamic" else 0
    used, colour = taken[a] | taken[b], 0
    while colour < COLOURS and used >> colour & 1:
        colour += 1
    taken[a] |= 1 << colour
    taken[b] |= 1 << colour
    taken[0] = 0  # Any number of lanes may lean on what does not yield.
    return colour


@inline
def _lanes_each(key: int) -> int:
    return WIDTH if key // MAX_POINTS == COLOURS else 1


@inline
def _counts_to_places(counts: Span[int]) -> int:
    """Turn each key's count into its first lane, and return the number of lanes in all."""
    lanes = 0
    for key in range(_KEYS):
        count = counts[key]
        counts[key] = lanes
        lanes += count * _lanes_each(key)
        if key % MAX_POINTS == MAX_POINTS - 1:
            lanes += -lanes % WIDTH
    return lanes


@inline
def _empty(batch: Batch) -> None:
    batch.point_count, batch.bounces = 0, False
    for lane in range(WIDTH):
        batch.slots_a[lane] = batch.slots_b[lane] = batch.pairs[lane] = batch.first_points[lane] = 0


@inline
def _fill_lane(world: World, batch: Batch, lane: int, row: int) -> None:
    pair = world.pairs[row]
    batch.slots_a[lane] = world.bodies[pair.bodies[0]].slot
    batch.slots_b[lane] = world.bodies[pair.bodies[1]].slot
    batch.pairs[lane], batch.first_points[lane] = row, row * MAX_POINTS
    batch.point_count = max(batch.point_count, pair.point_count)
    batch.bounces |= world.patches[row].restitution > 0.0
