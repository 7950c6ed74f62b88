"""The tools that move and turn the selection."""

import numpy as np
from imgui_bundle import imgui, imguizmo

from sandbox.render.arrays import Floats, compose, lengths, rotate, unit
from sandbox.render.camera import look_at, perspective
from sandbox.timeline.frame import Readings
from sandbox.timeline.handwork import Bearing, Put
from sandbox.ui.desk import Desk
from sandbox.ui.handiwork import bearing_of, joined_to
from sandbox.ui.tools.kit import Pointer, Tool
from sandbox.ui.tuner import Step
from sim import Vec3
from sim.maths.rotation import Mat3, rotation_of

gizmo = imguizmo.im_guizmo
REACH = 6.5  # In font heights.


def _matrix(rows: Floats) -> gizmo.Matrix16:
    return gizmo.Matrix16(rows.T.ravel().tolist())


class Move(Tool):
    """The gizmo starts each drag at its own origin, so it gives the change and loses no precision.

    A body is held still meanwhile. All that is joined to it comes along, unless that is anchored.
    """

    operation, snap = gizmo.OPERATION.translate, 0.25

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._over, self._origin, self._change = False, np.zeros(3), _matrix(np.eye(4))
        self._taken: Readings = desk.frame.actors[:0]
        self._sent: Put | None = None
        style, scale = gizmo.get_style(), desk.gui.scale
        style.translation_line_thickness = style.rotation_line_thickness = 3.5 * scale
        style.translation_line_arrow_size = style.center_circle_size = 7.0 * scale
        style.hatched_axis_line_thickness = 0.0

    @property
    def wants_mouse(self) -> bool:
        return self._over or bool(self.held)

    def write(self, desk: Desk, pointer: Pointer) -> None:
        actor = desk.selected
        if not actor or self.held not in (0, actor):
            self.drop(desk)
            return
        if not self.held:
            self._origin, self._change = desk.moment.of(actor, "position"), _matrix(np.eye(4))
        self._manipulate(pointer)
        self._over = gizmo.is_over(self.operation)
        if not gizmo.is_using():
            self.held = 0
            return
        if not self.held:
            self.held, self._sent = actor, None
            self._taken = desk.frame.actors[desk.frame.rows(joined_to(desk, actor))]
        self._put(desk)

    def _manipulate(self, pointer: Pointer) -> None:
        (eye, focus), (width, height) = pointer.viewpoint, pointer.size
        distance = max(lengths(eye - self._origin).item(), 0.1)
        gizmo.begin_frame()
        gizmo.set_drawlist()
        gizmo.set_rect(pointer.corner.x, pointer.corner.y, width, height)
        gizmo.set_gizmo_size_clip_space(2.0 * REACH * imgui.get_font_size() / width)
        gizmo.allow_axis_flip(False)
        gizmo.manipulate(
            _matrix(look_at(eye - self._origin, focus - self._origin)),
            _matrix(perspective(width / height, 0.05 * distance, 100.0 * distance)),
            self.operation,
            gizmo.MODE.world,
            self._change,
            snap=gizmo.Matrix3([self.snap] * 3) if imgui.get_io().key_ctrl else None,
        )

    def _put(self, desk: Desk) -> None:
        matrix, taken = np.array(self._change.values, float).reshape(4, 4), self._taken
        turn = unit(np.array(rotation_of(Mat3(*(Vec3(*it) for it in matrix[:3, :3].tolist())))))
        if self._sent is None and np.allclose(matrix, np.eye(4), 0.0, 1e-4):
            return  # A press alone is no edit.
        pivot = taken["position"][taken["id"] == self.held]
        positions = pivot + matrix[3, :3] + rotate(turn, taken["position"] - pivot)
        poses = zip(positions.tolist(), compose(turn, taken["rotation"]).tolist(), strict=True)
        ids = taken["id"].astype(int).tolist()
        put = Put(tuple(zip(ids, map(Bearing, poses), strict=True)))
        if put != self._sent or not desk.source.paused:  # Or it would fall from the hand.
            back = Put(tuple(zip(ids, map(bearing_of, taken), strict=True)))
            desk.tuner.perform(Step(self.held, "its pose", put, back))
            self._sent = put

    def drop(self, desk: Desk) -> None:
        if self.held:
            gizmo.enable(False)  # This ends its drag.
            gizmo.enable(True)
        self.held, self._over = 0, False


class Turn(Move):
    """About the origin of the selection's frame."""

    operation, snap = gizmo.OPERATION.rotate, 15.0
