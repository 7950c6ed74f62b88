"""Meshes that bring their own colours: imported ground, and imported bodies."""

import numpy as np

from sandbox.documents.model import Model
from sandbox.documents.polygons import face_normals
from sandbox.render import meshes
from sandbox.render.arrays import Floats, albedo, albedos, unit
from sim import Heightfield, TriangleMesh
from sim.geometry.meshes import triangles_of

_GLOSS = 0.6
_RELIEF, _BAND = 0.1, 2.5  # Faint bands, so many metres high, show the lie of the land.


def ground_mesh(geometry: TriangleMesh | Heightfield, colours: tuple[str, ...]) -> Floats:
    """Return a surface with a colour for each material. A heightfield is shaded smoothly."""
    vertices, triangles = triangles_of(geometry)
    chosen = np.frombuffer(geometry.face_materials or bytes(len(triangles)), np.uint8)
    paints = np.array([albedo(it) for it in colours], np.float32).take(chosen, 0, mode="wrap")
    if isinstance(geometry, TriangleMesh):
        rows = meshes.faceted(vertices[triangles], both_sides=True).reshape(2, -1, 3, 10)
        rows[..., 6:9] = paints[:, None]
        return rows.reshape(-1, 10)
    normals = unit(_sums_at_vertices(face_normals(vertices, triangles), triangles))
    blended = _sums_at_vertices(paints, triangles) / np.bincount(triangles.ravel())[:, None]
    blended *= 1.0 + _RELIEF * np.sin(vertices[:, 1:2] * (np.pi / _BAND))
    corners = np.column_stack([vertices, normals, blended, np.zeros(len(vertices))])
    return corners.astype(np.float32).take(triangles.ravel(), 0)


def model_mesh(model: Model) -> Floats:
    """Return a body that is smooth where its faces share vertices, and shows from both sides."""
    vertices = np.frombuffer(model.vertices).reshape(-1, 3)
    triangles = np.frombuffer(model.triangles, "<u4").reshape(-1, 3).astype(np.intp)
    smooth = unit(_sums_at_vertices(face_normals(vertices, triangles), triangles))[triangles]
    rows = meshes.faceted(vertices[triangles], both_sides=True).reshape(2, -1, 3, 10)
    front, back = rows[0], rows[1, :, ::-1]
    agree = (smooth * front[..., 3:6]).sum(2, keepdims=True) > 0.85
    front[..., 3:6] = np.where(agree, smooth, front[..., 3:6])
    back[..., 3:6] = -front[..., 3:6]
    rows[..., 6:9] = albedos(np.frombuffer(model.colours, np.uint8).reshape(-1, 1, 3) / 255.0)
    rows[..., 9] = _GLOSS
    return rows.reshape(-1, 10)


def _sums_at_vertices(of_faces: Floats, triangles: np.ndarray) -> Floats:
    return np.column_stack([np.bincount(triangles.ravel(), it.repeat(3)) for it in of_faces.T])
