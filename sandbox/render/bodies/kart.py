"""A racing kart and its driver."""

import numpy as np

from sandbox.render.arrays import Floats
from sandbox.render.bodies.body import Body
from sandbox.render.bodies.fittings import axles, driver
from sandbox.render.bodies.layout import Block, Layout
from sandbox.render.bodies.paints import ALLOY, IRON, IVORY, TRIM
from sandbox.render.bodies.solids import both_sides, hull, pipe, placed, rod, slab
from sandbox.render.meshes import Paint

_SUIT: Paint = (0.02, 0.07, 0.3, 0.0)
_FRAME: Paint = (0.5, 0.02, 0.015, 0.6)


def kart(layout: Layout, paint: Paint) -> Body:
    """Return a tube frame with a nose, side pods, an engine and a seat."""
    whole, seat, r = layout.covering(2.2), layout.topmost(), layout.radius
    u, floor = 0.85 * layout.between, whole.floor + 0.15 * r
    height = max(whole.roof - floor, 4.0 * r) if seat else min(6.0 * r, 0.45 * whole.length)
    hip = (seat.z(0.45) if seat else whole.z(0.32))[0]
    deck = Block(u, floor, floor + 1.5 * r, whole.back, whole.front)
    y, z, gauge = deck.y, deck.z, 0.13 * r
    wide = max(layout.outside, whole.half)
    nose = min(layout.hubs[:, 2].max() + 1.3 * r, z(0.93)[0])
    rail = [(0.0, 0.06), (0.8, 0.06), (0.8, 0.45), (0.55, 0.62), (0.7, 0.9), (0.0, 0.9)]
    bumper = [(0.0, y(0.55)[0], z(0.015)[0]), (0.92 * wide, y(0.55)[0], z(0.015)[0])]
    bumper.append((0.95 * wide, y(0.55)[0], z(0.06)[0]))
    side = [
        pipe([(x * u, floor, z(at)[0]) for x, at in rail], gauge, _FRAME),
        pipe(bumper, 2.2 * gauge, TRIM),
        rod((0.6 * u, floor, z(0.06)[0]), (0.6 * u, y(0.55)[0], z(0.015)[0]), gauge, _FRAME),
        *_pod(layout, deck, wide, paint),
    ]
    column = hip + 0.55 * height
    fairing = np.linspace(column, max(nose + 0.3 * r, column + r), 3)
    tops = floor + np.array([0.5, 0.38, 0.17]) * height
    sizes = np.array([0.1, 0.12, 0.1]) * height, tops - 0.05 * height, tops
    parts = [
        both_sides(*side),
        slab(0.62 * u, (floor - gauge, floor), z(0.25, 0.9), IRON),
        hull(
            np.interp((0, 0.45, 0.85, 1), (0, 1), (nose, whole.front)),
            np.array([0.9, 0.9, 0.72, 0.45]) * wide,
            floor - gauge,
            y(0.75, 0.72, 0.42, 0.15),
            paint,
            (0.6 * r, 0.15 * r),
        ),
        hull(fairing, *sizes, IVORY, (0.2 * r, 0.05 * r)),
        hull(  # The seat.
            hip + np.array([-0.29, -0.22, -0.08, 0.2]) * height,
            np.array([0.19, 0.24, 0.25, 0.23]) * height,
            floor + np.array([0.42, 0.1, 0.0, 0.0]) * height,
            floor + np.array([0.55, 0.52, 0.24, 0.12]) * height,
            TRIM,
            (0.07 * height, 0.07 * height),
        ),
        driver((0.0, floor, hip), height, _SUIT, IVORY, max(nose - hip - 0.6 * r, 0.6 * height)),
        placed(_engine(), (-0.25 * height - 0.6 * r, floor, hip - 0.3 * r), r),
    ]
    return Body(parts, "slick", axles(layout, 0.16 * r))


def _pod(layout: Layout, deck: Block, wide: float, paint: Paint) -> list[Floats]:
    (back, front), r = layout.widest_gap(), layout.radius
    if front - back < r:
        return []
    half = 0.55 * r
    z = np.interp((0.03, 0.1, 0.7, 0.92), (0, 1), (back, front))
    halves, tops = np.array([0.8, 1.15, 1.1, 0.6]) * half, deck.y(0.65, 0.85, 0.7, 0.4)
    pod = hull(z, halves, deck.floor, tops, paint, (0.4 * r, 0.15 * r))
    x = 0.95 * wide - 1.15 * half
    stays = [rod((0.0, deck.floor, at), (x, deck.floor, at), 0.11 * r, _FRAME) for at in z[1:3]]
    return [placed(pod, (x, 0.0, 0.0)), *stays]


def _engine() -> Floats:
    """Return a finned cylinder and its silencer, measured in wheel radii."""
    fins = [slab(0.55, (y, y + 0.08), 0.55, ALLOY) for y in np.linspace(1.2, 2.0, 5)]
    exhaust = pipe([(0.0, 1.5, -0.4), (0.0, 1.6, -2.2), (0.8, 1.6, -2.7)], 0.18, IRON)
    silencer = rod((0.8, 1.6, -2.7), (3.6, 1.6, -2.7), 0.42, ALLOY, 12)
    case = slab(0.5, (0.0, 1.1), 0.8, IRON), slab(0.35, (1.1, 2.2), 0.35, TRIM)
    return np.concatenate([*case, *fins, exhaust, silencer])
