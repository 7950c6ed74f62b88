"""A car body that is shaped around any wheels and collision boxes, and a wheel to go with it.

Both are built with x to the left, y up and z forward.
"""

from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sandbox.documents.cast import chassis_axes, resting_centre
from sandbox.render.arrays import Floats, Rgb, rotate
from sandbox.render.meshes import Paint, box, lathe, loft
from sim.maths.rotation import conjugate
from sim.vehicle import VehicleParams
from sim.vehicle.parameters.layout import as_driven

TRIM: Paint = (0.012, 0.012, 0.014, 0.1)
GLASS: Paint = (0.006, 0.012, 0.02, 1.5)
STRIPE: Paint = (0.8, 0.8, 0.78, 0.8)
HEADLIGHT: Paint = (2.2, 2.2, 2.0, 0.6)
TAIL_LIGHT: Paint = (2.4, 0.03, 0.015, 0.6)
RUBBER: Paint = (0.016, 0.016, 0.018, 0.06)
ALLOY: Paint = (0.55, 0.57, 0.6, 0.7)

# The side view and the plan. Places run from 0 at the tail to 1 at the nose, heights from 0 at the
# floor to 1 at the roof, and widths are shares of the widest.
_PLACES = (0.0, 0.008, 0.04, 0.13, 0.22, 0.33, 0.42, 0.53, 0.61, 0.70, 0.82, 0.92, 0.975, 1.0)
_TOP = (0.52, 0.61, 0.665, 0.69, 0.83, 0.965, 1.0, 0.975, 0.845, 0.67, 0.62, 0.53, 0.42, 0.30)
_BELT = (0.48, 0.56, 0.61, 0.635, 0.635, 0.615, 0.60, 0.59, 0.595, 0.605, 0.585, 0.49, 0.385, 0.27)
_FLOOR = (0.2, 0.13, 0.08, 0.02, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.01, 0.03, 0.07)
_WIDTH = (0.76, 0.85, 0.93, 0.99, 1.0, 0.985, 0.97, 0.97, 0.98, 0.99, 1.0, 0.94, 0.83, 0.68)
_REAR_WINDOW, _WINDSCREEN = (0.15, 0.31), (0.545, 0.69)
_SIDE_WINDOWS = ((0.25, 0.385), (0.40, 0.655))
_HEADLIGHTS = (0.925, 0.97)
_STANDARD_GRAVITY = 9.81


class _Envelope(NamedTuple):
    low: Floats
    high: Floats
    hubs: Floats  # The wheels' centres at rest.
    radii: Floats


def _envelope(params: VehicleParams) -> _Envelope:
    """Return the space that the body fills: its boxes, and at least enough to cover its wheels."""
    upright = np.array(conjugate(chassis_axes(params.chassis)))
    hubs = rotate(
        upright,
        np.array([resting_centre(it, _STANDARD_GRAVITY) for it in as_driven(params).wheels]),
    )
    radii = np.array([wheel.radius for wheel in params.wheels])
    reach = np.array([(0.8 * it.half_width, 0.0, 1.7 * it.radius) for it in params.wheels])
    points = [
        hubs - reach - radii[:, None] * (0.0, 0.4, 0.0),
        hubs + reach + radii[:, None] * (0.0, 2.9, 0.0),
    ]
    for part in params.chassis.boxes:
        points.append(
            rotate(upright, np.array(part.position) + np.outer((-1, 1), part.half_extents))
        )
    cloud = np.concatenate(points)
    return _Envelope(cloud.min(0), cloud.max(0), hubs, radii)


def _smooth(places: Floats, values: tuple[float, ...]) -> Floats:
    """Read a profile with its corners rounded off, apart from those at the ends."""
    spread = np.minimum(0.03, np.minimum(places, 1.0 - places))
    samples = [
        np.interp(places + spread * shift, _PLACES, values) for shift in (-1, -0.5, 0, 0.5, 1)
    ]
    return np.asarray(np.mean(samples, 0))


