"""The step steer, after ISO 7401: the wheel is turned at once, and the throttle is held."""

import numpy as np

from sandbox.analysis.figures.gearing import CRUISE, speed_near
from sandbox.analysis.figures.statics import G
from sandbox.analysis.plots import Curve
from sandbox.analysis.proving.layout import (
    front_less_rear,
    lock_of,
    wheelbase_of,
    why_unsteered,
)
from sandbox.analysis.proving.outcome import Outcome, SpoiltError
from sandbox.analysis.proving.straight import straight_at
from sandbox.analysis.proving.trace import KMH, Trace, on_reaching
from sim.maths.scalar import clamp

LATERAL = 0.1 * G  # The turn that is aimed for, in which tires are still nearly linear.
_RUN_UP, _TURN, _STEADY = 5.0, 4.0, 1.0  # s
_TRIES = 5
_NEAR = 0.1  # Of that turn.


def step_steer(outcome: Outcome) -> None:
    """Find the steering that gives the turn, and measure the response to it."""
    params = outcome.vehicle.params
    speed = speed_near(params, CRUISE)
    if unsteered := why_unsteered(params):
        _run_up(outcome, speed)
        raise SpoiltError(unsteered)
    steer = wheelbase_of(params) * LATERAL / speed**2 / lock_of(params)
    wild = False  # Whether some turn has grown far beyond what was asked.
    for _ in range(_TRIES):
        trace = _step(outcome, speed, steer := clamp(steer, -1.0, 1.0))
        steady = trace.last(_STEADY)
        share = abs(steady["yaw_rate"]).max() * steady["speed"].mean() / LATERAL
        if abs(share - 1.0) < _NEAR and not outcome.trial.mishap:
            break
        wild |= share > 2.0
        steer /= 5.0 if outcome.trial.mishap else clamp(share, 0.1, 10.0)
    outcome.require_sound()
    rate, angle = steady["yaw_rate"].mean(), (steady.steer @ front_less_rear(params)).mean()
    yawing = Curve("", trace.time, np.degrees(trace["yaw_rate"]))
    outcome.plot("Step steer", "Time, s", "Yaw rate, °/s", yawing)
    outcome.give("step_speed", steady["speed"].mean() / KMH)
    answers = rate * angle > 0.0 and share >= _NEAR
    if not (answers or wild):
        raise SpoiltError("it does not answer its steering")
    if not answers or np.ptp(steady["yaw_rate"]) > 0.1 * abs(rate) or share > 2.0:
        raise SpoiltError(f"its turn never settles: it is unstable at {speed / KMH:.0f} km/h")
    outcome.give("yaw_gain", rate / angle)
    outcome.give("yaw_response_time", on_reaching(0.9, trace["yaw_rate"] / rate, trace.time))
    # A slow change of speed moves the steady rate, which is no overshoot.
    steadied = trace["yaw_rate"] / rate * steady["speed"].mean() / np.maximum(trace["speed"], 0.1)
    outcome.give("yaw_overshoot", 100.0 * max(steadied.max() - 1.0, 0.0))


def _run_up(outcome: Outcome, speed: float) -> None:
    outcome.begin(speed=speed, steady=True).follow(straight_at(speed))
    outcome.trial.run(_RUN_UP)
    outcome.require_sound()


def _step(outcome: Outcome, speed: float, steer: float) -> Trace:
    _run_up(outcome, speed)
    trial = outcome.trial
    start, gear = trial.time, int(trial.trace["target_gear"][-1])
    trial.drive(trial.commands.changed(steer=steer, gear=gear))
    trial.run(_TURN)
    return trial.trace.after(start)
