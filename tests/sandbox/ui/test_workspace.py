"""Opening panels, the palette, what is kept between starts, and a panel that fails."""

import json

import pytest
from imgui_bundle import imgui, implot

from sandbox.documents.preferences import Preferences
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sandbox.ui.panels import solver
from sandbox.ui.workspace import Layout
from tests.places import SAMPLES
from tests.sandbox.ui.hands import hands_on

SCENE = load_scene(SAMPLES / "scene_v1.toml")


def window(preferences=None):
    return hands_on(Live(Run(SCENE)), preferences=preferences)


def choose(hands, item):
    hands.click("menu Panels")
    hands.click(f"menu {item}")


def test_the_palette_runs_a_command_and_its_letters_do_not_drive():
    with window() as hands:
        hands.press("p", ctrl=True)
        assert not hands.desk.source.paused
        hands.press("w", pictures=3)
        hands.type("play PAUSE")
        hands.press("enter")
        assert hands.desk.source.paused
        assert hands.desk.frame.vehicles["throttle"][0] == 0.5  # The script's.


def test_the_palette_and_f1_open_a_panel():
    with window() as hands:
        workspace = hands.screen.app.workspace
        hands.press("p", ctrl=True)
        hands.type("help")
        hands.press("down_arrow")
        hands.press("enter")
        assert workspace.is_open("Help")
        choose(hands, "Help")
        assert not workspace.is_open("Help")
        hands.press("f1")
        assert workspace.is_open("Help")


def test_the_layout_is_kept_until_it_is_reset(tmp_path):
    path = tmp_path / "new" / "preferences.json"
    with window(Preferences(path)) as hands:
        first = hands.desk.spots["viewport"]
        for title in "Torque curve", "Toe", "Camber":
            choose(hands, title)
        wider = hands.desk.spots["viewport"]
        hands.screen.app.keep_preferences()
    assert wider[2] > first[2] + 200
    with window(Preferences(path)) as hands:
        assert hands.desk.spots["viewport"] == wider
        choose(hands, "Reset the layout")
        assert hands.desk.spots["viewport"] == pytest.approx(first, abs=8)  # The menu's height.


@pytest.mark.parametrize(
    ("contents", "problem"),
    [("{", "not valid JSON"), ('{"version": 2}', "reads only 1"), ("[]", "reads only 1")],
)
def test_preferences_that_cannot_be_read_are_told_of_and_left_alone(tmp_path, contents, problem):
    path = tmp_path / "preferences.json"
    path.write_text(contents)
    preferences = Preferences(path)
    preferences.set("layout", Layout("changed"))
    preferences.save()
    assert problem in preferences.problems[0]
    assert path.read_text() == contents


def test_a_bad_section_spares_the_others_and_two_windows_spare_each_other(tmp_path):
    path = tmp_path / "preferences.json"
    path.write_text('{"version": 1, "bad": {"open": 3}, "good": {"open": ["Help"]}}')
    one, other = Preferences(path), Preferences(path)
    assert (one.get("bad", Layout), one.get("good", Layout).open) == (Layout(), ("Help",))
    assert one.problems == [f"{path}: bad.open: expected a list, got a whole number"]
    for name, preferences in ("one", one), ("other", other):
        preferences.set(name, Layout(name))
        preferences.save()
    assert json.loads(path.read_text()).keys() == {"version", "bad", "good", "one", "other"}


def test_a_panel_that_fails_pauses_the_run_and_can_be_tried_again(monkeypatch):
    def fail_deep_inside(*_):
        imgui.push_id("left open")
        imgui.begin_disabled()
        imgui.begin_child("child")
        implot.begin_plot("plot")
        raise ZeroDivisionError

    with window() as hands:
        hands.desk.survives_errors, workspace = True, hands.screen.app.workspace
        with monkeypatch.context() as patch:
            patch.setattr(solver, "edit_fields", fail_deep_inside)
            hands.wait(3)
        assert (workspace.failures, hands.desk.source.paused) == (
            {"Solver": "ZeroDivisionError()"},
            True,
        )
        hands.click("retry Solver")
        hands.click("solver.type=pgs")
        assert hands.desk.frame.tuning.settings.solver.type == "pgs"
