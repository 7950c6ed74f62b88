"""Engine speed against road speed in each gear, with the autobox's shift points."""

from functools import partial

from imgui_bundle import imgui, implot

from sandbox.analysis.figures.gearing import by_gear, top_speeds
from sandbox.render.arrays import Rgb
from sandbox.render.palette import GREEN, PURPLE, SKY_BLUE
from sandbox.ui.charts import Axis, Point, begin_chart, draw_line, draw_live
from sandbox.ui.desk import Desk
from sandbox.ui.gui import ACCENT, MUTED, TEXT, opaque
from sandbox.ui.panels.engine import RPM
from sandbox.ui.parameter_tree import ParameterTree
from sandbox.ui.widgets import explain, label_of, note
from sim.vehicle import VehicleParams

_KMH = 3.6  # In one m/s.


class GearingPanel:
    """The end of a gear's line sets its ratio, and a point on it sets a shift."""

    def __init__(self, _: Desk) -> None:
        self._trees = {name: ParameterTree("gearing", name) for name in ("gearbox", "autobox")}
        self._held_x: Axis | None = None  # An axis must not rescale under a drag.

    def __call__(self, desk: Desk) -> None:
        assert desk.player
        owner, tuner = desk.player.id, desk.tuner
        params = tuner.params(owner)
        if params.drive != "engine":
            note("This vehicle drives its wheels directly, and has no gears.")
            return
        for colour, word in ((ACCENT, "Ratio"), (GREEN, "Shift up"), (PURPLE, "Shift down")):
            imgui.text_colored(opaque(colour), f"{word}  ")
            explain("Drag the points of this colour. A thin line shows where a shift lands.")
            imgui.same_line()
        imgui.new_line()
        em, room = imgui.get_font_size(), imgui.get_content_region_avail().y
        self._draw_chart(desk, params, max(room - 19 * em, 0.62 * room, 8 * em))
        imgui.begin_child("rows")
        imgui.push_style_var_y(imgui.StyleVar_.cell_padding.value, desk.gui.scale)
        for name, tree in self._trees.items():
            imgui.separator_text(label_of(name))
            tree.show(getattr(params, name), getattr(desk.player.params, name))
            tree.draw(desk, partial(tuner.change, owner), tuner.refusals(owner))
        imgui.pop_style_var()
        imgui.end_child()

    def _draw_chart(self, desk: Desk, params: VehicleParams, height: float) -> None:
        assert desk.player
        shares = desk.frame.wheels["torque_share"][desk.player.wheels].tolist()
        tops = [_KMH * it for it in top_speeds(params, shares)]
        limit = params.engine.max_speed * RPM / 1000
        x = self._held_x or Axis("km/h", 0.0, 1.1 * max(tops))
        if not begin_chart("gearing", x, Axis("1000 rpm", 0.0, 1.16 * limit), height):
            return
        self._held_x = x if imgui.is_mouse_down(0) else None
        car = desk.car
        for i, top in enumerate(tops):
            draw_line((0.0, top), (0.0, limit), TEXT if i + 1 == car["gear"] else MUTED, 0.9, 0.8)
            implot.plot_text(str(i + 1), top, limit, imgui.ImVec2(0, -0.9 * imgui.get_font_size()))
            if moved := _handle(desk, f"gearing.ratio.{i}", (top, limit), ACCENT):
                ratios = list(params.gearbox.forward)
                ratios[i] = float(f"{ratios[i] * top / max(moved[0], 0.01 * x.high):.4g}")
                desk.tuner.change(desk.player.id, "gearbox.forward", ratios)
        self._draw_shifts(desk, params, "up", tops, limit)
        self._draw_shifts(desk, params, "down", tops, limit)
        draw_live([((_KMH * abs(car["speed"]), car["engine_speed"] * RPM / 1000), SKY_BLUE)])
        implot.end_plot()

    def _draw_shifts(
        self, desk: Desk, params: VehicleParams, way: str, tops: list[float], limit: float
    ) -> None:
        assert desk.player
        given, (by, colour) = (
            getattr(params.autobox, way),
            {"up": (1, GREEN), "down": (-1, PURPLE)}[way],
        )
        shares = by_gear(given, len(tops))
        for i, share in enumerate(shares):
            if not 0 <= i + by < len(tops):
                continue
            speed = share * tops[i]
            draw_line(
                (speed, speed), (share * limit, limit * speed / tops[i + by]), colour, 0.8, 0.6
            )
            if moved := _handle(desk, f"gearing.{way}.{i}", (speed, share * limit), colour):
                new = round(min(max(moved[1] / limit, 0.0), 1.0), 3)
                desk.tuner.change(
                    desk.player.id, f"autobox.{way}", [*shares[:i], new, *shares[i + 1 :]]
                )


def _handle(desk: Desk, name: str, point: Point, colour: Rgb) -> Point | None:
    """Draw a point, and return where the user has just dragged it."""
    flags = implot.DragToolFlags_.delayed.value  # It stays on its line, wherever the mouse is.
    imgui.push_id(name)
    moved, x, y, _, hovered, _ = implot.drag_point(
        0, *point, opaque(colour), 0.3 * imgui.get_font_size(), flags, out_hovered=False
    )
    imgui.pop_id()
    if hovered:
        imgui.set_tooltip(f"{point[0]:.0f} km/h at {1000 * point[1]:.0f} rpm")
    desk.mark(name, implot.plot_to_pixels(*point))
    return (x, y) if moved else None
