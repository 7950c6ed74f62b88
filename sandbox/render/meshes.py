"""Builds meshes. A mesh is rows of position, normal and paint, three to a triangle."""

import math
from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import numpy.typing as npt

from sandbox.render.arrays import NO_TURN, Floats, cross, unit

Paint = tuple[float, float, float, float]  # A linear colour, and its gloss.
WHITE: Paint = (1.0, 1.0, 1.0, 0.0)
SATIN: Paint = (1.0, 1.0, 1.0, 0.25)
CREASE = 0.72  # Faces whose normals agree less than this meet at a sharp edge.
# Columns of an instance. Its owner is an actor's id, which is negative if that is static.
POSITION, ROTATION, SCALE, COLOUR = slice(3), slice(3, 7), slice(7, 10), slice(10, 13)
SURFACE, OWNER = 13, 14
_QUAD_CORNERS = ((0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1))


class Surface(IntEnum):
    """The patterns that ``solid.frag`` knows."""

    PLAIN = 0
    GROUND = 1
    CRATE = 2
    RAMP = 3
    FLAT = 4  # The instance's colour, whatever the mesh's.
    GLASS = 5  # It is drawn last, and casts no shadow.


def instances(
    positions: npt.ArrayLike,
    rotations: npt.ArrayLike = NO_TURN,
    scales: npt.ArrayLike = 1.0,
    colours: npt.ArrayLike = 1.0,
    surface: Surface = Surface.PLAIN,
    owners: npt.ArrayLike = 0,
) -> Floats:
    """Return rows of position, rotation, scale, colour, surface and owner: one for each copy."""
    rows = np.empty((np.size(positions) // 3, 15), np.float32)
    rows[:, POSITION], rows[:, ROTATION], rows[:, SCALE] = positions, rotations, scales
    rows[:, COLOUR], rows[:, SURFACE], rows[:, OWNER] = colours, int(surface), owners
    return rows


def loft(rings: Floats, paints: npt.ArrayLike, crease: float = CREASE) -> Floats:
    """Skin closed rings of points. ``paints`` has one paint, or one for each quad."""
    following = np.roll(rings, -1, 1)
    faces = unit(cross(rings[1:] - following[:-1], following[1:] - rings[:-1]))
    fenced = np.pad(faces, ((1, 1), (0, 0), (0, 0)))
    count, paint = len(faces), np.broadcast_to(paints, (*faces.shape[:2], 4))
    corners = {}
    for ring, side in set(_QUAD_CORNERS):
        around = [
            np.roll(fenced[ring + i : ring + i + count], j - side, 1)
            for i in (0, 1)
            for j in (0, 1)
        ]
        normal = sum(face * ((face * faces).sum(-1, keepdims=True) >= crease) for face in around)
        point = (following if side else rings)[ring : ring + count]
        corners[ring, side] = np.concatenate([point, unit(np.asarray(normal)), paint], -1)
    return np.stack([corners[corner] for corner in _QUAD_CORNERS], 2).reshape(-1, 10)


def lathe(
    profile: Sequence[tuple[float, float]] | Floats, paints: npt.ArrayLike = WHITE, sides: int = 24
) -> Floats:
    """Revolve (radius, y) points about y. Going up the outside makes the faces look outward."""
    radii, heights = np.array(profile, float).T[:, :, None]
    angles = np.arange(sides) * math.tau / sides
    return loft(
        np.stack([radii * np.cos(angles), heights + 0.0 * angles, radii * np.sin(angles)], -1),
        paints,
    )


def box(centre: npt.ArrayLike = 0.0, half: npt.ArrayLike = 1.0, paint: Paint = WHITE) -> Floats:
    """Return a box along the axes."""
    rows = []
    for axis in range(3):
        for sign in (-1.0, 1.0):
            u, v, normal = np.roll(np.eye(3), -axis - 1, 0) * [[sign], [1.0], [sign]]
            for a, b in _QUAD_CORNERS:
                corner = normal + u * (2 * a - 1) + v * (2 * b - 1)
                rows.append((*(corner * np.asarray(half) + np.asarray(centre)), *normal, *paint))
    return np.array(rows)


def sphere(patterned: bool = False, sides: int = 24) -> Floats:
    """Return a ball of radius 1. A pattern of quarters shows how it turns."""
    angles = np.linspace(0.0, math.pi, sides // 2 + 1)
    ring, side = np.indices((sides // 2, sides))
    dark = patterned & ((4 * ring // sides + 4 * side // sides) % 2 == 1)
    paints = np.where(dark[..., None], (0.45, 0.45, 0.45, SATIN[3]), SATIN)
    return lathe(np.stack([np.sin(angles), -np.cos(angles)], -1), paints, sides)


def plane() -> Floats:
    """Return a disc that reaches past the haze. Its rings keep nearby triangles small."""
    return lathe([(radius, 0.0) for radius in (8000.0, 2000.0, 500.0, 120.0, 30.0, 0.0)], sides=12)


def traffic_cone() -> Floats:
    """Return a cone that fills the box from -1 to 1."""
    orange, band = (0.95, 0.17, 0.015, 0.15), (0.85, 0.85, 0.85, 0.15)
    profile = [(0.74, -0.88), (0.52, -0.15), (0.38, 0.3), (0.17, 1.0), (0.0, 1.0)]
    cone = lathe(profile, np.array([orange, band, orange, orange])[:, None], 16)
    return np.concatenate([cone, box((0.0, -0.94, 0.0), (1.0, 0.06, 1.0), orange)])


def cylinder() -> Floats:
    """Return a cylinder along y that fills the box from -1 to 1. Stripes show how it turns."""
    paints = np.where((np.arange(48) // 12 % 2 == 1)[:, None], (0.6, 0.6, 0.6, SATIN[3]), SATIN)
    return lathe([(0.0, -1.0), (1.0, -1.0), (1.0, 1.0), (0.0, 1.0)], paints, 48)


def faceted(triangles: Floats, shades: npt.ArrayLike = 1.0, both_sides: bool = False) -> Floats:
    """Return rows of three corners as flat faces, each with a shade of white."""
    normals = unit(cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))
    rows = np.zeros((len(triangles), 3, 10), np.float32)
    rows[..., :3], rows[..., 3:6], rows[..., 6:9] = (
        triangles,
        normals[:, None],
        np.reshape(shades, (-1, 1, 1)),
    )
    if both_sides:
        rows = np.concatenate(
            [rows, rows[:, ::-1] * np.array([1, 1, 1, -1, -1, -1, 1, 1, 1, 1], np.float32)]
        )
    return rows.reshape(-1, 10)
