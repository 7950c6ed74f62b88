"""What users report of other engines' vehicles, as experiments on the corrected behaviour."""

import math

import numpy as np
import pytest

import sim
from sim.maths.rotation import turn_about
from tests.helpers import DT, G, random_direction, random_rotation
from tests.sim.vehicle.garage import (
    BRAKE,
    HEIGHT,
    MASS,
    NEVER_SLEEPS,
    RADIUS,
    STIFFNESS,
    TRACK,
    TRAVEL,
    WHEEL_INERTIA,
    energy,
    flat_scene,
    greatest_rise,
    on_slope,
    plain_car,
    set_down,
    uprightness,
    watch,
)

ROLLING_MASS = MASS + 4 * WHEEL_INERTIA / RADIUS**2
SLOPE = math.radians(20)
QUERIES = ["raycast", "sweep"]


@pytest.mark.parametrize("substeps", [1, 3, 20])
@pytest.mark.parametrize("heading", [0, 90, 135])
def test_a_braked_car_holds_a_slope_for_a_minute_without_sleeping(heading, substeps):
    scene, car = on_slope(plain_car(NEVER_SLEEPS | {"substeps": substeps}), 20, heading)
    car.drive(brake=1)
    scene.step(DT, 120)
    start = car.position
    scene.step(DT, 3600)
    assert car.awake
    assert math.dist(car.position, start) < 1e-3


@pytest.mark.parametrize("heading", [0, 90])
def test_it_slides_as_a_block_would_where_friction_is_too_small(heading):
    scene, car = on_slope(plain_car(), 20, heading, tire_friction=0.3)
    car.drive(brake=1)
    speeds = watch(scene, 240, lambda: np.linalg.norm(car.velocity))
    expected = G * (math.sin(SLOPE) - 0.3 * math.cos(SLOPE))
    assert (speeds[239] - speeds[119]) / 2 == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize(("share", "holds"), [(0.9, False), (1.1, True)])
def test_a_brake_holds_only_up_to_its_torque(share, holds):
    pull = MASS * G * math.sin(SLOPE)
    scene, car = on_slope(plain_car(NEVER_SLEEPS), 20)
    car.drive(brake=share * pull * RADIUS / (4 * BRAKE))
    speeds = watch(scene, 360, lambda: car.read()["speed"])
    expected = 0.0 if holds else (1 - share) * pull / ROLLING_MASS
    assert (speeds[359] - speeds[179]) / 3 == pytest.approx(expected, abs=0.005)
    assert (abs(speeds[-1]) < 1e-4) == holds


@pytest.mark.parametrize("axles", [2, 3, 4])
def test_a_car_that_has_braked_to_rest_does_not_rock(axles):
    scene = flat_scene()
    car = set_down(scene, plain_car(NEVER_SLEEPS, axles), speed=10)
    car.drive(brake=1)
    speeds = watch(scene, 600, lambda: np.linalg.norm(car.velocity))
    assert speeds[np.argmax(speeds < 0.1) + 120 :].max() < 1e-3


@pytest.mark.parametrize("rate", [20, 60, 240])
def test_a_feather_light_brake_slows_evenly_to_the_end(rate):
    scene = flat_scene()
    car = set_down(scene, speed=3)
    car.drive(brake=0.01)
    speeds = watch(scene, 20 * rate, lambda: car.read()["speed"], 1 / rate)
    slowing = (-np.diff(speeds) * rate)[(speeds[1:] > 0.05) & (speeds[1:] < 2.95)]
    assert slowing == pytest.approx(0.04 * BRAKE / (RADIUS * ROLLING_MASS), rel=0.1)
    assert abs(speeds[-1]) < 1e-3


