"""Makes up a document and a cast for a Scene that a script has built, as it now stands."""

import math
from typing import Any

import numpy as np
from msgspec.structs import asdict, replace

from sandbox.documents.cast import Cast, PlacedActor, PlacedMember, PlacedVehicle, ride_height
from sandbox.documents.machinery import Link
from sandbox.documents.scene_file import CameraSetup, Entrant, Prop, SceneDocument
from sandbox.documents.systems import SYSTEMS
from sandbox.documents.toml_files import as_base
from sandbox.documents.vehicle_file import VehicleDocument
from sim import ActorSpec, JointSpec, Plane, Quat, Scene, Vec3
from sim.maths.trigonometry import atan2
from sim.maths.vector import X_AXIS, Y_AXIS, length
from sim.parameters.declare import ORIGIN
from sim.scene.joint_specs import JointOptions
from sim.scene.members import makings_in
from sim.scene.taps import joint_frames, spec_of
from sim.vehicle import Start, Vehicle, VehicleParams, read_vehicles, vehicle_of


def described(scene: Scene, name: str, rate: float) -> tuple[SceneDocument, Cast]:
    """Return a document that begins where the scene is, and a cast with the scene's own ids."""
    rows = {int(it["id"]): it for it in np.sort(scene.read_actors(), order="id")}
    joint_ids = sorted(scene.read_joints()["id"].tolist())
    joints = [_joint(scene, it) for it in joint_ids]
    joined = {end for it in joints for end in (it.first, it.second)} - {0}
    names = {number: f"actor {number}" for number in joined}
    members = _members(scene, names)
    vehicles: list[PlacedVehicle] = []
    for number in read_vehicles(scene)[0]["id"].tolist():
        first_wheel = vehicles[-1].wheels.stop if vehicles else 0
        vehicle, gravity = vehicle_of(scene, number), length(Vec3(*scene.settings.gravity))
        placed = _vehicle(vehicle, rows.pop(number), first_wheel, gravity)
        vehicles.append(
            placed._replace(entrant=replace(placed.entrant, name=names.get(number, "")))
        )
    actors = [_actor(scene, row, names.get(number, "")) for number, row in rows.items()]
    document = SceneDocument(
        name,
        rate,
        settings=scene.settings,
        camera=CameraSetup() if vehicles else _camera_on(actors),
        actors=tuple(it.prop for it in actors),
        vehicles=tuple(it.entrant for it in vehicles),
        joints=tuple(
            Link(
                **asdict(as_base(it, JointOptions)),
                first=names.get(it.first, ""),
                second=names[it.second],
            )
            for it in joints
        ),
    )
    for row in SYSTEMS:
        entries = tuple(it.entry for it in members if it.system is row)
        document = replace(document, **{row.section: entries})
    return document, Cast(actors, vehicles, joints, joint_ids, members)


def _members(scene: Scene, names: dict[int, str]) -> list[PlacedMember]:
    """Describe cloths and the like as they were made, and name the actors that they need."""
    makings, members = makings_in(scene), []
    for row in SYSTEMS:
        own = [number for number, it in makings.items() if isinstance(it, row.making)]
        for place, number in enumerate(own):
            making = makings[number]
            entry = row.entry.describing(making, lambda it: names.setdefault(it, f"actor {it}"))
            members.append(PlacedMember(number, row, place, entry, making))
    return sorted(members, key=lambda it: it.id)


def _state_of(row: Any) -> dict[str, Any]:
    return {it: tuple(row[it].tolist()) for it in ("position", "rotation", "velocity", "spin")}


def _actor(scene: Scene, row: Any, name: str) -> PlacedActor:
    spec = spec_of(scene, number := int(row["id"]))
    assert isinstance(spec, ActorSpec)
    still = {} if spec.motion == "dynamic" else {"velocity": ORIGIN, "spin": ORIGIN}
    spec = replace(as_base(spec, ActorSpec), **_state_of(row) | still)
    is_ground = any(isinstance(it.geometry, Plane) for it in spec.shapes)
    prop = Prop(**asdict(spec), name=name, look="ground" if is_ground else "plain")
    return PlacedActor(number, prop, spec)


def _vehicle(vehicle: Vehicle, row: Any, first_wheel: int, gravity: float) -> PlacedVehicle:
    params, start = vehicle.params, Start(**_state_of(row))
    ahead = Quat(*start.rotation) @ Vec3(*params.chassis.forward)
    x, y, z = start.position
    entrant = Entrant(
        VehicleDocument(**asdict(as_base(params, VehicleParams))),
        (x, y - float(ride_height(params, gravity)), z),
        math.degrees(atan2(ahead.x, ahead.z)),
    )
    wheels = slice(first_wheel, first_wheel + len(params.wheels))
    return PlacedVehicle(vehicle.id, entrant, params, start, wheels)


def _joint(scene: Scene, number: int) -> JointSpec:
    spec, (first, second) = spec_of(scene, number), joint_frames(scene, number)
    assert isinstance(spec, JointSpec)
    places: dict[str, Any] = {
        "anchor": first.position,
        "second_anchor": second.position,
        "axis": first.rotation @ X_AXIS,
        "normal": first.rotation @ Y_AXIS,
    }
    return replace(spec, **{name: tuple(map(float, it)) for name, it in places.items()})


def _camera_on(actors: list[PlacedActor]) -> CameraSetup:
    """Look at most of what can move, so that a stray does not take the camera far away."""
    moving = [it for it in actors if it.spec.motion != "static"] or actors
    if not moving:
        return CameraSetup()
    low, high = np.quantile([it.spec.position for it in moving], (0.1, 0.9), 0, method="nearest")
    distance = min(6.0 + 1.6 * float(np.linalg.norm(high - low)), 2000.0)
    return CameraSetup("orbit", 35.0, 20.0, distance, tuple(((low + high) / 2).tolist()))
