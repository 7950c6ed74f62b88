"""``Piece``: one cloth's rows of each table, as kernels take them."""

from typing import NamedTuple, TypeVar

from sim.cloth.parameters import ClothParams
from sim.cloth.state import Cloths, Corner, Hinges, Knot, Point, Run, Sheet, Weave
from sim.jit import Real, Span, inline, part_of
from sim.maths.vector import Vec3

Row = TypeVar("Row")

TINY = 1e-20  # The least divisor, which also keeps empty lanes at zero.


class Piece(NamedTuple):
    """Its rows of points are the idle one, the ``point_count`` that it has, and spare ones."""

    sheet: Sheet
    params: ClothParams
    points: Span[Point]
    knots: Span[Knot]
    corners: Span[Corner]
    weave: Span[Weave]
    hinges: Span[Hinges]


@inline
def rows_in(table: Span[Row], run: Run) -> Span[Row]:
    """Return a run of rows."""
    return part_of(table, run.first, run.size)


@inline
def piece_of(cloths: Cloths, row: int) -> Piece:
    """Return a cloth."""
    sheet = cloths.sheets[row]
    return Piece(
        sheet,
        cloths.params[row],
        rows_in(cloths.points, sheet.points),
        rows_in(cloths.knots, sheet.points),
        rows_in(cloths.corners, sheet.corners),
        rows_in(cloths.weave, sheet.weave),
        rows_in(cloths.hinges, sheet.hinges),
    )


@inline
def own_points(piece: Piece) -> range:
    """Return the rows of the points that it has."""
    return range(1, piece.sheet.point_count + 1)


@inline
def moving(point: Point[Real], velocity: Vec3[Real]) -> Point[Real]:
    """Return a point, or eight, with another velocity."""
    return Point(point.position, point.inverse_mass, velocity, point.area)


@inline
def pushed(point: Point[Real], impulse: Vec3[Real]) -> Point[Real]:
    """Return a point, or eight, after an impulse."""
    return moving(point, point.velocity + impulse * point.inverse_mass)


@inline
def between(start: Point[Real], end: Point[Real], ahead: Real) -> Vec3[Real]:
    """Return the way from one point to another after some time. Differences keep their digits."""
    return end.position - start.position + (end.velocity - start.velocity) * ahead
