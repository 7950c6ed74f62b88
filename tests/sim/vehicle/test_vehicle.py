import math

import numpy as np
import pytest

import sim
from sandbox import load_vehicle
from sandbox.documents.cast import ride_height
from sim.vehicle import Start, add_vehicle, read_vehicles
from tests.benchmarks import speed
from tests.benchmarks.engines import Jounce
from tests.helpers import DT, G, scene_with_ground

COUPE = load_vehicle("coupe").params


def park(scene, params=COUPE, x=0.0, **start):
    return add_vehicle(scene, params, Start((x, ride_height(params, G), 0.0), **start))


@pytest.fixture
def scene():
    return scene_with_ground()


def test_at_rest_the_springs_sag_by_their_share_of_the_weight(scene):
    car = park(scene)
    scene.step(DT, 120)
    wheels = car.read_wheels()
    assert wheels["load"].sum() == pytest.approx(1350 * G, rel=1e-3)
    assert wheels["jounce"] == pytest.approx([1350 * G / 4 / 30_000] * 4, rel=1e-3)


def test_a_parked_car_sleeps_and_the_throttle_or_a_tuning_wakes_it(scene):
    car = park(scene)
    for rouse in (
        lambda: car.tune("wheels.*.suspension.damping", 3000),
        lambda: car.drive(throttle=0.5),
    ):
        scene.step(DT, 200)
        assert not car.awake
        rouse()
        scene.step(DT)
        assert car.awake


def test_engine_speed_follows_the_gear_ratios_through_the_clutch(scene):
    car = park(scene)
    car.drive(throttle=0.4, gear=2)
    scene.step(DT, 240)
    state, spins = car.read(), car.read_wheels()["spin"]
    assert state["engine_speed"] == pytest.approx(
        2.1 * 3.7 * spins[2:].mean() + state["clutch_slip"]
    )
    assert state["speed"] == pytest.approx(spins[0] * 0.33, rel=0.01)


def test_locked_wheels_stop_the_car_in_the_distance_that_friction_allows():
    scene = scene_with_ground(tire_friction=0.5)
    car = park(scene, velocity=(0, 0, 25))
    car.tune("wheels.*.tire.friction_vs_slip", [[0, 1]])
    car.tune("brake.torque", 50_000)
    car.drive(brake=1)
    scene.step(DT, 400)
    assert car.position.z == pytest.approx(25**2 / (2 * 0.5 * G), rel=0.02)


def test_a_slow_turn_to_the_left_has_the_radius_of_its_geometry(scene):
    car = park(scene)
    car.tune("ackermann.0.strength", 1)
    car.drive(steer=0.4, gear=1)  # Idling drives it.
    scene.step(DT, 400)
    state, rear_radius = car.read(), 2.6 / math.tan(0.4 * 0.6) + 1.58 / 2
    assert state["speed"] / state["yaw_rate"] == pytest.approx(rear_radius, rel=0.02)
    assert car.position.x > 1


def test_tuning_acts_on_the_next_step_keeps_the_motion_and_spares_a_twin(scene):
    tuned, twin = park(scene), park(scene, x=10.0)
    for car in (tuned, twin):
        car.drive(throttle=0.5)
    scene.step(DT, 120)
    before = tuned.position, tuned.velocity
    tuned.tune("engine.peak_torque", 170)
    tuned.tune("chassis.mass", 1500)
    assert (tuned.position, tuned.velocity, tuned.mass) == (*before, pytest.approx(1500))
    scene.step(DT)
    assert tuned.read()["engine_torque"] == pytest.approx(
        twin.read()["engine_torque"] / 2, rel=0.02
    )
    assert twin.params == COUPE


def test_dragging_a_slider_does_not_pile_up_models(scene):
    car = park(scene)
    for torque in range(100, 200):
        car.tune("engine.peak_torque", torque)
    with scene._gate as core:
        (system,) = core.systems.values()
        assert len(system.root.models) == 1


def test_a_refused_tuning_or_command_changes_nothing(scene):
    car = park(scene)
    before = scene.state_hash()
    for misuse in (
        lambda: car.tune("wheels.0.radius", 0),
        lambda: car.drive(throttle=2),
        lambda: car.drive(trottle=1),
        lambda: car.drive(gear="first"),
        lambda: car.restart(Start(gear=9)),
        lambda: park(scene, wheel_spins=[1]),
    ):
        with pytest.raises(sim.ParameterError):
            misuse()
    assert scene.state_hash() == before


def test_removing_a_vehicle_leaves_the_others_as_they_would_have_been():
    def last_car_after_a_drive(remove_first):
        scene = scene_with_ground()
        first, last = park(scene, load_vehicle("saloon").params), park(scene, x=50.0)
        last.drive(throttle=1, steer=0.1)
        scene.step(DT, 30)
        if remove_first:
            first.remove()
        scene.step(DT, 60)
        assert len(read_vehicles(scene)[1]) == (4 if remove_first else 8)
        return last.read_wheels().tobytes()

    assert last_car_after_a_drive(True) == last_car_after_a_drive(False)


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
def test_the_bump_stops_and_the_chassis_catch_a_fall(solver):
    scene = scene_with_ground(solver)
    car = add_vehicle(scene, COUPE, Start((0, 4, 0)))
    lowest = min((scene.step(DT), car.position.y)[1] for _ in range(240))
    assert lowest > 0.34  # Full compression is at 0.35.
    assert car.position.y == pytest.approx(ride_height(COUPE, G), abs=0.01)


def test_the_chassis_knocks_a_sleeping_crate_away(scene):
    crate = scene.add_dynamic(sim.Box((0.4, 0.4, 0.4)), position=(0, 0.4, 20), mass=15)
    park(scene, velocity=(0, 0, 15))
    scene.step(DT, 60)
    assert not crate.awake
    scene.step(DT, 60)
    assert crate.position.z > 28


@pytest.mark.parametrize("name", ["coupe", "saloon"])
def test_a_bundled_car_pulls_away_without_its_wheels_chattering(scene, name):
    car = park(scene, load_vehicle(name).params)
    car.drive(throttle=0.3)
    scene.step(DT, 25)
    slips = [(scene.step(DT), car.read_wheels()["longitudinal_slip"][2])[1] for _ in range(120)]
    assert np.all(np.array(slips) > 0)


def test_traffic_goes_far_enough_and_turns_enough():
    result = speed.traffic(Jounce)
    assert (result["upright"], result["travelled"] > 30, result["turned_deg"] > 30) == (
        1000,
        True,
        True,
    )


def test_a_sleeping_car_falls_when_its_road_is_removed():
    scene = sim.Scene()
    deck = scene.add_static(sim.Box((9.0, 0.5, 9.0)), position=(0, -0.5, 0))
    car = park(scene)
    scene.step(DT, 200)
    assert not car.awake
    deck.remove()
    scene.step(DT, 60)
    assert read_vehicles(scene)[0]["velocity"][0, 1] == pytest.approx(-G, rel=0.1)


def test_a_braked_car_rides_on_a_kinematic_deck():
    scene = sim.Scene()
    deck = scene.add_kinematic(sim.Box((9.0, 0.5, 9.0)), position=(0, -0.5, 0))
    car = park(scene)
    car.drive(brake=1.0)
    scene.step(DT, 200)
    for step in range(1, 241):
        time = step * DT
        deck.move_to((0, -0.5 + 0.05 * time**2, 0.25 * time**2))
        scene.step(DT)
    position = read_vehicles(scene)[0]["position"][0]
    assert position == pytest.approx((0, ride_height(COUPE, G) + 0.8, 4.0), abs=0.15)
