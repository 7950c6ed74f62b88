"""The compiled half of an array of rays.

A ray mostly waits for memory. So they are cast in the order of where they are heading, and each
finds in the cache what the one before has fetched.
"""

import math

from sim.collision.queries import run_query
from sim.geometry.bounds import union
from sim.geometry.rays import Ray, beam_of, stretch_within
from sim.jit import (
    Int32,
    Record,
    Table,
    clear,
    inline,
    kernel,
    maximum,
    part_of,
    prefetch,
    resize,
    scratch,
    share_out,
    subroutine,
)
from sim.maths.rotation import Transform
from sim.maths.vector import Vec3, component, unit
from sim.scene.asking import Asking, take_up
from sim.state.bodies import Bounds
from sim.state.queries import QueryState
from sim.state.world import World

_MOST_BITS = 5  # Of a cell's place along each axis.
_AHEAD = 4  # Rays.
_GRAIN = 256


class RayHit(Record):
    """The channels of a ``Candidate``, laid out as the user gets them."""

    query: int
    actor: int
    shape: int
    face: int
    distance: float
    position: Vec3
    normal: Vec3


class Rays(Record):
    """Rays that share all else with the first query of an ``Asking``, and their answers."""

    origins: Table[Vec3]
    directions: Table[Vec3]
    hits: Table[RayHit]
    cells: Table[Int32]  # By ray.
    places: Table[Int32]  # By cell.
    order: Table[Int32]


@kernel
def answer_rays(world: World, asking: Asking, rays: Rays) -> None:
    """Give each ray a row of ``hits``."""
    count, asked, bits = len(rays.origins), asking.asked[0], 0
    while bits < _MOST_BITS and 8 << 3 * bits <= count:
        bits += 1
    resize(rays.hits, count)
    resize(rays.cells, count)
    resize(rays.order, count)
    resize(rays.places, 1 << 3 * bits)
    _sort(rays, _bounds_of_all(world), asked.reach, bits)
    grain = count if asked.pre_filter or asked.post_filter else _GRAIN  # Those may write anywhere.
    share_out(world.crew, _cast, (world, asking, rays), range(count), grain)


@inline
def _bounds_of_all(world: World) -> Bounds:
    fixed, moving = world.fixed_tree, world.moving_tree
    first, second = fixed.nodes[fixed.root].bounds, moving.nodes[moving.root].bounds
    return union(first if fixed.root else second, second if moving.root else first)


@inline
def _sort(rays: Rays, bounds: Bounds, reach: float, bits: int) -> None:
    for cell in range(len(rays.places)):
        rays.places[cell] = 0
    for i in range(len(rays.origins)):
        rays.directions[i] = unit(rays.directions[i])
        rays.cells[i] = _cell_of(Ray(rays.origins[i], rays.directions[i]), bounds, reach, bits)
        rays.places[rays.cells[i]] += 1
    place = 0
    for cell in range(len(rays.places)):
        place, rays.places[cell] = place + rays.places[cell], place
    for i in range(len(rays.origins)):
        rays.order[rays.places[rays.cells[i]]] = i
        rays.places[rays.cells[i]] += 1


@inline
def _cell_of(ray: Ray, bounds: Bounds, reach: float, bits: int) -> int:
    """Return the place on a Z-order curve of the middle of a ray's way through the bounds."""
    first, last = stretch_within(
        beam_of(Bounds(ray.origin, ray.origin), ray.direction), reach, bounds
    )
    x, y, z = bounds.high - bounds.low
    middle, cell = ray.origin + ray.direction * (0.5 * (first + last)) - bounds.low, 0
    scale = (1 << bits) / maximum(maximum(x, y), maximum(z, 1e-9))
    for axis in range(3):
        place = component(middle, axis) * scale
        steps = int(place) if 0.0 < place < 1 << bits else 0
        for bit in range(_MOST_BITS):
            cell |= (steps >> bit & 1) << 3 * bit + axis
    return cell


@subroutine
def _cast(world: World, asking: Asking, rays: Rays, places: range) -> None:
    query = scratch(QueryState, 1)[0]
    take_up(asking, 0, query)
    for place in places:
        later = rays.order[min(place + _AHEAD, len(rays.order) - 1)]
        prefetch(part_of(rays.origins, later, 1))
        prefetch(part_of(rays.directions, later, 1))
        prefetch(part_of(rays.hits, later, 1))
        i, nearest = rays.order[place], query.nearest
        query.pose = Transform(rays.origins[i], query.pose.rotation)
        query.direction, query.candidate.query = rays.directions[i], i
        run_query(world, query, asking.found)
        hit = rays.hits[i]
        if nearest.actor:
            hit.actor, hit.shape, hit.face = nearest.actor, nearest.shape, nearest.face
            hit.position, hit.normal = nearest.position, nearest.normal
        else:
            clear(rays.hits, i)
        hit.query, hit.distance = i, nearest.distance if nearest.actor else math.inf
