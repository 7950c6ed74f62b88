"""A lap of a fixed circuit, at the highest pace that stays on the road."""

from functools import cache
from itertools import pairwise

import numpy as np

from sandbox.analysis.figures.statics import G
from sandbox.analysis.plots import Curve
from sandbox.analysis.proving.outcome import Outcome, SpoiltError
from sandbox.analysis.proving.searching import highest
from sandbox.analysis.proving.trace import KMH, Trace
from sandbox.analysis.proving.trial import Course, Trial
from sandbox.documents.axes import Numbers
from sandbox.documents.driver import Driver
from sandbox.documents.scene_file import Strip
from sim.vehicle import Pace

# Half of the circuit, which turns through 180° and so closes when it is driven twice.
# Each part is a straight's length, or a bend's radius and its degrees to the left.
_HALF = (130.0, (45.0, 90.0), 30.0, (30.0, -60.0), (22.0, 150.0), 40.0)
HALF_WIDTH = 3.0  # m that the centre of mass may stray.
GENTLEST, HARDEST = 0.1, 2.5  # g
_SPACING = 3.0  # m
_LONGEST = 600.0  # s
_BRAKING = 0.8  # Of the lateral pace.


def lap(outcome: Outcome) -> None:
    """Find the pace by halving, and keep the quickest clean lap."""
    points, course = tuple(map(tuple, centre_line().tolist())), Course(markings=_paint())
    clean: dict[float, Trial] = {}

    def passes(pace: float) -> bool:
        trial = outcome.begin(course)
        limits = Pace(lateral=pace * G, braking=_BRAKING * pace * G, forward=2 * pace * G)
        trial.follow(Driver(points, closed=True, pace=limits))
        while not (trial.mishap or trial.progress["laps"]) and trial.time < _LONGEST:
            trial.run(4.0)
            if _has_strayed(trial.trace.last(4.0)) or _is_stuck(trial.trace):
                return False
        if trial.mishap or not trial.progress["laps"]:
            return False
        clean[float(trial.progress["last_lap"])] = trial
        return True

    highest(passes, 0.0, HARDEST, 0.02)
    if not (clean or passes(GENTLEST)):
        outcome.require_sound()
        raise SpoiltError(f"it cannot get round, even at {GENTLEST} g")
    outcome.trial = clean[min(clean)]
    outcome.give("lap_time", min(clean))
    trace = outcome.trial.trace
    trace = trace.rows(trace.time <= min(clean))
    way, (x, _, z) = np.cumsum(trace["speed"]) * outcome.trial.dt, trace["position"].T
    outcome.plot("Lap", "Distance, m", "Speed, km/h", Curve("", way, trace["speed"] / KMH))
    edges = [Curve("", it[:, 2], it[:, 0], faint=True) for it in _edges()]
    outcome.plot("Circuit", "z, m", "x, m", Curve("", z, x), *edges, to_scale=True)


@cache
def centre_line() -> Numbers:
    """Return its points, from the start."""
    pieces = []  # Each one's length, and its turn.
    for part in 2 * _HALF:
        turn = 0.0 if isinstance(part, float) else np.radians(part[1])
        length = part if isinstance(part, float) else part[0] * abs(turn)
        count = round(length / _SPACING)
        pieces += [(length / count, turn / count)] * count
    lengths, turns = np.array(pieces).T
    headings = np.cumsum(turns) - 0.5 * turns
    steps = lengths[:, None] * np.c_[np.sin(headings), 0 * turns, np.cos(headings)]
    return np.asarray((np.cumsum(steps, axis=0) - steps).round(3))


def _has_strayed(trace: Trace) -> bool:
    places = trace["position"][:: max(len(trace.time) // 40, 1), None, ::2]
    starts = centre_line()[:, ::2]
    chords, offsets = np.roll(starts, -1, axis=0) - starts, places - starts
    shares = ((offsets * chords).sum(-1) / (chords * chords).sum(-1)).clip(0.0, 1.0)
    misses = np.linalg.norm(offsets - shares[..., None] * chords, axis=-1)
    return bool((misses.min(1) > HALF_WIDTH).any())


def _is_stuck(trace: Trace) -> bool:
    return len(trace.time) > 0 and trace.time[-1] > 15.0 and trace.last(15.0)["speed"].max() < 1.0


def _edges() -> list[Numbers]:
    line = centre_line()
    left = np.cross((0.0, 1.0, 0.0), np.roll(line, -1, axis=0) - np.roll(line, 1, axis=0))
    left *= (HALF_WIDTH + 1.0) / np.linalg.norm(left, axis=1, keepdims=True)
    return [np.r_[it, it[:1]].round(3) for it in (line + left, line - left)]


@cache
def _paint() -> list[Strip]:
    corners = [[(x, z) for x, _, z in it.tolist()] for it in _edges()]
    strips = [Strip(a, b, 0.2) for it in corners for a, b in pairwise(it)]
    return [*strips, Strip(corners[0][0], corners[1][0], 0.6, dashes=8)]
