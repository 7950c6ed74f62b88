"""The points and triangles of each geometry that a cloth can be cut from."""

import math
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from sim.cloth.parameters import ClothGeometry, Drum, Rectangle
from sim.geometry.meshes import triangles_of
from sim.maths.trigonometry import sin_cos

Floats: TypeAlias = npt.NDArray[np.float64]
Integers: TypeAlias = npt.NDArray[np.intp]


def mesh_of(geometry: ClothGeometry) -> tuple[Floats, Integers]:
    """Return the points, and three numbers of them for each triangle."""
    if isinstance(geometry, Rectangle):
        return _rectangle(geometry)
    if isinstance(geometry, Drum):
        return _drum(geometry)
    points, triangles = triangles_of(geometry)
    used, numbers = np.unique(triangles, return_inverse=True)
    return points[used], numbers.reshape(-1, 3)


def _rectangle(grid: Rectangle) -> tuple[Floats, Integers]:
    """Alternate the diagonals, so that it folds alike to either side."""
    (width, height), (columns, rows) = grid.size, grid.points
    row, column = np.indices((rows, columns))
    x, y = (column / (columns - 1) - 0.5) * width, (row / (rows - 1) - 0.5) * height
    a = (row * columns + column)[:-1, :-1].reshape(-1, 1)
    b, c, d = a + 1, a + columns + 1, a + columns
    rising = (row + column)[:-1, :-1].reshape(-1, 1) % 2 == 0
    triangles = np.where(rising, np.hstack([a, b, c, a, c, d]), np.hstack([a, b, d, b, c, d]))
    return np.stack([x, y, 0.0 * x], -1).reshape(-1, 3), triangles.reshape(-1, 3)


def _drum(drum: Drum) -> tuple[Floats, Integers]:
    """Stitch rings together, from the middle of the bottom up the wall to that of the top."""
    steps, half = max(round(drum.sides / 6), 1), 0.5 * drum.height
    lid = [(max(drum.sides * i // steps, 1), drum.radius * i / steps) for i in range(steps)]
    rings = [(count, radius, -half) for count, radius in lid]
    rings += [
        (drum.sides, drum.radius, drum.height * i / drum.bands - half)
        for i in range(drum.bands + 1)
    ]
    rings += [(count, radius, half) for count, radius in reversed(lid)]
    points: list[tuple[float, float, float]] = []
    loops = []
    for place, (count, radius, y) in enumerate(rings):
        turns = [(i + 0.5 * (place % 2)) / count for i in range(count + 1)]
        loops.append([(turn, len(points) + i % count) for i, turn in enumerate(turns)])
        for sine, cosine in (sin_cos(turn * math.tau) for turn in turns[:-1]):
            points.append((radius * sine, y, radius * cosine))
    triangles = [it for below, above in pairwise(loops) for it in _stitches(below, above)]
    return np.array(points), np.array([it for it in triangles if len({*it}) == 3])


def _stitches(
    below: list[tuple[float, int]], above: list[tuple[float, int]]
) -> list[tuple[int, int, int]]:
    """Go round two loops of turns and points, always along the edge that lags."""
    triangles, i, k = [], 0, 0
    while i + 1 < len(below) or k + 1 < len(above):
        low, high = (
            loop[at][0] + loop[at + 1][0] if at + 1 < len(loop) else math.inf
            for loop, at in ((below, i), (above, k))
        )
        if low <= high:
            triangles.append((below[i][1], below[i + 1][1], above[k][1]))
            i += 1
        else:
            triangles.append((below[i][1], above[k + 1][1], above[k][1]))
            k += 1
    return triangles
