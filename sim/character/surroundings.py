"""Finds the pieces near a character, and where they stop it."""

import math

from sim.character.state import Build, Mover, Piece, Touch
from sim.geometry.bounds import bounds_of, overlap, padded, reaches_plane, seen_from, swept
from sim.geometry.convex import Convex, centre_of, shifted, triangle_normal, whole
from sim.geometry.distance import Gap, distance_between, gap_along, gap_between
from sim.geometry.flats import sweep_quickly
from sim.geometry.rays import MISS, beam_of
from sim.geometry.searching import Search, begin_search, next_met, nodes_of
from sim.geometry.tree import first_leaf, next_leaf
from sim.jit import Table, inline, maximum, minimum, push, raw_scratch, resize, subroutine
from sim.maths.rotation import NO_TURN, Transform
from sim.maths.scalar import side
from sim.maths.vector import Y_AXIS, ZERO, Vec3, dot
from sim.state.bodies import Bounds, Solid
from sim.state.world import World

# The share of its skin that a move may graze away without a hit, so that seams catch nothing.
SLACK = 0.1
_PARALLEL = 1e-9
_TIE = 0.05  # The weight of all else against distance, in choosing among hits.
_MOST_ADVANCES = 48


@inline
def pose_at(build: Build, feet: Vec3) -> Transform:
    """Return the frame of a character's shape."""
    lift = 0.5 * build.physique.height + build.physique.skin
    return Transform(feet + build.up * lift, build.rotation)


@inline
def shape_at(mover: Mover, feet: Vec3) -> Convex:
    """Return a character's shape."""
    return whole(mover.world.library, mover.build.solid, pose_at(mover.build, feet))


@inline
def convex_of(world: World, piece: Piece) -> Convex:
    """Return a piece's solid."""
    return Convex(world.library, piece.solid, piece.pose, piece.triangle, 1.0)


@inline
def is_marked(marks: Table[bool], body: int) -> bool:
    """Read a table by body, which may end before the last."""
    return body < len(marks) and marks[body]


@subroutine
def size_of(world: World, body: int) -> float:
    """Return the width of a ball, about a body's centre of mass, that holds its shapes."""
    row, reach = world.bodies[body].first_shape, 0.0
    while row:
        shape = world.shapes[row]
        if not shape.trigger:
            reach = maximum(reach, shape.swing_radius + shape.solid.radius)
        row = shape.next_shape
    return 2.0 * reach


@subroutine
def meets(mover: Mover, row: int) -> bool:
    """Tell whether a character meets one of the world's shapes."""
    world, crowd, build = mover.world, mover.crowd, mover.build
    shape = world.shapes[row]
    motion = world.bodies[shape.body].motion
    if shape.trigger or not shape.group & build.physique.mask:
        return False
    if motion == "static" or build.only_static:
        return motion == "static"
    if motion == "kinematic":
        return not is_marked(crowd.carried, shape.body)
    if build.is_bot and is_marked(crowd.rubble, shape.body):
        return False
    return build.physique.small == 0.0 or size_of(world, shape.body) >= build.physique.small


@subroutine
def gather(mover: Mover, bounds: Bounds) -> None:
    """Fill ``crowd.pieces`` with all that a character may meet within some bounds."""
    world, crowd = mover.world, mover.crowd
    resize(crowd.pieces, 0)
    for i in range(len(world.planes)):
        row = world.planes[i]
        if reaches_plane(bounds, world.shapes[row].pose) and meets(mover, row):
            add_shape(mover, row, bounds)
    for tree in (world.fixed_tree, world.moving_tree):
        leaf = first_leaf(tree, bounds)
        while leaf:
            row = tree.nodes[leaf].item
            if overlap(world.shapes[row].bounds, bounds) and meets(mover, row):
                add_shape(mover, row, bounds)
            leaf = next_leaf(tree, leaf, bounds)
    if mover.build.only_static:
        return

    leaf = first_leaf(crowd.obstacle_tree, bounds)
    while leaf:
        obstacle = crowd.obstacles[crowd.obstacle_tree.nodes[leaf].item - 1]
        pose = Transform(obstacle.position, obstacle.rotation)
        _add(mover, obstacle.solid, pose, -1, 0).owner = obstacle.id
        leaf = next_leaf(crowd.obstacle_tree, leaf, bounds)
    leaf = first_leaf(crowd.character_tree, bounds)
    while leaf:
        other = crowd.characters[crowd.character_tree.nodes[leaf].item - 1]
        slips = mover.build.slips or other.build.slips
        is_passed = slips and mover.build.is_bot and other.build.is_bot
        if other.present and other.id != mover.id and not is_passed:
            pose = pose_at(other.build, other.position)
            _add(mover, other.build.solid, pose, -1, 0).owner = other.id
        leaf = next_leaf(crowd.character_tree, leaf, bounds)


@subroutine
def _add(mover: Mover, solid: Solid, pose: Transform, triangle: int, body: int) -> Piece:
    piece = mover.crowd.pieces[push(mover.crowd.pieces)]
    piece.solid, piece.pose, piece.triangle = solid, pose, triangle
    piece.body, piece.owner = body, mover.world.bodies[body].id
    return piece


