"""Pause, play and scrub."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.ui.desk import Desk
from sandbox.ui.widgets import explain


def timeline_panel(desk: Desk) -> None:
    """Show the steps that can be seen: all of a recording, or the recent past of a live run."""
    source, step, rate = desk.source, desk.frame.step, desk.source.document.rate
    icon = icons.ICON_FA_PLAY if source.paused else icons.ICON_FA_PAUSE
    if imgui.button(f"{icon}###pause", imgui.ImVec2(2.4 * imgui.get_font_size(), 0)):
        source.toggle_pause()
    explain("Pause or play (P)")
    desk.mark("pause")
    imgui.same_line()
    imgui.set_next_item_width(-1)
    steps = source.steps
    caption = f"{step / rate:.2f} s of {steps[-1] / rate:.2f} s,  step %d"
    moved, step = imgui.slider_int("##time", step, steps[0], steps[-1], caption)
    desk.mark("timeline")
    if moved:
        source.seek(step)
