"""A square four-by-four."""

import numpy as np

from sandbox.render.arrays import Floats
from sandbox.render.bodies.body import Body
from sandbox.render.bodies.fittings import axles, lamp, mudguards
from sandbox.render.bodies.layout import Block, Layout
from sandbox.render.bodies.paints import ALLOY, AMBER, GLASS, IRON, IVORY, TAIL_LIGHT, TRIM, WOOD
from sandbox.render.bodies.solids import both_sides, hull, pipe, placed, rod, slab, stack
from sandbox.render.bodies.wheels import wheel_mesh
from sandbox.render.meshes import Paint

_ABOUT_Y = np.array([0.0, 0.5**0.5, 0.0, 0.5**0.5])


def offroader(layout: Layout, paint: Paint) -> Body:
    """Return a wagon with flared arches, a roof rack, a bull bar and a spare wheel."""
    whole, top, radius = layout.covering(1.5), layout.topmost(), layout.radius
    belt = max(top.floor if top else whole.y(0.52)[0], layout.arch_top + 0.3 * radius)
    u = max(whole.half, 0.85 * layout.outside)  # Details are measured in this.
    tub = Block(u, min(whole.floor, belt - radius), belt, *whole.z(0.02, 0.975))
    screen = np.clip(top.front if top else np.inf, *tub.z(0.3, 0.68))
    roof = max(whole.roof, belt + 1.2 * radius)
    cabin = Block(0.96 * u, belt, roof, tub.back + 0.02 * u, screen + 0.12 * u)

    z = layout.with_arches(tub.z(0.0, 0.01, 0.7, 0.985, 1.0))
    half = np.interp(z, tub.z(0.0, 0.01, 0.985, 1.0), np.array([0.97, 1.0, 1.0, 0.96]) * u)
    sill, y = layout.sill(z, tub.floor), tub.y
    paints = np.full((len(z) + 1, 16, 4), paint)
    paints[1:-1, 7] = TRIM  # The underside, which lines the arches.
    back, front = layout.widest_gap()
    parts = [
        hull(z, half, sill, belt, paints, (0.06 * u, 0.01 * u)),
        slab(0.75 * layout.between, (tub.floor - 0.06 * u, y(0.9)[0]), tub.z(0.01, 0.99), TRIM),
        hull(  # The bonnet.
            (cabin.front - 0.1 * u, *tub.z(0.96, 0.99)),
            np.array([0.74, 0.62, 0.58]) * u,
            belt - 0.1 * u,
            belt + np.array([0.11, 0.07, 0.01]) * u,
            paint,
            (0.07 * u, 0.01 * u),
        ),
        *mudguards(layout, 0.9 * u, max(1.08 * u, layout.outside), TRIM),
        *_cabin(cabin, paint),
        *_rack(cabin),
        *_nose(tub),
        *_tail(tub, radius, layout.half_widths.min()),
    ]
    if front > back:
        parts.append(both_sides(slab((0.8 * u, 1.07 * u), y(-0.08, 0.0), (back, front), IRON)))
    return Body(parts, "knobbly", axles(layout, 0.13 * radius))


def _cabin(cabin: Block, paint: Paint) -> list[Floats]:
    u, back, front, y = cabin.half, cabin.back, cabin.front, cabin.y

    def level(share: float, inset: float = 0.0) -> tuple[float, ...]:
        half, rake = (1.0 - 0.08 * share - inset) * u, 0.28 * share + inset
        return y(share)[0], half, back + (0.04 * share + inset) * u, front - rake * u

    parts = [
        stack([level(it) for it in (-0.1, 0.2, 0.82, 0.87)], paint, 0.11 * u, (1, GLASS)),
        stack([level(0.87, -0.02), level(0.95, -0.01), level(1.0, 0.08)], IVORY, 0.13 * u),
    ]
    side = []
    for z in cabin.z(0.31, 0.6):
        foot, head = ((level(it)[1] - 0.02 * u, level(it)[0], z) for it in (0.15, 0.86))
        side.append(rod(foot, head, 0.055 * u, paint))
        side.append(slab((u, 1.06 * u), y(-0.2, -0.15), (z + 0.1 * u, z + 0.28 * u), TRIM))
    side.append(slab((u, 1.22 * u), y(0.2, 0.42), (front - 0.2 * u, front - 0.14 * u), TRIM))
    snorkel = [(-1.02 * u, y(it)[0], front - at * u) for it, at in ((-0.1, -0.1), (0.15, -0.02))]
    snorkel += [(-0.96 * u, y(0.98)[0], front - at * u) for at in (0.2, 0.04)]
    return [*parts, both_sides(*side), pipe(snorkel, 0.045 * u, TRIM)]


def _rack(cabin: Block) -> list[Floats]:
    u, roof, (back, front) = cabin.half, cabin.roof, cabin.z(0.06, 0.8)
    x, deck, rail, gauge = 0.8 * u, roof + 0.05 * u, roof + 0.17 * u, 0.02 * u
    side = [
        pipe([(0, rail, back), (x, rail, back), (x, rail, front), (0, rail, front)], gauge, TRIM)
    ]
    for z in np.linspace(back, front, 5):
        side += [rod((x, roof - 0.06 * u, z), (x, rail, z), gauge, TRIM)]
        side += [rod((0, deck, z), (x, deck, z), gauge, TRIM)]
    side += [
        lamp((at * u, rail - 0.03 * u, front + 0.09 * u), 0.08 * u, TRIM) for at in (0.2, 0.58)
    ]
    crate = slab((-0.65 * u, 0.1 * u), (deck, rail + 0.04 * u), cabin.z(0.14, 0.4), WOOD)
    roll = [(0.45 * u, deck + 0.1 * u, z) for z in cabin.z(0.15, 0.62)]
    return [both_sides(*side), crate, rod(roll[0], roll[1], 0.11 * u, (0.5, 0.12, 0.02, 0.0), 12)]


def _nose(tub: Block) -> list[Floats]:
    u, z, y = tub.half, tub.front, tub.y
    face, bar = (z - 0.05 * u, z + 0.01 * u), z + 0.1 * u
    low, high = y(0.1, 0.88)
    guard = [(0.44 * u, low, bar), (0.44 * u, high, bar), (0.0, high, bar)]
    side = both_sides(
        lamp((0.68 * u, y(0.7)[0], z + 0.03 * u), 0.14 * u, TRIM),
        slab((0.6 * u, 0.85 * u), y(0.34, 0.42), face, AMBER),
        pipe(guard, 0.03 * u, IRON),
    )
    slats = [
        slab(0.42 * u, y(it, it + 0.03), (z, z + 0.02 * u), ALLOY) for it in (0.45, 0.58, 0.71)
    ]
    bumper = slab(u, y(0.0, 0.2), (z - 0.05 * u, z + 0.13 * u), IRON)
    return [side, slab(0.47 * u, y(0.32, 0.88), face, TRIM), bumper, *slats]


def _tail(tub: Block, radius: float, half_width: float) -> list[Floats]:
    u, z, y = tub.half, tub.back, tub.y
    face, across = (z - 0.015 * u, z + 0.05 * u), (0.76 * u, 0.91 * u)
    lamps = slab(across, y(0.55, 0.82), face, TAIL_LIGHT), slab(across, y(0.42, 0.53), face, AMBER)
    centre, size = (0.0, y(0.82)[0], z - half_width), (half_width, radius, radius)
    return [
        both_sides(*lamps),
        slab(u, y(0.0, 0.17), (z - 0.1 * u, z + 0.05 * u), IRON),
        placed(wheel_mesh("knobbly"), centre, size, _ABOUT_Y),
    ]
