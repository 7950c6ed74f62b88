"""``Cut``: all that follows from a cloth's geometry, with its elements coloured for lanes.

Sums are taken in an order that is the same on every processor.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sim.cloth.meshes import Floats, Integers, mesh_of
from sim.cloth.parameters import ClothGeometry, ClothParams, require_few_triangles
from sim.jit import WIDTH
from sim.parameters.paths import ParameterError

LEAST_RATE = 480.0  # Hz. Contacts and the air need this much, however soft the cloth.
_STRETCH_MARGIN, _BEND_MARGIN = 1.0, 2.5  # Substeps in each radian of an element's swing.
# A spring across a hinge has the hinge's energy at a fold of one radian: 1 / (1 - cos(1/2))².
SPAN_SPRING = 66.7
_SERVED = 0.9  # The share of its area that has enough substeps, so that slivers set no pace.
_MOST_AT_A_POINT = 128  # Triangles, each of which needs a colour of its own.


class Colouring(NamedTuple):
    """Elements on lanes. No two of one colour share a point."""

    lanes: Integers  # Each element's batch times the width, plus its lane.
    batches: list[int]  # How many each colour has.


class Cut(NamedTuple):
    """Corner k of triangle t has the number 3 t + k, and so has the edge from it to the next."""

    points: Floats
    triangles: Integers
    areas: Floats  # By triangle.
    warp: Floats  # The warp thread is the sum of a triangle's corners with these weights.
    weft: Floats
    point_areas: Floats
    hinges: Integers  # The two edges that lie together.
    hinge_corners: Integers  # Its two ends, and then the far corner on either side.
    hinge_weights: Floats  # Its length squared, over the area of its two triangles.
    widths: Floats  # The share of the cloth's length that it bends for.
    spans: Floats  # Between its far corners.
    cosines: Floats
    sines: Floats
    triangle_colouring: Colouring
    hinge_colouring: Colouring
    volume: float  # 0 unless it is closed; negative if it faces inward.
    spacing: float  # Of a grid with as many triangles.
    # The square of the frequency of its finer elements, where its stiffness and the density are 1.
    stretch_pitch: float
    bend_pitch: float


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2])


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.sqrt(_dot(vectors, vectors))[..., None])


def _high(values: Floats, areas: Floats) -> float:
    """Return the value that only a small share of the area exceeds."""
    order = np.argsort(values, kind="stable")
    sums = np.cumsum(areas[order])
    return float(values[order[sums.searchsorted(_SERVED * sums[-1])]]) if len(sums) else 0.0


@lru_cache(16)
def cut_of(geometry: ClothGeometry) -> Cut:
    """Lay a cloth out, or raise ParameterError."""
    points, triangles = mesh_of(geometry)
    try:
        require_few_triangles(len(triangles))
    except ValueError as error:
        raise ParameterError("geometry", str(error)) from None
    if (most := np.bincount(triangles.ravel()).max()) > _MOST_AT_A_POINT:
        reason = f"{most:,} triangles meet at one point, and the limit is {_MOST_AT_A_POINT}"
        raise ParameterError("geometry", reason)
    corners = points[triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = 0.5 * np.sqrt(_dot(normals, normals))
    if (slivers := np.flatnonzero(areas < 1e-12)).size:
        raise ParameterError("geometry", f"triangle {slivers[0]} is too small, under 1e-12 m²")
    warp, weft = _threads(corners, _unit(normals), areas)
    point_areas = np.bincount(triangles.ravel(), np.repeat(areas / 3.0, 3)).astype(float)
    threads = 0.5 * _dot(warp * warp + weft * weft, 1.0 / point_areas[triangles])

    hinges, is_closed = _hinges_of(triangles, len(points))
    first, second = hinges.T
    hinge_corners = np.column_stack([first, _after(first, 1), _after(first, 2), _after(second, 2)])
    hinge_points = triangles.ravel()[hinge_corners]
    edge, left, right = (points[hinge_points[:, i]] - points[hinge_points[:, 0]] for i in (1, 2, 3))
    squares, wings = _dot(edge, edge), areas[hinges // 3]
    both, normal, other = wings.sum(1), _unit(np.cross(edge, left)), _unit(np.cross(right, edge))
    levers = np.sqrt(squares)[:, None] / (2.0 * wings)  # The angle for each move of a far corner.
    arms = np.column_stack([0.5 * levers.sum(1), 0.5 * levers.sum(1), levers])
    turning = (arms * arms / point_areas[hinge_points]).sum(1)
    return Cut(
        points,
        triangles,
        areas,
        warp,
        weft,
        point_areas,
        hinges,
        hinge_corners,
        squares / both,
        both / np.sqrt(squares),
        np.sqrt(_dot(left - right, left - right)),
        _dot(normal, other),
        _dot(np.cross(normal, other), _unit(edge)),
        _coloured(triangles, len(points)),
        _coloured(hinge_points, len(points)),
        math.fsum(_dot(corners[:, 0], normals).tolist()) / 6.0 if is_closed else 0.0,
        math.sqrt(2.0 * math.fsum(areas.tolist()) / len(areas)),
        _high(threads * areas, areas),
        _high(turning * squares / both, both),
    )


def _after(corners: Integers, places: int) -> Integers:
    return corners - corners % 3 + (corners + places) % 3


def _threads(corners: Floats, normals: Floats, areas: Floats) -> tuple[Floats, Floats]:
    """Lay the warp round the y axis, or along x where the cloth lies level."""
    level = abs(normals[:, 1:2]) > 0.9
    warp = _unit(np.cross(np.where(level, (0.0, 0.0, 1.0), (0.0, 1.0, 0.0)), normals))
    weft = np.cross(normals, warp)
    opposite = np.roll(corners, 1, 1) - np.roll(corners, -1, 1)
    slopes = np.cross(normals[:, None], opposite) / (2.0 * areas)[:, None, None]
    return _dot(slopes, warp[:, None]), _dot(slopes, weft[:, None])


def _hinges_of(triangles: Integers, count: int) -> tuple[Integers, bool]:
    """Pair the edges that lie together, and tell whether each has just one, going the other way."""
    starts, ends = triangles.ravel(), np.roll(triangles, -1, 1).ravel()
    keys = np.minimum(starts, ends) * count + np.maximum(starts, ends)
    order = np.argsort(keys, kind="stable")
    same = keys[order[1:]] == keys[order[:-1]]
    same[1:] &= ~same[:-1]  # A third triangle on an edge hangs from it freely.
    hinges = np.column_stack([order[:-1][same], order[1:][same]])
    hinges = hinges[starts[_after(hinges[:, 0], 2)] != starts[_after(hinges[:, 1], 2)]]
    opposed = starts[hinges[:, 0]] == ends[hinges[:, 1]]
    return hinges, bool(hinges.size == len(starts) and opposed.all())


def _coloured(elements: Integers, count: int) -> Colouring:
    """Give each element the first colour that none of its points has met."""
    met, colours, places = [0] * count, [], []
    sizes: list[int] = []
    for points in elements.tolist():
        taken = 0
        for point in points:
            taken |= met[point]
        free = ~taken & (taken + 1)
        for point in points:
            met[point] |= free
        colours.append(colour := free.bit_length() - 1)
        if colour == len(sizes):
            sizes.append(0)
        places.append(sizes[colour])
        sizes[colour] += 1
    batches = [-(-size // WIDTH) for size in sizes]
    firsts = WIDTH * np.cumsum([0, *batches])
    return Colouring(firsts[np.array(colours, np.intp)] + np.array(places, np.intp), batches)


def needed_rate(cut: Cut, params: ClothParams) -> float:
    """Return the substeps in a second with which a cloth is as stiff as it is asked to be."""
    stretch = max(params.stretch, 2.0 * params.shear) * cut.stretch_pitch / params.density
    bend = params.bend * cut.bend_pitch / params.density
    return max(_STRETCH_MARGIN * math.sqrt(stretch), _BEND_MARGIN * math.sqrt(bend), LEAST_RATE)
