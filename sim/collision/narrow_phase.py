"""Keeps the contacts of every pair that has an awake body, and wakes what is touched or jointed.

The tests come first, on any number of threads. One thread then lists their results.
"""

from sim.collision.casts import overlaps
from sim.collision.events import add_event, add_trigger_event, tell_parting
from sim.collision.filtering import next_joint, other_body
from sim.collision.gauges import stays_clear
from sim.collision.pair_tests import update_pair
from sim.collision.pairs import end_of, next_pair
from sim.collision.seams import lands_on_several, spare_inner_points
from sim.collision.waking import join_awake, wake
from sim.jit import (
    inline,
    kernel,
    lowest_bit,
    part_of,
    prefetch,
    push,
    reserve,
    resize,
    scratch,
    share_out,
    subroutine,
)
from sim.state.contacts import MAX_POINTS, PAIRS_PER_WORD, Pair
from sim.state.world import World

_HOMES = 32


@kernel
def update_contacts(world: World) -> None:
    """Visit the awake bodies in turn. What they touch joins the queue, so islands wake whole."""
    reserve(world.awake, len(world.bodies))
    reserve(world.touching, len(world.pairs))
    reserve(world.reporting, len(world.pairs))
    resize(world.first_separations, len(world.points))
    resize(world.outcomes, len(world.lively_pairs))
    resize(world.word_order, len(world.lively_pairs))
    reserve(world.awake_joints, len(world.joints))
    reserve(world.events, len(world.events) + len(world.pairs) + 1)
    world.touching.count = world.reporting.count = world.awake_joints.count = 0
    for i in range(len(world.idle_pairs)):
        _update_trigger(world, world.idle_pairs[i])
    world.idle_pairs.count = 0

    tested = len(world.awake)
    if world.pair_count:
        _order_words(world)
        share_out(world.crew, _test_loose_pairs, (world,), range(len(world.lively_pairs)), 8)
        share_out(world.crew, _test_fixed_pairs, (world,), range(1, tested), 64)
        _list_loose_pairs(world)
    slot = 1
    while slot < len(world.awake):
        body, first_patch = world.awake[slot], len(world.touching)
        _follow_joints(world, body, slot)
        shape = world.bodies[body].first_shape
        while shape:
            _list_pairs_of(world, shape, slot, tested)
            shape = world.shapes[shape].next_shape
        if lands_on_several(world, world.bodies[body], first_patch):
            spare_inner_points(world, world.bodies[body], first_patch)
        slot += 1
    _keep_within_capacity(world)


@inline
def _order_words(world: World) -> None:
    """Order the words by where their bodies were, so that a thread meets those in its cache."""
    places, place = scratch(int, _HOMES), 0
    for word in range(len(world.outcomes)):
        places[world.outcomes[word].home % _HOMES] += 1
    for home in range(_HOMES):
        place, places[home] = place + places[home], place
    for word in range(len(world.outcomes)):
        home = world.outcomes[word].home % _HOMES
        world.word_order[places[home]] = word
        places[home] += 1


@subroutine
def _test_loose_pairs(world: World, places: range) -> None:
    for place in places:
        word, slots, tests = world.word_order[place], 0, 0
        first, due, outcome = word * PAIRS_PER_WORD, _due_among(world, word), world.outcomes[word]
        outcome.plain = outcome.notable = 0
        while due:
            bit, due = lowest_bit(due), due & (due - 1)
            pair = world.pairs[first + bit]
            update_pair(world, first + bit)
            slots, tests = slots + world.bodies[pair.bodies[0]].slot, tests + 1
            if pair.touched or (pair.point_count and _is_notable(world, pair)):
                outcome.notable |= 1 << bit
            elif pair.point_count:
                outcome.plain |= 1 << bit
        if tests:
            outcome.home = slots * _HOMES // (tests * len(world.awake))


@inline
def _due_among(world: World, word: int) -> int:
    """Return the pairs of a word that need a test, and start to fetch what they keep."""
    left, due = world.lively_pairs[word], 0
    while left:
        bit, left = lowest_bit(left), left & (left - 1)
        row = word * PAIRS_PER_WORD + bit
        pair = world.pairs[row]
        if pair.touched or not stays_clear(
            pair, world.shapes[pair.shapes[0]], world.shapes[pair.shapes[1]]
        ):
            due |= 1 << bit
            prefetch(part_of(world.manifolds, row, 1))
            prefetch(part_of(world.patches, row, 1))
            prefetch(part_of(world.points, row * MAX_POINTS, MAX_POINTS))
    return due


@inline
def _reports(world: World, pair: Pair) -> bool:
    a, b = world.shapes[pair.shapes[0]], world.shapes[pair.shapes[1]]
    return a.report_contacts or b.report_contacts


