"""The cast of a scene: each actor and vehicle that its document stands for, in the order of ids."""

import math
from typing import NamedTuple

from msgspec.structs import replace

from sandbox.documents.patterns import offsets_of
from sandbox.documents.scene_file import Entrant, Prop, SceneDocument
from sandbox.documents.toml_files import as_base
from sim import ActorSpec, Quat, Vec3
from sim.maths.rotation import Mat3, conjugate, normalised, rotation_of, turn_about
from sim.maths.vector import X_AXIS, Y_AXIS, Z_AXIS, cross, dot, length
from sim.vehicle import Chassis, Start, VehicleParams, WheelParams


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


def cast_of(scene: SceneDocument) -> Cast:
    """Expand a scene's patterns, and set its vehicles on their wheels."""
    cast, wheel_count = Cast([], []), 0
    for prop in scene.actors:
        x, y, z = (math.radians(angle) for angle in prop.angles)
        turn = turn_about(Y_AXIS, y) * turn_about(X_AXIS, x) * turn_about(Z_AXIS, z)
        spec = replace(as_base(prop, ActorSpec), rotation=normalised(turn * Quat(*prop.rotation)))
        for offset in offsets_of(prop.repeat):
            placed = replace(spec, position=Vec3(*prop.position) + turn @ offset)
            cast.actors.append(PlacedActor(len(cast.actors) + 1, prop, placed))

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


def chassis_axes(chassis: Chassis) -> Quat:
    """Return the rotation that takes x, y and z to a chassis's left, up and forward."""
    up, forward = Vec3(*chassis.up), Vec3(*chassis.forward)
    return rotation_of(Mat3(cross(up, forward), up, forward))


def resting_centre(wheel: WheelParams, gravity: float) -> Vec3:
    """Return where a wheel's centre is in the chassis frame as it carries its share of weight."""
    suspension = wheel.suspension
    weight = suspension.sprung_mass * gravity
    sag = weight / suspension.stiffness if suspension.stiffness else suspension.travel
    drop = Vec3(*suspension.direction) * max(suspension.travel - sag, 0.0)
    return Vec3(*suspension.attachment) + drop + Vec3(*suspension.wheel_offset)


def ride_height(params: VehicleParams, gravity: float) -> float:
    """Return the height of the centre of mass at rest."""
    up = Vec3(*params.chassis.up)
    return max(wheel.radius - dot(resting_centre(wheel, gravity), up) for wheel in params.wheels)
