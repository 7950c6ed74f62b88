"""Groups particles in packets, each of which asks the broad phase for its shapes once a step."""

import math

from sim.fluid.renewal import particles_of
from sim.fluid.state import Fluids, Model, Packet
from sim.geometry.bounds import overlap, padded, reaches_plane, seen_from, union
from sim.geometry.convex import corner_of
from sim.geometry.rays import beam_of
from sim.geometry.searching import Search, begin_search, next_met, nodes_of
from sim.geometry.tree import first_leaf, next_leaf
from sim.jit import inline, kernel, push, raw_scratch, resize, subroutine
from sim.maths.scalar import clamp
from sim.maths.vector import Y_AXIS, Vec3, length, lower, splat, upper
from sim.state.bodies import Bounds, Collider, Tree
from sim.state.world import World

_FURTHEST_CELL = 2.0**30


@kernel
def gather_packets(world: World, fluids: Fluids) -> None:
    """Find the packet of every particle, and what each packet could meet."""
    work, size = fluids.work, 16
    while size < 2 * len(fluids.particles):
        size *= 2
    resize(work.buckets, size)
    resize(work.packet_of, len(fluids.particles))
    for i in range(size):
        work.buckets[i] = -1
    fluids.packets.count = work.obstacles.count = 0
    for index in range(len(fluids.models)):
        _place_particles(fluids, index)
    for row in range(len(fluids.packets)):
        _gather_shapes(world, fluids, fluids.packets[row])


@inline
def _cell_of(coordinate: float) -> int:
    return math.floor(clamp(coordinate, -_FURTHEST_CELL, _FURTHEST_CELL))


@subroutine
def _place_particles(fluids: Fluids, index: int) -> None:
    model, tally, particles = (
        fluids.models[index],
        fluids.tallies[index],
        particles_of(fluids, index),
    )
    scale, tally.packets = 1.0 / model.packet_edge, 0
    for i in range(len(particles)):
        point = particles[i].position
        x, y, z = point * scale
        row = _packet_at(fluids, model, (_cell_of(x), _cell_of(y), _cell_of(z)))
        packet, alone = fluids.packets[row], Bounds(point, point)
        packet.bounds = union(packet.bounds, alone) if packet.particles else alone
        packet.particles += 1
        tally.packets += not packet.fluids >> index & 1
        packet.fluids |= 1 << index
        fluids.work.packet_of[model.first + i] = row


@inline
def _packet_at(fluids: Fluids, model: Model, cell: tuple[int, int, int]) -> int:
    """Return the row of a cell's packet, which is made if there is none."""
    buckets, (x, y, z) = fluids.work.buckets, cell
    bucket = (x * 73_856_093 + y * 19_349_663 + z * 83_492_791 + model.family) & len(buckets) - 1
    while buckets[bucket] >= 0:
        packet = fluids.packets[buckets[bucket]]
        if packet.cell == cell and packet.family == model.family:
            return buckets[bucket]
        bucket = (bucket + 1) & len(buckets) - 1
    buckets[bucket] = push(fluids.packets)
    packet, across = fluids.packets[buckets[bucket]], model.packet_edge / model.params.spacing
    packet.cell, packet.family, packet.edge = cell, model.family, model.packet_edge
    packet.low = Vec3(float(x), float(y), float(z)) * model.packet_edge
    packet.room = across * across * across
    return buckets[bucket]


@subroutine
def _gather_shapes(world: World, fluids: Fluids, packet: Packet) -> None:
    model, packet.first_obstacle = fluids.models[packet.family], len(fluids.work.obstacles)
    reach = model.params.motion_limit * model.params.spacing + model.smoothing.wall_reach
    bounds = padded(packet.bounds, reach)
    for i in range(len(world.planes)):
        if reaches_plane(bounds, world.shapes[world.planes[i]].pose):
            _gather(world, fluids, packet, world.planes[i], bounds)
    _search(world, fluids, packet, world.fixed_tree, bounds)
    _search(world, fluids, packet, world.moving_tree, bounds)
    packet.obstacles = len(fluids.work.obstacles) - packet.first_obstacle


@subroutine
def _search(world: World, fluids: Fluids, packet: Packet, tree: Tree, bounds: Bounds) -> None:
    leaf = first_leaf(tree, bounds)
    while leaf:
        shape = world.shapes[tree.nodes[leaf].item]
        body = world.bodies[shape.body]
        travel = (length(body.velocity) + length(body.spin) * shape.swing_radius) * world.dt
        if overlap(shape.bounds, padded(bounds, travel)):
            _gather(world, fluids, packet, tree.nodes[leaf].item, padded(bounds, travel))
        leaf = next_leaf(tree, leaf, bounds)


@inline
def _fluids_that_meet(fluids: Fluids, packet: Packet, shape: Collider) -> int:
    x, y, z = shape.solid.half_extents
    size = math.inf if shape.solid.kind == "plane" else 2.0 * (max(x, y, z) + shape.solid.radius)
    bits = 0
    for index in range(0 if shape.trigger else len(fluids.models)):
        params = fluids.models[index].params
        if shape.group & params.mask and size >= params.smallest_shape:
            bits |= 1 << index
    return bits & packet.fluids


@subroutine
def _gather(world: World, fluids: Fluids, packet: Packet, row: int, bounds: Bounds) -> None:
    """Add a shape to a packet; or of a mesh, the triangles in some bounds."""
    shape = world.shapes[row]
    meeting = _fluids_that_meet(fluids, packet, shape)
    if not meeting:
        return
    if shape.solid.kind != "mesh":
        endless = Bounds(splat(-math.inf), splat(math.inf))
        _add(
            fluids,
            row,
            shape,
            -1,
            endless if shape.solid.kind == "plane" else shape.bounds,
            meeting,
        )
        return
    library, nodes = world.library, nodes_of(world.library, shape.solid)
    search = begin_search(raw_scratch(Search, 1)[0], beam_of(seen_from(shape.pose, bounds), Y_AXIS))
    face = next_met(search, nodes, 0.0)
    while face >= 0:
        triangle = shape.solid.first_face + face
        a = shape.pose @ corner_of(library, triangle, 0)
        b = shape.pose @ corner_of(library, triangle, 1)
        c = shape.pose @ corner_of(library, triangle, 2)
        around = Bounds(lower(lower(a, b), c), upper(upper(a, b), c))
        _add(fluids, row, shape, triangle, around, meeting)
        face = next_met(search, nodes, 0.0)


@inline
def _add(
    fluids: Fluids, row: int, shape: Collider, triangle: int, bounds: Bounds, meeting: int
) -> None:
    obstacle = fluids.work.obstacles[push(fluids.work.obstacles)]
    obstacle.shape, obstacle.body, obstacle.triangle = row, shape.body, triangle
    obstacle.bounds, obstacle.fluids = bounds, meeting
