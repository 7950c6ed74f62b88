"""What the keys do. The help on screen and the menus are made from these tables."""

from collections.abc import Callable
from typing import NamedTuple

from imgui_bundle import imgui

from sandbox.timeline.keyboard_driver import Action
from sandbox.ui.desk import Desk

Key = imgui.Key

DRIVING: dict[Action, tuple[Key, ...]] = {
    "forward": (Key.w, Key.up_arrow),
    "backward": (Key.s, Key.down_arrow),
    "left": (Key.a, Key.left_arrow),
    "right": (Key.d, Key.right_arrow),
    "handbrake": (Key.space,),
}
DRIVING_HELP = (("W  S", "Throttle, brake and reverse"), ("A  D", "Steer"), ("Space", "Handbrake"))
MOUSE_HELP = (("Mouse", "Drag to look, scroll to zoom"),)


class Command(NamedTuple):
    """Something that a key or a menu does."""

    menu: str
    label: str
    key_name: str
    chord: int
    run: Callable[[Desk], None]
    applies: Callable[[Desk], bool] = lambda _: True
    in_help: bool = True


def _can_drive(desk: Desk) -> bool:
    return desk.source.editable and desk.player is not None


def _toggle_keys(desk: Desk) -> None:
    desk.show_keys = not desk.show_keys


def _open_palette(desk: Desk) -> None:
    desk.wants_palette = True


def _quit(desk: Desk) -> None:
    desk.quitting = True


COMMANDS = (
    Command(
        "Scene", "Reset the car", "R", Key.r.value, lambda it: it.source.reset(False), _can_drive
    ),
    Command(
        "Scene",
        "Reset everything",
        "Backspace",
        Key.backspace.value,
        lambda it: it.source.reset(True),
        lambda it: it.source.editable,
    ),
    Command("Scene", "Pause or play", "P", Key.p.value, lambda it: it.source.toggle_pause()),
    Command(
        "Scene",
        "A step back",
        ",",
        Key.comma.value,
        lambda it: it.source.seek(it.frame.step - 1),
        in_help=False,
    ),
    Command(
        "Scene",
        "A step on",
        ".",
        Key.period.value,
        lambda it: it.source.step_on(it.frame.step),
        in_help=False,
    ),
    Command(
        "Scene",
        "Slower",
        "-",
        Key.minus.value,
        lambda it: it.source.change_speed(-1),
        in_help=False,
    ),
    Command(
        "Scene", "Faster", "=", Key.equal.value, lambda it: it.source.change_speed(1), in_help=False
    ),
    Command(
        "Scene", "Real time", "0", Key._0.value, lambda it: it.source.change_speed(0), in_help=False
    ),
    Command("Scene", "Quit", "Ctrl+Q", Key.mod_ctrl.value | Key.q.value, _quit, in_help=False),
    Command(
        "View",
        "Chase or orbit camera",
        "C",
        Key.c.value,
        lambda it: it.camera.toggle_mode(),
        lambda it: it.player is not None,
    ),
    Command("View", "Show or hide the keys", "H", Key.h.value, _toggle_keys),
    Command(
        "View",
        "Command palette",
        "Ctrl+P",
        Key.mod_ctrl.value | Key.p.value,
        _open_palette,
        in_help=False,
    ),
    Command("View", "Help", "F1", Key.f1.value, lambda it: it.wanted_panels.append("Help")),
)


def read_keys(desk: Desk) -> None:
    """Pass on the driving keys that are down, and run the commands whose keys were pressed."""
    typing = imgui.get_io().want_text_input
    held = (action for action, keys in DRIVING.items() if any(map(imgui.is_key_down, keys)))
    desk.source.hold(frozenset(() if typing else held))
    for command in COMMANDS:
        if not typing and imgui.is_key_chord_pressed(command.chord) and command.applies(desk):
            command.run(desk)


def key_help(desk: Desk, everything: bool = False) -> list[tuple[str, str]]:
    """Return the main keys that work now, or all, with what each does."""
    commands = [
        (it.key_name, it.label)
        for it in COMMANDS
        if (everything or it.in_help) and it.applies(desk)
    ]
    return [*(DRIVING_HELP if _can_drive(desk) else ()), *commands, *MOUSE_HELP]
