"""What only a real window has: being killed, closed, dropped on, and opened by a script."""

import shutil
import textwrap

import pytest

from sandbox.documents.files import VEHICLES
from sandbox.documents.scene_file import load_scene
from tests.display import RealWindow, missing_tools, virtual_screen, wait_for
from tests.sandbox.ui.test_files import SCENE, SMALL, window

pytestmark = pytest.mark.skipif(bool(missing_tools()), reason="needs Xvfb and xdotool")
SIZE = "--size", "{}x{}".format(*SMALL)


@pytest.fixture
def screen(tmp_path):
    shutil.copy(VEHICLES / "saloon.toml", tmp_path / "car.toml")
    (tmp_path / "yard.toml").write_text(SCENE)
    with virtual_screen() as environment:
        yield environment | {"JOUNCE_CONFIG_DIR": str(tmp_path / "config")}


def test_changes_outlive_a_kill(screen, tmp_path):
    def until(condition, *words):
        wait_for(lambda: condition() or real.xdotool(*words), words, 0.5)

    path = tmp_path / "yard.toml"
    with window(str(path)) as hands:
        place = hands.place_of("solver.type=pgs")
    with RealWindow(screen, path, *SIZE) as real:
        real.point_at(*place)
        until(lambda: real.title == "Yard * - Jounce", "mousedown", 1, "sleep", 0.3, "mouseup", 1)
        wait_for(lambda: list(tmp_path.glob("config/unsaved/*.json")), "the kept changes")
        real.process.kill()
    with RealWindow(screen, "solvers", *SIZE) as real:
        until(lambda: real.title == "Yard * - Jounce", "key", "--delay", 300, "Return")
        chord = "keydown", "ctrl", "sleep", 0.3, "key", "--delay", 300, "s", "keyup", "ctrl"
        until(lambda: real.title == "Yard - Jounce", *chord)
        real.quit()
    assert load_scene(path).settings.solver.type == "pgs"
    assert not list(tmp_path.glob("config/unsaved/*"))


SCRIPT = """
import signal, sys, threading
import pyglet, sandbox, sim

scene, calls = sim.Scene(), []
ball = scene.add_dynamic(sim.Sphere(0.5))
handler = signal.getsignal(signal.SIGINT)

def watch(_):
    for window in pyglet.app.windows:
        if window.caption == "Dropping - Jounce" and len(calls) > 5:
            window.dispatch_event("on_file_drop", 0, 0, [sys.argv[1]])
            calls.clear()
        elif window.caption == "Yard - Jounce" or (window.caption == "Mine - Jounce" and calls):
            window.dispatch_event("on_close")

pyglet.clock.schedule_interval(watch, 1.0)
sandbox.show(scene, 0.01, calls.append, name="Mine", size=(960, 600))
assert scene.steps == len(calls) > 0 and ball.position[1] < 0
sandbox.show(scene, 0.01, calls.append, name="Dropping", size=(960, 600))
scene.step(0.01)
assert signal.getsignal(signal.SIGINT) is handler
assert not [it for it in threading.enumerate() if it.name in ("jounce-run", "jounce-load")]
print("went on", file=sys.stderr)
"""


def test_a_script_shows_its_scene_twice_and_goes_on(screen, tmp_path):
    program = "-c", textwrap.dedent(SCRIPT)
    with RealWindow(screen, tmp_path / "yard.toml", program=program) as real:
        assert real.process.communicate(timeout=120)[1] == "went on\n"
