"""The steady circle, after ISO 4138's method of a constant radius."""

from functools import cache

import numpy as np

from sandbox.analysis.figures.statics import G
from sandbox.analysis.plots import Curve
from sandbox.analysis.proving.gradients import axle_slips, find_gradients
from sandbox.analysis.proving.layout import why_unsteered
from sandbox.analysis.proving.outcome import Outcome, SpoiltError
from sandbox.analysis.proving.trace import KMH, Trace, running_mean
from sandbox.analysis.proving.trial import Course
from sandbox.documents.driver import Driver
from sandbox.documents.scene_file import Circle

RADIUS = 50.0  # m
_GENTLEST, _RISE, _HARDEST = 0.05, 0.015, 4.0  # g, g/s and g.
_SETTLING, _MEAN = 5.0, 2.0  # s
_LANE = 1.5  # m either side of the circle.
_SPACING = 2.0  # m
_STALLED = 15.0  # s with no more speed.


def circle(outcome: Outcome) -> None:
    """Find the gradients, and then speed up until it leaves the circle."""
    find_gradients(outcome)
    paint = [Circle((RADIUS, 0.0), RADIUS + it, 0.15) for it in (-_LANE - 1, _LANE + 1)]
    trial = outcome.begin(Course(markings=paint), (_GENTLEST * G * RADIUS) ** 0.5, steady=True)
    trial.follow(_driver())
    trial.run_until(lambda it: _has_left(it).any() or _has_stalled(it), 300.0)
    trace = trial.trace
    left = _has_left(trace)
    held = trace.rows((trace.time > _SETTLING) & (np.cumsum(left) == 0))
    if len(held.time) * trial.dt <= _MEAN or held["speed"].max() < 1.0:
        outcome.require_sound()
        raise SpoiltError(f"it cannot keep to a circle of {RADIUS:.0f} m radius")
    front, rear = axle_slips(trial.params, held)
    turning, extra, roll = (
        running_mean(held.time, it, _MEAN) for it in (held.turning, front - rear, held.roll)
    )
    limit = trial.mishap and f"then {trial.mishap}"
    if not (limit or left.any()) and held.last(_STALLED)["engine_throttle"].mean() > 0.95:
        limit = f"its power gives out at {held['speed'].max() / KMH:.0f} km/h"
    outcome.give("cornering", turning.max(), limit)
    rising, x = slice(turning.argmax() + 1), "Lateral acceleration, g"
    if not why_unsteered(trial.params):
        outcome.plot(
            "Understeer", x, "Extra steering, °", Curve("", turning[rising], extra[rising])
        )
    outcome.plot("Body roll", x, "Roll, °", Curve("", turning[rising], roll[rising]))
    outcome.give_up("it cannot hold a steady speed in a gentle turn")


@cache
def _driver() -> Driver:
    rising = np.r_[np.full(round(_SETTLING), _GENTLEST), np.arange(_GENTLEST, _HARDEST, _RISE)]
    speeds = np.sqrt(rising * G * RADIUS)  # One for each second.
    way = np.arange(0.0, speeds.sum(), _SPACING)
    points = RADIUS * np.c_[1 - np.cos(way / RADIUS), 0 * way, np.sin(way / RADIUS)]
    wanted = np.interp(way, speeds.cumsum(), speeds).round(6)
    return Driver(tuple(map(tuple, points.round(6).tolist())), speeds=tuple(wanted.tolist()))


def _has_left(trace: Trace) -> np.ndarray:
    x, _, z = trace["position"].T
    sliding = trace.sideways**2 > 0.1 * trace["speed"] ** 2
    return np.asarray((abs(np.hypot(x - RADIUS, z) - RADIUS) > _LANE) | sliding)


def _has_stalled(trace: Trace) -> bool:
    earlier = trace["speed"][trace.time < trace.time[-1] - _STALLED]
    return len(earlier) > 0 and bool(trace["speed"].max() < earlier.max() + 0.05)
