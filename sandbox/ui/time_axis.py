"""The time axis that the plots share: its window, its zoom, and the timeline's cursor on it."""

from typing import Annotated

from imgui_bundle import imgui, implot
from msgspec.structs import replace

from sandbox.timeline.traces import SECONDS
from sandbox.ui.charts import X1
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, ALWAYS, packed
from sim.parameters.declare import Params, quantity

PLOT_FLAGS = (
    implot.Flags_.no_mouse_text.value
    | implot.Flags_.no_menus.value
    | implot.Flags_.no_box_select.value
)
WIDTHS = (1.0, 2.0, 5.0, 10.0, 20.0, 60.0)
_UNLABELLED = implot.AxisFlags_.no_tick_labels.value
_MARGIN = 0.03  # Of the width, so that the last label has room.
_SCROLL = 0.1  # Of how far a drag has left the plot, that the window moves in each picture.


class Plots(Params, frozen=True):
    """What the plots show, as it is kept."""

    seconds: Annotated[float, quantity("s", "The width of the window.", 1, 60)] = SECONDS
    channels: tuple[tuple[str, str], ...] = ()  # A plot's name, and the title chosen for it.
    worksheet: tuple[str, ...] = ()


def kept(desk: Desk) -> Plots:
    """Return the user's choices."""
    return desk.preferences.get("plots", Plots)


def keep(desk: Desk, **changes: object) -> None:
    """Change some of them."""
    desk.preferences.set("plots", replace(kept(desk), **changes))


def zoom(desk: Desk) -> None:
    """Let the mouse's wheel over the current plot set the width of the window."""
    seconds, notches = kept(desk).seconds, imgui.get_io().mouse_wheel
    if notches and implot.is_plot_hovered():
        narrower, wider = (
            [it for it in WIDTHS if it < seconds],
            [it for it in WIDTHS if it > seconds],
        )
        seconds = max(narrower, default=seconds) if notches > 0 else min(wider, default=seconds)
        keep(desk, seconds=seconds)
    desk.traces.seconds = seconds


def mark_plot(desk: Desk, name: str) -> None:
    """Note the place of the current plot's area."""
    corner, size = implot.get_plot_pos(), implot.get_plot_size()
    desk.spots[name] = corner.x, corner.y, corner.x + size.x, corner.y + size.y


class TimeAxis:
    """Clicking or dragging in a plot scrubs."""

    def __init__(self, name: str) -> None:
        self._name, self._held = name, False

    def set_up(self, desk: Desk, labelled: bool) -> None:
        """Lay the axis out, before anything is plotted."""
        traces = desk.traces
        implot.setup_axis(X1, None, 0 if labelled else _UNLABELLED)
        implot.setup_axis_format(X1, "%g s")
        end = traces.start + (1 + _MARGIN) * traces.seconds
        implot.setup_axis_limits(X1, traces.start, end, ALWAYS)

    def finish(self, desk: Desk) -> None:
        """Draw the cursor over what is plotted, and follow the mouse."""
        traces, rate = desk.traces, desk.source.document.rate
        mark_plot(desk, self._name)
        zoom(desk)
        if implot.is_plot_hovered() and imgui.is_mouse_clicked(0):
            self._held = True
        elif not imgui.is_mouse_down(0):
            self._held = False
        if self._held:
            time = implot.get_plot_mouse_pos().x
            inside = min(max(time, traces.start), traces.start + traces.seconds)
            desk.source.seek(round((inside + _SCROLL * (time - inside)) * rate))
        if desk.source.paused:
            x = round(implot.plot_to_pixels(desk.frame.step / rate, 0.0).x)
            _, top, _, bottom = desk.spots[self._name]
            implot.push_plot_clip_rect()
            implot.get_plot_draw_list().add_line(
                imgui.ImVec2(x, top), imgui.ImVec2(x, bottom), packed(ACCENT), desk.gui.scale
            )
            implot.pop_plot_clip_rect()
