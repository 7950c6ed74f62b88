"""The corners and faces of a convex hull. Qhull says which points make faces, and no more."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from sim.geometry.derived import kept_with_geometry
from sim.geometry.shapes import ConvexHull
from sim.maths.trigonometry import atan2
from sim.maths.vector import ZERO, Vec3, cross, dot, length, perpendicular, unit
from sim.parameters.paths import ParameterError

Floats = npt.NDArray[np.float64]
_FLAT = 1e-6  # Thickness as a share of length.
_COPLANAR = 1.0 - 1e-9


class Polyhedron(NamedTuple):
    """Each face is its normal and its corners, anticlockwise from outside."""

    points: list[Vec3]
    faces: list[tuple[Vec3, list[Vec3]]]


def _qhull(points: Floats) -> Any:
    from scipy import spatial  # It takes longer to import than all of the engine.

    try:
        return spatial.ConvexHull(points)
    except spatial.QhullError:
        raise ParameterError("points", "they lie too nearly flat to have a hull") from None


def _heights(points: Floats, direction: Vec3) -> Floats:
    x, y, z = direction
    return points[:, 0] * x + points[:, 1] * y + points[:, 2] * z


def outer_points(points: Floats, most: int, min_thickness: float) -> Floats:
    """Return the corners of the points' hull; if there are too many, those that matter most."""
    start = points[np.square(points - points[0]).sum(1).argmax()]
    span = Vec3(*(points - start)[np.square(points - start).sum(1).argmax()].tolist())
    normals = np.cross(span, points - start)
    normal = Vec3(*normals[np.square(normals).sum(1).argmax()].tolist())
    if length(normal) <= _FLAT * dot(span, span):
        raise ParameterError("points", "they lie on one line, and have no volume")
    heights = _heights(points, unit(normal))
    thickness = heights.max() - heights.min()
    if thickness < min_thickness:
        lift = np.array(unit(normal)) * (0.5 * (min_thickness - thickness))
        points = np.concatenate([points + lift, points - lift])
    elif thickness <= _FLAT * length(span):
        raise ParameterError("points", "they lie in one plane; give min_thickness to thicken them")

    corners = np.unique(points[_qhull(points).vertices], axis=0)
    if len(corners) <= most:
        return corners
    # Grow from a tetrahedron, each time by the point that is furthest outside.
    directions = span, -span, cross(normal, span), -cross(normal, span), normal, -normal
    kept = list(dict.fromkeys(int(_heights(corners, it).argmax()) for it in directions))
    while len(kept) < most:
        centre = corners[kept].mean(0)
        if len(kept) < 4 or np.linalg.matrix_rank(corners[kept] - centre, _FLAT * length(span)) < 3:
            outside = np.min([np.square(corners - corners[it]).sum(1) for it in kept], 0)
        else:
            planes = _qhull(corners[kept]).equations
            outside = np.max([_heights(corners, plane[:3]) + plane[3] for plane in planes], 0)
        kept.append(int(outside.argmax()))
    return corners[sorted(set(kept))]


@kept_with_geometry
def polyhedron_of(hull: ConvexHull) -> Polyhedron:
    """Return a hull with its coplanar triangles merged, in an order that Qhull has no say in."""
    return polyhedron_around(np.frombuffer(hull.points).reshape(-1, 3))


def polyhedron_around(array: Floats) -> Polyhedron:
    """Return the hull of some points."""
    found, points = _qhull(array), [Vec3(*point) for point in array.tolist()]
    sides: dict[int, set[int]] = {}  # By the first triangle of each: the points on it.
    normals = found.equations[:, :3]
    for triangle, corners in enumerate(found.simplices.tolist()):
        first = int((_heights(normals, normals[triangle]) > _COPLANAR).argmax())
        sides.setdefault(first, set()).update(corners)
    corners = [points[i] for i in sorted(found.vertices.tolist())]
    inside = mean_of(corners)
    faces = [
        _face([points[i] for i in side], inside) for side in sorted(map(sorted, sides.values()))
    ]
    return Polyhedron(corners, [face for face in faces if face[0] != ZERO])


def mean_of(points: list[Vec3]) -> Vec3:
    """Return the mean of some points."""
    return sum(points, ZERO) * (1.0 / len(points))


def centroid_of(polyhedron: Polyhedron) -> Vec3:
    """Return the centre of its volume, which is well inside wherever its corners crowd."""
    apex, volume, moment = mean_of(polyhedron.points), 0.0, ZERO
    for _, corners in polyhedron.faces:
        first, *rest = (corner - apex for corner in corners)
        for second, third in pairwise(rest):
            piece = dot(first, cross(second, third))
            volume, moment = volume + piece, moment + (first + second + third) * piece
    return apex + moment * (0.25 / volume)


def _face(corners: list[Vec3], inside: Vec3) -> tuple[Vec3, list[Vec3]]:
    middle = mean_of(corners)
    normal = unit(max((cross(corners[0] - middle, it - middle) for it in corners), key=length))
    normal = normal if dot(normal, middle - inside) > 0.0 else -normal
    u = perpendicular(normal)
    v = cross(normal, u)
    return normal, sorted(corners, key=lambda it: atan2(dot(it - middle, v), dot(it - middle, u)))