def test_a_launch_is_the_same_after_a_long_stop():
    def speed_after_a_stop_of(seconds):
        scene = flat_scene()
        car = set_down(scene, gear=1)
        car.drive(brake=1, gear=1)
        scene.step(DT, 60 * seconds)
        assert seconds < 100 or not car.awake
        car.drive(brake=0, throttle=0.6)
        scene.step(DT, 120)
        return car.read()["speed"]

    assert speed_after_a_stop_of(120) == pytest.approx(speed_after_a_stop_of(2), rel=0.01)
    assert speed_after_a_stop_of(120) > 4


def launch(tuning, rate):
    scene = flat_scene()
    car = set_down(scene, plain_car(tuning), gear=1)
    car.drive(throttle=0.2, gear=1)
    slips = watch(scene, 3 * rate, lambda: car.read_wheels()["longitudinal_slip"], 1 / rate)
    return slips, car.read()["speed"]


@pytest.mark.parametrize("tuning", [{}, {"drive": "direct"}, {"components.magic_formula": {}}])
def test_slip_never_alternates_at_launch_whatever_the_step(tuning):
    _, reference = launch(tuning | {"substeps": 1}, 2000)
    for rate, substeps in (20, 1), (60, 1), (60, 3), (60, 16):
        slips, speed = launch(tuning | {"substeps": substeps}, rate)
        assert np.all(slips[1:] * (-1, -1, 1, 1) > 0)
        assert speed == pytest.approx(reference, rel=0.02)


def test_that_launch_does_chatter_in_physx():
    slips, _ = launch({"behaviour": "physx", "substeps": 3}, 60)
    assert np.count_nonzero(np.diff(np.sign(slips[:, 2]))) > 20


@pytest.mark.parametrize("damping", [3000, 30_000])
@pytest.mark.parametrize("rate", [20, 30, 60, 120, 240])
def test_a_drop_settles_at_the_same_height_at_any_rate(rate, damping):
    scene = flat_scene()
    params = plain_car(NEVER_SLEEPS | {"wheels.*.suspension.damping": damping})
    car = set_down(scene, params, (0, HEIGHT + 0.3, 0))
    scene.step(1 / rate, 10 * rate)
    assert car.position.y == pytest.approx(HEIGHT, abs=1e-3)
    assert np.linalg.norm(car.velocity) < 1e-3


@pytest.mark.parametrize("origin", ["contact", "attachment"])
@pytest.mark.parametrize("shapes", [False, True])
@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize(("past", "falls"), [(5, True), (-5, False)])
def test_a_car_on_two_wheels_falls_the_way_that_its_weight_says(past, falls, query, shapes, origin):
    """Its springs are stiff, so that it pivots as a rigid body, on its tires' outer shoulders."""
    stiffness, outer = 10 * STIFFNESS, TRACK / 2 + 0.1
    tuning = {"suspension_model.query": query, "wheel_shapes.enabled": shapes, "substeps": 6}
    tuning |= {"wheels.*.suspension.stiffness": stiffness, "wheels.*.suspension.damping": 10_000}
    tuning["suspension_model.force_origin"] = origin
    depth = 0.8  # From the centre of mass to the bottom of a tire at full droop.
    tuning |= {"wheels.*.suspension.attachment.1": RADIUS + TRAVEL - depth}
    roll = math.atan2(outer, depth)
    depth -= MASS * G / 2 * math.cos(roll) / stiffness
    roll = math.atan2(outer, depth) + math.radians(past)
    scene = flat_scene()
    position = 0, outer * math.sin(roll) + depth * math.cos(roll), 0
    car = set_down(scene, plain_car(tuning), position, rotation=turn_about(sim.Vec3(0, 0, 1), roll))
    car.drive(brake=1)
    params = car.params
    energies = watch(scene, 300, lambda: energy(car, params))
    assert (uprightness(car) < 0.2) if falls else (uprightness(car) > 0.99)
    assert greatest_rise(energies) < 0.01 * energies[0]


