"""Moves particles through a substep, and keeps them out of shapes."""

from sim.fluid.batches import widened
from sim.fluid.forces import follow_wall, press, show_batch
from sim.fluid.params import FluidParams
from sim.fluid.state import Batch, Fluids, Wall
from sim.jit import Lanes, inline, maximum, minimum, subroutine, where
from sim.maths.vector import Vec3, dot, flattened, length
from sim.state.settings import Contacts
from sim.state.world import World

_TINY = 1e-20
_LAST_DITCH = 0.5  # Of the collision distance. Nothing is forced nearer to a fixed shape.


@subroutine
def move_batches(world: World, fluids: Fluids, rows: range) -> None:
    """Accelerate some batches, and move them."""
    work, leg, model = fluids.work, fluids.work.leg, fluids.models[fluids.work.leg.fluid]
    params, contacts = model.params, world.settings.contacts
    fall, kept = widened(leg.gravity * leg.substep), Lanes(1.0 / (1.0 + params.drag * leg.substep))
    for row in rows:
        batch = work.batches[row]
        if params.kind == "liquid":
            press(work, model, row)
        else:
            for k in range(batch.wall_count):
                follow_wall(work, batch, batch.walls[k])
        batch.velocity = _capped((batch.velocity + fall) * kept, leg.top_speed)
        for k in range(batch.wall_count):
            _collide(batch, batch.walls[k], params, contacts, leg.substep)
        move = batch.velocity * Lanes(leg.substep)
        if batch.wall_count:
            move = _pushed_out(batch, move, params, contacts.max_push_speed, leg.substep)
            move = _held_back(batch, _capped(move, leg.top_speed * leg.substep), params)
        batch.position += move
        if params.kind == "liquid":
            show_batch(work, row)


@inline
def _capped(vectors: Vec3[Lanes], limit: float) -> Vec3[Lanes]:
    return vectors * (Lanes(limit) / maximum(length(vectors), limit))


@inline
def _collide(
    batch: Batch, wall: Wall, params: FluidParams, contacts: Contacts, substep: float
) -> None:
    """Stop the particles that would come within the collision distance, or bounce them."""
    relative = batch.velocity - wall.velocity
    closing = -dot(wall.normal, relative)
    gap = maximum(wall.distance - params.collision_distance * params.spacing, 0.0)
    stop = maximum(closing - gap * (1.0 / substep), 0.0)
    if params.restitution > 0.0:
        bounce = where(
            closing > contacts.bounce_threshold, closing * (1.0 + params.restitution), stop
        )
        stop = where(stop > 0.0, bounce, 0.0)
    slip = flattened(relative, wall.normal)
    grip = minimum(stop * params.friction / (length(slip) + _TINY), 1.0)
    kick = wall.normal * stop - slip * grip
    batch.velocity += kick
    wall.kick += kick


@inline
def _pushed_out(
    batch: Batch, move: Vec3[Lanes], params: FluidParams, fastest: float, substep: float
) -> Vec3[Lanes]:
    """Add to a move what takes it out of each wall. That gives no speed. Fixed walls prevail."""
    for turn in range(0 if batch.has_partners else 1, 2):
        for k in range(batch.wall_count):
            wall = batch.walls[k]
            gap = wall.distance - params.collision_distance * params.spacing
            gap = maximum(gap, -fastest * substep)
            lack = -gap - dot(wall.normal, move - wall.velocity * Lanes(substep))
            move += wall.normal * (maximum(lack, 0.0) * (wall.fixed if turn else -wall.fixed + 1.0))
    return move


@inline
def _held_back(batch: Batch, move: Vec3[Lanes], params: FluidParams) -> Vec3[Lanes]:
    """Shorten a move that would still cross a fixed wall, as one wall can push it into another."""
    least, share = _LAST_DITCH * params.collision_distance * params.spacing, Lanes(1.0)
    for k in range(batch.wall_count):
        wall = batch.walls[k]
        room, approach = maximum(wall.distance - least, 0.0), -dot(wall.normal, move) * wall.fixed
        share = minimum(share, where(approach > room, room / maximum(approach, _TINY), 1.0))
    return move * share
