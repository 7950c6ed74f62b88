"""Each quirk of PhysX is there in one behaviour, and mended in the other."""

import math

import numpy as np
import pytest

import sim
from tests.helpers import DT, G
from tests.sim.vehicle.garage import (
    BEHAVIOURS,
    HEIGHT,
    MASS,
    NEVER_SLEEPS,
    RADIUS,
    TRACK,
    WHEEL_INERTIA,
    WHEELBASE,
    flat_scene,
    on_slope,
    plain_car,
    set_down,
    watch,
)

both = pytest.mark.parametrize("behaviour", BEHAVIOURS)
TRACKS = {"type": "tank", "tracks": [[0, 2], [1, 3]]}
ALL_WHEELS = dict.fromkeys(("torque_ratios", "speed_ratios"), [0.25] * 4)


def car_of(behaviour, tuning=None):
    return plain_car({"behaviour": behaviour, "substeps": 20} | (tuning or {}))


def in_the_air(params, **start):
    scene = sim.Scene(sim.Settings(gravity=(0, 0, 0)))
    return scene, set_down(scene, params, **start)


@both
def test_only_physx_creeps_down_a_slope(behaviour):
    scene, car = on_slope(car_of(behaviour, NEVER_SLEEPS), 10)
    car.drive(brake=1)
    scene.step(DT, 600)
    assert (car.position.z > 0.5) == (behaviour == "physx")


@both
def test_only_in_physx_does_any_brake_lock_a_stopped_wheel(behaviour):
    scene, car = on_slope(car_of(behaviour), 20)
    car.drive(brake=0.001)
    scene.step(DT, 120)
    assert (not car.read_wheels()["spin"].any()) == (behaviour == "physx")


@both
def test_only_in_physx_does_a_damper_pull(behaviour):
    scene = flat_scene()
    car = set_down(scene, car_of(behaviour), velocity=(0, 3, 0))
    loads = watch(scene, 5, lambda: car.read_wheels()["load"])
    assert (loads.min() < 0) == (behaviour == "physx")


@both
def test_only_a_corrected_bar_moves_load_to_its_axle(behaviour):
    """With roll stiffness K = k + 2 bar on each axle, the front takes Kf / (Kf + Kr) of it."""
    bars = {"anti_roll_bars": [{"wheels": (0, 1), "stiffness": 15_000}], "drive": "direct"}
    scene = flat_scene()
    car = set_down(scene, car_of(behaviour, bars), speed=15)
    car.drive(steer=0.08)
    scene.step(DT, 180)
    loads = car.read_wheels()["load"]
    front, rear = loads[0] - loads[1], loads[2] - loads[3]
    assert front / (front + rear) == pytest.approx(0.5 if behaviour == "physx" else 2 / 3, abs=0.01)
    if behaviour == "corrected":
        moment = MASS * car.read()["lateral_acceleration"] * HEIGHT
        assert (front + rear) * TRACK / 2 == pytest.approx(moment, rel=0.06)


def test_a_stiff_bar_lifts_a_wheel_and_no_load_is_negative():
    scene = flat_scene()
    scene.add_static(sim.Box((0.3, 0.2, 0.4)), position=(TRACK / 2, 0, WHEELBASE / 2))
    bars = [{"wheels": (0, 1), "stiffness": 300_000}]
    car = set_down(scene, plain_car({"anti_roll_bars": bars}), (0, 0.7, 0))
    car.drive(brake=1)
    scene.step(DT, 300)
    wheels = car.read_wheels()
    assert (wheels["load"][0], wheels["on_ground"][0]) == (0, False)
    assert wheels["jounce"][0] == pytest.approx(wheels["jounce"][1] * 300 / 330)
    assert wheels["load"].sum() == pytest.approx(MASS * G, rel=1e-3)


@both
def test_only_corrected_honours_the_torque_ratios(behaviour):
    shares = ALL_WHEELS | {"torque_ratios": [0.1, 0.1, 0.4, 0.4]}
    scene = flat_scene()
    car = set_down(scene, car_of(behaviour, {"differential": shares}), speed=10, gear=2)
    car.drive(throttle=0.5, gear=2)
    scene.step(DT, 60)
    front, _, rear, _ = car.read_wheels()["drive_torque"]
    assert rear / front == pytest.approx(1 if behaviour == "physx" else 4)


