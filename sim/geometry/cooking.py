"""Cooking: checks and mends raw arrays, and makes a geometry of them.

These functions take all their parameters and touch no scene, so any threads may call them at once.
They also do the slow part of the work, so that adding the result to a scene is quick.
"""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

from sim.geometry.hulls import outer_points, polyhedron_of
from sim.geometry.meshes import surface_of
from sim.geometry.shapes import (
    MAX_HULL_VERTICES,
    MAX_TRIANGLES,
    ConvexHull,
    Heightfield,
    TriangleMesh,
)
from sim.geometry.welding import welded
from sim.parameters.declare import LARGEST
from sim.parameters.paths import ParameterError
from sim.parameters.validation import validated
from sim.state.settings import Material

Surface = TypeVar("Surface", TriangleMesh, Heightfield)
Floats = npt.NDArray[np.float64]


def as_rows(name: str, values: npt.ArrayLike, most: int) -> npt.NDArray[Any]:
    """Return one row, or up to ``most`` of them, as an array that is yet to be checked."""
    try:
        rows = np.atleast_2d(values)
    except ValueError:
        raise ParameterError(name, "expected rows of equally many numbers") from None
    if len(rows) > most:
        raise ParameterError(name, f"there are {len(rows):,} rows; one call takes up to {most:,}")
    return rows


def checked_array(
    name: str, values: npt.ArrayLike, width: int | None, largest: float = LARGEST
) -> Floats:
    """Return rows of finite numbers, all of one width."""
    try:
        array = np.asarray(values, float)
    except (TypeError, ValueError, OverflowError):
        array = np.zeros(0)
    if array.ndim != 2 or not array.size or array.shape[1] != (width or array.shape[1]):
        raise ParameterError(
            name, f"expected one or more rows of {width or 'equally many'} numbers"
        )
    if not (-largest <= array.min() and array.max() <= largest):
        bad = np.flatnonzero(~(abs(array) <= largest)) // array.shape[1]
        raise ParameterError(
            f"{name}.{bad[0]}", f"{array[bad[0]].tolist()[:8]} is not finite and within {largest:g}"
        )
    return array