@pytest.mark.parametrize("query", QUERIES)
@pytest.mark.parametrize("behaviour", ["corrected", "physx"])
def test_a_loose_slab_is_not_fired_away_and_the_car_does_not_dip(behaviour, query):
    def cross(**loose):
        scene, box = flat_scene(), sim.Box((0.2, 0.025, 0.2))
        add = scene.add_dynamic if loose else scene.add_static
        slab = add(box, position=(TRACK / 2, 0.025, 3), **loose)
        model = {"suspension_model.query": query, "suspension_model.surfaces": "all"}
        params = plain_car(model | {"wheel_shapes.enabled": True, "behaviour": behaviour})
        car = set_down(scene, params, speed=2)
        return watch(scene, 200, lambda: (car.position.y, np.linalg.norm(slab.velocity))).T

    (fixed, _), (heights, slab_speeds) = cross(), cross(mass=1)
    assert fixed.max() > HEIGHT + 0.01
    assert behaviour == "physx" or heights == pytest.approx(fixed, abs=0.01)
    assert slab_speeds.max() < 4


@pytest.mark.parametrize("behaviour", ["corrected", "physx"])
def test_a_thousand_tumbles_keep_the_jounce_within_its_travel(behaviour):
    rng, scene = np.random.default_rng(11), flat_scene()
    tuning = {"suspension_model.limit_expansion": True, "behaviour": behaviour}
    tuning |= {"anti_roll_bars": [{"wheels": (0, 1), "stiffness": 20_000}]}
    models = [plain_car(tuning | {"suspension_model.query": it}) for it in QUERIES]
    for i in range(1000):
        set_down(
            scene,
            models[i % 2],
            (40 * (i % 32), 2.3, 40 * (i // 32)),
            rotation=random_rotation(rng),
            velocity=random_direction(rng) * 5.0,
            spin=random_direction(rng) * 6.0,
        )
    for _ in range(150):
        scene.step(DT)
        vehicles, wheels = sim.vehicle.read_vehicles(scene)
        assert all(
            np.isfinite(it[name]).all() for it in (vehicles, wheels) for name in it.dtype.names
        )
        assert 0 <= wheels["jounce"].min() <= wheels["jounce"].max() <= TRAVEL


@pytest.mark.parametrize("mass", [MASS / 2, MASS])
def test_sag_is_sprung_weight_over_rate_and_the_loads_add_up_to_the_weight(mass):
    scene = flat_scene()
    car = set_down(scene, plain_car({"chassis.mass": mass}))
    scene.step(DT, 600)
    assert car.read_wheels()["jounce"] == pytest.approx(mass * G / 4 / STIFFNESS, rel=0.01)
    assert car.read_wheels()["load"].sum() == pytest.approx(mass * G, rel=1e-3)


@pytest.mark.parametrize(("friction", "lifts"), [(0.7, False), (1.3, True)])
def test_a_tall_car_slides_or_tips_as_its_friction_and_its_geometry_say(friction, lifts):
    stiffness, height = 400_000, TRACK / 2
    tuning = {"drive": "direct", "direct_drive.wheels": [1] * 4, "substeps": 8}
    tuning |= {"wheels.*.suspension.stiffness": stiffness, "wheels.*.suspension.damping": 12_000}
    tuning["wheels.*.suspension.attachment.1"] = RADIUS + TRAVEL - MASS * G / 4 / stiffness - height
    tuning |= {"wheels.*.half_width": 0.01, "wheels.*.tire.lateral_saturation": 3}
    scene = flat_scene(tire_friction=friction)
    car, peak = set_down(scene, plain_car(tuning), (0, height, 0), speed=15), 0.0
    for step in range(1500):
        car.drive(
            steer=step / 3000, throttle=float(np.clip(0.2 * (15 - car.read()["speed"]), 0, 1))
        )
        scene.step(DT)
        peak = max(peak, car.read()["lateral_acceleration"])
        if lifted := not car.read_wheels()["on_ground"][[1, 3]].any():
            break
    assert lifted == lifts
    assert 0.9 < peak / (G * min(friction, 1.0)) < 1.03
