"""An editor for a nonlinear response: a curve against speed for each level of the command."""

from collections.abc import Sequence
from typing import TypeAlias

from imgui_bundle import imgui

from sandbox.render.palette import SKY_BLUE
from sandbox.ui.charts import Axis, Point, draw_line
from sandbox.ui.curve_editor import CurveEditor, most_points
from sandbox.ui.desk import Desk
from sandbox.ui.gui import MUTED
from sandbox.ui.widgets import choice_row, explain, note
from sim.vehicle.parameters.drive import Response
from sim.vehicle.stages.controls import nonlinear_response as response_at

Rows: TypeAlias = Sequence[tuple[float, float, float]]

_TOP_SPEED = 50.0  # m/s; the least that is shown.
_LINEAR: Rows = ((0.0, 0.0, 0.0), (1.0, 0.0, 1.0), (1.0, 20.0, 1.0), (1.0, 40.0, 1.0))
_MOST_ROWS = most_points(Response, "nonlinear")


class ResponseGraph:
    """An empty table is shown as the rows that do the same, so that there are points to drag."""

    def __init__(self, name: str, field: str) -> None:
        self.path, self._name, self._field = f"{field}.nonlinear", name, field
        self._level = 1.0
        self._editor = CurveEditor(name, _MOST_ROWS)

    def draw(self, desk: Desk) -> None:
        """Fill the rest of the panel."""
        assert desk.player
        owner, vehicles = desk.player.id, desk.frame.vehicles
        params = desk.tuner.params(owner)
        rows: Rows = getattr(params, self._field).nonlinear or _LINEAR
        if self._field == "steer" and params.ackermann and params.behaviour == "physx":
            note("In the PhysX behaviour, the wheels of an Ackermann pair ignore this response.")
        curves: dict[float, list[Point]] = {}
        for level, speed, response in rows:
            curves.setdefault(level, []).append((speed, response))
        self._choose_level(desk, rows, list(curves))
        level = self._level if self._level in curves else max(curves)

        car = vehicles[owner - desk.source.cast.vehicles[0].id]
        command = abs(car[self._field if self._field in car.dtype.names else "throttle"])
        live = [((car["speed"], response_at(rows, command, car["speed"])), SKY_BLUE)]
        _, speeds, responses = zip(*rows, strict=True)
        x = Axis("m/s", min(0.0, *speeds), max(_TOP_SPEED, *(1.25 * it for it in speeds)))
        y = Axis("response", min(0.0, *responses), 1.2 * max(1.0, *responses))

        def draw_others() -> None:
            for points in (it for other, it in curves.items() if other != level):
                ends = [(x.low, points[0][1]), *points, (x.high, points[-1][1])]
                xs, ys = zip(*ends, strict=True)
                draw_line(xs, ys, MUTED, 0.7, 0.7)

        refusal = desk.tuner.refusals(owner).get(self.path, "")
        if edited := self._editor.draw(desk, curves[level], x, y, live, draw_others, refusal):
            new = [(level, round(speed, 9), round(it, 9)) for speed, it in edited]
            kept = [row for row in rows if row[0] != level]
            desk.tuner.change(owner, self.path, sorted(kept + new))

    def _choose_level(self, desk: Desk, rows: Rows, levels: list[float]) -> None:
        assert desk.player
        note("At a command of")
        labels = {repr(it): f"{it:.3g}" for it in levels}
        chosen = repr(self._level if self._level in levels else levels[-1])
        self._level = level = float(choice_row(desk, f"{self._name}.level", labels, chosen))
        index = levels.index(level)

        imgui.begin_disabled(not index)
        if imgui.button("Add a level"):
            self._level = middle = (level + levels[index - 1]) / 2
            speeds = {speed for at, speed, _ in rows if at in (level, levels[index - 1])}
            new = [(middle, it, response_at(rows, middle, it)) for it in speeds]
            desk.tuner.change(desk.player.id, self.path, sorted([*rows, *new]))
        explain("Halfway to the level below. Between levels, the response is linear.")
        desk.mark(f"{self._name}.add")
        imgui.end_disabled()
        imgui.same_line()
        imgui.begin_disabled(len(levels) < 2)
        if imgui.button("Remove this level"):
            desk.tuner.change(desk.player.id, self.path, [it for it in rows if it[0] != level])
        desk.mark(f"{self._name}.remove")
        imgui.end_disabled()
