"""An open three-wheeler."""

import numpy as np

from sandbox.render.arrays import Floats
from sandbox.render.bodies.body import Arm, Body
from sandbox.render.bodies.fittings import driver, lamp
from sandbox.render.bodies.layout import Block, Layout
from sandbox.render.bodies.paints import ALLOY, GLASS, IRON, IVORY, SHADOW, TAIL_LIGHT, TRIM
from sandbox.render.bodies.solids import arch, ball, both_sides, hull, pipe, placed, rod, slab
from sandbox.render.meshes import Paint

_LEATHER: Paint = (0.2, 0.075, 0.025, 0.15)
_CAST: Paint = (0.25, 0.26, 0.28, 0.5)
_SECTIONS = (  # Place, width, floor and top, as shares of the body's.
    (0.0, 0.16, 0.45, 0.68),
    (0.02, 0.36, 0.3, 0.9),
    (0.07, 0.56, 0.17, 1.06),
    (0.16, 0.78, 0.06, 1.15),
    (0.29, 0.96, 0.0, 1.15),
    (0.33, 1.0, 0.0, 1.1),
    (0.36, 1.0, 0.0, 0.9),
    (0.53, 1.0, 0.0, 0.88),
    (0.57, 1.0, 0.0, 1.08),
    (0.62, 0.98, 0.0, 1.1),
    (0.8, 0.85, 0.0, 1.02),
    (0.83, 0.82, 0.0, 1.0),
    (0.9, 0.73, 0.02, 0.94),
    (0.935, 0.62, 0.08, 0.85),
    (0.945, 0.5, 0.16, 0.75),
)
_COCKPIT, _BAND = slice(6, 9), 11  # Rows of quads.


def trike(layout: Layout, paint: Paint) -> Body:
    """Return a barrel with a cockpit and a V-twin. Outboard wheels have wishbones and wings."""
    whole, r = layout.covering(1.2), layout.radius
    u = min(whole.half, 0.7 * layout.between)
    body = whole._replace(half=u, roof=whole.floor + np.clip(whole.height, 1.2 * r, 2.2 * r))
    places, widths, floors, tops = np.array(_SECTIONS).T
    z, top = body.z(*places), body.y(*tops)
    for i in np.flatnonzero(~layout.outboard):  # It swells over a wheel that is inside it.
        away = np.maximum(abs(z - layout.hubs[i, 2]) - 0.3 * r, 0.0)
        top = np.maximum(top, layout.arches[i] + 1.2 * r - 0.6 * away**2 / r)
    paints = np.full((len(z) + 1, 16, 4), paint)
    paints[_COCKPIT, [0, -2]], paints[_COCKPIT, -1] = _LEATHER, SHADOW
    paints[_BAND], paints[-2], paints[-1] = IVORY, ALLOY, TRIM
    height = 1.45 * body.height
    parts = [
        hull(z, widths * u, body.y(*floors), top, paints, (0.62 * u, 0.4 * u)),
        driver((0.0, body.y(0.2)[0], body.z(0.41)[0]), height, _LEATHER, IVORY),
        both_sides(*_side(body)),
        ball((0.0, body.y(1.1)[0], body.z(0.6)[0]), (0.55 * u, 0.36 * u, 0.04 * u), GLASS),
        ball((0.0, body.y(0.3)[0], body.z(0.955)[0]), (0.3 * u, 0.3 * u, 0.26 * u), _CAST),
    ]
    winged = np.flatnonzero(layout.outboard).tolist()
    arms = [
        Arm(layout.hubs[i] * (0, 1, 1) + (0.0, up * r, ahead * r), i, 0.045 * r)
        for i in winged
        for up, ahead in ((0.55, 0.2), (0.55, -0.7), (-0.25, 0.2), (-0.25, -0.9))
    ]
    return Body(parts, "wire", arms, winged=winged, wing=_wing(paint))


def _side(body: Block) -> list[Floats]:
    u = body.half

    def at(x: float, y: float, z: float) -> Floats:
        return np.array([x * u, *body.y(y), *body.z(z)])

    crank, head = at(0.1, 0.35, 0.965), at(0.6, 0.9, 0.965)
    fins = [
        rod(crank + (head - crank) * it, crank + (head - crank) * (it + 0.06), 0.2 * u, _CAST, 12)
        for it in np.linspace(0.35, 0.95, 5)
    ]
    exhaust = [at(0.55, 0.75, 0.96), at(0.9, 0.4, 0.93), at(1.0, 0.14, 0.8), at(1.12, 0.14, 0.6)]
    roll_bar = [at(0.12, 1.0, 0.31), at(0.16, 1.4, 0.31), at(0.46, 1.4, 0.31), at(0.55, 0.9, 0.31)]
    return [
        rod(crank, head, 0.15 * u, TRIM),
        *fins,
        pipe(exhaust, 0.06 * u, ALLOY),
        rod(exhaust[-1], at(1.1, 0.14, 0.27), 0.1 * u, ALLOY, 12),
        pipe(roll_bar, 0.045 * u, ALLOY),
        lamp(at(1.02, 0.92, 0.9), 0.19 * u, ALLOY),
        rod(at(0.6, 0.5, 0.88), at(1.02, 0.85, 0.888), 0.035 * u, IRON),
        rod(at(0.85, 0.48, 0.64), at(0.985, 0.48, 0.6405), 0.22 * u, IVORY, 16),
        ball(at(0.44, 0.62, 0.035), (0.1 * u, 0.1 * u, 0.16 * u), TAIL_LIGHT),
    ]


def _wing(paint: Paint) -> Floats:
    """Return a cycle wing, with stays down to the hub."""
    stay = slab((1.12, 1.3), (0.0, 1.08), 0.02, IRON)
    stays = [
        placed(stay, 0.0, rotation=np.array([np.sin(half), 0.0, 0.0, np.cos(half)]))
        for half in (0.25, -0.55)
    ]
    return np.concatenate(
        [
            arch((-1.2, 1.2), 0.0, 0.0, (1.08, 1.12), (45, 180), paint),
            both_sides(arch((1.15, 1.4), 0.0, 0.0, (1.0, 1.1), (45, 180), paint), *stays),
        ]
    )
