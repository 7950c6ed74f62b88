"""Bookmarks, branches, and saving the past."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.render.palette import GHOST_COLOURS
from sandbox.timeline.live import Live
from sandbox.timeline.past.history import History
from sandbox.ui.desk import Desk
from sandbox.ui.gui import MUTED
from sandbox.ui.time_travel import save_past
from sandbox.ui.widgets import explain, icon_button, named_choice, note

LONGEST_NAME = 200


def history_panel(desk: Desk) -> None:
    """List them. A recording has only bookmarks."""
    source = desk.source
    if isinstance(source, Live):
        _draw_saving(desk, source)
    imgui.separator_text("Bookmarks")
    bookmarks = [it for it in sorted(source.bookmarks.copy().items()) if it[0] in source.steps]
    for step, name in bookmarks:
        imgui.push_id(step)
        _draw_bookmark(desk, step, name)
        imgui.pop_id()
    if not bookmarks:
        note("The timeline's button gives the step on show a name.")
    if isinstance(source, Live):
        imgui.separator_text("Branches")
        for number, branch in reversed(list(enumerate(source.branches))):
            imgui.push_id(f"branch {number}")
            _draw_branch(desk, branch)
            imgui.pop_id()
        if not source.branches:
            note("When you take over in the past, the future that you leave is kept here.")


def _draw_saving(desk: Desk, source: Live) -> None:
    history = source.history
    if imgui.button(f"{icons.ICON_FA_FLOPPY_DISK}  Save it all"):
        save_past(desk)
    desk.mark("history.save")
    imgui.same_line()
    imgui.begin_disabled(not source.stretch)
    if imgui.button("Save the stretch"):
        save_past(desk, only_stretch=True)
    imgui.end_disabled()
    desk.mark("history.save stretch")
    seconds = (len(history.steps) - 1) / source.document.rate
    note(f"{history.name}: {seconds:.0f} s, kept in {history.size / 2**20:.0f} MB")


def _draw_bookmark(desk: Desk, step: int, name: str) -> None:
    source, em = desk.source, imgui.get_font_size()
    if imgui.button(f"{step / source.document.rate:.2f} s", imgui.ImVec2(5 * em, 0.0)):
        source.seek(step)
    desk.mark(f"history.go {step}")
    imgui.same_line()
    imgui.set_next_item_width(-1.6 * em)
    typed = imgui.input_text("##name", name)[1]
    desk.mark(f"history.name {step}")
    if typed != name and typed.strip():
        source.bookmark(step, typed[:LONGEST_NAME])
    imgui.same_line()
    if icon_button(icons.ICON_FA_XMARK, "Take it away"):
        source.bookmark(step, "")
    desk.mark(f"history.remove {step}")


def _draw_branch(desk: Desk, branch: History) -> None:
    what_if, em = desk.what_if, imgui.get_font_size()
    ghost = what_if.ghost_of(branch)
    colour = GHOST_COLOURS[ghost.number] if ghost else MUTED
    if icon_button(icons.ICON_FA_GHOST, "Show it as a ghost, or hide it", colour):
        if ghost:
            what_if.remove(ghost)
        else:
            what_if.show_branch(branch)
    desk.mark(f"history.ghost {branch.name}")
    imgui.same_line()
    text = f"{branch.name}, to {branch.steps[-1] / desk.source.document.rate:.2f} s"
    named_choice(text, False, imgui.get_content_region_avail().x - 4.8 * em)
    imgui.same_line()
    if imgui.button("Go to", imgui.ImVec2(4.2 * em, 0.0)):
        what_if.go_to(branch)
    explain("Go on from its end. What you leave is kept as a branch.")
    desk.mark(f"history.go to {branch.name}")
