"""The states of bodies as rows of an array, and the arithmetic of their differences."""

from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

Floats: TypeAlias = npt.NDArray[np.float64]
Indices: TypeAlias = npt.NDArray[np.intp]
Rows: TypeAlias = npt.NDArray[Any]

# A pose is that of the mass frame. ``slack`` is how far rounding may have moved each of the four.
STATE = np.dtype(
    [
        ("id", np.int64),
        ("position", float, 3),
        ("rotation", float, 4),
        ("velocity", float, 3),
        ("spin", float, 3),
        ("slack", float, 4),
        ("asleep", bool),
    ]
)
# A difference has these four vectors, in this order, along its second axis.
MOVE, TURN, VELOCITY, SPIN = range(4)


def sizes(vectors: Floats) -> Floats:
    """Return the length of each vector."""
    return np.asarray(np.sqrt((vectors * vectors).sum(-1)))


def product(a: Floats, b: Floats) -> Floats:
    """Multiply rows of quaternions."""
    (x, y, z, w), (i, j, k, r) = a.T, b.T
    parts = (
        w * i + x * r + y * k - z * j,
        w * j + y * r + z * i - x * k,
        w * k + z * r + x * j - y * i,
        w * r - x * i - y * j - z * k,
    )
    return np.stack(parts, -1)


def rotated(rotations: Floats, vectors: Floats) -> Floats:
    """Turn each vector by its quaternion."""
    twice = 2.0 * np.cross(rotations[:, :3], vectors)
    return np.asarray(vectors + rotations[:, 3:] * twice + np.cross(rotations[:, :3], twice))


def rotations_by(turns: Floats) -> Floats:
    """Return quaternions for vectors of twice the sine of half an angle, or nearly the angle."""
    halves = turns / np.maximum(sizes(turns), 2.0)[:, None]
    return np.column_stack([halves, np.sqrt(np.maximum(1.0 - (halves * halves).sum(1), 0.0))])


def difference(target: Rows, start: Rows) -> Floats:
    """Return what takes each of some states to another."""
    turns = product(target["rotation"], start["rotation"] * (-1.0, -1.0, -1.0, 1.0))
    moves, speeds, spins = (target[it] - start[it] for it in ("position", "velocity", "spin"))
    return np.stack([moves, turns[:, :3] * np.copysign(2.0, turns[:, 3:]), speeds, spins], 1)
