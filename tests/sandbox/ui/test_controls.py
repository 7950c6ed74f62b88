"""Keys, pads and their bindings, from the event to the simulation."""

import json

import pyglet
import pytest
from pyglet.window import key

from sandbox.documents.preferences import Preferences
from sandbox.timeline.live import Live
from sandbox.ui.bindings import KEY_NAMES, Bindings, chord_name, chord_of
from sandbox.ui.gamepads import PAD_NAMES
from sandbox.ui.input_bridge import _KEYS, InputBridge
from sandbox.ui.keys import bindables, key_help
from tests.sandbox.timeline.test_driving import run_on
from tests.sandbox.ui.hands import hands_on
from tests.sandbox.ui.pads import Pad, Sockets, base


def window(vehicle="hatchback", preferences=None):
    return hands_on(Live(run_on(vehicle)), (1280, 720), preferences)


@pytest.fixture
def hands():
    with window() as hands:
        yield hands


def plug_in(hands):
    hands.desk.controls.pads.watch(Sockets(pad := Pad()))
    return pad


def after(hands, steps=1):
    """Step without drawing, and return the car."""
    live = hands.desk.source
    for _ in range(steps):
        live.tick()
    return live.frame(live.steps[-1]).vehicles[0]


class Keyboard(pyglet.event.EventDispatcher):
    """The part of a window that sends keys."""

    event_types = [it for it in dir(InputBridge) if it.startswith("on_")]  # noqa: RUF012

    def __init__(self, hands):
        self.bridge = InputBridge(self)
        self.bridge.drive(hands.desk.controls)

    def send(self, event, *symbols):
        for symbol in symbols:
            self.dispatch_event(f"on_key_{event}", symbol, 0)


def test_a_key_reaches_the_next_step_with_no_picture_drawn(hands):
    keyboard = Keyboard(hands)
    for symbol, channel in (key.W, "throttle"), (key.LEFT, "steer"), (key.SPACE, "handbrake"):
        assert after(hands)[channel] == 0
        keyboard.send("press", symbol)
        assert after(hands)[channel] > 0
    keyboard.dispatch_event("on_deactivate")
    assert after(hands)["handbrake"] == 0
    keyboard.send("press", key.SPACE)
    keyboard.send("release", key.SPACE)  # Between two steps.
    assert [after(hands)["handbrake"] for _ in range(2)] == [1, 0]


def test_a_shortcut_does_not_drive_and_ctrl_does_not_lift_the_throttle(hands):
    keyboard = Keyboard(hands)
    keyboard.send("press", key.W, key.LCTRL, key.A)
    keyboard.send("release", key.LCTRL)
    car = after(hands, 20)
    assert (car["throttle"], car["steer"]) == (1, 0)


def test_the_first_bindings_are_distinct_and_can_all_be_pressed_and_kept(hands):
    items = bindables()
    keys, inputs = (
        [it for item in items for it in getattr(item, kind)] for kind in ("keys", "pad")
    )
    for group in keys, inputs, [it.label for it in items]:
        assert len(set(group)) == len(group)
    assert [chord_of(chord_name(it)) for it in keys] == keys
    assert {*inputs} <= PAD_NAMES.keys()
    assert {it.value for it in _KEYS.values()} == KEY_NAMES.keys()


def test_a_rebound_key_drives_is_shown_and_is_kept(tmp_path):
    path = tmp_path / "preferences.json"
    with window(preferences=Preferences(path)) as hands:
        hands.open("Controls")
        hands.click("bind.Throttle.keys.0")
        hands.press("p", pictures=3)  # It neither pauses nor drives yet.
        assert (hands.desk.source.paused, hands.desk.source.driven) == (False, False)
        hands.click("bind.Reset the car.keys.0")
        hands.press("b", ctrl=True)
        hands.click("bind.Handbrake.keys.0", button=1)
        hands.click("bind.Clutch.keys.0")
        hands.press("escape")
        hands.screen.app.keep_preferences()
    with window(preferences=Preferences(path)) as hands:
        shown = {meaning: keys for keys, meaning in key_help(hands.desk, everything=True)}
        assert (shown["Throttle, brake and reverse"], shown["Clutch"]) == ("P  S", "X")
        assert shown.keys().isdisjoint({"Handbrake", "Pause or play"})
        choices = {it.label: it.key_name for it in hands.screen.app._choices()}
        assert (choices["Reset the car"], choices["Pause or play"]) == ("Ctrl+B", "")
        hands.press("w")
        assert not hands.desk.source.driven
        hands.press("p", pictures=6)
        assert after(hands, 0)["throttle"] > 0
        hands.open("Controls")
        hands.click("controls.reset")
        hands.press("p")
        assert hands.desk.source.paused


