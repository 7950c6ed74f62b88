"""Toe or camber against jounce, for one axle at a time."""

import math
from typing import Literal

from imgui_bundle import imgui

from sandbox.ui.curve_editor import HINT, Axis, CurveEditor
from sandbox.ui.desk import Desk
from sandbox.ui.wheel_names import axle_names, side_of, wheel_colour
from sandbox.ui.widgets import explain, note
from sim.vehicle import Tune
from sim.vehicle.parameters.wheel import MAX_CURVE_POINTS

_AXES = {"toe": ("° toe-in", 1.0), "camber": ("° camber", 4.0)}  # With the least range shown.


class CompliancePanel:
    """Angles are shown as for a right wheel, and an edit is mirrored to the left ones."""

    def __init__(self, _: Desk, graph: Literal["toe", "camber"]) -> None:
        self._graph, self._axle = graph, 0
        self._editor = CurveEditor(graph, MAX_CURVE_POINTS)

    def __call__(self, desk: Desk) -> None:
        assert desk.player
        params, names = desk.params, axle_names(desk.params)
        if not (axles := [axle for axle, wheels in enumerate(params.axles) if wheels]):
            note("No wheel is on an axle.")
            return
        self._axle = self._axle if self._axle in axles else axles[0]
        right_edge = imgui.get_cursor_screen_pos().x + imgui.get_content_region_avail().x
        for axle in axles:
            name = names[axle]
            width = imgui.get_frame_height() + imgui.calc_text_size(f"{name} ").x
            if axle != axles[0] and imgui.get_cursor_screen_pos().x + width > right_edge:
                imgui.new_line()
            if imgui.radio_button(name, axle == self._axle):
                self._axle = axle
            explain(f"The diamonds are where its wheels are now. Edits are mirrored.\n{HINT}")
            desk.mark(f"{self._graph}.axle={axle}")
            imgui.same_line()
        imgui.new_line()

        signs = {wheel: -side_of(params, wheel) or 1.0 for wheel in params.axles[self._axle]}
        shown, sign = next(iter(signs.items()))
        curve = getattr(params.wheels[shown].suspension, self._graph) or [(0.0, 0.0)]
        if len(curve) == 1:  # Give a constant some handles.
            curve = [(at, curve[0][1]) for at in (0.0, 0.5, 1.0)]
        points = [(100.0 * at, math.degrees(angle * sign)) for at, angle in curve]

        live, readings = [], desk.frame.wheels[desk.player.wheels]
        for wheel, wheel_sign in signs.items():
            used = readings["jounce"][wheel] / params.wheels[wheel].suspension.travel
            angle = math.degrees(readings[self._graph][wheel] * wheel_sign)
            live.append(((100.0 * used, angle), wheel_colour(wheel)))

        label, least = _AXES[self._graph]
        reach = max(least, *(1.25 * abs(angle) for _, angle in points))
        x, y = Axis("% of travel", 0.0, 100.0), Axis(label, -reach, reach)
        if edited := self._editor.draw(desk, points, x, y, live):
            for wheel, wheel_sign in signs.items():
                curve = [
                    (round(at / 100, 9), round(math.radians(it) * wheel_sign, 9))
                    for at, it in edited
                ]
                desk.source.submit(
                    Tune(desk.player.id, f"wheels.{wheel}.suspension.{self._graph}", curve)
                )
