"""The Tuning panel and undo, through injected input."""

import math

import numpy as np
import pytest
from imgui_bundle import imgui
from msgspec.structs import replace

from sandbox.documents.scene_file import load_scene
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.timeline.amendment import SCENE as SETTINGS
from sandbox.timeline.live import Live
from sandbox.timeline.recording import Recording
from sandbox.timeline.replay import Replay
from sandbox.timeline.run import Run
from sandbox.ui.tuner import Tuner
from sim.vehicle import running_order
from sim.vehicle.parameters.sequence import names_in
from tests.places import SAMPLES
from tests.sandbox.ui.hands import hands_on

SCENE = load_scene(SAMPLES / "scene_v1.toml")
LOADED = SCENE.vehicles[0].document.params


@pytest.fixture
def hands(request):
    run = Run(SCENE)
    run.advance(60)
    with hands_on(Live(run), getattr(request, "param", (1280, 720))) as hands:
        hands.open("Tuning")
        yield hands


def enter(hands, name, text):
    hands.click(name)
    hands.type(text)
    hands.press("enter")


def search(hands, text):
    hands.click("tuning search")
    hands.press("a", ctrl=True)
    hands.type(text)
    hands.press("enter")


def drawn(hands):
    hands.desk.spots.clear()
    hands.wait(1)
    return hands.desk.spots


def test_a_typed_number_acts_only_when_complete_and_the_car_keeps_its_motion(hands):
    search(hands, "chassis mass")
    hands.click("tuning:chassis.mass")
    hands.type("15")
    assert hands.desk.params == LOADED
    hands.type("00.25")
    speed = hands.desk.frame.vehicles["speed"][0]
    hands.press("enter")
    assert hands.desk.params.chassis.mass == 1500.25
    assert 1 < speed == pytest.approx(hands.desk.frame.vehicles["speed"][0], abs=0.2)
    hands.click("tuning:chassis.mass:reset")
    assert hands.desk.params == LOADED
    assert "tuning:chassis.mass:reset" not in drawn(hands)


def test_a_bad_value_is_refused_at_its_row_and_is_no_step(hands):
    search(hands, "idle")
    for text, reason in ("9999", "above max_speed"), ("-1", "outside 0"), ("fast", ""), ("nan", ""):
        enter(hands, "tuning:engine.idle_speed", text)
        assert "tuning:engine.idle_speed:refusal" in drawn(hands)
        assert reason in hands.desk.tuner.refusals(hands.desk.player.id)["engine.idle_speed"]
    assert (hands.desk.params, hands.desk.tuner.can_undo) == (LOADED, False)
    enter(hands, "tuning:engine.idle_speed", "100")
    assert "tuning:engine.idle_speed:refusal" not in drawn(hands)


def test_what_only_the_simulation_can_refuse_is_also_shown_at_its_row(hands):
    search(hands, "pre_filter")
    enter(hands, "tuning:suspension_model.pre_filter", "%s##unknown")
    assert "tuning:suspension_model.pre_filter:refusal" in drawn(hands)
    assert hands.desk.tuner.params(hands.desk.player.id) == LOADED
    assert not hands.desk.tuner.can_undo


@pytest.mark.parametrize("hands", [(1920, 1080)], indirect=True)  # With room for the graphs too.
def test_a_drag_is_one_step_and_undo_goes_back_through_every_panel(hands):
    def state():
        return hands.desk.params, hands.desk.frame.tuning.settings

    states = [state()]
    for act in (
        lambda: hands.drag("tuning:wheels.mass:slider", 20, 0),
        lambda: hands.drag("tuning:wheels.mass:slider", -15, 0),
        lambda: hands.drag("torque.1", 0, 30),
        lambda: hands.click("solver.type=pgs"),
        lambda: hands.drag("toe.1", 0, -15),
    ):
        act()
        assert state() not in states
        states.append(state())
    for expected in states[-2::-1]:
        hands.press("z", ctrl=True)
        assert state() == expected
    hands.press("y", ctrl=True)
    assert state() == states[1]
    hands.io.add_key_event(imgui.Key.mod_shift, True)
    hands.press("z", ctrl=True)
    hands.io.add_key_event(imgui.Key.mod_shift, False)
    assert state() == states[2]
    hands.click("undo")
    hands.click("solver.type=pgs")
    assert (state()[0], hands.desk.tuner.can_redo) == (states[1][0], False)


def test_edits_that_outrun_the_simulation_are_undone_in_order():
    live = Live(Run(SCENE))
    tuner = Tuner(live, live.frame(0))
    for seconds in 1.0, 2.0, 3.0:
        tuner.change(SETTINGS, "wake_time", seconds)
        tuner.advance(live.frame(0), dragging=False)
    tuner.undo()
    assert tuner.settings.wake_time == 2.0
    live.tick()
    assert live.frame(1).tuning.settings.wake_time == 2.0


def test_an_edit_is_for_a_wheel_a_mirrored_axle_or_all(hands):
    def attachments():
        return np.array([it.suspension.attachment for it in hands.desk.params.wheels])

    search(hands, "suspension.attachment")
    start, row = attachments(), "tuning:wheels.suspension.attachment"
    hands.click("tuning wheels=axle 1")
    enter(hands, f"{row}.0", "-0.9")
    assert attachments()[:, 0].tolist() == [-0.79, 0.79, -0.9, 0.9]
    hands.click("tuning wheels=wheel 1")
    enter(hands, f"{row}.1", "0")
    assert attachments()[:, 1].tolist() == [-0.02, 0, -0.02, -0.02]
    hands.click("tuning wheels=all")
    enter(hands, f"{row}.2", "1.4")
    assert attachments()[:, 2].tolist() == [1.4, 1.4, -1.2, -1.2]
    assert hands.desk.frame.wheels["centre"][:, 2] == pytest.approx([1.4, 1.4, -1.2, -1.2])
    hands.click(f"{row}:reset")
    assert (attachments() == start).all()

    enter(hands, f"{row}_rotation.1", "10")
    right, left = (it.suspension.attachment_rotation for it in hands.desk.params.wheels[:2])
    sine, cosine = math.sin(math.radians(5)), math.cos(math.radians(5))
    assert (*right, *left) == pytest.approx((0, sine, 0, cosine, 0, -sine, 0, cosine))


