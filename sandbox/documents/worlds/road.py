"""The mesh of a road along a centre line: asphalt, white lines, kerbs and banks of grass."""

from enum import IntEnum

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d
from scipy.spatial import KDTree

from sandbox.documents.axes import Numbers
from sandbox.documents.worlds.centre_line import CentreLine

STEP = 1.5  # m between stations, which is the length of a kerb's stripe.
KERB_WIDTH, KERB_HEIGHT = 1.1, 0.04
KERBED_RADIUS = 160.0  # m; any tighter bend has kerbs.
LINE_WIDTH, SHOULDER = 0.2, 3.0
_KERB_OVERRUN = 8  # Stations before and after a bend.
_BANK = 2.5  # Metres outward for each metre down.
_UP = np.array([0.0, 1.0, 0.0])


class Paint(IntEnum):
    """The mesh's materials."""

    ASPHALT = 0
    LINE = 1
    RED = 2
    WHITE = 3
    GRASS = 4


class Road:
    """Stations at even steps along a smooth curve. A closed road's last is its first again."""

    def __init__(self, line: CentreLine) -> None:
        from scipy.interpolate import CubicSpline  # It is slow to import.

        self.closed = line.closed
        points, widths = (np.vstack([it, it[: int(line.closed)]]) for it in line[:2])
        knots = _travel(points)
        curve = CubicSpline(knots, points, bc_type="periodic" if line.closed else "natural")
        fine = np.linspace(0.0, knots[-1], int(4 * knots[-1] / STEP))
        travel = _travel(curve(fine))
        self.length = float(travel[-1])
        count = 6 * max(round(self.length / STEP / 6), 1)  # So that the stripes meet.
        at = np.interp(np.linspace(0.0, self.length, count + 1), travel, fine)
        self.centres: Numbers = curve(at)
        self.widths = np.column_stack([np.interp(at, knots, it) for it in widths.T])
        ahead = curve(at, 1) * (1.0, 0.0, 1.0)
        speeds = np.maximum(np.linalg.norm(ahead, axis=1), 1e-6)
        self.lefts = np.cross(_UP, ahead / speeds[:, None])
        self._bends = (curve(at, 2) * self.lefts).sum(1) / speeds**2  # Positive to the left.
        self._mode = "wrap" if line.closed else "nearest"
        tight = abs(uniform_filter1d(self._bends, 5, mode=self._mode)) > 1.0 / KERBED_RADIUS
        self.kerbed = maximum_filter1d(tight, 2 * _KERB_OVERRUN + 1, mode=self._mode)
        self.kerbed[-1] = self.kerbed[0 if line.closed else -1]

    def heading(self, station: int) -> float:
        """Return the way along the road, in degrees to the left of +z."""
        x, _, z = self.lefts[station]
        return round(float(np.degrees(np.arctan2(-z, x))), 2)

    def mesh(self, floor: float, lines: list[int]) -> tuple[Numbers, np.ndarray, np.ndarray]:
        """Return vertices, triangles and their paints, with chequers after some stations."""
        wanted = maximum_filter1d(self.kerbed, 3) | (np.arange(len(self.centres)) % 3 == 0)
        wanted |= np.ptp(self.centres[:, 1]) > 0.0  # Long faces would make a hill bumpy.
        wanted[[*lines, *(it + 1 for it in lines)]] = True
        rows = np.flatnonzero(wanted)
        left, right = (self._side(side, floor)[rows] for side in (0, 1))
        chequered, kerbed = (
            np.isin(rows[:-1], lines),
            self.kerbed[rows[:-1]] | self.kerbed[rows[1:]],
        )
        stripes = np.where(kerbed, Paint.RED + rows[:-1] % 2, Paint.GRASS)
        strips = [(_quads(left[:, 0], right[:, 0])[~chequered], np.array(Paint.ASPHALT))]
        for side, edges in enumerate((left, right)):
            for i, paint in enumerate(
                np.broadcast_arrays(Paint.LINE, stripes, Paint.GRASS, Paint.GRASS)
            ):
                quads = _quads(edges[:, i + 1 - side], edges[:, i + side])
                shown = ~self._buries_road(edges) if i == 3 else slice(None)
                strips.append((quads[shown], paint[shown]))
        strips += [_chequers(it) for it in _quads(left[:, 0], right[:, 0])[chequered]]
        corners = np.concatenate([quads for quads, _ in strips]).reshape(-1, 3)
        triangles = np.arange(len(corners)).reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
        paints = np.concatenate([np.broadcast_to(it, len(quads)) for quads, it in strips])
        return corners, triangles, paints.repeat(2)

    def _side(self, side: int, floor: float) -> Numbers:
        """Return for each station the outer edges of asphalt, line, kerb, shoulder and bank."""
        sign, edge = 1.0 - 2.0 * side, self.widths[:, side]
        above = self.centres[:, 1] - floor
        beyond = KERB_WIDTH + SHOULDER
        reaches = edge[:, None] + [-LINE_WIDTH, 0.0, KERB_WIDTH, beyond, beyond]
        reaches[:, 4] += _BANK * above
        radii = 1.0 / np.maximum(sign * self._bends, 1e-6)  # Further in, a strip would fold over.
        room = np.maximum(0.95 * minimum_filter1d(radii, 5, mode=self._mode), edge)
        reaches = np.minimum(reaches, room[:, None])
        rises = np.zeros_like(reaches)
        rises[:, 2], rises[:, 3], rises[:, 4] = KERB_HEIGHT * self.kerbed, -0.02, -above
        edges = self.centres[:, None] + sign * reaches[..., None] * self.lefts[:, None]
        edges += rises[..., None] * _UP
        edges[-1] = edges[0 if self.closed else -1]
        return np.asarray(edges)

    def _buries_road(self, edges: Numbers) -> np.ndarray:
        """Tell which stretches of a bank would lie over the road elsewhere, as at a bridge."""
        points = np.linspace(edges[:, 3], edges[:, 4], 16)
        distances, nearest = KDTree(self.centres[:, ::2]).query(points[..., ::2])
        on_road = distances < self.widths.max(1)[nearest] + SHOULDER
        buries = (on_road & (points[..., 1] > self.centres[nearest, 1] + 0.5)).any(0)
        return np.asarray(buries[:-1] | buries[1:])


def _travel(points: Numbers) -> Numbers:
    return np.asarray(np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])


def _quads(left: Numbers, right: Numbers) -> Numbers:
    return np.stack([right[:-1], right[1:], left[1:], left[:-1]], 1)


def _chequers(quad: Numbers) -> tuple[Numbers, np.ndarray]:
    across = 2 * max(round(float(np.linalg.norm(quad[3] - quad[0])) / STEP), 1)
    rails = np.linspace(
        np.linspace(quad[3], quad[2], 3), np.linspace(quad[0], quad[1], 3), across + 1
    )
    squares = np.concatenate([_quads(rails[i], rails[i + 1]) for i in range(across)])
    return squares, np.indices((across, 2)).sum(0).ravel() % 2 * Paint.LINE
