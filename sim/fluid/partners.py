"""Couples a fluid with the bodies in it, both ways.

Pressure is far too stiff to meet a body only once a step. So the fluid moves a working copy of the
body in its substeps, and then hands the real one the mean force. The copy cannot know what else
holds the body, and takes it that the recent load is borne: it yields only to the surprise. Where
the real body ends up elsewhere, the copy glides there in the next step, as a jump would be a blow.
"""

from sim.collision.waking import wake
from sim.fluid.batches import in_lane
from sim.fluid.state import Coupling, Fluids, Partner, Sway, Work
from sim.jit import inline, push, resize, subroutine
from sim.maths.rotation import (
    IDENTITY,
    Transform,
    axes_of,
    relative,
    tensor_along,
    turn_between,
    turned,
)
from sim.maths.vector import ZERO, capped, cross, dot, length, vec3
from sim.state.solver import Motion
from sim.state.world import World

_STILL = Motion(ZERO, ZERO)
_MOST_LOAD = 2.0  # A body yields as if the particles on it were at most this many times as heavy.
_LEARNING = 0.25  # The share of a step's surprise that joins the steady load.
_GLIDE = 0.5  # The share of its lag that a copy makes up in a step.
_ROUSING = 0.5  # m/s². A greater surprise wakes a body.


@inline
def _plus(motion: Motion, other: Motion, scale: float) -> Motion:
    return Motion(motion.linear + other.linear * scale, motion.angular + other.angular * scale)


@inline
def _response(partner: Partner, impulse: Motion) -> Motion:
    return Motion(impulse.linear * partner.inverse_mass, partner.inverse_inertia @ impulse.angular)


@inline
def _at_rim(partner: Partner, motion: Motion) -> float:
    return length(motion.linear) + length(motion.angular) * partner.reach


@subroutine
def meet_partners(world: World, fluids: Fluids) -> None:
    """Make a copy of each body that can move, and that the packets of the leg's fluid hold."""
    work, index = fluids.work, fluids.work.leg.fluid
    resize(work.partner_of, len(world.bodies))
    for body in range(len(world.bodies)):
        work.partner_of[body] = 0
    work.leg.first_partner = len(work.partners)
    for row in range(len(work.obstacles)):
        obstacle = work.obstacles[row]
        if obstacle.fluids >> index & 1 and world.bodies[obstacle.body].motion != "static":
            if not work.partner_of[obstacle.body]:
                work.partner_of[obstacle.body] = _copy_body(world, fluids, obstacle.body)
            partner, shape = (
                work.partners[work.partner_of[obstacle.body]],
                world.shapes[obstacle.shape],
            )
            partner.reach = max(partner.reach, shape.swing_radius + shape.solid.radius)
    for row in range(len(fluids.couplings)):
        old = fluids.couplings[row]
        if old.fluid == fluids.tallies[index].id and world.bodies[old.body].motion == "dynamic":
            if not work.partner_of[old.body]:  # It must learn that its load has gone.
                work.partner_of[old.body] = _copy_body(world, fluids, old.body)
            partner = work.partners[work.partner_of[old.body]]
            _resume(partner, old, fluids.models[index].params.spacing, world.dt)
    resize(work.sways, len(work.partners))
    work.sways[0] = Sway(_STILL, _STILL)


@subroutine
def _copy_body(world: World, fluids: Fluids, row: int) -> int:
    work, body = fluids.work, world.bodies[row]
    partner = work.partners[push(work.partners)]
    partner.coupling.fluid, partner.coupling.body = fluids.tallies[work.leg.fluid].id, row
    partner.coupling.actor = body.id
    partner.coupling.pose, partner.motion = body.pose, Motion(body.velocity, body.spin)
    if body.motion == "dynamic" and fluids.models[work.leg.fluid].params.two_way:
        partner.inverse_mass = body.inverse_mass
        partner.inverse_inertia = tensor_along(axes_of(body.pose.rotation), body.inverse_inertia)
    return len(work.partners) - 1


@inline
def _resume(partner: Partner, old: Coupling, spacing: float, dt: float) -> None:
    """Start a copy where it was left, or no more than a spacing from its body."""
    position, rotation = partner.coupling.pose
    turn = capped(turn_between(rotation, old.pose.rotation), spacing / max(partner.reach, spacing))
    lag = Motion(capped(old.pose.position - position, spacing), turn)
    partner.coupling.pose = Transform(position + lag.linear, turned(rotation, lag.angular))
    partner.coupling.steady = old.steady
    partner.motion = _plus(partner.motion, lag, -_GLIDE / dt)


