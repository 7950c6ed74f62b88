"""Gears by hand, tracks, changing vehicle, and setting one back on its wheels."""

import math

import numpy as np
import pytest

import sim
from sandbox.documents.scene_file import Entrant, Prop, SceneDocument, load_scene
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.timeline.live import Live
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sandbox.timeline.verify import first_difference
from sim.maths.rotation import turn_about
from sim.maths.vector import Y_AXIS, Z_AXIS


def run_on(name, geometry=None, angles=(0.0, 0.0, 0.0), position=(0.0, 0.0, 0.0)):
    shapes = (sim.Shape(geometry or sim.Plane()),)
    ground = Prop(motion="static", shapes=shapes, angles=angles, position=position)
    return Run(SceneDocument(actors=(ground,), vehicles=(Entrant(load_vehicle(name)),)))


def drive(live, seconds, keys=""):
    live.hold(set(keys.split()))
    for _ in range(round(60 * seconds)):
        live.tick()
    return live.frame(live.steps[-1])


def shift(live, *ways):
    for way in ways:
        drive(live, 0.3, f"shift_{way}")
        drive(live, 0.05)


def test_gears_by_hand_hold_and_reverse_is_below_neutral():
    live = Live(run_on("hatchback"))
    params = live.player.params
    shift(live, "up")
    car = drive(live, 6, "forward").vehicles[0]
    assert (live.manual, car["gear"]) == (True, 1)
    assert car["engine_speed"] > 0.93 * params.engine.max_speed
    shift(live, *["up"] * 9)
    assert drive(live, 0.5).vehicles["gear"][0] == len(params.gearbox.forward)
    assert abs(drive(live, 4, "backward").vehicles["speed"][0]) < 0.01  # It does not reverse.
    shift(live, *["down"] * 9)
    car = drive(live, 2, "forward").vehicles[0]
    assert (car["gear"], car["speed"] < -2) == (-1, True)
    live.toggle_manual()
    assert drive(live, 8, "forward").vehicles["gear"][0] > 1


def test_the_clutch_frees_the_engine_until_it_is_let_in():
    live = Live(run_on("hatchback"))
    car = drive(live, 2, "forward clutch").vehicles[0]
    assert abs(car["speed"]) < 0.1
    assert car["engine_speed"] > 0.9 * live.player.params.engine.max_speed
    assert drive(live, 1, "forward").vehicles["speed"][0] > 2


@pytest.mark.parametrize(
    ("left", "right", "moves", "turns"),
    [
        ("forward", "forward", 1, 0),
        ("backward", "backward", -1, 0),
        ("forward", "backward", 0, -1),
        ("backward", "forward", 0, 1),
    ],
)
def test_each_track_goes_the_way_of_its_key(left, right, moves, turns):
    car = drive(Live(run_on("tank")), 2, f"left_track_{left} right_track_{right}").vehicles[0]
    assert np.trunc(np.clip([car["speed"], 4 * car["yaw_rate"]], -1, 1)).tolist() == [moves, turns]


def test_a_driven_vehicle_parks_when_it_is_left_and_a_watched_one_goes_on():
    live = Live(Run(load_scene("split_friction")))
    first, second = live.cast.vehicles
    live.choose_player(second)
    assert drive(live, 2, "forward").vehicles["throttle"].tolist() == [1, 1]
    drive(live, 0)
    live.choose_player(first)
    watched, left = drive(live, 3).vehicles
    assert (abs(left["speed"]) < 0.01, watched["speed"] > 15) == (True, True)
    assert "Scripted" in live.status


@pytest.mark.parametrize("name", ["hatchback", "truck", "tank", "trike"])
@pytest.mark.parametrize("slope", [0.0, 12.0])
def test_a_vehicle_on_its_roof_is_set_on_its_wheels_where_it_is(name, slope, tmp_path):
    run = run_on(name, angles=(slope, 0.0, 0.0))
    live = Live(run, Recorder(tmp_path / "drive.mcap", run))
    rise = -math.tan(math.radians(slope))
    pose = turn_about(Y_AXIS, 1.0) * turn_about(Z_AXIS, math.pi)
    live.submit(sim.SetPose(live.player.id, (40.0, 30 * rise + 2.0, 30.0), pose))
    live.set_upright()
    frame = drive(live, 1.5)
    live.close()
    assert frame.wheels["on_ground"].all()
    assert abs(frame.vehicles["velocity"]).max() < 0.1
    assert frame.vehicles["position"][0, ::2] == pytest.approx([40, 30], abs=0.2)
    for rotation in frame.vehicles["rotation"]:
        x, _, z = sim.Quat(*rotation) @ Z_AXIS
        assert math.atan2(x, z) == pytest.approx(1.0, abs=0.03)
    assert frame.joints["gap"].max(initial=0.0) < 0.01
    assert first_difference(Recording(tmp_path / "drive.mcap")) is None


def test_one_that_has_fallen_off_the_world_goes_back_to_its_start():
    live = Live(run_on("hatchback", sim.Box((9.0, 1.0, 9.0)), position=(0.0, -1.0, 0.0)))
    assert drive(live, 5, "forward").vehicles["position"][0, 1] < -5
    live.set_upright()
    position = drive(live, 0.5).vehicles["position"][0]
    assert position == pytest.approx(live.player.start.position, abs=0.02)
