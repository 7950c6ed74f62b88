"""Pause, step, scrub, and the speed of time."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.timeline.source import SPEEDS
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, TEXT, opaque
from sandbox.ui.widgets import explain


def timeline_panel(desk: Desk) -> None:
    """Show the steps that can be seen: all of a recording, or the recent past of a live run."""
    source, step, rate = desk.source, desk.frame.step, desk.source.document.rate
    icon = icons.ICON_FA_PLAY if source.paused else icons.ICON_FA_PAUSE
    if _button(desk, icon, "pause", "Pause or play"):
        source.toggle_pause()
    imgui.push_item_flag(imgui.ItemFlags_.button_repeat.value, True)
    if _button(desk, icons.ICON_FA_BACKWARD_STEP, "step back", "A step back"):
        source.seek(step - 1)
    if _button(desk, icons.ICON_FA_FORWARD_STEP, "step on", "A step on"):
        source.step_on(step)
    imgui.pop_item_flag()
    _choose_speed(desk)
    imgui.same_line()
    imgui.set_next_item_width(-1)
    steps = source.steps
    caption = f"{step / rate:.2f} s of {steps[-1] / rate:.2f} s,  step %d"
    moved, step = imgui.slider_int("##time", step, steps[0], steps[-1], caption)
    desk.mark("timeline")
    if moved:
        source.seek(step)


def _button(desk: Desk, icon: str, name: str, meaning: str) -> bool:
    pressed = imgui.button(f"{icon}###{name}", imgui.ImVec2(2.2 * imgui.get_font_size(), 0))
    explain(meaning)
    desk.mark(name)
    imgui.same_line()
    return pressed


def _label_of(speed: float) -> str:
    return f"{speed:g}\N{MULTIPLICATION SIGN}"


def _choose_speed(desk: Desk) -> None:
    source = desk.source
    imgui.set_next_item_width(4.8 * imgui.get_font_size())
    imgui.push_style_color(imgui.Col_.text.value, opaque(TEXT if source.speed == 1.0 else ACCENT))
    listing = imgui.begin_combo(
        "##speed", _label_of(source.speed), imgui.ComboFlags_.height_large.value
    )
    imgui.pop_style_color()
    if not listing:
        explain("Slow motion or fast forward. The step stays the same.")
        desk.mark("speed")
        return
    for speed in reversed(SPEEDS):
        if imgui.selectable(_label_of(speed), speed == source.speed)[0]:
            source.speed = speed
        desk.mark(f"speed={speed:g}")
    imgui.end_combo()
