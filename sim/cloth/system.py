"""The system that adds cloth to a scene's step, and keeps its rows."""

import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import numpy.typing as npt

from sim.cloth import copying
from sim.cloth.cutting import Cut, cut_of, needed_rate
from sim.cloth.edits import AddCloth, CopyCloth
from sim.cloth.finding import find_cloth_contacts
from sim.cloth.linking import link_cloth
from sim.cloth.parameters import MAX_SCENE_TRIANGLES, ClothParams
from sim.cloth.piece import piece_of, rows_in
from sim.cloth.rows import (
    POSITION,
    RUNS,
    VELOCITY,
    CornerReport,
    PointReport,
    View,
    lay_out,
    sizes_of,
    turned_by,
)
from sim.cloth.settling import carry_cloth, push_from_cloth, settle_cloth
from sim.cloth.solving import solve_cloth
from sim.cloth.state import NONE, Cloths, Load, Run, Sheet, Sounding
from sim.cloth.surfaces import measure
from sim.cloth.tearing import lose
from sim.geometry.bounds import overlap, padded
from sim.jit import WIDTH, Component, link
from sim.maths.rotation import IDENTITY, Transform, relative
from sim.maths.vector import Vec3
from sim.parameters.channels import channels_of, read_floats, reading_dtype
from sim.parameters.declare import Vector
from sim.parameters.paths import ParameterError
from sim.scene import actors
from sim.scene.core import Core
from sim.scene.members import MemberSystem, system_with
from sim.state.world import World

_ON_THE_EDGE = 1e-4  # m. A pin's box also holds what is this near.
_POINT_ROW, _CORNER_ROW = (reading_dtype(channels_of(it)) for it in (PointReport, CornerReport))


