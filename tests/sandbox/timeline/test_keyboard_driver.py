"""Every bundled vehicle, driven by held and tapped keys."""

import numpy as np
import pytest

from sandbox import import_physx
from sandbox.documents.files import ASSETS, bundled_names
from tests.garage import KMH, RATE, TEST_SPEEDS, Drives, G, distance, drift, heading, tilt
from tests.places import OWN_CASES

# Top speed in km/h, and the least and most that a held key should corner at, in g.
EXPECTED = {
    "hatchback": (199, 0.7, 1.0),
    "coupe": (261, 0.8, 1.15),
    "saloon": (234, 0.7, 1.0),
    "offroader": (183, 0.55, 0.8),
    "trike": (174, 0.65, 0.9),
    "kart": (95, 0.85, 1.3),
    "truck": (95, 0.33, 0.5),
    "tank": (67, 0.3, 0.5),
}
every_vehicle = pytest.mark.parametrize("name", EXPECTED)


def gears_of(steps):
    gears = steps["target_gear"][:, 0]
    return gears[np.r_[True, np.diff(gears) != 0]].tolist()


def test_no_bundled_vehicle_is_left_out():
    assert (
        {*EXPECTED, "trailer"} == {*TEST_SPEEDS, "trailer"} == {*bundled_names(ASSETS / "vehicles")}
    )


@every_vehicle
def test_it_pulls_away_promptly_and_reverses_at_a_speed_that_can_be_steered(name):
    drives = Drives(name)
    assert drives.hold("forward", 1)["speed"][-1, 0] > 1.5
    drives.stop()
    assert drives.hold("backward", 1.5)["speed"][-1, 0] < -2
    assert drives.hold("backward", 3)["speed"].min() > -10
    turn = drives.hold("backward left", 2)
    assert (heading(turn)[-1, 0] < -25, drift(turn).max() < 25) == (True, True)


@every_vehicle
def test_it_climbs_its_gears_to_top_speed_brakes_straight_and_is_off_again(name):
    drives, top = Drives(name), EXPECTED[name][0] * KMH
    run = drives.flat_out()
    assert run["speed"].max() == pytest.approx(top, rel=0.03)
    assert (np.diff(gears_of(run)) == 1).all()
    drives.hold("left", 0.1)  # So that symmetry is not what keeps it straight.
    drives.hold("", 1)
    speed, stop = drives.now[0]["speed"], drives.stop()
    assert 0.55 < speed**2 / (2 * distance(stop) * G) < 1.35
    assert np.ptp(heading(stop)) < 3
    assert drives.hold("forward", 1.5)["speed"][-1, 0] > 2


@every_vehicle
@pytest.mark.parametrize("share", [0.4, 0.9])
def test_a_held_key_turns_near_the_limit_and_letting_go_straightens_it(name, share):
    drives, (top, least, most) = Drives(name), EXPECTED[name]
    speed = share * top * KMH
    drives.reach(speed)
    turn = drives.circle(speed, 3)
    assert least < turn["lateral_acceleration"][-RATE:, 0].mean() / G < most
    swerves = [drives.hold(keys, 1) for keys in ("right", "left forward", "right forward", "left")]
    released = drives.hold("", 3)
    assert abs(released["yaw_rate"][-RATE // 2 :]).max() < 0.03
    steps = np.concatenate([turn, *swerves, released, drives.hold("left backward", 1)])
    assert (drift(steps).max() < 20, tilt(steps).max() < 7) == (True, True)
    assert np.ptp(heading(steps), axis=1).max() < 30  # No trailer folds.


@every_vehicle
def test_full_lock_and_full_throttle_from_rest_does_not_spin_it(name):
    steps = Drives(name).hold("forward left", 6)
    assert heading(steps)[-1, 0] > 90
    assert (drift(steps).max() < 25, tilt(steps).max() < 7) == (True, True)
    assert (np.diff(gears_of(steps)) == 1).all()


@pytest.mark.parametrize("name", ["hatchback", "coupe", "saloon", "trike", "kart"])
def test_the_handbrake_swings_the_tail(name):
    drifts = []
    for keys in ("left", "left handbrake"):
        drives = Drives(name)
        drives.reach(15)
        drifts.append(drift(drives.hold(keys, 1)).max())
    assert drifts[0] < 8 < 25 < drifts[1]


@every_vehicle
@pytest.mark.parametrize("slope", [15, -15])
def test_with_no_key_it_parks_on_a_slope(name, slope):
    drives = Drives(name, slope)
    assert distance(drives.hold("", 2)) < 0.05
    assert distance(drives.hold("", 4)) < 0.001


@every_vehicle
@pytest.mark.parametrize("slope", [8, 15])
def test_a_hill_start_does_not_roll_back_and_the_autobox_does_not_hunt(name, slope):
    drives = Drives(name, slope)
    drives.hold("", 1)
    climb = drives.hold("forward", 15)
    gained = climb["position"][:, 0, 2] - climb["position"][0, 0, 2]
    assert (gained.min() > -0.05, gained[-1] > 15) == (True, True)
    assert (np.diff(gears_of(climb)) == 1).all()


@every_vehicle
def test_a_tapped_throttle_does_not_make_the_autobox_hunt(name):
    drives = Drives(name)
    steps = np.concatenate([drives.hold(*tap) for tap in [("forward", 0.3), ("", 0.5)] * 15])
    assert (np.diff(gears_of(steps)) == 1).all()


@pytest.mark.parametrize(("key", "way"), [("left", 1), ("right", -1)])
def test_the_tank_pivots_on_the_spot_even_after_reversing(key, way):
    drives = Drives("tank")
    drives.hold("backward", 1)
    drives.hold("", 5)
    pivot = drives.hold(key, 3)
    assert (way * heading(pivot)[-1, 0] > 100, distance(pivot) < 0.1) == (True, True)
    assert np.ptp(heading(drives.hold("", 2))) < 15


def test_a_flick_at_top_speed_does_not_set_the_trailer_swaying():
    drives = Drives("truck")
    drives.reach(92 * KMH)
    drives.hold("forward left", 0.5)
    drives.hold("forward right", 0.5)
    folds = np.ptp(heading(drives.hold("forward", 4)), axis=1)
    assert 1 < folds.max() < 10
    assert folds[-RATE:].max() < 0.1 * folds.max()


@pytest.mark.parametrize("name", ["hatchback", "sports", "tank", "truck"])
def test_a_physx_vehicle_with_a_slow_gearbox_pulls_away_and_reverses(name):
    files = (OWN_CASES / "vehicles" / f"{name}_{part}.json" for part in ("Base", "EngineDrive"))
    drives = Drives(import_physx(*files))
    assert drives.hold("forward", 3)["speed"][-1, 0] > 3
    assert drives.hold("backward", 6)["speed"][-1, 0] < -2
