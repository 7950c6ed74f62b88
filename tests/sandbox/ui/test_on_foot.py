import math

import pytest
from imgui_bundle import imgui

from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run
from tests.sandbox.ui.hands import hands_on
from tests.sandbox.ui.pads import Pad, Sockets


def after(hands, steps):
    for _ in range(steps):
        hands.desk.source.tick()
    hands.wait()
    return hands.desk.source.latest.table("characters")[0]


def hold(hands, key, down):
    hands.io.add_key_event(getattr(imgui.Key, key), down)
    hands.wait()


@pytest.fixture
def hands():
    with hands_on(Live(Run(overridden(load_scene("doorway"), "vehicles.0.script=[]")))) as hands:
        after(hands, 5)
        yield hands


def test_the_user_leaves_the_car_walks_where_the_camera_looks_and_gets_in_again(hands):
    hands.press("z")
    start = after(hands, 5)
    assert start["present"] and start["position"] == pytest.approx((1.5, 0, -19), abs=0.2)
    hold(hands, "w", True)
    x, _, z = after(hands, 90)["position"] - start["position"]
    assert math.atan2(x, z) == pytest.approx(math.radians(12), abs=0.01) and z > 5
    assert abs(hands.desk.source.latest.vehicles["speed"][0]) < 0.01
    hands.press("z")
    assert after(hands, 1)["present"]
    hold(hands, "w", False)
    hold(hands, "s", True)
    after(hands, 95)
    hold(hands, "s", False)
    hands.press("z")
    assert not after(hands, 2)["present"]
    hold(hands, "w", True)
    after(hands, 90)
    assert hands.desk.source.latest.vehicles["speed"][0] > 2


def test_a_pad_walks_at_part_pace_jumps_and_looks(hands):
    hands.desk.controls.pads.watch(Sockets(pad := Pad()))
    pad.tap("dpdown")
    hands.wait()
    after(hands, 5)
    pad.move(lefty=-20000)
    walker = after(hands, 30)
    assert 0.5 < walker["velocity"][2] < 3.5
    pad.tap("a")
    assert after(hands, 25)["position"][1] == pytest.approx(1, abs=0.02)
    yaw = hands.desk.camera.yaw
    pad.move(rightx=32767)
    hands.wait(5)
    assert hands.desk.camera.yaw < yaw


def test_a_scene_with_no_character_is_offered_one():
    with hands_on(Live(Run(load_scene("slalom")))) as hands:
        for _ in range(120):
            hands.desk.source.tick()
        hands.press("z")
        hands.click("answer Add one")
        while hands.desk.files.blocked:
            hands.wait()
        walker = after(hands, 2)
        place = hands.desk.source.latest.vehicles["position"][0]
        assert walker["present"] and math.dist(walker["position"], place) < 2.5 and place[2] > 5
        assert hands.desk.files.unsaved


@pytest.mark.parametrize(
    ("scene", "title", "spot"),
    [
        ("walkabout", "Character", "restart member"),
        ("walkabout", "Obstacle", "restart member"),
        ("doorway", "Path graph", "restart member"),
        ("doorway", "Bot", "restart member"),
        ("derby", "Network", "network plot error"),
    ],
)
def test_each_system_has_a_panel(scene, title, spot):
    with hands_on(live := Live(Run(load_scene(scene)))) as hands:
        for _ in range(30):
            live.tick()
        hands.open(title)
        assert any(it.startswith(spot) for it in hands.desk.spots)
        hands.click(next(it for it in hands.desk.spots if it.startswith("restart member")))
        live.tick()
        assert not live.failure and not live.notices