class ClothSystem(MemberSystem):
    """Cloths keep the order of their ids."""

    TABLES = {  # noqa: RUF012
        "cloths": channels_of(Sheet),
        "cloth_points": channels_of(PointReport),
        "cloth_corners": channels_of(CornerReport),
        "cloth_loads": channels_of(Load),
    }
    root: Cloths

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.root = cloths = Cloths()
        cloths.lanes.array[:], cloths.measure_code = range(WIDTH), link(measure, World, Sounding)
        stages = carry_cloth, find_cloth_contacts, link_cloth, solve_cloth, push_from_cloth
        self.stages_before = [Component(it, cloths) for it in stages]
        self.stages_after = [Component(settle_cloth, cloths)]
        self._cuts: dict[int, Cut] = {}
        self._homes: dict[int, tuple[int, Transform]] = {}  # A first pin's actor, and its pose.

    def saved(self) -> Any:
        return super().saved(), tuple(self._homes.items())

    def restored(self, saved: Any) -> None:
        before, self._homes = self.members, dict(saved[1])
        super().restored(saved[0])
        self._cuts = {
            cloth: cut
            for cloth, cut in self._cuts.items()
            if cloth in self.members and self.members[cloth].geometry is before[cloth].geometry
        }

    def _cut_of(self, cloth: int) -> Cut:
        if cloth not in self._cuts:
            self._cuts[cloth] = cut_of(self.members[cloth].geometry)
        return self._cuts[cloth]

    def _row_of(self, cloth: int) -> int:
        return int(self.root.sheets.array["id"].searchsorted(cloth))

    def view_of(self, cloth: int) -> View:
        """Return what reads a cloth."""
        return View(self.root, self._row_of(cloth), self.members[cloth].params)

    def _pose_of(self, actor: int) -> Transform:
        body = self.core.world.bodies[self.core.row_of(actor)] if actor else None
        return body.pose * body.actor_frame if body else IDENTITY

    @staticmethod
    def require_buildable(making: AddCloth) -> None:
        _require_fit(cut := cut_of(making.geometry), making.params)
        _holders_of(cut, making)

    def build(self, member: int, making: AddCloth) -> None:
        cloths, cut = self.root, cut_of(making.geometry)
        _require_fit(cut, making.params)
        if (count := len(cloths.corners) // 3 + len(cut.triangles)) > MAX_SCENE_TRIANGLES:
            reason = f"cloths have {count:,} triangles in all; the limit is {MAX_SCENE_TRIANGLES:,}"
            raise ParameterError("geometry", reason)
        holders, pose = _holders_of(cut, making), actors.transform(making.position, making.rotation)
        pinned = np.flatnonzero(holders != NONE)
        pinned = pinned[np.argsort(holders[pinned], kind="stable")]
        poses = {actor: self._pose_of(actor) for actor in holders[pinned].tolist()}

        row = cloths.sheets.add()
        sheet = cloths.sheets[row]
        sheet.id, self._cuts[member] = member, cut
        cloths.params.add()
        for name, size in sizes_of(cut, len(pinned)).items():
            firsts = [getattr(cloths, table).add(size) for table in RUNS[name]]
            setattr(sheet, name, Run(firsts[0], size))
        tacks = rows_in(cloths.tacks, sheet.tacks).array
        tacks["point"], tacks["actor"] = pinned + 1, holders[pinned]
        for actor, frame in poses.items():
            own, within = tacks["actor"] == actor, relative(frame, pose)
            tacks["anchor"][own] = turned_by(within, cut.points[pinned[own]]) + np.array(
                within.position
            )
        self._homes[member] = next(iter(poses.items())) if len(poses) == 1 else (0, IDENTITY)
        self._begin(member, making)

    def _begin(self, cloth: int, making: AddCloth) -> None:
        cloths, rows, cut = self.root, self.core.rows | {0: 0}, self._cuts[cloth]
        piece = piece_of(cloths, self._row_of(cloth))
        lay_out(cloths, piece, cut, actors.transform(making.position, making.rotation))
        tacks = rows_in(cloths.tacks, piece.sheet.tacks).array
        tacks["body"] = [rows.get(actor, NONE) for actor in tacks["actor"].tolist()]
        carrier, piece.sheet.carrier_pose = self._homes[cloth]
        piece.sheet.carrier, piece.sheet.gravity = (
            rows.get(carrier, 0),
            Vec3(*self.core.settings.gravity),
        )
        self.retune(cloth, making.params)

    def restart(self, member: int) -> None:
        self._cut_of(member)
        self._wake_bodies(member)
        self._begin(member, self.members[member])

    def retune(self, member: int, params: ClothParams) -> None:
        row, cut = self._row_of(member), self._cut_of(member)
        _require_fit(cut, params)
        self.root.params[row] = params
        sheet = self.root.sheets[row]
        sheet.rate = min(needed_rate(cut, params), params.max_rate)
        _wake(sheet)

    def remove(self, member: int) -> None:
        cloths, row = self.root, self._row_of(member)
        self._wake_bodies(member)
        for name, tables in RUNS.items():
            first, size = getattr(cloths.sheets[row], name)
            for table in tables:
                getattr(cloths, table).delete(first, size)
            for later in (cloths.sheets[i] for i in range(row + 1, len(cloths.sheets))):
                run = getattr(later, name)
                setattr(later, name, Run(run.first - size, run.size))
        cloths.sheets.delete(row)
        cloths.params.delete(row)
        self._cuts.pop(member, None)
        del self._homes[member]

    def move_point(self, cloth: int, point: int, position: Vector) -> None:
        """Put one of a cloth's points somewhere, at rest."""
        piece = piece_of(self.root, self._row_of(cloth))
        if not 0 <= point < piece.sheet.point_count:
            raise ParameterError("point", f"{point} is outside 0 to {piece.sheet.point_count - 1}")
        row = piece.points.array[point + 1]
        row[POSITION], row[VELOCITY] = Vec3(*position) - piece.sheet.origin, 0.0
        is_valid = self.members[cloth].params.valid_bounds.holds(np.array([position]))[0]
        if not (is_valid or piece.knots[point + 1].lost):
            lose(piece, point + 1)  # At once, or it would drag the rest for a step.
        _wake(piece.sheet)

    def copy_of(self, cloth: int, with_dents: bool, with_points: bool) -> CopyCloth:
        """Return the edit that makes the same cloth of another scene like this one."""
        piece, positions = piece_of(self.root, self._row_of(cloth)), self.view_of(cloth).positions
        return CopyCloth(
            cloth,
            copying.corners_bytes(piece, self._cut_of(cloth).triangles),
            copying.dents_bytes(piece) if with_dents else b"",
            zlib.compress(positions.astype("<f4").tobytes()) if with_points else b"",
        )

    def take_copy(self, copy: CopyCloth) -> None:
        """Make that edit."""
        row, cut = self._row_of(copy.cloth), self._cut_of(copy.cloth)
        piece, whole = piece_of(self.root, row), cut.triangles.ravel()
        if not copy.corners:
            piece.sheet.is_copy = False
            return
        owners = whole + copying.numbers_in("corners", copy.corners, "<i4", len(whole)).astype(
            np.intp
        )
        count = max(int(owners.max()) + 1, len(cut.points))
        dents = copy.dents and copying.numbers_in(
            "dents", copy.dents, "<i2", copying.dent_count(piece)
        )
        points = copy.points and copying.numbers_in("points", copy.points, "<f4", 3 * count)
        if count < piece.sheet.point_count:  # The original has been restarted.
            self.restart(copy.cloth)
        copying.tear_alike(self.root, row, owners)
        piece.sheet.is_copy = True
        _wake(piece.sheet)
        if not isinstance(dents, bytes):
            copying.dent_alike(piece, dents)
        if not isinstance(points, bytes):
            copying.lay_alike(piece, points.reshape(-1, 3))
            piece.sheet.calm_time = self.core.settings.wake_time

    def _is_near(self, row: int, body: int) -> bool:
        """Tell whether a body has one of a cloth's pins, or may be touching it."""
        sheet, shapes = self.root.sheets[row], self.core.world.shapes
        bounds = padded(sheet.bounds, 2.0 * self.members[sheet.id].params.thickness)
        shape = self.core.world.bodies[body].first_shape
        while shape:
            if shapes[shape].solid.kind == "plane" or overlap(bounds, shapes[shape].bounds):
                return True
            shape = shapes[shape].next_shape
        return body in rows_in(self.root.tacks, sheet.tacks).array["body"]

    def _wake_bodies(self, cloth: int) -> None:
        row, bodies = self._row_of(cloth), self.core.world.bodies
        for actor, body in self.core.rows.items():
            is_asleep = bodies[body].motion == "dynamic" and not bodies[body].slot
            if is_asleep and self._is_near(row, body):
                actors.wake_actor(self.core, actor)

    def disturb(self, actor: int) -> None:
        for row in np.flatnonzero(~self.root.sheets.array["awake"]).tolist():
            if self._is_near(row, self.core.row_of(actor)):
                _wake(self.root.sheets[row])

    def forget_actor(self, actor: int) -> None:
        sheets, tacks = self.root.sheets.array, self.root.tacks.array
        tacks["body"][tacks["actor"] == actor] = NONE
        for row in np.flatnonzero(self.root.loads.array["actor"] == actor)[::-1].tolist():
            self.root.loads.delete(row)
        sheets["carrier"][sheets["carrier"] == self.core.row_of(actor)] = 0

    def readings(self) -> dict[str, npt.NDArray[Any]]:
        sheets = read_floats(self.root.sheets, Sheet)
        views = {cloth: self.view_of(cloth) for cloth in self.members}
        changed = (int(it["id"]) for it in sheets if it["splits"] or it["lost"])
        return {
            "cloths": sheets,
            "cloth_loads": read_floats(self.root.loads, Load),
            "cloth_points": _table([it.positions for it in views.values()], _POINT_ROW),
            "cloth_corners": _table(
                [self._changed_corners(views[it], it) for it in changed], _CORNER_ROW
            ),
        }

    def _changed_corners(self, view: View, cloth: int) -> npt.NDArray[Any]:
        points = view.corners.ravel()
        corners = np.flatnonzero(points != self._cut_of(cloth).triangles.ravel())
        return np.column_stack([np.full(len(corners), cloth), corners, points[corners]])


def cloths_in(core: Core, cloth: int) -> ClothSystem:
    """Return the system, if it has a cloth of some id."""
    return system_with(core, ClothSystem, cloth, "cloth")


def _table(parts: Iterable[npt.NDArray[Any]], row: np.dtype[Any]) -> npt.NDArray[Any]:
    return np.concatenate([np.zeros(0), *(it.ravel() for it in parts)]).view(row)


def _wake(sheet: Sheet) -> None:
    sheet.awake, sheet.calm_time = True, 0.0


def _require_fit(cut: Cut, params: ClothParams) -> None:
    if params.pressure and not cut.volume:
        reason = "it needs a closed mesh, whose triangles all face the same way"
        raise ParameterError("pressure", reason)


def _holders_of(cut: Cut, making: AddCloth) -> npt.NDArray[np.int64]:
    """Return the actor that holds each point. Where pins overlap, the later has it."""
    holders, points = np.full(len(cut.points), NONE), cut.points
    for i, pin in enumerate(making.pins):
        inside = pin.holds(points, _ON_THE_EDGE)
        if not inside.any():
            low, high = (it.round(4).tolist() for it in (points.min(0), points.max(0)))
            reason = (
                f"its box holds no point; in the cloth's own frame they go from {low} to {high}"
            )
            raise ParameterError(f"pins.{i}", reason)
        if pin.actor < 0:
            raise ParameterError(f"pins.{i}.actor", f"{pin.actor} is no actor's id")
        holders[inside] = pin.actor
    return holders
