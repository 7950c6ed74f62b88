"""The variants and other ghosts, what the chosen one changes, and how they compare."""

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from sandbox.render.palette import GHOST_COLOURS, SKY_BLUE
from sandbox.timeline.amendment import SCENE
from sandbox.timeline.replay import Replay
from sandbox.timeline.what_if.changes import changes_of, step_rate, timing_for
from sandbox.timeline.what_if.figures import Figure, figures_of
from sandbox.timeline.what_if.ghosts import Ghost, HistoryGhost, RecordingGhost
from sandbox.timeline.what_if.track import Track
from sandbox.timeline.what_if.variant import Variant
from sandbox.ui.desk import Desk
from sandbox.ui.gui import MUTED, TEXT, opaque
from sandbox.ui.time_travel import compare_with_recording
from sandbox.ui.widgets import REFUSED, explain, icon_button, named_choice, note, wrapped

STEP_FACTORS = (0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0)  # Of the scene's rate.
MOST_CHANGES = 8


class WhatIfPanel:
    """The table and the list of changes are worked out only when they would differ."""

    def __init__(self, desk: Desk) -> None:
        self._figures: tuple[list[Track], list[Figure]] = [], []
        self._changes: tuple[object, object, list[str]] = None, None, []

    def __call__(self, desk: Desk) -> None:
        what_if = desk.what_if
        self._draw_tools(desk)
        for ghost in list(what_if.ghosts):
            imgui.push_id(ghost.number)
            _draw_ghost(desk, ghost)
            imgui.pop_id()
        if not what_if.ghosts:
            note(
                "Rewind, and change any number. The same inputs are simulated again with it, and "
                "shown as a ghost. To choose the stretch, drag along the timeline with the right "
                "button."
            )
        if what_if.chosen:
            imgui.separator()
            self._draw_variant(desk, what_if.chosen)
        self._draw_table(desk)

    def _draw_tools(self, desk: Desk) -> None:
        what_if, rate = desk.what_if, desk.source.document.rate
        if imgui.button(f"{icons.ICON_FA_PLUS}  Variant"):
            what_if.begin()
        explain("Simulate the stretch again. Whatever you then tune is tuned in the variant.")
        desk.mark("what if.variant")
        imgui.same_line()
        if imgui.button(f"{icons.ICON_FA_PLUS}  Recording"):
            compare_with_recording(desk)
        explain("Show a recording as a ghost.")
        desk.mark("what if.recording")
        if what_if.ghosts:
            imgui.same_line()
            steps = what_if.steps
            note(
                f"{steps[0] / rate:.2f} to {steps[-1] / rate:.2f} s" if steps else "Mark a stretch"
            )

    def _draw_variant(self, desk: Desk, variant: Variant) -> None:
        if desk.player:
            changed, follows = imgui.checkbox("Follow the line", variant.follows_line)
            explain(
                "Have a driver follow the original's line and speed, where the same steering "
                "would just leave the road."
            )
            desk.mark("what if.follow")
            if changed:
                variant.follow_line(follows)
            imgui.same_line()
        _choose_step(desk)
        before = desk.what_if.track and desk.what_if.track.tuning
        if before and variant.tuning:
            if self._changes[0] is not before or self._changes[1] is not variant.tuning:
                lines = changes_of(desk.source.cast, before, variant.tuning)
                self._changes = before, variant.tuning, lines
            lines = self._changes[2]
            for line in lines[:MOST_CHANGES]:
                wrapped(line)
            if len(lines) > MOST_CHANGES:
                note(f"And {len(lines) - MOST_CHANGES} more.")
            elif not lines:
                note(
                    "It keeps what the stretch begins with."
                    if variant.changes
                    else "No change yet."
                )

    def _draw_table(self, desk: Desk) -> None:
        ghosts = [it for it in desk.what_if.ghosts if it.track and it.shown]
        if not (desk.what_if.track and ghosts):
            return
        tracks = [desk.what_if.track, *(it.track for it in ghosts if it.track)]
        if tracks != self._figures[0]:
            self._figures = tracks, figures_of(tracks)
        flags = imgui.TableFlags_.row_bg.value | imgui.TableFlags_.sizing_fixed_fit.value
        flags |= imgui.TableFlags_.scroll_x.value
        height = (len(self._figures[1]) + 2) * imgui.get_text_line_height_with_spacing()
        if not imgui.begin_table("figures", 1 + len(tracks), flags, imgui.ImVec2(0.0, height)):
            return
        imgui.table_setup_scroll_freeze(1, 0)
        headings = [("", TEXT), ("Original", SKY_BLUE)]
        for name, colour in headings + [(it.name, GHOST_COLOURS[it.number]) for it in ghosts]:
            imgui.table_next_column()
            imgui.push_style_color(imgui.Col_.text.value, opaque(colour))
            imgui.text_unformatted(name.encode(errors="replace").decode())
            imgui.pop_style_color()
        for figure in self._figures[1]:
            _draw_figure(figure)
        imgui.end_table()


