"""What acts on each point alone: gravity, damping, the air, pressure and the speed limit."""

from typing import NamedTuple

from sim.cloth.eights import limited, wide
from sim.cloth.piece import TINY, Piece, own_points
from sim.cloth.state import Breeze, Point, Rows
from sim.jit import (
    WIDTH,
    Lanes,
    Span,
    gather,
    inline,
    maximum,
    scatter,
    subroutine,
    where,
)
from sim.maths.vector import ZERO, Vec3, cross, dot, length, vec3

_MOST_COMPRESSION = 10.0
_EDDY = 0.45  # Waves in each metre.


class Surroundings(NamedTuple):
    """What is the same for every point, until the air is next looked at."""

    lanes: Rows
    breezes: Span[Breeze]
    gravity: Vec3
    drift: Vec3  # The velocity of the whole, which is not damped.
    pressure: float


@inline
def blocks_of(piece: Piece) -> range:
    """Return the eights of rows that hold its points."""
    return range(piece.sheet.point_count // WIDTH + 1)


@subroutine
def advance(piece: Piece, around: Surroundings, past: float, coming: float, blocks: range) -> None:
    """Move through the substep that is past, and take the forces of the coming one."""
    wind, gravity, drift = piece.params.wind, wide(around.gravity * coming), wide(around.drift)
    slowing = Lanes(piece.params.damping * coming / (1.0 + piece.params.damping * coming))
    for block in blocks:
        point = gather(piece.points, around.lanes, block * WIDTH)
        air = gather(around.breezes, around.lanes, block * WIDTH)
        velocity = limited(point.velocity, piece.params.max_speed)
        position = point.position + velocity * Lanes(past)
        change = gravity + (drift - velocity) * slowing
        velocity += change * where(point.inverse_mass > 0.0, 1.0, 0.0)

        # Drag is implicit, so that it never reverses the flow past a light cloth.
        give, flow = point.inverse_mass * coming, air.wind - velocity
        rate = length(flow) * give * point.area * (0.5 * wind.density)
        facing = dot(flow, air.normal) / maximum(dot(air.normal, air.normal), TINY)
        head_on, face, skin = air.normal * facing, rate * wind.drag, rate * wind.skin_drag
        velocity += head_on * (face / (face + 1.0)) + (flow - head_on) * (skin / (skin + 1.0))
        velocity += air.normal * (give * around.pressure)
        point = Point(position, point.inverse_mass, velocity, point.area)
        scatter(piece.points, around.lanes, block * WIDTH, point)


@subroutine
def find_normals(piece: Piece, normals: Span[Vec3]) -> None:
    """Give each point a third of the area of its triangles, as a vector, and find the volume."""
    points, corners, sheet, volume = piece.points, piece.corners, piece.sheet, 0.0
    for i in range(sheet.point_count + 1):
        normals[i] = ZERO
    for first in range(0, len(corners), 3):
        a, b, c = corners[first].point, corners[first + 1].point, corners[first + 2].point
        corner = points[a].position
        third = cross(points[b].position - corner, points[c].position - corner) * (1.0 / 6.0)
        normals[a] += third
        normals[b] += third
        normals[c] += third
        volume += dot(corner, third)
    is_sealed = sheet.rest_volume != 0.0 and sheet.splits + sheet.lost == 0
    sheet.volume = (volume if sheet.rest_volume > 0.0 else -volume) if is_sealed else 0.0


@inline
def pressure_in(piece: Piece) -> float:
    """Return what pushes along the normals. It rises as the volume falls. A tear ends it."""
    sheet = piece.sheet
    least = abs(sheet.rest_volume) / _MOST_COMPRESSION
    if sheet.volume == 0.0:
        return 0.0
    return piece.params.pressure * sheet.rest_volume / maximum(sheet.volume, least)


@inline
def _wave(turns: float) -> float:
    """Return something like a sine, from two parabolas."""
    part = 2.0 * (turns % 1.0) - 1.0
    return 4.0 * part * (1.0 - abs(part))


@subroutine
def find_breezes(piece: Piece, normals: Span[Vec3], around: Surroundings, time: float) -> None:
    """Set the wind at each point. Eddies are waves in the air, which the mean wind carries."""
    wind, mean = piece.params.wind, vec3(piece.params.wind.velocity)
    strength = wind.gusts * length(mean - around.drift)
    start = piece.sheet.origin - mean * time
    for i in own_points(piece):
        eddy = ZERO
        if strength > 0.0:
            x, y, z = (start + piece.points[i].position) * _EDDY
            eddy = Vec3(
                _wave(0.3 * x + 0.6 * y + z + 0.31 * time),
                _wave(0.57 * x - 0.3 * y + 0.71 * z + 0.23 * time) * 0.5,
                _wave(x + 0.7 * y - 0.3 * z + 0.37 * time),
            )
        around.breezes[i] = Breeze(normals[i], mean + eddy * strength)