@inline
def _is_notable(world: World, pair: Pair) -> bool:
    awake = world.bodies[pair.bodies[0]].slot != 0 and world.bodies[pair.bodies[1]].slot != 0
    return not awake or _reports(world, pair)


@inline
def _has_trigger(world: World, pair: Pair) -> bool:
    return world.shapes[pair.shapes[0]].trigger or world.shapes[pair.shapes[1]].trigger


@subroutine
def _test_fixed_pairs(world: World, slots: range) -> None:
    for slot in slots:
        shape = world.bodies[world.awake[slot]].first_shape
        while shape:
            row = world.shapes[shape].first_pair if world.shapes[shape].other_pairs else 0
            while row and not world.pairs[row].loose:
                pair = world.pairs[row]
                if pair.shapes[0] == shape and not _has_trigger(world, pair):
                    update_pair(world, row)
                row = next_pair(pair, shape)
            shape = world.shapes[shape].next_shape


@inline
def _list_loose_pairs(world: World) -> None:
    for word in range(len(world.outcomes)):
        plain, notable = world.outcomes[word].plain, world.outcomes[word].notable
        left = plain | notable
        while left:
            bit, left = lowest_bit(left), left & (left - 1)
            row = word * PAIRS_PER_WORD + bit
            if plain >> bit & 1:
                world.touching[push(world.touching)] = row
            elif _list_patches(world, row):
                join_awake(world, world.pairs[row].bodies[0])
                join_awake(world, world.pairs[row].bodies[1])


@inline
def _list_pairs_of(world: World, shape: int, slot: int, tested: int) -> None:
    """List what is left of a shape's pairs. Bodies from slot ``tested`` on have only just woken."""
    row = world.shapes[shape].first_pair if world.shapes[shape].other_pairs or slot >= tested else 0
    while row and not (world.pairs[row].loose and slot < tested):
        pair = world.pairs[row]
        end = end_of(pair, shape)
        other = pair.bodies[1 - end]
        if not 0 < world.bodies[other].slot < slot:  # Otherwise the other body saw to it.
            if _has_trigger(world, pair):
                _update_trigger(world, row)
            else:
                if not 0 < world.bodies[pair.bodies[0]].slot < tested:
                    update_pair(world, row)
                if _list_patches(world, row):
                    _rouse(world, pair.bodies[end], other)
        row = pair.next[end]


@inline
def _rouse(world: World, body: int, other: int) -> None:
    """Wake the other body. A kinematic one joins no island, so it keeps what it moves awake."""
    if world.bodies[body].motion == "kinematic":
        wake(world, other)
    elif world.bodies[other].motion == "kinematic" and world.bodies[other].slot:
        wake(world, body)
    else:
        join_awake(world, other)


@inline
def _follow_joints(world: World, body: int, slot: int) -> None:
    row = world.bodies[body].first_joint
    while row:
        joint = world.joints[row]
        other = other_body(joint, body)
        can_act = world.bodies[body].motion == "dynamic" or world.bodies[other].motion == "dynamic"
        if can_act and not joint.broken and not 0 < world.bodies[other].slot < slot:
            world.awake_joints[push(world.awake_joints)] = row
            _rouse(world, body, other)
        row = next_joint(joint, body)


@subroutine
def _list_patches(world: World, row: int) -> bool:
    """Hand a pair's patches to the solver, and tell whether it has any."""
    pair, before, patch = world.pairs[row], len(world.touching), row
    while patch:
        if world.pairs[patch].point_count:
            world.touching[push(world.touching)] = patch
        patch = world.pairs[patch].next_patch
    if len(world.touching) == before:
        tell_parting(world, pair)
    elif _reports(world, pair):
        world.reporting[push(world.reporting)] = row
        for i in range(before, len(world.touching)):
            first = world.touching[i] * MAX_POINTS
            for place in range(first, first + MAX_POINTS):
                world.first_separations[place] = world.points[place].separation
    return len(world.touching) > before


@subroutine
def _update_trigger(world: World, row: int) -> None:
    pair = world.pairs[row]
    if not overlaps(world, world.shapes[pair.shapes[0]], world.shapes[pair.shapes[1]]):
        tell_parting(world, pair)
    elif not pair.touched:
        add_trigger_event(world, pair).kind = "trigger_enter"
        pair.touched = True


@inline
def _keep_within_capacity(world: World) -> None:
    capacity, points = world.settings.capacity, 0
    if len(world.touching) <= min(capacity.patches, capacity.contacts // MAX_POINTS):
        return
    for i in range(len(world.touching)):
        points += world.pairs[world.touching[i]].point_count
        if i >= capacity.patches or points > capacity.contacts:
            resize(world.touching, i)
            add_event(world, 0, 0).kind = "contact_overflow"
            return
