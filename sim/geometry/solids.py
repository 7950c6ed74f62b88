"""Turns a geometry into the form that kernels know, with its data in a library."""

from typing import Any

import numpy as np

from sim.geometry.custom import outline_of, support_of
from sim.geometry.hulls import Polyhedron, centroid_of, polyhedron_of
from sim.geometry.meshes import surface_of
from sim.geometry.shapes import (
    Box,
    Capsule,
    ConvexHull,
    Custom,
    Cylinder,
    Geometry,
    Heightfield,
    Sphere,
    TriangleMesh,
)
from sim.jit import Table
from sim.maths.vector import Vec3
from sim.state.bodies import Solid
from sim.state.library import Library

STORED = ConvexHull, TriangleMesh, Heightfield, Custom  # The kinds that take room in a library.


def solid_of(geometry: Geometry, library: Library) -> Solid:
    """Return a geometry's solid, adding its data to the library if it has any."""
    solid = Solid()
    match geometry:
        case Box(half_extents):
            solid.kind, solid.half_extents = "box", Vec3(*half_extents)
        case Sphere(radius):
            solid.kind, solid.radius = "rounded", radius
        case Capsule(radius, half_length):
            solid.kind, solid.radius, solid.half_extents = (
                "rounded",
                radius,
                Vec3(0.0, half_length, 0.0),
            )
        case Cylinder(radius, half_length):
            solid.kind, solid.half_extents = "cylinder", Vec3(radius, half_length, radius)
        case ConvexHull():
            _store_hull(solid, polyhedron_of(geometry), library)
        case Custom():
            _enclose(solid, outline_of(geometry))
            solid.kind, solid.first = "custom", library.supports.add()
            library.supports[solid.first] = support_of(geometry)
        case TriangleMesh() | Heightfield():
            _store_mesh(solid, geometry, library)
    return solid


def _append(table: Table[Any], count: int) -> tuple[int, Any]:
    first = table.add(count)
    return first, table.array[first:]


def _enclose(solid: Solid, polyhedron: Polyhedron) -> None:
    solid.centre = centroid_of(polyhedron)
    solid.half_extents = Vec3(*abs(np.array(polyhedron.points) - solid.centre).max(0).tolist())


def _store_hull(solid: Solid, polyhedron: Polyhedron, library: Library) -> None:
    _enclose(solid, polyhedron)
    solid.kind, solid.count, solid.face_count = (
        "hull",
        len(polyhedron.points),
        len(polyhedron.faces),
    )
    solid.first, vertices = _append(library.vertices, solid.count)
    vertices["position"] = polyhedron.points
    solid.first_face = library.faces.add(solid.face_count)
    for row, (normal, corners) in enumerate(polyhedron.faces, solid.first_face):
        face = library.faces[row]
        face.first, vertices = _append(library.vertices, len(corners))
        face.normal, face.count, vertices["position"] = normal, len(corners), corners


def _store_mesh(solid: Solid, geometry: TriangleMesh | Heightfield, library: Library) -> None:
    surface = surface_of(geometry)
    first_vertex, vertices = _append(library.vertices, len(surface.vertices))
    first_neighbour, neighbours = _append(library.neighbours, len(surface.neighbours))
    neighbours[:] = surface.neighbours + first_vertex
    vertices["position"], vertices["neighbour_count"] = surface.vertices, surface.neighbour_counts
    vertices["first_neighbour"] = (
        first_neighbour + np.cumsum(surface.neighbour_counts) - surface.neighbour_counts
    )

    solid.kind, solid.count, solid.face_count = "mesh", len(surface.nodes), len(surface.triangles)
    solid.first_face, triangles = _append(library.triangles, solid.face_count)
    triangles["corners"] = surface.triangles + first_vertex
    triangles["wings"] = np.where(surface.wings < 0, -1, surface.wings + first_vertex)
    if geometry.face_materials:
        triangles["material"] = np.frombuffer(geometry.face_materials, np.uint8).astype(int) + len(
            library.materials
        )
        for material in geometry.materials:
            library.materials[library.materials.add()] = material

    solid.first, nodes = _append(library.nodes, solid.count)
    nodes[:] = surface.nodes
    low, high = surface.bounds
    solid.centre, solid.half_extents = (high + low) * 0.5, (high - low) * 0.5
