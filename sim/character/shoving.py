"""The impulses between characters and dynamic bodies. They act in the step that follows."""

from sim.character.state import CharacterState, Mover
from sim.character.surroundings import convex_of, gap_to, gather, shape_at
from sim.collision.waking import wake
from sim.geometry.bounds import bounds_of, padded
from sim.jit import inline, maximum, minimum, push, subroutine
from sim.maths.rotation import axes_of, tensor_along
from sim.maths.vector import ZERO, Vec3, cross, dot, flattened, unit
from sim.state.bodies import Body

_REST_GAP = 0.75  # In skins: nearer than a character walks, and further than it escapes from.
_WATCHED = 3.0  # In radii. A body that comes further in one step is only escaped from.
_HEAVIEST = 10.0  # The most that it weighs on a body, in that body's weights.


@inline
def velocity_at(body: Body, point: Vec3) -> Vec3:
    """Return the velocity of a point of a body."""
    return body.velocity + cross(body.spin, point - body.pose.position)


@inline
def _spin_from(body: Body, point: Vec3, impulse: Vec3) -> Vec3:
    moment = cross(point - body.pose.position, impulse)
    return tensor_along(axes_of(body.pose.rotation), body.inverse_inertia) @ moment


@inline
def _give_at(body: Body, point: Vec3, way: Vec3) -> float:
    """Return the speed that a point of a body gains from a unit impulse."""
    turning = cross(_spin_from(body, point, way), point - body.pose.position)
    return body.inverse_mass + dot(turning, way)


@subroutine
def strike(mover: Mover, row: int, point: Vec3, impulse: Vec3) -> None:
    """Give a body an impulse, and note it among the loads, where there must be room."""
    body, loads = mover.world.bodies[row], mover.crowd.loads
    body.velocity += impulse * body.inverse_mass
    body.spin += _spin_from(body, point, impulse)
    load = loads[push(loads)]
    load.character, load.actor = mover.id, body.id
    load.position, load.force = point, impulse * (1.0 / mover.world.dt)


@subroutine
def gather_bodies(mover: Mover, feet: Vec3) -> None:
    """Gather the pieces for ``take_blows``."""
    shape = shape_at(mover, feet)
    gather(
        mover, padded(bounds_of(shape.solid, shape.pose), _WATCHED * mover.build.physique.radius)
    )


@subroutine
def take_blows(mover: Mover, character: CharacterState) -> None:
    """Stop the bodies that would come into a character, and share their momentum with it."""
    world, pieces, physique = mover.world, mover.crowd.pieces, mover.build.physique
    shape, up = shape_at(mover, character.position), mover.build.up
    for i in range(len(pieces)):
        row = pieces[i].body
        body = world.bodies[row]
        if body.motion != "dynamic" or not body.slot or row == character.ground_body:
            continue
        gap = gap_to(shape, convex_of(world, pieces[i]))
        way, point = gap.normal, gap.on_first + gap.normal * gap.distance
        approach, give = -dot(velocity_at(body, point), way), _give_at(body, point, way)
        room = maximum(gap.distance - _REST_GAP * physique.skin, -0.5 * physique.skin) / world.dt
        retreat = maximum(-dot(character.stride + character.carry, way), 0.0)
        yielding = flattened(way, up) if character.grounded else way
        shared = give + dot(yielding, way) / physique.mass
        # Enough to stop it in the gap, but no more than leaves both at one speed.
        impulse = minimum(
            (approach - room) / give, (approach - retreat - minimum(room, 0.0)) / shared
        )
        if impulse > 0.0:
            character.stride -= yielding * (impulse / physique.mass)
            strike(mover, row, point, way * impulse)
            wake(world, row)


@subroutine
def push_aside(mover: Mover, first_touch: int, velocity: Vec3) -> None:
    """Push the bodies in a character's way up to its velocity, at the height of their centres."""
    world, touches, up = mover.world, mover.crowd.touches, mover.build.up
    left = mover.build.physique.push_force * world.dt
    for i in range(first_touch, len(touches)):
        touch = touches[i]
        body, way = world.bodies[touch.body], -unit(flattened(touch.normal, up))
        if body.motion == "dynamic" and dot(touch.normal, up) < mover.build.least_lean:
            point = body.pose.position + flattened(touch.position - body.pose.position, up)
            lag = dot(velocity, way) - maximum(dot(velocity_at(body, point), way), 0.0)
            impulse = minimum(lag / _give_at(body, point, way), left)
            if impulse > 0.0:
                left -= impulse
                strike(mover, touch.body, point, way * impulse)
                wake(world, touch.body)


@subroutine
def weigh_down(mover: Mover, character: CharacterState, gravity: float) -> None:
    """Load the body that a character stands on. Both may sleep like that."""
    world, row = mover.world, character.ground_body
    body = world.bodies[row]
    if body.motion == "dynamic":
        if character.stride != ZERO:
            wake(world, row)
        if body.slot:
            mass = minimum(mover.build.physique.mass, _HEAVIEST / body.inverse_mass)
            strike(
                mover, row, character.ground_point, mover.build.up * (-mass * gravity * world.dt)
            )
