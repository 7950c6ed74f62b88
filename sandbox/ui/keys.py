"""What the keys do. The help on screen and the menus are made from these tables."""

from collections.abc import Callable
from typing import NamedTuple

from imgui_bundle import imgui

from sandbox.documents.scene_file import CameraMode
from sandbox.ui.bindings import KEY_NAMES, Bindable
from sandbox.ui.controls import DRIVING, TRACK_ACTIONS
from sandbox.ui.desk import Desk
from sandbox.ui.handiwork import delete_selection
from sandbox.ui.tools.kit import TOOLS, Listing

Key = imgui.Key

MOUSE_HELP = (("Mouse", "Drag to look, scroll to zoom"), ("Click", "Select; twice to inspect"))


class Command(NamedTuple):
    """Something that a key or a menu does. The user's bindings are kept by its label."""

    menu: str
    label: str
    key_name: str
    chord: int  # Until it is rebound; 0 for none.
    run: Callable[[Desk], None]
    applies: Callable[[Desk], bool] = lambda _: True
    in_help: bool = True
    other_chord: int = 0
    pad: tuple[str, ...] = ()

    @property
    def keys(self) -> tuple[int, ...]:
        """Its chords until it is rebound."""
        return tuple(filter(None, (self.chord, self.other_chord)))


def _can_drive(desk: Desk) -> bool:
    return desk.source.editable and desk.player is not None


def _has_other_vehicles(desk: Desk) -> bool:
    vehicles = desk.source.cast.vehicles
    return bool(vehicles) and len(vehicles) > 1 + len(vehicles[0].entrant.document.trailers)


def _switch_vehicle(desk: Desk, places: int) -> None:
    leaders = [it for it in desk.source.cast.vehicles if not it.leader]
    now = next(i for i, it in enumerate(leaders) if it is desk.player)
    desk.choose_player(leaders[(now + places) % len(leaders)])


def _camera_command(mode: CameraMode, label: str, digit: int) -> Command:
    return Command(
        "Camera",
        label,
        str(digit),
        Key._0.value + digit,
        lambda it: it.camera.choose(mode),
        lambda it: mode in it.camera.modes,
        in_help=False,
    )


def _tool_command(tool: Listing) -> Command:
    return Command(
        "Tools",
        f"{tool.name} tool",
        KEY_NAMES[tool.key.value],
        tool.key.value,
        lambda it: setattr(it, "tool", tool.name),
        lambda it: it.source.editable or not tool.edits,
        in_help=False,
    )


TOOL_COMMANDS = {it.name: _tool_command(it) for it in TOOLS}
DELETE = Command(
    "Tools",
    "Delete the selection",
    "Delete",
    Key.delete.value,
    delete_selection,
    lambda it: it.source.editable and it.stage.has(it.selected),
    in_help=False,
)


def _toggle_keys(desk: Desk) -> None:
    desk.show_keys = not desk.show_keys


def _open_palette(desk: Desk) -> None:
    desk.wants_palette = True


def _quit(desk: Desk) -> None:
    desk.quitting = True


