"""The list of pairs that each shape keeps, from its ``first_pair`` on through ``next_pair``."""

from sim.collision.events import add_event, tell_parting
from sim.jit import clear, inline, push, reserve, subroutine
from sim.state.contacts import MAX_POINTS, MESH_PATCHES, Pair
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
    for end in range(2):
        shape_row = pair.shapes[end]
        shape = world.shapes[shape_row]
        pair.next[end] = shape.first_pair
        if shape.first_pair:
            following = world.pairs[shape.first_pair]
            following.previous[end_of(following, shape_row)] = row
        shape.first_pair = row


@subroutine
def remove_pair(world: World, row: int) -> None:
    """Take a pair out of both its lists."""
    pair = world.pairs[row]
    tell_parting(world, pair)
    world.pair_count -= 1
    for end in range(2):
        shape, before, after = pair.shapes[end], pair.previous[end], pair.next[end]
        if before:
            world.pairs[before].next[end_of(world.pairs[before], shape)] = after
        else:
            world.shapes[shape].first_pair = after
        if after:
            world.pairs[after].previous[end_of(world.pairs[after], shape)] = before
    while row:
        later = world.pairs[row].next_patch
        clear(world.pairs, row)
        world.manifolds[row].reusable = False
        world.pairs[row].next[0], world.first_spare_pair = world.first_spare_pair, row
        row = later
