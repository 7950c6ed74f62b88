import numpy as np
import pytest

from sandbox.documents.scene_file import load_scene
from sandbox.errors import InputError
from sandbox.render.line_overlay import draw_lines_followed
from sandbox.render.sketch import Sketch
from sandbox.render.stage import Lens, Stage
from sandbox.timeline.drivers import Drivers
from sandbox.timeline.frame import Moment
from sandbox.timeline.run import Run
from sim.vehicle import Drive
from tests.sandbox.timeline.logs import jounce

SCENE = """
format = "jounce-scene"
version = 1
[[actors]]
motion = "static"
shapes = [{ geometry = { type = "plane" } }]
[[vehicles]]
vehicle = "hatchback"
driver = { closed = true, points = [[0, 0, 0], [30, 0, 30], [60, 0, 0], [30, 0, -30]] }
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "laps.toml").write_text(SCENE)
    return tmp_path / "laps.toml"


def test_a_driver_drives_until_the_user_takes_over(path):
    run = Run(load_scene(path))
    run.advance(600)
    run.reset()
    run.advance(900)
    (car,), (vehicle,), drivers = run.frame().vehicles, run.cast.vehicles, Drivers(run)
    assert car["speed"] == pytest.approx(np.sqrt(5 * 30), rel=0.02) and car["steer"] > 0
    drivers.take_over(vehicle)
    run.end_script(vehicle.id)
    drivers.hold({"handbrake"}, {})
    run.scene.apply(
        Drive(
            vehicle.id, drivers.commands(run.frame(), vehicle, *drivers.take_controls())[vehicle.id]
        )
    )
    run.advance()
    assert run.frame().vehicles["handbrake"] == 1
    run.reset()
    run.advance(120)
    assert abs(run.frame().vehicles["speed"]) < 0.5


def test_its_recording_is_simulated_again(path):
    recording = path.with_suffix(".mcap")
    assert jounce("run", path, "--seconds", 3, "--record", recording).exit_code == 0
    assert "all 180 steps match" in jounce("verify", recording).output


def test_its_line_is_drawn(path):
    run, sketch = Run(load_scene(path)), Sketch()
    moment = Moment(run.frame(), run.frame(), 0.0)
    draw_lines_followed(sketch, moment, Stage(run.document, run.cast), Lens())
    points = sketch.line_rows()[:, 3:6]
    assert points[15::16].tolist() == [[30, 0, 30], [60, 0, 0], [30, 0, -30], [0, 0, 0]]
    for _ in range(20):  # It is the curve that is driven. Chords would lie up to 7 m inside.
        run.advance(40)
        away = (points - run.frame().vehicles["position"][0])[:, ::2]
        assert np.linalg.norm(away, axis=1).min() < 2.0


def test_a_driver_and_a_script_are_refused_together(path):
    path.write_text(SCENE + "script = [{ time = 0, throttle = 1 }]")
    with pytest.raises(InputError, match="a script or a driver, but not both"):
        load_scene(path)
