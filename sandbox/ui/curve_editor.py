"""A graph whose points can be dragged, added and removed, with live operating points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.render.arrays import Rgb
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, opaque

Point = tuple[float, float]
HINT = "Drag a point. Double-click to add one, and right-click one to remove it."
_LEAST_GAP = 0.01  # Between neighbours, as a share of the x axis.
_PLOT_FLAGS = implot.Flags_.canvas_only.value
_AXIS_FLAGS = implot.AxisFlags_.no_highlight.value


class Axis(NamedTuple):
    """What an axis is called, and the range that it shows and that points may take."""

    label: str
    low: float
    high: float

    def clamp(self, value: float) -> float:
        """Return the nearest value on the axis."""
        return min(max(value, self.low), self.high)


class CurveEditor:
    """Its points are in the units of its axes."""

    def __init__(self, name: str, most_points: int, shaded: bool = False) -> None:
        self._name, self._most_points, self._shaded = name, most_points, shaded
        self._dragged_y: Axis | None = None  # An axis must not rescale under a drag.

    def draw(
        self,
        desk: Desk,
        points: Sequence[Point],
        x: Axis,
        y: Axis,
        live: Sequence[tuple[Point, Rgb]],
    ) -> list[Point] | None:
        """Return the new points if the user has just changed them."""
        if not implot.begin_plot(f"##{self._name}", imgui.ImVec2(-1, -1), _PLOT_FLAGS):
            return None
        y = self._dragged_y or y
        margin = 0.035 * (x.high - x.low)
        implot.setup_axes(x.label, y.label, _AXIS_FLAGS, _AXIS_FLAGS)
        implot.setup_axes_limits(
            x.low - margin, x.high + margin, y.low, y.high, imgui.Cond_.always.value
        )
        self._plot(points, x)
        edited = list(points)
        for (at, value), colour in live:
            size = 0.3 * imgui.get_font_size()
            implot.plot_inf_lines(
                "##at", np.array([at]), spec=implot.Spec(line_color=opaque(colour, 0.35))
            )
            marker = implot.Spec(
                marker=implot.Marker_.diamond.value,
                marker_size=1.3 * size,
                marker_fill_color=opaque(colour),
                marker_line_color=opaque(colour),
            )
            implot.plot_scatter("##live", np.array([at]), np.array([value]), spec=marker)
        if desk.source.editable:
            self._edit(desk, edited, x, y)
        implot.end_plot()
        return edited if edited != list(points) else None

    def _plot(self, points: Sequence[Point], x: Axis) -> None:
        """Draw the curve, which is level beyond its ends."""
        ends = [
            (min(x.low, points[0][0]), points[0][1]),
            *points,
            (max(x.high, points[-1][0]), points[-1][1]),
        ]
        xs, ys = np.array(ends).T.copy()
        if self._shaded:
            implot.plot_shaded(
                "##area", xs, ys, spec=implot.Spec(fill_color=opaque(ACCENT), fill_alpha=0.4)
            )
        weight = imgui.get_font_size() / 7.5
        implot.plot_line(
            "##curve", xs, ys, spec=implot.Spec(line_color=opaque(ACCENT), line_weight=weight)
        )

    def _edit(self, desk: Desk, points: list[Point], x: Axis, y: Axis) -> None:
        gap, pointed_at, self._dragged_y = _LEAST_GAP * (x.high - x.low), None, None
        for i, point in enumerate(points):
            moved, new_x, new_y, _, hovered, held = implot.drag_point(
                i,
                *point,
                opaque(ACCENT),
                0.33 * imgui.get_font_size(),
                out_hovered=False,
                out_held=False,
            )
            if moved:
                low = points[i - 1][0] + gap if i else x.low
                high = points[i + 1][0] - gap if i + 1 < len(points) else x.high
                points[i] = min(max(new_x, low), high) if low <= high else point[0], y.clamp(new_y)
            if hovered or held:
                pointed_at, self._dragged_y = i, y if held else None
                imgui.set_tooltip(f"{points[i][0]:.4g} {x.label}, {points[i][1]:.4g} {y.label}")
            desk.mark(f"{self._name}.{i}", implot.plot_to_pixels(*points[i]))

        if pointed_at is not None:
            if imgui.is_mouse_clicked(1) and len(points) > 1:
                del points[pointed_at]
        elif implot.is_plot_hovered() and imgui.is_mouse_double_clicked(0):
            mouse = implot.get_plot_mouse_pos()
            new = x.clamp(mouse.x), y.clamp(mouse.y)
            if len(points) < self._most_points and all(abs(new[0] - at) >= gap for at, _ in points):
                points[:] = sorted([*points, new])
