"""Wheels about x, of radius 1 and half width 1. Each has a pattern that shows it turning."""

from functools import cache
from typing import Literal, TypeAlias

import numpy as np

from sandbox.render.arrays import Floats
from sandbox.render.bodies.paints import ALLOY, IRON, IVORY, RUBBER, SHADOW, shaded
from sandbox.render.bodies.solids import placed, slab
from sandbox.render.meshes import Paint, lathe

WheelStyle: TypeAlias = Literal["alloy", "spoked", "steel", "knobbly", "slick", "wire", "road"]
TRACK_THICKNESS = 0.12  # In radii. A road wheel leaves room for it.

_GOLD: Paint = (0.6, 0.38, 0.08, 0.7)
_DRAB: Paint = (0.115, 0.12, 0.09, 0.1)
_STEEL, _LETTERS, _LUG = shaded(IVORY, 0.7, 0.3), shaded(IVORY, 0.6, 0.0), shaded(RUBBER, 1.6)
_RIM = 1.0 - TRACK_THICKNESS

# A face goes outward in bands. Each has the radius and the offset at which it ends, a paint, and
# perhaps another that marks so many in every so many of its sectors.
_Band: TypeAlias = tuple[float, float, Paint] | tuple[float, float, Paint, Paint, int, int]
_TIRE: list[_Band] = [(0.9, 1.0, RUBBER), (0.98, 0.85, RUBBER), (1.0, 0.6, RUBBER)]
# fmt: off
_FACES: dict[WheelStyle, tuple[int, list[_Band]]] = {
    "alloy": (30, [
        (0.17, 0.8, ALLOY), (0.62, 0.88, SHADOW, ALLOY, 2, 6), (0.69, 0.97, ALLOY), *_TIRE,
    ]),
    "spoked": (28, [
        (0.24, 0.9, ALLOY), (0.58, 0.85, SHADOW, ALLOY, 2, 4), (0.66, 0.97, ALLOY), *_TIRE,
    ]),
    "steel": (32, [
        (0.16, 0.95, IRON), (0.2, 0.6, IRON), (0.27, 0.6, _STEEL, IRON, 1, 4), (0.36, 0.6, _STEEL),
        (0.48, 0.65, _STEEL, SHADOW, 3, 8), (0.6, 0.95, _STEEL), (0.7, 1.0, RUBBER),
        (0.8, 1.0, RUBBER, _LETTERS, 3, 32), *_TIRE,
    ]),
    "knobbly": (30, [
        (0.14, 0.85, IRON), (0.27, 0.6, _STEEL), (0.44, 0.62, _STEEL, SHADOW, 3, 6),
        (0.55, 0.92, _STEEL), (0.8, 0.97, RUBBER), (0.92, 0.85, RUBBER), (0.94, 0.6, RUBBER),
    ]),
    "slick": (24, [
        (0.15, 0.7, IRON), (0.42, 0.5, _GOLD, SHADOW, 3, 8), (0.53, 0.95, _GOLD),
        (0.64, 1.0, RUBBER), (0.8, 1.0, RUBBER, _LETTERS, 3, 12), *_TIRE,
    ]),
    "wire": (60, [
        (0.13, 1.0, ALLOY), (0.42, 0.6, IRON, ALLOY, 1, 4), (0.68, 0.4, SHADOW, ALLOY, 1, 4),
        (0.75, 0.85, ALLOY), (0.84, 1.0, RUBBER, _LETTERS, 6, 30), *_TIRE,
    ]),
    "road": (24, [
        (0.14, 0.85, IRON), (0.22, 0.8, _DRAB), (0.34, 0.55, _DRAB),
        (0.56, 0.55, _DRAB, SHADOW, 2, 6), (0.7, 0.62, _DRAB), (0.75, 0.8, _DRAB),
        (_RIM, 0.78, RUBBER),
    ]),
}
# fmt: on


@cache
def wheel_mesh(style: WheelStyle) -> Floats:
    """Return a wheel that looks the same from both sides."""
    sides, bands = _FACES[style]
    face = [(0.0, bands[0][1]), *(band[:2] for band in bands)]
    paints = np.empty((len(bands), sides, 4))
    for row, band in zip(paints, bands, strict=True):
        row[:] = band[2]
        if len(band) == 6:
            row[np.arange(sides) % band[5] < band[4]] = band[3]
    tread = np.full((1, sides, 4), RUBBER)
    profile = [(radius, -y) for radius, y in face] + face[::-1]
    mesh = lathe(profile, np.concatenate([paints, tread, paints[::-1]]), sides)
    mesh = mesh[:, [1, 2, 0, 4, 5, 3, 6, 7, 8, 9]]
    return np.concatenate([mesh, *_lugs()]) if style == "knobbly" else mesh


def _lugs() -> list[Floats]:
    """Return two staggered rows."""
    rows = [slab((0.08 * side, side), (0.82, 0.994), 0.105, _LUG) for side in (1, -1)]
    return [
        placed(rows[i % 2], 0.0, rotation=np.array([np.sin(half), 0.0, 0.0, np.cos(half)]))
        for i, half in enumerate(np.arange(36) * np.pi / 36)
    ]
