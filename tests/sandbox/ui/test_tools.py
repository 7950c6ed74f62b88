"""The tools of the view, and tuning from the Inspector, through injected input."""

import contextlib

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sim
from sandbox.documents.changes import UNCHANGED
from sandbox.documents.machinery import Link
from sandbox.documents.scene_file import CameraSetup, Entrant, Prop, SceneDocument, load_scene
from sandbox.render.camera import look_at, perspective
from sandbox.timeline.live import Live
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.recording import Recording
from sandbox.timeline.replay import Replay
from sandbox.timeline.run import Run
from sandbox.timeline.verify import first_difference
from sandbox.ui.tools import probe
from sandbox.ui.tools.gizmo import gizmo
from tests.sandbox.render.test_bodies import GROUND
from tests.sandbox.ui.hands import hands_on

CRATE, WALL = 2, 3
CUBE = sim.Box((0.5, 0.5, 0.5))
ICE = sim.Material(0.1, 0.05, surface="ice")


def yard(**more):
    crate = Prop((sim.Shape(CUBE),), position=(0, 0.5, 0), mass=8.0, name="crate")
    wall = Prop(
        (sim.Shape(CUBE, material=ICE),), motion="static", position=(-2.5, 0.5, 0), name="wall"
    )
    camera = CameraSetup(target=(0, 0.5, 0), pitch=25, distance=10)
    return Run(SceneDocument(actors=(GROUND, crate, wall), camera=camera, **more))


@contextlib.contextmanager
def working(run, paused=False, size=(900, 600), recorder=None):
    live = Live(run, recorder)
    live.paused = paused
    with hands_on(live, size) as hands:
        yield hands
    live.close()


def pixel(hands, point):
    """Return where a point of the world is on the screen."""
    left, top, right, bottom = hands.desk.spots["viewport"]
    to_clip = perspective((right - left) / (bottom - top), 0.1, 100) @ look_at(*viewpoint(hands))
    x, y, _, w = to_clip @ [*point, 1.0]
    return round(left + (right - left) * (1 + x / w) / 2), round(
        top + (bottom - top) * (1 - y / w) / 2
    )


def viewpoint(hands):
    return hands.desk.camera.follow(hands.desk.moment, 0.0)


def hover(hands, place):
    hands.io.add_mouse_pos_event(*place)
    hands.wait(3)


def hold(hands, start, end):
    hover(hands, start)
    hands.io.add_mouse_button_event(0, True)
    hands.wait(2)
    hover(hands, np.add(start, end) / 2)
    hover(hands, end)


def let_go(hands):
    hands.io.add_mouse_button_event(0, False)
    hands.wait(3)


def steps(hands, count):
    for _ in range(count):
        hands.desk.source.tick()
    hands.wait(1)


def enter(hands, spot, text):
    hands.click(spot)
    hands.press("a", ctrl=True)
    hands.type(text)
    hands.press("enter")


def test_a_body_hangs_under_the_mouse_and_falls_when_let_go():
    with working(run := yard()) as hands:
        hands.click("Drag tool")
        seen, end = viewpoint(hands), pixel(hands, (1.5, 2.0, 0))
        hold(hands, pixel(hands, (0, 1.0, 0)), end)
        steps(hands, 120)
        assert pixel(hands, hands.desk.frame.joints["second_anchor"][0]) == pytest.approx(
            end, abs=5
        )
        assert run.scene.actor(CRATE).position.y > 1.2
        assert (viewpoint(hands).eye == seen.eye).all()
        let_go(hands)
        steps(hands, 120)
        assert run.scene.actor(CRATE).position.y == pytest.approx(0.5, abs=0.02)
        hold(hands, pixel(hands, (-2.5, 1.0, 0)), end)  # On what cannot move, it turns the camera.
        assert not len(run.scene.read_joints())
        assert (viewpoint(hands).eye != seen.eye).any()


def test_a_car_is_lifted_while_its_camera_waits_and_cannot_be_deleted():
    car = Entrant(load_scene("playground").vehicles[0].vehicle)
    with working(run := Run(SceneDocument(actors=(GROUND,), vehicles=(car,)))) as hands:
        chassis = run.scene.actor(2)
        hands.press("g")
        start = pixel(hands, chassis.position)
        hold(hands, start, (start[0], start[1] - 110))
        steps(hands, 150)
        hands.wait(10)
        assert 0.3 < hands.desk.frame.joints["second_anchor"][0, 1] - 1.0 < 2.5
        force = hands.desk.frame.joints["force"][0, 1]
        assert force > 0.3 * 9.81 * chassis.mass
        let_go(hands)
        hands.press("delete")
        assert hands.desk.stage.has(2)
        assert not hands.desk.tuner.can_undo


