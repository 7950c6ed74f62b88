"""A tracked hull with a turret."""

import numpy as np

from sandbox.render.arrays import Floats
from sandbox.render.bodies.body import Body, Track
from sandbox.render.bodies.fittings import lamp
from sandbox.render.bodies.layout import Block, Layout
from sandbox.render.bodies.paints import GLASS, IRON, IVORY, SHADOW, TAIL_LIGHT, TRIM, shaded
from sandbox.render.bodies.solids import both_sides, rod, slab, stack
from sandbox.render.meshes import Paint

_IDLER = 0.72  # Its radius, in those of a road wheel.


def tank(layout: Layout, paint: Paint) -> Body:
    """Return sloped armour over a track on each side."""
    paint, radius = shaded(paint, 1.0, 0.08), layout.radius
    whole, turret = layout.covering(2.2), layout.topmost()
    u = max(whole.half, layout.outside)  # Details are measured in this.
    run = layout.arch_top + 0.14 * radius  # The top of the tracks.
    deck = max(turret.floor if turret else whole.y(0.6)[0], run + radius)
    hull = Block(u, run + 0.12 * radius, deck, whole.back, whole.front)
    turret = turret or Block(0.62 * u, deck, whole.roof, *whole.z(0.24, 0.66))
    turret = turret._replace(floor=deck, roof=max(turret.roof, deck + 0.35 * u))

    belly, inner = min(whole.floor, layout.hubs[:, 1].max() + 0.2 * radius), 0.96 * layout.between
    lower = [(belly, inner, *hull.z(0.08, 0.87)), (hull.floor, inner, *hull.z(0.01, 0.995))]
    parts = [stack(lower, shaded(paint, 0.7), 0.02 * u, faceted=True), *_hull(hull, paint)]
    parts += _turret(turret, hull.front + 0.3 * u, paint)
    sides = (layout.outboard & (layout.hubs[:, 0] * side > 0) for side in (1, -1))
    return Body(parts, "road", tracks=[_track(layout, it, run) for it in sides if it.any()])


def _track(layout: Layout, chosen: Floats, run: float) -> Track:
    wheels = sorted(np.flatnonzero(chosen).tolist(), key=lambda it: layout.hubs[it, 2])
    hubs, radii = layout.hubs[wheels], layout.radii[wheels]
    idler = _IDLER * radii.max()
    rear, front = (
        (hubs[end, 0], run - idler, hubs[end, 2] + way * 0.92 * (radii[end] + idler))
        for end, way in ((0, -1), (-1, 1))
    )
    half_width = layout.half_widths[wheels].max()
    return Track(wheels, np.vstack([rear, hubs, front]), np.r_[idler, radii, idler], half_width)


def _hull(hull: Block, paint: Paint) -> list[Floats]:
    u, y, z, dark = hull.half, hull.y, hull.z, shaded(paint, 0.65)
    levels = [
        (hull.floor, 0.98 * u, *z(0.0, 1.0)),
        (y(0.35)[0], 0.98 * u, *z(0.0, 0.965)),
        (hull.roof, 0.82 * u, *z(0.035, 0.76)),
    ]
    side = [
        slab((0.5 * u, 1.03 * u), y(-0.03, 0.04), z(-0.018, 1.018), dark),
        lamp((0.72 * u, y(0.47)[0], z(0.965)[0]), 0.06 * u, dark),
        slab((0.78 * u, 0.9 * u), y(0.16, 0.26), z(-0.003, 0.01), TAIL_LIGHT),
        rod(
            (0.12 * u, y(0.62)[0], z(0.0)[0]), (0.66 * u, y(0.62)[0], z(0.0)[0]), 0.14 * u, dark, 14
        ),
        slab((0.08 * u, 0.62 * u), y(0.9, 1.01), z(0.06, 0.19), SHADOW),
        rod(
            (0.36 * u, y(0.9)[0], z(0.71)[0]),
            (0.36 * u, y(1.05)[0], z(0.71)[0]),
            0.16 * u,
            dark,
            14,
        ),
    ]
    for at in np.linspace(0.068, 0.175, 6):
        side.append(slab((0.08 * u, 0.62 * u), y(1.0, 1.03), z(at, at + 0.009), dark))
    for at in np.linspace(0.03, 0.79, 5):  # The skirts.
        side.append(slab((1.01 * u, 1.035 * u), y(-0.22, 0.3), z(at, at + 0.182), paint))
    for at in (0.1, 0.5):
        side.append(slab((0.8 * u, 0.97 * u), y(0.35, 0.78), z(at, at + 0.16), dark))
    return [stack(levels, paint, 0.06 * u, faceted=True), both_sides(*side)]


def _turret(turret: Block, muzzle: float, paint: Paint) -> list[Floats]:
    u, y, z, dark = turret.half, turret.y, turret.z, shaded(paint, 0.65)
    levels = [
        (turret.floor, 0.8 * u, *z(0.14, 0.9)),
        (y(0.14)[0], u, *z(0.02, 1.0)),
        (y(0.4)[0], u, *z(0.0, 1.0)),
        (y(0.92)[0], 0.76 * u, *z(0.06, 0.82)),
    ]
    bore, (roof, hatch, lid) = y(0.45)[0], y(0.9, 1.1, 1.16)
    barrel = np.interp((0, 0.22, 0.55, 0.7, 0.92, 1), (0, 1), (z(0.9)[0], max(muzzle, z(1.3)[0])))
    gun = [
        rod((0, bore, start), (0, bore, end), width * u, finish, 12)
        for start, end, width, finish in zip(
            barrel, barrel[1:], (0.13, 0.075, 0.105, 0.07, 0.105), (dark, paint, dark, paint, IRON),
            strict=False,
        )
    ]  # fmt: skip
    at, aerial = z(0.38)[0], z(0.16)[0]
    side = [
        slab((0.9 * u, 1.004 * u), y(0.2, 0.34), z(it, it + 0.03), IVORY) for it in (0.42, 0.48)
    ]
    for along in z(0.62, 0.68, 0.74):
        tip = (1.0 * u, y(0.8)[0], along + 0.1 * u)
        side.append(rod((0.84 * u, y(0.55)[0], along), tip, 0.045 * u, IRON))
    return [
        stack(levels, paint, 0.4 * u, faceted=True),
        slab(0.3 * u, y(0.18, 0.74), z(0.8, 1.03), dark),
        slab(0.55 * u, y(0.3, 0.75), z(-0.07, 0.1), dark),
        rod((-0.32 * u, roof, at), (-0.32 * u, hatch, at), 0.28 * u, paint, 14),
        rod((-0.32 * u, y(1.0)[0], at), (-0.32 * u, y(1.06)[0], at), 0.285 * u, GLASS, 14),
        rod((-0.32 * u, hatch, at), (-0.32 * u, lid, at), 0.24 * u, dark, 14),
        rod((0.36 * u, roof, at), (0.36 * u, y(0.97)[0], at), 0.23 * u, dark, 14),
        rod((0.4 * u, roof, aerial), (0.4 * u, y(1.55)[0], aerial - 0.05 * u), 0.01 * u, TRIM),
        rod((0, bore, barrel[-1]), (0, bore, barrel[-1] + 0.003 * u), 0.06 * u, SHADOW, 12),
        both_sides(*side),
        *gun,
    ]
