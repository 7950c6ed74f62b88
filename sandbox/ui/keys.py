"""What the keys do. The help on screen and the menus are made from these tables."""

from collections.abc import Callable
from typing import NamedTuple

from imgui_bundle import imgui

from sandbox.documents.scene_file import CameraMode
from sandbox.timeline.live import Live
from sandbox.ui import time_travel
from sandbox.ui.alighting import leave_or_enter
from sandbox.ui.bindings import Bindable
from sandbox.ui.controls import DRIVING, TRACK_ACTIONS
from sandbox.ui.desk import Desk
from sandbox.ui.files import Files
from sandbox.ui.handiwork import delete_selection
from sandbox.ui.physx_export import export_to_physx
from sandbox.ui.tools.kit import TOOLS, Listing

Key = imgui.Key
_CTRL = Key.mod_ctrl.value
_ANY_POPUP = imgui.PopupFlags_.any_popup.value

MOUSE_HELP = (("Mouse", "Drag to look, scroll to zoom"), ("Click", "Select; twice to inspect"))


class Command(NamedTuple):
    """Something that a key or a menu does. The user's bindings are kept by its label."""

    menu: str
    label: str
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
    vehicles = desk.source.cast.vehicles if desk.source.can_switch else []
    return bool(vehicles) and len(vehicles) > 1 + len(vehicles[0].entrant.document.trailers)


def _switch_vehicle(desk: Desk, places: int) -> None:
    leaders = [it for it in desk.source.cast.vehicles if not it.leader]
    now = next(i for i, it in enumerate(leaders) if it is desk.player)
    desk.choose_player(leaders[(now + places) % len(leaders)])


def _camera_command(mode: CameraMode, label: str, digit: int) -> Command:
    return Command(
        "Camera",
        label,
        Key._0.value + digit,
        lambda it: it.camera.choose(mode),
        lambda it: mode in it.camera.modes,
        in_help=False,
    )


def _tool_command(tool: Listing) -> Command:
    return Command(
        "Tools",
        f"{tool.name} tool",
        tool.key.value,
        lambda it: setattr(it, "tool", tool.name),
        lambda it: it.source.editable or not tool.edits,
        in_help=False,
    )


TOOL_COMMANDS = {it.name: _tool_command(it) for it in TOOLS}
DELETE = Command(
    "Tools",
    "Delete the selection",
    Key.delete.value,
    delete_selection,
    lambda it: it.source.editable and it.stage.has(it.selected),
    in_help=False,
)


def _toggle_keys(desk: Desk) -> None:
    desk.show_keys = not desk.show_keys


def _open_palette(desk: Desk) -> None:
    desk.wants_palette = True


def _file_command(
    label: str,
    chord: int,
    run: Callable[[Files], None],
    applies: Callable[[Desk], bool] = lambda _: True,
) -> Command:
    def attempt(desk: Desk) -> None:
        desk.prompts.attempt(lambda: run(desk.files))

    return Command("File", label, chord, attempt, applies, in_help=False)


def _writing_command(
    label: str, chord: int, write: Callable[[Files], None], of_vehicle: bool = False
) -> Command:
    def run(files: Files) -> None:
        files.asides.before_writing(lambda: write(files))

    return _file_command(label, chord, run, lambda it: not of_vehicle or _has_player(it))


def _time_command(label: str, chord: int, run: Callable[[Desk], None]) -> Command:
    return Command("Time", label, chord, run, in_help=False)


def _has_player(desk: Desk) -> bool:
    return desk.player is not None


