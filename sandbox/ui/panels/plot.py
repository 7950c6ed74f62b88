"""A live plot of any channel over the last seconds."""

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.render.palette import SKY_BLUE
from sandbox.timeline.series import Series
from sandbox.timeline.traces import SECONDS
from sandbox.ui.desk import Desk
from sandbox.ui.gui import opaque
from sandbox.ui.wheel_names import wheel_colour, wheel_names
from sandbox.ui.widgets import explain, label_of

_PLOT_FLAGS = (
    implot.Flags_.no_mouse_text.value
    | implot.Flags_.no_menus.value
    | implot.Flags_.no_box_select.value
)
MOST_IN_LEGEND = 6
_LEAST_RANGE = {"N": 100.0, "N m": 10.0, "m": 1e-3, "rad": 0.01}  # Keeps noise from filling a plot.


def _title_of(series: Series) -> str:
    owner = "wheel" if series.owner.startswith("wheel") else series.owner.partition(".")[2]
    title = label_of(f"{owner} {series.name}".strip()).replace("#", "\N{MUSIC SHARP SIGN}")
    return f"{title} ({series.unit})" if series.unit else title


class PlotPanel:
    """A wheel's channel is plotted for all the wheels at once."""

    def __init__(self, desk: Desk, channel: str) -> None:
        self._list_choices(desk)
        self._name = channel
        self._title = next(_title_of(it) for it in desk.traces.series if it.name == channel)

    def _list_choices(self, desk: Desk) -> None:
        self._traces = desk.traces
        self._choices: dict[str, list[int]] = {}
        for index, series in enumerate(desk.traces.series):
            self._choices.setdefault(_title_of(series), []).append(index)

    def __call__(self, desk: Desk) -> None:
        if desk.traces is not self._traces:  # Another vehicle may have more wheels.
            self._list_choices(desk)
        imgui.set_next_item_width(-1)
        if imgui.begin_combo("##channel", self._title, imgui.ComboFlags_.height_large.value):
            for title, indices in self._choices.items():
                if imgui.selectable(title, title == self._title)[0]:
                    self._title = title
                explain(desk.traces.series[indices[0]].meaning)
                desk.mark(f"plot.{self._name}={title}")
            imgui.end_combo()
        else:
            desk.mark(f"plot.{self._name}")
        if implot.begin_plot("##plot", imgui.ImVec2(-1, -1), _PLOT_FLAGS):
            self._plot(desk, self._choices[self._title])
            implot.end_plot()

    def _plot(self, desk: Desk, indices: list[int]) -> None:
        traces, always = desk.traces, imgui.Cond_.always.value
        lines = [traces.values(index) for index in indices]
        shown = np.concatenate(lines)
        shown = shown[np.isfinite(shown)]
        low, high = (shown.min(), shown.max()) if len(shown) else (0.0, 0.0)
        spread = max(
            high - low, _LEAST_RANGE.get(traces.series[indices[0]].unit, 0.1), 0.02 * abs(high)
        )
        of_wheels = traces.series[indices[0]].owner.startswith("wheel")
        names = wheel_names(desk.params) if of_wheels else []
        # Past a few wheels a legend has no room for them all, so an axle's share a line in it.
        axles = desk.params.axles if len(names) > MOST_IN_LEGEND else ()
        entries = {wheel: (str(i + 1), i) for i, axle in enumerate(axles) for wheel in axle}
        headroom = 0.45 if len(lines) > 1 else 0.1  # For the legend.
        end = max(desk.frame.step / desk.source.document.rate, SECONDS)
        implot.setup_axis_format(implot.ImAxis_.x1.value, "%g s")
        implot.setup_axes_limits(
            end - SECONDS, end + 0.3, low - 0.1 * spread, low + (1 + headroom) * spread, always
        )
        implot.setup_legend(implot.Location_.north_west.value, implot.LegendFlags_.horizontal.value)
        for i, values in enumerate(lines):
            name, entry = entries.get(i, ("" if axles or not names else names[i], i))
            colour = wheel_colour(entry) if names else SKY_BLUE
            spec = implot.Spec(line_color=opaque(colour), line_weight=imgui.get_font_size() / 9)
            implot.plot_line(f"{name}##{entry}", traces.times, values, spec=spec)
