"""The command palette: any command or panel, by a few of its letters."""

from collections.abc import Callable
from typing import NamedTuple

from imgui_bundle import imgui

from sandbox.ui.desk import Desk

MOST_SHOWN = 12


class Choice(NamedTuple):
    """Something that the palette can do."""

    label: str
    key_name: str
    run: Callable[[], None]


def matching(choices: list[Choice], typed: str) -> list[Choice]:
    """Return those that hold every typed word, with the ones that begin with the first in front."""
    words = typed.lower().split()
    found = [it for it in choices if all(word in it.label.lower() for word in words)]
    return sorted(found, key=lambda it: not it.label.lower().startswith("".join(words[:1])))


class Palette:
    """Up and Down choose, Enter runs, and Escape closes."""

    def __init__(self) -> None:
        self._typed, self._chosen = "", 0

    def draw(self, desk: Desk, choices: Callable[[], list[Choice]]) -> None:
        """Open if the desk asks for it, and show what matches."""
        if desk.wants_palette:
            self._typed, self._chosen, desk.wants_palette = "", 0, False
            imgui.open_popup("palette")
        screen, width = imgui.get_main_viewport(), 28 * imgui.get_font_size()
        top = imgui.ImVec2(
            screen.get_work_center().x, screen.work_pos.y + 2 * imgui.get_font_size()
        )
        imgui.set_next_window_pos(top, imgui.Cond_.always.value, imgui.ImVec2(0.5, 0.0))
        if not imgui.begin_popup("palette"):
            return
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(width)
        edited, self._typed = imgui.input_text_with_hint("##typed", "Command or panel", self._typed)
        found = matching(choices(), self._typed)[:MOST_SHOWN]
        moved = imgui.is_key_pressed(imgui.Key.down_arrow) - imgui.is_key_pressed(
            imgui.Key.up_arrow
        )
        self._chosen = 0 if edited else (self._chosen + moved) % max(len(found), 1)
        entered = imgui.is_key_pressed(imgui.Key.enter) or imgui.is_key_pressed(
            imgui.Key.keypad_enter
        )
        for i, choice in enumerate(found):
            clicked = imgui.selectable(choice.label, i == self._chosen)[0]
            imgui.same_line(width - imgui.calc_text_size(choice.key_name).x)
            imgui.text_disabled(choice.key_name)
            if clicked or (entered and i == self._chosen):
                choice.run()
        if entered or imgui.is_key_pressed(imgui.Key.escape):
            imgui.close_current_popup()
        imgui.end_popup()
