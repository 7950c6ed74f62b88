"""Toe or camber against jounce, for one axle at a time."""

from typing import Literal

from imgui_bundle import imgui

from sandbox.ui.curve_editor import HINT
from sandbox.ui.desk import Desk
from sandbox.ui.wheel_graphs import AngleGraph
from sandbox.ui.wheel_names import axle_names
from sandbox.ui.widgets import explain, note


class CompliancePanel:
    """Angles are shown as for a right wheel, and an edit is mirrored to the left ones."""

    def __init__(self, _: Desk, graph: Literal["toe", "camber"]) -> None:
        self._name, self._graph, self._axle = graph, AngleGraph(graph, graph), 0

    def __call__(self, desk: Desk) -> None:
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
            desk.mark(f"{self._name}.axle={axle}")
            imgui.same_line()
        imgui.new_line()
        self._graph.draw(desk, params.axles[self._axle])