COMMANDS = (
    Command(
        "File",
        "New car",
        _CTRL | Key.n.value,
        lambda it: it.wanted_panels.append("New car"),
        _has_player,
        in_help=False,
    ),
    _file_command("Open", _CTRL | Key.o.value, Files.browse),
    _writing_command("Save", _CTRL | Key.s.value, lambda it: it.saver.save()),
    _writing_command(
        "Save the scene as",
        _CTRL | Key.mod_shift.value | Key.s.value,
        lambda it: it.saver.save_as(),
    ),
    _writing_command("Save the vehicle", 0, lambda it: it.saver.save_vehicle(), True),
    _writing_command("Save the vehicle as", 0, lambda it: it.saver.save_vehicle_as(), True),
    Command("File", "Export to PhysX 5", 0, export_to_physx, _has_player, in_help=False),
    Command(
        "File",
        "Save what just happened",
        Key.f9.value,
        time_travel.save_past,
        lambda it: isinstance(it.source, Live),
        in_help=False,
    ),
    Command("File", "Compare with a recording", 0, time_travel.compare_with_recording),
    _file_command("Revert", 0, Files.revert, lambda it: bool(it.files.project.copies)),
    _file_command("Quit", _CTRL | Key.q.value, Files.quit),
    Command(
        "Scene",
        "Reset the car",
        Key.r.value,
        lambda it: it.source.reset(False),
        _can_drive,
        pad=("back",),
    ),
    Command(
        "Scene",
        "Reset everything",
        Key.backspace.value,
        lambda it: it.source.reset(True),
        lambda it: it.source.editable,
    ),
    Command(
        "Time",
        "Pause or play",
        Key.p.value,
        lambda it: it.source.toggle_pause(),
        pad=("start",),
    ),
    Command(
        "Time",
        "A step back",
        Key.comma.value,
        lambda it: it.source.seek(it.source.cursor - 1),
        in_help=False,
    ),
    Command(
        "Time",
        "A step on",
        Key.period.value,
        lambda it: it.source.step_on(it.source.cursor),
        in_help=False,
    ),
    Command(
        "Time",
        "Slower",
        Key.minus.value,
        lambda it: it.source.change_speed(-1),
        in_help=False,
    ),
    Command("Time", "Faster", Key.equal.value, lambda it: it.source.change_speed(1), in_help=False),
    Command("Time", "Real time", Key._0.value, lambda it: it.source.change_speed(0), in_help=False),
    _time_command("To the start", Key.home.value, lambda it: it.source.seek(0)),
    _time_command("To the end, or the present", Key.end.value, time_travel.go_to_end),
    _time_command("Bookmark this step", Key.b.value, time_travel.toggle_bookmark),
    _time_command("To the bookmark before", Key.page_up.value, lambda it: time_travel.jump(it, -1)),
    _time_command("To the next bookmark", Key.page_down.value, lambda it: time_travel.jump(it, 1)),
    _time_command(
        "Begin the stretch here", Key.left_bracket.value, lambda it: time_travel.mark_end(it, True)
    ),
    _time_command(
        "End the stretch here", Key.right_bracket.value, lambda it: time_travel.mark_end(it, False)
    ),
    _time_command(
        "Unmark the stretch", Key.backslash.value, lambda it: setattr(it.source, "marked", None)
    ),
    _time_command("Loop", Key.l.value, lambda it: it.source.toggle_loop()),
    Command(
        "Time",
        "Take over",
        Key.enter.value,
        time_travel.take_over,
        lambda it: not it.source.editable,
    ),
    _time_command("What if", Key.f2.value, time_travel.ask_what_if),
    _time_command("Bookmarks and branches", 0, lambda it: it.wanted_panels.append("History")),
    Command(
        "Edit",
        "Undo",
        Key.mod_ctrl.value | Key.z.value,
        lambda it: it.tuner.undo(),
        lambda it: it.tuner.can_undo,
        in_help=False,
    ),
    Command(
        "Edit",
        "Redo",
        Key.mod_ctrl.value | Key.y.value,
        lambda it: it.tuner.redo(),
        lambda it: it.tuner.can_redo,
        in_help=False,
        other_chord=Key.mod_ctrl.value | Key.mod_shift.value | Key.z.value,
    ),
    Command(
        "Drive",
        "Set it on its wheels",
        Key.mod_shift.value | Key.r.value,
        lambda it: it.source.set_upright(),
        _can_drive,
        pad=("b",),
    ),
    Command(
        "Drive",
        "Manual or automatic gears",
        Key.m.value,
        lambda it: it.source.toggle_manual(),
        _can_drive,
        in_help=False,
        pad=("dpup",),
    ),
    Command(
        "Drive",
        "Next vehicle",
        Key.v.value,
        lambda it: _switch_vehicle(it, 1),
        _has_other_vehicles,
        pad=("dpright",),
    ),
    Command(
        "Drive",
        "Previous vehicle",
        Key.mod_shift.value | Key.v.value,
        lambda it: _switch_vehicle(it, -1),
        _has_other_vehicles,
        in_help=False,
        pad=("dpleft",),
    ),
    Command(
        "Drive",
        "Leave the car, or get in",
        Key.z.value,
        leave_or_enter,
        _can_drive,
        pad=("dpdown",),
    ),
    Command("Drive", "Keys and gamepad", 0, lambda it: it.wanted_panels.append("Controls")),
    *TOOL_COMMANDS.values(),
    DELETE,
    Command("Camera", "Next camera", Key.c.value, lambda it: it.camera.cycle(), pad=("y",)),
    _camera_command("chase", "Chase camera", 1),
    _camera_command("bonnet", "Bonnet camera", 2),
    _camera_command("wheel", "Wheel camera, or the next wheel", 3),
    _camera_command("top", "Top camera", 4),
    _camera_command("orbit", "Orbit camera", 5),
    _camera_command("free", "Free camera", 6),
    Command("View", "Show or hide the keys", Key.h.value, _toggle_keys),
    Command(
        "View",
        "Command palette",
        Key.mod_ctrl.value | Key.p.value,
        _open_palette,
        in_help=False,
    ),
    Command("View", "Size and quality", 0, lambda it: it.wanted_panels.append("Display")),
    Command("View", "Help", Key.f1.value, lambda it: it.toggled_panels.append("Help")),
)


