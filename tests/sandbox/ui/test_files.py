"""Opening, saving, reloading and recovering, through the menus and the dialogs."""

import contextlib
import gc
import shutil
import threading
import weakref

import moderngl
import numpy as np
import pytest
from imgui_bundle import imgui

from sandbox import export_physx, import_physx
from sandbox.cli.prepare import prepare_project
from sandbox.documents.files import VEHICLES
from sandbox.documents.preferences import Preferences
from sandbox.documents.scene_file import load_scene
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.timeline.live import Live
from sandbox.timeline.replay import Replay
from sandbox.timeline.run import Run
from sandbox.ui import reloader, safekeeper
from tests.display import wait_for
from tests.helpers import python
from tests.physx_rules import check_folder, loaded
from tests.places import HATCHBACK, SAMPLES
from tests.sandbox.ui.hands import hands_on

SCENE = """# A yard.
format = "jounce-scene"
version = 1
name = "Yard"

[[vehicles]]
vehicle = "car.toml"

[[actors]]
motion = "static"
shapes = [{ geometry = { type = "plane" } }]
"""
SMALL = 960, 600


@pytest.fixture
def yard(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(reloader, "LOOKING_SECONDS", 0.0)
    monkeypatch.setattr(safekeeper, "KEEPING_SECONDS", 0.0)
    shutil.copy(VEHICLES / "saloon.toml", "car.toml")
    (tmp_path / "yard.toml").write_text(SCENE)
    return tmp_path


@contextlib.contextmanager
def window(scene="yard.toml", vehicle=None, sets=None, preferences=None):
    project = prepare_project(scene, vehicle, None, sets)
    with hands_on(Live(Run(project.clean)), SMALL, preferences, project) as hands:
        yield hands


def until(hands, condition):
    wait_for(lambda: hands.wait(1) or condition(), "the window", 0.0)
    hands.wait(3)


def settle(hands):
    until(hands, lambda: not (hands.desk.files.job or hands.desk.files.arrived))


def drop(hands, *paths):
    hands.desk.files.open(paths)
    settle(hands)


def question(hands):
    questions = hands.desk.prompts.questions
    return f"{questions[0].title}: {questions[0].text}" if questions else ""


def answer(hands, word):
    hands.click(f"answer {word}")
    settle(hands)


def from_menu(hands, item):
    hands.click("menu File")
    hands.click(f"menu {item}")


def enter(hands, text):
    hands.wait(2)
    hands.type(text)
    hands.press("enter")
    settle(hands)


def tune(hands, path, value):
    hands.desk.tuner.change(hands.desk.player.id, path, value)
    hands.wait(3)


def rewrite(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def test_the_browser_opens_bundled_things_and_the_users(yard):
    with window() as hands:
        hands.press("o", ctrl=True)
        hands.click_at(*hands.place_of("file machines"), times=2)
        settle(hands)
        assert (hands.desk.source.document, hands.desk.player) == (load_scene("machines"), None)
        del hands.desk.spots["menu Drive" if "menu Drive" in hands.desk.spots else "menu File"]
        hands.wait()
        assert "menu Drive" not in hands.desk.spots
        drop(hands, yard / "car.toml")
        assert "has no vehicle" in question(hands)
        hands.press("escape")

        from_menu(hands, "Open")
        hands.click("place Working folder")
        enter(hands, "YAR")
        assert hands.desk.files.title == "Yard"
        hands.desk.tuner.change(0, "solver.type", "pgs")
        hands.press("o", ctrl=True)
        hands.click("place Bundled vehicles")
        hands.click("file truck")
        answer(hands, "Open")
        assert hands.desk.params == load_vehicle("truck").params
        assert (len(hands.desk.frame.vehicles), hands.desk.files.title) == (2, "Yard *")
        assert hands.desk.frame.tuning.settings.solver.type == "pgs"
        assert hands.desk.files.places.recent == (str(yard / "yard.toml"),)


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("a.toml", b"format = ", "not valid TOML"),
        ("a.toml", b"x = 1", "must say format"),
        ("a.toml", b"\xff\xfe", "not UTF-8"),
        ("a%s##.toml", SCENE.replace("name", "nmae").encode(), "did you mean 'name'"),
        ("a.json", b"{}", "a.json"),
        ("a.mcap", b"", "a.mcap"),
        ("a.xyz", b"", "does not know this kind"),
    ],
)
def test_a_bad_file_gives_its_cause_and_the_scene_goes_on(yard, name, contents, cause, capsys):
    (yard / name).write_bytes(contents)
    with window() as hands:
        source = hands.desk.source
        drop(hands, yard / name)
        assert cause in question(hands) and name in question(hands)
        answer(hands, "OK")
        assert (hands.desk.source, source.paused, hands.desk.files.blocked) == (
            source,
            False,
            False,
        )
    assert "Traceback" not in capsys.readouterr().err


