"""Carries the driving keys and the pads to the source, and the tires' slip back to the pad."""

from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from imgui_bundle import imgui

from sandbox.documents.preferences import Preferences
from sandbox.timeline.frame import Frame, Readings
from sandbox.timeline.keyboard_driver import TRACKS, Action
from sandbox.timeline.source import Source
from sandbox.ui.bindings import KEY_NAMES, MODIFIERS, Bindable, Bindings, Device, chord_name
from sandbox.ui.gamepads import PAD_NAMES, PRESSED, STICKS, TRIGGERS, Gamepads
from sim.parameters.declare import Params, about, quantity

Key = imgui.Key

PAD_SECTION = "gamepad"
RUMBLE_SECONDS = 0.1  # Between pulses. Each ends by itself, so that nothing has to stop one.
RUMBLE_SLIPS = 0.15, 0.6  # From none to full, as a ratio or in radians.
RUMBLE_SPEED = 1.0  # m/s of sliding, below which slip is only the noise of a standstill.
TRACK_ACTIONS = tuple(action for track in TRACKS for action in track)
_STRIDES: dict[Action, Action] = {
    "left_track_forward": "forward",
    "left_track_backward": "backward",
}
_SHORTCUT_KEYS = (Key.mod_ctrl, Key.mod_alt, Key.mod_super)
_KEYS = {it: Key(it) for it in KEY_NAMES}
_SHIFTS = (Key.left_shift.value, Key.right_shift.value)


class Control(NamedTuple):
    """One that is held, with what works it until it is rebound."""

    label: str
    keys: tuple[int, ...]
    pad: tuple[str, ...]


def _control(label: str, pad: str, *keys: Key) -> Control:
    return Control(label, tuple(int(it.value) for it in keys), (pad,))


DRIVING: dict[Action, Control] = {
    "forward": _control("Throttle", "righttrigger", Key.w, Key.up_arrow),
    "backward": _control("Brake and reverse", "lefttrigger", Key.s, Key.down_arrow),
    "left": _control("Steer left", "leftstick_left", Key.a, Key.left_arrow),
    "right": _control("Steer right", "leftstick_right", Key.d, Key.right_arrow),
    "handbrake": _control("Handbrake", "a", Key.space),
    "clutch": _control("Clutch", "x", Key.x),
    "shift_up": _control("Shift up", "rightshoulder", Key.e),
    "shift_down": _control("Shift down", "leftshoulder", Key.q),
    "left_track_forward": _control("Left track forward", "leftstick_up", Key.u),
    "left_track_backward": _control("Left track backward", "leftstick_down", Key.j),
    "right_track_forward": _control("Right track forward", "rightstick_up", Key.i),
    "right_track_backward": _control("Right track backward", "rightstick_down", Key.k),
}


class PadSettings(Params, frozen=True):
    """How a pad feels."""

    stick_dead_zone: Annotated[float, quantity("", "The travel that does nothing.", 0, 0.5)] = 0.12
    stick_curve: Annotated[
        float, quantity("", "The power of the response. Above 1 is finer near rest.", 0.5, 3)
    ] = 1.5
    trigger_dead_zone: Annotated[float, quantity("", "The travel that does nothing.", 0, 0.5)] = (
        0.04
    )
    trigger_curve: Annotated[
        float, quantity("", "The power of the response. Above 1 is finer near rest.", 0.5, 3)
    ] = 1.0
    rumble: Annotated[float, quantity("", "How hard sliding tires shake the pad.", 0, 1)] = 0.7
    work_tracks: Annotated[
        bool, about("", "Whether the pad's track bindings, at first the sticks, work a tank.")
    ] = False

    def response(self, name: str, level: float) -> float:
        """Return what an input's level asks for, from 0 at its dead zone's edge to 1."""
        if name not in STICKS and name not in TRIGGERS:
            return level
        dead, power = self.stick_dead_zone, self.stick_curve
        if name in TRIGGERS:
            dead, power = self.trigger_dead_zone, self.trigger_curve
        return float((max(level - dead, 0.0) / (1.0 - dead)) ** power)


class Slot(NamedTuple):
    """One place among the bindings of something."""

    item: Bindable
    device: Device
    number: int