def _draw_ghost(desk: Desk, ghost: Ghost) -> None:
    what_if, em = desk.what_if, imgui.get_font_size()
    colour = GHOST_COLOURS[ghost.number]
    if icon_button(icons.ICON_FA_GHOST, "Show or hide it", colour if ghost.shown else MUTED):
        ghost.shown = not ghost.shown
    desk.mark(f"what if.show {ghost.name}")
    imgui.same_line()
    is_chosen, width = ghost is what_if.chosen, imgui.get_content_region_avail().x - 6.2 * em
    name = ghost.name + "  ..." * what_if.is_busy(ghost)
    if named_choice(name, is_chosen, width) and isinstance(ghost, Variant):
        what_if.choose(None if is_chosen else ghost)
    desk.mark(f"what if.choose {ghost.name}")
    imgui.same_line()
    _draw_action(desk, ghost, imgui.ImVec2(4.2 * em, 0.0))
    imgui.same_line()
    if icon_button(icons.ICON_FA_XMARK, "Forget it") and ghost in what_if.ghosts:
        what_if.remove(ghost)
    desk.mark(f"what if.remove {ghost.name}")
    if ghost.problem:
        imgui.push_style_color(imgui.Col_.text.value, opaque(REFUSED))
        wrapped(ghost.problem)
        imgui.pop_style_color()


def _draw_action(desk: Desk, ghost: Ghost, size: imgui.ImVec2) -> None:
    if isinstance(ghost, HistoryGhost):
        imgui.begin_disabled(not desk.what_if.can_adopt(ghost))
        if imgui.button("Adopt", size):
            desk.what_if.adopt(ghost)
        imgui.end_disabled()
        explain("Make it what happened, and go on from its end. The original is kept as a branch.")
        desk.mark(f"what if.adopt {ghost.name}")
    elif isinstance(ghost, RecordingGhost):
        imgui.begin_disabled(not isinstance(desk.source, Replay))
        if imgui.button("Swap", size):
            desk.source.successor = ghost.source.again(desk.source)
        imgui.end_disabled()
        explain("Play it, with this recording as its ghost.")
        desk.mark(f"what if.swap {ghost.name}")


def _choose_step(desk: Desk) -> None:
    rate = desk.source.document.rate
    now = step_rate(desk.tuner.settings.timing, rate)
    imgui.set_next_item_width(min(9 * imgui.get_font_size(), imgui.get_content_region_avail().x))
    if not imgui.begin_combo("##step", f"Step at {now:.4g} Hz"):
        explain("The size of the step. The inputs come at the same times.")
        desk.mark("what if.step")
        return
    for factor in STEP_FACTORS:
        if imgui.selectable(f"{rate * factor:g} Hz", abs(rate * factor - now) < 1e-6)[0]:
            desk.tuner.change(SCENE, "timing", timing_for(rate, factor))
        desk.mark(f"what if.step={rate * factor:g}")
    imgui.end_combo()


def _draw_figure(figure: Figure) -> None:
    imgui.table_next_column()
    imgui.text_disabled(f"{figure.name} ({figure.unit})" if figure.unit else figure.name)
    explain(figure.meaning)
    first = figure.values[0]
    for column, value in enumerate(figure.values):
        imgui.table_next_column()
        if value is None:
            imgui.text_disabled(figure.absent if column else "")
            continue
        imgui.text_unformatted(f"{value:.{figure.decimals}f}")
        if first is not None and (gain := round(value - first, figure.decimals)):
            imgui.same_line()
            imgui.text_disabled(f"{gain:+.{figure.decimals}f}")
