"""The overlays' switches, which are also their legend."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.render.overlays import newtons_per_metre
from sandbox.ui.desk import Desk
from sandbox.ui.gui import opaque
from sandbox.ui.widgets import explain, note


def overlays_panel(desk: Desk) -> None:
    """Show each overlay with the meaning of its colours."""
    for name, meaning, legend, *_ in desk.overlays:
        desk.overlays_on[name] = imgui.checkbox(name, desk.overlays_on[name])[1]
        explain(meaning)
        desk.mark(name)
        for colour, label in legend:
            imgui.text_colored(opaque(colour), icons.ICON_FA_SQUARE)
            imgui.same_line(spacing=0.25 * imgui.get_font_size())
            imgui.text_disabled(label)
            imgui.same_line()
        imgui.new_line()
    if desk.player:
        imgui.spacing()
        note(f"An arrow of 1 m is {newtons_per_metre(desk.player) / 1000:g} kN.")
