"""Brings a piecewise linear curve to a number of points. Beyond its ends a curve is level."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np

Points: TypeAlias = Sequence[Sequence[float]]  # Each is x, and then one value or several.


def read_at(points: Points, x: float) -> list[float]:
    """Return a curve's values at one place."""
    places, *columns = zip(*points, strict=True)
    return [float(np.interp(x, places, it)) for it in columns]


def greatest_error(a: Points, b: Points, low: float = -np.inf, high: float = np.inf) -> float:
    """Return the greatest distance between two curves' values, which is at a point of one."""
    places = {min(max(it[0], low), high) for it in (*a, *b)}
    return max(float(np.linalg.norm(np.subtract(read_at(a, x), read_at(b, x)))) for x in places)


def clipped(points: Points, low: float, high: float) -> list[list[float]]:
    """Return the same curve, with no point outside a range."""
    places = sorted({min(max(it[0], low), high) for it in points})
    return [[x, *read_at(points, x)] for x in places]


def thinned(points: Points, count: int) -> list[list[float]]:
    """Return at most ``count`` of the points, chosen so that the greatest error is least."""
    rows = np.array(points, float)
    if len(rows) <= count:
        return [list(it) for it in points]

    @cache
    def error(first: int, last: int) -> float:
        """Of a straight line between two points, or of a level one out to an end."""
        part = rows[max(first, 0) : last + 1]
        ends = rows[[it for it in (first, last) if 0 <= it < len(rows)]]
        line = np.column_stack([np.interp(part[:, 0], ends[:, 0], it) for it in ends.T[1:]])
        return float(np.linalg.norm(line - part[:, 1:], axis=1).max())

    @cache
    def best(first: int, left: int) -> tuple[float, tuple[int, ...]]:
        """Return the error from one kept point on, and the further ones to keep."""
        choices: list[tuple[float, tuple[int, ...]]] = []
        if first >= 0:
            choices.append((error(first, len(rows)), ()))
        for following in range(first + 1, len(rows) if left else 0):
            worst, rest = best(following, left - 1)
            choices.append((max(worst, error(first, following)), (following, *rest)))
        return min(choices, key=lambda it: it[0])

    return [list(points[i]) for i in best(-1, count)[1]]


def filled(points: Points, count: int) -> list[list[float]]:
    """Return the same curve from x = 0 with ``count`` points, if it has fewer."""
    places = [it[0] for it in points]
    if len(places) < count and places[0] > 0.0:
        places.insert(0, 0.0)
    if len(places) == 1:
        places.append(1.0)
    while len(places) < count:
        low, high = max(pairwise(places), key=lambda it: it[1] - it[0])
        places = sorted([*places, 0.5 * (low + high)])
    return [[x, *read_at(points, x)] for x in places]


def load_line(points: Points) -> list[list[float]]:
    """Return two points from x = 0 for a load filter, which keep its value at the rest load."""
    (at_rest,), lines = read_at(points, 1.0), []
    exact = filled(thinned(clipped(points, 0.0, np.inf), 2), 2)
    if exact[0][0] == 0.0 and greatest_error(points, exact, 0.0) < 1e-12:
        return exact
    for x in [it[0] for it in points if it[0] > 1.0] or [1.0]:
        (y,) = read_at(points, x)
        start = (at_rest * x - y) / (x - 1.0) if x > 1.0 else read_at(points, 0.0)[0]
        lines.append([[0.0, start], [x, y]] if start >= 0.0 else [[0.0, 0.0], [x, at_rest * x]])
    return min(lines, key=lambda it: greatest_error(points, it, 0.0))
