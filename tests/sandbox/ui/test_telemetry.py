"""The timeline, the plots and the profiler, through injected input."""

import numpy as np
import pytest
from msgspec.structs import replace

from sandbox.documents.overrides import overridden
from sandbox.documents.preferences import Preferences
from sandbox.documents.scene_file import Entrant, load_scene
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.timeline.recording import Recording
from sandbox.timeline.replay import Replay
from sandbox.ui import mode_strips
from sandbox.ui.catalogue import TELEMETRY
from sandbox.ui.desk import Desk
from sandbox.ui.panels.scatter import SlipView
from tests.places import SAMPLES
from tests.sandbox.timeline.test_telemetry import SCENE, played
from tests.sandbox.timeline.test_time import BALL, poison
from tests.sandbox.ui.hands import hands_on


@pytest.fixture
def hands():
    with hands_on(played(SCENE, 240)) as hands:
        yield hands


def panel(hands, title):
    return hands.screen.app.workspace._draws[title]


def across(seconds, width=10):
    return seconds / (1.03 * width)


def test_the_timeline_and_the_keys_step_and_set_the_speed(hands):
    source = hands.desk.source
    hands.click("pause")
    present = source.steps[-1]
    hands.click("step on")
    hands.press("period")
    hands.click("step back")
    assert (source.steps[-1], hands.desk.frame.step) == (present + 2, present + 1)
    hands.click("speed")
    hands.click("speed=0.25")
    speeds = [source.speed]
    for key in "minus", "_0", "equal":
        hands.press(key)
        speeds.append(source.speed)
    assert speeds == [0.25, 0.1, 1, 2]


def test_a_replay_plays_in_slow_motion_and_a_plot_scrubs_it():
    with hands_on(Replay(Recording(SAMPLES / "recording_v1.mcap"))) as hands:
        hands.press("minus")
        before = hands.desk.frame.step
        hands.wait(10)
        assert hands.desk.frame.step == before + 5
        hands.click("plot.speed.area", across(0.8))
        assert hands.desk.frame.step == pytest.approx(48, abs=3)


def test_clicking_and_dragging_in_a_plot_scrubs_and_the_wheel_zooms(hands):
    hands.click("plot.load.area", across(3))
    assert (hands.desk.source.paused, hands.desk.frame.step) == (True, pytest.approx(180, abs=3))
    left, _, right, _ = hands.desk.spots["plot.load.area"]
    hands.drag("plot.load.area", (across(1) - 0.5) * (right - left), 0)
    assert hands.desk.frame.step == pytest.approx(60, abs=3)
    hands.io.add_mouse_wheel_event(0, 1)
    hands.wait(3)
    hands.click("plot.speed.area", across(2, width=5))
    assert hands.desk.frame.step == pytest.approx(120, abs=2)


def test_a_search_finds_a_channel_without_driving_and_the_choices_are_kept(tmp_path):
    path = tmp_path / "preferences.json"
    with hands_on(played(SCENE, 5), preferences=Preferences(path)) as hands:
        hands.click("plot.speed")
        hands.press("s", pictures=3)
        hands.type("RATE jounce")
        hands.press("enter")
        assert hands.desk.frame.vehicles["brake"][0] == 0
        hands.open("Worksheet")
        for name in "worksheet.remove1", "worksheet.add", "worksheet.seconds=2", "plot.row4":
            hands.click(name)
        hands.type("ball pos")
        hands.click("plot.row4=Ball position.y (m)")
        hands.screen.app.keep_preferences()
    with hands_on(played(SCENE, 5), preferences=Preferences(path)) as hands:
        titles = [it.title for it in panel(hands, "Worksheet").plots]
        assert titles == ["Speed (m/s)", "Wheel jounce (m)", "Wheel modes", "Ball position.y (m)"]
        assert panel(hands, "Plot 1").plot.title == "Wheel jounce rate (m/s)"
        assert hands.desk.traces.seconds == 2


@pytest.mark.parametrize(("title", "name"), [("G-G diagram", "gg"), ("Tire slip", "slip")])
def test_clicking_a_point_goes_to_its_moment(hands, title, name):
    hands.press("p")
    hands.open(title)
    hands.desk.source.seek(45)
    hands.wait()
    place = hands.place_of(f"{name}.now")
    hands.desk.source.seek(200)
    hands.click_at(*place)
    assert hands.desk.frame.step < 60  # Several moments may share the pixel.
    assert hands.place_of(f"{name}.now") == pytest.approx(place, abs=1.5)