@pytest.mark.parametrize(("actor", "paused"), [(CRATE, False), (WALL, True)])
def test_the_gizmo_moves_along_one_axis_as_one_step(actor, paused):
    with working(run := yard(), paused) as hands:
        body, hands.desk.selected = run.scene.actor(actor), actor
        hands.press("t")
        start = np.array(body.position)
        hold(hands, pixel(hands, np.add(start, (0, 1, 0))), pixel(hands, np.add(start, (0, 2, 0))))
        hands.wait(8)
        assert body.position == pytest.approx(np.add(start, (0, 1, 0)), abs=0.06)
        let_go(hands)
        assert len(hands.desk.tuner.done) == 1
        hands.press("z", ctrl=True)
        assert body.position == pytest.approx(start, abs=2e-3)
        assert not hands.desk.frame.tuning.places


def test_the_gizmo_turns_and_takes_along_what_is_joined():
    rod = Link(sim.Fixed(), (-1, 0.5, 0), first="wall", second="crate")
    with working(run := yard(joints=(rod,)), paused=True) as hands:
        hands.desk.source.submit(sim.Change(WALL, "motion", "dynamic"))
        hands.desk.selected = CRATE
        hands.press("y")
        x, y = pixel(hands, (0, 0.5, 0))
        reach = next(it for it in range(140, 0, -4) if hover(hands, (x + it, y)) or gizmo.is_over())
        hold(hands, (x + reach, y), (x, y - reach))
        let_go(hands)
        turn = Rotation.from_quat(run.scene.actor(CRATE).rotation)
        assert np.degrees(turn.magnitude()) == pytest.approx(90, abs=3)
        assert run.scene.actor(CRATE).position == pytest.approx((0, 0.5, 0), abs=1e-4)
        wall = np.add(turn.apply((-2.5, 0, 0)), (0, 0.5, 0))
        assert run.scene.actor(WALL).position == pytest.approx(wall, abs=1e-4)


def test_spawns_throws_and_deletes_are_undone_recorded_and_replayed(tmp_path):
    run = yard(
        joints=(
            Link(sim.Spring(2.5, 10.0), (-2.5, 0.5, 0), (0, 0.5, 0), first="wall", second="crate"),
        )
    )
    with working(run, recorder=Recorder(path := tmp_path / "play.mcap", run)) as hands:
        desk = hands.desk
        hands.press("n")
        hands.click("spawn:shape")
        hands.click("spawn:shape=cylinder")
        enter(hands, "spawn:height", "1.2")
        enter(hands, "spawn:mass", "-3")
        assert "spawn:mass:refusal" in desk.spots
        enter(hands, "spawn:mass", "70")
        hands.click_at(*pixel(hands, (-2.5, 0.6, -2)))
        drum = run.scene.actor(5)
        assert (drum.mass, drum.spec.shapes[0].geometry) == (
            pytest.approx(70),
            sim.Cylinder(0.4, 0.6),
        )
        assert drum.position == pytest.approx((-2.5, 0.6, -2), abs=0.1)
        hands.press("f")
        hands.click_at(*pixel(hands, (0, 1.0, -0.5)))
        assert np.linalg.norm(run.scene.actor(6).velocity) == pytest.approx(25, abs=1)
        steps(hands, 30)
        assert run.scene.actor(CRATE).position.z > 0.3
        hands.press("escape")
        hands.open("Outliner")
        hands.click(f"outliner {CRATE}")
        whole = desk.frame.step
        hands.click("Delete the selection")
        assert run.scene.read_actors()["id"].tolist() == [1, 3, 5, 6]
        deleted = desk.frame.step
        for _ in range(3):
            hands.press("z", ctrl=True)
        assert desk.frame.tuning.changes == UNCHANGED
        assert run.scene.read_joints()["id"].tolist() == [4]
        hands.press("y", ctrl=True)
        assert desk.stage.names[5] == "cylinder_5"
    assert first_difference(Recording(path)) is None
    with hands_on(replay := Replay(Recording(path)), (1400, 500)) as hands:
        hands.open("Outliner")
        hands.open("Inspector")
        for step, picked in ((whole, 5), (0, 0), (deleted, 5)):
            replay.seek(step)
            hands.press("n")  # It has no use here, so a click still selects.
            hands.click_at(*pixel(hands, (-2.5, 0.6, -2)))
            assert hands.desk.selected == picked
            assert hands.desk.stage.has(CRATE) == (step != deleted)
        replay.seek(0)
        hands.wait()
        assert hands.desk.selected == 0


