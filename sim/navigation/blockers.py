"""Keeps each edge's list of the bodies that are at rest on it."""

import math

from sim.character.state import Crowd, Mover
from sim.character.surroundings import is_marked, meets
from sim.collision.casts import cast_at_shape
from sim.geometry.bounds import bounds_of, overlap, padded, swept, union
from sim.geometry.convex import whole
from sim.geometry.rays import MISS
from sim.jit import inline, kernel, push, reserve, resize, subroutine
from sim.maths.rotation import NO_TURN, Transform
from sim.maths.scalar import clamp
from sim.maths.vector import Y_AXIS, splat, unit
from sim.navigation.state import LINKS, NONE, Block, Edge, GraphState, Navigation
from sim.state.bodies import Bounds
from sim.state.world import World

FREE, BREAKABLE, BLOCKED = 0, 1, 2


@inline
def difficulty_of(edge: Edge) -> int:
    """Return FREE, BREAKABLE or BLOCKED."""
    return BLOCKED if edge.unbreakable else BREAKABLE if edge.blockers else FREE


@inline
def columns_within(graph: GraphState, bounds: Bounds) -> tuple[range, range]:
    """Return the places along x and along z of the columns within some bounds."""
    low = (bounds.low - graph.bounds.low) * (1.0 / graph.spacing)
    high = (bounds.high - graph.bounds.low) * (1.0 / graph.spacing)
    return _span(low.x, high.x, graph.along_x), _span(low.z, high.z, graph.along_z)


@inline
def _span(low: float, high: float, count: int) -> range:
    if not low <= high:
        return range(0, 0)
    first, last = clamp(low, 0.0, float(count)), clamp(high, -1.0, count - 1.0)
    return range(math.ceil(first), math.floor(last) + 1)


@inline
def breakable_row(navigation: Navigation, body: int) -> int:
    """Return a body's row among the breakables, or NONE."""
    for row in range(len(navigation.breakables)):
        if navigation.breakables[row].body == body:
            return row
    return NONE


@kernel
def follow_blockers(world: World, navigation: Navigation, crowd: Crowd) -> None:
    """Free the edges of what has woken, and test those near what has come to rest."""
    if not len(navigation.graphs):
        return
    graph, watched = navigation.graphs[0], navigation.watched
    reserve(watched, len(watched) + len(world.bodies))
    reserve(navigation.listed, len(world.bodies))
    while len(navigation.listed) < len(world.bodies):
        push(navigation.listed)
    if graph.seen != world.last_id:
        for row in range(1, len(world.bodies)):
            if world.bodies[row].id > graph.seen:
                watched[push(watched)] = row
        graph.seen = world.last_id

    any_woke = False
    for slot in range(1, len(world.awake)):
        any_woke |= navigation.listed[world.awake[slot]]
        navigation.listed[world.awake[slot]] = False
    if any_woke:
        _drop_unlisted(navigation)
    while len(watched):
        row = watched[len(watched) - 1]
        body = world.bodies[row]
        is_ground = body.motion == "static" and is_marked(navigation.ground, row)
        if body.id and not (body.slot or is_ground or navigation.listed[row]):
            _list(Mover(world, crowd, graph.build, 0), navigation, row)
        resize(watched, len(watched) - 1)
    for slot in range(1, len(world.awake)):
        watched[push(watched)] = world.awake[slot]


@kernel
def unlist(navigation: Navigation, body: int) -> None:
    """Free the edges of a body that is about to move, change or go, and look at it again later."""
    navigation.watched[push(navigation.watched)] = body
    if is_marked(navigation.listed, body):
        navigation.listed[body] = False
        _drop_unlisted(navigation)


@subroutine
def _drop_unlisted(navigation: Navigation) -> None:
    blocks, kept = navigation.blocks, 0
    for row in range(len(blocks)):
        if navigation.listed[blocks[row].body]:
            blocks[kept] = blocks[row]
            kept += 1
        else:
            _count(navigation, blocks[row], -1)
    resize(blocks, kept)


@subroutine
def _count(navigation: Navigation, block: Block, change: int) -> None:
    graph, edge = navigation.graphs[0], navigation.edges[block.edge]
    before = difficulty_of(edge)
    edge.blockers += change
    edge.unbreakable += 0 if block.breakable else change
    after = difficulty_of(edge)
    graph.breakable += int(after == BREAKABLE) - int(before == BREAKABLE)
    graph.blocked += int(after == BLOCKED) - int(before == BLOCKED)
    graph.revision += int(after != before)


@inline
def _is_solid(mover: Mover, shape: int) -> bool:
    return mover.world.shapes[shape].solid.kind != "plane" and meets(mover, shape)


@subroutine
def _list(mover: Mover, navigation: Navigation, body: int) -> None:
    world = mover.world
    graph = navigation.graphs[0]
    blocks = navigation.blocks
    columns = navigation.columns
    bounds, shape = Bounds(splat(math.inf), splat(-math.inf)), world.bodies[body].first_shape
    while shape:
        bounds = union(bounds, world.shapes[shape].bounds) if _is_solid(mover, shape) else bounds
        shape = world.shapes[shape].next_shape
    xs, zs = columns_within(graph, padded(bounds, graph.spacing + graph.build.physique.radius))
    nodes = 0
    for x in xs if len(zs) else range(0):
        nodes += columns[x * graph.along_z + zs.stop] - columns[x * graph.along_z + zs.start]
    reserve(blocks, len(blocks) + nodes * LINKS // 2)

    navigation.listed[body] = True
    breakable = world.bodies[body].motion == "dynamic" and breakable_row(navigation, body) != NONE
    for x in xs if len(zs) else range(0):
        first = x * graph.along_z
        for node in range(columns[first + zs.start], columns[first + zs.stop]):
            for way in range(LINKS // 2):
                edge = navigation.nodes[node].links[way]
                if edge != NONE and _lies_on(mover, navigation, body, navigation.edges[edge]):
                    block = blocks[push(blocks)]
                    block.edge, block.body, block.breakable = edge, body, breakable
                    block.actor = world.bodies[body].id
                    _count(navigation, block, 1)


@subroutine
def _lies_on(mover: Mover, navigation: Navigation, body: int, edge: Edge) -> bool:
    world, graph = mover.world, navigation.graphs[0]
    start, end = navigation.nodes[edge.first].position, navigation.nodes[edge.second].position
    probe = whole(world.library, graph.probe, Transform(start + Y_AXIS * graph.probe_lift, NO_TURN))
    bounds = swept(bounds_of(probe.solid, probe.pose), end - start)
    row = world.bodies[body].first_shape
    while row:
        shape = world.shapes[row]
        if overlap(bounds, shape.bounds) and _is_solid(mover, row):
            hit = cast_at_shape(world, probe, unit(end - start), edge.length, shape)
            if hit.distance != MISS:
                return True
        row = shape.next_shape
    return False
