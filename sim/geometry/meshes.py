"""The triangles of a mesh or a heightfield, with their neighbours and their hierarchy."""

from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from sim.geometry.derived import kept_with_geometry
from sim.geometry.hierarchy import build_hierarchy
from sim.geometry.shapes import Heightfield, TriangleMesh
from sim.maths.vector import Vec3
from sim.state.bodies import Bounds

Integers = npt.NDArray[np.intp]


class Surface(NamedTuple):
    """All that kernels need of a mesh. Its numbers count from its own first vertex and triangle."""

    vertices: npt.NDArray[np.float64]
    triangles: Integers
    wings: Integers
    neighbour_counts: Integers
    neighbours: Integers
    nodes: npt.NDArray[Any]
    bounds: Bounds


def triangles_of(geometry: TriangleMesh | Heightfield) -> tuple[npt.NDArray[np.float64], Integers]:
    """Return the vertices, and three numbers of them for each triangle."""
    if isinstance(geometry, TriangleMesh):
        triangles = np.frombuffer(geometry.triangles, "<u4").reshape(-1, 3).astype(np.intp)
        return np.frombuffer(geometry.vertices).reshape(-1, 3), triangles
    heights = np.frombuffer(geometry.heights).reshape(-1, geometry.columns)
    rows, columns = heights.shape
    i, k = np.indices(heights.shape)
    x, z = (i - (rows - 1) / 2) * geometry.spacing[0], (k - (columns - 1) / 2) * geometry.spacing[1]
    a = (i * columns + k)[:-1, :-1].ravel()
    triangles = np.column_stack([a, a + 1, a + columns, a + columns, a + 1, a + columns + 1])
    return np.stack([x, heights, z], -1).reshape(-1, 3), triangles.reshape(-1, 3)


@kept_with_geometry
def surface_of(geometry: TriangleMesh | Heightfield) -> Surface:
    """Find who neighbours whom, and build the hierarchy."""
    vertices, triangles = triangles_of(geometry)
    starts, ends, far = (triangles.take(it, 1).ravel() for it in ((0, 1, 2), (1, 2, 0), (2, 0, 1)))
    keys = np.minimum(starts, ends) * len(vertices) + np.maximum(starts, ends)
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    shared = keys[1:] == keys[:-1]
    wings, before, after = np.full(len(keys), -1), order[:-1][shared], order[1:][shared]
    wings[after], wings[before] = far[before], far[after]

    low, high = np.divmod(keys[np.concatenate([[True], ~shared])], len(vertices))
    owners, neighbours = np.concatenate([low, high]), np.concatenate([high, low])
    a, b, c = (vertices.take(corners, 0) for corners in triangles.T)
    lows, highs = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    return Surface(
        vertices,
        triangles,
        wings.reshape(-1, 3),
        np.bincount(owners, minlength=len(vertices)),
        neighbours[np.argsort(owners, kind="stable")],
        build_hierarchy(lows, highs),
        Bounds(Vec3(*lows.min(0).tolist()), Vec3(*highs.max(0).tolist())),
    )
