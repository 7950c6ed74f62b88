"""Writes actors into the world's tables, and takes them out again."""

from typing import Any

from sim.geometry.shapes import solid_of
from sim.jit import Int32, Table, call_with_room
from sim.maths.rotation import IDENTITY, Quat, Transform, normalised, relative
from sim.maths.vector import Vec3, length
from sim.parameters.declare import Rotation, Vector
from sim.scene import kernels
from sim.scene.core import Core
from sim.scene.specs import ActorSpec, mass_of
from sim.state.world import World


def transform(position: Vector, rotation: Rotation) -> Transform:
    """Return the frame that a checked position and rotation stand for."""
    return Transform(Vec3(*position), normalised(Quat(*rotation)))


def add_actor(core: Core, spec: ActorSpec) -> int:
    """Create an actor and return its id."""
    world = core.world
    row = _take_row(world.bodies, world.spare_bodies)
    body = world.bodies[row]
    body.id = world.last_id = world.last_id + 1
    core.rows[body.id] = row
    body.motion = spec.motion
    if spec.motion == "dynamic":
        body.velocity, body.spin = Vec3(*spec.velocity), Vec3(*spec.spin)
    _build(world, row, spec, transform(spec.position, spec.rotation))
    return body.id


def rebuild_actor(core: Core, actor: int, spec: ActorSpec) -> None:
    """Give an actor the shapes, mass and options of ``spec``. Its pose and motion stay."""
    world, row = core.world, core.row_of(actor)
    call_with_room(kernels.detach_shapes, world, row)
    _build(world, row, spec, world.bodies[row].pose * world.bodies[row].actor_frame)


def remove_actor(core: Core, actor: int) -> None:
    """Remove an actor, along with what any system keeps for it."""
    row = core.row_of(actor)
    for system in core.systems.values():
        system.forget_actor(actor)
    call_with_room(kernels.detach_shapes, core.world, row)
    call_with_room(kernels.free_body, core.world, row)
    del core.rows[actor]


def place_actor(core: Core, actor: int, pose: Transform) -> None:
    """Put an actor's frame somewhere, without passing through what lies between."""
    row = core.row_of(actor)
    body = core.world.bodies[row]
    body.pose = pose * relative(body.actor_frame, IDENTITY)
    call_with_room(kernels.teleport_shapes, core.world, row)


def wake_actor(core: Core, actor: int) -> None:
    """Wake an actor, if it is dynamic."""
    row = core.row_of(actor)
    call_with_room(kernels.wake_bodies, core.world, row, row + 1)


def _take_row(table: Table[Any], spares: Table[Int32]) -> int:
    if not len(spares):
        return table.add()
    row = spares[len(spares) - 1]
    spares.count -= 1
    return row


def _build(world: World, row: int, spec: ActorSpec, pose: Transform) -> None:
    body, mass_frame = world.bodies[row], IDENTITY
    if spec.motion == "dynamic":
        mass, (x, y, z), mass_frame = mass_of(spec)
        body.inverse_mass, body.inverse_inertia = 1.0 / mass, Vec3(1.0 / x, 1.0 / y, 1.0 / z)
        body.gravity_scale, body.options = spec.gravity_scale, spec.options
    body.pose, body.actor_frame = pose * mass_frame, relative(mass_frame, IDENTITY)
    for shape in reversed(spec.shapes):
        shape_row = _take_row(world.shapes, world.spare_shapes)
        collider = world.shapes[shape_row]
        collider.body, collider.next_shape, body.first_shape = row, body.first_shape, shape_row
        collider.solid, collider.material = solid_of(shape.geometry), shape.material
        local_pose = collider.local_pose = relative(
            mass_frame, transform(shape.position, shape.rotation)
        )
        # A ball's own radius is left out, as turning does not move its surface.
        collider.swing_radius = length(local_pose.position) + length(collider.solid.half_extents)
    call_with_room(kernels.attach_shapes, world, row, len(spec.shapes))
