"""Vectors, quaternions and colours by the arrayful. Only drawing uses these.

For one car, numpy's time goes into calls and not into sums. Each product is therefore a table of
coefficients, which one multiplication of matrices applies.
"""

from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

Floats: TypeAlias = npt.NDArray[np.floating[Any]]
Rgb: TypeAlias = tuple[float, float, float]

UP = np.array([0.0, 1.0, 0.0])
NO_TURN = np.array([0.0, 0.0, 0.0, 1.0])
_ROUND_NUMBERS = np.array([1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10])
_X, _Y, _Z = _AXES = np.eye(3)
_CROSS = np.cross(_AXES[:, None], _AXES)  # [i, j] is the product of axes i and j.
_HAMILTON = np.zeros((4, 4, 4))  # Likewise, of the parts of two quaternions.
_HAMILTON[:3, :3, :3], _HAMILTON[:3, :3, 3] = _CROSS, -_AXES
_HAMILTON[3] = _HAMILTON[:, 3] = np.eye(4)
# What parts i and j of q add to q v q*, as a matrix that takes v.
_SANDWICH = np.einsum("ivk,kjo,j->ijvo", _HAMILTON[:, :3], _HAMILTON[..., :3], (-1, -1, -1, 1))
_HALFWAY_UP = np.column_stack([_Z, 0.0 * _Y, -_X, _Y]), np.array([1e-9, 0.0, 0.0, 1.0])


def _product(a: Floats, b: Floats, table: Floats) -> Floats:
    # In Fortran's order the inner loop runs down a whole column, and not across 3 or 4 numbers.
    pairs, count = np.multiply(b[..., :, None], a[..., None, :], order="F"), len(table) ** 2
    return np.asarray(pairs.reshape(*pairs.shape[:-2], count, order="F") @ table.reshape(count, -1))


def cross(a: Floats, b: Floats) -> Floats:
    """Return vector products. ``np.cross`` spends far longer on its arguments."""
    return _product(a, b, _CROSS)


def lengths(vectors: Floats) -> Floats:
    """Return the length of each vector, as a column."""
    return np.asarray(np.sqrt(np.vecdot(vectors, vectors)[..., None]))


def unit(vectors: Floats) -> Floats:
    """Return directions. A zero vector stays zero."""
    return vectors / np.maximum(lengths(vectors), 1e-12)


def axes_of(rotations: Floats) -> Floats:
    """Return where unit quaternions take x, y and z, as the rows of matrices."""
    return _product(rotations, rotations, _SANDWICH).reshape(*rotations.shape[:-1], 3, 3)


def along(axes: Floats, vectors: Floats) -> Floats:
    """Return vectors that are given along some axes."""
    return np.asarray(np.multiply(vectors[..., None], axes, order="F").sum(-2))


def rotate(rotations: Floats, vectors: Floats) -> Floats:
    """Rotate vectors by unit quaternions."""
    return along(axes_of(rotations), vectors)


def compose(outer: Floats, inner: Floats) -> Floats:
    """Return the quaternions of ``inner`` followed by ``outer``."""
    return _product(outer, inner, _HAMILTON)


def from_up(directions: Floats) -> Floats:
    """Return the shortest rotations that take +y to some unit vectors."""
    matrix, offset = _HALFWAY_UP
    return unit(directions @ matrix + offset)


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
