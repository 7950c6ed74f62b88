"""Small functions of one number, and piecewise linear curves."""

from collections.abc import Sequence

from sim.jit import Real, inline, maximum, minimum, sqrt
from sim.maths.vector import ZERO, Vec3


@inline
def clamp(value: Real, low: Real | float, high: Real | float) -> Real:
    """Return the nearest value between ``low`` and ``high``."""
    return minimum(maximum(value, low), high)


@inline
def inverse_root(value: float) -> float:
    """Return 1 / sqrt(value). The processor takes the root and the quotient at the same time."""
    return sqrt(value) * (1.0 / value)


@inline
def sign(value: float) -> float:
    """Return -1, 0 or 1."""
    return 1.0 if value > 0.0 else -1.0 if value < 0.0 else 0.0


@inline
def side(value: float) -> float:
    """Return -1 for a negative value, otherwise 1."""
    return -1.0 if value < 0.0 else 1.0


@inline
def _bracket(points: Sequence[tuple[float, ...]], x: float) -> tuple[int, int, float]:
    """Return the points on either side of ``x``, and how far it lies towards the second."""
    if x <= points[0][0]:
        return 0, 0, 0.0
    for i in range(1, len(points)):
        if x < points[i][0]:
            return i - 1, i, (x - points[i - 1][0]) / (points[i][0] - points[i - 1][0])
    return len(points) - 1, len(points) - 1, 0.0


@inline
def curve_at(points: Sequence[tuple[float, float]], x: float) -> float:
    """Read a curve of (x, y) points. It is level beyond both ends, and zero if empty."""
    if len(points) == 0:
        return 0.0
    left, level = points[0]
    for i in range(1, len(points) if x > left else 0):
        right, next_level = points[i]
        if x < right:
            rise = next_level - level
            return level + rise * ((x - left) / (right - left)) if rise else level
        left, level = right, next_level
    return level


@inline
def path_at(points: Sequence[tuple[float, float, float, float]], at: float) -> Vec3:
    """Read a curve whose points are a position along it, followed by a vector."""
    if len(points) == 0:
        return ZERO
    before, after, share = _bracket(points, at)
    _, x, y, z = points[before]
    _, next_x, next_y, next_z = points[after]
    return Vec3(x, y, z) + Vec3(next_x - x, next_y - y, next_z - z) * share
