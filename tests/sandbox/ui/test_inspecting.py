"""Selecting, and the Overlays, Outliner and Inspector panels."""

import json

import pytest
from imgui_bundle import imgui

import sim
from sandbox.documents.patterns import Line
from sandbox.documents.preferences import Preferences
from sandbox.documents.scene_file import CameraSetup, Prop, SceneDocument, load_scene
from sandbox.render.overlays import Style
from sandbox.timeline.frame import TABLES
from sandbox.timeline.live import Live
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.replay import Replay
from sandbox.timeline.run import Run
from sandbox.ui import fact_sheet
from sandbox.ui.overlay_choices import OverlayChoices
from sandbox.ui.panels import inspector
from sim.vehicle import Tune
from tests.sandbox.render.test_bodies import GROUND
from tests.sandbox.ui.hands import hands_on
from tests.screenshots.pictures import source_of

SMALL = 960, 540


def one_box():
    shapes = (sim.Shape(sim.Box((0.5, 0.5, 0.5))),)
    box = Prop(shapes, position=(0, 0.5, 0), mass=8.0)
    return Run(SceneDocument(actors=(GROUND, box), camera=CameraSetup(target=(0, 0.5, 0))))


@pytest.fixture
def shown(monkeypatch):
    """Return the facts that the Inspector has drawn, by their keys."""
    seen, draw = {}, fact_sheet.draw_facts

    def noting(desk, key, facts):
        facts = list(facts)
        seen.update({f"{key}.{it.name}": it for it in facts})
        draw(desk, key, facts)

    monkeypatch.setattr(fact_sheet, "draw_facts", noting)
    monkeypatch.setattr(inspector, "draw_facts", noting)
    return seen


def test_a_click_selects_a_drag_does_not_and_the_ground_clears():
    with hands_on(Live(one_box()), SMALL) as hands:
        desk = hands.desk
        hands.drag("viewport", 12, 0)
        assert desk.selected == 0
        hands.click("viewport", button=1)
        assert desk.selected == 0
        hands.click("viewport")
        assert desk.selected == 2
        assert not hands.screen.app.workspace.is_open("Inspector")
        hands.click("viewport", across=0.9)
        assert desk.selected == 0
        hands.click_at(*hands.place_of("viewport"), times=2)
        assert hands.screen.app.workspace.is_open("Inspector")


def test_a_replay_is_picked_and_inspected_at_the_step_on_show(tmp_path, shown):
    run = one_box()
    live = Live(run, Recorder(path := tmp_path / "slide.mcap", run))
    live.submit(sim.SetVelocity(2, (6, 0, 0), (0, 0, 0)))
    for _ in range(40):
        live.tick()
    live.close()
    with hands_on(replay := Replay(Recording(path)), SMALL) as hands:
        hands.open("Inspector")
        for step, selected in ((40, 0), (2, 2)):
            replay.seek(step)
            hands.click("viewport")
            assert hands.desk.selected == selected
    assert shown["actor.position"].value[0] == pytest.approx(0.2, abs=0.01)


def test_the_outliner_draws_a_few_of_10_000_rows_and_finds_any():
    unseen = Prop((), motion="static", name="crate %s", repeat=Line(10_000, (2, 0, 0)))
    live = Live(Run(SceneDocument(actors=(GROUND, unseen))))
    live.toggle_pause()
    with hands_on(live, (640, 480)) as hands:
        desk = hands.desk
        hands.open("Outliner")
        desk.selected = 7000
        hands.wait(3)
        hands.click("outliner 7001")
        assert desk.selected == 7001
        assert sum(it.startswith("outliner") for it in desk.spots) < 60
        hands.click("outliner search")
        hands.type("CRATE .4321 static")
        hands.click("outliner 4323")
        assert desk.stage.names[desk.selected] == "crate %s.4321"