@subroutine
def add_shape(mover: Mover, row: int, bounds: Bounds) -> None:
    """Add a shape to the pieces, or of a mesh the triangles within some bounds."""
    shape = mover.world.shapes[row]
    if shape.solid.kind != "mesh":
        _add(mover, shape.solid, shape.pose, -1, shape.body)
        return
    nodes = nodes_of(mover.world.library, shape.solid)
    search = begin_search(raw_scratch(Search, 1)[0], beam_of(seen_from(shape.pose, bounds), Y_AXIS))
    face = next_met(search, nodes, 0.0)
    while face >= 0:
        _add(mover, shape.solid, shape.pose, shape.solid.first_face + face, shape.body)
        face = next_met(search, nodes, 0.0)


@subroutine
def gap_to(shape: Convex, piece: Convex) -> Gap:
    """Return the gap. A triangle that cuts the core is left by its face, not along the mesh."""
    gap = distance_between(shape, piece)
    if gap.normal != ZERO:
        return gap
    if piece.triangle < 0:
        return gap_between(shape, piece)
    normal = piece.pose.rotation @ triangle_normal(piece.library, piece.triangle)
    normal *= side(dot(centre_of(piece) - centre_of(shape), normal))
    return Gap(gap_along(shape, piece, normal), normal, gap.on_first)


@subroutine
def _advance(shape: Convex, way: Vec3, reach: float, piece: Convex, skin: float, gap: Gap) -> Gap:
    """Return how far a shape goes until it is a skin from a piece, with a point of the piece.

    Each round goes up to a plane that parts the two, so it cannot overshoot. It goes on into the
    slack, to learn whether it only grazes.
    """
    travelled, least, stop = 0.0, (1.0 - SLACK) * skin, Gap(MISS, ZERO, ZERO)
    for _ in range(_MOST_ADVANCES):
        closing = dot(way, gap.normal)
        if closing <= _PARALLEL or gap.distance - closing * (reach - travelled) > least:
            return Gap(MISS, ZERO, ZERO)
        if stop.distance == MISS and gap.distance <= 1.001 * skin:
            stop = Gap(travelled, gap.normal, gap.on_first + gap.normal * gap.distance)
        if gap.distance <= 1.0001 * least:
            break
        travelled += (gap.distance - (skin if stop.distance == MISS else least)) / closing
        gap = gap_to(shifted(shape, way * travelled), piece)
    return stop if stop.distance != MISS else Gap(travelled, gap.normal, gap.on_first)


@subroutine
def cast(mover: Mover, feet: Vec3, way: Vec3, reach: float, escaping: bool) -> Touch:
    """Return what first stops a move. One that is ``escaping`` ignores what it begins in.

    Of hits that are about as near, a floor counts rather than the foot of a wall, and a face
    rather than the edge of its neighbour.
    """
    world, pieces, skin = mover.world, mover.crowd.pieces, mover.build.physique.skin
    shape = shape_at(mover, feet)
    gather(mover, padded(swept(bounds_of(shape.solid, shape.pose), way * reach), skin))
    found, nearest, best = Touch(MISS, ZERO, ZERO, 0, 0, False), MISS, math.inf
    for i in range(len(pieces)):
        piece = convex_of(world, pieces[i])
        gap = gap_to(shape, piece)
        if escaping and gap.distance <= 0.0:
            continue
        hit = _advance(shape, way, minimum(reach, nearest + 2.0 * skin), piece, skin, gap)
        if hit.distance != MISS:
            gentle = _is_gentle(mover.build, piece, -hit.normal)
            rank = hit.distance + _TIE * (minimum(gap.distance, skin) - 2.0 * SLACK * skin * gentle)
            nearest = minimum(nearest, hit.distance)
            if rank < best:
                body, owner, best = pieces[i].body, pieces[i].owner, rank
                found = Touch(0.0, -hit.normal, hit.on_first, body, owner, gentle)
    return Touch(nearest, found.normal, found.point, found.body, found.owner, found.gentle)


@inline
def _is_gentle(build: Build, piece: Convex, normal: Vec3) -> bool:
    """Tell whether a touch is within the slope limit. No edge of a steep triangle is."""
    if piece.triangle >= 0:
        face = piece.pose.rotation @ triangle_normal(piece.library, piece.triangle)
        if abs(dot(face, build.up)) < build.least_lean:
            return False
    return dot(normal, build.up) >= build.least_lean


@subroutine
def nearest_gap(mover: Mover, feet: Vec3) -> Gap:
    """Return the least gap to anything within a skin, or MISS."""
    shape, pieces = shape_at(mover, feet), mover.crowd.pieces
    gather(mover, padded(bounds_of(shape.solid, shape.pose), mover.build.physique.skin))
    least = Gap(MISS, ZERO, ZERO)
    for i in range(len(pieces)):
        gap = gap_to(shape, convex_of(mover.world, pieces[i]))
        least = gap if gap.distance < least.distance else least
    return least


@subroutine
def is_ground_beside(mover: Mover, point: Vec3, way: Vec3) -> bool:
    """Tell whether ground within the slope limit leads away from a point, in a level direction."""
    world, build, pieces = mover.world, mover.build, mover.crowd.pieces
    aside = 0.25 * build.physique.skin
    rise = aside * (build.steepest + 0.1)
    start = point + way * aside + build.up * rise
    gather(mover, padded(swept(Bounds(start, start), build.up * (-2.0 * rise)), aside))
    ray = whole(world.library, mover.crowd.point, Transform(start, NO_TURN))
    first = Gap(MISS, ZERO, ZERO)
    for i in range(len(pieces)):
        hit = sweep_quickly(ray, -build.up, 2.0 * rise, convex_of(world, pieces[i]))
        first = hit if hit.distance < first.distance else first
    return 0.0 < first.distance < MISS and -dot(first.normal, build.up) >= build.least_lean
