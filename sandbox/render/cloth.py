"""Draws cloths as solids, with a face to either side, so they take the sun and cast shadows."""

from typing import cast

import moderngl
import numpy as np

from sandbox.documents.cast import PlacedMember
from sandbox.documents.cloth import ClothEntry
from sandbox.render import gl
from sandbox.render.arrays import Floats, albedo, cross, unit
from sandbox.render.layers import Layer
from sandbox.render.meshes import instances
from sandbox.timeline.frame import Frame, Moment, Readings
from sim.cloth.meshes import Integers, mesh_of

_CREASE = 0.5  # Triangles whose normals agree less than this at rest meet at a sharp edge.
_METAL_GLOSS = 0.9


class Skin:
    """One cloth's triangles, as rows for the card. Corners that look alike share a row."""

    def __init__(self, entry: ClothEntry) -> None:
        points, self._whole = mesh_of(entry.geometry)
        corners = points[self._whole]
        low, size = points.min(0)[:2], np.maximum(np.ptp(points, axis=0)[:2], 1e-9)
        patches = ((corners.mean(1)[:, :2] - low) / size * entry.patches).astype(np.intp)
        self._palette = np.array([albedo(it) for it in entry.colours])
        self._colours = np.minimum(patches, np.array(entry.patches) - 1).sum(1) % len(self._palette)
        normals, firsts = unit(_normals_of(corners)), np.zeros_like(points)
        firsts[self._whole] = normals[:, None]
        self._sides = (firsts[self._whole] * normals[:, None]).sum(2) < _CREASE
        self._key: tuple[bytes, int] | None = None

    def tear(self, changes: Readings, count: int) -> bool:
        """Follow its rows of ``cloth_corners``, and tell whether ``indices`` is new."""
        if (key := (changes.tobytes(), count)) == self._key:
            return False
        self._key, triangles = key, self._whole.copy()
        if len(changes):
            corners, points = (
                np.nan_to_num(changes[it]).astype(np.intp) for it in ("corner", "point")
            )
            triangles.put(corners, points, mode="clip")
        kept = ((triangles >= 0) & (triangles < count)).all(1)
        self._triangles, colours = triangles[kept], self._colours[kept]
        self._groups = 2 * self._triangles + self._sides[kept]  # Each has one normal.
        looks = self._groups * len(self._palette) + colours[:, None]
        rows, indices = np.unique(looks, return_inverse=True)
        self._row_groups, row_colours = np.divmod(rows, len(self._palette))
        self._rows = np.zeros((2, len(rows), 10), np.float32)
        self._rows[..., 6:9] = self._palette[row_colours]
        front = indices.reshape(-1, 3)
        self.indices: Integers = np.concatenate([front, front[:, ::-1] + len(rows)])
        return True

    def rows_at(self, points: Floats, gloss: float) -> Floats:
        """Return the rows of its front and then of its back, as a mesh has them."""
        faces, groups = np.repeat(_normals_of(points[self._triangles]), 3, 0), self._groups.ravel()
        sums = np.column_stack([np.bincount(groups, it, 2 * len(points)) for it in faces.T])
        normals = unit(sums[self._row_groups].astype(float))
        self._rows[..., :3], self._rows[..., 9] = points[self._row_groups // 2], gloss
        self._rows[0, :, 3:6], self._rows[1, :, 3:6] = normals, -normals
        return self._rows


def _normals_of(corners: Floats) -> Floats:
    return cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def points_of(frame: Frame, cloth: int) -> Floats:
    """Return where a cloth's points are."""
    first = 0
    for it in frame.table("cloths"):
        count = int(np.clip(np.nan_to_num(it["point_count"]), 0, 1e9))
        if it["id"] == cloth:
            return np.asarray(frame.table("cloth_points")["position"][first : first + count])
        first += count
    return np.zeros((0, 3))


class ClothLayer(Layer):
    """A cloth that has not moved since the last picture costs only its drawing."""

    def __init__(self, context: moderngl.Context, members: list[PlacedMember]) -> None:
        super().__init__(context, members)
        self._skins = [Skin(cast("ClothEntry", it.entry)) for it in members]
        self._models = [gl.Model(context, np.zeros((3, 10))) for _ in members]
        self._shown: list[object] = [None] * len(members)

    def place(self, moment: Moment) -> None:
        frame = moment.frame
        changes = frame.table("cloth_corners")
        for i, (member, skin, model) in enumerate(
            zip(self.members, self._skins, self._models, strict=True)
        ):
            points, before = points_of(frame, member.id).copy(), points_of(moment.before, member.id)
            if len(before) == len(points):  # Or else it has just torn.
                points += (before - points) * (1.0 - moment.share)
            gloss = _METAL_GLOSS * frame.tuning.member_params(member).metal.enabled
            own = changes[changes["cloth"] == member.id] if len(changes) else changes
            is_torn, shown = skin.tear(own, len(points)), (points.tobytes(), gloss)
            if is_torn or shown != self._shown[i]:
                model.reshape(skin.rows_at(points, gloss), skin.indices if is_torn else None)
                model.place(instances((0.0, 0.0, 0.0)) if len(skin.indices) else None)
                self._shown[i] = shown

    def draw(self, shader: moderngl.Program) -> None:
        for model in self._models:
            model.draw(shader)
