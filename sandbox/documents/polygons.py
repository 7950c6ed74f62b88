"""Cuts polygons into triangles that cover just them, and face as they do."""

import mapbox_earcut
import numpy as np
import numpy.typing as npt

from sandbox.documents.axes import Numbers

Indices = npt.NDArray[np.int64]


def triangulated(points: Numbers, corners: Indices, sizes: Indices) -> tuple[Indices, Indices]:
    """Return triangles, and the polygon of each, given all polygons' corners end to end."""
    starts = np.cumsum(sizes) - sizes
    triangles, owners = [np.zeros((0, 3), np.int64)], [np.zeros(0, np.int64)]
    for size in np.unique(sizes).tolist():
        chosen = np.flatnonzero(sizes == size)
        rings = corners[starts[chosen, None] + np.arange(size)]
        fans = rings[:, [(0, i, i + 1) for i in range(1, size - 1)]]
        sound = np.ones(len(rings), bool)
        if size > 3:  # A fan will do, unless one of its triangles faces backwards.
            spokes = points[rings[:, 1:]] - points[rings[:, :1]]
            areas = np.cross(spokes[:, :-1], spokes[:, 1:])
            normals = areas.sum(1)
            sound = ((areas * normals[:, None]).sum(2) >= 0.0).all(1)
            for i in np.flatnonzero(~sound):
                triangles.append(rings[i][_ears(points[rings[i]], normals[i])])
                owners.append(np.full(len(triangles[-1]), chosen[i]))
        triangles.append(fans[sound].reshape(-1, 3))
        owners.append(chosen[sound].repeat(size - 2))
    return np.concatenate(triangles), np.concatenate(owners)


def face_normals(vertices: Numbers, triangles: npt.NDArray[np.integer]) -> Numbers:
    """Return each triangle's normal, whose length is twice its area."""
    a, b, c = (vertices[corners] for corners in triangles.T)
    return np.cross(b - a, c - a)


def _ears(ring: Numbers, normal: Numbers) -> Indices:
    flat = np.ascontiguousarray(np.delete(ring, abs(normal).argmax(), 1))
    found = mapbox_earcut.triangulate_float64(flat, np.array([len(ring)], np.uint32))
    return np.sort(np.asarray(found, np.int64).reshape(-1, 3))  # In the ring's own order.
