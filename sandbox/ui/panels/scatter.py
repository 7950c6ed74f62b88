"""One channel against another over the plots' window: the g-g diagram, and force against slip."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np
from imgui_bundle import imgui, implot
from msgspec.structs import replace

from sandbox.render.arrays import Rgb
from sandbox.render.palette import SKY_BLUE, WHITE
from sandbox.timeline.wheel_modes import Floats
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, TEXT, opaque
from sandbox.ui.panels.plot import wheel_entries
from sandbox.ui.time_axis import PLOT_FLAGS, mark_plot, zoom
from sandbox.ui.wheel_names import wheel_colour
from sandbox.ui.widgets import explain
from sim.parameters.declare import Params

G = 9.80665
_RING = 0.5  # g
_MOST_RINGS = 10
_IN_VIEW = 98  # Percent of the samples. A knock would otherwise shrink the driving to a dot.
_LEAST_LOAD = 1.0  # N
_PICKING = 1.0  # Font heights.
_CIRCLE = np.linspace(0.0, 2.0 * np.pi, 65)


class Cloud(NamedTuple):
    """A point for each sample of the traces, and one for the frame on show."""

    label: str
    colour: Rgb
    xs: Floats
    ys: Floats
    now: tuple[float, float]


def _reach(values: Floats, least: float) -> float:
    return max(float(np.abs(values[np.isfinite(values)]).max(initial=0.0)), least)


def _draw_clouds(desk: Desk, name: str, clouds: Sequence[Cloud]) -> None:
    """Plot them, and seek to the sample that is clicked."""
    em = imgui.get_font_size()
    for it in clouds:
        colour = opaque(it.colour)
        dots = implot.Spec(marker_size=em / 10, marker_fill_color=colour, marker_line_color=colour)
        implot.plot_scatter(it.label, it.xs, it.ys, spec=dots)
    for it in clouds:
        diamond = implot.Spec(
            marker=implot.Marker_.diamond.value,
            marker_size=em / 2.6,
            marker_fill_color=opaque(it.colour if len(clouds) > 1 else ACCENT),
            marker_line_color=opaque(WHITE),
        )
        implot.plot_scatter("##now", np.array(it.now[:1]), np.array(it.now[1:]), spec=diamond)
        desk.mark(f"{name}.now", implot.plot_to_pixels(*it.now))
    mark_plot(desk, f"{name}.area")
    zoom(desk)
    if implot.is_plot_hovered() and imgui.is_mouse_clicked(0) and len(desk.traces.steps):
        mouse, origin, unit = (
            implot.get_plot_mouse_pos(),
            implot.plot_to_pixels(0.0, 0.0),
            implot.plot_to_pixels(1.0, 1.0),
        )
        across = (np.array([it.xs for it in clouds]) - mouse.x) * (unit.x - origin.x)
        down = (np.array([it.ys for it in clouds]) - mouse.y) * (unit.y - origin.y)
        distances = np.nan_to_num(np.hypot(across, down), nan=np.inf).min(axis=0)
        if distances.min() < _PICKING * em:
            desk.source.seek(int(desk.traces.steps[distances.argmin()]))


class GgPanel:
    """Acceleration as the driver would point to it: forward is up, and left is left."""

    def __init__(self, desk: Desk) -> None:
        self._aspect = 1.0  # Of the plot's area in the last picture, which keeps the rings round.

    def __call__(self, desk: Desk) -> None:
        assert desk.player
        traces, cars = desk.traces, desk.frame.vehicles
        car = cars[cars["id"] == desk.player.id][0]
        xs = traces.of_vehicle("lateral_acceleration") / -G
        ys = traces.of_vehicle("longitudinal_acceleration") / G
        now = car["lateral_acceleration"] / -G, car["longitudinal_acceleration"] / G
        usual = np.nanpercentile(np.r_[0.0, np.hypot(xs, ys)], _IN_VIEW, keepdims=True)
        rings = min(int(np.ceil(_reach(usual, 1.0) / _RING)), _MOST_RINGS)
        if not implot.begin_plot("##gg", imgui.ImVec2(-1, -1), PLOT_FLAGS):
            return
        reach = 1.08 * rings * _RING
        wide, high = reach * max(self._aspect, 1.0), reach / min(self._aspect, 1.0)
        plain = implot.AxisFlags_.no_grid_lines.value
        implot.setup_axes("Left, right (g)", "Braking, driving (g)", plain, plain)
        implot.setup_axes_limits(-wide, wide, -high, high, imgui.Cond_.always.value)
        faint = implot.Spec(line_color=opaque(TEXT, 0.2))
        for radius in _RING * np.arange(1, rings + 1):
            implot.plot_line(
                "##ring", radius * np.cos(_CIRCLE), radius * np.sin(_CIRCLE), spec=faint
            )
        implot.plot_line("##ring", np.array([-wide, wide]), np.zeros(2), spec=faint)
        implot.plot_line("##ring", np.zeros(2), np.array([-high, high]), spec=faint)
        _draw_clouds(desk, "gg", [Cloud("##samples", SKY_BLUE, xs, ys, now)])
        size = implot.get_plot_size()
        self._aspect = max(size.x, 1.0) / max(size.y, 1.0)
        implot.end_plot()


class SlipView(Params, frozen=True):
    """What the tire slip panel shows, as it is kept."""

    direction: Literal["lateral", "longitudinal"] = "lateral"
    per_load: bool = False


def slip_points(channel: Callable[[str], Floats], view: SlipView) -> tuple[Floats, Floats]:
    """Return slips and forces. A tire that bears no load has neither."""
    if view.direction == "lateral":
        slips = np.degrees(channel("slip_angle"))
    else:
        slips = 100.0 * channel("longitudinal_slip")
    forces, load = channel(f"{view.direction}_force"), channel("load")
    if view.per_load:
        forces = forces / np.maximum(load, _LEAST_LOAD)
    bearing = (channel("on_ground") != 0.0) & (load >= _LEAST_LOAD)
    return np.where(bearing, slips, np.nan), np.where(bearing, forces, np.nan)


def slip_panel(desk: Desk) -> None:
    """Show each tire's force against its slip."""
    assert desk.player
    view = _choose_view(desk)
    xs, ys = slip_points(desk.traces.of_wheels, view)
    wheels = desk.frame.wheels[desk.player.wheels]
    now = np.transpose(slip_points(lambda name: wheels[name], view)).tolist()
    if not implot.begin_plot("##slip", imgui.ImVec2(-1, -1), PLOT_FLAGS):
        return
    implot.setup_axes(
        "Slip angle (\N{DEGREE SIGN})" if view.direction == "lateral" else "Slip (%)",
        "Force over load" if view.per_load else "Force (N)",
    )
    wide, high = 1.1 * _reach(xs, 1.0), 1.1 * _reach(ys, 0.1 if view.per_load else 100.0)
    implot.setup_axes_limits(-wide, wide, -high, 1.2 * high, imgui.Cond_.always.value)
    implot.setup_legend(implot.Location_.north.value, implot.LegendFlags_.horizontal.value)
    clouds = [
        Cloud(f"{name}##{entry}", wheel_colour(entry), xs[i], ys[i], (now[i][0], now[i][1]))
        for i, (name, entry) in enumerate(wheel_entries(desk))
    ]
    _draw_clouds(desk, "slip", clouds)
    implot.end_plot()


def _choose_view(desk: Desk) -> SlipView:
    view = desk.preferences.get("tire_slip", SlipView)
    for direction in ("lateral", "longitudinal"):
        if imgui.radio_button(direction.capitalize(), view.direction == direction):
            view = replace(view, direction=direction)
        desk.mark(f"slip.direction={direction}")
        imgui.same_line()
    view = replace(view, per_load=imgui.checkbox("Over load", view.per_load)[1])
    explain("Divide each force by its wheel's load, which leaves the friction in use.")
    desk.mark("slip.per_load")
    desk.preferences.set("tire_slip", view)
    return view