def test_springs_are_set_by_frequency_and_damping_ratio(hands):
    hands.click("tuning wheels=axle 0")
    enter(hands, "ride:wheels.spring_frequency", "2")
    front, rate = hands.desk.params.wheels[1].suspension, 2 * math.tau
    assert front.stiffness == pytest.approx(337.5 * rate**2)
    assert front.damping / math.sqrt(front.stiffness) == pytest.approx(2900 / math.sqrt(30000))
    enter(hands, "ride:wheels.damping_ratio", "1")
    assert hands.desk.params.wheels[0].suspension.damping == pytest.approx(2 * 337.5 * rate)
    assert hands.desk.params.wheels[2:] == LOADED.wheels[2:]
    hands.click("ride:wheels.spring_frequency:reset")
    hands.click("ride:wheels.damping_ratio:reset")
    assert hands.desk.params == LOADED


def test_lists_are_typed_and_items_are_added_and_removed(hands):
    search(hands, "gearbox.forward")
    enter(hands, "tuning:gearbox.forward", "3, 2 1.5")
    assert hands.desk.params.gearbox.forward == (3, 2, 1.5)
    search(hands, "anti_roll_bars")
    hands.click("tuning:anti_roll_bars.0:remove")
    assert hands.desk.params.anti_roll_bars == LOADED.anti_roll_bars[1:]
    search(hands, "tire.surfaces")
    hands.click("tuning:wheels.tire.surfaces:add")
    enter(hands, "tuning:wheels.tire.surfaces.0.surface", "Ice")
    assert {it.tire.surfaces[0].surface for it in hands.desk.params.wheels} == {"ice"}


def test_a_setting_reaches_the_scene_and_changed_shows_only_that(hands):
    search(hands, "free fall")
    enter(hands, "settings:gravity.1", "5")
    hands.wait(10)
    assert hands.desk.frame.vehicles["velocity"][0, 1] > 1
    search(hands, " ")
    hands.click("tuning changed")
    assert [it for it in drawn(hands) if it.endswith(":name")] == ["settings:gravity:name"]


def test_a_component_is_fitted_tuned_moved_and_removed(hands):
    def order():
        return list(names_in(running_order(hands.desk.params)))

    standard = order()
    search(hands, "magic")
    hands.click("fit magic_formula")
    enter(hands, "tuning:components.magic_formula.lateral_shape", "1.5")
    assert hands.desk.params.components["magic_formula"].lateral_shape == 1.5
    hands.open("Sequence")
    hands.click("sequence select_gear later")
    assert order()[:2] == standard[1::-1]
    arranged = hands.desk.params
    hands.open("Tuning")
    hands.click("fit magic_formula")
    assert order()[2:] == standard[2:]
    hands.press("z", ctrl=True)
    assert hands.desk.params == arranged


def test_components_are_grouped_and_given_substeps(hands):
    hands.open("Sequence")
    enter(hands, "counts:substeps", "5")
    hands.click("sequence select_gear group")
    enter(hands, "counts:sequence.0.substeps", "2")
    hands.click("sequence respond_to_commands earlier")
    group = hands.desk.params.sequence[0]
    assert (group.components, group.substeps) == (("select_gear", "respond_to_commands"), 2)
    hands.click("sequence 0 ungroup")
    assert (hands.desk.params.sequence, hands.desk.params.substeps) == (LOADED.sequence, 5)


def test_the_panels_follow_a_change_of_vehicle_and_undo_finds_the_right_one():
    tank = replace(SCENE.vehicles[0], vehicle=load_vehicle("tank"), position=(-10, 0, 0))
    with hands_on(Live(Run(replace(SCENE, vehicles=(*SCENE.vehicles, tank))))) as hands:
        desk, (car, tank) = hands.desk, hands.desk.source.cast.vehicles
        hands.open("Tuning")
        enter(hands, "tuning:wheels.mass", "30")
        desk.choose_player(tank)
        for title in "Curves", "Gearing", "Tires", "Sequence", "Tuning":
            hands.open(title)
        hands.click("tuning:wheels.mass:slider", 0.99)
        assert {it.mass for it in desk.params.wheels} == {2 * tank.params.wheels[0].mass}
        assert desk.frame.tuning.params_of(car).wheels[0].mass == 30
        for _ in range(2):
            hands.press("z", ctrl=True)
        assert (desk.frame.tuning.params_of(car), desk.params) == (LOADED, tank.params)


def test_a_replay_shows_every_panel_and_tuning_it_makes_a_variant():
    with hands_on(Replay(Recording(SAMPLES / "recording_v1.mcap"))) as hands:
        for title in "Curves", "Gearing", "Tires", "Sequence", "Tuning":
            hands.open(title)
        hands.drag("tuning:wheels.mass:slider", 20, 0)
        desk, car = hands.desk, hands.desk.player
        assert desk.params == car.params != desk.what_if.chosen.tuning.params_of(car)
