"""The tool that drags a body on a spring."""

import numpy as np
from imgui_bundle import imgui

from sandbox.render.arrays import Floats, rotate
from sandbox.render.sketch import Sketch
from sandbox.timeline.handwork import LetGo, Pull
from sandbox.timeline.sounding import Sounder
from sandbox.ui.desk import Desk
from sandbox.ui.tools.kit import Pointer, Tool
from sim import Vec3

NOTCH = 1.08  # By which the wheel multiplies its distance.
DEPTHS = 0.5, 5000.0


class Drag(Tool):
    """The spring's far end stays under the mouse, as deep in the view as the point taken."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._sounder, self._point, self._depth = Sounder(), Vec3(0.0, 0.0, 0.0), 0.0
        self._sent: Pull | None = None

    def work(self, desk: Desk, pointer: Pointer, _: Sketch) -> None:
        if pointer.pressed:
            self._take(desk, pointer)
        if not self.held:
            return
        if not (imgui.is_mouse_down(0) and _is_dynamic(desk, self.held)):
            self.drop(desk)
        elif imgui.is_mouse_pos_valid():
            self._depth = float(np.clip(self._depth * NOTCH ** imgui.get_io().mouse_wheel, *DEPTHS))
            way = pointer.direction
            target = pointer.viewpoint.eye + way * (self._depth / (way @ pointer.ahead))
            if (pull := Pull(self.held, self._point, Vec3(*target.tolist()))) != self._sent:
                self._sent = pull
                desk.source.submit(pull)

    def _take(self, desk: Desk, pointer: Pointer) -> None:
        if not _is_dynamic(desk, actor := pointer.pick()):
            return
        eye, way = pointer.viewpoint.eye, pointer.direction
        row = desk.frame.actors[desk.frame.rows(actor)]
        hit = self._sounder.cast(desk.stage, desk.frame, eye, way, only=actor)
        # What is drawn may reach beyond what collides, as a wheel does.
        point: Floats = eye + way * (hit.distance if hit else (row["position"] - eye) @ way)
        local = rotate(row["rotation"] * (-1, -1, -1, 1), point - row["position"])
        if not hit:
            local = np.clip(local, *desk.stage.build_of(desk.frame.tuning, actor).extent)
        self._point, self._depth = Vec3(*local.tolist()), float((point - eye) @ pointer.ahead)
        self.held = desk.selected = actor

    def drop(self, desk: Desk) -> None:
        if self.held:
            desk.source.submit(LetGo())
        self.held, self._sent = 0, None


def _is_dynamic(desk: Desk, actor: int) -> bool:
    return desk.stage.has(actor) and desk.stage.motions[desk.stage.rows(actor)] == "dynamic"
