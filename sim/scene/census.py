"""Counts what a step had to work on, for the profiler. It only reads the world."""

from sim.jit import Int32, Record, Table, inline, kernel, resize
from sim.state.world import World


class Census(Record):
    """Contacts and islands are those of the awake bodies."""

    bodies: int
    awake: int
    pairs: int
    contacts: int
    joints: int
    islands: int
    links: Table[Int32]  # By body: another of the same island, or itself.


@kernel
def take_census(world: World, census: Census) -> None:
    """Find islands as sleep does, which leaves them unfound while nothing is drowsy."""
    resize(census.links, len(world.bodies))
    census.bodies = census.awake = census.contacts = census.joints = census.islands = 0
    census.pairs = world.pair_count
    for row in range(1, len(world.bodies)):
        census.links[row] = row
        census.bodies += world.bodies[row].id != 0
        census.awake += world.bodies[row].slot != 0
        census.islands += _is_lively(world, row)
    for row in range(1, len(world.pairs)):
        pair = world.pairs[row]
        if pair.point_count and world.bodies[pair.bodies[0]].slot:
            census.contacts += pair.point_count
            _join(world, census, pair.bodies[0], pair.bodies[1])
    for row in range(1, len(world.joints)):
        joint = world.joints[row]
        if joint.id and not joint.broken:
            census.joints += 1
            _join(world, census, joint.bodies[0], joint.bodies[1])
    for row in range(len(world.body_rows)):
        _join(world, census, world.body_rows[row].body, world.body_rows[row].other)


@inline
def _is_lively(world: World, row: int) -> bool:
    if not 0 < row < len(world.bodies):  # After a restore, scratch rows may name anything.
        return False
    return world.bodies[row].slot != 0 and world.bodies[row].motion == "dynamic"


@inline
def _root_of(links: Table[Int32], row: int) -> int:
    while links[row] != row:
        links[row] = links[links[row]]
        row = links[row]
    return row


@inline
def _join(world: World, census: Census, first: int, second: int) -> None:
    if _is_lively(world, first) and _is_lively(world, second):
        a, b = _root_of(census.links, first), _root_of(census.links, second)
        census.links[max(a, b)] = min(a, b)
        census.islands -= a != b