def test_the_inspector_has_every_channel_of_a_vehicle_live_and_its_tuning(shown):
    with hands_on(live := source_of("playground", 2.0), (900, 1000)) as hands:
        desk = hands.desk
        desk.selected = desk.player.id
        hands.open("Inspector")
        live.submit(Tune(desk.selected, "chassis.mass", 1234.0))
        for spot in ("inspect Actor", "inspect Description", "description.chassis", "inspect Mass"):
            hands.click(spot)
        for spot in ("inspect Wheels", "wheel2", "inspect Vehicle", "inspect Actor"):
            hands.click(spot)
        frame = desk.frame
    rows = {
        "actors": ("actor", desk.selected - 1),
        "vehicles": ("vehicle", 0),
        "wheels": ("wheel2", 2),
    }
    for table, (key, row) in rows.items():
        for name, _, unit, _ in TABLES[table]:
            fact = shown[f"{key}.{name}"]
            assert fact.unit == unit
            assert fact.value == pytest.approx(getattr(frame, table)[name][row].ravel(), abs=1e-3)
    assert shown["mass.mass"][1:3] == shown["description.chassis.mass"][1:3] == (1234.0, "kg")


def test_the_inspector_has_the_joints_and_the_contacts_of_an_actor(shown):
    with hands_on(source_of("machines", 1.6), (900, 1000)) as hands:
        desk = hands.desk
        desk.selected = next(it for it, name in desk.stage.names.items() if name == "piston")
        hands.open("Inspector")
        for spot in ("inspect Contacts", "contact0", "inspect Joints", "joint1"):
            hands.click(spot)
        assert shown["joint1.slide"].value == pytest.approx(
            [desk.frame.joints["slide"][1]], abs=1e-4
        )
        assert [desk.selected] in (shown["contact0.first"].value, shown["contact0.second"].value)


@pytest.mark.parametrize("scene", ["machines", "terrain"])
def test_every_part_of_anything_can_be_inspected(scene, monkeypatch, shown):
    def opened(draw):
        return lambda *given: (imgui.set_next_item_open(True), draw(*given))[1]

    for name in ("tree_node_ex", "collapsing_header"):
        monkeypatch.setattr(imgui, name, opened(getattr(imgui, name)))
    with hands_on(Live(Run(load_scene(scene))), (640, 480)) as hands:
        desk = hands.desk
        desk.overlays_on.update(dict.fromkeys(desk.overlays_on, True))
        hands.open("Inspector")
        for actor in [it[0].id for it in desk.stage.copies] + [len(desk.frame.actors)]:
            desk.selected = actor
            hands.wait(1)
        assert any(it.startswith("description.shapes.0.geometry.") for it in desk.spots)
    assert not [it for it in shown.values() if "=" in fact_sheet.text_of(it.value)]  # No repr.


def test_switches_scales_and_scopes_act_and_are_kept(tmp_path):
    path, live = tmp_path / "preferences.json", source_of("split_friction", 1.0)
    live.toggle_pause()
    with hands_on(live, preferences=Preferences(path)) as hands:
        assert "Slip" not in hands.desk.spots
        for spot in ("See-through bodies", "Jounce", "more Wheels", "Slip", "style Slip"):
            hands.click(spot)
        view = hands.desk.spots["viewport"]
        view = (view[0] + 300, *view[1:])  # Clear of the popup.
        before = hands.screen.image().crop(view)
        hands.click("scope=all")
        hands.click("scale", across=0.6)
        assert hands.screen.image().crop(view) != before
        style = hands.desk.overlay_choices.styles["Slip"]
        assert style.scope == "all"
        assert style.scale > 2
        hands.screen.app.keep_preferences()
    with hands_on(live, preferences=Preferences(path)) as hands:
        choices = hands.desk.overlay_choices
        assert (choices.on["Slip"], choices.on["Jounce"], choices.see_through) == (
            True,
            False,
            True,
        )
        assert choices.styles["Slip"] == style
        hands.click("style Slip")
        hands.click("reset style")
        assert choices.styles["Slip"] == Style("selection")


def test_a_kept_scale_that_is_out_of_range_is_reported(tmp_path):
    kept = {"version": 1, "overlays": {"styles": {"Slip": {"scale": 0}}}}
    (path := tmp_path / "preferences.json").write_text(json.dumps(kept))
    assert OverlayChoices(preferences := Preferences(path)).styles["Slip"].scale == 1.0
    assert "scale" in preferences.problems[0]
