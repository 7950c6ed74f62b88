"""The list of pairs that each shape keeps, from its ``first_pair`` on through ``next_pair``."""

from sim.collision.events import add_event, tell_parting
from sim.jit import clear, inline, push, reserve, subroutine
from sim.state.contacts import MAX_POINTS, MESH_PATCHES, PAIRS_PER_WORD, Pair
from sim.state.world import World


@inline
def end_of(pair: Pair, shape: int) -> int:
    """Return 0 if the shape is the pair's first, and 1 if it is the second."""
    return 0 if pair.shapes[0] == shape else 1


@inline
def next_pair(pair: Pair, shape: int) -> int:
    """Return the pair that follows this one in a shape's list, or 0."""
    return pair.next[end_of(pair, shape)]


@inline
def other_shape(pair: Pair, shape: int) -> int:
    """Return the shape that this one is paired with."""
    return pair.shapes[1 - end_of(pair, shape)]


@subroutine
def reserve_pairs(world: World, more: int) -> None:
    """Make room in all the tables that go with a pair."""
    rows = len(world.pairs) + more
    reserve(world.pairs, rows)
    reserve(world.lively_pairs, rows // PAIRS_PER_WORD + 1)
    reserve(world.manifolds, rows)
    reserve(world.patches, rows)
    reserve(world.grips, rows)
    reserve(world.points, rows * MAX_POINTS)


@subroutine
def take_pair_row(world: World) -> int:
    """Return a spare row, or else add one to those tables."""
    row = world.first_spare_pair
    if row:
        world.first_spare_pair, world.pairs[row].next[0] = world.pairs[row].next[0], 0
        return row
    reserve_pairs(world, 1)
    if len(world.pairs) % PAIRS_PER_WORD == 0:
        push(world.lively_pairs)
    push(world.manifolds)
    push(world.patches)
    push(world.grips)
    for _ in range(MAX_POINTS):
        push(world.points)
    return push(world.pairs)


@subroutine
def add_pair(world: World, first: int, second: int) -> None:
    """Pair two shapes, which are given in the order that a pair keeps."""
    if world.pair_count >= world.settings.capacity.pairs:
        if not world.pairs_lacking:
            add_event(world, 0, 0).kind = "pair_overflow"
            world.pairs_lacking = True
        return
    a, b = world.shapes[first], world.shapes[second]
    patches = MESH_PATCHES if b.solid.kind == "mesh" and not a.trigger else 1
    reserve_pairs(world, patches)
    reserve(world.idle_pairs, len(world.idle_pairs) + 1)
    world.pair_count += 1
    row = 0
    for _ in range(patches):
        later, row = row, take_pair_row(world)
        pair = world.pairs[row]
        pair.shapes[0], pair.shapes[1], pair.next_patch = first, second, later
        pair.bodies[0], pair.bodies[1] = a.body, b.body
    if (a.trigger or b.trigger) and not (world.bodies[a.body].slot or world.bodies[b.body].slot):
        world.idle_pairs[push(world.idle_pairs)] = row
    pair = world.pairs[row]
    pair.loose = world.bodies[b.body].motion == "dynamic" and not (a.trigger or b.trigger)
    renew_liveliness(world, row)
    for end in range(2):
        _link(world, row, end)


@inline
def _link(world: World, row: int, end: int) -> None:
    pair, shape_row = world.pairs[row], world.pairs[row].shapes[end]
    shape, before = world.shapes[shape_row], 0
    after = shape.first_pair
    for _ in range(shape.other_pairs if pair.loose else 0):
        before, after = after, next_pair(world.pairs[after], shape_row)
    shape.other_pairs += not pair.loose
    pair.previous[end], pair.next[end] = before, after
    _join_up(world, shape_row, before, row)
    _join_up(world, shape_row, row, after)


@inline
def _join_up(world: World, shape: int, before: int, after: int) -> None:
    if before:
        world.pairs[before].next[end_of(world.pairs[before], shape)] = after
    else:
        world.shapes[shape].first_pair = after
    if after:
        world.pairs[after].previous[end_of(world.pairs[after], shape)] = before


@inline
def renew_liveliness(world: World, row: int) -> None:
    """Set a pair's bit of ``lively_pairs``."""
    pair, word, bit = world.pairs[row], row // PAIRS_PER_WORD, 1 << row % PAIRS_PER_WORD
    if pair.loose and (world.bodies[pair.bodies[0]].slot or world.bodies[pair.bodies[1]].slot):
        world.lively_pairs[word] |= bit
    else:
        world.lively_pairs[word] &= ~bit


@subroutine
def remove_pair(world: World, row: int) -> None:
    """Take a pair out of both its lists."""
    pair = world.pairs[row]
    tell_parting(world, pair)
    world.pair_count -= 1
    for end in range(2):
        _join_up(world, pair.shapes[end], pair.previous[end], pair.next[end])
        world.shapes[pair.shapes[end]].other_pairs -= not pair.loose
    pair.loose = False
    renew_liveliness(world, row)
    while row:
        later = world.pairs[row].next_patch
        clear(world.pairs, row)
        world.manifolds[row].reusable = False
        world.pairs[row].next[0], world.first_spare_pair = world.first_spare_pair, row
        row = later
