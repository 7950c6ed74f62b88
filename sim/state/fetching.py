"""Asks for rows before a loop needs them. In a large scene, a step mostly waits for memory."""

from sim.jit import inline, part_of, prefetch
from sim.state.solver import SolverMemory
from sim.state.world import World

_CACHED_BODIES = 4096  # Fewer stay in the cache, where asking only costs time.
_CACHED_BATCHES = 1024
_FRICTION_LINES = 30  # Of a batch, before its points.
_AHEAD = 4  # Slots, for each link of the way from a slot to its leaf.


@inline
def outgrows_cache(world: World) -> bool:
    """Tell whether asking pays."""
    return len(world.awake) > _CACHED_BODIES


@inline
def _awake_after(world: World, slot: int, links: int) -> int:
    return world.awake[min(slot + links * _AHEAD, len(world.awake) - 1)]


@inline
def fetch_body(world: World, slot: int) -> None:
    """Ask for the body of a later slot."""
    if outgrows_cache(world):
        prefetch(part_of(world.bodies, _awake_after(world, slot, 3), 1), 6)


@inline
def fetch_links(world: World, slot: int) -> None:
    """Ask for what leads from a later slot to its pairs and joints."""
    if outgrows_cache(world):
        prefetch(part_of(world.bodies, _awake_after(world, slot, 4), 1), 3)
        prefetch(
            part_of(world.shapes, world.bodies[_awake_after(world, slot, 2)].first_shape, 1), 1
        )


@inline
def fetch_leaf(world: World, slot: int) -> None:
    """Ask for a later slot's body, its first shape, and that shape's leaf."""
    if outgrows_cache(world):
        bodies, shapes = world.bodies, world.shapes
        prefetch(part_of(bodies, _awake_after(world, slot, 3), 1), 3)
        prefetch(part_of(shapes, bodies[_awake_after(world, slot, 2)].first_shape, 1))
        leaf = shapes[bodies[_awake_after(world, slot, 1)].first_shape].leaf
        prefetch(part_of(world.moving_tree.nodes, leaf, 1))


@inline
def fetch_friction(solver: SolverMemory, row: int) -> None:
    """Ask for all of a batch but its points."""
    if len(solver.batches) > max(row, _CACHED_BATCHES):
        prefetch(part_of(solver.batches, row, 1), _FRICTION_LINES)


@inline
def fetch_points(solver: SolverMemory, row: int) -> None:
    """Ask for the points that a batch has."""
    if len(solver.batches) > max(row, _CACHED_BATCHES):
        batch = solver.batches[row]
        prefetch(part_of(batch.points, 0, batch.point_count))
