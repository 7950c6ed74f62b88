"""Self-collision: points keep apart as balls, which are wide enough to close the weave."""

import math

from sim.cloth.piece import Piece, between, own_points, pushed
from sim.cloth.state import IDLE, Pair
from sim.jit import Int32, Span, inline, maximum, minimum, subroutine
from sim.maths.scalar import clamp
from sim.maths.vector import Vec3, dot, flattened, length

PAIRS_PER_POINT = 8
_WIDTH, _SIGHT = 0.9, 1.6  # In spacings. Points within sight of each other at rest never meet.
_MOST_LOOKS = 64  # In one cell, so that a cloth that is crushed to a point costs no more.
_PUSH_SPEED = 0.5  # m/s


@inline
def _cell(value: float) -> int:
    return math.floor(clamp(value, -1e6, 1e6))


@inline
def _bucket(x: int, y: int, z: int, count: int) -> int:
    return (x * 73856093 ^ y * 19349663 ^ z * 83492791) % 2147483647 * count >> 31


@subroutine
def find_pairs(piece: Piece, pairs: Span[Pair], buckets: Span[Int32], chains: Span[Int32]) -> int:
    """Fill in the pairs that are within sight, and count them.

    Cells are twice that wide, so each point looks in eight, at the points put there before it.
    """
    points, knots, sight, count = piece.points, piece.knots, _SIGHT * piece.sheet.spacing, 0
    for i in range(len(buckets)):
        buckets[i] = IDLE
    for i in own_points(piece):
        if knots[i].lost:
            continue
        here = points[i].position
        at = here * (0.5 / sight)
        x, y, z = _cell(at.x - 0.5), _cell(at.y - 0.5), _cell(at.z - 0.5)
        for k in range(8):
            other = buckets[_bucket(x + (k & 1), y + (k >> 1 & 1), z + (k >> 2), len(buckets))]
            looks = 0
            while other != IDLE and looks < _MOST_LOOKS:
                is_near = _is_within(points[other].position - here, sight) and count < len(pairs)
                if is_near and not _is_within(knots[other].rest - knots[i].rest, sight):
                    pairs[count].first, pairs[count].second = other, i
                    count += 1
                other, looks = chains[other], looks + 1
        own = _bucket(_cell(at.x), _cell(at.y), _cell(at.z), len(buckets))
        chains[i], buckets[own] = buckets[own], i
    return count


@inline
def _is_within(offset: Vec3, reach: float) -> bool:
    return dot(offset, offset) < reach * reach


@subroutine
def solve_pairs(piece: Piece, pairs: Span[Pair], substep: float) -> None:
    """Stop each two at their width by the end of the substep, with friction."""
    points, width = piece.points, _WIDTH * piece.sheet.spacing
    for i in range(len(pairs)):
        a, b = points[pairs[i].first], points[pairs[i].second]
        mobility = a.inverse_mass + b.inverse_mass
        if not _is_within(between(a, b, substep), width) or mobility == 0.0:
            continue
        apart, velocity = b.position - a.position, b.velocity - a.velocity
        distance = maximum(length(apart), 1e-9)
        normal = apart * (1.0 / distance)
        needed = minimum((width - distance) / substep, _PUSH_SPEED) - dot(velocity, normal)
        if needed > 0.0:
            slip = flattened(velocity, normal)
            grip = minimum(piece.params.friction * needed / maximum(length(slip), 1e-9), 1.0)
            impulse = (normal * needed - slip * grip) * (1.0 / mobility)
            points[pairs[i].first], points[pairs[i].second] = pushed(a, -impulse), pushed(b, impulse)
