"""Arrays of vectors, whose last axis is x, y and z."""

import numpy as np

from sandbox.documents.axes import Numbers


def rotated(rotations: Numbers, vectors: Numbers) -> Numbers:
    """Turn vectors by quaternions."""
    twice = 2.0 * cross(rotations, vectors)
    return np.asarray(vectors + rotations[..., 3:] * twice + cross(rotations, twice))


def cross(a: Numbers, b: Numbers) -> Numbers:
    """Return the cross products of the first three columns, in less time than NumPy's takes."""
    parts = [a[..., i] * b[..., j] - a[..., j] * b[..., i] for i, j in ((1, 2), (2, 0), (0, 1))]
    return np.stack(parts, -1)


def lengths(vectors: Numbers) -> Numbers:
    """Return the length of each vector."""
    return np.asarray(np.sqrt(np.vecdot(vectors, vectors)))