def _whole_numbers(name: str, array: Floats, end: int) -> npt.NDArray[np.intp]:
    numbers = array.astype(np.intp)
    wrong = (array < 0) | (array >= end) | (array != numbers)
    if (bad := np.flatnonzero(wrong) // array.shape[1]).size:
        raise ParameterError(
            f"{name}.{bad[0]}", f"{array[bad[0]].tolist()} must be whole, from 0 and below {end}"
        )
    return numbers


def _face_materials(
    chosen: npt.ArrayLike | None, materials: Sequence[Material], *counts: int
) -> npt.NDArray[np.uint8]:
    if chosen is None:
        return np.zeros(counts[0] if materials else 0, np.uint8)
    column = checked_array("face_materials", np.array(chosen, object).reshape(-1, 1), 1)
    if len(column) not in counts:
        raise ParameterError("face_materials", f"has {len(column)} numbers for {counts[0]} faces")
    numbers = _whole_numbers("face_materials", column, len(materials))
    return np.repeat(numbers, counts[0] // len(column)).astype(np.uint8)


def cook_convex_hull(
    points: npt.ArrayLike, max_vertices: int = 64, min_thickness: float = 0.0
) -> ConvexHull:
    """Return the hull of some points, with at most ``max_vertices`` of those that matter most.

    Points that lie flat are thickened to ``min_thickness``, or refused if that is 0.
    """
    cloud = checked_array("points", points, 3)
    if not (isinstance(max_vertices, int) and 8 <= max_vertices <= MAX_HULL_VERTICES):
        raise ParameterError("max_vertices", f"{max_vertices} is outside 8 to {MAX_HULL_VERTICES}")
    if not 0.0 <= min_thickness <= LARGEST:
        raise ParameterError("min_thickness", f"{min_thickness} is outside 0 to {LARGEST:g} m")
    hull = ConvexHull(outer_points(cloud, max_vertices, min_thickness).tobytes())
    polyhedron_of(hull)
    return hull


def cook_triangle_mesh(
    vertices: npt.ArrayLike,
    triangles: npt.ArrayLike,
    materials: Sequence[Material] = (),
    face_materials: npt.ArrayLike | None = None,
    weld_distance: float = 1e-6,
) -> TriangleMesh:
    """Return a mesh whose near vertices are welded, less its flat and its repeated triangles.

    The triangles that remain keep their order. ``face_materials`` has a place in ``materials`` for
    each triangle given.
    """
    points = checked_array("vertices", vertices, 3)
    faces = _whole_numbers("triangles", checked_array("triangles", triangles, 3), len(points))
    if len(faces) > MAX_TRIANGLES:
        raise ParameterError(
            "triangles", f"there are {len(faces):,}, and the limit is {MAX_TRIANGLES:,}"
        )
    if not 1e-9 <= weld_distance <= LARGEST:
        raise ParameterError("weld_distance", f"{weld_distance} is outside 1e-09 to {LARGEST:g} m")
    chosen = _face_materials(face_materials, materials, len(faces))

    points, places = welded(points, weld_distance)
    order = np.lexsort(points.T)  # Near vertices then lie near each other in memory.
    points, faces = points.take(order, 0), np.argsort(order)[places][faces]
    solid = np.flatnonzero(_have_area(points, faces))
    if not solid.size:
        raise ParameterError("triangles", "none has any area")
    kept = solid[_first_of_equal_triangles(faces.take(solid, 0), len(points))]
    stored = (
        faces.take(kept, 0).astype("<u4").tobytes(),
        materials,
        chosen[kept].tobytes() if chosen.size else b"",
    )
    return _prepared(TriangleMesh, points.tobytes(), *stored)


def cook_heightfield(
    heights: npt.ArrayLike,
    spacing: tuple[float, float] = (1.0, 1.0),
    materials: Sequence[Material] = (),
    face_materials: npt.ArrayLike | None = None,
) -> Heightfield:
    """Return a heightfield whose ``heights[i][k]`` lies ``i`` samples along x and ``k`` along z.

    ``face_materials`` has a place in ``materials`` for each cell, or for each of its two triangles.
    """
    grid = checked_array("heights", heights, None)
    cells = (len(grid) - 1) * (grid.shape[1] - 1)
    if not cells:
        raise ParameterError("heights", "it needs at least 2 rows of 2")
    chosen = _face_materials(face_materials, materials, 2 * cells, cells)
    return _prepared(
        Heightfield, grid.tobytes(), grid.shape[1], spacing, materials, chosen.tobytes()
    )


def _prepared(cls: type[Surface], *values: Any) -> Surface:
    geometry = validated(dict(zip(cls.__struct_fields__, values, strict=True)), cls)
    surface_of(geometry)
    return geometry


# These two work on whole columns, as numpy is slow along rows of three.


def _have_area(points: Floats, faces: npt.NDArray[np.intp]) -> npt.NDArray[np.bool_]:
    a, b, c = (points.T.take(corners, 1) for corners in faces.T)
    u, v = b - a, c - a
    normal = [u[i] * v[k] - u[k] * v[i] for i, k in ((1, 2), (2, 0), (0, 1))]
    area, *edges = (x * x + y * y + z * z for x, y, z in (normal, u, v, c - b))
    have: npt.NDArray[np.bool_] = area > 1e-18 * np.square(np.max(edges, 0))
    return have


def _first_of_equal_triangles(faces: npt.NDArray[np.intp], vertices: int) -> npt.NDArray[np.intp]:
    """Return the place of the first of each set with the same corners, in order."""
    a, b, c = faces.T
    low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    ends, total = low * vertices + high, a + b + c
    order = np.lexsort((total, ends))
    differs = (np.diff(ends[order]) != 0) | (np.diff(total[order]) != 0)
    return np.sort(order[np.concatenate([[True], differs])])
