"""Passes pyglet's events on to ImGui, and tells of each key at once, for driving."""

import string
from collections.abc import Callable
from typing import Any

import pyglet
from imgui_bundle import imgui
from pyglet.window import key, mouse

from sandbox.ui.controls import Controls

_BUTTONS = {mouse.LEFT: 0, mouse.RIGHT: 1, mouse.MIDDLE: 2}
_SAME_NAMES = (
    *string.ascii_lowercase,
    *(f"_{digit}" for digit in string.digits),
    *(f"f{number}" for number in range(1, 13)),
    *("tab", "space", "enter", "escape", "backspace", "delete", "home", "end", "comma", "period"),
    *("minus", "equal", "slash", "backslash", "semicolon", "apostrophe", "insert"),
)
_NAMES = {name.upper(): name for name in _SAME_NAMES} | {"NUM_ENTER": "keypad_enter"}
_NAMES |= {name.upper(): f"{name}_arrow" for name in ("left", "right", "up", "down")}
_NAMES |= {"PAGEUP": "page_up", "PAGEDOWN": "page_down", "GRAVE": "grave_accent"}
_NAMES |= {"BRACKETLEFT": "left_bracket", "BRACKETRIGHT": "right_bracket"}
_NAMES |= {"LSHIFT": "left_shift", "RSHIFT": "right_shift"}
_NAMES |= {f"NUM_{digit}": f"keypad{digit}" for digit in string.digits}
_KEYS = {getattr(key, theirs): getattr(imgui.Key, ours) for theirs, ours in _NAMES.items()}
_MODIFIERS = {
    imgui.Key.mod_ctrl: {key.LCTRL, key.RCTRL},
    imgui.Key.mod_shift: {key.LSHIFT, key.RSHIFT},
    imgui.Key.mod_alt: {key.LALT, key.RALT},
    imgui.Key.mod_super: {key.LCOMMAND, key.RCOMMAND},
}
_SYMBOLS = {ours: {theirs} for theirs, ours in _KEYS.items()} | _MODIFIERS
# X11 names a key by what it types, so one that Shift has joined is released under another name.
_UNSHIFTED = {
    ord(a): ord(b) for a, b in zip('!@#$%^&*()_+{}|:"<>?~', "1234567890-=[]\\;',./`", strict=True)
}


class InputBridge:
    """Its methods are pyglet's event handlers."""

    def __init__(self, window: pyglet.window.BaseWindow) -> None:
        self._window, self._io = window, imgui.get_io()
        self._held: set[int] = set()
        self._tell: Callable[[], None] = lambda: None  # That the keys held have changed.
        platform = imgui.get_platform_io()
        platform.platform_get_clipboard_text_fn = lambda _: window.get_clipboard_text()
        platform.platform_set_clipboard_text_fn = lambda _, text: window.set_clipboard_text(text)
        window.push_handlers(self)

    def drive(self, controls: Controls) -> None:
        """Have keys reach the controls from their events. ImGui waits for the next picture."""
        controls.is_down, self._tell = self._is_down, controls.send

    def _is_down(self, which: imgui.Key) -> bool:
        return not self._held.isdisjoint(_SYMBOLS.get(which, ()))

    def _pass_key(self, symbol: int) -> bool:
        for modifier, symbols in _MODIFIERS.items():
            self._io.add_key_event(modifier, bool(symbols & self._held))
        if symbol in _KEYS:
            self._io.add_key_event(_KEYS[symbol], symbol in self._held)
        self._tell()
        return True  # Handled; otherwise Escape would close the window.

    def on_key_press(self, symbol: int, _: int) -> bool:
        symbol = _UNSHIFTED.get(symbol, symbol)
        self._held.add(symbol)
        return self._pass_key(symbol)

    def on_key_release(self, symbol: int, _: int) -> bool:
        symbol = _UNSHIFTED.get(symbol, symbol)
        self._held.discard(symbol)
        return self._pass_key(symbol)

    def on_text(self, text: str) -> None:
        if self._io.want_text_input:  # Repeats of a held driving key would hold up ImGui's queue.
            self._io.add_input_characters_utf8(text)

    def on_activate(self) -> None:
        self._io.add_focus_event(True)

    def on_deactivate(self) -> None:
        # Releases are lost along with the focus, and on X11 pyglet would skip the next press.
        self._held.clear()
        getattr(self._window, "pressed_keys", set()).clear()
        self._io.add_focus_event(False)
        self._tell()

    def on_mouse_motion(self, x: int, y: int, *_: Any) -> None:
        self._io.add_mouse_pos_event(x, self._window.get_framebuffer_size()[1] - 1 - y)

    on_mouse_drag = on_mouse_motion

    def _pass_button(self, x: int, y: int, button: int, down: bool) -> None:
        self.on_mouse_motion(x, y)
        if button in _BUTTONS:
            self._io.add_mouse_button_event(_BUTTONS[button], down)

    def on_mouse_press(self, x: int, y: int, button: int, _: int) -> None:
        self._pass_button(x, y, button, True)

    def on_mouse_release(self, x: int, y: int, button: int, _: int) -> None:
        self._pass_button(x, y, button, False)

    def on_mouse_scroll(self, _x: int, _y: int, right: float, up: float) -> None:
        self._io.add_mouse_wheel_event(right, up)
