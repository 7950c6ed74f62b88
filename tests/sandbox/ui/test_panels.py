import numpy as np
import pytest

from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.live import Live
from sandbox.timeline.recording import Recording
from sandbox.timeline.replay import Replay
from sandbox.timeline.run import Run
from tests.places import SAMPLES
from tests.sandbox.ui.hands import hands_on

SCENE = load_scene(SAMPLES / "scene_v1.toml")


@pytest.fixture
def hands():
    live = Live(Run(SCENE))
    for _ in range(60):
        live.tick()
    with hands_on(live) as hands:
        yield hands


def test_dragging_a_torque_point_changes_the_engines_torque(hands):
    hands.drag("torque.1", 0, 30)
    curve, original = (
        hands.desk.params.engine.torque_curve,
        SCENE.vehicles[0].document.engine.torque_curve,
    )
    assert curve[1][1] < original[1][1] - 0.1
    assert curve[2:] == original[2:]
    revs = hands.desk.frame.vehicles["engine_speed"][0] / 750
    assert hands.desk.frame.vehicles["engine_torque"][0] == pytest.approx(
        0.5 * 340 * np.interp(revs, *np.array(curve).T), rel=0.01
    )


def test_a_point_cannot_pass_its_neighbour_and_points_can_be_added_and_removed(hands):
    hands.drag("torque.2", 200, 0)
    curve = hands.desk.params.engine.torque_curve
    assert curve[3][0] - 0.02 < curve[2][0] < curve[3][0]
    hands.click("torque.4", button=1)
    assert len(hands.desk.params.engine.torque_curve) == 5
    x, y = hands.place_of("torque.1")
    hands.click_at(x + 20, y + 25, times=2)
    assert len(hands.desk.params.engine.torque_curve) == 6


@pytest.mark.parametrize("graph", ["toe", "camber"])
def test_a_compliance_edit_is_mirrored_and_reaches_only_its_axle(hands, graph):
    before = hands.desk.frame.wheels[graph]
    hands.click(f"{graph}.axle=1")
    hands.drag(f"{graph}.1", 0, -20)
    front, _, right, left = (getattr(wheel.suspension, graph) for wheel in hands.desk.params.wheels)
    assert front == getattr(SCENE.vehicles[0].document.wheels[0].suspension, graph)
    assert left == tuple((at, -angle) for at, angle in right)
    assert (hands.desk.frame.wheels[graph] - before)[2:] * (1, -1) == pytest.approx(
        [0.03, 0.03], abs=0.027
    )


def test_the_solver_panel_sets_the_type_and_the_iterations(hands):
    hands.click("solver.type=pgs")
    hands.click("solver.position_iterations", across=0.99)
    solver = hands.desk.frame.tuning.settings.solver
    assert (solver.type, solver.position_iterations) == ("pgs", 32)


def test_keys_drive_reset_pause_and_change_the_view(hands):
    hands.press("right_arrow", pictures=8)
    assert hands.desk.frame.vehicles["steer"][0] < -0.1
    hands.press("r")
    assert abs(hands.desk.frame.vehicles["position"][0, 2]) < 0.01
    for key in ("p", "c", "h"):
        hands.press(key)
    assert (hands.desk.source.paused, hands.desk.camera.mode, hands.desk.show_keys) == (
        True,
        "bonnet",
        False,
    )


def test_dragging_the_view_orbits_the_car(hands):
    hands.press("p")
    eye, focus = hands.desk.camera.follow(hands.desk.moment, 9.0)
    hands.drag("viewport", 200, 0)
    new_eye, new_focus = hands.desk.camera.follow(hands.desk.moment, 9.0)
    assert new_focus == pytest.approx(focus)
    assert np.linalg.norm(new_eye - focus) == pytest.approx(8)
    assert np.linalg.norm(new_eye - eye) > 5


def test_a_plot_shows_the_channel_that_is_picked(hands):
    hands.click("plot.speed")
    hands.click("plot.speed=Throttle")
    traces = hands.desk.traces
    assert hands.screen.app.workspace._draws["Plot 1"]._title == "Throttle"
    speed = traces.values([it.heading for it in traces.series].index("speed [m/s]"))
    assert speed.tolist() == [
        hands.desk.source.frame(round(60 * it)).vehicles["speed"][0] for it in traces.times
    ]


def test_a_replay_pauses_scrubs_steps_and_cannot_be_edited():
    with hands_on(Replay(Recording(SAMPLES / "recording_v1.mcap"))) as hands:
        hands.click("pause")
        paused_at = hands.desk.frame.step
        hands.wait(3)
        assert 0 < paused_at == hands.desk.frame.step < 20
        hands.click("timeline", across=0.5)
        assert hands.desk.frame.step == 30
        hands.press("comma")
        hands.click("solver.type=pgs")
        assert (hands.desk.frame.step, hands.desk.frame.tuning.settings.solver.type) == (29, "tgs")


@pytest.mark.parametrize(
    "assignment",
    [
        "name='100%s ##%n'",
        "vehicle.name='%s%s%n##x'",
        "actors.2.name='a##b%s'",
        "drive=direct",
        "vehicles=[]",
        "actors=[]",
        "engine.torque_curve=[]",
        "engine.peak_torque=0",
        "axles=[[3, 0, 1, 2]]",
        "rate=1",
    ],
)
def test_odd_scenes_and_odd_text_are_drawn(assignment):
    with hands_on(Live(Run(overridden(SCENE, assignment))), (640, 400)) as hands:
        hands.wait()
        assert np.asarray(hands.screen.image()).std() > 10
