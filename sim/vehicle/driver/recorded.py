"""Makes a line of a recorded drive."""

from itertools import pairwise

import numpy as np
import numpy.typing as npt

from sim.parameters.paths import ParameterError
from sim.vehicle.driver.line import (
    Line,
    Numbers,
    checked_positions,
    checked_speeds,
    lengths_of,
    line_through,
)

_STANDING = 0.1  # m/s
_SHORTEST_MOVE = 0.3  # m; anything less is rocking on the springs.
_SPACING = 0.1  # m; closer points would show rounding and body roll as bends.
_LEAP = 4.0  # A step this many times its neighbours' was not driven.
_RUN_ON = 2.0  # s


def line_driven(
    positions: npt.ArrayLike, speeds: npt.ArrayLike, dt: float, metre: float = 1.0
) -> Line:
    """Return the line of a drive, from its ``position`` and ``speed`` every ``dt`` seconds.

    Standing becomes a stop, and being put somewhere else a gap. A drive that is cut off in motion
    runs straight on a little, so that a driver who is early does not brake. ``metre`` is the
    length of one in the scene's units.
    """
    places = checked_positions(positions)
    rows = np.column_stack([places, checked_speeds(speeds, len(places))])
    for name, value in ("dt", dt), ("metre", metre):
        if not 0.0 < value < np.inf:
            raise ParameterError(name, f"must be above 0, not {value}")
    pieces: list[Numbers] = []
    stops, gaps, count = [], [], 0
    for stretch in np.split(rows, _leaps(rows, dt, metre)):
        if count:
            gaps.append(count)
        done = 0
        for first, end in _moves(stretch, metre):
            if first or done:  # It sets off from where it stood, or turned round.
                pieces.append(stretch[max(first - 1, done)][None] * (1.0, 1.0, 1.0, 0.0))
                stops.append((count, (first - done) * dt))
                count += 1
            pieces.append(_thinned(stretch[first:end], _SPACING * metre))
            count, done = count + len(pieces[-1]), end
        moving = done == len(stretch)
        pieces.append(_run_on(stretch, dt) if moving else stretch[done][None] * (1, 1, 1, 0.0))
        count += len(pieces[-1])
    points = np.concatenate(pieces)
    return line_through(points[:, :3], points[:, 3], stops=stops, gaps=gaps)


def _leaps(rows: Numbers, dt: float, metre: float) -> list[int]:
    """Return the rows at which the vehicle has been put somewhere else."""
    steps, speeds = lengths_of(np.diff(rows[:, :3], axis=0)), abs(rows[:, 3])
    padded = np.r_[np.inf, steps, np.inf]
    # A slide or a fall has no forward speed, but is as fast in the steps around it.
    around = np.minimum(padded[:-2], padded[2:]) if len(steps) > 1 else 0.0
    usual = np.maximum(around, np.maximum(speeds[:-1], speeds[1:]) * dt)
    return [int(it) + 1 for it in np.flatnonzero(steps > _LEAP * usual + _SHORTEST_MOVE * metre)]


def _moves(rows: Numbers, metre: float) -> list[tuple[int, int]]:
    """Return the first row and the end of each stretch that goes one way."""
    ways = np.sign(rows[:, 3]) * (abs(rows[:, 3]) > _STANDING * metre)
    travel = np.r_[0.0, np.cumsum(lengths_of(np.diff(rows[:, :3], axis=0)))]
    bounds = [0, *(np.flatnonzero(np.diff(ways)) + 1).tolist(), len(rows)]
    return [
        (first, end)
        for first, end in pairwise(bounds)
        if ways[first] and travel[end - 1] - travel[first] > _SHORTEST_MOVE * metre
    ]


def _thinned(rows: Numbers, spacing: float) -> Numbers:
    travel = np.r_[0.0, np.cumsum(lengths_of(np.diff(rows[:, :3], axis=0)))]
    kept = rows[np.r_[True, np.diff(np.floor(travel / spacing)) > 0]]
    return kept if abs(rows[0, 3]) * 0.1 > spacing or len(kept) < 3 else kept[1:]


def _run_on(rows: Numbers, dt: float) -> Numbers:
    step = rows[-1, :3] - rows[-2, :3]
    return np.array(
        [[*(rows[-1, :3] + step * (_RUN_ON / dt * it)), rows[-1, 3]] for it in (0.1, 1)]
    )
