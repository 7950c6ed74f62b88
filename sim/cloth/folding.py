"""Self-collision: points keep apart as balls, which are wide enough to close the weave."""

import math

from sim.cloth.eights import wide, with_vector
from sim.cloth.piece import Piece, between, own_points, pushed
from sim.cloth.state import Crowd, Pair
from sim.jit import (
    WIDTH,
    Int32,
    Lanes,
    Span,
    bits_of,
    inline,
    lowest_bit,
    maximum,
    minimum,
    subroutine,
)
from sim.maths.scalar import clamp
from sim.maths.vector import Vec3, dot, flattened, length

PAIRS_PER_POINT = 8
_BALL, _SIGHT = 0.9, 1.6  # In spacings. Points within sight of each other at rest never meet.
_MOST_LOOKS = 8  # Crowds in one bucket, so that a cloth that is crushed to a point costs no more.
_PUSH_SPEED = 0.5  # m/s
_NOWHERE = 1e15  # m


@inline
def _cell(value: float) -> int:
    return math.floor(clamp(value, -1e6, 1e6))


@inline
def _bucket(x: int, y: int, z: int, count: int) -> int:
    return ((x * 2654435761 + y * 2246822519 + z * 3266489917) & 0xFFFFFFFF) * count >> 32


@subroutine
def find_pairs(piece: Piece, pairs: Span[Pair], buckets: Span[Int32], crowds: Span[Crowd]) -> int:
    """Fill in the pairs that are within sight, and count them.

    Cells are twice that wide, so each point looks in eight, at the points put there before it.
    """
    sight, count, newest = _SIGHT * piece.sheet.spacing, 0, 0
    for i in range(len(buckets)):
        buckets[i] = 0
    _empty(crowds[0], 0)
    for i in own_points(piece):
        if piece.knots[i].lost:
            continue
        here, rest = piece.points[i].position, piece.knots[i].rest
        at = here * (0.5 / sight)
        x, y, z = _cell(at.x - 0.5), _cell(at.y - 0.5), _cell(at.z - 0.5)
        for k in range(8):
            row = buckets[_bucket(x + (k & 1), y + (k >> 1 & 1), z + (k >> 2), len(buckets))]
            for _ in range(_MOST_LOOKS):
                crowd = crowds[row]
                near = _lanes_within(crowd.position, here, sight) & ~_lanes_within(
                    crowd.rest, rest, sight
                )
                while near and count < len(pairs):
                    pairs[count].first, pairs[count].second = crowd.points[lowest_bit(near)], i
                    count, near = count + 1, near & (near - 1)
                row = crowd.next
                if not row:
                    break
        own = _bucket(_cell(at.x), _cell(at.y), _cell(at.z), len(buckets))
        if crowds[buckets[own]].size % WIDTH == 0:
            newest += 1
            _empty(crowds[newest], buckets[own])
            buckets[own] = newest
        _join(crowds[buckets[own]], i, here, rest)
    return count


@inline
def _empty(crowd: Crowd, following: int) -> None:
    crowd.position = crowd.rest = wide(Vec3(_NOWHERE, _NOWHERE, _NOWHERE))
    crowd.size, crowd.next = 0, following


@inline
def _join(crowd: Crowd, point: int, position: Vec3, rest: Vec3) -> None:
    crowd.position = with_vector(crowd.position, crowd.size, position)
    crowd.rest = with_vector(crowd.rest, crowd.size, rest)
    crowd.points[crowd.size], crowd.size = point, crowd.size + 1


@inline
def _lanes_within(places: Vec3[Lanes], place: Vec3, reach: float) -> int:
    offsets = places - wide(place)
    return bits_of(dot(offsets, offsets) < reach * reach)


@subroutine
def solve_pairs(piece: Piece, pairs: Span[Pair], substep: float) -> None:
    """Stop each two at their width by the end of the substep, with friction."""
    points, width = piece.points, _BALL * piece.sheet.spacing
    for i in range(len(pairs)):
        a, b = points[pairs[i].first], points[pairs[i].second]
        mobility, ahead = a.inverse_mass + b.inverse_mass, between(a, b, substep)
        if dot(ahead, ahead) >= width * width or mobility == 0.0:
            continue
        apart, velocity = b.position - a.position, b.velocity - a.velocity
        distance = maximum(length(apart), 1e-9)
        normal = apart * (1.0 / distance)
        needed = minimum((width - distance) / substep, _PUSH_SPEED) - dot(velocity, normal)
        if needed > 0.0:
            slip = flattened(velocity, normal)
            grip = minimum(piece.params.friction * needed / maximum(length(slip), 1e-9), 1.0)
            impulse = (normal * needed - slip * grip) * (1.0 / mobility)
            points[pairs[i].first], points[pairs[i].second] = (
                pushed(a, -impulse),
                pushed(b, impulse),
            )
