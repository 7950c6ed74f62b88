"""The strip of tools in the corner of the view, and the card of the one in hand."""

import pkgutil

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, BUTTON_COLOUR, TEXT, TEXT_COLOUR, opaque
from sandbox.ui.keys import DELETE, TOOL_COMMANDS, Command
from sandbox.ui.tools.kit import SELECT, TOOLS, Tool
from sandbox.ui.widgets import explain, note

BUTTON = 1.75  # In font heights.
_BACKING = opaque((0.03, 0.04, 0.05), 0.62)
_CARD_BACKING = opaque((0.03, 0.04, 0.05), 0.86)
_FITTED = imgui.ChildFlags_.auto_resize_y.value | imgui.ChildFlags_.always_use_window_padding.value
_EVEN_DISABLED = imgui.HoveredFlags_.allow_when_disabled.value
_LISTINGS = {it.name: it for it in TOOLS}


class Strip:
    """Holds the tools that have been used."""

    def __init__(self, desk: Desk) -> None:
        self._tools = {SELECT: Tool(desk)}
        self._name = SELECT

    def in_hand(self, desk: Desk) -> Tool:
        """Return the chosen tool, or the one that selects while the chosen one cannot work."""
        name = desk.tool if TOOL_COMMANDS[desk.tool].applies(desk) else SELECT
        if name != self._name:
            self._tools[self._name].drop(desk)
            if name not in self._tools:
                code = f"{__package__}.{_LISTINGS[name].code}"
                self._tools[name] = pkgutil.resolve_name(code)(desk)
            self._name = name
        return self._tools[name]

    @property
    def has_card(self) -> bool:
        """Whether a tool with its own help is in hand."""
        return self._name != SELECT

    def draw(self, desk: Desk, corner: imgui.ImVec2, width: float) -> imgui.ImVec2:
        """Draw it at the top left of a view, and return the far corner of its room."""
        em = imgui.get_font_size()
        margin, inset = round(0.6 * em), round(0.15 * em)
        imgui.push_style_var(imgui.StyleVar_.child_rounding.value, 0.4 * em)
        place, side = imgui.ImVec2(corner.x + margin, corner.y + margin), round(BUTTON * em)
        if _begin_card("tools", place, side + 2 * inset, inset, _BACKING):
            self._draw_buttons(desk, side)
        imgui.end_child()
        end = imgui.get_item_rect_max()
        if self.has_card:
            tool = self._tools[self._name]
            place = imgui.ImVec2(place.x + side + 4 * inset, place.y)
            room = min(tool.card * em, max(corner.x + width - place.x - margin, em))
            if _begin_card("options", place, room, 0.5 * em, _CARD_BACKING):
                note(_LISTINGS[self._name].meaning)
                tool.draw_options(desk)
            imgui.end_child()
            end = imgui.ImVec2(imgui.get_item_rect_max().x, end.y)
        imgui.pop_style_var()
        return end

    def _draw_buttons(self, desk: Desk, side: float) -> None:
        imgui.push_style_color(BUTTON_COLOUR, 0)
        imgui.push_style_var_y(imgui.StyleVar_.item_spacing.value, 0.0)
        imgui.push_style_var_x(imgui.StyleVar_.frame_padding.value, 0.0)
        for it in TOOLS:
            _button(desk, TOOL_COMMANDS[it.name], it.icon, it.meaning, side, it.name == self._name)
        _button(desk, DELETE, icons.ICON_FA_TRASH_CAN, "Undo brings it back.", side, False)
        imgui.pop_style_var(2)
        imgui.pop_style_color()


def _begin_card(
    name: str, place: imgui.ImVec2, width: float, padding: float, colour: imgui.ImVec4
) -> bool:
    imgui.set_cursor_screen_pos(place)
    imgui.push_style_color(imgui.Col_.child_bg.value, colour)
    imgui.push_style_var(imgui.StyleVar_.window_padding.value, imgui.ImVec2(padding, padding))
    is_seen = imgui.begin_child(name, imgui.ImVec2(width, 0.0), _FITTED)
    imgui.pop_style_var()
    imgui.pop_style_color()
    return is_seen


def _button(desk: Desk, command: Command, icon: str, meaning: str, side: float, lit: bool) -> None:
    imgui.begin_disabled(not command.applies(desk))
    imgui.push_style_color(TEXT_COLOUR, opaque(ACCENT if lit else TEXT))
    if imgui.button(icon, imgui.ImVec2(side, side)):
        command.run(desk)
    imgui.pop_style_color()
    imgui.end_disabled()
    if imgui.is_item_hovered(_EVEN_DISABLED):
        key = desk.controls.bindings.key_name(command)
        explain(f"{command.label}{f' ({key})' if key else ''}. {meaning}")
    desk.mark(command.label)
