"""Writes actors into the world's tables, and takes them out again."""

from typing import Any

from sim.geometry.mass import MassProperties
from sim.geometry.shapes import Shape
from sim.jit import Int32, Table, call_with_room
from sim.maths.rotation import IDENTITY, Quat, Transform, normalised, relative
from sim.maths.vector import ZERO, Vec3, cross, length
from sim.parameters.declare import Params, Rotation, Vector
from sim.scene import joints, kernels
from sim.scene.core import Core
from sim.scene.specs import ActorSpec, mass_of
from sim.state.bodies import Collider, Solid
from sim.state.world import World

_SHARED_FIELDS = [name for name in Shape.__struct_fields__ if name in Collider.__annotations__]


def transform(position: Vector, rotation: Rotation) -> Transform:
    """Return the frame that a checked position and rotation stand for."""
    return Transform(Vec3(*position), normalised(Quat(*rotation)))


def add_actor(core: Core, spec: ActorSpec) -> int:
    """Create an actor and return its id."""
    world, prepared = core.world, _prepare(core, spec)
    row = _take_row(world.bodies, world.spare_bodies)
    body = world.bodies[row]
    body.id = core.new_id()
    core.rows[body.id], core.specs[body.id] = row, spec
    if spec.motion == "dynamic":
        body.velocity, body.spin, body.was_awake = Vec3(*spec.velocity), Vec3(*spec.spin), True
    _build(world, row, spec, transform(spec.position, spec.rotation), *prepared)
    return body.id


def rebuild_actor(core: Core, actor: int, spec: ActorSpec) -> None:
    """Give an actor the kind, shapes, mass and options of ``spec``. Its frame stays where it is."""
    world, row, old = core.world, core.row_of(actor), core.specs[actor]
    assert isinstance(old, ActorSpec)
    if _has_same_build(old, spec):
        _adjust(core, actor, old, spec)
        return
    prepared = _prepare(core, spec)
    body = world.bodies[row]
    old_pose, old_frame = body.pose, body.actor_frame
    disturb(core, actor)
    _detach_shapes(core, actor)
    if spec.motion != body.motion:
        kernels.set_awake(world, row, False)
        body.has_target = body.was_awake = False
    core.specs[actor] = spec
    _build(world, row, spec, old_pose * old_frame, *prepared)
    body.velocity += cross(body.spin, body.pose.position - old_pose.position)
    if spec.motion != "dynamic" and not body.slot:
        body.velocity = body.spin = body.force = body.torque = ZERO
    for joint in joints.joints_of(core, row):
        name = "frame_a" if joint.bodies[0] == row else "frame_b"
        setattr(joint, name, body.actor_frame * relative(old_frame, getattr(joint, name)))


def _has_same_build(old: ActorSpec, new: ActorSpec) -> bool:
    """Tell whether two specs differ in no more than ``_adjust`` can write."""
    if len(old.shapes) != len(new.shapes):
        return False
    pairs = zip(old.shapes, new.shapes, strict=True)
    return all(_agree(a, b, "material") for a, b in pairs) and _agree(
        old, new, "shapes", "options", "gravity_scale"
    )


def _agree(a: Params, b: Params, *but: str) -> bool:
    return all(getattr(a, it) == getattr(b, it) for it in a.__struct_fields__ if it not in but)


def _adjust(core: Core, actor: int, old: ActorSpec, spec: ActorSpec) -> None:
    """Write options, gravity and materials in place, so that contacts and overlaps go on."""
    world, core.specs[actor] = core.world, spec
    body = world.bodies[core.rows[actor]]
    body.gravity_scale, body.options = spec.gravity_scale, spec.options
    row = body.first_shape
    if old.shapes != spec.shapes:
        disturb(core, actor)
        for before, shape in zip(old.shapes, spec.shapes, strict=True):
            if before.material != shape.material:
                world.shapes[row].material = shape.material
                call_with_room(kernels.renew_patches, world, row)
            row = world.shapes[row].next_shape
    wake_actor(core, actor)


def remove_actor(core: Core, actor: int) -> None:
    """Remove an actor, along with its joints and what any system keeps for it."""
    row = core.row_of(actor)
    disturb(core, actor)
    for system in core.systems.values():
        system.forget_actor(actor)
    for joint in [joint.id for joint in joints.joints_of(core, row)]:
        joints.remove_joint(core, joint)
        del core.births[joint]
    _detach_shapes(core, actor)
    call_with_room(kernels.free_body, core.world, row)
    del core.rows[actor], core.specs[actor], core.births[actor]


def place_actor(core: Core, actor: int, pose: Transform) -> None:
    """Put an actor's frame somewhere, without passing through what lies between."""
    row = core.row_of(actor)
    body = core.world.bodies[row]
    disturb(core, actor)
    body.pose, body.has_target = pose * relative(body.actor_frame, IDENTITY), False
    call_with_room(kernels.teleport_shapes, core.world, row)
    disturb(core, actor)


def disturb(core: Core, actor: int) -> None:
    """Tell the systems that an actor is about to move, change or go, or has just been put here."""
    for system in core.systems.values():
        system.disturb(actor)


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


def _prepare(core: Core, spec: ActorSpec) -> tuple[MassProperties | None, list[Solid]]:
    """Do all that can fail, before anything is changed."""
    mass = mass_of(spec) if spec.motion == "dynamic" else None
    return mass, core.shelf.acquire([shape.geometry for shape in spec.shapes])


def _detach_shapes(core: Core, actor: int) -> None:
    spec = core.specs[actor]
    assert isinstance(spec, ActorSpec)
    call_with_room(kernels.detach_shapes, core.world, core.rows[actor])
    core.shelf.release([shape.geometry for shape in spec.shapes])


def _build(
    world: World,
    row: int,
    spec: ActorSpec,
    pose: Transform,
    mass: MassProperties | None,
    solids: list[Solid],
) -> None:
    body, mass_frame = world.bodies[row], mass.frame if mass else IDENTITY
    body.motion, body.gravity_scale, body.options = spec.motion, spec.gravity_scale, spec.options
    body.inverse_mass = 1.0 / mass.mass if mass else 0.0
    body.inverse_inertia = Vec3(*(1.0 / moment for moment in mass.inertia)) if mass else ZERO
    body.pose, body.actor_frame = pose * mass_frame, relative(mass_frame, IDENTITY)
    for index, shape in reversed(list(enumerate(spec.shapes))):
        shape_row, solid = _take_row(world.shapes, world.spare_shapes), solids[index]
        collider = world.shapes[shape_row]
        collider.body, collider.next_shape, body.first_shape = row, body.first_shape, shape_row
        collider.solid, collider.index = solid, index
        for name in _SHARED_FIELDS:
            setattr(collider, name, getattr(shape, name))
        local_pose = collider.local_pose = relative(
            mass_frame, transform(shape.position, shape.rotation)
        )
        # A ball's own radius is left out, as turning does not move its surface.
        collider.swing_radius = length(local_pose @ solid.centre) + length(solid.half_extents)
    call_with_room(kernels.attach_shapes, world, row, len(spec.shapes))
