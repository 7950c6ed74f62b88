"""A graph whose points can be dragged, added and removed, with live operating points."""

from collections.abc import Callable, Sequence

import numpy as np
from imgui_bundle import imgui, implot

from sandbox.render.arrays import Rgb
from sandbox.ui.charts import AXIS_FLAGS, Y1, Y2, Axis, Point, begin_chart, draw_line, draw_live
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, ALWAYS, opaque, packed
from sandbox.ui.widgets import REFUSED
from sim.parameters.declare import Params, declaration_of
from sim.parameters.paths import fields_of

HINT = "Drag a point. Double-click to add one, and right-click one to remove it."
_LEAST_GAP = 0.01  # Between neighbours, as a share of the x axis.
_RIGHT_AXIS = AXIS_FLAGS | implot.AxisFlags_.aux_default.value
_AXIS_TEXT = implot.Col_.axis_text.value
_SHADE = implot.Spec(fill_color=opaque(ACCENT), fill_alpha=0.4)


def most_points(owner: type[Params], field: str) -> int:
    """Return how many points a curve is declared to have room for."""
    return declaration_of(fields_of(owner)[field]).most or 0


class CurveEditor:
    """Its points are in the units of its axes."""

    def __init__(self, name: str, most_points: int, shaded: bool = False) -> None:
        self._name, self._most_points, self._shaded = name, most_points, shaded
        self._held_axes: tuple[Axis, Axis, Axis | None] | None = None  # Still, under a drag.
        self._refusal = ""

    def draw(
        self,
        desk: Desk,
        points: Sequence[Point],
        x: Axis,
        y: Axis,
        live: Sequence[tuple[Point, Rgb]],
        behind: Callable[[], None] = lambda: None,
        refusal: str = "",
        second: tuple[Axis, Rgb] | None = None,
    ) -> list[Point] | None:
        """Return the new points if the user has just changed them.

        ``behind`` draws other lines, on the ``second`` y axis if there is one.
        """
        x, y, right = axes = self._held_axes or (x, y, second and second[0])
        if not begin_chart(self._name, x, y):
            return None
        if right and second:
            implot.push_style_color(_AXIS_TEXT, opaque(second[1]))
            implot.setup_axis(Y2, right.label, _RIGHT_AXIS)
            implot.pop_style_color()
            implot.setup_axis_limits(Y2, right.low, right.high, ALWAYS)
            implot.set_axis(Y2)
        behind()
        implot.set_axis(Y1)
        self._plot(points, x)
        draw_live([((x.clamp(at), value), colour) for (at, value), colour in live])
        edited = list(points)
        held = self._edit(desk, edited, x, y)
        self._held_axes = axes if held else None
        if reason := refusal or self._refusal:
            em, corner = imgui.get_font_size(), implot.get_plot_pos()
            place, wrap = imgui.ImVec2(corner.x + em / 2, corner.y), implot.get_plot_size().x - em
            imgui.get_window_draw_list().add_text(
                imgui.get_font(), em, place, packed(REFUSED), f"Refused: {reason}", wrap
            )
            desk.mark(f"{self._name}:refusal", place)
        implot.end_plot()
        return edited if edited != list(points) else None

    def _plot(self, points: Sequence[Point], x: Axis) -> None:
        """Draw the curve, which is level beyond its ends."""
        ends = [
            (min(x.low, points[0][0]), points[0][1]),
            *points,
            (max(x.high, points[-1][0]), points[-1][1]),
        ]
        xs, ys = (np.array(it, float) for it in zip(*ends, strict=True))
        if self._shaded:
            implot.plot_shaded("##area", xs, ys, spec=_SHADE)
        draw_line(xs, ys, ACCENT)

    def _edit(self, desk: Desk, points: list[Point], x: Axis, y: Axis) -> bool:
        """Change the points in place, and tell whether one is held."""
        gap, pointed_at, any_held = _LEAST_GAP * (x.high - x.low), None, False
        if imgui.is_mouse_clicked(0):
            self._refusal = ""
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
                pointed_at, any_held = i, any_held or bool(held)
                imgui.set_tooltip(f"{points[i][0]:.4g} {x.label}, {points[i][1]:.4g} {y.label}")
            desk.mark(f"{self._name}.{i}", implot.plot_to_pixels(*points[i]))

        if pointed_at is not None:
            if imgui.is_mouse_clicked(1) and len(points) > 1:
                del points[pointed_at]
        elif implot.is_plot_hovered() and imgui.is_mouse_double_clicked(0):
            mouse = implot.get_plot_mouse_pos()
            new = x.clamp(mouse.x), y.clamp(mouse.y)
            if len(points) >= self._most_points:
                self._refusal = f"it has room for {self._most_points} points"
            elif all(abs(new[0] - at) >= gap for at, _ in points):
                points[:] = sorted([*points, new])
        return any_held
