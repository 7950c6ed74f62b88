"""Builds a jointed human figure."""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from msgspec.structs import asdict

from sim.geometry.shapes import Capsule, Shape, Sphere
from sim.maths.rotation import NO_TURN, turn_about
from sim.maths.vector import X_AXIS, Y_AXIS, Z_AXIS, Vec3
from sim.parameters.declare import (
    ORIGIN,
    UNROTATED,
    Params,
    Rotation,
    Vector,
    about,
    quantity,
    require_unit_length,
)
from sim.parameters.validation import validated
from sim.scene.actors import transform
from sim.scene.handles import Actor, Joint
from sim.scene.joint_specs import (
    JointKind,
    JointOptions,
    Limit,
    Motor,
    Projection,
    Revolute,
    Spherical,
)
from sim.scene.scene import Scene
from sim.scene.specs import ActorSpec
from sim.state.settings import BodyOptions


class Ragdoll(Params, frozen=True, kw_only=True):
    """A figure that stands with its arms down, facing +z."""

    position: Annotated[Vector, about("m", "The point between its feet.")] = ORIGIN
    rotation: Annotated[Rotation, about("", "Its rotation about that point.")] = UNROTATED
    velocity: Annotated[Vector, about("m/s", "That of all its parts.")] = ORIGIN
    height: Annotated[float, quantity("m", "From sole to crown.", 0.1, 100)] = 1.8
    mass: Annotated[float, quantity("kg", "Of all its parts.", 0.01, 1e6)] = 75.0
    joint_friction: Annotated[
        float, quantity("", "The torque that resists each joint, in weight times height.", 0, 1)
    ] = 0.001

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)


class Limb(NamedTuple):
    """One part, and the joint to its parent."""

    spec: ActorSpec
    parent: str | None
    joint: JointOptions | None


class _Bone(NamedTuple):
    parent: str | None
    share: float  # Of the mass. Light limbs are made heavier, as like masses are steadier.
    radius: float  # Lengths are shares of the height, and x is to its left.
    start: tuple[float, float]  # Where it is jointed to its parent.
    centre: tuple[float, float]
    half_length: float
    across: bool = False  # Whether it lies along x instead of y.
    cone: float = 0.0  # A ball joint's swing, or else a hinge's range.
    hinge: tuple[float, float] = (0.0, 0.0)


_TRUNK = {
    "pelvis": _Bone(None, 0.16, 0.06, (0, 0), (0, 0.54), 0.03, across=True),
    "belly": _Bone("pelvis", 0.12, 0.055, (0, 0.595), (0, 0.65), 0.03, across=True, cone=0.4),
    "chest": _Bone("belly", 0.16, 0.062, (0, 0.705), (0, 0.77), 0.04, across=True, cone=0.4),
    "head": _Bone("chest", 0.08, 0.062, (0, 0.85), (0, 0.93), 0.0, cone=0.7),
}
_SIDE = {
    "thigh": _Bone("pelvis", 0.09, 0.04, (0.052, 0.5), (0.052, 0.385), 0.075, cone=1.2),
    "shin": _Bone("thigh", 0.06, 0.032, (0.052, 0.27), (0.052, 0.135), 0.103, hinge=(0.0, 2.4)),
    "upper_arm": _Bone("chest", 0.05, 0.027, (0.135, 0.8), (0.135, 0.72), 0.055, cone=1.8),
    "forearm": _Bone(
        "upper_arm", 0.04, 0.024, (0.135, 0.635), (0.135, 0.535), 0.075, hinge=(-2.4, 0.0)
    ),
}


def limbs_of(ragdoll: Ragdoll) -> dict[str, Limb]:
    """Return a figure's parts by name, each after its parent."""
    limbs = {name: _limb(ragdoll, bone, bone.parent, 1.0) for name, bone in _TRUNK.items()}
    for prefix, side in (("left_", 1.0), ("right_", -1.0)):
        for name, bone in _SIDE.items():
            parent = prefix + bone.parent if bone.parent in _SIDE else bone.parent
            limbs[prefix + name] = _limb(ragdoll, bone, parent, side)
    return limbs


def _limb(ragdoll: Ragdoll, bone: _Bone, parent: str | None, side: float) -> Limb:
    frame, size = transform(ragdoll.position, ragdoll.rotation), ragdoll.height
    start, centre = (
        frame @ (Vec3(x * side, float(y), 0.0) * size) for x, y in (bone.start, bone.centre)
    )
    geometry = (
        Capsule(bone.radius * size, bone.half_length * size)
        if bone.half_length
        else Sphere(bone.radius * size)
    )
    shape = Shape(geometry, rotation=turn_about(Z_AXIS, math.pi / 2) if bone.across else NO_TURN)
    options = BodyOptions(angular_damping=0.5)
    spec = ActorSpec(
        (shape,),
        position=centre,
        rotation=frame.rotation,
        velocity=ragdoll.velocity,
        mass=bone.share * ragdoll.mass,
        options=options,
    )
    if parent is None:
        return Limb(spec, None, None)
    torque = ragdoll.joint_friction * ragdoll.mass * 9.81 * size
    friction = Motor(damping=100.0 * torque, max_force=torque)
    kind: JointKind = Revolute(Limit(*bone.hinge), friction)
    if bone.cone:
        kind = Spherical(Limit(0.0, bone.cone), Limit(-0.5, 0.5), friction)
    axis = frame.rotation @ (Y_AXIS if bone.cone else X_AXIS)
    projection = Projection(0.015 * size, 0.2)  # Only a hard blow opens a joint this far.
    return Limb(spec, parent, JointOptions(kind, start, axis=axis, projection=projection))


@dataclass(frozen=True, slots=True, kw_only=True)
class RagdollParts:
    """A figure in a scene. A joint has the name of the part that it holds to its parent."""

    actors: dict[str, Actor]
    joints: dict[str, Joint]


def add_ragdoll(scene: Scene, ragdoll: Ragdoll | None = None) -> RagdollParts:
    """Create a figure, and return its parts by name, such as ``head`` and ``left_shin``."""
    actors: dict[str, Actor] = {}
    joints: dict[str, Joint] = {}
    for name, (spec, parent, joint) in limbs_of(validated(ragdoll or Ragdoll(), Ragdoll)).items():
        actors[name] = scene.add(spec)
        if parent and joint:
            first, second = actors[parent], actors[name]
            joints[name] = scene.add_joint(first=first, second=second, **asdict(joint))
    return RagdollParts(actors=actors, joints=joints)
