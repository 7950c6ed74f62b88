"""Gamepads through pyglet. Each button, trigger and half of an axis is a level from 0 to 1."""

import contextlib
from collections.abc import Callable
from typing import Any

PRESSED = 0.5  # The level past which an input counts as pressed.

BUTTONS = {
    "a": "A",
    "b": "B",
    "x": "X",
    "y": "Y",
    "leftshoulder": "LB",
    "rightshoulder": "RB",
    "back": "Back",
    "start": "Start",
    "guide": "Guide",
    "leftstick": "LS press",
    "rightstick": "RS press",
}
TRIGGERS = {"lefttrigger": "LT", "righttrigger": "RT"}
_WAYS = ("right", "left", "up", "down")
STICKS = {
    f"{side}stick_{way}": f"{side[0].upper()}S {way}" for side in ("left", "right") for way in _WAYS
}
PAD_NAMES = BUTTONS | TRIGGERS | STICKS | {f"dp{way}": f"D-pad {way}" for way in _WAYS}


class Gamepads:
    """All the pads that are plugged in, as one. The ``on_`` methods are pyglet's handlers."""

    def __init__(self) -> None:
        self.changed: Callable[[], None] = lambda: None
        self.tell: Callable[[str], None] = lambda _: None
        self._levels: dict[Any, dict[str, float]] = {}  # By controller.
        self._presses: list[str] = []
        self._manager: Any = None
        self._last_used: Any = None

    def watch(self, manager: Any = None) -> None:
        """Take the pads that are there, and those that come. A system may have no such thing."""
        if self._manager:
            return
        try:
            if manager is None:
                import pyglet.input  # Without a window it would want a display.

                manager = pyglet.input.ControllerManager()
            present = manager.get_controllers()
        except (OSError, ImportError):
            return
        self._manager = manager
        manager.push_handlers(self.on_connect, self.on_disconnect)
        for controller in present:  # These have no event.
            self.on_connect(controller)

    @property
    def names(self) -> list[str]:
        """Those of the pads that are plugged in."""
        return [str(it.name) for it in self._levels]

    def level(self, name: str) -> float:
        """Return how far an input is moved, before any dead zone."""
        return max((it.get(name, 0.0) for it in self._levels.values()), default=0.0)

    def take_presses(self) -> list[str]:
        """Return the inputs that have been pressed since the last call."""
        presses, self._presses = self._presses, []
        return presses

    def rumble(self, strong: float, weak: float, seconds: float) -> None:
        """Shake the pad that was last used."""
        if pad := self._last_used:
            with contextlib.suppress(OSError):  # It may be gone before its event has come.
                if strong:
                    pad.rumble_play_strong(strong, seconds)
                if weak:
                    pad.rumble_play_weak(weak, seconds)

    def close(self) -> None:
        """Let go of every pad."""
        for controller in list(self._levels):
            self._drop(controller)

    def _drop(self, controller: Any) -> None:
        del self._levels[controller]
        if controller is self._last_used:
            self._last_used = None
        controller.remove_handlers(self)
        with contextlib.suppress(OSError):
            controller.close()

    def on_connect(self, controller: Any) -> None:
        from pyglet.input import DeviceException

        if controller in self._levels:
            return
        try:
            controller.open()
        except (DeviceException, OSError) as error:
            self.tell(f"{controller.name} cannot be used: {error}")
            return
        self._levels[controller] = {}
        controller.push_handlers(self)
        self.tell(f"{controller.name} is connected")

    def on_disconnect(self, controller: Any) -> None:
        if controller in self._levels:
            self._drop(controller)
            self.tell(f"{controller.name} is unplugged")
            self.changed()

    def on_button_press(self, controller: Any, button: str) -> None:
        self._set(controller, {button: 1.0})

    def on_button_release(self, controller: Any, button: str) -> None:
        self._set(controller, {button: 0.0})

    def on_trigger_motion(self, controller: Any, trigger: str, value: float) -> None:
        self._set(controller, {trigger: value})

    def on_stick_motion(self, controller: Any, stick: str, vector: Any) -> None:
        self._set(controller, _halves(f"{stick}_", vector))

    def on_dpad_motion(self, controller: Any, vector: Any) -> None:
        self._set(controller, _halves("dp", vector))

    def _set(self, controller: Any, moved: dict[str, float]) -> None:
        levels = self._levels[controller]
        for name in moved.keys() & PAD_NAMES.keys():
            if moved[name] > PRESSED >= levels.get(name, 0.0):
                self._presses.append(name)
            levels[name] = max(0.0, min(moved[name], 1.0))
            if levels[name] > PRESSED / 2:  # More than a stick at rest wanders.
                self._last_used = controller
        self.changed()


def _halves(prefix: str, vector: Any) -> dict[str, float]:
    x, y = vector
    return {prefix + way: float(it) for way, it in zip(_WAYS, (x, -x, y, -y), strict=True)}