def body_mesh(params: VehicleParams, colour: Rgb) -> Floats:
    """Return the body, around the centre of mass."""
    low, high, hubs, radii = _envelope(params)
    size, arches = high - low, 1.17 * radii
    arch_places = (
        hubs[:, 2:] - low[2] + arches[:, None] * np.cos(np.linspace(0, np.pi, 11))
    ) / size[2]
    edges = (*_REAR_WINDOW, *_WINDSCREEN, *_HEADLIGHTS, *_SIDE_WINDOWS[0], *_SIDE_WINDOWS[1])
    places = np.unique(np.concatenate([_PLACES, edges, arch_places.ravel()]).clip(0, 1).round(3))

    z = low[2] + size[2] * places
    floor, belt, top = (low[1] + size[1] * _smooth(places, it) for it in (_FLOOR, _BELT, _TOP))
    width = 0.5 * size[0] * _smooth(places, _WIDTH)
    room = arches**2 - (z[:, None] - hubs[:, 2]) ** 2
    sill = np.maximum(floor, np.where(room > 1e-3, hubs[:, 1] + np.sqrt(abs(room)), -np.inf).max(1))
    belt = np.maximum(belt, sill + 0.06 * size[1])
    top = np.maximum(top, belt + 0.02 * size[1])
    cabin, flank = top - belt, belt - sill
    roof = width * (0.80 - 0.42 * cabin / size[1])
    half_ring = [  # From under the floor, round the left side, to the middle of the roof.
        (0.6 * width, floor),
        (0.6 * width, sill),
        (0.97 * width, sill),
        (0.99 * width, sill + 0.14 * flank),
        (width, sill + 0.5 * flank),
        (0.985 * width, sill + 0.8 * flank),
        (0.93 * width, belt),
        (0.90 * width, belt + 0.08 * cabin),
        (roof + 0.03 * width, top - 0.17 * cabin),
        (roof - 0.06 * width, top - 0.06 * cabin),
        (0.45 * width, top - 0.01 * cabin),
        (0.22 * width, top + 0.008 * width),
        (0.04 * width, top + 0.012 * width),
    ]
    left = np.stack([np.stack([x, y, z], -1) for x, y in half_ring], 1)
    rings = np.concatenate([left * (-1, 1, 1), left[:, ::-1]], 1)
    tail, nose = (rings[end] * (0, 1, 1) for end in (0, -1))
    middle = np.array([0.5 * (low[0] + high[0]), 0.0, 0.0])
    paint = (*colour, 0.8)
    shell = loft(
        np.concatenate([[tail], rings, [nose]]) + middle, _livery(places, len(half_ring), paint)
    )
    return np.concatenate([shell, *_fittings(low, size, paint)])


def _livery(places: Floats, half_count: int, paint: Paint) -> Floats:
    """Paint each quad, by its place along the car and its band up the side."""
    place = np.concatenate([[-1.0], 0.5 * (places[:-1] + places[1:]), [2.0]])[:, None]
    quad = np.arange(2 * half_count)
    band = np.minimum(quad, 2 * half_count - 2 - quad)[None, :]

    def within(stretch: tuple[float, float]) -> npt.NDArray[np.bool_]:
        return np.asarray((stretch[0] < place) & (place < stretch[1]))

    paints = np.full((len(place), len(quad), 4), paint)
    for mask, finish in (
        ((band == 11) & within((0.0, 1.0)), STRIPE),
        ((band >= 9) & (within(_REAR_WINDOW) | within(_WINDSCREEN)), GLASS),
        ((band == 7) & (within(_SIDE_WINDOWS[0]) | within(_SIDE_WINDOWS[1])), GLASS),
        (np.isin(band, (7, 8, 9)) & within(_HEADLIGHTS), HEADLIGHT),
        ((band == 5) & (place < _PLACES[2]), TAIL_LIGHT),
        ((band <= 2) | (band <= 4) & (place > 1.0) | (band <= 3) & (place < _PLACES[1]), TRIM),
    ):
        paints[mask] = finish
    return paints


def _fittings(low: Floats, size: Floats, paint: Paint) -> list[Floats]:
    """Return a spoiler and mirrors. The figures are shares of the envelope."""
    parts = [((0.5, 0.765, 0.035), (0.43, 0.009, 0.028), TRIM)]
    for side in (-1, 1):
        parts.append(((0.5 + 0.27 * side, 0.70, 0.04), (0.007, 0.065, 0.013), TRIM))
        parts.append(((0.5 + 0.5 * side, 0.65, 0.63), (0.045, 0.035, 0.01), paint))
    return [box(low + size * centre, size * half, finish) for centre, half, finish in parts]


def wheel_mesh() -> Floats:
    """Return a wheel about x, of radius 1 and half width 1."""
    face = [
        (0.0, 0.8),
        (0.17, 0.8),
        (0.62, 0.88),
        (0.69, 0.97),
        (0.9, 1.0),
        (0.98, 0.85),
        (1.0, 0.6),
    ]
    sides = 30
    paints = np.full((len(face) - 1, sides, 4), RUBBER)
    paints[[0, 2]], paints[1] = ALLOY, (0.004, 0.004, 0.005, 0.0)
    paints[1, np.arange(sides) % 6 < 2] = ALLOY
    tread = np.full((1, sides, 4), RUBBER)
    profile = [(radius, -y) for radius, y in face] + face[::-1]
    mesh = lathe(profile, np.concatenate([paints, tread, paints[::-1]]), sides)
    return mesh[:, [1, 2, 0, 4, 5, 3, 6, 7, 8, 9]]
