"""Axles, sprung masses, frames and units, and what can be written for one wheel."""

import numpy as np
import pytest

import sim
from sandbox import load_vehicle
from sim.maths.rotation import conjugate
from sim.parameters.validation import plain, validated
from sim.vehicle import Start, VehicleParams, add_vehicle, rescaled, sprung_masses
from tests.helpers import DT, G, random_rotation
from tests.sim.vehicle.garage import (
    BEHAVIOURS,
    HEIGHT,
    MASS,
    RADIUS,
    STIFFNESS,
    TRACK,
    WHEEL_INERTIA,
    WHEELBASE,
    flat_scene,
    plain_car,
    set_down,
    tuned,
)

both = pytest.mark.parametrize("behaviour", BEHAVIOURS)


def with_wheels_at(places):
    car = plain_car(axles=10)
    moves = {f"wheels.{i}.suspension.attachment": (x, 0, z) for i, (x, z) in enumerate(places)}
    return tuned(car, moves | {"axles": [[i] for i in range(len(places))]})


@pytest.mark.parametrize("count", [3, 4, 6, 20])
def test_sprung_masses_are_the_most_equal_that_balance(count):
    places = np.random.default_rng(count).uniform(-2, 2, (count, 2))
    balance = np.vstack([np.ones(count), places.T])
    least_norm = np.linalg.lstsq(balance, [MASS, 0, 0])[0]
    masses = sprung_masses(with_wheels_at(places))
    assert masses == pytest.approx([*least_norm, *[0] * (20 - count)])


def test_two_wheels_share_by_the_lever_rule_and_one_takes_all():
    assert sprung_masses(with_wheels_at([(0.2, 1), (0.2, -3)]))[:2] == pytest.approx([1050, 350])
    assert sprung_masses(with_wheels_at([(1, 1)]))[:2] == (MASS, 0)


@both
def test_twenty_wheels_carry_a_twentieth_each_and_drive(behaviour):
    scene = flat_scene()
    car = set_down(scene, plain_car({"behaviour": behaviour, "substeps": 20}, axles=10))
    scene.step(DT, 60)
    assert car.read_wheels()["load"] == pytest.approx([MASS * G / 20] * 20, rel=1e-3)
    car.drive(throttle=0.1, gear=1)
    scene.step(DT, 180)
    assert car.read()["speed"] > 1


@both
def test_a_lifted_axle_leaves_its_load_and_its_torque_to_the_others(behaviour):
    tandem = {key: [0, 0, 0.25, 0.25, 0.25, 0.25] for key in ("torque_ratios", "speed_ratios")}
    tuning = {"behaviour": behaviour, "substeps": 12, "differential": tandem}
    scene = flat_scene()
    car = set_down(scene, plain_car(tuning | {"wheel_shapes.enabled": True}, 3), speed=15, gear=2)
    car.drive(throttle=0.2, gear=2)
    scene.step(DT, 120)

    car.tune("axles", [[0, 1], [4, 5]])
    car.drive_wheel(2, drive_torque=100)
    scene.step(DT, 120)
    wheels = car.read_wheels()
    assert len(car.spec.shapes) == 5
    assert not any(wheels[name][2:4].any() for name in ("enabled", "load", "spin", "drive_torque"))
    assert wheels["jounce"][[0, 4]].mean() == pytest.approx(
        MASS * G / 4 / (STIFFNESS * 2 / 3), rel=0.01
    )
    assert wheels["drive_torque"].sum() == pytest.approx(2 * 4 * 10 * car.read()["clutch_slip"])

    car.drive_wheel(2)
    car.tune("axles", [[0, 1], [2, 3], [4, 5]])
    scene.step(DT)
    wheels = car.read_wheels()
    assert wheels["on_ground"].all()
    assert wheels["spin"][2] == pytest.approx(wheels["spin"][0], rel=0.02)