def test_driving_round_to_the_left_is_up_and_left_in_the_g_g_diagram(hands):
    hands.desk.source.seek(120)
    hands.open("G-G diagram")
    (x, y), (middle, level) = hands.place_of("gg.now"), hands.place_of("gg.area")
    car = hands.desk.frame.vehicles[0]
    assert (x < middle, y < level) == (True, True)
    assert (middle - x) / (level - y) == pytest.approx(
        car["lateral_acceleration"] / car["longitudinal_acceleration"], rel=0.1
    )


def test_tire_slip_switches_to_the_driven_wheels_push_and_dampers_lie_as_the_wheels_do(hands):
    hands.press("p")
    hands.open("Tire slip")
    hands.click("slip.direction=longitudinal")
    hands.click("slip.per_load")
    (x, y), (middle, level) = hands.place_of("slip.now"), hands.place_of("slip.area")
    assert (x > middle, y < level) == (True, True)
    assert hands.desk.preferences.get("tire_slip", SlipView) == SlipView("longitudinal", True)
    hands.open("Dampers")
    (left, front), (right, rear) = hands.place_of("dampers.FL"), hands.place_of("dampers.RR")
    assert (left < right, front < rear) == (True, True)


def test_the_strips_show_a_fall_and_then_rolling():
    with hands_on(played(overridden(SCENE, "vehicles.0.position=[0, 3, 0]"), 240)) as hands:
        hands.open("Wheel modes")
        image, (*_, bottom) = hands.screen.image(), hands.desk.spots["modes.area"]
        for seconds, mode in (0.4, 0), (3.5, 1):
            pixel = image.getpixel((hands.place_of("modes.area", across(seconds))[0], bottom - 12))
            assert np.array(pixel) / 255 == pytest.approx(mode_strips.COLOURS[mode], abs=0.01)


def test_every_plot_follows_a_change_of_vehicle(monkeypatch):
    tank = Entrant(vehicle=load_vehicle("tank"), position=(-12, 0, 0))
    live = played(replace(SCENE, vehicles=(*SCENE.vehicles, tank)), 30)
    with hands_on(live) as hands:
        for it in TELEMETRY:
            hands.open(it.title)
        second = live.cast.vehicles[1]
        monkeypatch.setattr(Desk, "player", property(lambda _: second), raising=False)
        hands.wait()
        traces, frame = hands.desk.traces, hands.desk.frame
        assert traces.of_wheels("load")[:, -1].tolist() == frame.wheels["load"][4:].tolist()
        assert traces.of_vehicle("speed")[-1] == frame.vehicles["speed"][1]
        assert len(panel(hands, "Plot 2").plot._choices["Wheel load (N)"]) == len(frame.wheels) - 4


@pytest.mark.parametrize(
    "assignment", ["vehicles=[]", "axles=[]", "rate=1", "actors.2.name='a##%s'"]
)
def test_the_panels_draw_odd_scenes_from_before_the_first_step(assignment):
    live = played(overridden(SCENE, assignment), 0)
    live.toggle_pause()
    with hands_on(live, (640, 400)) as hands:
        for it in TELEMETRY:
            hands.open(it.title)
        live.toggle_pause()
        hands.wait(3)


def test_only_an_open_profiler_times_anything():
    with hands_on(played(load_scene("machines"), 5)) as hands:
        source, stopwatch = hands.desk.source, hands.desk.stopwatch
        assert (len(source.profiles), len(stopwatch.pictures)) == (0, 0)
        hands.open("Profiler")
        hands.wait(17)
        profiler = panel(hands, "Profiler")
        assert profiler.counts["bodies"] == len(hands.desk.frame.actors)
        assert min(profiler.steps.parts["solve"].mean, profiler.pictures.parts["View"].mean) > 0
        hands.screen.app.workspace.toggle("Profiler")
        hands.wait(3)
        assert (len(source.profiles), len(stopwatch.pictures)) == (0, 0)


def test_the_window_outlives_a_blow_up_and_backspace_goes_on(hands):
    source = hands.desk.source
    poison(source._run, BALL)
    hands.click("solver.type=pgs")
    assert (hands.desk.frame.step, "(ball)" in source.status) == (240, True)
    hands.press("backspace")
    assert (0 < hands.desk.frame.step < 9, source.status) == (True, "")
    assert hands.desk.frame.tuning.settings.solver.type == "pgs"


def test_a_worksheet_that_has_failed_can_be_tried_again(hands, monkeypatch):
    hands.desk.survives_errors, workspace = True, hands.screen.app.workspace
    with monkeypatch.context() as patch:
        patch.setattr(mode_strips, "runs_of", None)
        hands.open("Worksheet")
    assert list(workspace.failures) == ["Worksheet"]
    hands.click("retry Worksheet")
    assert not workspace.failures