COMMANDS = (
    Command(
        "Scene",
        "Reset the car",
        "R",
        Key.r.value,
        lambda it: it.source.reset(False),
        _can_drive,
        pad=("back",),
    ),
    Command(
        "Scene",
        "Reset everything",
        "Backspace",
        Key.backspace.value,
        lambda it: it.source.reset(True),
        lambda it: it.source.editable,
    ),
    Command(
        "Scene",
        "Pause or play",
        "P",
        Key.p.value,
        lambda it: it.source.toggle_pause(),
        pad=("start",),
    ),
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
        "Edit",
        "Undo",
        "Ctrl+Z",
        Key.mod_ctrl.value | Key.z.value,
        lambda it: it.tuner.undo(),
        lambda it: it.tuner.can_undo,
        in_help=False,
    ),
    Command(
        "Edit",
        "Redo",
        "Ctrl+Y",
        Key.mod_ctrl.value | Key.y.value,
        lambda it: it.tuner.redo(),
        lambda it: it.tuner.can_redo,
        in_help=False,
        other_chord=Key.mod_ctrl.value | Key.mod_shift.value | Key.z.value,
    ),
    Command(
        "Drive",
        "Set it on its wheels",
        "Shift+R",
        Key.mod_shift.value | Key.r.value,
        lambda it: it.source.set_upright(),
        _can_drive,
        pad=("b",),
    ),
    Command(
        "Drive",
        "Manual or automatic gears",
        "M",
        Key.m.value,
        lambda it: it.source.toggle_manual(),
        _can_drive,
        in_help=False,
        pad=("dpup",),
    ),
    Command(
        "Drive",
        "Next vehicle",
        "V",
        Key.v.value,
        lambda it: _switch_vehicle(it, 1),
        _has_other_vehicles,
        pad=("dpright",),
    ),
    Command(
        "Drive",
        "Previous vehicle",
        "Shift+V",
        Key.mod_shift.value | Key.v.value,
        lambda it: _switch_vehicle(it, -1),
        _has_other_vehicles,
        in_help=False,
        pad=("dpleft",),
    ),
    Command("Drive", "Keys and gamepad", "", 0, lambda it: it.wanted_panels.append("Controls")),
    *TOOL_COMMANDS.values(),
    DELETE,
    Command("Camera", "Next camera", "C", Key.c.value, lambda it: it.camera.cycle(), pad=("y",)),
    _camera_command("chase", "Chase camera", 1),
    _camera_command("bonnet", "Bonnet camera", 2),
    _camera_command("wheel", "Wheel camera, or the next wheel", 3),
    _camera_command("top", "Top camera", 4),
    _camera_command("orbit", "Orbit camera", 5),
    _camera_command("free", "Free camera", 6),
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


def bindables() -> list[Bindable]:
    """Return all that a key or a pad can be bound to."""
    return [*DRIVING.values(), *COMMANDS]


def read_keys(desk: Desk) -> None:
    """Pass on the driving controls, and run the commands whose keys or buttons were pressed."""
    controls = desk.controls
    controls.send()
    controls.rumble(desk.frame, desk.elapsed)
    buttons, bindings = controls.pads.take_presses(), controls.bindings
    if controls.listening:
        controls.listen(buttons, bindables())
        return
    typing = imgui.get_io().want_text_input
    for command in COMMANDS:
        keyed = not typing and any(map(imgui.is_key_chord_pressed, bindings.keys(command)))
        pushed = buttons and any(it in buttons for it in bindings.pad(command))
        if (keyed or pushed) and command.applies(desk):
            command.run(desk)


def key_help(desk: Desk, everything: bool = False) -> list[tuple[str, str]]:
    """Return the main keys that work now, or all, with what each does.

    While a pad is in use, the main ones are its buttons.
    """
    rows: list[tuple[list[Bindable], str]] = []
    if _can_drive(desk):
        rows += [
            ([DRIVING["forward"], DRIVING["backward"]], _pedal_help(desk)),
            ([DRIVING["left"], DRIVING["right"]], "Steer"),
            ([DRIVING["handbrake"]], "Handbrake"),
            ([DRIVING["shift_up"], DRIVING["shift_down"]], "Shift up and down"),
        ]
        if everything or desk.source.manual:
            rows.append(([DRIVING["clutch"]], "Clutch"))
        if desk.controls.has_tracks:
            tracks: list[Bindable] = [DRIVING[it] for it in TRACK_ACTIONS]
            rows += [(tracks[2:], "Left track"), (tracks[:2], "Right track")]
    rows += [([it], it.label) for it in COMMANDS if (everything or it.in_help) and it.applies(desk)]
    on_pad = desk.controls.on_pad and not everything
    named = ((desk.controls.names(group, on_pad), meaning) for group, meaning in rows)
    return [*(row for row in named if row[0]), *MOUSE_HELP]


def _pedal_help(desk: Desk) -> str:
    return "Throttle and brake" if desk.source.manual else "Throttle, brake and reverse"
