"""A* over the graph, and the nodes at which a way begins and ends."""

import math

from sim.character.state import Crowd, Mover
from sim.character.surroundings import convex_of, gather
from sim.geometry.bounds import bounds_of, padded, swept
from sim.geometry.convex import whole
from sim.geometry.flats import sweep_quickly
from sim.geometry.rays import MISS
from sim.jit import Table, inline, kernel, push, resize, subroutine
from sim.maths.rotation import NO_TURN, Transform
from sim.maths.vector import Y_AXIS, Vec3, length, unit
from sim.navigation.blockers import BLOCKED, FREE, columns_within, difficulty_of
from sim.navigation.state import LINKS, NONE, Navigation, Opening
from sim.state.bodies import Bounds
from sim.state.world import World

_NEAR = 1.5  # In spacings: how far off the graph a way may begin or end.


@subroutine
def _is_clear(mover: Mover, navigation: Navigation, start: Vec3, end: Vec3, fully: bool) -> bool:
    """Sweep the probe against all actors, or if not ``fully`` a ray against the static ones."""
    world, graph, pieces = mover.world, navigation.graphs[0], mover.crowd.pieces
    solid = graph.probe if fully else mover.crowd.point
    moving = whole(world.library, solid, Transform(start + Y_AXIS * graph.probe_lift, NO_TURN))
    gather(mover, swept(bounds_of(solid, moving.pose), end - start))
    for i in range(len(pieces)):
        body = pieces[i].body
        if body and (fully or world.bodies[body].motion == "static"):
            hit = sweep_quickly(
                moving, unit(end - start), length(end - start), convex_of(world, pieces[i])
            )
            if hit.distance != MISS:
                return False
    return True


@subroutine
def look_around(mover: Mover, navigation: Navigation, point: Vec3, opening: bool) -> int:
    """Return the nearest node in sight of a point, or NONE.

    If it is ``opening``, every node that a bot there can walk straight to begins the search.
    """
    graph, columns, nearest, least = navigation.graphs[0], navigation.columns, NONE, math.inf
    xs, zs = columns_within(graph, padded(Bounds(point, point), _NEAR * graph.spacing))
    for x in xs if len(zs) else range(0):
        first = x * graph.along_z
        for node in range(columns[first + zs.start], columns[first + zs.stop]):
            place = navigation.nodes[node].position
            distance = length(place - point)
            is_level = abs(place.y - point.y) <= graph.build.physique.height
            if (
                is_level
                and (opening or distance < least)
                and _is_clear(mover, navigation, point, place, opening)
            ):
                if opening and navigation.search.costs[node] == math.inf:
                    _open(navigation, node, NONE, distance, 0.0)
                if distance < least:
                    nearest, least = node, distance
    return nearest


@subroutine
def begin_search(navigation: Navigation) -> None:
    """Forget the last one. A node whose cost is then set to -1 is never entered."""
    search = navigation.search
    resize(search.costs, len(navigation.nodes))
    resize(search.parents, len(navigation.nodes))
    resize(search.heap, 0)
    resize(search.path, 0)
    for node in range(len(search.costs)):
        search.costs[node] = math.inf


@subroutine
def _open(navigation: Navigation, node: int, parent: int, cost: float, rest: float) -> None:
    search, heap = navigation.search, navigation.search.heap
    place, opening = push(heap), Opening(cost + rest, node)
    search.costs[node], search.parents[node] = cost, parent
    while place and heap[(place - 1) // 2].estimate > opening.estimate:
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place] = opening


@inline
def _take_best(heap: Table[Opening]) -> Opening:
    best, last, place = heap[0], heap[len(heap) - 1], 0
    count = len(heap) - 1
    while 2 * place + 1 < count:
        child = 2 * place + 1
        child += int(child + 1 < count and heap[child + 1].estimate < heap[child].estimate)
        if heap[child].estimate >= last.estimate:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = last
    resize(heap, count)
    return best


@subroutine
def finish_search(navigation: Navigation, goal: int) -> None:
    """Fill in ``search.path`` and its cost, if the opened nodes lead to the goal."""
    search, nodes, graph = navigation.search, navigation.nodes, navigation.graphs[0]
    end = nodes[goal].position
    while len(search.heap):
        estimate, node = _take_best(search.heap)
        cost = search.costs[node]
        if node == goal:
            search.cost = cost
            while node != NONE:
                search.path[push(search.path)] = node
                node = search.parents[node]
            return
        if estimate > cost + length(end - nodes[node].position):  # It has since been bettered.
            continue
        for way in range(LINKS):
            if nodes[node].links[way] != NONE:
                edge = navigation.edges[nodes[node].links[way]]
                other, difficulty = edge.first + edge.second - node, difficulty_of(edge)
                further = cost + edge.length + (0.0 if difficulty == FREE else graph.break_cost)
                if difficulty != BLOCKED and further < search.costs[other]:
                    _open(navigation, other, node, further, length(end - nodes[other].position))


@kernel
def search_between(world: World, navigation: Navigation, crowd: Crowd) -> None:
    """Search from the node nearest to ``search.start`` to that nearest to ``search.end``."""
    mover = Mover(world, crowd, navigation.graphs[0].build, 0)
    begin_search(navigation)
    start = look_around(mover, navigation, navigation.search.start, False)
    goal = look_around(mover, navigation, navigation.search.end, False)
    if start != NONE and goal != NONE:
        _open(navigation, start, NONE, 0.0, 0.0)
        finish_search(navigation, goal)
