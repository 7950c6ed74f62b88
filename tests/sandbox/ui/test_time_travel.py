"""The timeline, the What if panel and the History panel, through injected input."""

import numpy as np
import pytest

from sandbox.documents.scene_file import load_scene
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.render.overlays import OVERLAYS
from sandbox.render.palette import ORANGE
from sandbox.timeline.live import Live
from sandbox.timeline.past import history
from sandbox.timeline.recording import Recording
from sandbox.timeline.replay import Replay
from sandbox.timeline.run import Run
from sandbox.timeline.verify import first_difference
from sim.vehicle import Tune
from tests.sandbox.timeline.drives import drive
from tests.sandbox.ui.hands import hands_on
from tests.sandbox.ui.test_files import enter, settle
from tests.sandbox.ui.test_tuning import search
from tests.screenshots.pictures import strong_differences

STEPS = 400


def paused_demo(*edits):
    live = Live(Run(load_scene("playground")))
    for edit in edits:
        live.submit(edit(live.player.id))
    drive(live, STEPS)
    live.toggle_pause()
    return live


@pytest.fixture
def hands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with hands_on(paused_demo()) as hands:
        yield hands


def drag(hands, name, start, end, button=0):
    hands.io.add_mouse_pos_event(*hands.place_of(name, start))
    hands.wait()
    hands.io.add_mouse_button_event(button, True)
    for across in start, (start + end) / 2, end:
        hands.io.add_mouse_pos_event(*hands.place_of(name, across))
        hands.wait()
        yield
    hands.io.add_mouse_button_event(button, False)
    hands.wait()


def orange_pixels(hands, spot):
    pixels = np.asarray(hands.screen.image().crop(hands.desk.spots[spot]), float) / 255
    hues = pixels / np.maximum(pixels.max(-1, keepdims=True), 0.3)
    return int((abs(hues - np.divide(ORANGE, max(ORANGE))).max(-1) < 0.22).sum())


def test_the_timeline_marks_a_stretch_loops_it_and_jumps_between_bookmarks(hands):
    source = hands.desk.source
    list(drag(hands, "timeline", 0.25, 0.3, button=1))
    assert (source.stretch[0], source.stretch[-1]) == pytest.approx((100, 120), abs=2)
    list(drag(hands, "timeline", 0.3, 0.275, button=1))  # From its end, which moves.
    first, last = source.stretch[0], source.stretch[-1]
    assert (first, last) == pytest.approx((100, 110), abs=2)
    hands.click("loop")
    shown = {(hands.wait(1), hands.desk.frame.step)[1] for _ in range(25)}
    assert (min(shown), max(shown) >= last - 1, max(shown) <= last) == (first, True, True)

    hands.click("timeline", 0.75), hands.press("b"), hands.press("home")
    stops = [(hands.press("page_down"), hands.desk.frame.step)[1] for _ in range(4)]
    assert stops == [first, last, *source.bookmarks, STEPS]
    hands.open("History")
    hands.click(f"history.name {stops[2]}"), hands.press("a", ctrl=True), hands.type("##100% %s")
    assert source.bookmarks == {stops[2]: "##100% %s"}
    hands.click(f"history.go {stops[2]}")
    assert hands.desk.frame.step == stops[2]


def test_every_overlay_plot_and_field_is_the_same_at_a_frame_that_was_not_kept(monkeypatch):
    pictures = []
    for budget in history.FRAME_BYTES, 100_000:
        monkeypatch.setattr(history, "FRAME_BYTES", budget)
        live = paused_demo()
        assert (live.history.frames.get(300) is None) == (budget == 100_000)
        live.seek(300)
        with hands_on(live) as hands:
            hands.desk.overlays_on.update({it.name: True for it in OVERLAYS})
            hands.desk.selected = live.player.id
            hands.open("Inspector"), hands.open("Events")
            pictures.append(hands.screen.image())
    assert strong_differences(*pictures) == 0


def test_taking_over_waits_for_a_key_and_the_old_future_can_be_gone_back_to(hands):
    source, end = hands.desk.source, hands.desk.frame.state_hash
    hands.click("timeline", 0.5)
    step = hands.desk.frame.step
    hands.click("take over")
    assert (source.steps[-1], source.editable, source.paused) == (step, True, True)
    hands.press("s", pictures=40)
    assert (hands.desk.car["brake"] > 0.5, source.steps[-1] > step + 30) == (True, True)
    assert hands.desk.traces.of_vehicle("brake")[step + 25] == 1.0
    assert [it.name for it in hands.desk.what_if.ghosts] == ["First drive"]
    hands.open("History")
    hands.click("history.go to First drive")
    assert (hands.desk.frame.step, hands.desk.frame.state_hash) == (STEPS, end)
    assert hands.desk.traces.of_vehicle("brake")[step + 25] == 0.0