@pytest.mark.parametrize(
    "differential",
    [
        {"type": "multi_wheel"},
        {"type": "four_wheel"}
        | {it: {"bias": 1.2, "target": 1.1} for it in ("front", "rear", "centre")},
        {"type": "legacy_four_wheel"} | {it: {"bias": 1.3} for it in ("front", "rear", "centre")},
        {"type": "tank", "tracks": [[0, 2], [1, 3]]},
    ],
)
@both
def test_every_differential_and_the_ackermann_pair_follow_a_lost_wheel(behaviour, differential):
    pair = {"wheels": (0, 1), "wheelbase": WHEELBASE, "track": TRACK}
    ratios = dict.fromkeys(("torque_ratios", "speed_ratios"), [0.25] * 4)
    tuning = {"behaviour": behaviour, "differential": differential | ratios, "ackermann": [pair]}
    scene = sim.Scene(sim.Settings(gravity=(0, 0, 0)))
    car = set_down(scene, plain_car(tuning | {"axles": [[1], [2, 3]]}), gear=1)
    car.drive(throttle=1, gear=1, steer=-1, thrust_0=1, thrust_1=1)
    scene.step(DT, 600)
    wheels = car.read_wheels()
    assert (wheels["spin"][0], wheels["steer"].tolist()) == (0, [0, -0.5, 0, 0])
    assert wheels["spin"][1:] == pytest.approx([600 / 16] * 3, rel=0.35)
    assert car.read()["clutch_slip"] == pytest.approx(0, abs=1)


def test_a_vehicle_with_no_wheel_enabled_lies_on_its_floor():
    scene = flat_scene()
    car = set_down(scene, plain_car({"axles": []}))
    car.drive(throttle=1, gear=1)
    scene.step(DT, 120)
    assert car.position == pytest.approx((0, 0.15, 0), abs=2e-3)


def test_two_axles_steer_about_one_point():
    steer = {"angle": 0.5, "wheels": [1, 1, -1, -1]}
    pairs = [{"wheels": it, "wheelbase": WHEELBASE / 2, "track": TRACK} for it in ((0, 1), (3, 2))]
    scene = flat_scene()
    car = set_down(scene, plain_car({"steer": steer, "ackermann": pairs}), speed=0.5)
    car.drive(steer=1)
    scene.step(DT, 120)
    state = car.read()
    assert state["speed"] / state["yaw_rate"] == pytest.approx(
        WHEELBASE / 2 / np.tan(0.5) + TRACK / 2, rel=0.01
    )
    assert abs(car.read_wheels()["slip_angle"]).max() < 2e-3


@both
def test_written_torques_and_angles_replace_the_response_until_they_are_released(behaviour):
    scene = sim.Scene(sim.Settings(gravity=(0, 0, 0)))
    car = set_down(scene, plain_car({"behaviour": behaviour}), wheel_spins=[0, 0, 0, 30])
    scene.step(DT)
    car.drive(steer=1, brake=1)
    car.drive_wheel(0, steer=-0.1, drive_torque=12, brake_torque=0)
    car.drive_wheel(3, brake_torque=12)
    scene.step(DT, 60)
    wheels = car.read_wheels()
    assert wheels["steer"].tolist() == [-0.1, 0.5, 0, 0]
    assert wheels["spin"] == pytest.approx([12 / WHEEL_INERTIA, 0, 0, 30 - 12 / WHEEL_INERTIA])
    car.drive_wheel(0)
    scene.step(DT)
    assert car.read_wheels()[["steer", "spin"]][0].tolist() == (0.5, 0)
    for wheel, values in (4, {}), (-1, {}), (0, {"steer": 9}), (0, {"torque": 1}):
        with pytest.raises(sim.ParameterError):
            car.drive_wheel(wheel, **values)


@both
def test_a_shift_is_timed_or_immediate_and_any_reverse_gear_has_its_ratio(behaviour):
    scene = flat_scene()
    car = set_down(
        scene, plain_car({"behaviour": behaviour, "gearbox.reverse": [3, 5, 7], "substeps": 20})
    )
    car.drive(gear=-3)
    scene.step(DT, 29)
    assert car.read()["gear"] == 0
    scene.step(DT, 400)
    assert car.read()["speed"] == pytest.approx(-80 / 28 * RADIUS, rel=0.01)  # Idling.
    car.shift_at_once(-2)
    assert car.read()["gear"] == -2
    scene.step(DT, 400)
    assert car.read()["speed"] == pytest.approx(-80 / 20 * RADIUS, rel=0.01)
    with pytest.raises(sim.ParameterError, match="no gear -4"):
        car.shift_at_once(-4)


