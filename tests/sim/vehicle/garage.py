"""A plain car whose figures are easy to work out, and measures of any vehicle."""

import math

import numpy as np

import sim
from sim.maths.rotation import conjugate, turn_about
from sim.parameters.validation import changed, validated
from sim.vehicle import Start, VehicleParams, add_vehicle
from tests.helpers import G

MASS, WHEELBASE, TRACK, HEIGHT = 1400.0, 2.6, 1.6, 0.5
RADIUS, WHEEL_INERTIA, TRAVEL, STIFFNESS = 0.33, 1.2, 0.24, 30_000.0
BRAKE = 2000.0
BEHAVIOURS = ["physx", "corrected"]
NEVER_SLEEPS = {"chassis.options.sleep_threshold": 0}


def plain_car(tuning=None, axles=2, height=HEIGHT):
    """Return a rear-drive car with equal corners, and no losses but those of its tires."""
    count, sprung = 2 * axles, MASS / (2 * axles)
    scale, sag = 2 / axles, MASS * G / 4 / STIFFNESS
    places = np.linspace(1, -1, axles)  # Spread so that any number pitch alike.
    wheels = [
        {
            "radius": RADIUS,
            "half_width": 0.1,
            "mass": 20,
            "inertia": WHEEL_INERTIA,
            "damping": 0,
            "suspension": {
                "attachment": (side * TRACK / 2, RADIUS + TRAVEL - sag - height, z),
                "travel": TRAVEL,
                "stiffness": STIFFNESS * scale,
                "damping": 3000 * scale,
            },
            "tire": {
                "longitudinal_stiffness": 60_000 * scale,
                "lateral_stiffness": 70_000 * scale,
                "rest_load": sprung * G,
                "load_filter": [[0, 0], [100, 100]],
            },
        }
        for z in places / places.std() * WHEELBASE / 2
        for side in (-1, 1)
    ]
    front, rear = [1, 1] + [0] * (count - 2), [0] * (count - 2) + [1, 1]
    data = {
        "chassis": {
            "mass": MASS,
            "inertia": (2100, 2300, 550),
            "boxes": [{"half_extents": (0.75, 0.3, 1.9), "position": (0, 0.15, 0)}],
            "options": {"angular_damping": 0},
        },
        "wheels": wheels,
        "axles": [(i, i + 1) for i in range(0, count, 2)],
        "brake": {"torque": BRAKE, "wheels": [1] * count},
        "handbrake": {"torque": BRAKE, "wheels": rear},
        "steer": {"angle": 0.5, "wheels": front},
        "direct_drive": {"torque": 800, "wheels": rear},
        "engine": {"peak_torque": 300, "inertia": 0.3, "idle_speed": 80, "damping_engaged": 0.2},
        "differential": dict.fromkeys(("torque_ratios", "speed_ratios"), np.divide(rear, 2)),
        "suspension_model": {"force_origin": "contact"},
    }
    return tuned(validated(data, VehicleParams), tuning)


def tuned(params, tuning):
    for path, value in (tuning or {}).items():
        params = changed(params, path, value)
    return params


def flat_scene(solver="tgs", **material):
    scene = sim.Scene(sim.Settings(solver=sim.Solver(solver)))
    scene.add_static(sim.Plane(), material=sim.Material(**material))
    return scene


def set_down(scene, params=None, position=(0, HEIGHT, 0), speed=0.0, **start):
    start.setdefault("velocity", (0, 0, speed))
    return add_vehicle(scene, params or plain_car(), Start(position, **start))


def on_slope(params, degrees, heading=0.0, **material):
    """Return a scene whose ground falls towards +z, and a car on it."""
    scene, tilt = sim.Scene(), turn_about(sim.Vec3(1.0, 0.0, 0.0), math.radians(degrees))
    scene.add_static(sim.Plane(), rotation=tilt, material=sim.Material(**material))
    rotation = tilt * turn_about(sim.Vec3(0.0, 1.0, 0.0), math.radians(heading))
    return scene, set_down(scene, params, tilt @ sim.Vec3(0.0, HEIGHT, 0.0), rotation=rotation)


def watch(scene, steps, measure, dt=1 / 60):
    """Return a measure after each of some steps."""
    return np.array([(scene.step(dt), measure())[1] for _ in range(steps)])


def uprightness(car):
    return (car.rotation @ sim.Vec3(*car.params.chassis.up)).y


def energy(car, params=None):
    """Return all the energy that a vehicle holds, from its channels alone."""
    params, state, wheels = params or car.params, car.read(), car.read_wheels()
    chassis, jounce = params.chassis, wheels["jounce"]
    spin = conjugate(sim.Quat(*state["rotation"])) @ sim.Vec3(*state["angular_velocity"])
    total = chassis.mass * (G * state["position"][1] + 0.5 * state["velocity"] @ state["velocity"])
    total += 0.5 * np.dot(chassis.inertia, np.square(spin))
    total += 0.5 * params.engine.inertia * state["engine_speed"] ** 2
    for wheel, row in zip(params.wheels, wheels, strict=True):
        total += 0.5 * wheel.inertia * row["spin"] ** 2
        total += 0.5 * wheel.suspension.stiffness * row["jounce"] ** 2
    for bar in params.anti_roll_bars:
        total += 0.5 * bar.stiffness * (jounce[bar.wheels[0]] - jounce[bar.wheels[1]]) ** 2
    return total


def greatest_rise(series):
    """Return the most that a series ever stands above an earlier value of its own."""
    return (series - np.minimum.accumulate(series)).max()
