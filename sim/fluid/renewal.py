"""Takes particles away by age, by drains and for the cap, and makes new ones at emitters."""

import math

from sim.fluid.params import Emitter
from sim.fluid.state import GONE, Fluids, Model, Nozzle, Particle, Tally
from sim.jit import Span, Table, inline, kernel, part_of, push, reserve, resize, sqrt, subroutine
from sim.maths.rotation import Transform, to_local
from sim.maths.trigonometry import sin_cos
from sim.maths.vector import Vec3, absolute, cross, length, perpendicular, unit, vec3
from sim.state.bodies import Body
from sim.state.world import World

_GOLDEN_ANGLE = math.pi * (3.0 - math.sqrt(5.0))
_LOOSE = 1.08  # In spacings. A jet that left any closer packed would burst.
_ROUNDING = 1e-9
_WORD = 2**31 - 1


@kernel
def renew_particles(world: World, fluids: Fluids) -> None:
    """Bring each fluid's rows up to date, keeping them in the order of their making."""
    renewed, most = fluids.work.particles, len(fluids.particles)
    for index in range(len(fluids.models)):
        most += _count_due(world, fluids.models[index])
    reserve(renewed, most)
    reserve(fluids.particles, most)
    renewed.count = kept = 0
    for index in range(len(fluids.models)):
        model, tally = fluids.models[index], fluids.tallies[index]
        first = len(renewed)
        _keep_living(world, model, tally, particles_of(fluids, index), renewed)
        _emit(world, model, tally, model.params.max_particles - (len(renewed) - first), renewed)
        params, count = model.params, len(renewed) - first
        tally.particles = min(count, params.max_particles - params.reserve * params.priority)
        tally.evicted += count - tally.particles
        model.first = len(renewed) - tally.particles
    resize(fluids.particles, len(renewed))
    for index in range(len(fluids.models)):
        model, count = fluids.models[index], fluids.tallies[index].particles
        for i in range(count):
            fluids.particles[kept + i] = renewed[model.first + i]
        model.first = kept
        kept += count
    resize(fluids.particles, kept)


@inline
def particles_of(fluids: Fluids, index: int) -> Span[Particle]:
    """Return the rows of one fluid."""
    return part_of(fluids.particles, fluids.models[index].first, fluids.tallies[index].particles)


@inline
def _frame_of(body: Body) -> Transform:
    return body.pose * body.actor_frame


@inline
def _velocity_at(body: Body, point: Vec3) -> Vec3:
    return body.velocity + cross(body.spin, point - body.pose.position)


@inline
def _is_within(offset: Vec3, half_extents: tuple[float, float, float]) -> bool:
    x, y, z = absolute(offset) - vec3(half_extents)
    return max(x, y, z) <= 0.0


@subroutine
def _keep_living(
    world: World, model: Model, tally: Tally, particles: Span[Particle], kept: Table[Particle]
) -> None:
    drains = model.params.drains
    for i in range(len(particles)):
        particle, drained = particles[i], False
        for k in range(len(drains)):
            if model.drain_bodies[k] != GONE:
                point = particle.position
                if model.drain_bodies[k]:
                    point = to_local(_frame_of(world.bodies[model.drain_bodies[k]]), point)
                drained |= _is_within(point - vec3(drains[k].position), drains[k].half_extents)
        if drained:
            tally.drained += 1
        elif 0.0 < particle.lifetime <= particle.age + _ROUNDING:
            tally.expired += 1
        else:
            kept[push(kept)] = particle


@inline
def _sites_of(emitter: Emitter, spacing: float) -> int:
    """Return how many particles of a liquid fit side by side in a nozzle."""
    return max(int(math.pi * emitter.radius * emitter.radius / (spacing * spacing)), 1)