def test_the_probe_tells_of_the_frame_on_show(monkeypatch):
    facts = {}
    monkeypatch.setattr(
        probe, "draw_facts", lambda _, __, found: facts.update((it.name, it.value) for it in found)
    )
    with working(yard()) as hands:
        hands.press("o")
        hover(hands, pixel(hands, point := (-2.5, 0.5, -0.5)))
        assert (facts["actor"], facts["surface"], facts["friction"]) == (
            "wall  #3",
            "ice",
            "0.1, 0.05",
        )
        assert facts["normal"] == [0, 0, -1]
        assert facts["position"] == pytest.approx(point, abs=0.04)
        assert facts["distance"] == pytest.approx(
            np.linalg.norm(viewpoint(hands).eye - point), abs=0.04
        )
        hands.desk.source.submit(sim.RemoveActor(WALL))
        hands.wait(3)
        assert facts["normal"] == [0, 1, 0]
        hands.desk.source.seek(2)
        hands.click("probe=sphere")
        hover(hands, pixel(hands, (-2.5, 0.5, -0.75)))  # Where its centre stops.
        assert facts["position"] == pytest.approx(point, abs=0.04)


def test_the_inspector_tunes_a_body_its_shapes_and_its_materials():
    with working(run := yard(), size=(1100, 1000)) as hands:
        desk, crate = hands.desk, run.scene.actor(CRATE)
        desk.selected = CRATE
        hands.open("Inspector")
        hands.click("inspect Parameters")
        enter(hands, "body:mass", "20")
        assert crate.mass == pytest.approx(20)
        hands.click("body:inertia:present")
        assert crate.spec.inertia == pytest.approx([20 / 6] * 3)
        enter(hands, "inspector search", "restitution")
        enter(hands, place := "body:shapes.0.material.restitution", "2")
        assert "outside 0 to 1" in desk.tuner.refusals(CRATE)[place[5:]]
        enter(hands, place, "0.75")
        assert crate.spec.shapes[0].material.restitution == 0.75
        hands.click(f"{place}:reset")
        assert crate.spec.shapes[0].material.restitution == 0
        enter(hands, "inspector search", "half_extents")
        enter(hands, "body:shapes.0.geometry.half_extents.0", "1.5")
        assert run.scene.raycast((9, 0.5, 0), (-1, 0, 0)).distance == pytest.approx(7.5, abs=1e-3)
        desk.selected = 0
        hands.click_at(*pixel(hands, (1.3, 0.5, -0.5)))  # Only what is drawn can be picked.
        assert desk.selected == CRATE
        while desk.tuner.can_undo:
            hands.press("z", ctrl=True)
        assert desk.frame.tuning.changes == UNCHANGED


def test_a_pose_and_a_velocity_can_be_typed():
    with working(run := yard(), paused=True, size=(1100, 1000)) as hands:
        hands.desk.selected, crate = CRATE, run.scene.actor(CRATE)
        hands.open("Inspector")
        hands.click("inspect Pose and motion")
        for spot, text in (("position.1", "4"), ("rotation.1", "90"), ("velocity.0", "-2")):
            enter(hands, f"pose:{spot}", text)
        assert (crate.position, crate.velocity) == ((0, 4, 0), (-2, 0, 0))
        assert crate.rotation == pytest.approx((0, 0.5**0.5, 0, 0.5**0.5))
        hands.press("z", ctrl=True)
        assert (crate.position, crate.velocity) == ((0, 4, 0), (0, 0, 0))


def test_the_inspector_tunes_a_joint():
    hinge = Link(sim.Revolute(), (0, 2, 0), axis=(0, 0, 1), second="rotor")
    rotor = Prop((sim.Shape(CUBE),), position=(0, 2, 0), mass=1.0, name="rotor")
    with working(
        run := Run(SceneDocument(actors=(rotor,), joints=(hinge,))), size=(1100, 1000)
    ) as hands:
        hands.desk.selected = 1
        hands.open("Inspector")
        enter(hands, "inspector search", "drive")
        hands.click("joint #2:kind.drive:present")
        enter(hands, "joint #2:kind.drive.damping", "50")
        enter(hands, "joint #2:kind.drive.speed", "3")
        enter(hands, "joint #2:kind.drive.target", "9")
        assert "joint #2:kind.drive.target:refusal" in hands.desk.spots
        assert run.scene.actor(1).spin.z == pytest.approx(3, abs=0.02)


def test_the_broad_phase_is_in_frames_only_while_it_is_shown():
    with working(yard(), paused=True) as hands:
        assert not hands.desk.frame.trees
        hands.click("more Bodies")
        hands.click("Broad phase")
        (fixed,), (moving,) = hands.desk.frame.trees
        for (low, high), centre in ((fixed, (-2.5, 0.5, 0)), (moving, (0, 0.5, 0))):
            assert (low + high) / 2 == pytest.approx(centre, abs=0.01)
            assert ((high - low >= 1) & (high - low < 1.6)).all()
        hands.click("Broad phase")
        assert not hands.desk.frame.trees
