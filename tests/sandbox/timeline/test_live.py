import numpy as np
import pytest

from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.live import Live
from sandbox.timeline.past import history
from sandbox.timeline.run import Run
from sim.vehicle import Tune
from tests.display import wait_for


@pytest.fixture
def live():
    open_ground = overridden(load_scene("playground"), "vehicles.0.position=[300, 0, 0]")
    live = Live(Run(open_ground))
    yield live
    live.close()


def drive(live, seconds, *keys):
    """Hold some keys, and return the car's channels at every step."""
    live.hold(set(keys))
    return np.array(
        [
            (live.tick(), live.frame(live.steps[-1]).vehicles[0])[1]
            for _ in range(round(60 * seconds))
        ]
    )


def test_a_key_takes_over_from_the_script_and_its_pedal_moves_smoothly(live):
    assert "Scripted" in live.status
    car = drive(live, 5, "forward")
    assert not live.status
    assert car["throttle"][0] > 0
    assert np.diff(car["throttle"]).max() < 0.1
    assert (car["throttle"][-1], car["gear"][-1] > 1, car["speed"][-1] > 20) == (1, True, True)
    assert not car["steer"].any()  # The script would have begun its slalom.


def test_the_brake_key_stops_then_reverses_and_with_no_key_the_car_stays(live):
    drive(live, 3, "forward")
    car = drive(live, 4, "backward")
    assert (car["brake"][30], car["gear"][-1], car["speed"][-1] < -3) == (1, -1, True)
    assert drive(live, 3, "forward")["speed"][-1] > 3
    drive(live, 40)
    assert drive(live, 1)["asleep"].all()


@pytest.mark.parametrize("run_up", [2, 5, 10])
def test_a_held_steering_key_corners_hard_without_a_spin_at_any_speed(live, run_up):
    drive(live, run_up, "forward")
    car = drive(live, 3, "left")
    assert car["lateral_acceleration"].max() > 6
    assert (car["speed"] > 0.97 * np.linalg.norm(car["velocity"], axis=1)).all()


def test_a_reset_puts_things_back_and_keeps_the_tuning(live):
    start = live.frame(0).actors["position"]
    live.submit(Tune(live.cast.vehicles[0].id, "engine.peak_torque", 400))
    drive(live, 2, "forward")
    live.reset(everything=True)
    drive(live, 1)
    frame = live.frame(live.steps[-1])
    assert frame.actors["position"] == pytest.approx(start, abs=0.02)
    assert frame.tuning.params_of(live.cast.vehicles[0]).engine.peak_torque == 400


def test_an_edit_shows_while_paused_and_a_refused_one_is_explained(live):
    car = live.cast.vehicles[0]
    live.toggle_pause()
    live.submit(Tune(car.id, "engine.peak_torque", 400))
    live.submit(Tune(car.id, "engine.inertia", -1))
    live.tick()
    frame = live.moment(0.0).frame
    assert (frame.step, frame.tuning.params_of(car).engine.peak_torque) == (0, 400)
    assert "engine.inertia: -1 is outside" in live.notices.pop()


def test_history_is_bounded(live, monkeypatch):
    monkeypatch.setattr(history, "SECONDS", 1.0)
    drive(live, 3)
    assert (live.steps, live.frame(0).step) == (range(120, 181), 120)


def test_the_worker_steps_by_itself_with_nobody_drawing(live):
    live.start()
    wait_for(lambda: live.steps[-1] > 10, "some steps")
    moment = live.moment(0.0)
    assert moment.frame.step == moment.before.step + 1
    assert 0 <= moment.share <= 1


def test_a_reset_plays_the_routes_again_and_mends_the_joints():
    run, frames = Run(load_scene("machines")), []
    for _ in range(2):
        run.advance(60)
        frames.append(run.frame())
        run.advance(120)
        assert run.frame().joints["broken"].sum() == 1
        run.reset()
    assert frames[1].actors["position"] == pytest.approx(frames[0].actors["position"], abs=0.02)
    assert not frames[1].joints["broken"].any()