@subroutine
def _count_due(world: World, model: Model) -> int:
    """Set each nozzle's rate and what is due from it, and return the most that can be made."""
    params, apart, total = model.params, _LOOSE * model.params.spacing, 0
    for k in range(len(params.emitters)):
        emitter, nozzle, rate = params.emitters[k], model.nozzles[k], 0.0
        if emitter.enabled and nozzle.body != GONE:
            body, zone = world.bodies[nozzle.body], emitter.within
            mouth = _frame_of(body) @ vec3(emitter.position)
            if _is_within(mouth - vec3(zone.position), zone.half_extents):
                own = _velocity_at(body, mouth)
                rate = emitter.rate + emitter.per_metre * length(own)
                if params.kind == "liquid":
                    jet = _frame_of(body).rotation @ unit(vec3(emitter.direction)) * emitter.speed
                    leaving = length(jet - own * (1.0 - emitter.inherit))
                    rate = min(rate, _sites_of(emitter, apart) * leaving / apart)
        nozzle.rate, nozzle.due = rate, int(nozzle.owed + rate * world.dt + _ROUNDING)
        total += nozzle.due
    return min(total, params.max_particles)


@subroutine
def _emit(world: World, model: Model, tally: Tally, room: int, made: Table[Particle]) -> None:
    """Make what is due. If there is too little room, the emitters share it."""
    emitters, due, room = model.params.emitters, 0, max(room, 0)
    for k in range(len(emitters)):
        due += model.nozzles[k].due
    for k in range(len(emitters)):
        nozzle = model.nozzles[k]
        count = nozzle.due if due <= room else min(int(nozzle.due / due * room + 0.5), room)
        for i in range(count):
            wait = (i + 1 - nozzle.owed) / nozzle.rate
            _launch(world, model, emitters[k], nozzle, k, wait, made[push(made)])
            nozzle.made += 1
        nozzle.owed += nozzle.rate * world.dt - nozzle.due
        due, room = due - nozzle.due, room - count
        tally.emitted += count
        tally.refused += nozzle.due - count


@inline
def _chance(nozzle: Nozzle, stream: int) -> float:
    """Return a number from 0 to 1 that looks random, for the particle that a nozzle is making."""
    bits = ((nozzle.made & _WORD) * 1_103_515_245 + stream * 974_711 + 12_345) & _WORD
    for _ in range(3):
        bits = ((bits ^ bits >> 15) * 739_982_445) & _WORD
    return (bits ^ bits >> 16) / _WORD


@subroutine
def _launch(
    world: World,
    model: Model,
    emitter: Emitter,
    nozzle: Nozzle,
    place: int,
    wait: float,
    particle: Particle,
) -> None:
    """Make a particle that was due ``wait`` into the last step, and so is already on its way.

    A liquid's take turns at the sites of a sunflower's seeds, so that none overlap.
    """
    body, spacing, stream = world.bodies[nozzle.body], _LOOSE * model.params.spacing, 8 * place
    if model.params.kind == "liquid":
        sites = _sites_of(emitter, spacing)
        out = spacing * sqrt((nozzle.made % sites + 0.5) / math.pi) if sites > 1 else 0.0
        sine, cosine = sin_cos(nozzle.made % sites * _GOLDEN_ANGLE)
    else:
        out = emitter.radius * sqrt(_chance(nozzle, stream))
        sine, cosine = sin_cos(math.tau * _chance(nozzle, stream + 1))
    frame, along = _frame_of(body), unit(vec3(emitter.direction))
    across = perpendicular(along)
    mouth = frame @ (vec3(emitter.position) + (across * cosine + cross(along, across) * sine) * out)
    own = _velocity_at(body, mouth)
    particle.velocity = frame.rotation @ along * emitter.speed + own * emitter.inherit
    particle.velocity += _in_ball(nozzle, stream + 2) * emitter.scatter
    particle.position = mouth + (particle.velocity - own) * (world.dt - wait)
    particle.lifetime = emitter.lifetime


@inline
def _in_ball(nozzle: Nozzle, stream: int) -> Vec3:
    """Return a point of the unit ball. The greatest of three chances is spread as its radius is."""
    height = 2.0 * _chance(nozzle, stream) - 1.0
    sine, cosine = sin_cos(math.tau * _chance(nozzle, stream + 1))
    ring = sqrt(1.0 - height * height)
    out = max(_chance(nozzle, stream + 2), _chance(nozzle, stream + 3), _chance(nozzle, stream + 4))
    return Vec3(ring * cosine, height, ring * sine) * out
