"""Finds, for each particle, the few planes that stand in for the shapes around it during a leg."""

from typing import NamedTuple

from sim.fluid.clearance import clearance_of
from sim.fluid.state import MAX_WALLS, Batch, Fluids, Wall
from sim.geometry.bounds import overlap, padded
from sim.geometry.convex import corner_of, triangle_normal
from sim.jit import Lanes, Span, clear, inline, raw_scratch, subroutine, with_lane
from sim.maths.rotation import conjugate
from sim.maths.scalar import side
from sim.maths.vector import ZERO, Vec3, dot
from sim.state.bodies import Bounds
from sim.state.world import World

_ROOM = 128
_FAR = 1e9
_FLUSH = 1e-3  # Of a spacing. Surfaces that are level to this are one.
_PARALLEL = 0.9999


class _Near(NamedTuple):
    """A plane near a particle."""

    distance: float
    normal: Vec3
    partner: int
    obstacle: int  # -1 once it is found to be hidden.


@subroutine
def find_walls(world: World, fluids: Fluids, rows: range) -> None:
    """Fill in the walls of some batches, the nearest first."""
    work, found = fluids.work, raw_scratch(_Near, _ROOM)
    for row in rows:
        batch = work.batches[row]
        batch.wall_count, batch.has_partners = 0, False
        for lane in range(batch.count):
            particle = work.order[batch.first + lane].particle
            position, count = (
                work.particles[particle].position,
                _look_around(world, fluids, particle, found),
            )
            for place in range(
                _drop_hidden(world, fluids, position, found, count) if count > 1 else count
            ):
                _set_wall(fluids, batch, lane, position, found[place], place)


@inline
def _look_around(world: World, fluids: Fluids, particle: int, found: Span[_Near]) -> int:
    """Fill in the planes that a particle can reach, the nearest first, and return their number."""
    work, leg, count = fluids.work, fluids.work.leg, 0
    packet, position = fluids.packets[work.packet_of[particle]], work.particles[particle].position
    for row in range(packet.first_obstacle, packet.first_obstacle + packet.obstacles):
        obstacle = work.obstacles[row]
        partner, point = work.partner_of[obstacle.body], position
        if partner:
            point = work.partners[partner].to_start @ position
        around = padded(Bounds(point, point), leg.sight)
        if obstacle.fluids >> leg.fluid & 1 and overlap(obstacle.bounds, around):
            distance, normal = clearance_of(world, obstacle, point)
            if distance < leg.sight:
                if partner:
                    normal = conjugate(work.partners[partner].to_start.rotation) @ normal
                place, count = count, min(count + 1, _ROOM - 1)
                while place and found[place - 1].distance > distance:
                    found[place] = found[place - 1]
                    place -= 1
                found[place] = _Near(distance, normal, partner, row)
    return count


@subroutine
def _drop_hidden(
    world: World, fluids: Fluids, position: Vec3, found: Span[_Near], count: int
) -> int:
    """Keep the planes that no nearer one hides, and return their number."""
    kept = 1
    for i in range(1, count):
        far = found[i]
        for k in range(kept):
            if far.obstacle >= 0:
                far = _seen_past(world, fluids, position, found[k], far)
        if far.obstacle >= 0 and kept < MAX_WALLS:
            found[kept] = far
            kept += 1
    return kept


@subroutine
def _seen_past(world: World, fluids: Fluids, position: Vec3, near: _Near, far: _Near) -> _Near:
    """Return what is left of a plane, given a nearer one.

    A seam in a floor is no wall, so a shape whose nearest point is not in front of the nearer plane
    is hidden. But a triangle that rises from such a seam could be crossed, and counts by its face.
    """
    flush = _FLUSH * fluids.models[fluids.work.leg.fluid].params.spacing
    facing, hidden = dot(near.normal, far.normal), _Near(far.distance, ZERO, 0, -1)
    if near.partner != far.partner or near.distance - far.distance * facing > flush:
        return far
    obstacle = fluids.work.obstacles[far.obstacle]
    if obstacle.triangle < 0 or facing > _PARALLEL:
        return hidden
    pose, library, rises = world.shapes[obstacle.shape].pose, world.library, False
    to_start = fluids.work.partners[far.partner].to_start
    point, turn, corner = to_start @ position, conjugate(to_start.rotation), ZERO
    for k in range(3):
        corner = turn @ (pose @ corner_of(library, obstacle.triangle, k) - point)
        rises |= dot(corner, near.normal) + near.distance > flush
    if not rises:
        return hidden
    face = turn @ (pose.rotation @ triangle_normal(library, obstacle.triangle))
    height = -dot(corner, face)
    if abs(height) < near.distance - flush:
        return far
    return _Near(abs(height), face * side(height), far.partner, far.obstacle)


@inline
def _with(vectors: Vec3[Lanes], lane: int, vector: Vec3) -> Vec3[Lanes]:
    x, y, z = vectors
    return Vec3(
        with_lane(x, lane, vector.x), with_lane(y, lane, vector.y), with_lane(z, lane, vector.z)
    )


@inline
def _set_wall(
    fluids: Fluids, batch: Batch, lane: int, position: Vec3, near: _Near, place: int
) -> None:
    work, wall, foot = fluids.work, _wall_at(batch, place), position - near.normal * near.distance
    wall.normal = _with(wall.normal, lane, near.normal)
    wall.level = with_lane(wall.level, lane, dot(near.normal, foot - work.leg.origin))
    if near.partner:
        wall.arm = _with(wall.arm, lane, foot - work.partners[near.partner].coupling.pose.position)
        wall.partners[lane], batch.has_partners = near.partner, True
    else:
        wall.fixed = with_lane(wall.fixed, lane, 1.0)


@inline
def _wall_at(batch: Batch, place: int) -> Wall:
    if place == batch.wall_count:
        clear(batch.walls, place)
        batch.walls[place].level = Lanes(-_FAR)
        batch.wall_count += 1
    return batch.walls[place]
