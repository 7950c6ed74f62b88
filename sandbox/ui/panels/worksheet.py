"""Plots stacked on one time axis, and the wheels' modes on their own."""

import itertools

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui, implot

from sandbox.ui.desk import Desk
from sandbox.ui.mode_strips import draw_mode_strips
from sandbox.ui.panels.plot import WHEEL_MODES, Plot
from sandbox.ui.time_axis import PLOT_FLAGS, WIDTHS, TimeAxis, keep, kept
from sandbox.ui.widgets import explain

MOST_PLOTS = 8
_FIRST = ("speed", "lateral_acceleration", "jounce", WHEEL_MODES)
_FIRST_WITHOUT_VEHICLE = ("fastest_actor", "contact_points", "awake_actors")


class WorksheetPanel:
    """A kept plot whose channel this scene lacks is left out."""

    def __init__(self, desk: Desk) -> None:
        self._names = (f"row{number}" for number in itertools.count())
        probe = Plot("", "")
        titles = [it for it in kept(desk).worksheet[:MOST_PLOTS] if probe.offers(desk, it)]
        first = _FIRST if desk.player else _FIRST_WITHOUT_VEHICLE
        self.plots = [Plot(next(self._names), title) for title in titles or first]

    def __call__(self, desk: Desk) -> None:
        changed, aligned = self._draw_tools(desk), implot.begin_aligned_plots("worksheet")
        try:
            changed |= self._draw_plots(desk)
        finally:  # Left open by a failure, it would fail every later try.
            if aligned:
                implot.end_aligned_plots()
        if changed:
            keep(desk, worksheet=tuple(plot.title for plot in self.plots))

    def _draw_plots(self, desk: Desk) -> bool:
        changed, em = False, imgui.get_font_size()
        spacing, times = imgui.get_style().item_spacing, 1.3 * em
        room = (imgui.get_content_region_avail().y - times) / len(self.plots)
        height = max(room - imgui.get_frame_height_with_spacing() - spacing.y, 4 * em)
        for row, plot in enumerate(shown := list(self.plots)):
            imgui.push_id(row)
            changed |= plot.choose(desk, -(2 * em + spacing.x))
            imgui.same_line()
            imgui.begin_disabled(len(shown) == 1)
            if imgui.button(icons.ICON_FA_XMARK, imgui.ImVec2(2 * em, 0)):
                self.plots.remove(plot)
                changed = True
            imgui.end_disabled()
            explain("Remove this plot")
            desk.mark(f"worksheet.remove{row}")
            last = plot is shown[-1]
            plot.draw(desk, height + times * last, last)
            imgui.pop_id()
        return changed

    def _draw_tools(self, desk: Desk) -> bool:
        imgui.begin_disabled(len(self.plots) == MOST_PLOTS)
        if added := imgui.button(f"{icons.ICON_FA_PLUS}  Add a plot"):
            self.plots.append(Plot(next(self._names), self.plots[0].title))
        imgui.end_disabled()
        desk.mark("worksheet.add")
        for seconds in WIDTHS:
            imgui.same_line()
            if imgui.radio_button(f"{seconds:g} s", seconds == kept(desk).seconds):
                keep(desk, seconds=seconds)
            desk.mark(f"worksheet.seconds={seconds:g}")
        return added


class WheelModesPanel:
    """A strip for each wheel."""

    def __init__(self, desk: Desk) -> None:
        self._axis = TimeAxis("modes.area")

    def __call__(self, desk: Desk) -> None:
        height = imgui.get_content_region_avail().y
        if implot.begin_plot("##modes", imgui.ImVec2(-1, -1), PLOT_FLAGS):
            self._axis.set_up(desk, labelled=True)
            draw_mode_strips(desk, height)
            self._axis.finish(desk)
            implot.end_plot()
