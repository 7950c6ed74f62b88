"""The understeer and roll gradients, after ISO 4138's method of a constant speed.

A circle is gentle only at a crawl, where PhysX's wheels chatter and damping outweighs the tires.
"""

from functools import lru_cache

import numpy as np

from sandbox.analysis.figures.gearing import CRUISE, speed_near
from sandbox.analysis.figures.statics import G
from sandbox.analysis.proving.layout import (
    front_less_rear,
    wheel_places,
    why_unsteered,
)
from sandbox.analysis.proving.outcome import Outcome
from sandbox.analysis.proving.trace import KMH, Trace
from sandbox.documents.axes import Numbers
from sandbox.documents.driver import Driver
from sim.vehicle import VehicleParams

SPEEDS = CRUISE, 40 * KMH  # The second is for a vehicle that is not steady at the first.
LEVELS = np.array([0.0, 0.02, 0.04, 0.06, 0.08])  # g
_HOLD = 9.0  # s on each arc.
_STEADY = 0.55, 0.85  # The part of an arc that counts.
_WAVERING = 0.01  # g
_NEUTRAL = 0.2  # °/g


def find_gradients(outcome: Outcome) -> None:
    """Drive ever tighter arcs at one speed, and give the slopes at the start."""
    params = outcome.vehicle.params
    if unsteered := why_unsteered(params):
        outcome.give("understeer_gradient", None, unsteered)
    for wanted in SPEEDS:
        if arcs := _steady_arcs(outcome, speed_near(params, wanted)):
            break
    else:
        return
    lateral = np.array([it.turning.mean() for it in arcs])
    outcome.give("roll_gradient", _slope_at_zero(lateral, [it.roll.mean() for it in arcs]))
    if not unsteered:
        # The offset in a slip angle softens tires, and the more so the slower they roll.
        softening = [1.0 + params.tire_model.lateral_offset / it["speed"].mean() for it in arcs]
        slips = np.array([np.mean(axle_slips(params, it), axis=1) for it in arcs]).T / softening
        front, rear = (_slope_at_zero(lateral, it) for it in slips)
        outcome.give("understeer_gradient", front - rear, _balance(front, rear))


def axle_slips(params: VehicleParams, trace: Trace) -> tuple[Numbers, Numbers]:
    """Return the degrees by which the front and the rear wheels point inside their paths."""
    weights = front_less_rear(params)

    def slip_of(axle: Numbers) -> Numbers:
        across = trace.sideways + trace["yaw_rate"] * (axle @ wheel_places(params)[0])
        return np.asarray(np.degrees(trace.steer @ axle - np.arctan2(across, trace["speed"])))

    return slip_of(weights.clip(0.0)), slip_of((-weights).clip(0.0))


def _steady_arcs(outcome: Outcome, speed: float) -> list[Trace]:
    """Return the end of each arc, or nothing if it is not steady on them all."""
    trial = outcome.begin(speed=speed, steady=True)
    trial.follow(_driver(speed))
    trial.run(1.05 * _HOLD * len(LEVELS))
    trace = trial.trace
    along = np.cumsum(trace["speed"]) * trial.dt / (speed * _HOLD)  # In arcs.
    counts = (along % 1.0 > _STEADY[0]) & (along % 1.0 < _STEADY[1])
    arcs = [trace.rows(counts & (along // 1.0 == i)) for i in range(len(LEVELS))]
    steady = all(
        len(arc.time) and abs(arc.turning - level).max() < _WAVERING
        for arc, level in zip(arcs, LEVELS, strict=True)
    )
    return arcs if steady else []


@lru_cache(16)
def _driver(speed: float) -> Driver:
    """Return a line with ten points a second, which takes a second from arc to arc."""
    time = np.arange(0.0, _HOLD * (len(LEVELS) + 1), 0.1)
    starts = _HOLD * np.arange(1, len(LEVELS))
    lateral = G * np.interp(time, np.c_[starts, starts + 1.0].ravel(), LEVELS.repeat(2)[1:-1])
    heading = 0.1 * np.cumsum(lateral) / speed
    steps = 0.1 * speed * np.c_[np.sin(heading), 0 * time, np.cos(heading)]
    points = np.cumsum(steps, axis=0) - steps
    return Driver(tuple(map(tuple, points.tolist())), speeds=(speed,))


def _slope_at_zero(x: Numbers, y: Numbers | list[float]) -> float:
    """Fit a parabola, as tires are curved from the start."""
    return float(np.polyfit(x, y, 2)[1])


def _balance(front: float, rear: float) -> str:
    steers = "understeers" if front > rear else "oversteers"
    steers = "is neutral" if abs(front - rear) < _NEUTRAL else steers
    return f"it {steers}, as its front tires slip {front:.1f}°/g and its rear tires {rear:.1f}°/g"