@subroutine
def place_partners(world: World, work: Work) -> float:
    """Take up the copies' travel, as a leg begins or the step ends. Return their greatest speed."""
    fastest = 0.0
    for row in range(work.leg.first_partner, len(work.partners)):
        partner = work.partners[row]
        (position, rotation), travel = partner.coupling.pose, partner.travel
        pose = Transform(position + travel.linear, turned(rotation, travel.angular))
        partner.coupling.pose, partner.travel = pose, _STILL
        partner.to_start = world.bodies[partner.coupling.body].pose * relative(pose, IDENTITY)
        partner.linear_load = partner.angular_load = 0.0
        work.sways[row] = Sway(partner.motion, _STILL)
        fastest = max(fastest, _at_rim(partner, partner.motion))
    return fastest


@subroutine
def weigh_partners(work: Work, mass: float, within: float) -> None:
    """List the batches that have partners, and weigh each partner against the particles on it."""
    work.partnered.count = 0
    for row in range(len(work.batches)):
        batch = work.batches[row]
        if not batch.has_partners:
            continue
        work.partnered[push(work.partnered)] = row
        for k in range(batch.wall_count):
            wall = batch.walls[k]
            distance = dot(wall.normal, batch.position) - wall.level
            for lane in range(batch.count):
                if wall.partners[lane] and distance[lane] < within:
                    partner = work.partners[wall.partners[lane]]
                    lever = cross(in_lane(wall.arm, lane), in_lane(wall.normal, lane))
                    partner.linear_load += mass * partner.inverse_mass
                    partner.angular_load += mass * dot(lever, partner.inverse_inertia @ lever)


@subroutine
def move_partners(work: Work, mass: float) -> None:
    """End a substep: each copy takes the reaction to its walls' kicks, and moves.

    One that is far lighter than the particles on it would overshoot, and takes only a share.
    """
    for i in range(len(work.partnered)):
        batch = work.batches[work.partnered[i]]
        for k in range(batch.wall_count):
            wall = batch.walls[k]
            moment = cross(wall.arm, wall.kick)
            for lane in range(batch.count):
                if wall.partners[lane]:
                    partner = work.partners[wall.partners[lane]]
                    kick = Motion(in_lane(wall.kick, lane), in_lane(moment, lane))
                    partner.impulse = _plus(partner.impulse, kick, -mass)
    for row in range(work.leg.first_partner, len(work.partners)):
        partner, substep = work.partners[row], work.leg.substep
        partner.touched |= partner.impulse.linear != ZERO
        surprise = _plus(partner.impulse, partner.coupling.steady, -substep)
        share = _MOST_LOAD / max(partner.linear_load, partner.angular_load, _MOST_LOAD)
        partner.withheld = max(partner.withheld, 1.0 - share)
        partner.surprise, partner.impulse = _plus(partner.surprise, surprise, share), _STILL
        partner.motion = _plus(partner.motion, _response(partner, surprise), share)
        partner.travel = _plus(partner.travel, partner.motion, substep)
        work.sways[row] = Sway(partner.motion, partner.travel)


@inline
def _learnt(world: World, partner: Partner) -> Motion:
    """Return the next steady load.

    As far as a light body is spared surprises, it gets this load unearned. So that part just bears
    its weight: it then floats as deep as it should, and is not thrown.
    """
    recent = _plus(partner.coupling.steady, partner.surprise, _LEARNING / world.dt)
    mass = world.bodies[partner.coupling.body].gravity_scale / partner.inverse_mass
    bearing = Motion(vec3(world.settings.gravity) * -mass, ZERO)
    return _plus(recent, _plus(bearing, recent, -1.0), partner.withheld)


@subroutine
def load_partners(world: World, fluids: Fluids) -> None:
    """Hand the bodies their forces. There must be room for each to wake, and for its coupling."""
    for row in range(len(fluids.couplings) if world.substeps_done else 0):
        old = fluids.couplings[row]  # The scene keeps forces through all the substeps of its step.
        world.bodies[old.body].force -= old.force
        world.bodies[old.body].torque -= old.torque
    fluids.couplings.count = 0
    for row in range(1, len(fluids.work.partners)):
        partner = fluids.work.partners[row]
        coupling, body = partner.coupling, world.bodies[partner.coupling.body]
        if partner.touched and partner.inverse_mass > 0.0:
            jolt = _at_rim(partner, _response(partner, partner.surprise)) / world.dt
            if not body.slot and jolt > _ROUSING:
                wake(world, coupling.body)
            if body.slot:
                coupling.force, coupling.torque = _plus(
                    coupling.steady, partner.surprise, 1.0 / world.dt
                )
                coupling.steady = _learnt(world, partner)
                body.force += coupling.force
                body.torque += coupling.torque
            fluids.couplings[push(fluids.couplings)] = coupling
        elif coupling.steady.linear != ZERO:
            wake(world, coupling.body)
