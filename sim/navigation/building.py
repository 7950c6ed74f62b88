"""Builds the graph by standing and walking a character among the static actors.

Each kernel goes on from ``navigation.done``, as it may run out of room many times.
"""

from sim.character.moving import bears, move, settle
from sim.character.state import Crowd, Mover, Stance, Touch
from sim.character.surroundings import cast, convex_of, gather, nearest_gap
from sim.geometry.bounds import padded
from sim.geometry.convex import whole
from sim.geometry.flats import sweep_quickly
from sim.geometry.rays import MISS
from sim.jit import inline, kernel, push, reserve, resize, subroutine
from sim.maths.rotation import NO_TURN, Transform
from sim.maths.vector import Y_AXIS, ZERO, Vec3, flattened, length
from sim.navigation.state import LINKS, NONE, Navigation
from sim.state.bodies import Bounds
from sim.state.world import World

_ONWARD = (1, 0), (1, 1), (0, 1), (-1, 1)  # The other four directions are their opposites.
_FALL = 1e-6  # m; a downward part keeps a move to the ground.


@kernel
def place_nodes(world: World, navigation: Navigation, crowd: Crowd) -> None:
    """Put a node on every floor of each column that a bot can stand on."""
    graph, nodes, columns = navigation.graphs[0], navigation.nodes, navigation.columns
    mover, low = Mover(world, crowd, graph.build, 0), graph.bounds.low
    while navigation.done < graph.along_x * graph.along_z:
        first = columns[navigation.done]
        resize(nodes, first)
        x = low.x + navigation.done // graph.along_z * graph.spacing
        z = low.z + navigation.done % graph.along_z * graph.spacing
        _find_tops(mover, navigation, Vec3(x, graph.bounds.high.y, z), graph.bounds.high.y - low.y)
        for i in range(len(navigation.heights)):
            stands, feet = _stand_on(mover, Vec3(x, navigation.heights[i], z))
            for other in range(first, len(nodes)):
                stands &= abs(nodes[other].position.y - feet.y) > 0.5 * graph.build.physique.height
            if stands:
                node = nodes[push(nodes)]
                node.position = feet
                for way in range(LINKS):
                    node.links[way] = NONE
        navigation.done += 1
        columns[navigation.done] = len(nodes)
    navigation.done = 0


@subroutine
def _find_tops(mover: Mover, navigation: Navigation, top: Vec3, depth: float) -> None:
    """Find the height at which a plumb line meets each piece."""
    pieces, heights = mover.crowd.pieces, navigation.heights
    gather(mover, padded(Bounds(top - Y_AXIS * depth, top), 1e-6))
    resize(heights, 0)
    for i in range(len(pieces)):
        line = whole(mover.world.library, mover.crowd.point, Transform(top, NO_TURN))
        hit = sweep_quickly(line, -Y_AXIS, depth, convex_of(mover.world, pieces[i]))
        if 0.0 < hit.distance < MISS:
            heights[push(heights)] = top.y - hit.distance


@subroutine
def _stand_on(mover: Mover, point: Vec3) -> tuple[bool, Vec3]:
    """Find the least lift at which a bot is clear, and let it down from there."""
    build, physique = mover.build, mover.build.physique
    most = physique.step_height + 1.5 * (physique.radius + physique.skin) * build.steepest
    for quarter in range(5):
        lift = 0.25 * quarter * most
        feet = point + Y_AXIS * lift
        if nearest_gap(mover, feet).distance >= 0.9 * physique.skin:
            touch = cast(mover, feet, -Y_AXIS, lift + physique.skin, False)
            return bears(mover, touch), feet - Y_AXIS * min(touch.distance, lift)
    return False, point


@kernel
def link_nodes(world: World, navigation: Navigation, crowd: Crowd) -> None:
    """Join each node to those of the next columns that a bot can walk to, and back from."""
    graph, nodes, columns = navigation.graphs[0], navigation.nodes, navigation.columns
    mover = Mover(world, crowd, graph.build, 0)
    while navigation.done < graph.along_x * graph.along_z:
        for first in range(columns[navigation.done], columns[navigation.done + 1]):
            for way in range(LINKS // 2):
                x = navigation.done // graph.along_z + _ONWARD[way][0]
                z = navigation.done % graph.along_z + _ONWARD[way][1]
                is_inside = 0 <= x < graph.along_x and z < graph.along_z
                if is_inside and nodes[first].links[way] == NONE:
                    _link(mover, navigation, first, way, x * graph.along_z + z)
        navigation.done += 1
    navigation.done = 0


@inline
def _link(mover: Mover, navigation: Navigation, first: int, way: int, column: int) -> None:
    nodes, edges, back = navigation.nodes, navigation.edges, way + LINKS // 2
    reserve(edges, len(edges) + 1)
    for second in range(navigation.columns[column], navigation.columns[column + 1]):
        start, end = nodes[first].position, nodes[second].position
        is_free = nodes[first].links[way] == NONE and nodes[second].links[back] == NONE
        if is_free and _walks(mover, start, end) and _walks(mover, end, start):
            row = push(edges)
            edges[row].first = first
            edges[row].second = second
            edges[row].length = length(end - start)
            nodes[first].links[way] = nodes[second].links[back] = row


@subroutine
def _walks(mover: Mover, start: Vec3, end: Vec3) -> bool:
    """Tell whether a straight walk gets there, without leaving the ground or its line."""
    physique, touches = mover.build.physique, mover.crowd.touches
    kept = len(touches)
    stance = settle(mover, Stance(start, False, Touch(0.0, ZERO, ZERO, 0, 0, False), 0))
    stance = move(mover, stance, flattened(end - start, Y_AXIS) - Y_AXIS * _FALL)
    resize(touches, kept)
    miss = stance.position - end
    is_there = (
        length(flattened(miss, Y_AXIS)) < physique.skin and abs(miss.y) < 0.5 * physique.height
    )
    return stance.grounded and is_there