def test_a_kept_binding_that_names_nothing_is_told_of_and_spares_the_rest(tmp_path):
    path = tmp_path / "preferences.json"
    bindings = {"keys": {"Throttle": ["Hyper+W", "T"]}, "pad": {"Clutch": ["pedal"]}}
    path.write_text(json.dumps({"version": 1, "bindings": bindings}))
    preferences = Preferences(path)
    Bindings(preferences)
    assert [it.split(":")[0] for it in preferences.problems] == [
        "bindings.keys.Throttle",
        "bindings.pad.Clutch",
    ]
    with window(preferences=preferences) as hands:
        hands.press("t")
        assert hands.desk.source.driven


def test_a_pad_is_analogue_past_its_dead_zones_and_harmless_when_pulled_out(hands):
    hands.desk.controls.pads.watch(sockets := Sockets())
    sockets.dispatch_event("on_connect", pad := Pad())
    pad.move(leftx=3000, righttrigger=8)
    assert not hands.desk.source.driven
    pad.move(leftx=16384, righttrigger=153)
    car = after(hands)
    assert car["throttle"] == pytest.approx((0.6 - 0.04) / 0.96)
    assert car["steer"] == pytest.approx(-(((0.5 - 0.12) / 0.88) ** 1.5), abs=1e-3)
    assert key_help(hands.desk)[0][0] == "RT  LT"
    sockets.dispatch_event("on_disconnect", pad)
    pad.move(righttrigger=255)
    car = after(hands, 10)
    assert (car["throttle"], car["steer"], key_help(hands.desk)[0][0]) == (0, 0, "W  S")
    sockets.dispatch_event("on_connect", pad)
    pad.move(lefttrigger=255)
    assert after(hands, 90)["speed"] < -1


def test_no_pads_or_one_that_will_not_open_leave_the_keys_working(hands, monkeypatch):
    def refuse(error):
        def fail(*_):
            raise error

        return fail

    pads = hands.desk.controls.pads
    monkeypatch.setattr(pyglet.input, "ControllerManager", refuse(FileNotFoundError()))
    pads.watch()
    monkeypatch.setattr(Pad, "open", refuse(base.DeviceOpenException("no permission")))
    pads.watch(Sockets(Pad()))
    assert (pads.names, hands.desk.source.notices.pop()) == (
        [],
        "Fake pad cannot be used: no permission",
    )
    hands.press("w")
    assert hands.desk.source.driven


def test_a_pad_runs_commands_and_is_rebound_and_tuned_in_the_panel(hands):
    pad = plug_in(hands)
    pad.tap("y")
    hands.open("Controls")
    assert hands.desk.camera.mode == "bonnet"
    hands.click("bind.Throttle.pad.0")
    pad.move(righty=-32768)
    hands.wait()
    assert not hands.desk.source.driven  # Until the stick has been let go.
    hands.click("controls.Gamepad")
    hands.click("gamepad.stick_dead_zone", across=0.01)
    hands.click("gamepad.stick_curve", across=0.65)
    settings = hands.desk.controls.settings
    assert (settings.stick_dead_zone, settings.stick_curve > 2) == (0, True)
    pad.move(righty=0)
    pad.move(righty=-16384, righttrigger=255)
    assert after(hands)["throttle"] == pytest.approx(0.5**settings.stick_curve, abs=1e-3)


def test_the_pad_rumbles_only_while_the_tires_slide(hands):
    pad = plug_in(hands)
    pad.move(righttrigger=110)
    after(hands, 300)
    hands.wait(8)
    assert not pad.rumbles
    pad.move(righttrigger=0, a=True, leftx=32767)
    after(hands, 30)
    hands.wait(8)
    assert {motor for motor, _ in pad.rumbles} == {"strong", "weak"}
    assert max(strength for _, strength in pad.rumbles) == pytest.approx(0.7)
    pad.tap("start")
    hands.wait()
    pad.rumbles.clear()
    hands.wait(8)
    assert not pad.rumbles


def test_the_sticks_work_a_tanks_tracks_once_asked_to():
    with window("tank") as hands:
        pad = plug_in(hands)
        pad.move(lefty=-32768, righty=32767)
        assert not hands.desk.source.driven
        hands.open("Controls")
        hands.click("controls.Gamepad")
        hands.click("gamepad.work_tracks", across=0.05)
        assert after(hands, 90)["yaw_rate"] < -0.3


def test_a_track_key_leaves_a_car_alone(hands):
    hands.press("u")
    assert not hands.desk.source.driven
