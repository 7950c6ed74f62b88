"""Lays a track's links round wheels that move and turn."""

import math

import numpy as np

from sandbox.render.arrays import Floats, lengths
from sandbox.render.bodies.body import Track
from sandbox.render.bodies.paints import IRON, shaded
from sandbox.render.bodies.solids import slab
from sandbox.render.bodies.wheels import TRACK_THICKNESS

LINKS_TO_A_TURN = 14  # A whole number, so that a wheel's angle tells where the links are.
MOST_LINKS = 400
_POINTS_TO_A_WHEEL = 6


def link_mesh() -> Floats:
    """Return a link that fills the box from -1 to 1, with its cleat towards -y."""
    plate = slab(0.97, (-0.2, 1.0), 1.0, shaded(IRON, 0.6))
    return np.concatenate([plate, slab(1.0, (-1.0, 0.6), 0.45, shaded(IRON, 2.0))])


class Belt:
    """The path of a track at rest, as points that each belong to a wheel or an idler."""

    def __init__(self, track: Track) -> None:
        self.track, radii = track, track.radii * (1.0 - 0.5 * TRACK_THICKNESS)
        _, rise, run = (np.roll(track.hubs, -1, 0) - track.hubs).T
        tilt = (radii - np.roll(radii, -1)) / np.maximum(np.hypot(rise, run), 1e-9)
        leaving = np.arctan2(rise, run) + np.arcsin(tilt.clip(-1.0, 1.0))
        arriving = np.roll(leaving, 1)
        turn = (leaving - arriving + 0.5 * math.pi) % math.tau - 0.5 * math.pi
        angles = arriving[:, None] + turn[:, None] * np.linspace(0, 1, _POINTS_TO_A_WHEEL)
        outward = np.stack([0.0 * angles, -np.cos(angles), np.sin(angles)], -1)
        closed = np.arange(angles.size + 1) % angles.size
        self._owners = closed // _POINTS_TO_A_WHEEL
        self._offsets = (outward * radii[:, None, None]).reshape(-1, 3)[closed]
        steps = lengths(np.diff(track.hubs[self._owners] + self._offsets, axis=0))
        self._along = np.concatenate([[0.0], np.cumsum(steps)]) / steps.sum()
        pitch = math.tau * track.radii[1] / LINKS_TO_A_TURN
        self._count = min(round(steps.sum() / pitch), MOST_LINKS)

    def links(self, hubs: Floats, angles: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the links' positions, rotations and scales, with a row for each vehicle.

        ``hubs`` is where the track's are now, and ``angles`` how far a wheel has rolled.
        """
        points = hubs[:, self._owners] + self._offsets
        shift = np.nan_to_num(angles)[:, None] * LINKS_TO_A_TURN / math.tau
        along = (np.arange(self._count) - shift) / self._count % 1.0
        place = np.interp(along, self._along, np.arange(len(self._along)))
        first, rows = np.minimum(place.astype(int), len(self._along) - 2), np.arange(len(hubs))
        before, after = points[rows[:, None], first], points[rows[:, None], first + 1]
        pins = before + (after - before) * (place - first)[..., None]
        spans = np.roll(pins, -1, 1) - pins
        half = -0.5 * np.arctan2(spans[..., 1], spans[..., 2])
        rotations = np.stack([np.sin(half), 0.0 * half, 0.0 * half, np.cos(half)], -1)
        thickness = 0.5 * TRACK_THICKNESS * self.track.radii[1]
        scales = 0.52 * lengths(spans) * (0, 0, 1) + (self.track.half_width, thickness, 1e-6)
        return pins + 0.5 * spans, rotations, scales
