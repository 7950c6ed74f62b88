"""The cast of a scene: each actor and vehicle that its document stands for, in the order of ids."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

from msgspec.structs import asdict, replace

from sandbox.documents.machinery import Figure, Link
from sandbox.documents.patterns import offsets_of
from sandbox.documents.scene_file import Entrant, Prop, SceneDocument
from sandbox.documents.toml_files import as_base
from sim import ActorSpec, JointSpec, ParameterError, Quat, Vec3
from sim.maths.rotation import Mat3, Transform, conjugate, normalised, rotation_of, turn_about
from sim.maths.vector import X_AXIS, Y_AXIS, Z_AXIS, cross, dot, length
from sim.parameters.declare import Vector
from sim.parameters.paths import unknown_name
from sim.scene.joint_specs import JointOptions
from sim.scene.ragdoll import limbs_of
from sim.vehicle import Chassis, Start, VehicleParams, WheelParams
from sim.vehicle.parameters.layout import as_driven, enabled_wheels


class PlacedActor(NamedTuple):
    """One copy of a prop."""

    id: int
    prop: Prop
    spec: ActorSpec


class PlacedVehicle(NamedTuple):
    """One copy of an entrant."""

    id: int
    entrant: Entrant
    params: VehicleParams  # As the scene begins.
    start: Start
    wheels: slice  # Its rows among all the wheels of a frame.


class Cast(NamedTuple):
    """Ids count up from 1, so an id less 1 is a row of a frame's actors."""

    actors: list[PlacedActor]
    vehicles: list[PlacedVehicle]
    joints: list[JointSpec]  # Their ids follow the vehicles'.


def cast_of(scene: SceneDocument) -> Cast:
    """Expand a scene's patterns, and set its vehicles on their wheels."""
    cast, wheel_count = Cast([], [], []), 0
    for prop in scene.actors:
        _add_prop(cast, prop)
    for figure in scene.ragdolls:
        _add_figure(cast, figure)
    _add_links(cast, scene.joints)

    gravity = length(Vec3(*scene.settings.gravity))
    for entrant in scene.vehicles:
        params, turn = entrant.document.params, turn_about(Y_AXIS, math.radians(entrant.heading))
        centre = Vec3(*entrant.position) + Y_AXIS * ride_height(params, gravity)
        rotation = turn * conjugate(chassis_axes(params.chassis))
        for offset in offsets_of(entrant.repeat):
            number, start = (
                len(cast.actors) + len(cast.vehicles) + 1,
                Start(centre + turn @ offset, rotation),
            )
            wheels = slice(wheel_count, wheel_count := wheel_count + len(params.wheels))
            cast.vehicles.append(PlacedVehicle(number, entrant, params, start, wheels))
    return cast


def turn_of(angles: Vector) -> Quat:
    """Return the rotation about z, then x, then y, by angles in degrees."""
    x, y, z = (math.radians(angle) for angle in angles)
    return turn_about(Y_AXIS, y) * turn_about(X_AXIS, x) * turn_about(Z_AXIS, z)


def _add_actor(cast: Cast, prop: Prop, spec: ActorSpec) -> int:
    cast.actors.append(PlacedActor(len(cast.actors) + 1, prop, spec))
    return len(cast.actors)


def _add_joint(cast: Cast, options: JointOptions, first: int, second: int, **changes: Any) -> None:
    cast.joints.append(
        JointSpec(**asdict(as_base(options, JointOptions)) | changes, first=first, second=second)
    )


def _add_prop(cast: Cast, prop: Prop) -> None:
    turn, before = turn_of(prop.angles), 0
    spec = replace(as_base(prop, ActorSpec), rotation=normalised(turn * Quat(*prop.rotation)))
    for offset in offsets_of(prop.repeat):
        frame = Transform(Vec3(*prop.position) + turn @ offset, turn)
        actor = _add_actor(cast, prop, replace(spec, position=frame.position))
        if (chain := prop.chain) and (before or chain.pinned):
            places = {
                it: getattr(chain, it) and frame @ Vec3(*getattr(chain, it))
                for it in ("anchor", "second_anchor")
            }
            ways = {
                it: getattr(chain, it) and turn @ Vec3(*getattr(chain, it))
                for it in ("axis", "normal")
            }
            _add_joint(cast, chain, before, actor, **places, **ways)
        before = actor


def _add_figure(cast: Cast, figure: Figure) -> None:
    for offset in offsets_of(figure.repeat):
        ids: dict[str | None, int] = {}
        for name, (spec, parent, joint) in limbs_of(
            replace(figure, position=Vec3(*figure.position) + offset)
        ).items():
            prop = Prop(
                **asdict(spec),
                name=f"{figure.name}.{name}",
                colour=figure.colour,
                repeat=figure.repeat,
            )
            ids[name] = _add_actor(cast, prop, spec)
            if joint:
                _add_joint(cast, joint, ids[parent], ids[name])


def _add_links(cast: Cast, links: tuple[Link, ...]) -> None:
    copies: defaultdict[str, list[int]] = defaultdict(list)
    for actor in cast.actors if links else ():
        copies[actor.prop.name].append(actor.id)
    ids = {
        f"{name}.{i}": it for name, group in copies.items() if name for i, it in enumerate(group)
    }
    ids |= {name: group[0] for name, group in copies.items() if name and len(group) == 1}
    for i, link in enumerate(links):
        for end, name in (("first", link.first), ("second", link.second)):
            if name and name not in ids and (count := len(copies.get(name, ()))):
                reason = f"{count} actors are named {name!r}; rename one, or write {name + '.0'!r}"
                raise ParameterError(f"joints.{i}.{end}", reason)
            if name not in ids and (name or end == "second"):
                raise ParameterError(f"joints.{i}.{end}", unknown_name(name, ids, "actor"))
        if ids.get(link.first) == ids[link.second]:
            raise ParameterError(f"joints.{i}.second", "an actor cannot be joined to itself")
        _add_joint(cast, link, ids.get(link.first, 0), ids[link.second])


def chassis_axes(chassis: Chassis) -> Quat:
    """Return the rotation that takes x, y and z to a chassis's left, up and forward."""
    up, forward = Vec3(*chassis.up), Vec3(*chassis.forward)
    return rotation_of(Mat3(cross(up, forward), up, forward))


def resting_centre(wheel: WheelParams, gravity: float) -> Vec3:
    """Return where a wheel's centre is in the chassis frame as it carries its share of weight.

    The wheel is one of ``as_driven``'s, which knows that share.
    """
    suspension = wheel.suspension
    weight = suspension.sprung_mass * gravity
    sag = weight / suspension.stiffness if suspension.stiffness else suspension.travel
    drop = Vec3(*suspension.direction) * max(suspension.travel - sag, 0.0)
    return Vec3(*suspension.attachment) + drop + Vec3(*suspension.wheel_offset)


def ride_height(params: VehicleParams, gravity: float) -> float:
    """Return the height of the centre of mass at rest."""
    up = Vec3(*params.chassis.up)
    wheels = [
        as_driven(params).wheels[i] for i in enabled_wheels(params) or range(len(params.wheels))
    ]
    return max(wheel.radius - dot(resting_centre(wheel, gravity), up) for wheel in wheels)
