"""The steady circle, after ISO 4138's method of a constant radius."""

from functools import cache

import numpy as np

from sandbox.analysis.plots import Curve
from sandbox.analysis.proving.layout import front_less_rear, wheel_places, why_unsteered
from sandbox.analysis.proving.outcome import Outcome, SpoiltError
from sandbox.analysis.proving.trace import KMH, G, Trace, running_mean
from sandbox.analysis.proving.trial import Course
from sandbox.documents.axes import Numbers
from sandbox.documents.driver import Driver
from sandbox.documents.scene_file import Circle
from sim.vehicle import VehicleParams

RADIUS = 50.0  # m
LEVELS = np.array([0.05, 0.1, 0.15, 0.2, 0.25, 0.3])  # g; each is held until it is steady.
_HOLD, _STEADY = 9.0, 2.5  # s at each level, and the end of that which counts.
_RISE, _HIGHEST = 0.015, 4.0  # g/s from there on, and g.
_LANE = 1.5  # m either side of the circle.
_SPACING = 2.0  # m
_STALLED = 15.0  # s with no more speed.
_NEUTRAL = 0.2  # °/g
_X_LABEL = "Lateral acceleration, g"


def circle(outcome: Outcome) -> None:
    """Hold some gentle levels for the gradients, then speed up until it leaves the circle."""
    paint = [Circle((RADIUS, 0.0), RADIUS + it, 0.15) for it in (-_LANE - 1, _LANE + 1)]
    trial = outcome.begin(
        Course(markings=paint), float(np.sqrt(LEVELS[0] * G * RADIUS)), steady=True
    )
    trial.follow(_driver())
    trial.run(_HOLD)
    trial.run_until(lambda it: _has_left(it).any() or _has_stalled(it), 300.0)
    trace = trial.trace
    left = _has_left(trace)
    held = trace.rows((trace.time > 0.5 * _HOLD) & (np.cumsum(left) == 0))
    if len(held.time) * trial.dt < _HOLD:
        outcome.require_sound()
        raise SpoiltError(f"it cannot keep to a circle of {RADIUS:.0f} m radius")
    turning = running_mean(held.time, _lateral(held), 2.0)
    limit = trial.mishap and f"then {trial.mishap}"
    if not (limit or left.any()) and held.last(_STALLED)["engine_throttle"].mean() > 0.95:
        limit = f"its power gives out at {held['speed'].max() / KMH:.0f} km/h"
    outcome.give("cornering", turning.max(), limit)
    _find_gradients(outcome, trial.params, held)


def _find_gradients(outcome: Outcome, params: VehicleParams, held: Trace) -> None:
    roll, lateral = np.degrees(np.arcsin(held.left[:, 0, 1].clip(-1, 1))), _lateral(held)
    front, rear = _axle_slips(params, held)
    x, extra, lean = (running_mean(held.time, it, 2.0) for it in (lateral, front - rear, roll))
    if unsteered := why_unsteered(params):
        outcome.give("understeer_gradient", None, unsteered)
    else:
        outcome.plot("Understeer", _X_LABEL, "Extra steering, °", Curve("", x, extra))
    outcome.plot("Body roll", _X_LABEL, "Roll, °", Curve("", x, lean))

    if len(levels := _steady_rows(held)) < 4:
        raise SpoiltError(f"it cannot hold steady speeds up to {LEVELS[3]} g")
    lateral, roll, front, rear, speeds = (
        np.array([it[rows].mean() for rows in levels])
        for it in (lateral, roll, front, rear, held["speed"])
    )
    outcome.give("roll_gradient", _slope_at_zero(lateral, roll, np.ones(len(levels))))
    if not unsteered:
        # A tire's slip offset softens it at these low speeds, but hardly on the road.
        softening = 1.0 + params.tire_model.lateral_offset / speeds
        ahead, behind = (_slope_at_zero(lateral, it, softening) for it in (front, rear))
        outcome.give("understeer_gradient", ahead - behind, _balance(ahead, behind))


def _axle_slips(params: VehicleParams, trace: Trace) -> tuple[Numbers, Numbers]:
    """Return the degrees by which the front and the rear wheels point inside their paths."""
    sideways, weights = (trace["velocity"] * trace.left[:, 0]).sum(1), front_less_rear(params)

    def slip_of(axle: Numbers) -> Numbers:
        across = sideways + trace["yaw_rate"] * (axle @ wheel_places(params)[0])
        return np.asarray(np.degrees(trace.steer @ axle - np.arctan2(across, trace["speed"])))

    return slip_of(weights.clip(0.0)), slip_of((-weights).clip(0.0))


def _balance(front: float, rear: float) -> str:
    steers = "understeers" if front > rear else "oversteers"
    steers = "is neutral" if abs(front - rear) < _NEUTRAL else steers
    return f"it {steers}, as its front tires slip {front:.1f}°/g and its rear tires {rear:.1f}°/g"


def _steady_rows(held: Trace) -> list[np.ndarray]:
    """Return the steps at the end of each level whose speed was kept."""
    x, _, z = held["position"].T
    way, speeds = RADIUS * np.unwrap(np.arctan2(z, RADIUS - x)), np.sqrt(LEVELS * G * RADIUS)
    levels = []
    for end, speed in zip(np.cumsum(speeds * _HOLD), speeds, strict=True):
        rows = abs(way - (end - (0.5 * _STEADY + 0.5) * speed)) < 0.5 * _STEADY * speed
        if way[-1] > end and rows.any() and abs(held["speed"][rows] / speed - 1).max() < 0.1:
            levels.append(rows)
    return levels


def _slope_at_zero(x: Numbers, y: Numbers, scale: Numbers) -> float:
    """Fit a parabola, as tires are curved from the start."""
    return float(np.linalg.lstsq(np.c_[scale * x, scale * x * x, np.ones(len(x))], y, None)[0][0])


@cache
def _driver() -> Driver:
    speeds = np.sqrt(LEVELS * G * RADIUS)
    ends = np.cumsum(speeds * _HOLD)
    rising = np.arange(LEVELS[-1], _HIGHEST, _RISE)  # One for each second.
    faster = np.sqrt(rising * G * RADIUS)
    way = np.arange(0.0, ends[-1] + faster.sum(), _SPACING)
    # It takes two seconds to go from one level to the next.
    knots = np.r_[
        np.c_[np.r_[0.0, ends[:-1] + 2 * speeds[1:]], ends].ravel(), ends[-1] + faster.cumsum()
    ]
    wanted = np.interp(way, knots, np.r_[speeds.repeat(2), faster])
    points = RADIUS * np.c_[1 - np.cos(way / RADIUS), 0 * way, np.sin(way / RADIUS)]
    return Driver(
        tuple(map(tuple, points.round(6).tolist())), speeds=tuple(wanted.round(6).tolist())
    )


def _lateral(trace: Trace) -> Numbers:
    """Return the acceleration of a steady turn in g, which body roll does not disturb."""
    return np.asarray(
        np.linalg.norm(trace["velocity"], axis=1) * trace["angular_velocity"][:, 1] / G
    )


def _has_left(trace: Trace) -> np.ndarray:
    x, _, z = trace["position"].T
    sliding = (trace["velocity"] * trace.left[:, 0]).sum(1) ** 2 > 0.1 * trace["speed"] ** 2
    return np.asarray((abs(np.hypot(x - RADIUS, z) - RADIUS) > _LANE) | sliding)


def _has_stalled(trace: Trace) -> bool:
    earlier = trace["speed"][trace.time < trace.time[-1] - _STALLED]
    return len(earlier) > 0 and bool(trace["speed"].max() < earlier.max() + 0.05)
