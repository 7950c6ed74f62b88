"""The coupe, the saloon and the hatchback."""

import numpy as np

from sandbox.render.arrays import Floats
from sandbox.render.bodies.body import Body
from sandbox.render.bodies.layout import Layout
from sandbox.render.bodies.paints import ALLOY, HEADLIGHT, IVORY, TAIL_LIGHT, TRIM
from sandbox.render.bodies.shell import Profile, Shell
from sandbox.render.bodies.solids import both_sides, hull, rod, slab
from sandbox.render.meshes import Paint

_COUPE = Profile(
    sections=(
        (0.0, 0.2, 0.48, 0.52, 0.76),
        (0.008, 0.13, 0.56, 0.61, 0.85),
        (0.04, 0.08, 0.61, 0.665, 0.93),
        (0.13, 0.02, 0.635, 0.69, 0.99),
        (0.22, 0.0, 0.635, 0.83, 1.0),
        (0.33, 0.0, 0.615, 0.965, 0.985),
        (0.42, 0.0, 0.60, 1.0, 0.97),
        (0.53, 0.0, 0.59, 0.975, 0.97),
        (0.61, 0.0, 0.595, 0.845, 0.98),
        (0.70, 0.0, 0.605, 0.67, 0.99),
        (0.82, 0.0, 0.585, 0.62, 1.0),
        (0.92, 0.01, 0.49, 0.53, 0.94),
        (0.975, 0.03, 0.385, 0.42, 0.83),
        (1.0, 0.07, 0.27, 0.30, 0.68),
    ),
    screens=((0.15, 0.31), (0.545, 0.69)),
    side_windows=((0.25, 0.385), (0.40, 0.655)),
    tumblehome=0.42,
    top_lights=(0.925, 0.97),
    striped=True,
)
_SALOON = Profile(
    sections=(
        (0.0, 0.13, 0.56, 0.59, 0.84),
        (0.008, 0.09, 0.6, 0.635, 0.91),
        (0.035, 0.06, 0.62, 0.66, 0.96),
        (0.10, 0.02, 0.63, 0.67, 1.0),
        (0.175, 0.0, 0.63, 0.675, 1.0),
        (0.23, 0.0, 0.63, 0.84, 1.0),
        (0.29, 0.0, 0.62, 1.0, 1.0),
        (0.43, 0.0, 0.615, 1.03, 1.0),
        (0.575, 0.0, 0.61, 1.0, 1.0),
        (0.64, 0.0, 0.61, 0.84, 1.0),
        (0.71, 0.0, 0.61, 0.665, 1.0),
        (0.86, 0.0, 0.6, 0.63, 1.0),
        (0.965, 0.02, 0.54, 0.58, 0.96),
        (0.992, 0.04, 0.5, 0.54, 0.9),
        (1.0, 0.07, 0.47, 0.5, 0.82),
    ),
    screens=((0.185, 0.28), (0.585, 0.70)),
    side_windows=((0.245, 0.42), (0.44, 0.675)),
    tumblehome=0.2,
    side_lights=(0.965, 1.0),
)
_HATCHBACK = Profile(
    sections=(
        (0.0, 0.1, 0.5, 0.53, 0.85),
        (0.008, 0.06, 0.56, 0.6, 0.92),
        (0.03, 0.04, 0.59, 0.69, 0.96),
        (0.065, 0.02, 0.6, 0.85, 0.99),
        (0.10, 0.0, 0.6, 0.965, 1.0),
        (0.2, 0.0, 0.595, 0.99, 1.0),
        (0.4, 0.0, 0.575, 1.0, 0.99),
        (0.57, 0.0, 0.56, 0.965, 0.99),
        (0.66, 0.0, 0.55, 0.8, 0.99),
        (0.76, 0.0, 0.545, 0.6, 1.0),
        (0.87, 0.0, 0.51, 0.55, 0.99),
        (0.955, 0.01, 0.44, 0.48, 0.92),
        (0.988, 0.02, 0.38, 0.42, 0.82),
        (1.0, 0.05, 0.33, 0.36, 0.7),
    ),
    screens=((0.02, 0.09), (0.58, 0.75)),
    side_windows=((0.16, 0.38), (0.40, 0.71)),
    tumblehome=0.2,
    top_lights=(0.94, 0.988),
)


