"""The meshes and the outlines of the geometries that have their own data."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

import sim
from sandbox.render import meshes
from sandbox.render.arrays import Floats
from sim.geometry.custom import outline_of
from sim.geometry.hulls import polyhedron_of
from sim.geometry.meshes import triangles_of
from sim.geometry.shapes import Geometry

_UNKNOWN_HALF_SIZE = 0.2
_SHADES = np.array([1.0, 2.6, 0.5, 1.7])  # Tell a mesh's materials apart.


def mesh_of(geometry: sim.ConvexHull | sim.Custom | sim.TriangleMesh | sim.Heightfield) -> Floats:
    """Return the very faces that collide. A custom shape whose kernel is missing is a small box."""
    if isinstance(geometry, sim.TriangleMesh | sim.Heightfield):
        vertices, triangles = triangles_of(geometry)
        materials = np.frombuffer(geometry.face_materials or bytes(1), np.uint8)
        return meshes.faceted(
            vertices[triangles], _SHADES[materials % len(_SHADES)], both_sides=True
        )
    try:
        polyhedron = (
            outline_of(geometry) if isinstance(geometry, sim.Custom) else polyhedron_of(geometry)
        )
    except sim.ParameterError:
        return meshes.box(half=_UNKNOWN_HALF_SIZE)
    fans = [(first, b, c) for _, (first, *others) in polyhedron.faces for b, c in pairwise(others)]
    return meshes.faceted(np.array(fans))


@lru_cache(256)
def outline_lines(geometry: Geometry) -> Floats:
    """Return pairs of points that show where a geometry is: three circles, or its bounds' edges."""
    if isinstance(geometry, sim.Sphere):
        turns = np.linspace(0.0, 2.0 * np.pi, 33)
        circle = np.stack([np.cos(turns), np.sin(turns), 0.0 * turns], -1) * geometry.radius
        rings = np.stack([np.roll(circle, axis, -1) for axis in range(3)])
        return np.stack([rings[:, :-1], rings[:, 1:]], 2).reshape(-1, 2, 3)
    try:
        low, high = np.clip(sim.geometry_bounds(geometry), -1e3, 1e3)
    except sim.ParameterError:
        low, high = np.full(3, -_UNKNOWN_HALF_SIZE), np.full(3, _UNKNOWN_HALF_SIZE)
    high = high * (1, 0, 1) if isinstance(geometry, sim.Plane) else high
    corners = np.where(np.arange(8)[:, None] >> np.arange(3) & 1, high, low)
    edges = np.array([(i, i | bit) for i in range(8) for bit in (1, 2, 4) if not i & bit])
    return np.array(corners[edges], float)
