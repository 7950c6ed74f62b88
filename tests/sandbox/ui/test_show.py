"""``sandbox.show``, on a scene with gaps in its ids, and with vehicles among its actors."""

import numpy as np
import pytest
from PIL import Image

import sandbox
import sim
from sandbox.cli import showing
from sandbox.documents.project import Project
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from sim.vehicle import Start, add_vehicle
from tests.sandbox.ui.hands import hands_on

DT = 1 / 90


def built():
    scene = sim.Scene()
    doomed = scene.add_dynamic(sim.Sphere(0.5), position=(9, 1, 0))
    car = add_vehicle(scene, sandbox.load_vehicle("coupe").params, Start((0, 0.7, 0)))
    scene.add_static(sim.Plane())
    door = scene.add_dynamic(sim.Box((0.5, 0.5, 0.05)), position=(3.5, 3, 8))
    scene.add_joint(sim.Spherical(), None, door, (3, 3, 8))
    kart = add_vehicle(scene, sandbox.load_vehicle("kart").params, Start((-3, 0.4, 6)))
    points = np.random.default_rng(0).normal(size=(20, 3)) * 0.4
    scene.add_dynamic(sim.cook_convex_hull(points), position=(-2, 2, 12))
    car.drive(throttle=0.4)
    scene.step(DT, 40)
    scene.apply(sim.RemoveActor(doomed.id))
    return scene, car, kart, door


def push(scene):
    scene.apply(sim.ApplyForce(4, (0, 0, 50)))


def test_the_window_steps_it_as_the_script_would_and_its_panels_work(tmp_path):
    (scene, car, kart, door), (twin, *_) = built(), built()
    run = showing.ScriptRun(scene, DT, push, "Mine")
    project = Project(run.document, run.document, lent=True)
    began = door.position
    with hands_on(Live(run), project=project) as hands:
        desk = hands.desk
        hands.wait(10)
        for _ in range(10):
            push(twin)
            twin.step(DT)
        assert (scene.steps, scene.state_hash()) == (50, twin.state_hash())
        desk.overlays_on.update(dict.fromkeys(desk.overlays_on, True))
        desk.selected = door.id
        for panel in hands.screen.app.workspace.panels:
            desk.wanted_panels.append(panel.title)
            hands.wait(1)
            if panel.floats:
                hands.screen.app.workspace.toggle(panel.title)
        hands.press("v")
        desk.tuner.change(desk.player.id, "chassis.mass", 170.0)
        desk.source.submit(sim.Change(door.id, "mass", 12.0))
        hands.wait(3)
        assert (desk.car["id"], kart.params.chassis.mass) == (kart.id, 170)
        assert not desk.files.unsaved  # The script gets them.
        hands.press("p")
        hands.press("backspace")
        assert np.allclose(door.position, began)
        desk.files.saver.save_as()
        desk.prompts.request.then(tmp_path / "mine.toml")
    again = Run(load_scene(tmp_path / "mine.toml"))
    assert [it.params for it in again.cast.vehicles] == [car.params, kart.params]
    assert [it.spec.mass for it in again.cast.actors] == [None, 12, None]
    again.advance(30)
    position = again.frame().actors["position"][1]
    assert np.linalg.norm(position - (3, 3, 8)) == pytest.approx(0.5, abs=0.01)


def test_with_no_display_it_saves_a_picture_and_leaves_the_scene_as_it_was(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(showing, "open_window", lambda *_: False)
    for scene in built()[0], sim.Scene():
        before = scene.state_hash()
        sandbox.show(scene, size=(960, 600))
        assert (scene.state_hash(), scene._gate.observers) == (before, [])
        assert Image.open("jounce-scene.png").size == (960, 600)
        assert "no display" in capsys.readouterr().err


def test_bad_arguments_and_a_callback_that_removes_a_vehicle_are_refused():
    scene, car, *_ = built()
    with pytest.raises(sim.ParameterError, match="dt"):
        sandbox.show(scene, 0)
    with pytest.raises(TypeError, match="Scene"):
        sandbox.show("playground")
    live = Live(showing.ScriptRun(scene, DT, lambda it: it.apply(sim.RemoveActor(car.id)), ""))
    with pytest.raises(RuntimeError, match="remove a vehicle"):
        live.tick()
