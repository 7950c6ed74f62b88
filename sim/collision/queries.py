"""Rays, sweeps and overlaps against the whole scene."""

from sim.collision.casts import cast_at_shape, is_point
from sim.geometry.bounds import bounds_of
from sim.geometry.convex import whole
from sim.geometry.rays import MISS, beam_of, meets_bounds
from sim.geometry.tree import after_subtree
from sim.jit import Table, inline, invoke, push, subroutine
from sim.state.bodies import Bounds, Tree
from sim.state.queries import Candidate, QueryState
from sim.state.world import World


@subroutine
def run_query(world: World, query: QueryState, found: Table[Candidate]) -> None:
    """Set ``query.nearest``. Only a query for all hits also adds them to ``found``."""
    query.nearest.actor, query.nearest.distance = 0, query.reach
    if query.with_fixed:
        for i in range(len(world.planes)):
            _try_shape(world, query, world.planes[i], found)
        _search(world, world.fixed_tree, query, found)
    if query.with_dynamic:
        _search(world, world.moving_tree, query, found)


@inline
def _reach(query: QueryState) -> float:
    """Return how far there is left to look, which is negative once any hit would do and has."""
    if query.hits == "any" and query.nearest.actor:
        return -1.0
    return query.reach if query.hits == "all" else query.nearest.distance


@inline
def _search(world: World, tree: Tree, query: QueryState, found: Table[Candidate]) -> None:
    """Try what the query may meet. For a ray, the bounds of a lone ground would only cost time."""
    if not tree.root:
        return
    lone = tree.nodes[tree.root].item
    kind = world.shapes[lone].solid.kind
    if (
        lone
        and (kind == "box" or kind == "mesh")
        and is_point(query.solid)
        and not query.pre_filter
    ):
        _try_shape(world, query, lone, found)
    else:
        _descend(world, tree, query, found)


@subroutine
def _descend(world: World, tree: Tree, query: QueryState, found: Table[Candidate]) -> None:
    nodes, node = tree.nodes, tree.root
    bounds = Bounds(query.pose.position, query.pose.position)
    if not is_point(query.solid):
        bounds = bounds_of(query.solid, query.pose)
    beam = beam_of(bounds, query.direction)
    while node:
        shape, met = nodes[node].item, meets_bounds(beam, _reach(query), nodes[node].bounds)
        if met and shape:
            _try_shape(world, query, shape, found)
        node = nodes[node].left if met and not shape else after_subtree(nodes, node)


@subroutine
def _try_shape(world: World, query: QueryState, row: int, found: Table[Candidate]) -> None:
    shape, hit = world.shapes[row], query.candidate
    hit.actor, hit.shape, hit.group, hit.collider = (
        world.bodies[shape.body].id,
        shape.index,
        shape.group,
        row,
    )
    hit.keep = (
        shape.group & query.mask != 0 and hit.actor != query.ignored_actor and _reach(query) >= 0.0
    )
    hit.keep &= query.with_triggers or not shape.trigger
    for i in range(query.also_ignored_count):
        hit.keep &= hit.actor != query.also_ignored[i]
    if hit.keep and query.pre_filter:
        invoke(query.pre_filter, (hit,))
    if not hit.keep:
        return

    moving = whole(world.library, query.solid, query.pose)
    hit.distance, hit.position, hit.normal, triangle = cast_at_shape(
        world, moving, query.direction, _reach(query), shape
    )
    hit.keep = hit.distance != MISS and (query.with_overlaps or hit.distance > 0.0)
    hit.face, hit.material = -1, 0
    if triangle >= 0:
        hit.face, hit.material = (
            triangle - shape.solid.first_face,
            world.library.triangles[triangle].material,
        )
    if hit.keep and query.post_filter:
        invoke(query.post_filter, (hit,))
    if hit.keep and query.hits == "all":
        found[push(found)] = hit
    if hit.keep and hit.distance <= query.nearest.distance:
        query.nearest = hit
