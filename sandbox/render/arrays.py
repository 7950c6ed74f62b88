"""Vectors, quaternions and colours by the arrayful. Only drawing uses these."""

from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

Floats: TypeAlias = npt.NDArray[np.floating[Any]]
Rgb: TypeAlias = tuple[float, float, float]

UP = np.array([0.0, 1.0, 0.0])
NO_TURN = np.array([0.0, 0.0, 0.0, 1.0])
_ROUND_NUMBERS = np.array([1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10])
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def cross(a: Floats, b: Floats) -> Floats:
    """Return vector products. ``np.cross`` spends far longer on its arguments."""
    return a[..., _NEXT] * b[..., _LAST] - a[..., _LAST] * b[..., _NEXT]


def lengths(vectors: Floats) -> Floats:
    """Return the length of each vector, as a column."""
    return np.asarray(np.sqrt((vectors * vectors).sum(-1, keepdims=True)))


def unit(vectors: Floats) -> Floats:
    """Return directions. A zero vector stays zero."""
    return vectors / np.maximum(lengths(vectors), 1e-12)


def rotate(rotations: Floats, vectors: Floats) -> Floats:
    """Rotate vectors by quaternions."""
    twice = 2.0 * cross(rotations[..., :3], vectors)
    return vectors + rotations[..., 3:] * twice + cross(rotations[..., :3], twice)


def compose(outer: Floats, inner: Floats) -> Floats:
    """Return the quaternions of ``inner`` followed by ``outer``."""
    a, b, a_w, b_w = outer[..., :3], inner[..., :3], outer[..., 3:], inner[..., 3:]
    scalar = a_w * b_w - (a * b).sum(-1, keepdims=True)
    return np.concatenate([a_w * b + b_w * a + cross(a, b), scalar], -1)


def from_up(directions: Floats) -> Floats:
    """Return the shortest rotations that take +y to some unit vectors."""
    x, y, z = np.moveaxis(directions, -1, 0)
    return unit(np.stack([z + 1e-9, 0.0 * y, -x, 1.0 + y], -1))


def round_number(wanted: float) -> float:
    """Return the nearest number that is easy to read off a scale."""
    rounds = _ROUND_NUMBERS * 10.0 ** np.floor(np.log10(wanted))
    return float(rounds[abs(rounds - wanted).argmin()])


def rgb(code: str) -> Rgb:
    """Return ``#rrggbb`` as the screen shows it."""
    red, green, blue = bytes.fromhex(code[1:])
    return red / 255, green / 255, blue / 255


def albedo(code: str) -> Rgb:
    """Return the linear colour that looks like ``#rrggbb`` in daylight."""
    red, green, blue = albedos(np.array(rgb(code))).tolist()
    return red, green, blue


def albedos(shown: Floats) -> Floats:
    """Return that for colours whose parts are from 0 to 1."""
    return 0.8 * shown**2.4