_FEW = {  # Those that the view lists, by whether the user can drive.
    drives: [it for it in COMMANDS if it.label in labels]
    for drives, labels in (
        (True, ("Reset the car", "Help")),
        (False, ("Reset everything", "Pause or play", "Help")),
    )
}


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
    if desk.files.blocked:
        return
    typing = imgui.get_io().want_text_input
    if imgui.is_popup_open("", _ANY_POPUP):  # A menu or a list has the keys.
        if imgui.is_key_pressed(Key.escape) and not typing:
            imgui.internal.close_popup_to_level(0, True)
        return
    if not (
        buttons or imgui.get_current_context().last_keyboard_key_press_time == imgui.get_time()
    ):
        return
    for command in COMMANDS:
        keyed = not typing and any(map(imgui.is_key_chord_pressed, bindings.keys(command)))
        pushed = buttons and any(it in buttons for it in bindings.pad(command))
        if (keyed or pushed) and command.applies(desk):
            command.run(desk)


def key_help(desk: Desk, everything: bool = False) -> list[tuple[str, str]]:
    """Return the few keys that a newcomer needs now, or all, with what each does.

    While a pad is in use, the few are its buttons.
    """
    rows: list[tuple[list[Bindable], str]] = []
    walks = desk.controls.on_foot and desk.source.editable and not everything
    if walks:
        ahead: list[Bindable] = [DRIVING["forward"], DRIVING["backward"]]
        rows += [
            ([DRIVING[it] for it in TRACK_ACTIONS[2:]] if desk.controls.on_pad else ahead, "Walk"),
            ([DRIVING["left"], DRIVING["right"]], "Step aside"),
            ([DRIVING["handbrake"]], "Jump"),
        ]
    if drives := _has_player(desk) if everything else _can_drive(desk) and not walks:
        rows += [
            ([DRIVING["forward"], DRIVING["backward"]], _pedal_help(desk, everything)),
            ([DRIVING["left"], DRIVING["right"]], "Steer"),
        ]
        if everything:
            rows.append(([DRIVING["handbrake"]], "Handbrake"))
        if everything or desk.source.manual:
            rows.append(([DRIVING["shift_up"], DRIVING["shift_down"]], "Shift up and down"))
            rows.append(([DRIVING["clutch"]], "Clutch"))
        if desk.controls.has_tracks:
            tracks: list[Bindable] = [DRIVING[it] for it in TRACK_ACTIONS]
            rows += [(tracks[2:], "Left track"), (tracks[:2], "Right track")]
    listed = COMMANDS if everything else [it for it in _FEW[drives] if it.applies(desk)]
    if desk.source.walker and _can_drive(desk) and not everything:
        listed = [*(it for it in COMMANDS if it.run is leave_or_enter), *listed]
    rows += [([it], it.label) for it in listed]
    on_pad = desk.controls.on_pad and not everything
    named = ((desk.controls.names(group, on_pad), meaning) for group, meaning in rows)
    return [*(row for row in named if row[0]), *(MOUSE_HELP if everything else ())]


def _pedal_help(desk: Desk, in_full: bool) -> str:
    reverses = in_full and not desk.source.manual
    return "Throttle, brake and reverse" if reverses else "Throttle and brake"
