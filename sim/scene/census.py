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
    """Count what there is now."""
    link_islands(world, census.links)
    census.bodies = census.awake = census.contacts = census.joints = census.islands = 0
    census.pairs = world.pair_count
    for row in range(1, len(world.bodies)):
        census.bodies += world.bodies[row].id != 0
        census.awake += world.bodies[row].slot != 0
        census.islands += island_of(world, census.links, row) == row
    for row in range(1, len(world.pairs)):
        pair = world.pairs[row]
        if pair.point_count and world.bodies[pair.bodies[0]].slot:
            census.contacts += pair.point_count
    for row in range(1, len(world.joints)):
        census.joints += world.joints[row].id != 0 and not world.joints[row].broken


@inline
def link_islands(world: World, links: Table[Int32]) -> None:
    """Find islands as sleep does, which leaves them unfound while nothing is drowsy."""
    resize(links, len(world.bodies))
    for row in range(len(links)):
        links[row] = row
    for row in range(1, len(world.pairs) if len(world.awake) > 2 else 0):
        pair = world.pairs[row]
        if pair.point_count:
            _join(world, links, pair.bodies[0], pair.bodies[1])
    for row in range(1, len(world.joints)):
        joint = world.joints[row]
        if joint.id and not joint.broken:
            _join(world, links, joint.bodies[0], joint.bodies[1])
    for row in range(len(world.body_rows)):
        _join(world, links, world.body_rows[row].body, world.body_rows[row].other)


@inline
def island_of(world: World, links: Table[Int32], row: int) -> int:
    """Return the first body of a body's island, or 0 if it is not awake and dynamic."""
    return _root_of(links, row) if _is_lively(world, row) else 0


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
def _join(world: World, links: Table[Int32], first: int, second: int) -> None:
    if _is_lively(world, first) and _is_lively(world, second):
        a, b = _root_of(links, first), _root_of(links, second)
        links[max(a, b)] = min(a, b)
