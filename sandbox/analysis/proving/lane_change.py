"""The double lane change, after ISO 3888-2: the highest speed that touches no lane's edge."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from sandbox.analysis.figures.gearing import geared_speed
from sandbox.analysis.plots import Curve
from sandbox.analysis.proving.layout import Outline, outline_of
from sandbox.analysis.proving.outcome import Outcome, SpoiltError
from sandbox.analysis.proving.searching import highest
from sandbox.analysis.proving.trace import KMH, Trace
from sandbox.analysis.proving.trial import Course, Trial
from sandbox.documents.driver import Driver
from sandbox.documents.scene_file import Circle, Strip
from sandbox.documents.vehicle_file import VehicleDocument

SPEEDS = np.arange(130, 0, -10) * KMH  # Each is tried until one passes.
LONGEST_CAR = 5.0  # m; the course is stretched for a longer vehicle.
_RUN_UP = 25.0  # m
_SPARE = 0.12  # m between the line's ideal body and a lane's edge, for the driver's errors.
_ROUNDS = 600


class Lane(NamedTuple):
    """A straight gate: from ``start`` to ``end`` along z, and from ``right`` to ``left`` in x."""

    start: float
    end: float
    right: float
    left: float


def lanes_for(width: float, stretch: float = 1.0) -> tuple[Lane, Lane, Lane]:
    """Return the entry lane, the side lane and the exit lane for a vehicle's width."""
    edge = 0.5 * (1.1 * width + 0.25)
    z = [stretch * (_RUN_UP + it) for it in (0.0, 12.0, 25.5, 36.5, 49.0, 61.0)]
    return (
        Lane(z[0], z[1], -edge, edge),
        Lane(z[2], z[3], edge + 1.0, edge + 2.0 + width),
        Lane(z[4], z[5], -edge, -edge + max(1.3 * width + 0.25, 3.0)),
    )


def lane_change(outcome: Outcome) -> None:
    """Come down from too fast until a run is clean, and then close in on the limit."""
    vehicle = outcome.vehicle
    outlines = [outline_of(it) for it in (vehicle, *(it.document for it in vehicle.trailers))]
    stretch = max(_length_of(vehicle, outlines) / LONGEST_CAR, 1.0)
    body = outlines[0]._replace(half_width=max(it.half_width for it in outlines))
    lanes = lanes_for(2 * body.half_width, stretch)
    points, course = _line_through(lanes, body, stretch), Course(markings=_paint(lanes))
    clean: dict[float, Trial] = {}

    def passes(speed: float) -> bool:
        trial = outcome.begin(course, speed, steady=True)
        trial.follow(Driver(points, speeds=(speed,)))
        end = lanes[-1].end - outlines[-1].tail

        def is_through(trace: Trace) -> bool:
            return bool(trace.units["position"][-1, -1, 2] > end)

        seconds = (end + LONGEST_CAR * stretch) / speed
        trial.run_until(is_through, 2 * seconds, 0.55 * seconds)
        trace = trial.trace
        if trial.mishap or not is_through(trace) or touches(trace, outlines, lanes):
            return False
        clean[speed] = trial
        return True

    speeds = [float(it) for it in SPEEDS if it < geared_speed(vehicle) or it == SPEEDS[-1]]
    if found := next((it for it in speeds if passes(it)), None):
        top = min(found + 10 * KMH, geared_speed(vehicle))
        outcome.trial = clean[highest(passes, found, top, 0.4 * KMH)]
    outcome.require_sound()
    trace = outcome.trial.trace
    x, _, z = trace["position"].T
    edges = [[(it.start, side), (it.end, side), (np.nan,) * 2] for it in lanes for side in it[2:]]
    along, aside = np.reshape(edges, (-1, 2)).T
    path, guide = Curve("", z / stretch - _RUN_UP, x), Curve("", along / stretch - _RUN_UP, aside)
    axes = "Along a car's course, m", "To the left, m"
    outcome.plot("Lane change", *axes, path, guide._replace(faint=True))
    if not found:
        raise SpoiltError(f"it leaves the lanes even at {speeds[-1] / KMH:.0f} km/h")
    remark = f"on a course {stretch:.1f} times as long, for its length" * (stretch > 1.05)
    outcome.give("lane_change_speed", trace["speed"][z >= lanes[0].start][0] / KMH, remark)


def touches(trace: Trace, outlines: list[Outline], lanes: tuple[Lane, ...]) -> bool:
    """Tell whether either side of any unit is ever outside a lane that it is in."""
    left = trace.left
    for unit, (nose, tail, half_width) in enumerate(outlines):
        along = np.linspace(tail, nose, 9)[:, None, None] * trace.ahead[:, unit]
        spine = trace.units["position"][:, unit] + along
        x, _, z = np.r_[spine + half_width * left[:, unit], spine - half_width * left[:, unit]].T
        if any(
            ((z > it.start) & (z < it.end) & ((x < it.right) | (x > it.left))).any() for it in lanes
        ):
            return True
    return False


def _length_of(vehicle: VehicleDocument, outlines: list[Outline]) -> float:
    length, leader = outlines[0].nose - outlines[-1].tail, vehicle
    for trailer in vehicle.trailers:
        length += float(np.dot(trailer.eye, trailer.document.chassis.forward))
        length -= float(np.dot(trailer.hitch, leader.chassis.forward))
        leader = trailer.document
    return length


@lru_cache(16)
def _line_through(
    lanes: tuple[Lane, ...], body: Outline, stretch: float
) -> tuple[tuple[float, float, float], ...]:
    """Return the line that bends least and most smoothly, with the whole body in the lanes."""
    z = stretch * np.arange(0.0, _RUN_UP + 90.0, 1.0)
    same = np.eye(len(z))
    slope = np.gradient(same, z, axis=0)
    rows, lows, highs = [same[:10]], [np.zeros(10)], [np.zeros(10)]  # It sets off straight.
    for lane in lanes:
        middle, room = 0.5 * (lane.left + lane.right), 0.5 * (lane.left - lane.right)
        room = 0.6 * max(room - body.half_width - _SPARE, 0.0)
        for reach in np.linspace(body.tail, body.nose, 5):
            inside = (z + reach > lane.start - stretch) & (z + reach < lane.end + stretch)
            rows.append((same + reach * slope)[inside])
            lows.append(np.full(inside.sum(), middle - room))
            highs.append(np.full(inside.sum(), middle + room))
    places, low, high = (np.concatenate(it) for it in (rows, lows, highs))
    bend, jerk = np.diff(same, 2, axis=0), np.diff(same, 3, axis=0)
    # The alternating direction method: a smooth line and an allowed one are drawn together.
    stiffness = 300.0 * (bend.T @ bend + 4.0 * jerk.T @ jerk)
    smoothing = np.linalg.solve(stiffness + places.T @ places, places.T)
    allowed, debt = 0.5 * (low + high), np.zeros(len(low))
    for _ in range(_ROUNDS):
        x = smoothing @ (allowed - debt)
        allowed = (places @ x + debt).clip(low, high)
        debt += places @ x - allowed
    far = [(round(x[-1], 3), 0.0, z[-1] + it) for it in (30.0, 100.0, 1000.0)]
    return tuple(map(tuple, np.r_[np.c_[x.round(3), 0 * z, z], far].tolist()))


def _paint(lanes: tuple[Lane, ...]) -> list[Strip | Circle]:
    edges = [(it.start, it.end, side) for it in lanes for side in (it.right, it.left)]
    return [Strip((x, start), (x, end), 0.12, "#ff7a1a") for start, end, x in edges]
