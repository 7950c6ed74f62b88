"""An editor for each curve that a wheel has, with every wheel's place on it."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from sandbox.ui.charts import Axis, Point
from sandbox.ui.curve_editor import CurveEditor
from sandbox.ui.desk import Desk
from sandbox.ui.wheel_names import wheel_colour
from sandbox.ui.wheel_scope import sign_of, tune_wheels
from sandbox.ui.widgets import choice_row
from sim import Vec3
from sim.maths.scalar import curve_at, path_at
from sim.maths.vector import dot
from sim.vehicle import VehicleParams, WheelParams
from sim.vehicle.frames import left_of
from sim.vehicle.parameters.wheel import MAX_CURVE_POINTS

_TRAVEL = Axis("% of travel", 0.0, 100.0)
_HANDLES = (0.0, 0.5, 1.0)  # For a curve that is a constant.


class WheelGraph:
    """Shows the curve at a path of the first of some wheels, and edits it on them all."""

    def __init__(self, name: str, path: str) -> None:
        self.path, self._name = path, name
        self._curve_of = attrgetter(path)
        self._editor = CurveEditor(name, MAX_CURVE_POINTS)

    def draw(self, desk: Desk, wheels: Sequence[int]) -> None:
        """Fill the rest of the panel."""
        assert desk.player
        params, readings = desk.tuner.params(desk.player.id), desk.frame.wheels[desk.player.wheels]
        curve = self._curve_of(params.wheels[wheels[0]])
        points = self._points(params, wheels[0], curve)
        live = [(self._place(params, i, readings[i]), wheel_colour(i)) for i in wheels]
        refusal = desk.tuner.refusals(desk.player.id).get(f"wheels.{self.path}", "")
        if edited := self._editor.draw(desk, points, *self._axes(points), live, refusal=refusal):
            rows = self._rows(params, wheels[0], curve, edited)
            tune_wheels(desk, wheels, self.path, [[round(it, 9) for it in row] for row in rows])

    def _points(self, params: VehicleParams, wheel: int, curve: Any) -> list[Point]:
        """Return a curve in the units of the axes."""
        return list(curve)

    def _rows(
        self, params: VehicleParams, wheel: int, curve: Any, points: list[Point]
    ) -> Sequence[Sequence[float]]:
        """Return edited points as the parameter holds them."""
        return points

    def _axes(self, points: list[Point]) -> tuple[Axis, Axis]:
        raise NotImplementedError

    def _place(self, params: VehicleParams, wheel: int, reading: Any) -> Point:
        """Return where a wheel is now."""
        raise NotImplementedError


def _travel_used(wheel: WheelParams, reading: Any) -> float:
    return float(reading["jounce"] / wheel.suspension.travel)


class AngleGraph(WheelGraph):
    """Toe or camber. Angles are shown as for a right wheel."""

    def __init__(self, name: str, field: str) -> None:
        super().__init__(name, f"suspension.{field}")
        self._field = field
        self._label, self._least = ("° toe-in", 1.0) if field == "toe" else ("° camber", 4.0)

    def _points(self, params: VehicleParams, wheel: int, curve: Any) -> list[Point]:
        if len(curve) < 2:
            curve = [(at, curve_at(curve, at)) for at in _HANDLES]
        return [(100.0 * at, math.degrees(it * sign_of(params, wheel))) for at, it in curve]

    def _rows(
        self, params: VehicleParams, wheel: int, curve: Any, points: list[Point]
    ) -> Sequence[Sequence[float]]:
        return [(at / 100.0, math.radians(it) * sign_of(params, wheel)) for at, it in points]

    def _axes(self, points: list[Point]) -> tuple[Axis, Axis]:
        reach = max(self._least, *(1.25 * abs(angle) for _, angle in points))
        return _TRAVEL, Axis(self._label, -reach, reach)

    def _place(self, params: VehicleParams, wheel: int, reading: Any) -> Point:
        angle = math.degrees(reading[self._field] * sign_of(params, wheel))
        return 100.0 * _travel_used(params.wheels[wheel], reading), angle


class PointGraph(WheelGraph):
    """Where a force acts, along one direction at a time."""

    _WAYS = ("up", "forward", "outward")

    def __init__(self, name: str, field: str) -> None:
        super().__init__(name, f"suspension.{field}")
        self._way = self._WAYS[0]

    def draw(self, desk: Desk, wheels: Sequence[int]) -> None:
        labels = {way: way.capitalize() for way in self._WAYS}
        self._way = choice_row(desk, f"{self._name}.way", labels, self._way)
        super().draw(desk, wheels)

    def _direction(self, params: VehicleParams, wheel: int) -> Vec3:
        if self._way == "outward":
            return left_of(params.chassis) * -sign_of(params, wheel)
        return Vec3(*getattr(params.chassis, self._way))

    def _points(self, params: VehicleParams, wheel: int, curve: Any) -> list[Point]:
        places = [row[0] for row in curve] if len(curve) > 1 else _HANDLES
        direction = self._direction(params, wheel)
        return [(100.0 * at, dot(path_at(curve, at), direction)) for at in places]

    def _rows(
        self, params: VehicleParams, wheel: int, curve: Any, points: list[Point]
    ) -> Sequence[Sequence[float]]:
        """Keep the other two directions: a dragged point's own, or the curve's at a new one."""
        direction, before = self._direction(params, wheel), self._points(params, wheel, curve)
        rows = []
        for (at, value), (was_at, _) in zip(
            points, before if len(before) == len(points) else points, strict=True
        ):
            old = path_at(curve, was_at / 100.0)
            rows.append((at / 100.0, *(old + direction * (value - dot(old, direction)))))
        return rows

    def _axes(self, points: list[Point]) -> tuple[Axis, Axis]:
        values = [value for _, value in points]
        return _TRAVEL, Axis(f"m {self._way}", min(values) - 0.2, max(values) + 0.2)

    def _place(self, params: VehicleParams, wheel: int, reading: Any) -> Point:
        used = _travel_used(params.wheels[wheel], reading)
        point = path_at(self._curve_of(params.wheels[wheel]), used)
        return 100.0 * used, dot(point, self._direction(params, wheel))


class FrictionGraph(WheelGraph):
    """The factor on the road's friction, against lengthwise slip."""

    def _axes(self, points: list[Point]) -> tuple[Axis, Axis]:
        highest = max(1.0, *(value for _, value in points))
        x = Axis("slip", min(0.0, points[0][0]), max(1.0, points[-1][0]))
        return x, Axis("times the road's friction", 0.0, 1.4 * highest)

    def _place(self, params: VehicleParams, wheel: int, reading: Any) -> Point:
        slip = abs(reading["longitudinal_slip"])
        return slip, curve_at(self._curve_of(params.wheels[wheel]), slip)


class LoadGraph(WheelGraph):
    """The load that counts, against the true one."""

    def _axes(self, points: list[Point]) -> tuple[Axis, Axis]:
        highest = max(3.0, *(value for _, value in points))
        x = Axis("rest loads", min(0.0, points[0][0]), max(4.0, 1.25 * points[-1][0]))
        return x, Axis("rest loads that count", 0.0, 1.25 * highest)

    def _place(self, params: VehicleParams, wheel: int, reading: Any) -> Point:
        load = reading["load"] / params.wheels[wheel].tire.rest_load
        return load, curve_at(self._curve_of(params.wheels[wheel]), load)