def coupe(layout: Layout, paint: Paint) -> Body:
    """Return a fastback with stripes and a wing."""
    shell = Shell(layout, _COUPE)
    block, half = shell.block, shell.block.half
    wing = slab(0.86 * half, block.y(0.756, 0.774), block.z(0.007, 0.063), TRIM)
    post = slab((0.526 * half, 0.554 * half), block.y(0.635, 0.765), block.z(0.027, 0.053), TRIM)
    return Body([shell.mesh(paint), wing, both_sides(post, _mirror(shell, 0.63, paint))], "alloy")


def saloon(layout: Layout, paint: Paint) -> Body:
    """Return a car of three boxes, with a bright grille and bumpers."""
    shell = Shell(layout, _SALOON)
    parts = [shell.mesh(paint), *_doors(shell, (0.27, 0.46), 0.665, paint), *_tail(shell)]
    nose = _Face(shell, 1.0)
    parts += [nose.panel(0.46, (0.55, 0.95), ALLOY), nose.panel(0.42, (0.6, 0.9), TRIM, 2.0)]
    parts += [nose.panel(0.42, (y, y + 0.025), ALLOY, 3.0) for y in (0.68, 0.79)]
    parts.append(both_sides(nose.panel((0.53, 0.96), (0.66, 0.93), HEADLIGHT)))
    parts += [it.bumper(ALLOY) for it in (nose, _Face(shell, 0.0))]
    return Body([*parts, nose.panel(0.3, (0.08, 0.28), IVORY, 2.0)], "spoked")


def hatchback(layout: Layout, paint: Paint) -> Body:
    """Return a short, tall car with a spoiler over its tailgate."""
    shell = Shell(layout, _HATCHBACK)
    parts = [shell.mesh(paint), *_doors(shell, (0.24, 0.44), 0.7, paint), *_tail(shell)]
    nose, block, half = _Face(shell, 1.0), shell.block, shell.block.half
    parts += [nose.panel(0.72, (0.72, 0.92), TRIM), nose.panel(0.38, (0.24, 0.56), IVORY)]
    lip = np.array([0.6, 0.66, 0.64]) * half, block.y(0.935, 0.91, 0.9), block.y(0.95, 0.962, 0.968)
    parts.append(hull(block.z(0.045, 0.08, 0.14), *lip, TRIM, (0.03 * half, 0.01 * half)))
    foot, tip = zip((0.0, 0.0), block.y(0.98, 1.1), block.z(0.2, 0.16), strict=True)
    return Body([*parts, rod(foot, tip, 0.008 * half, TRIM)], "spoked")


class _Face:
    """The flat end of a shell. Widths are shares of its own, and heights go from floor to belt."""

    def __init__(self, shell: Shell, place: float) -> None:
        self._z, self._floor, self._belt, _, self._half = map(float, shell.at(place))
        self._proud = (0.02 * place - 0.01) * shell.block.half

    def panel(
        self, x: float | tuple[float, float], y: tuple[float, float], paint: Paint, depth: float = 1
    ) -> Floats:
        heights = self._floor + (self._belt - self._floor) * np.array(y)
        depths = self._z - self._proud, self._z + depth * self._proud
        return slab(np.multiply(x, self._half), heights, depths, paint)

    def bumper(self, paint: Paint) -> Floats:
        return self.panel(1.02, (0.33, 0.44), paint, 5.0)


def _mirror(shell: Shell, place: float, paint: Paint) -> Floats:
    z, _, belt, _, half = map(float, shell.at(place))
    heights = belt + 0.02 * half, belt + 0.11 * half
    return slab((0.88 * half, 1.11 * half), heights, (z - 0.04 * half, z + 0.04 * half), paint)


def _doors(shell: Shell, handles: tuple[float, ...], mirror: float, paint: Paint) -> list[Floats]:
    parts = [_mirror(shell, mirror, paint)]
    for place in handles:
        z, _, belt, _, half = map(float, shell.at(place))
        heights = belt - 0.12 * half, belt - 0.09 * half
        parts.append(slab((0.9 * half, 1.005 * half), heights, (z, z + 0.17 * half), TRIM))
    return [both_sides(*parts)]


def _tail(shell: Shell) -> list[Floats]:
    face = _Face(shell, 0.0)
    lamps = both_sides(face.panel((0.55, 0.97), (0.72, 0.95), TAIL_LIGHT))
    return [lamps, face.panel(0.32, (0.58, 0.8), IVORY)]