def test_switching_leaks_no_objects_threads_or_sources(yard):
    def on_the_card():
        kinds = moderngl.Buffer, moderngl.Texture, moderngl.Program, moderngl.Framebuffer
        context = hands.screen.context
        alive = sum(type(it) in kinds and it.ctx is context for it in gc.get_objects())
        return alive, len(context.objects), threading.active_count()

    assert (
        python("-m", "sandbox", "run", "--seconds", 1, "--record", yard / "a.mcap").returncode == 0
    )
    with window() as hands:
        counts, sources = [], []
        for _ in range(3):
            hands.desk.source.paused = True
            hands.desk.source.start()
            sources.append(weakref.ref(hands.desk.source))
            hands.desk.files.open([yard / "a.mcap"])
            wait_for(lambda: hands.screen.draw() or isinstance(hands.desk.source, Replay), "it", 0)
            drop(hands, yard / "yard.toml")
            counts.append(on_the_card())
        assert counts[0] == counts[1] == counts[2] and counts[0][1] == 0
        assert [it() for it in sources[1:]] == [None, None]  # The first is the test's own.


def test_saving_clears_the_mark_and_undo_does_too(yard):
    with window() as hands:
        tune(hands, "chassis.mass", 1000.0)
        assert hands.desk.files.title == "Yard *"
        hands.press("z", ctrl=True)
        assert hands.desk.files.title == "Yard"
        tune(hands, "chassis.mass", 900.0)
        hands.press("s", ctrl=True)
        assert (hands.desk.files.title, hands.desk.source.driven) == ("Yard", False)
    assert (load_vehicle("car.toml").chassis.mass, (yard / "yard.toml").read_text()) == (900, SCENE)


def test_a_bundled_scene_needs_a_name_only_for_its_own_changes(yard):
    with window("skid_pad", ["car.toml"], ["rate=90"]) as hands:
        assert not hands.desk.files.unsaved
        tune(hands, "chassis.mass", 900.0)
        hands.press("s", ctrl=True)
        assert (hands.desk.files.blocked, load_vehicle("car.toml").chassis.mass) == (False, 900)
        hands.click("solver.type=pgs")
        hands.press("s", ctrl=True)
        enter(hands, "yard")
        assert "already a file" in question(hands)
        answer(hands, "Cancel")
        assert (yard / "yard.toml").read_text() == SCENE
        answer(hands, "Save")
        answer(hands, "Replace")
        assert not hands.desk.files.unsaved
        assert load_scene("yard.toml") == hands.desk.files.scene
        assert load_scene("yard.toml").settings.solver.type == "pgs"


def test_a_vehicle_saved_under_a_new_name_is_saved_there_from_then_on(yard):
    with window(sets=["vehicle=kart"]) as hands:
        tune(hands, "chassis.mass", 150.0)
        from_menu(hands, "Save the vehicle")
        enter(hands, "light")
        tune(hands, "chassis.mass", 140.0)
        hands.press("s", ctrl=True)
    assert load_scene("yard.toml").vehicles[0].document == load_vehicle("light.toml")
    assert load_vehicle("light.toml").chassis.mass == 140
    assert load_vehicle("car.toml") == load_vehicle("saloon")


def test_quitting_and_opening_ask_first(yard):
    with window() as hands:
        files = hands.desk.files
        tune(hands, "chassis.mass", 900.0)
        for path in yard / "yard.toml", VEHICLES / "kart.toml":
            drop(hands, path)
            assert "not saved" in question(hands)
            hands.press("escape")
            assert hands.desk.params.chassis.mass == 900
        from_menu(hands, "Revert")
        answer(hands, "Discard")
        assert hands.desk.params.chassis.mass == 1200
        tune(hands, "chassis.mass", 800.0)
        hands.press("q", ctrl=True)
        assert not files.quitting
        answer(hands, "Save")
        assert (files.quitting, load_vehicle("car.toml").chassis.mass) == (True, 800)


