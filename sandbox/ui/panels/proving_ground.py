"""The proving ground: a column of figures for each measuring, and one manoeuvre's plots."""

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.analysis.plots import Plot
from sandbox.analysis.proving.catalogue import MANOEUVRES, Figure, Manoeuvre
from sandbox.analysis.proving.report import write_report
from sandbox.analysis.proving.sheet import plots_together
from sandbox.render.palette import GHOST_COLOURS, GREY, SKY_BLUE
from sandbox.ui.charts import AXIS_FLAGS, draw_line
from sandbox.ui.desk import Desk
from sandbox.ui.gui import TEXT_COLOUR, opaque
from sandbox.ui.proving import proving_of
from sandbox.ui.widgets import explain, label_of, note, wrapped

_COLOURS = SKY_BLUE, *GHOST_COLOURS
_FITTED = AXIS_FLAGS | implot.AxisFlags_.auto_fit.value
_MOST_POINTS = 1500


class ProvingGroundPanel:
    """Measuring goes on only while this can be seen."""

    def __init__(self, desk: Desk) -> None:
        self.proving = proving_of(desk.files)

    def __call__(self, desk: Desk) -> None:
        proving = self.proving
        proving.advance(desk.files)
        self._draw_buttons(desk)
        if not proving.sheets:
            note("Measure drives ten standard manoeuvres with your vehicle as it is now tuned.")
            return
        height = min(14 * imgui.get_font_size(), 0.45 * imgui.get_content_region_avail().y)
        imgui.begin_child("figures", imgui.ImVec2(0, -height))
        if imgui.begin_table("figures", 1 + len(proving.sheets)):
            self._draw_names()
            for manoeuvre in MANOEUVRES.values():
                self._draw_manoeuvre(desk, manoeuvre)
            imgui.end_table()
        imgui.end_child()
        plots = plots_together(proving.sheets, proving.chosen)
        width = imgui.get_content_region_avail().x / max(len(plots), 1)
        for plot in plots:
            _draw_plot(plot, width)
            imgui.same_line(spacing=0.0)
        imgui.new_line()

    def _draw_buttons(self, desk: Desk) -> None:
        proving, files = self.proving, desk.files
        if proving.waiting:
            if _button(desk, "Stop"):
                proving.stop()
        elif proving.can_go_back(files):
            if _button(desk, "Back to the scene"):
                proving.go_back(files)
        elif not proving.is_watching(files) and _button(desk, "Measure"):
            proving.measure(files)
        if proving.waiting:
            done = 1.0 - len(proving.waiting) / len(MANOEUVRES)
            imgui.progress_bar(done, imgui.ImVec2(-1, 0), MANOEUVRES[proving.waiting[0]].title)
            return
        if sheets := proving.sheets:
            if _button(desk, "Save a report"):
                desk.prompts.path_to_save(
                    "Save a report", "report.html", lambda path: write_report(path, sheets, {})
                )
            if _button(desk, "Clear"):
                proving.sheets = []
        imgui.new_line()

    def _draw_names(self) -> None:
        width = 13 * imgui.get_font_size()
        imgui.table_setup_column("", imgui.TableColumnFlags_.width_fixed.value, width)
        imgui.table_next_column()
        for sheet, colour in zip(self.proving.sheets, _COLOURS, strict=False):
            imgui.table_next_column()
            imgui.push_style_color(TEXT_COLOUR, opaque(colour))
            wrapped(sheet.name)
            imgui.pop_style_color()

    def _draw_manoeuvre(self, desk: Desk, manoeuvre: Manoeuvre) -> None:
        proving = self.proving
        imgui.table_next_column()
        if imgui.selectable(manoeuvre.title, proving.chosen == manoeuvre.name)[0]:
            proving.chosen = manoeuvre.name
        desk.mark(manoeuvre.title)
        explain(manoeuvre.method)
        for i, sheet in enumerate(proving.sheets):
            imgui.table_next_column()
            if outcome := sheet.outcomes.get(manoeuvre.name):
                if imgui.small_button(f"Watch##{manoeuvre.name} {i}"):
                    proving.chosen = manoeuvre.name
                    proving.watch(desk.files, outcome)
                desk.mark(f"watch {manoeuvre.name} {i}")
        for figure in manoeuvre.figures:
            self._draw_figure(figure)

    def _draw_figure(self, figure: Figure) -> None:
        imgui.table_next_column()
        note(f"   {label_of(figure.name)}, {figure.unit}")
        explain(figure.meaning)
        for sheet in self.proving.sheets:
            imgui.table_next_column()
            if outcome := sheet.outcomes.get(figure.manoeuvre):
                if (value := outcome.figures[figure.name]) is not None:
                    imgui.text_unformatted(figure.shown(value))
                if remark := outcome.remarks.get(figure.name):
                    note(remark)


def _button(desk: Desk, label: str) -> bool:
    clicked = imgui.button(label)
    desk.mark(label)
    imgui.same_line()
    return clicked


def _draw_plot(plot: Plot, width: float) -> None:
    flags = implot.Flags_.canvas_only.value | implot.Flags_.equal.value * plot.to_scale
    if implot.begin_plot(f"##{plot.title}", imgui.ImVec2(width, -1), flags):
        implot.setup_axes(plot.x_label, plot.y_label, _FITTED, _FITTED)
        for curve in plot.curves:
            x, y = np.asarray(curve.x), np.asarray(curve.y)
            some = slice(None, None, 1 + len(x) // _MOST_POINTS)
            draw_line(
                x[some], y[some], GREY if curve.faint else _COLOURS[curve.colour or 0], 1.0, 0.8
            )
        implot.end_plot()
