"""Merges the points that lie near each other."""

import math

import numpy as np
import numpy.typing as npt

from sim.jit import Int32, Record, Table, inline, kernel
from sim.maths.vector import Vec3, dot

_CELL = 8.0  # In weld distances. Most points are then near no border, and search one cell.
_PRIME = 2**31 - 1


class _Welding(Record):
    distance: float
    points: Table[Vec3]
    leaders: Table[Int32]  # By point: the one that it is merged into, or itself.
    buckets: Table[Int32]  # By a hash of a cell: its latest leader, or -1.
    earlier: Table[Int32]  # By leader: the one before it in its bucket, or -1.


def welded(
    points: npt.NDArray[np.float64], distance: float
) -> tuple[npt.NDArray[np.float64], npt.NDArray[np.intp]]:
    """Return the points that remain, in order, and the place among them of each point given.

    A point merges into the first that remains within ``distance``. So none moves further than that,
    however densely they lie, and no two that remain are so near.
    """
    welding, count = _Welding(), len(points)
    welding.points.add(count), welding.leaders.add(count), welding.earlier.add(count)
    welding.buckets.add(2 * count + 1)
    welding.distance, welding.points.array[:], welding.buckets.array[:] = distance, points, -1
    _weld(welding)
    remains = welding.leaders.array == np.arange(count)
    return points[remains], (np.cumsum(remains) - 1)[welding.leaders.array]


@kernel
def _weld(welding: _Welding) -> None:
    for row in range(len(welding.points)):
        (x, y, z), leader, reach = welding.points[row], row, welding.distance
        for i in range(_cell(welding, x - reach), _cell(welding, x + reach) + 1):
            for j in range(_cell(welding, y - reach), _cell(welding, y + reach) + 1):
                for k in range(_cell(welding, z - reach), _cell(welding, z + reach) + 1):
                    leader = min(leader, _first_near(welding, row, _bucket(welding, i, j, k)))
        welding.leaders[row] = leader
        if leader == row:
            bucket = _bucket(welding, _cell(welding, x), _cell(welding, y), _cell(welding, z))
            welding.earlier[row], welding.buckets[bucket] = welding.buckets[bucket], row


@inline
def _cell(welding: _Welding, coordinate: float) -> int:
    """Round numbers, which are common, lie in the middle of a cell."""
    return math.floor(coordinate / (_CELL * welding.distance) + 0.5)


@inline
def _bucket(welding: _Welding, i: int, j: int, k: int) -> int:
    mixed = i % _PRIME * 73856093 + j % _PRIME * 19349663 + k % _PRIME * 83492791
    return mixed % _PRIME % len(welding.buckets)


@inline
def _first_near(welding: _Welding, row: int, bucket: int) -> int:
    first, other = row, welding.buckets[bucket]
    while other >= 0:
        away = welding.points[other] - welding.points[row]
        if dot(away, away) <= welding.distance * welding.distance:
            first = other
        other = welding.earlier[other]
    return first