@pytest.mark.parametrize("recoloured", [False, True])
def test_a_changed_vehicle_is_reloaded_in_motion_beside_unsaved_edits(yard, recoloured):
    with window(sets=["engine.peak_torque=400"]) as hands:
        source = hands.desk.source
        source.hold({"forward"})
        for _ in range(150):
            source.tick()
        tune(hands, "gearbox.shift_time", 0.1)
        hands.press("p")
        before = hands.desk.car.copy()
        rewrite(yard / "car.toml", "mass = 1200", "mass = 1300")
        if recoloured:
            rewrite(yard / "car.toml", "#e0a92e", "#112233")
        until(hands, lambda: hands.desk.params.chassis.mass == 1300)
        params, car = hands.desk.params, hands.desk.car
        assert (params.engine.peak_torque, params.gearbox.shift_time) == (400, 0.1)
        assert (hands.desk.source is not source) == recoloured and hands.desk.source.driven
        assert before["speed"] > 5 and car["gear"] == before["gear"]
        assert np.allclose(car["position"], before["position"])
        assert car["engine_speed"] == pytest.approx(before["engine_speed"])
        hands.press("p")
        assert hands.desk.car["speed"] == pytest.approx(before["speed"], rel=0.05)
        assert hands.desk.files.unsaved


@pytest.mark.parametrize(("word", "mass"), [("Take the file's", 1300), ("Keep mine", 900)])
def test_a_clash_with_the_disk_asks(yard, word, mass):
    with window() as hands:
        tune(hands, "chassis.mass", 900.0)
        text = (yard / "car.toml").read_text()
        (yard / "car.toml").write_text(text.replace("= 1200", "= 1300").replace("= 340", "= 300"))
        until(hands, lambda: question(hands))
        assert "chassis.mass" in question(hands)
        answer(hands, word)
        assert (hands.desk.params.chassis.mass, hands.desk.params.engine.peak_torque) == (mass, 300)
        assert hands.desk.files.unsaved == (mass == 900)


def test_a_half_written_or_missing_file_loses_nothing(yard):
    with window() as hands:
        files, text = hands.desk.files, (yard / "car.toml").read_text()
        tune(hands, "chassis.mass", 900.0)
        (yard / "car.toml").write_text(text[:500])
        until(hands, lambda: "car.toml" in files.problem)
        hands.press("s", ctrl=True)
        assert "Something else has written car.toml" in question(hands)
        answer(hands, "Cancel")
        (yard / "car.toml").unlink()
        until(hands, lambda: "No such file" in files.problem)
        (yard / "car.toml").write_text(text)
        rewrite(yard / "yard.toml", "Yard", "Lot")
        until(hands, lambda: files.title == "Lot *")
        assert (files.problem, hands.desk.params.chassis.mass) == ("", 900)


def test_changes_left_by_a_window_are_offered_once_it_has_gone(yard):
    def preferences():
        return Preferences(yard / "config" / "preferences.json")

    with window(preferences=preferences()) as hands:
        tune(hands, "chassis.mass", 900.0)
        first = hands.screen.app
    with window("solvers", preferences=preferences()) as hands:
        assert not question(hands)  # The first still looks after them.
    first._safekeeper.close()
    with window("solvers", preferences=preferences()) as hands:
        answer(hands, "Recover")
        assert (hands.desk.files.title, hands.desk.params.chassis.mass) == ("Yard *", 900)
        assert len(list(yard.glob("config/unsaved/*.json"))) == 1
        hands.press("s", ctrl=True)
    assert load_vehicle("car.toml").chassis.mass == 900
    assert not list(yard.glob("config/unsaved/*"))


