"""Writes a cloth's rows as they begin, and reads them back."""

from typing import Annotated, Any

import numpy as np
import numpy.typing as npt

from sim.cloth.cutting import Colouring, Cut
from sim.cloth.meshes import Floats, Integers
from sim.cloth.parameters import ClothParams
from sim.cloth.piece import Piece, rows_in
from sim.cloth.state import NONE, Cloths, Sheet
from sim.jit import WIDTH, Record, part_of
from sim.maths.rotation import Transform, axes_of
from sim.maths.vector import Vec3
from sim.parameters.channels import read_channels
from sim.parameters.declare import about
from sim.state.bodies import Bounds

# The columns of a packed point.
POSITION, VELOCITY, AREA = slice(0, 3), slice(4, 7), 7
# For each of a sheet's runs, the tables that it is of.
RUNS = {
    "points": ("points", "knots"),
    **{
        it: (it,)
        for it in ("corners", "weave", "hinges", "weave_colours", "hinge_colours", "tacks")
    },
}


class PointReport(Record):
    """A point of a cloth. Those of each cloth follow one another."""

    position: Annotated[Vec3, about("m", "Where it is.")]


class CornerReport(Record):
    """A corner of a triangle that is no longer the point that it began as."""

    cloth: Annotated[int, about("", "The id of its cloth.")]
    corner: Annotated[int, about("", "Three times its triangle's number, plus 0, 1 or 2.")]
    point: Annotated[int, about("", "Its point among the cloth's; -1 if the triangle is lost.")]


def sizes_of(cut: Cut, tacks: int) -> dict[str, int]:
    """Return how many rows a cloth has in each run. Tears may add half as many points again."""
    points = len(cut.points) + max(len(cut.points) // 2, 64)
    return {
        "points": (points // WIDTH + 1) * WIDTH,
        "corners": cut.triangles.size,
        "weave": sum(cut.triangle_colouring.batches),
        "hinges": sum(cut.hinge_colouring.batches),
        "weave_colours": len(cut.triangle_colouring.batches),
        "hinge_colours": len(cut.hinge_colouring.batches),
        "tacks": tacks,
    }


def turned_by(pose: Transform, points: Floats) -> Floats:
    """Turn rows of points, with the same bits on every processor."""
    x, y, z = map(np.array, axes_of(pose.rotation))
    return np.asarray(points[:, :1] * x + points[:, 1:2] * y + points[:, 2:] * z)


def _lay(batches: npt.NDArray[Any], colouring: Colouring, **fields: Any) -> None:
    rows, lanes = np.divmod(colouring.lanes, WIDTH)
    for name, values in fields.items():
        batches[name][rows, ..., lanes] = values


def lay_out(cloths: Cloths, piece: Piece, cut: Cut, pose: Transform) -> None:
    """Write a cloth as it is cut, at rest in a pose."""
    sheet, own, corners = piece.sheet, slice(1, len(cut.points) + 1), cut.triangles.ravel() + 1
    for span in (piece.points, piece.knots, piece.weave, piece.hinges):
        span.bytes[:] = bytes(len(span.bytes))
    points = turned_by(pose, cut.points)
    middle = points[len(points) // 2]
    piece.points.array[own, POSITION], piece.points.array[own, AREA] = (
        points - middle,
        cut.point_areas,
    )
    piece.knots.array["rest"][own] = cut.points
    sheet.origin = pose.position + Vec3(*middle.tolist())
    sheet.bounds = Bounds(
        *(pose.position + Vec3(*it.tolist()) for it in (points.min(0), points.max(0)))
    )
    sheet.point_count, sheet.spacing, sheet.rest_volume = len(points), cut.spacing, cut.volume
    sheet.splits = sheet.lost = sheet.touches = sheet.substeps = 0
    sheet.speed, sheet.strain, sheet.volume = 0.0, 0.0, abs(cut.volume)

    rows, order = piece.corners.array, np.argsort(corners, kind="stable")
    rows["point"], rows["lane"] = corners, np.repeat(cut.triangle_colouring.lanes, 3)
    is_last = np.append(corners[order[1:]] != corners[order[:-1]], True)
    rows["next"][order], rows["hinge"] = np.where(is_last, NONE, np.roll(order, -1)), NONE
    rows["hinge"][cut.hinges] = cut.hinge_colouring.lanes[:, None]
    piece.knots.array["first_corner"][own] = order[np.roll(is_last, 1)]
    _lay_elements(piece, cut)
    rows_in(cloths.weave_colours, sheet.weave_colours).array[:] = cut.triangle_colouring.batches
    rows_in(cloths.hinge_colours, sheet.hinge_colours).array[:] = cut.hinge_colouring.batches


def _lay_elements(piece: Piece, cut: Cut) -> None:
    weave, hinges = piece.weave.array, piece.hinges.array
    weave["warp_length"] = weave["weft_length"] = weave["frailty"] = 1.0
    hinges["span"] = hinges["width"] = hinges["cosine"] = 1.0
    first, second, third = cut.triangles.T + 1
    _lay(weave, cut.triangle_colouring, first=first, second=second, third=third, area=cut.areas)
    _lay(
        weave,
        cut.triangle_colouring,
        triangles=np.arange(len(first)),
        warp=cut.warp[:, 1:],
        weft=cut.weft[:, 1:],
    )
    start, end, left, right = cut.triangles.ravel()[cut.hinge_corners].T + 1
    _lay(hinges, cut.hinge_colouring, start=start, end=end, left=left, right=right)
    _lay(
        hinges,
        cut.hinge_colouring,
        weight=cut.hinge_weights,
        width=cut.widths,
        span=np.maximum(cut.spans, 1e-6),
    )
    _lay(hinges, cut.hinge_colouring, cosine=cut.cosines, sine=cut.sines)
    rows, lanes = np.divmod(cut.hinge_colouring.lanes, WIDTH)
    hinges["edges"][rows, 2 * lanes], hinges["edges"][rows, 2 * lanes + 1] = cut.hinges.T


class View:
    """Reads one cloth. Its points count from 0 here."""

    def __init__(self, cloths: Cloths, row: int, params: ClothParams) -> None:
        self.params, self._cloths, self._row = params, cloths, row
        self._sheet = sheet = cloths.sheets[row]
        self._points = part_of(cloths.points, sheet.points.first + 1, sheet.point_count).array

    @property
    def positions(self) -> Floats:
        """In the world."""
        return np.asarray(self._points[:, POSITION] + np.array(self._sheet.origin))

    @property
    def velocities(self) -> Floats:
        """In the world."""
        return self._points[:, VELOCITY].astype(float)

    @property
    def masses(self) -> Floats:
        """By point."""
        return np.asarray(self._points[:, AREA].astype(float) * self.params.density)

    @property
    def corners(self) -> Integers:
        """Three points for each triangle, which are -1 if it is lost."""
        points = rows_in(self._cloths.corners, self._sheet.corners).array["point"]
        return points.astype(np.intp).reshape(-1, 3) - 1

    @property
    def channels(self) -> Any:
        """Its row of channels."""
        return read_channels(self._cloths.sheets, Sheet)[self._row]
