"""The cameras, and all that follows a change of vehicle."""

import numpy as np
import pytest
from imgui_bundle import imgui
from msgspec.structs import replace

import sim
from sandbox.documents.scene_file import CameraSetup, Entrant, Prop, SceneDocument, load_scene
from sandbox.documents.vehicle_file import load_vehicle
from sandbox.render.camera import Camera
from sandbox.render.terrain import Terrain
from sandbox.timeline.frame import Moment
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from tests.sandbox.ui.hands import hands_on

GROUND = Prop(motion="static", shapes=(sim.Shape(sim.Plane()),))


@pytest.fixture
def hands():
    names = {"hatchback": 0.0, "truck": 30.0, "tank": -30.0}
    entrants = [Entrant(load_vehicle(it), position=(x, 0.0, 0.0)) for it, x in names.items()]
    scene = SceneDocument(actors=(GROUND,), vehicles=tuple(entrants))
    with hands_on(Live(Run(scene))) as hands:
        yield hands


def view(hands):
    return hands.desk.camera.follow(hands.desk.moment, 9.0)


def test_everything_follows_a_change_of_vehicle_and_trailers_are_passed_over(hands):
    desk = hands.desk
    hands.press("v")
    assert view(hands).focus[0] == pytest.approx(30, abs=0.1)
    hands.press("v")
    tank = desk.source.cast.vehicles[-1]
    assert desk.player is tank
    hands.press("w", pictures=8)
    assert (desk.frame.vehicles["throttle"] > 0).tolist() == [False, False, False, True]
    assert desk.car["id"] == tank.id
    loads = [i for i, it in enumerate(desk.traces.series) if it.name == "load"]
    assert [desk.traces.values(i)[-1] for i in loads] == desk.frame.wheels["load"][
        tank.wheels
    ].tolist()
    hands.drag("torque.1", 0, 20)
    assert desk.frame.tuning.vehicles.keys() == {tank.id}
    hands.press("v")
    assert desk.player is desk.source.cast.vehicles[0]


def test_each_camera_is_where_its_name_says(hands):
    centre = hands.desk.car["position"]
    hands.press("_2")
    eye, focus = view(hands) - centre
    body, cabin = (np.add(it.position, it.half_extents) for it in hands.desk.params.chassis.boxes)
    assert (eye[2], focus[2] > body[2]) == (pytest.approx(cabin[2], abs=0.02), True)
    assert body[1] < eye[1] < cabin[1]
    for wheel in hands.desk.frame.wheels[:2]:
        hands.press("_3")
        eye, focus = view(hands) - centre
        assert focus == pytest.approx(wheel["centre"], abs=0.03)
        assert eye[0] / focus[0] > 2  # Outside it.
    hands.press("_4")
    eye, _ = view(hands) - centre
    assert eye[1] > 20 * np.hypot(eye[0], eye[2])
    hands.press("_1")
    eye, focus = view(hands)
    assert (np.linalg.norm(eye - focus) < 9, eye[2] < centre[2] - 5) == (True, True)


def test_the_free_camera_stays_and_flies_on_the_keys_with_the_right_button(hands):
    before = view(hands).eye
    hands.press("_6")
    hands.drag("viewport", 100, -80)
    assert view(hands).eye == pytest.approx(before, abs=0.01)
    hands.io.add_mouse_button_event(imgui.MouseButton_.right.value, True)
    hands.wait(3)
    eye, focus = view(hands)
    hands.press("w", pictures=5)
    moved = view(hands).eye - eye
    assert moved == pytest.approx((focus - eye) * 1.5 * 5 / 60)
    assert not hands.desk.source.driven


def test_the_chase_camera_sees_the_car_over_any_hill():
    scene, random = load_scene("hills"), np.random.default_rng(1)
    bare = (it for it in scene.actors if isinstance(it.shapes[0].geometry, sim.Heightfield))
    run = Run(replace(scene, actors=tuple(bare)))  # It does not look round trees.
    car, terrain, hidden = run.cast.vehicles[0], Terrain(run.cast), {True: 0, False: 0}
    for x, z, yaw in random.uniform(-1, 1, (300, 3)) * (60, 60, 180):
        height = run.scene.raycast((x, 500, z), (0, -1, 0), dynamic=False).position[1]
        run.scene.apply(sim.SetPose(car.id, (x, height + 0.6, z), (0, 0, 0, 1)))
        moment = Moment(frame := run.frame(), frame, 1.0)
        for lifted in hidden:
            camera = Camera(CameraSetup(yaw=yaw, pitch=0), car, terrain if lifted else None)
            eye, focus = camera.follow(moment, 0.0)
            reach = np.linalg.norm(eye - focus)
            hidden[lifted] += bool(run.scene.raycast(focus, eye - focus, reach, dynamic=False))
    assert hidden[True] == 0 < hidden[False]