def test_size_and_quality_take_effect_and_are_kept(yard):
    def view():
        left, top, right, bottom = map(int, hands.desk.spots["viewport"])
        return np.asarray(hands.screen.image().crop((left, top + 50, right - 160, bottom)), int)

    path = yard / "preferences.json"
    with window(preferences=Preferences(path)) as hands:
        hands.desk.source.paused = True
        hands.open("Display")
        shaded = view()
        hands.click("shadows=off")
        assert (view() - shaded).min() > -3 and (view() - shaded).max() > 20
        for choice in "antialiasing=0", "render_scale=0.5":
            before = view()
            hands.click(choice)
            assert 0 < abs(view() - before).mean() < 5
        left, top, right, bottom = hands.desk.spots["viewport"]
        hands.click_at((left + right) / 2, top + 0.62 * (bottom - top))
        assert hands.desk.selected == hands.desk.player.id
        height = imgui.get_frame_height()
        hands.click("interface_scale=1.5")
        hands.screen.app.keep_preferences()
    with window(preferences=Preferences(path)) as hands:
        assert hands.desk.display.shadows == "off"
        for screen_scale in 1.0, 2.0, 1.0:
            hands.screen.gui.screen_scale = screen_scale
            hands.wait(3)
            _, top, _, bottom = hands.desk.spots["timeline"]
            assert bottom - top == pytest.approx(1.5 * screen_scale * height, abs=2)
            assert bottom <= SMALL[1]


def test_floating_panels_leave_the_middle_of_the_view_clear(yard):
    with window() as hands:
        left, _, right, _ = hands.desk.spots["viewport"]
        for title in "Worksheet", "Profiler", "Controls", "Help":
            hands.open(title)
            assert imgui.internal.find_window_by_name(title).pos.x > left + 0.6 * (right - left)


def test_a_dropped_physx_car_that_is_tuned_and_saved_changes_only_that(yard):
    with window() as hands:
        drop(hands, *HATCHBACK)
        tune(hands, "engine.peak_torque", 200)
        from_menu(hands, "Save the vehicle as")
        enter(hands, "mine.toml")
        tune(hands, "chassis.mass", 1250)
        from_menu(hands, "Save the vehicle")
    base, drive = map(loaded, HATCHBACK)
    base["RigidBodyParams"]["Mass"], drive["EngineParams"]["PeakTorque"] = 1250, 200
    assert [*map(loaded, export_physx(load_vehicle("mine.toml"), "out").files)] == [base, drive]


def test_the_tune_is_exported_to_physx_and_previewed_as_a_ghost_or_driven(yard):
    with window() as hands:
        tune(hands, "engine.peak_torque", 333)
        hands.wait(30)
        from_menu(hands, "Export to PhysX 5")
        enter(hands, "game")
        check_folder(yard / "game")
        assert loaded(yard / "game" / "EngineDrive.json")["EngineParams"]["PeakTorque"] == 333
        assert "PhysX will not reproduce" in question(hands)
        answer(hands, "Show its ghost")
        (ghost,), player = hands.desk.what_if.ghosts, hands.desk.player
        until(hands, lambda: ghost.tuning)
        assert ghost.tuning.params_of(player).behaviour == "physx"
        assert hands.desk.files.scene.vehicles[0].document.behaviour == "corrected"

        from_menu(hands, "Export to PhysX 5")
        enter(hands, "game")
        assert question(hands).startswith("Replace the files?")
        answer(hands, "Replace")
        answer(hands, "Drive it")
        assert question(hands).startswith("Unsaved changes")
        answer(hands, "Save")
        driven = hands.desk.player.entrant.document
        assert (driven.name, driven.behaviour) == ("Saloon as exported", "physx")
        assert driven.engine.peak_torque == 333
    saved = load_vehicle("car.toml")
    assert (saved.behaviour, saved.engine.peak_torque) == ("corrected", 333)


def test_a_car_brings_the_step_and_the_solver_of_its_game(yard):
    with window() as hands:
        drop(hands, SAMPLES / "physx_vehicle_v1.toml")
        scene = hands.desk.source.document
        assert (scene.rate, scene.settings.solver.type) == (120, "pgs")
        assert not hands.desk.files.unsaved


@pytest.mark.parametrize("chosen", [HATCHBACK, HATCHBACK[:1], HATCHBACK[1:]])
def test_physx_json_opens_from_either_half_and_is_saved_in_the_scene(yard, chosen):
    with window() as hands:
        drop(hands, *chosen)
        hands.press("s", ctrl=True)
    assert load_scene("yard.toml").vehicles[0].document == import_physx(*HATCHBACK)
    assert load_vehicle("car.toml") == load_vehicle("saloon")
