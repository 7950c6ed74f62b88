"""What a vehicle does on a slope and over a bump."""

import math
from functools import partial

import numpy as np

from sandbox.analysis.figures.gearing import speed_near
from sandbox.analysis.figures.statics import G
from sandbox.analysis.plots import Curve
from sandbox.analysis.proving.layout import outline_of, wheel_places
from sandbox.analysis.proving.outcome import Outcome, SpoiltError
from sandbox.analysis.proving.searching import highest
from sandbox.analysis.proving.straight import straight_at
from sandbox.analysis.proving.trace import KMH, Trace
from sandbox.analysis.proving.trial import Course
from sandbox.documents.scene_file import Prop
from sim import Cylinder, Shape
from sim.vehicle import Commands
from sim.vehicle.parameters.layout import enabled_wheels

CREEP_SLOPE, STEEPEST = 10.0, 64.0  # Degrees.
HELD = 0.01  # m/s
_SETTLING, _WATCHED = 3.0, 2.0  # s

BUMP_SPEED, BUMP_HEIGHT, BUMP_LENGTH = 30 * KMH, 0.05, 1.0
_RUN_UP, _RUN_OUT = 3.0, 6.0  # s
_CALM = 0.01  # m/s, up or down at any wheel's mounting.


def slope(outcome: Outcome) -> None:
    """Park it facing uphill in neutral, on ever other slopes."""
    for brake in "brake", "handbrake":
        response = getattr(outcome.vehicle, brake)
        if not (response.torque and any(response.wheels)):
            outcome.give(f"{brake}_slope", None, f"it has no {brake}")
        elif not _holds(outcome, brake, 0.0):
            outcome.require_sound()
            outcome.give(f"{brake}_slope", None, "it moves even on level ground")
        else:
            steepest = highest(partial(_holds, outcome, brake), 0.0, STEEPEST, 0.125)
            outcome.give(f"{brake}_slope", steepest)
    trace = _park(outcome, "brake", CREEP_SLOPE)
    outcome.require_sound()
    slid = (trace["position"][0, 2] - trace["position"][:, 2]) / math.cos(math.radians(CREEP_SLOPE))
    title = f"Braked on {CREEP_SLOPE:.0f}°"
    outcome.plot(title, "Time, s", "Way downhill, mm", Curve("", trace.time, 1000 * slid))
    halves = np.array_split(abs(trace.last(_WATCHED)["speed"]), 2)  # Means, as wheels may chatter.
    creep = _creep(trace)
    slides = creep > HELD and halves[1].mean() - halves[0].mean() > 0.1 * creep
    outcome.give("slope_creep", 1000 * creep, "it slides away, ever faster" * bool(slides))
    if creep > HELD and not slides:
        outcome.remarks.setdefault("brake_slope", "on more it creeps, at a steady speed")


def _park(outcome: Outcome, brake: str, degrees: float) -> Trace:
    trial = outcome.begin(Course(slope=degrees))
    trial.drive(Commands(clutch=1.0, automatic=False).changed(**{brake: 1.0}))
    trial.run(_SETTLING + _WATCHED)
    return trial.trace


def _holds(outcome: Outcome, brake: str, degrees: float) -> bool:
    trace = _park(outcome, brake, degrees)
    return not outcome.trial.mishap and _creep(trace) < HELD


def _creep(trace: Trace) -> float:
    places = trace.last(_WATCHED)["position"]
    return float(np.linalg.norm(places[-1] - places[0])) / _WATCHED


def bump(outcome: Outcome) -> None:
    """Drive over a round hump that lies across the road."""
    params = outcome.vehicle.params
    speed = speed_near(params, BUMP_SPEED)
    place = outline_of(params).nose + _RUN_UP * speed + 0.5 * BUMP_LENGTH
    radius = (BUMP_HEIGHT**2 + 0.25 * BUMP_LENGTH**2) / (2 * BUMP_HEIGHT)
    hump = Prop(
        name="bump",
        motion="static",
        colour="#e6c13a",
        position=(0.0, BUMP_HEIGHT - radius, place),
        angles=(0.0, 0.0, 90.0),
        shapes=(Shape(Cylinder(radius, 4.0 + outline_of(params).half_width)),),
    )
    trial = outcome.begin(Course([hump]), speed, steady=True)
    trial.follow(straight_at(speed))
    last_wheel = wheel_places(trial.train[-1].params)[0].min()
    clear = place + 0.5 * BUMP_LENGTH - last_wheel

    def is_over(trace: Trace) -> np.ndarray:
        return np.asarray(trace.units["position"][:, -1, 2] > clear)

    crossed = trial.run_until(lambda it: is_over(it)[-1], 30.0, 1.0)
    trial.run(_RUN_OUT)
    outcome.require_sound()
    if not crossed:
        raise SpoiltError("it does not get over the bump")
    trace = trial.trace.after(_RUN_UP - 0.5)
    jolts = np.diff(trace["velocity"][:, 1]) / trial.dt / G
    over = trace.time[is_over(trace)][0]
    shown = trace.time[1:] < over + 2.0
    jolting = Curve("", trace.time[1:][shown], jolts[shown])
    outcome.plot("Bump", "Time, s", "Vertical acceleration, g", jolting)
    outcome.give("bump_acceleration", abs(jolts).max())
    wheels = list(enabled_wheels(params))
    travels = [params.wheels[i].suspension.travel for i in wheels]
    used = (trace.jounce[:, wheels] / travels).max(initial=0.0)
    outcome.give("bump_travel", 100 * used, "it meets its bump stops" * bool(used > 0.999))

    pitching = (trace["angular_velocity"] * trace.left[:, 0]).sum(1, keepdims=True)
    heaving = abs(trace["velocity"][:, 1:2] - pitching * wheel_places(params)[0]).max(1)
    calm = trace.time[heaving > _CALM].max(initial=0.0)
    if calm > trace.time[-1] - 1.0:
        raise SpoiltError(f"it is still bouncing after {_RUN_OUT - 1:.0f} s")
    outcome.give("bump_settling", max(calm - over, 0.0))
