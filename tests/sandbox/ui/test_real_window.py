"""The real application, in its own process under Xvfb, worked by real X events."""

import time
from itertools import pairwise

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import ImageGrab

from sandbox import InputError
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.live import Live
from sandbox.timeline.recording import Recording
from sandbox.timeline.run import Run
from sim import Configure
from tests.display import RealWindow, missing_tools, virtual_screen, wait_for
from tests.helpers import python
from tests.places import ROOT
from tests.sandbox.ui.hands import hands_on

pytestmark = pytest.mark.skipif(bool(missing_tools()), reason="needs Xvfb and xdotool")
SIZE = ("--size", "1280x720")


@pytest.fixture(scope="module")
def screen():
    with virtual_screen() as environment:
        yield environment


@pytest.fixture(scope="module")
def places():
    """The window has the layout of a headless picture of its size."""
    with hands_on(Live(Run(load_scene("playground")))) as hands:
        along = {("timeline", it): hands.place_of("timeline", it) for it in (0.1, 0.9)}
        return {name: hands.place_of(name) for name in hands.desk.spots} | along


def latest_frame(path):
    """A recording can be read while it is being written."""
    try:
        recording = Recording(path)
    except InputError:
        return None
    return recording.frame(recording.steps[-1])


def actors_after(recording, solver):
    """Make every recorded edit again, but with the switch of solver going to a given one."""
    run = Run(recording.document, scripted=False)
    for step, edit in recording.edits():
        run.advance(step - run.scene.steps)
        run.scene.apply(replace(edit, value=solver) if isinstance(edit, Configure) else edit)
    run.advance(recording.steps[-1] - run.scene.steps)
    return run.frame().actors["position"]


def test_drive_tune_switch_solver_and_verify(screen, places, tmp_path):
    path = tmp_path / "drive.mcap"

    def wait_until(condition, what):
        return wait_for(
            lambda: (frame := latest_frame(path)) and condition(frame) and frame, what, 0.3
        )

    def press_at(name):
        window.point_at(*places[name])
        window.xdotool("sleep", 0.5, "mousedown", 1, "sleep", 0.5)

    with RealWindow(screen, "--record", path, *SIZE) as window:
        window.xdotool("keydown", "w")
        wait_until(
            lambda frame: frame.vehicles["throttle"][0] == 1 and frame.vehicles["speed"][0] > 3,
            "speed",
        )
        press_at("torque.3")
        window.point_at(places["torque.3"][0], places["torque.3"][1] + 50)
        wait_until(
            lambda frame: any(
                it.engine.torque_curve[3][1] < 0.7 for it in frame.tuning.vehicles.values()
            ),
            "the drag",
        )
        window.xdotool("mouseup", 1)
        press_at("solver.type=pgs")
        window.xdotool("mouseup", 1)
        switched = wait_until(
            lambda frame: frame.tuning.settings.solver.type == "pgs", "the solver"
        ).step
        wait_until(
            lambda frame: frame.step > switched and frame.vehicles["position"][0, 2] > 125,
            "the crates",
        )
        window.xdotool("keyup", "w")
        wait_until(lambda frame: frame.vehicles["throttle"][0] == 0, "the release")
        assert "Recorded" in window.quit()

    recording = Recording(path)
    frames = [recording.frame(step) for step in recording.steps]
    (car,), last = recording.cast.vehicles, frames[-1]
    assert recording.complete

    # The engine follows the dragged curve, which gives far less than the first.
    curves = [np.array(it.engine.torque_curve).T for it in (car.params, last.tuning.params_of(car))]
    steps = [b for a, b in pairwise(frames) if a.tuning.vehicles == last.tuning.vehicles]
    tuned = np.array([it.vehicles[0] for it in steps])
    pulling = tuned[(tuned["engine_throttle"] == 1) & (tuned["gear"] > 0)]
    before, after = (340 * np.interp(pulling["engine_speed"] / 750, *curve) for curve in curves)
    assert pulling["engine_torque"] == pytest.approx(after, rel=0.05)
    assert (before - after).max() > 30

    # The car scattered the crates, and without the switch of solver they fall otherwise.
    assert abs(last.actors["position"] - frames[0].actors["position"])[:-1].max() > 3
    assert np.allclose(actors_after(recording, "pgs"), last.actors["position"], atol=1e-3)
    assert abs(actors_after(recording, "tgs") - last.actors["position"]).max() > 0.1

    verified = python("-m", "sandbox", "verify", path)
    assert verified.returncode == 0, verified.stdout + verified.stderr


def test_a_replay_opens_and_scrubs(screen, places, tmp_path):
    def view():
        time.sleep(0.3)
        return np.asarray(ImageGrab.grab((210, 30, 980, 490), xdisplay=screen["DISPLAY"]), int)

    def scrub_to(share):
        window.point_at(*places["timeline", share])
        window.xdotool("sleep", 0.5, "mousedown", 1, "sleep", 0.5, "mouseup", 1, "sleep", 1.5)
        return wait_for(
            lambda: abs((picture := view()) - view()).mean() < 0.01 and [picture], "a still"
        )[0]

    path = tmp_path / "demo.mcap"
    assert python("-m", "sandbox", "run", "--seconds", 12, "--record", path).returncode == 0
    with RealWindow(screen, "replay", path, *SIZE) as window:
        late, early, late_again = scrub_to(0.9), scrub_to(0.1), scrub_to(0.9)
        window.quit()
    assert abs(late - late_again).mean() < 1 < 3 < abs(late - early).mean()


def test_a_replay_is_taken_over_driven_and_saved(screen, tmp_path, monkeypatch):
    def press(key):
        window.xdotool("keydown", key, "sleep", 0.4, "keyup", key, "sleep", 0.6)

    monkeypatch.chdir(tmp_path)
    environment = screen | {"PYTHONPATH": str(ROOT)}
    made = python("-m", "sandbox", "run", "--seconds", 1, "--record", tmp_path / "demo.mcap")
    assert made.returncode == 0
    with RealWindow(environment, "replay", "demo.mcap", *SIZE) as window:
        press("End"), press("Return")
        window.xdotool("keydown", "s", "sleep", 6, "keyup", "s")
        press("F9"), press("Return")
        last = wait_for(lambda: latest_frame(tmp_path / "drive.mcap"), "the file")
        window.quit()
    assert last.step > 70