def test_a_slider_in_the_past_makes_a_ghost_that_follows_it_and_can_be_adopted(hands):
    desk, loaded = hands.desk, hands.desk.params.engine.peak_torque
    hands.click("timeline", 0.6)
    hands.open("Tuning")
    search(hands, "engine peak torque")
    before = orange_pixels(hands, "viewport"), orange_pixels(hands, "plot.speed.area")
    speeds = [
        desk.what_if.chosen.track.vehicles["speed"].max()
        for _ in drag(hands, "tuning:engine.peak_torque:slider", 0.18, 0.25)
    ]
    assert speeds[0] < speeds[1] < speeds[2]
    (variant,), torque = desk.what_if.ghosts, desk.tuner.params(desk.player.id).engine.peak_torque
    assert (len(variant.changes), desk.params.engine.peak_torque) == (1, loaded)
    assert desk.source.latest.tuning.vehicles == {}
    assert orange_pixels(hands, "viewport") > before[0] + 300
    assert orange_pixels(hands, "plot.speed.area") > before[1] + 50

    hands.press("z", ctrl=True)
    assert variant.track.path.tolist() == desk.what_if.track.path.tolist()
    hands.press("y", ctrl=True), hands.open("What if")
    hands.click("what if.variant")
    assert desk.tuner.params(desk.player.id).engine.peak_torque == loaded
    hands.click("what if.step"), hands.click("what if.step=240")
    assert desk.what_if.chosen.tuning.settings.timing.substep == 1 / 240
    hands.click("what if.follow")
    assert desk.what_if.chosen.follows_line
    hands.click("what if.adopt Variant 1")
    assert (desk.source.editable, desk.params.engine.peak_torque) == (True, torque)
    assert desk.frame.tuning.settings.timing.substep == 1.0


def test_a_saved_drive_is_compared_with_another_either_way_round_and_taken_over(hands, tmp_path):
    stronger = paused_demo(lambda car: Tune(car, "engine.peak_torque", 500.0))
    stronger.save_past(tmp_path / "other.mcap", stronger.steps)
    hands.press("f9"), enter(hands, "mine")
    assert first_difference(Recording(tmp_path / "mine.mcap")) is None

    hands.desk.files.open([tmp_path / "mine.mcap"]), settle(hands)
    hands.click("timeline", 0.5), hands.open("What if")
    step = hands.desk.frame.step
    hands.click("what if.recording"), enter(hands, "other.mcap")
    hands.click("what if.swap other.mcap")
    assert (hands.desk.frame.step, hands.desk.params.engine.peak_torque) == (step, 500)
    assert isinstance(hands.desk.source, Replay)
    assert [it.name for it in hands.desk.what_if.ghosts] == ["mine.mcap"]
    hands.click("take over")
    assert hands.desk.source.latest.state_hash == stronger.frame(step).state_hash
    assert [it.name for it in hands.desk.what_if.ghosts] == ["other.mcap"]


def test_quitting_asks_about_numbers_that_only_a_branch_or_a_variant_has(hands):
    desk, files = hands.desk, hands.desk.files

    def question():
        files.quit()
        return desk.prompts.questions.popleft().text

    desk.tuner.change(desk.player.id, "engine.peak_torque", 500.0)
    hands.click("timeline", 0.5), hands.press("enter")
    assert not files.unsaved and "First drive" in question()
    hands.click("timeline", 0.5)
    desk.tuner.change(desk.player.id, "engine.peak_torque", 450.0), hands.wait()
    assert "Variant 1, First drive" in question() and not files.quitting
    hands.press("enter")
    assert (desk.params.engine.peak_torque, files.unsaved) == (450, True)


def test_a_recording_that_goes_bad_while_it_plays_only_pauses(tmp_path):
    live = paused_demo()
    live.save_past(path := tmp_path / "drive.mcap", live.steps)
    with hands_on(replay := Replay(Recording(path))) as hands:
        hands.desk.survives_errors = True
        told = []
        replay.notices = type("Notices", (list,), {"append": staticmethod(told.append)})()
        path.write_bytes(bytes(path.stat().st_size))
        hands.click("timeline", 0.6), hands.wait(5)
        assert (replay.paused, len(told)) == (True, 1) and "drive.mcap" in told[0]
        hands.press("home")
        assert hands.desk.frame.step == 0


def test_saving_during_a_what_if_offers_the_numbers_on_show(hands, tmp_path):
    desk = hands.desk
    (tmp_path / "cars").mkdir()
    hands.click("timeline", 0.5)
    desk.tuner.change(desk.player.id, "engine.peak_torque", 450.0), hands.wait()
    hands.click("menu File"), hands.click("menu Save the vehicle as")
    assert desk.prompts.questions[0].title == "Adopt Variant 1 first?"
    hands.press("enter"), enter(hands, "cars/mine")
    assert load_vehicle(tmp_path / "cars" / "mine.toml").engine.peak_torque == 450
    hands.press("f9"), enter(hands, "drive")  # The chooser is still in that folder.
    assert (tmp_path / "cars" / "drive.mcap").exists()


def test_a_menu_has_the_keys_and_graphs_that_gave_way_come_back_when_asked_for(hands):
    workspace = hands.screen.app.workspace
    hands.click("menu File"), hands.press("b"), hands.press("escape")
    assert not hands.desk.source.bookmarks
    hands.press("b"), hands.press("f2")
    assert hands.desk.source.bookmarks and not workspace.is_open("Torque curve")
    hands.click("menu Panels"), hands.click("menu Torque curve")
    hands.drag("torque.3", 0, 30)
    assert hands.desk.what_if.chosen.changes
    assert [(hands.press("f1"), workspace.is_open("Help"))[1] for _ in "ab"] == [True, False]