@pytest.mark.parametrize(
    "differential",
    [
        {"type": "four_wheel", "front": {"bias": 1.3, "target": 1.2}},
        {"type": "four_wheel"}
        | {it: {"bias": 1.3, "target": 1.2} for it in ("front", "rear", "centre")},
        TRACKS,
    ],
)
@both
def test_only_corrected_ties_conserve_momentum(behaviour, differential):
    inertias, spins = np.array([1.0, 3.0, 2.0, 5.0]), np.array([90.0, 20.0, 10.0, 30.0])
    tuning = {f"wheels.{i}.inertia": it for i, it in enumerate(inertias)}
    params = car_of(behaviour, tuning | {"differential": ALL_WHEELS | differential})
    scene, car = in_the_air(params, wheel_spins=spins)
    scene.step(DT, 60)
    after = car.read_wheels()["spin"]
    assert after[0] < 80
    assert (inertias @ after == pytest.approx(inertias @ spins)) == (behaviour == "corrected")
    if behaviour == "corrected":
        assert inertias @ after**2 < inertias @ spins**2
        ratio = after[0] / after[2 if differential is TRACKS else 1]
        assert ratio == pytest.approx(1 if differential is TRACKS else 1.3, rel=1e-3)


def test_limited_slip_drives_a_car_off_split_friction_from_rest():
    def speed_with(bias):
        scene = sim.Scene()
        for side, friction in (-1, 0.05), (1, 1.0):
            ground = {
                "position": (50 * side, -1, 0),
                "material": sim.Material(tire_friction=friction),
            }
            scene.add_static(sim.Box((50, 1, 100)), **ground)
        tuning = {"differential.type": "four_wheel", "differential.rear.bias": bias}
        car = set_down(scene, plain_car(tuning), gear=1)
        car.drive(throttle=0.3, gear=1)
        scene.step(DT, 120)
        return car.read()["speed"]

    assert speed_with(0) < 0.7  # Both wheels give little more than ice does, which makes 0.49.
    assert speed_with(1.3) > 2.5


@both
def test_only_corrected_ackermann_keeps_a_nonlinear_response(behaviour):
    pair = {"wheels": (0, 1), "wheelbase": WHEELBASE, "track": TRACK}
    halving = [[0, 0, 0], [1, 0, 1], [1, 20, 0.5]]
    params = car_of(behaviour, {"ackermann": [pair], "steer.nonlinear": halving})
    scene, car = in_the_air(params, speed=20)
    car.drive(steer=1)
    scene.step(DT)
    outer, inner = car.read_wheels()["steer"][:2]
    assert inner == pytest.approx(0.5 if behaviour == "physx" else 0.25)
    assert 1 / math.tan(outer) - 1 / math.tan(inner) == pytest.approx(TRACK / WHEELBASE)


@pytest.mark.parametrize("control", ["brake", "handbrake", "clutch", "thrust_0"])
@both
def test_only_corrected_wakes_at_any_command(behaviour, control):
    scene = flat_scene()
    car = set_down(scene, car_of(behaviour))
    car.drive(**{control: 1})
    scene.step(DT, 300)
    car.drive(**{control: 1})
    assert not car.awake
    car.drive(**{control: 0})
    scene.step(DT)
    assert car.awake == (behaviour == "corrected")


@both
def test_only_in_physx_does_idling_give_any_torque_that_it_takes(behaviour):
    scene = flat_scene()
    car = set_down(scene, car_of(behaviour), gear=1)
    car.drive(gear=1)
    scene.step(DT, 30)
    creeping = 0.05 * 300 * 16 / RADIUS / (MASS + 4 * WHEEL_INERTIA / RADIUS**2) * 0.5
    assert (car.read()["speed"] == pytest.approx(creeping, rel=0.05)) == (behaviour == "corrected")


@pytest.mark.parametrize("manoeuvre", [{"throttle": 0.6}, {"steer": 0.1}, {"brake": 0.3}])
def test_away_from_the_quirks_the_two_behaviours_agree(manoeuvre):
    def drive(behaviour):
        scene = flat_scene()
        car = set_down(scene, car_of(behaviour), speed=20, gear=3, engine_speed=360)
        car.drive(gear=3, **manoeuvre)
        scene.step(DT, 120)
        return [*car.position, *car.velocity, car.read()["engine_speed"]]

    assert drive("corrected") == pytest.approx(drive("physx"), rel=0.02, abs=0.01)
