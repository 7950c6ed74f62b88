"""Changes a cloth's mesh: splits a point where a thread breaks, and drops what is lost.

A split only takes corners from a point, so the elements keep their number and their colours.
"""

from sim.cloth.piece import Piece
from sim.cloth.state import IDLE, NONE, Gains, Point, Rows, Weave
from sim.jit import (
    WIDTH,
    Lanes,
    Span,
    bits_of,
    gather,
    inline,
    lowest_bit,
    maximum,
    subroutine,
    with_lane,
)
from sim.maths.vector import ZERO, Vec3, dot, length

_SUSPECT = 0.5  # The share of the limit from which a strain that is roughly known is measured.


@inline
def strains_of(piece: Piece, it: Weave) -> tuple[Lanes, Lanes]:
    """Return the stretch of the warp and of the weft of eight triangles."""
    a = gather(piece.points, it.first, 0).position
    ab = gather(piece.points, it.second, 0).position - a
    ac = gather(piece.points, it.third, 0).position - a
    warp, weft = ab * it.warp[0] + ac * it.warp[1], ab * it.weft[0] + ac * it.weft[1]
    return length(warp) - it.warp_length, length(weft) - it.weft_length


@subroutine
def tear(piece: Piece, gains: Span[Gains]) -> bool:
    """Break the tautest thread if it is past its limit, and tell whether a point has split.

    With one break in a substep, the load has time to gather at the tip of the tear.
    """
    worst, strain = NONE, piece.params.tear_strain
    for row in range(len(piece.weave)):
        if not bits_of(gains[row].strain > _SUSPECT * strain):
            continue
        warp, weft = strains_of(piece, piece.weave[row])
        strains = maximum(warp, weft) * piece.weave[row].frailty
        over = bits_of(strains > strain)
        while over:
            lane, over = lowest_bit(over), over & (over - 1)
            if strains[lane] > strain:
                worst, strain = row * WIDTH + lane, strains[lane]
    if worst != NONE and piece.sheet.point_count + 1 < len(piece.points):
        it, lane = piece.weave[worst // WIDTH], worst % WIDTH
        if _break_thread(piece, it, lane):
            return True
        it.frailty = with_lane(it.frailty, lane, 0.0)
    return False


@inline
def _position(piece: Piece, corner: int) -> Vec3:
    return piece.points[piece.corners[corner].point].position


@inline
def _after(corner: int, places: int) -> int:
    return corner - corner % 3 + (corner + places) % 3


@subroutine
def _break_thread(piece: Piece, it: Weave, lane: int) -> bool:
    """Split a corner across the thread, or else free the triangle at one. Tell if it could."""
    warp, weft = strains_of(piece, it)
    weights = it.warp if warp[lane] > weft[lane] else it.weft
    first, b, c = 3 * it.triangles[lane], weights[0][lane], weights[1][lane]
    corner = _position(piece, first)
    thread = (_position(piece, first + 1) - corner) * b + (_position(piece, first + 2) - corner) * c
    shares = (abs(b + c), abs(b), abs(c))  # Of the thread's pull, that each corner takes.
    most = 0 if shares[0] >= max(shares[1], shares[2]) else 1 if shares[1] >= shares[2] else 2
    for attempt in range(6):
        k = (most + attempt) % 3
        if shares[k] > 0.1 * shares[most] and _split(piece, first + k, thread, attempt >= 3):
            return True
    return False


@inline
def _goes(piece: Piece, corner: int, torn: int, thread: Vec3, alone: bool) -> bool:
    if alone:
        return corner == torn
    middle = (_position(piece, _after(corner, 1)) + _position(piece, _after(corner, 2))) * 0.5
    return dot(middle - _position(piece, corner), thread) > 0.0


@subroutine
def _split(piece: Piece, torn: int, thread: Vec3, alone: bool) -> bool:
    """Part the corners on one side of the point at a corner from the rest."""
    old = piece.corners[torn].point
    corner = piece.knots[old].first_corner
    while corner != NONE:
        piece.corners[corner].leaves = _goes(piece, corner, torn, thread, alone)
        corner = piece.corners[corner].next
    return part(piece, old)


@subroutine
def part(piece: Piece, old: int) -> bool:
    """Give a new point those of a point's corners that leave, with their mass. Tell if it could."""
    corners, knots = piece.corners, piece.knots
    going = staying = 0.0
    corner = knots[old].first_corner
    while corner != NONE:
        lane = corners[corner].lane
        area = piece.weave[lane // WIDTH].area[lane % WIDTH]
        if corners[corner].leaves:
            going += area
        else:
            staying += area
        corner = corners[corner].next
    if going == 0.0 or staying == 0.0:
        return False

    piece.sheet.point_count, piece.sheet.splits = (
        piece.sheet.point_count + 1,
        piece.sheet.splits + 1,
    )
    new, point = piece.sheet.point_count, piece.points[old]
    area, density = point.area * going / (going + staying), piece.params.density
    kept = point.area - area
    piece.points[new] = Point(point.position, 1.0 / (area * density), point.velocity, area)
    piece.points[old] = Point(
        point.position, point.inverse_mass * point.area / kept, point.velocity, kept
    )
    knots[new].rest, corner = knots[old].rest, knots[old].first_corner
    knots[new].first_corner = knots[old].first_corner = NONE
    while corner != NONE:
        following = corners[corner].next
        if corners[corner].point != IDLE:  # A triangle that is lost stays so.
            owner = new if corners[corner].leaves else old
            corners[corner].point, corners[corner].next = owner, knots[owner].first_corner
            knots[owner].first_corner = corner
        corner = following
    corner = knots[new].first_corner
    while corner != NONE:
        _rewire(piece, corner - corner % 3)
        corner = corners[corner].next
    return True


@subroutine
def lose(piece: Piece, point: int) -> None:
    """Stop a point where it is, and drop its triangles."""
    corners, knot, was = piece.corners, piece.knots[point], piece.points[point]
    piece.points[point], knot.lost = Point(was.position, 0.0, ZERO, was.area), True
    piece.sheet.lost += 1
    corner = knot.first_corner
    while corner != NONE:
        first, lane = corner - corner % 3, corners[corner].lane
        for k in range(3):
            corners[first + k].point = IDLE
        it = piece.weave[lane // WIDTH]
        it.area = with_lane(it.area, lane % WIDTH, 0.0)
        _rewire(piece, first)
        corner = corners[corner].next


@inline
def _set(rows: Rows, lane: int, point: int, is_whole: bool) -> None:
    rows[lane] = point if is_whole else IDLE


@subroutine
def _rewire(piece: Piece, first: int) -> None:
    """Have a triangle's elements follow its corners. A hinge ends once its edges part."""
    corners = piece.corners
    it, lane = piece.weave[corners[first].lane // WIDTH], corners[first].lane % WIDTH
    it.first[lane], it.second[lane] = corners[first].point, corners[first + 1].point
    it.third[lane] = corners[first + 2].point
    for edge in range(first, first + 3):
        if corners[edge].hinge == NONE:
            continue
        hinges, lane = piece.hinges[corners[edge].hinge // WIDTH], corners[edge].hinge % WIDTH
        left, right = hinges.edges[2 * lane], hinges.edges[2 * lane + 1]
        start, end = corners[left].point, corners[_after(left, 1)].point
        ends = corners[right].point, corners[_after(right, 1)].point
        is_whole = start != IDLE and (ends == (end, start) or ends == (start, end))
        _set(hinges.start, lane, start, is_whole)
        _set(hinges.end, lane, end, is_whole)
        _set(hinges.left, lane, corners[_after(left, 2)].point, is_whole)
        _set(hinges.right, lane, corners[_after(right, 2)].point, is_whole)
