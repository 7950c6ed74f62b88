"""The meshes and the outlines of the geometries that have their own data."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

import sim
from sandbox.render import meshes
from sandbox.render.arrays import UP, Floats
from sandbox.render.coloured_meshes import ground_mesh
from sim.geometry.custom import outline_of
from sim.geometry.hulls import Polyhedron, polyhedron_of
from sim.geometry.meshes import triangles_of
from sim.geometry.shapes import Geometry

_UNKNOWN_HALF_SIZE = 0.2
_PLANE_HALF_SIZE = 1e3
_TURNS = np.linspace(0.0, 2.0 * np.pi, 33)
_CIRCLE = np.stack([np.cos(_TURNS), 0.0 * _TURNS, np.sin(_TURNS)], -1)
_HOOP = np.stack([_CIRCLE[:-1], _CIRCLE[1:]], 1)  # The lines of a unit circle about y.
_SHADES = np.array([1.0, 2.6, 0.5, 1.7])  # Tell a mesh's materials apart.


def mesh_of(
    geometry: sim.ConvexHull | sim.Custom | sim.TriangleMesh | sim.Heightfield,
    colours: tuple[str, ...] = (),
) -> Floats:
    """Return the very faces that collide. A custom shape whose kernel is missing is a small box."""
    if isinstance(geometry, sim.TriangleMesh | sim.Heightfield):
        if colours:
            return ground_mesh(geometry, colours)
        vertices, triangles = triangles_of(geometry)
        materials = np.frombuffer(geometry.face_materials or bytes(1), np.uint8)
        return meshes.faceted(
            vertices[triangles], _SHADES[materials % len(_SHADES)], both_sides=True
        )
    if (polyhedron := _polyhedron(geometry)) is None:
        return meshes.box(half=_UNKNOWN_HALF_SIZE)
    fans = [(first, b, c) for _, (first, *others) in polyhedron.faces for b, c in pairwise(others)]
    return meshes.faceted(np.array(fans))


@lru_cache(256)
def outline_lines(geometry: Geometry) -> Floats:
    """Return pairs of points on a geometry: its edges, or hoops where it is round."""
    match geometry:
        case sim.Plane():
            return _box_edges((_PLANE_HALF_SIZE, 0.0, _PLANE_HALF_SIZE))
        case sim.Box(half_extents):
            return _box_edges(half_extents)
        case sim.Sphere(radius):
            return np.concatenate([np.roll(_HOOP * radius, axis, -1) for axis in range(3)])
        case sim.Cylinder(radius, half_length):
            return _tube_lines(radius, half_length)
        case sim.Capsule(radius, half_length):
            arch = _HOOP[: len(_HOOP) // 2, :, [0, 2, 1]] * radius + UP * half_length
            cap = np.concatenate([arch, arch[..., ::-1]])
            return np.concatenate([_tube_lines(radius, half_length), cap, -cap])
        case sim.TriangleMesh() | sim.Heightfield():
            vertices, triangles = triangles_of(geometry)
            ends = np.sort(np.stack([triangles, np.roll(triangles, 1, 1)], -1).reshape(-1, 2))
            edges = np.unique(ends[:, 0] * len(vertices) + ends[:, 1])
            return np.asarray(vertices[np.stack(np.divmod(edges, len(vertices)), -1)])
    if (polyhedron := _polyhedron(geometry)) is None:
        return _box_edges((_UNKNOWN_HALF_SIZE,) * 3)
    sides = (pairwise([*corners, corners[0]]) for _, corners in polyhedron.faces)
    return np.array(sorted({(min(ends), max(ends)) for side in sides for ends in side}))


def _polyhedron(geometry: sim.ConvexHull | sim.Custom) -> Polyhedron | None:
    try:
        return outline_of(geometry) if isinstance(geometry, sim.Custom) else polyhedron_of(geometry)
    except sim.ParameterError:
        return None


def _box_edges(half_extents: tuple[float, float, float]) -> Floats:
    corners = np.where(np.arange(8)[:, None] >> np.arange(3) & 1, 1.0, -1.0) * half_extents
    edges = np.array([(i, i | bit) for i in range(8) for bit in (1, 2, 4) if not i & bit])
    return np.array(corners[edges], float)


def _tube_lines(radius: float, half_length: float) -> Floats:
    top, bottom = _HOOP * radius + UP * half_length, _HOOP * radius - UP * half_length
    sides = np.stack([bottom[:, 0], top[:, 0]], 1)[:: len(_HOOP) // 4]
    return np.concatenate([top, bottom, sides])
