"""The closed shapes that bodies are put together from."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

from sandbox.render.arrays import NO_TURN, Floats, from_up, rotate, unit
from sandbox.render.meshes import CREASE, Paint, box, lathe, loft, sphere

Numbers: TypeAlias = Sequence[float] | Floats
Span: TypeAlias = float | Numbers  # Two ends in either order, or how far it goes each way from 0.

FLAT = 0.999  # A crease that keeps every edge sharp.
_QUARTER = np.linspace(0.0, 0.5 * np.pi, 4)
_cube, _ball = cache(box), cache(sphere)


@cache
def unit_rod(sides: int = 8) -> Floats:
    """Return a cylinder of radius 1, from y = 0 to y = 1."""
    return lathe([(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)], sides=sides)


def placed(
    mesh: Floats,
    position: npt.ArrayLike,
    scale: npt.ArrayLike = 1.0,
    rotation: Floats = NO_TURN,
    paint: Paint | None = None,
) -> Floats:
    """Return a copy of a mesh: scaled, turned, moved and perhaps repainted."""
    copy, scale, turn = mesh.copy(), np.maximum(scale, 1e-6), rotate(rotation, np.eye(3))
    copy[:, :3] = (mesh[:, :3] * scale) @ turn + np.asarray(position)
    copy[:, 3:6] = unit(mesh[:, 3:6] / scale) @ turn
    if paint:
        copy[:, 6:] = paint
    return copy


def both_sides(*meshes: Floats) -> Floats:
    """Return meshes together with their mirror images."""
    mesh = np.concatenate(meshes)
    return np.concatenate([mesh, mesh[::-1] * (-1, 1, 1, -1, 1, 1, 1, 1, 1, 1)])


def slab(x: Span, y: Span, z: Span, paint: Paint) -> Floats:
    """Return a box along the axes."""
    ends = np.array([(-it, it) if isinstance(it, float | int) else it for it in (x, y, z)])
    mesh = _cube().copy()
    mesh[:, :3] = ends.mean(1) + mesh[:, :3] * 0.5 * abs(ends[:, 1] - ends[:, 0])
    mesh[:, 6:] = paint
    return mesh


def ball(centre: npt.ArrayLike, radii: npt.ArrayLike, paint: Paint) -> Floats:
    """Return an ellipsoid."""
    return placed(_ball(sides=12), centre, radii, paint=paint)


def rod(start: Numbers, end: Numbers, radius: float, paint: Paint, sides: int = 8) -> Floats:
    """Return a cylinder between two points."""
    along = np.subtract(end, start)
    scale = radius, float(np.linalg.norm(along)), radius
    return placed(unit_rod(sides), start, scale, from_up(unit(along)), paint)


def pipe(points: Sequence[Numbers], radius: float, paint: Paint) -> Floats:
    """Return a tube through some points, with round bends."""
    bends = [placed(_ball(sides=8), it, radius, paint=paint) for it in points[1:-1]]
    return np.concatenate([*(rod(*ends, radius, paint) for ends in pairwise(points)), *bends])


def hoop(centre: Numbers, axis: Numbers, radius: float, thickness: float, paint: Paint) -> Floats:
    """Return a torus."""
    turns = np.linspace(0.0, 2.0 * np.pi, 11)
    profile = np.stack([radius + thickness * np.cos(turns), thickness * np.sin(turns)], -1)
    return placed(lathe(profile, paint, 16), centre, rotation=from_up(unit(np.array(axis, float))))


def arch(x: Numbers, y: float, z: float, radii: Numbers, degrees: Numbers, paint: Paint) -> Floats:
    """Return a curved strip about x. Spans rise, and its angles go from ahead to over the top."""
    angles = np.radians(np.linspace(degrees[1], degrees[0], 13))[:, None]
    across, out = np.array([x[0], x[1], x[1], x[0]]), np.repeat(radii[::-1], 2)
    rings = np.broadcast_arrays(across, y + out * np.sin(angles), z + out * np.cos(angles))
    return _capped(np.stack(rings, -1), paint, CREASE)


def hull(
    z: Numbers,
    half: npt.ArrayLike,
    floor: npt.ArrayLike,
    roof: npt.ArrayLike,
    paint: npt.ArrayLike,
    rounding: tuple[float, float],
) -> Floats:
    """Return a solid through sections at rising z, with its upper and lower edges rounded.

    If there is a paint for each quad, the last of each ring is the top, and the ends come first
    and last.
    """
    along, wide, low, high = np.array(np.broadcast_arrays(z, half, floor, roof), float)[..., None]
    fit = np.minimum(1.0, (high - low) / (1.01 * sum(rounding)))
    upper, lower = (np.minimum(it * fit, 0.9 * wide) for it in rounding)
    sine, cosine = np.sin(_QUARTER), np.cos(_QUARTER)
    x = np.hstack([wide - upper * (1 - sine), wide - lower * (1 - cosine)])
    y = np.hstack([high - upper * (1 - cosine), low + lower * (1 - sine)])
    left = np.stack([x, y, along + 0.0 * x], -1)
    return _capped(np.concatenate([left, left[:, ::-1] * (-1, 1, 1)], 1), paint, CREASE)


def stack(
    levels: Sequence[Numbers],
    paint: Paint,
    corner: float,
    glazed: tuple[int, Paint] | None = None,
    faceted: bool = False,
) -> Floats:
    """Return a solid through rising levels of (y, half width, back, front), with its corners off.

    ``glazed`` is a storey, counted from 0, and the paint of its four walls.
    """
    y, half, back, front = np.array(levels, float).T[..., None]
    cut, turns = np.minimum(corner, 0.45 * np.minimum(2 * half, front - back)), _QUARTER
    turns = turns[[0, -1]] if faceted else turns
    sine, cosine = np.sin(turns), np.cos(turns)
    x = np.hstack([half - cut * (1 - sine), half - cut * (1 - cosine)])
    z = np.hstack([back + cut * (1 - cosine), front - cut * (1 - sine)])
    left = np.stack([x, y + 0.0 * x, z], -1)
    paints = np.full((len(levels) + 1, 4 * len(turns), 4), paint)
    if glazed:
        paints[glazed[0] + 1, len(turns) - 1 :: len(turns)] = glazed[1]
    rings = np.concatenate([left, left[:, ::-1] * (-1, 1, 1)], 1)
    return _capped(rings, paints, FLAT if faceted else 0.8)


def _capped(rings: Floats, paints: npt.ArrayLike, crease: float) -> Floats:
    first, last = (0.0 * it + it.mean(0) for it in rings[[0, -1]])
    return loft(np.concatenate([[first], rings, [last]]), paints, crease)