def in_frame(params, turn):
    """Describe the same vehicle in turned axes."""
    data, back = plain(params), conjugate(turn)
    for name in ("forward", "up"):
        data["chassis"][name] = turn @ sim.Vec3(*data["chassis"][name])
    for wheel in data["wheels"]:
        strut = wheel["suspension"]
        for name in ("attachment", "direction"):
            strut[name] = turn @ sim.Vec3(*strut[name])
    assert (back @ sim.Vec3(*data["chassis"]["up"])).y == pytest.approx(1)
    return validated(data, VehicleParams)


def drive_a_lap(scene, car):
    for controls in {"throttle": 1}, {"steer": 0.3}, {"throttle": 0, "brake": 1, "steer": 0}, {}:
        car.drive(**controls)
        scene.step(DT, 120)
    return np.array(car.position)


@both
def test_any_frame_gives_the_same_drive(behaviour):
    tuning = {"chassis.inertia": [2000] * 3, "chassis.boxes": [], "autobox.pull_away": "at_once"}
    tuning |= {"suspension_model.query": "sweep", "wheel_shapes.enabled": True}
    params = plain_car(
        tuning | {"behaviour": behaviour, "tire_model.active_offset": 4, "substeps": 8}
    )
    scene = flat_scene()
    expected = drive_a_lap(scene, set_down(scene, params))

    turn = random_rotation(np.random.default_rng(3))
    scene = sim.Scene(sim.Settings(gravity=turn @ sim.Vec3(0, -G, 0)))
    scene.add_static(sim.Plane(), rotation=turn)
    car = set_down(scene, in_frame(params, turn), turn @ sim.Vec3(0, HEIGHT, 0))
    assert drive_a_lap(scene, car) == pytest.approx(np.array(turn @ sim.Vec3(*expected)), abs=5e-3)
    assert np.linalg.norm(expected) > 20


@pytest.mark.parametrize("name", ["coupe", "kart"])
@pytest.mark.parametrize("scale", [1000, 100, 1 / 0.3048, 0.1])
def test_any_unit_of_length_gives_the_same_drive(name, scale):
    def lap(units):
        scene = sim.Scene(rescaled(sim.Settings(), units))
        scene.add_static(sim.Plane())
        params = rescaled(load_vehicle(name).params, units)
        return drive_a_lap(scene, add_vehicle(scene, params, Start((0, 0.5 * units, 0)))) / units

    assert lap(scale) == pytest.approx(lap(1), abs=0.01)


@pytest.mark.parametrize("drive", ["engine", "direct"])
@pytest.mark.parametrize("way", ["start", "shift", "request"])
def test_every_way_of_asking_for_reverse_reverses(drive, way):
    scene, params = flat_scene(), plain_car({"drive": drive, "autobox.pull_away": "at_once"})
    car = set_down(scene, params, gear=-(way == "start"))
    if way == "shift":
        car.shift_at_once(-1)
    car.drive(throttle=0.5, **({"gear_request": -1} if way == "request" else {}))
    scene.step(DT, 120)
    assert car.read()["speed"] < -2


def test_speed_ratios_default_to_the_torque_ratios():
    def lap(tuning):
        scene = flat_scene()
        tuning |= {"behaviour": "physx", "autobox.pull_away": "at_once"}
        return drive_a_lap(scene, set_down(scene, plain_car(tuning))).tolist()

    assert lap({"differential.speed_ratios": []}) == lap({})


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("brake.wheels.0", -1, "brake cannot be negative"),
        ("handbrake.nonlinear", [[1, 0, -1]], "handbrake cannot be negative"),
        (
            "chassis",
            {"mass": 1, "inertia": [1] * 3, "forward": (1, 0, 0), "up": (0, 0, 1)},
            "direction",
        ),
    ],
)
def test_what_could_only_be_a_mistake_is_refused(path, value, message):
    with pytest.raises(sim.ParameterError, match=message):
        plain_car({path: value})