class Controls:
    """A window calls ``send`` from each event. It is also called with each picture."""

    def __init__(self, source: Source, preferences: Preferences) -> None:
        self._source, self._preferences = source, preferences
        self.bindings = Bindings(preferences)
        self.is_down: Callable[[Key], bool] = imgui.is_key_down
        self.listening: Slot | None = None  # It takes the next key or input.
        self.flying = False  # The keys move the camera instead.
        self.on_foot = False  # The left stick walks, and the right one looks.
        self.on_pad = False  # Whether a pad drove last.
        self._down: set[int] = set()
        self._keyed: frozenset[Action] = frozenset()
        self._spent: set[int | str] = set()  # Pressed for something else, and not yet let go.
        self._since_rumble = RUMBLE_SECONDS
        self.use_pads(Gamepads())

    def use_pads(self, pads: Gamepads) -> None:
        """Take input from some pads."""
        self.pads, pads.changed, pads.tell = pads, self.send, self._source.notices.append

    @property
    def settings(self) -> PadSettings:
        """The user's settings for pads."""
        return self._preferences.get(PAD_SECTION, PadSettings)

    @property
    def has_tracks(self) -> bool:
        """Whether the user's vehicle is a tank."""
        source = self._source
        if not source.player:
            return False
        params = source.frame(source.steps[-1]).tuning.params_of(source.player)
        return params.differential.type == "tank"

    def send(self) -> None:
        """Tell the source how the driving controls stand."""
        keyed, levels = self._read_keys(), self._read_pads()
        if self.on_foot:
            levels = {_STRIDES.get(it, it): level for it, level in levels.items()}
        if not {*keyed, *levels}.isdisjoint(TRACK_ACTIONS) and (
            self.on_foot or not self.has_tracks
        ):
            keyed = keyed.difference(TRACK_ACTIONS)
            levels = {it: level for it, level in levels.items() if it not in TRACK_ACTIONS}
        self._keyed = keyed
        self.on_pad = bool(self.pads.names) and not keyed and (self.on_pad or bool(levels))
        self._source.hold(frozenset() if self.flying else keyed, levels)

    def _read_keys(self) -> frozenset[Action]:
        pairs = [
            (action, key)
            for action, control in DRIVING.items()
            for key in self.bindings.keys(control)
            if key in _KEYS and self.is_down(_KEYS[key])
        ]
        down, typing = {key for _, key in pairs}, imgui.get_io().want_text_input
        if typing or self.listening:
            self._spent |= down
        elif down and any(map(self.is_down, _SHORTCUT_KEYS)):  # Ctrl+S is not the brake.
            self._spent |= down - self._down
        self._spent = {it for it in self._spent if it in down or isinstance(it, str)}
        self._down = down
        return frozenset(action for action, key in pairs if key not in self._spent)

    def _read_pads(self) -> dict[Action, float]:
        if self.listening or not self.pads.names:
            return {}
        settings, levels = self.settings, {}
        for action, control in DRIVING.items():
            if action in TRACK_ACTIONS and not (settings.work_tracks or self.on_foot):
                continue
            for name in self.bindings.pad(control):
                if not (level := settings.response(name, self.pads.level(name))):
                    self._spent.discard(name)
                elif name not in self._spent:
                    levels[action] = level
        return levels

    def flight(self) -> tuple[float, float, float]:
        """Return how the keys would move a camera: ahead, to the left and up."""
        keyed = self._keyed
        return (
            ("forward" in keyed) - ("backward" in keyed),
            ("left" in keyed) - ("right" in keyed),
            ("shift_up" in keyed) - ("shift_down" in keyed),
        )

    def glance(self) -> tuple[float, float]:
        """Return how the right stick turns the camera of one on foot: to the right, and down."""
        if not (self.on_foot and self.pads.names):
            return 0.0, 0.0
        names = (f"rightstick_{it}" for it in ("right", "left", "down", "up"))
        right, left, down, up = (self.settings.response(it, self.pads.level(it)) for it in names)
        return right - left, down - up

    def names(self, group: Sequence[Bindable], on_pad: bool) -> str:
        """Return what works each of a group: on the pad, if asked for and so bound."""
        of_tracks = any(group[0] is DRIVING[it] for it in TRACK_ACTIONS)
        if on_pad and (self.settings.work_tracks or self.on_foot or not of_tracks):
            inputs = [self.bindings.pad(it) for it in group]
            if all(inputs):
                return "  ".join(PAD_NAMES[it[0]] for it in inputs)
        keys = [self.bindings.key_name(it) for it in group]
        return "  ".join(it or "(none)" for it in keys) if any(keys) else ""

    def listen(self, presses: Sequence[str], everything: Sequence[Bindable]) -> None:
        """Bind what has just been pressed. Escape or a click elsewhere gives up."""
        assert self.listening
        item, device, number = self.listening
        if imgui.is_key_pressed(Key.escape) or imgui.is_mouse_clicked(0):
            self.listening = None
            return
        if device == "pad" and presses:
            name, shown = presses[0], PAD_NAMES[presses[0]]
            if self.pads.level(name) > PRESSED:
                self._spent.add(name)
        elif device == "keys" and (chord := _pressed_chord(plain=isinstance(item, Control))):
            name = shown = chord_name(chord)
            self._spent.add(chord)
        else:
            return
        self.listening = None
        for label in self.bindings.bind(item, device, number, name, everything):
            self._source.notices.append(f'{shown} has been taken from "{label}"')

    def rumble(self, frame: Frame, elapsed: float) -> None:
        """Shake the pad while the user's tires spin or lock, and more finely as they slide."""
        source = self._source
        self._since_rumble += elapsed
        if not (self.on_pad and source.player and source.driven) or source.paused:
            return
        if self._since_rumble >= RUMBLE_SECONDS:
            self._since_rumble = 0.0
            radii = [it.radius for it in frame.tuning.params_of(source.player).wheels]
            strong, weak = slip_shares(frame.wheels[source.player.wheels], radii)
            strength = self.settings.rumble
            self.pads.rumble(strong * strength, weak * strength, 1.5 * RUMBLE_SECONDS)


def slip_shares(wheels: Readings, radii: Sequence[float]) -> tuple[float, float]:
    """Return the worst slip along and across the tires that touch the road, from 0 to 1."""
    along = wheels["spin"] * radii - wheels["longitudinal_speed"], wheels["longitudinal_slip"]
    across = wheels["lateral_speed"], wheels["slip_angle"]
    strong, weak = (
        abs(slip).max(initial=0.0, where=(wheels["on_ground"] > 0.0) & (abs(speed) > RUMBLE_SPEED))
        for speed, slip in (along, across)
    )
    shares = np.interp(np.nan_to_num([strong, weak]), RUMBLE_SLIPS, (0.0, 1.0))
    return float(shares[0]), float(shares[1])


def _pressed_chord(plain: bool) -> int:
    """Return the key just pressed, or 0. A ``plain`` one has no modifiers, and may be a Shift."""
    for key in KEY_NAMES:
        if imgui.is_key_pressed(_KEYS[key], False) and (plain or key not in _SHIFTS):
            held = sum(bit for bit in MODIFIERS.values() if imgui.is_key_down(Key(bit)))
            return key if plain else key + held
    return 0
