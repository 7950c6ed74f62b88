"""Slow answers to queries, from closed forms in numpy. None of the engine's geometry is used."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

import sim

FAR = 30.0  # m; beyond any scene of these tests.
SOLIDS = ("box", "sphere", "capsule", "cylinder", "hull", "cone")
SURFACES = ("mesh", "heightfield")


def geometry_of(kind, rng):
    a, b, c = rng.uniform(0.3, 0.8, 3).tolist()
    return {
        "box": lambda: sim.Box((a, b, c)),
        "sphere": lambda: sim.Sphere(a),
        "capsule": lambda: sim.Capsule(a, b),
        "cylinder": lambda: sim.Cylinder(a, b),
        "hull": lambda: sim.cook_convex_hull(rng.uniform(-0.9, 0.9, (6, 3))),
        "cone": lambda: sim.Custom("cone", (a, b)),
        "mesh": lambda: sim.cook_triangle_mesh(
            rng.uniform(-1.5, 1.5, (12, 3)), np.arange(12).reshape(4, 3)
        ),
        "heightfield": lambda: sim.cook_heightfield(rng.uniform(-0.4, 0.4, (3, 4)), (1 + a, 1.0)),
    }[kind]()


def matrix_of(rotation):
    x, y, z, w = rotation
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * skew + 2 * skew @ skew


def polytopes_of(geometry):
    """Return the corners of each convex piece of a flat-sided geometry."""
    if isinstance(geometry, sim.Box):
        return ((np.indices((2, 2, 2)).reshape(3, 8).T * 2 - 1) * geometry.half_extents)[None]
    if isinstance(geometry, sim.ConvexHull):
        return np.frombuffer(geometry.points).reshape(1, -1, 3)
    if isinstance(geometry, sim.TriangleMesh):
        corners = np.frombuffer(geometry.triangles, "<u4").reshape(-1, 3)
        return np.frombuffer(geometry.vertices).reshape(-1, 3)[corners]
    heights = np.frombuffer(geometry.heights).reshape(-1, geometry.columns)
    x, z = (
        (np.arange(count) - (count - 1) / 2) * spacing
        for count, spacing in zip(heights.shape, geometry.spacing, strict=True)
    )
    halves = ((0, 0), (0, 1), (1, 0)), ((1, 0), (0, 1), (1, 1))
    return np.array(
        [
            [(x[i + di], heights[i + di, k + dk], z[k + dk]) for di, dk in half]
            for i, k in np.ndindex(len(x) - 1, len(z) - 1)
            for half in halves
        ]
    )


def _dot(a, b):
    return np.einsum("...i,...i", a, b)


def _size(vectors):
    return np.sqrt(_dot(vectors, vectors))


def _from_triangles(points, triangles):
    edges = np.roll(triangles, -1, 1) - triangles
    normals = np.cross(edges[:, 0], edges[:, 1])
    offsets = points[..., None, :] - triangles
    shares = np.clip(_dot(offsets, edges) / _dot(edges, edges), 0, 1)
    from_edges = _size(offsets - shares[..., None] * edges).min(-1)
    over_face = (_dot(offsets, np.cross(normals[:, None], edges)) >= 0).all(-1)
    return np.where(over_face, abs(_dot(offsets[..., 0, :], normals)) / _size(normals), from_edges)


def _from_hull(points, corners):
    triangles = np.array(list(combinations(corners, 3)))
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]).T
    shadow, own = corners @ normals, points @ normals
    inside = ((shadow.min(0) <= own) & (own <= shadow.max(0))).all(-1)
    return np.where(inside, 0, _from_triangles(points[..., None, :], triangles).min(-1))


class Placed(NamedTuple):
    """A geometry in the world."""

    geometry: object
    position: np.ndarray
    axes: np.ndarray

    def polytopes(self):
        return polytopes_of(self.geometry) @ self.axes.T + self.position

    def distances(self, points):
        """Return how far rows of points are from each convex piece; 0 inside it."""
        local = (points - self.position) @ self.axes
        y, out = local[..., 1], np.hypot(local[..., 0], local[..., 2])
        match self.geometry:
            case sim.Plane():
                return y.clip(0)
            case sim.Box(half):
                return _size((abs(local) - half).clip(0))
            case sim.Sphere(radius):
                return (_size(local) - radius).clip(0)
            case sim.Capsule(radius, half):
                return (np.hypot(out, (abs(y) - half).clip(0)) - radius).clip(0)
            case sim.Cylinder(radius, half):
                return np.hypot((out - radius).clip(0), (abs(y) - half).clip(0))
            case sim.Custom(_, (radius, half)):
                section = np.array([[(-radius, -half, 0), (radius, -half, 0), (0, half, 0)]])
                return _from_triangles(np.stack([out, y, 0 * y], -1), section)
            case sim.ConvexHull():
                return _from_hull(local, polytopes_of(self.geometry)[0])
        return _from_triangles(local, polytopes_of(self.geometry))

    def distance(self, points):
        return self.distances(np.reshape(points, (-1, 1, 3))).min(1)

    def met_by_balls(self, origins, directions, radius):
        """Return how far each ball goes to touch it. Distance to a piece is convex along a line."""

        def gap(travel):
            points = origins[:, None] + directions[:, None] * travel[..., None]
            return self.distances(points) - radius - 1e-7

        low = 0 * gap(np.zeros((len(origins), 1)))
        high = low + FAR
        for _ in range(40):  # Bisect for the first place where it touches, or begins to recede.
            middle = (low + high) / 2
            here = gap(middle)
            past = (here <= 0) | (gap(middle + 1e-9) > here)
            low, high = np.where(past, low, middle), np.where(past, middle, high)
        return np.where(gap(high) <= 0, high, np.inf).min(1)

    def furthest(self, directions):
        """Return the furthest point of each convex piece, given a direction for each."""
        local = directions @ self.axes
        up = np.where(local[..., 1:2] < 0, -1, 1) * (0, 1, 0)
        out = local * (1, 0, 1) / _size(local * (1, 0, 1))[..., None]
        match self.geometry:
            case sim.Sphere(radius):
                points = local / _size(local)[..., None] * radius
            case sim.Capsule(radius, half):
                points = local / _size(local)[..., None] * radius + up * half
            case sim.Cylinder(radius, half):
                points = out * radius + up * half
            case sim.Custom(_, (radius, half)):
                tip = np.array((0, half, 0))
                rim = out * radius - tip
                points = np.where(_dot(tip - rim, local)[..., None] > 0, tip, rim)
            case _:
                pieces = polytopes_of(self.geometry)
                best = _dot(local[..., None, :], pieces).argmax(-1)
                points = pieces[np.arange(len(pieces)), best]
        return points @ self.axes.T + self.position

    def met_by_solid(self, solid, shifts, directions):
        """Return how far a convex solid goes to touch it, from each shift in each direction."""
        enter = self._last_parting_plane(solid, shifts, directions).clip(0)
        leave = -self._last_parting_plane(solid, shifts, -directions)
        return np.where(enter <= leave, enter, np.inf).min(1)

    def _last_parting_plane(self, solid, shifts, directions):
        """Return the most travel after which a plane still parts the solid from each piece.

        With normals of ``direction + across``, that travel is concave in ``across``, so the
        ellipsoid method finds its top. It runs away where the solid passes by.
        """
        pieces = self.distances(np.zeros((1, 1, 3))).shape[1]
        first = np.cross(directions, (0.3, 0.5, 0.7))
        first /= _size(first)[:, None]
        axes = np.stack([first, np.cross(directions, first)], 1)[:, None] * 1e4
        normals, most = np.repeat(directions[:, None], pieces, 1), -np.inf
        for _ in range(220):
            between = self.furthest(-normals) - solid.furthest(normals) - shifts[:, None]
            most = np.maximum(most, _dot(between, normals))
            uphill = _dot(axes, between[..., None, :])
            uphill = (uphill / (_size(uphill)[..., None] + 1e-300))[..., None]
            step = (axes * uphill).sum(-2)
            normals = normals + step / 3
            axes = axes * np.sqrt(4 / 3) + uphill * step[..., None, :] * (2 / 3 - np.sqrt(4 / 3))
        return most

    def met_by_polytope(self, corners, direction):
        """Return how far a polytope goes to touch it, by trying every axis that could part them."""
        first = np.inf
        for piece in self.polytopes():
            edges = np.array([a - b for it in (corners, piece) for a, b in combinations(it, 2)])
            i, k = np.triu_indices(len(edges), 1)
            axes = np.cross(edges[i], edges[k])
            axes = axes[_size(axes) > 1e-9].T
            own, other, speed = corners @ axes, piece @ axes, direction @ axes
            times = np.array([other.min(0) - own.max(0), other.max(0) - own.min(0)]) / speed
            enter = max(times.min(0).max(), 0)
            if enter <= times.max(0).min():
                first = min(first, enter)
        return first


def placed_shapes(scene):
    """Return every shape by its actor's id and its place among that actor's."""
    found = {}
    for row in scene.read_actors():
        axes = matrix_of(row["rotation"])
        for index, shape in enumerate(scene.actor(int(row["id"])).spec.shapes):
            found[int(row["id"]), index] = Placed(
                shape.geometry,
                row["position"] + axes @ shape.position,
                axes @ matrix_of(shape.rotation),
            )
    return found
