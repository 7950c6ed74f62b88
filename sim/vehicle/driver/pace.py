"""The highest speeds along a line that keep within limits of acceleration."""

import math
from typing import Annotated

import numpy as np
import numpy.typing as npt

from sim.parameters.declare import Params, quantity
from sim.parameters.validation import validated
from sim.vehicle.driver.line import Line, Numbers, checked_positions, lengths_of, line_through


class Pace(Params, frozen=True):
    """How hard to drive. Turning uses up the braking and the forward limits, along an ellipse."""

    lateral: Annotated[float, quantity("m/s²", "In a turn.", 1e-3, slider=(1, 15))] = 5.0
    braking: Annotated[float, quantity("m/s²", "In slowing down.", 1e-3, slider=(1, 15))] = 5.0
    forward: Annotated[float, quantity("m/s²", "In speeding up.", 1e-3, slider=(1, 15))] = 3.0
    top_speed: Annotated[float, quantity("m/s", "Never faster.", 1e-3, slider=(1, 100))] = 100.0
    smoothing: Annotated[
        float, quantity("m", "A bend is measured over at least this, each way.", slider=(0, 20))
    ] = 2.0


def line_paced(positions: npt.ArrayLike, pace: Pace, closed: bool = False) -> Line:
    """Return a line with the speeds of ``speed_profile``."""
    return line_through(positions, speed_profile(positions, pace, closed), closed=closed)


def speed_profile(positions: npt.ArrayLike, pace: Pace, closed: bool = False) -> Numbers:
    """Return a speed for each position. An open line starts at any speed, and ends at rest."""
    places, pace = checked_positions(positions), validated(pace, Pace)
    steps = lengths_of(np.roll(places, -1, axis=0) - places)  # From each point to the next.
    bends = _curvatures(places, steps, pace.smoothing, closed) / pace.lateral
    squares = 1.0 / np.maximum(bends, 1.0 / (pace.top_speed * pace.top_speed))
    if not closed:
        squares[-1] = 0.0
    # Nothing can slow the slowest point, so on a loop one pass each way from there is enough.
    order = np.arange(len(places))
    if closed:
        order = np.r_[np.roll(order, -np.argmin(squares)), np.argmin(squares)]
    found, bend, step = squares[order].tolist(), bends[order].tolist(), steps[order[:-1]].tolist()
    found = _gaining(found, bend, step, pace.forward)
    squares[order] = _gaining(found[::-1], bend[::-1], step[::-1], pace.braking)[::-1]
    return np.sqrt(squares)


def _gaining(
    squares: list[float], bends: list[float], steps: list[float], limit: float
) -> list[float]:
    """Lower each squared speed to what can be reached from the one before."""
    for i, step in enumerate(steps):
        used = squares[i] * bends[i]
        gain = 2.0 * step * limit * math.sqrt(max(1.0 - used * used, 0.0))
        squares[i + 1] = min(squares[i + 1], squares[i] + gain)
    return squares


def _curvatures(places: Numbers, steps: Numbers, reach: float, closed: bool) -> Numbers:
    """Return that of the circle through each point and two that are ``reach`` from it."""
    count = len(places)
    travel = np.r_[0.0, np.cumsum(np.tile(steps, 3 if closed else 1))[:-1]]
    here, reach = travel[count : 2 * count] if closed else travel, max(reach, 1e-9)
    before = np.maximum(np.searchsorted(travel, here - reach, "right") - 1, 0) % count
    after = np.minimum(np.searchsorted(travel, here + reach), len(travel) - 1) % count
    back, ahead = places - places[before], places[after] - places
    sides = lengths_of(back) * lengths_of(ahead) * lengths_of(back + ahead)
    bends = 2.0 * lengths_of(np.cross(back, ahead)) / np.where(sides > 0.0, sides, np.inf)
    if not closed and count > 2:
        bends[0], bends[-1] = bends[1], bends[-2]
    return np.asarray(bends)
