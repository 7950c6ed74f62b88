"""The components that are shipped, against their closed forms."""

import math

import numpy as np
import pytest

import sim
from sandbox import load_vehicle
from sandbox.documents.cast import ride_height
from tests.helpers import DT, G
from tests.sim.vehicle.garage import (
    BEHAVIOURS,
    MASS,
    RADIUS,
    WHEEL_INERTIA,
    flat_scene,
    on_slope,
    plain_car,
    set_down,
    watch,
)

both = pytest.mark.parametrize("behaviour", BEHAVIOURS)
ROLLING_MASS = MASS + 4 * WHEEL_INERTIA / RADIUS**2
PEAKED = {"wheels.*.tire.friction_vs_slip": [[0, 1], [0.2, 1], [1, 0.6]], "substeps": 12}


@both
def test_drag_slows_a_coasting_car_hyperbolically(behaviour):
    scene = flat_scene()
    air = {"components.aerodynamics": {"drag_area": 2, "wind": (0, 0, -10)}, "behaviour": behaviour}
    car = set_down(scene, plain_car(air), speed=40)
    scene.step(DT, 600)
    airspeed = 1 / (1 / 50 + 0.5 * 1.225 * 2 / ROLLING_MASS * 10)
    assert car.read()["speed"] == pytest.approx(airspeed - 10, rel=2e-3)
    assert car.read_component("aerodynamics")["drag"] == pytest.approx(
        1.225 * airspeed**2, rel=0.01
    )


def test_downforce_loads_the_axle_over_which_it_acts():
    scene, wing = flat_scene(), {"drag_area": 0, "downforce_area": 1.5, "centre": (0, 0, -1.3)}
    car = set_down(scene, plain_car({"components.aerodynamics": wing}), speed=40)
    scene.step(DT, 240)
    extra = car.read_wheels()["load"] - MASS * G / 4
    assert extra == pytest.approx(np.array([0, 0, 0.5, 0.5]) * 0.5 * 1.225 * 1.5 * 40**2, abs=15)


@both
def test_rolling_resistance_slows_evenly(behaviour):
    scene, rolling = flat_scene(), {"components.rolling_resistance": {"coefficient": 0.02}}
    car = set_down(scene, plain_car(rolling | {"behaviour": behaviour}), speed=20)
    scene.step(DT, 600)
    assert 20 - car.read()["speed"] == pytest.approx(10 * 0.02 * G * MASS / ROLLING_MASS, rel=0.01)


@pytest.mark.parametrize(("degrees", "rolls"), [(1, False), (1.3, True)])
def test_rolling_resistance_holds_a_slope_less_than_its_coefficient(degrees, rolls):
    params = plain_car({"components.rolling_resistance": {"coefficient": 0.02}})
    scene, car = on_slope(params, degrees)
    car.tune("chassis.options.sleep_threshold", 0)
    scene.step(DT, 600)
    assert (car.read()["speed"] > 1e-3) == rolls


@pytest.mark.parametrize("friction", [0.2, 1.0])
@pytest.mark.parametrize("way", [1, -1])
@both
def test_abs_keeps_the_wheels_turning_and_stops_near_the_peak_of_grip(behaviour, way, friction):
    def stop(components):
        scene = flat_scene(tire_friction=friction)
        tuning = PEAKED | {"components": components, "behaviour": behaviour, "brake.torque": 4000}
        car = set_down(scene, plain_car(tuning), speed=25 * way)
        car.drive(brake=1)
        rows = watch(scene, 1400, lambda: (car.read()["speed"], *car.read_wheels()["spin"]))
        locked = (rows[abs(rows[:, 0]) > 3, 1:] == 0).any()
        return abs(car.position.z) / (25**2 / (2 * friction * G)), locked

    assert stop({}) == (pytest.approx(1 / 0.6, rel=0.05), True)
    assert stop({"abs": {}}) == (pytest.approx(1.05, abs=0.06), False)


@pytest.mark.parametrize("drive", ["engine", "direct"])
@pytest.mark.parametrize("friction", [0.15, 0.4])
def test_traction_control_keeps_slip_small_and_so_pulls_harder(drive, friction):
    def launch(components):
        scene = flat_scene(tire_friction=friction)
        car = set_down(
            scene, plain_car(PEAKED | {"components": components, "drive": drive}), gear=1
        )
        car.drive(throttle=1, gear=1)
        scene.step(DT, 120)
        spins = watch(
            scene, 120, lambda: car.read_wheels()["spin"][2] * RADIUS - 1.12 * car.read()["speed"]
        )
        return car.read()["speed"], spins.max()

    (free, free_spin), (controlled, spin) = launch({}), launch({"traction_control": {}})
    assert (spin < 0.7, free_spin > 3) == (True, True)
    assert controlled > 1.15 * free


def test_traction_control_leaves_a_gripping_tire_alone():
    scene = flat_scene()
    car = set_down(scene, plain_car({"components.traction_control": {}}), gear=1)
    car.drive(throttle=0.5, gear=1)
    assert not watch(scene, 120, lambda: car.read_component("traction_control")["cut"]).any()


def formula(slip, stiffness, grip, shape, curvature):
    x = stiffness / (shape * grip) * slip
    return grip * math.sin(shape * math.atan(x - curvature * (x - math.atan(x))))


@pytest.mark.parametrize("slip", [-0.8, -0.01, 0.05, 0.15, 0.6])
def test_the_magic_formula_in_pure_slip(slip):
    def first_tire(**start):
        tuning = {"components.magic_formula": {}, "behaviour": "physx", "substeps": 1}
        scene = flat_scene()
        car = set_down(scene, plain_car(tuning), **start)
        scene.step(1e-5)
        return car.read_wheels()[0]

    tire = first_tire(speed=16, wheel_spins=[(16 + 20 * slip) / RADIUS] * 4)
    assert tire["longitudinal_force"] == pytest.approx(
        formula(slip, 60_000, MASS * G / 4, 1.65, 0.5)
    )
    tire = first_tire(velocity=(20 * slip, 0, 19))
    expected = formula(slip, tire["cornering_stiffness"], MASS * G / 4, 1.3, -0.5)
    assert tire["lateral_force"] == pytest.approx(-expected)


def test_the_magic_formula_keeps_within_grip_and_holds_a_slope():
    scene, car = on_slope(plain_car({"components.magic_formula": {}}), 20, 50)
    car.set_velocity(car.rotation @ sim.Vec3(4.0, 0.0, -6.0))
    car.drive(brake=1)
    wheels = watch(scene, 400, car.read_wheels)
    assert np.all(
        np.hypot(wheels["longitudinal_force"], wheels["lateral_force"]) <= wheels["grip"] + 1e-6
    )
    assert not car.awake


@pytest.mark.parametrize("name", ["trike", "hatchback", "kart", "truck"])
def test_traction_control_does_not_chatter_at_a_crawl(name):
    scene, params = flat_scene(tire_friction=0.3), load_vehicle(name).params
    car = set_down(scene, params, (0, ride_height(params, G), 0))
    car.tune("components.traction_control", {})
    car.drive(throttle=1)
    cuts = watch(scene, 120, lambda: car.read_component("traction_control")["cut"])[50:]
    assert cuts.mean() > 0.1
    assert abs(np.diff(cuts)).mean() < 0.01
