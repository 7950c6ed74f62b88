"""A fluid's step: substeps, in legs that are short enough for neighbours and walls to hold."""

import math

from sim.fluid.batches import list_neighbours, load_batches, store_batches
from sim.fluid.forces import end_leg, find_densities, show_batches, smooth_velocities
from sim.fluid.moving import move_batches
from sim.fluid.params import COURANT
from sim.fluid.partners import (
    load_partners,
    meet_partners,
    move_partners,
    place_partners,
    weigh_partners,
)
from sim.fluid.state import Fluids, Model, Particle
from sim.fluid.walls import find_walls
from sim.jit import (
    Span,
    inline,
    kernel,
    part_of,
    push,
    reserve,
    resize,
    share_out,
    sqrt,
    subroutine,
)
from sim.maths.rotation import IDENTITY
from sim.maths.vector import dot, length, vec3
from sim.state.world import World

_GRAIN = 32  # Batches.
# These three are in spacings.
_LIQUID_LEG, _SPRAY_LEG = 0.8, 2.0  # How far the fastest particle goes in a leg.
_SLACK = 0.5  # How much further one may go, if it is struck on the way.
_MOST_BLENDING = 0.25  # Viscosity is applied often enough to take this share of a particle's lead.


@kernel
def move_particles(world: World, fluids: Fluids) -> None:
    """Step a copy of every fluid. Nothing lasting changes, so this can begin again."""
    work = fluids.work
    resize(work.particles, len(fluids.particles))
    for i in range(len(fluids.particles)):
        work.particles[i] = fluids.particles[i]
    work.partners.count = 0
    work.partners[push(work.partners)].to_start = IDENTITY
    for index in range(len(fluids.models)):
        work.leg.fluid = index
        meet_partners(world, fluids)
        substeps = _divide_step(world, fluids)
        fluids.tallies[index].substeps = left = substeps if fluids.tallies[index].particles else 0
        while left:
            left -= _run_leg(world, fluids, left)
        place_partners(world, work)


@kernel
def push_bodies(world: World, fluids: Fluids) -> None:
    """Keep that copy, and give the bodies their share."""
    reserve(world.awake, len(world.bodies))
    reserve(fluids.couplings, len(fluids.work.partners))
    load_partners(world, fluids)
    for index in range(len(fluids.models)):
        model, tally, densest = fluids.models[index], fluids.tallies[index], 0.0
        for i in range(model.first, model.first + tally.particles):
            fluids.particles[i] = fluids.work.particles[i]
            fluids.particles[i].age += world.dt
            densest = max(densest, fluids.particles[i].density)
        tally.time += world.dt
        tally.compression = max(densest / model.params.density - 1.0, 0.0)
        tally.top_speed = _fastest_of(part_of(fluids.particles, model.first, tally.particles))


@inline
def _fastest_of(particles: Span[Particle]) -> float:
    most = 0.0
    for i in range(len(particles)):
        most = max(most, dot(particles[i].velocity, particles[i].velocity))
    return sqrt(most)


@inline
def _divide_step(world: World, fluids: Fluids) -> int:
    """Set what holds for all the legs of a step, and return the number of substeps."""
    leg, params = fluids.work.leg, fluids.models[fluids.work.leg.fluid].params
    needed = params.motion_limit / _SPRAY_LEG
    if params.kind == "liquid":
        needed = params.sound_speed * world.dt / (COURANT * params.kernel_radius * params.spacing)
    substeps = max(math.ceil(min(needed - 1e-9, float(params.max_substeps))), 1)
    leg.substep = world.dt / substeps
    sound_speed = min(
        params.sound_speed, COURANT * params.kernel_radius * params.spacing / leg.substep
    )
    leg.stiffness = sound_speed * sound_speed
    leg.gravity = vec3(world.settings.gravity) * params.gravity_scale
    return substeps


@inline
def _plan_leg(world: World, fluids: Fluids, model: Model, left: int) -> int:
    """Choose a leg's length in substeps, and from that how far particles must look for walls."""
    work, leg, params = fluids.work, fluids.work.leg, model.params
    limit = params.motion_limit * params.spacing / world.dt
    particles = part_of(work.particles, model.first, fluids.tallies[leg.fluid].particles)
    partner_speed = place_partners(world, work)
    fastest = min(max(_fastest_of(particles), partner_speed), limit)
    travel = (_LIQUID_LEG if params.kind == "liquid" else _SPRAY_LEG) * params.spacing
    legs = max(math.ceil(fastest * leg.substep * left / travel), 1)
    substeps = (left + legs - 1) // legs
    leg.duration = substeps * leg.substep
    fastest += length(leg.gravity) * leg.duration + params.restitution * 2.0 * partner_speed
    leg.top_speed = min(fastest + _SLACK * params.spacing / leg.duration, limit)
    nearest = max(model.smoothing.wall_reach - _SLACK * params.spacing, 0.5 * params.spacing)
    leg.sight = nearest + (leg.top_speed + partner_speed) * leg.duration
    return substeps


@subroutine
def _run_leg(world: World, fluids: Fluids, left: int) -> int:
    """Take some of the substeps that are left, and return how many."""
    work, crew, model = fluids.work, world.crew, fluids.models[fluids.work.leg.fluid]
    params, substeps = model.params, _plan_leg(world, fluids, model, left)
    mass, is_liquid = (
        params.density * params.spacing * params.spacing * params.spacing,
        params.kind == "liquid",
    )
    load_batches(fluids)
    batches = range(len(work.batches))
    share_out(crew, find_walls, (world, fluids), batches, _GRAIN)
    weigh_partners(work, mass, model.smoothing.wall_reach if is_liquid else work.leg.sight)
    if is_liquid:
        share_out(crew, list_neighbours, (fluids,), batches, _GRAIN)
        show_batches(work, batches)
    blending = params.viscosity * model.smoothing.coupling * work.leg.substep
    every = max(int(_MOST_BLENDING / max(blending, _MOST_BLENDING / (substeps + 1))), 1)
    for substep in range(substeps):
        work.leg.begins = substep == 0
        if is_liquid:
            if blending > 0.0 and substep % every == 0:
                time = min(every, substeps - substep) * work.leg.substep
                share_out(crew, smooth_velocities, (fluids, time), batches, _GRAIN)
            share_out(crew, find_densities, (fluids,), batches, _GRAIN)
        share_out(crew, move_batches, (world, fluids), batches, _GRAIN)
        move_partners(work, mass)
    if is_liquid:
        share_out(crew, end_leg, (fluids,), batches, _GRAIN)
    share_out(crew, store_batches, (work, params.density), batches, _GRAIN)
    return substeps
