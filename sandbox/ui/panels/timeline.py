"""Pause, step, scrub, loop, the speed of time, and the ways to another future."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.timeline.source import SPEEDS
from sandbox.ui import time_travel
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, TEXT, TEXT_COLOUR, opaque
from sandbox.ui.scrubber import Scrubber
from sandbox.ui.widgets import explain

_ICON_WIDTH, _WORD_WIDTH = 2.0, 5.0  # Font heights.


class TimelinePanel:
    """The steps that can be seen: all of a recording, or the past of a live run."""

    def __init__(self, desk: Desk) -> None:
        self._scrubber = Scrubber()

    def __call__(self, desk: Desk) -> None:
        source, step, em = desk.source, desk.source.cursor, imgui.get_font_size()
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
        gap = imgui.get_style().item_spacing.x
        reserved = 3 * (_ICON_WIDTH * em + gap) + 2 * (_WORD_WIDTH * em + gap)
        self._scrubber.draw(desk, max(imgui.get_content_region_avail().x - reserved, 4 * em))
        imgui.same_line()
        _draw_travel(desk)


def _draw_travel(desk: Desk) -> None:
    source = desk.source
    imgui.begin_disabled(source.editable)
    if _button(desk, icons.ICON_FA_FORWARD_FAST, "to the end", "To the end, or the present"):
        time_travel.go_to_end(desk)
    imgui.end_disabled()
    meaning = "Loop the marked stretch, or everything"
    if _button(desk, icons.ICON_FA_REPEAT, "loop", meaning, source.looping):
        source.toggle_loop()
    meaning, is_marked = "Bookmark the step on show", source.cursor in source.bookmarks
    if _button(desk, icons.ICON_FA_BOOKMARK, "bookmark", meaning, is_marked):
        time_travel.toggle_bookmark(desk)
    imgui.begin_disabled(source.editable)
    meaning = "Go on from the step on show. The future that it had is kept as a branch."
    if _button(desk, "Take over", "take over", meaning):
        time_travel.take_over(desk)
    imgui.end_disabled()
    meaning = "Change a number, and see how the same drive would have gone."
    if _button(desk, "What if", "what if", meaning, desk.what_if.chosen is not None):
        time_travel.ask_what_if(desk)


def _button(desk: Desk, label: str, name: str, meaning: str, is_lit: bool = False) -> bool:
    width = (_ICON_WIDTH if len(label) == 1 else _WORD_WIDTH) * imgui.get_font_size()
    imgui.push_style_color(TEXT_COLOUR, opaque(ACCENT if is_lit else TEXT))
    pressed = imgui.button(f"{label}###{name}", imgui.ImVec2(width, 0))
    imgui.pop_style_color()
    explain(meaning)
    desk.mark(name)
    imgui.same_line()
    return pressed


def _label_of(speed: float) -> str:
    return f"{speed:g}\N{MULTIPLICATION SIGN}"


def _choose_speed(desk: Desk) -> None:
    source = desk.source
    imgui.set_next_item_width(4.8 * imgui.get_font_size())
    imgui.push_style_color(TEXT_COLOUR, opaque(TEXT if source.speed == 1.0 else ACCENT))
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
