"""The height at which the centre of mass rests: by the old rules, and by simulating the new car."""

import numpy as np

import sim
from sandbox.documents.axes import direction_of
from sandbox.documents.cast import cast_of
from sandbox.documents.migration.corners import sprung_masses_of
from sandbox.documents.migration.schema import OldVehicle
from sandbox.documents.scene_file import Entrant, SceneDocument
from sandbox.documents.vehicle_file import VehicleDocument
from sim.vehicle import add_vehicle

SETTLING_SECONDS = 5
_RATE = 60


def old_ride_height(old: OldVehicle) -> float | None:
    """Balance the old springs on level ground, at small angles. None if one leaves its travel.

    Each carried its sprung weight at the wheel's centre, and so the car stood there only if the
    sprung masses matched the chassis.
    """
    up, forward = direction_of(old.up), direction_of(old.forward)
    level = np.array([forward, np.cross(up, forward)])
    wheels = [
        it for it in zip(old.wheels, sprung_masses_of(old), strict=True) if not it[0].disabled
    ]
    # The unknowns are the height and two slopes. A wheel's row says how far each one lifts it.
    lifts = np.array([[1.0, *level @ it.centre] for it, _ in wheels])
    arms = np.array([[1.0, *level @ it.spring_point] for it, _ in wheels]).T
    upright = np.array([-up @ it.direction for it, _ in wheels])
    reaches = np.array([it.radius - up @ it.centre for it, _ in wheels])
    if old.query == "raycast":  # The tire touched where its strut pointed.
        reaches -= [it.radius for it, _ in wheels] * (1.0 - upright)
    rates = np.array([it.spring_strength for it, _ in wheels])
    loads = np.array([mass * old.gravity for _, mass in wheels]) + rates * reaches
    spare = arms @ loads - (old.chassis.mass * old.gravity, 0.0, 0.0)
    stance = np.linalg.lstsq(arms * rates @ lifts, spare, rcond=None)[0]
    jounces = (reaches - lifts @ stance) / upright
    within = all(
        -it.max_droop - 1e-6 <= jounce <= it.max_compression + 1e-6
        for (it, _), jounce in zip(wheels, jounces, strict=True)
    )
    return float(stance[0]) if within else None


def simulated_ride_height(vehicle: VehicleDocument, gravity: float) -> tuple[float, float]:
    """Brake a car on level ground. Return its mean height in the last second, and its range."""
    settings = sim.Settings(gravity=(0.0, -gravity, 0.0))
    (placed,) = cast_of(SceneDocument(settings=settings, vehicles=(Entrant(vehicle),))).vehicles
    scene = sim.Scene(settings)
    scene.add_static(sim.Plane())
    car = add_vehicle(scene, placed.params, placed.start)
    car.tune("chassis.options.sleep_threshold", 0.0)
    car.drive(brake=1.0)
    scene.step(1 / _RATE, count=(SETTLING_SECONDS - 1) * _RATE)
    heights = []
    for _ in range(_RATE):
        scene.step(1 / _RATE)
        heights.append(car.position.y)
    return float(np.mean(heights)), float(np.ptp(heights))
