"""Has the doctor examine vehicles, and drives them to see whether it was right."""

import math

import numpy as np
from msgspec.structs import asdict, replace

import sim
from sandbox.analysis.doctor.examination import Examination, figures_for
from sandbox.analysis.doctor.patient import with_values
from sandbox.documents.cast import cast_of
from sandbox.documents.scene_file import Entrant, Prop, SceneDocument
from sandbox.documents.vehicle_file import VehicleDocument
from sim.vehicle import add_vehicle
from tests.helpers import G
from tests.sim.vehicle.garage import NEVER_SLEEPS, flat_scene, plain_car, tuned, uprightness, watch

SOUND = {"autobox.up": [0.9], "autobox.down": [0.3]} | NEVER_SLEEPS
PHYSX = {
    "behaviour": "physx",
    "substeps": 90,
    "tire_model.longitudinal_sticking.damping": 200,
    "tire_model.lateral_sticking.damping": 200,
}


def car(tuning=None, **more):
    return VehicleDocument(**asdict(plain_car(SOUND | (tuning or {}), **more)))


def examination(vehicle, rate=60, friction=1.0, exportable=False, **entry):
    ground = sim.Shape(sim.Plane(), material=sim.Material(tire_friction=friction))
    scene = SceneDocument(
        rate=rate, actors=(Prop((ground,), motion="static"),), vehicles=(Entrant(vehicle, **entry),)
    )
    return Examination(scene, cast_of(scene), exportable=exportable)


def findings(vehicle, **scene):
    return {it.kind: it for it in reversed(examination(vehicle, **scene).findings())}


def figures(vehicle, unit=0, **scene):
    return {it.name: it.value for it in figures_for(examination(vehicle, **scene).patients[unit])}


def evidence(finding):
    return {it.name: it.value for it in finding.evidence}


def fixed(vehicle, finding):
    return with_values(vehicle, finding.fix.values)


def standing(vehicle, friction=1.0, lift=0.0, speed=0.0):
    """Return a flat scene, and the units of a train in it."""
    scene = flat_scene(tire_friction=friction)
    cast, units = examination(vehicle).cast, {}
    for it in cast.vehicles:
        position = sim.Vec3(*it.start.position) + sim.Vec3(0.0, lift, 0.0)
        start = replace(it.start, position=position, velocity=(0, 0, speed))
        units[it.id] = add_vehicle(scene, tuned(it.params, NEVER_SLEEPS), start)
    for it in cast.joints:
        scene.add_joint(it.kind, units[it.first], units[it.second], it.anchor, axis=it.axis)
    return scene, *units.values()


def coasting(vehicle):
    """Return it with nothing that slows it, or that ties its wheels together."""
    trailer = vehicle.trailer and replace(
        vehicle.trailer, vehicle=coasting(vehicle.trailer.document)
    )
    tuning = {"drive": "direct", "components": {}, "wheels.*.damping": 0}
    return replace(tuned(vehicle, tuning | {"chassis.options.angular_damping": 0}), trailer=trailer)


def steady_turn(vehicle, speed, steer):
    """Return the mean steer angle of the first axle, the curvature, and the g's."""
    scene, driven, *_ = standing(coasting(vehicle), speed=speed)
    driven.drive(steer=steer)
    scene.step(1 / 60, count=360)
    state = driven.read()
    yaw_rate = state["angular_velocity"][1]
    angle = driven.read_wheels()["steer"][list(vehicle.axles[0])].mean()
    return angle, yaw_rate / state["speed"], yaw_rate * state["speed"] / G


def steer_ramp(vehicle, friction):
    """Return the g's at which all the inner wheels first lift, if they do, and the most g's."""
    scene, driven = standing(coasting(vehicle), friction, speed=28.0)
    inner = [i for i, it in enumerate(vehicle.wheels) if it.suspension.attachment[0] > 0.0]
    most = 0.0
    for step in range(480):
        driven.drive(steer=step / 480 * 0.14 / vehicle.steer.angle)
        scene.step(1 / 60)
        wheels = driven.read_wheels()
        pull = np.linalg.norm(wheels["lateral_force"].sum()) / (vehicle.chassis.mass * G)
        most = max(most, pull)
        if not wheels["load"][inner].any():
            return pull, most
    return None, most


def shake(vehicle, rate, lift=0.02):
    """Return how fast its springs still move, some seconds after a drop that may overturn it."""
    scene, dropped = standing(vehicle, lift=lift)
    try:
        scene.step(1 / rate, count=8 * rate)
        speeds = watch(scene, rate, lambda: dropped.read_wheels()["jounce_rate"], 1 / rate)
    except FloatingPointError:
        return math.inf
    return abs(speeds).max() if uprightness(dropped) > 0.9 else math.inf
