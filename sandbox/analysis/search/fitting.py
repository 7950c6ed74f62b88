"""Searches some ranges for the least sum of squares, in batches of runs that can be shared out.

It is the method of Levenberg and Marquardt in the unit cube, with several dampings tried at once,
and fresh starts from a sample. No batch depends on the number of workers.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import combinations, cycle
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sandbox.analysis.search.designs import hypercube, values_at
from sandbox.analysis.search.ranges import Range, Values
from sandbox.documents.axes import Numbers

Misses = Callable[[Sequence[Values]], list[Numbers | None]]  # None for a run that failed.
Stretches = npt.NDArray[np.intp]  # That of each moment. The misses are moment by moment.

# Shifts and the step make results jump, so a descent that stalls tries differences of other sizes.
_PROBES = 0.02, 0.004, 0.0008, 0.12
_DAMPINGS = 1e-7, 1e-4, 3e-3, 0.05, 0.5, 4.0  # As shares of the greatest curvature.
_GAIN = 0.99  # A step must bring the sum below this share of what it was.
_SAMPLES, _RESTARTS = 12, 2  # The first is for each range.
_SAME_PLACE = 0.02
_FAINT = 1e-3  # A miss that changes by less is taken not to have.
_SPOILT = 0.2  # The root mean square of a stretch's misses, beyond which it has less say.
_ALIKE = 0.999  # The cosine between two effects that cannot be told apart.


class Fit(NamedTuple):
    """The best that was found."""

    values: Values | None  # None if every run failed.
    runs: int
    ran_out: bool
    idle: list[Range]  # They had no effect.
    confounded: list[tuple[Range, Range]]  # Either can stand in for the other.


class _Point(NamedTuple):
    place: Numbers
    misses: Numbers | None
    cost: float = np.inf
    weights: Numbers = np.ones(1)  # By which a step from here scales the misses.


def _point(place: Numbers, misses: Numbers | None, stretches: Stretches | None) -> _Point:
    """Count a stretch that fits badly by its logarithm, as one knock spoils the rest of it."""
    if misses is None:
        return _Point(place, None)
    if stretches is None:
        return _Point(place, misses, float(misses @ misses))
    each = np.repeat(stretches, len(misses) // len(stretches))
    spoilt = (np.bincount(each, misses**2)[each] / np.bincount(each)[each]) / _SPOILT**2
    return _Point(place, misses, float(np.log1p(spoilt).sum()), 1.0 / np.sqrt(1.0 + spoilt))


class _OutOfRunsError(Exception):
    pass


class Search:
    """It stops when no miss is over ``enough``, when it gets no nearer, or at ``most_runs``."""

    def __init__(
        self,
        ranges: Sequence[Range],
        misses: Misses,
        enough: float,
        most_runs: int,
        seed: int = 0,
        stretches: Stretches | None = None,
    ) -> None:
        self._ranges, self._misses, self._enough = ranges, misses, enough
        self._most_runs, self._seed, self._stretches = most_runs, seed, stretches
        self._tried: set[Values] = set()
        self._start = np.array([_share_at_start(it) for it in ranges])
        self._best = _Point(self._start, None)
        self._slopes: Numbers | None = None
        self._has_effect = np.zeros(len(ranges), bool)

    def fit(self) -> Fit:
        """Do the search."""
        ran_out = True
        with suppress(_OutOfRunsError):
            self._descend(self._try([self._start])[0])
            if not self._is_done:
                self._restart()
            ran_out = False
        ranges, found = self._ranges, self._best.misses is not None
        values = values_at(ranges, self._best.place) if found else None
        if self._slopes is None:
            return Fit(values, len(self._tried), ran_out, [], [])
        idle = [it for it, matters in zip(ranges, self._has_effect, strict=True) if not matters]
        ways = self._slopes / np.maximum(np.linalg.norm(self._slopes, axis=0), 1e-300)
        pairs = combinations(range(len(ranges)), 2)
        alike = [(ranges[i], ranges[k]) for i, k in pairs if abs(ways[:, i] @ ways[:, k]) > _ALIKE]
        return Fit(values, len(self._tried), ran_out, idle, alike)

    @property
    def _is_done(self) -> bool:
        misses = self._best.misses
        return misses is not None and bool(abs(misses).max() <= self._enough)

    def _try(self, places: Sequence[Numbers], gain: float = 1.0) -> list[_Point]:
        """Run some places. The least becomes the best, if it beats that by the ``gain``."""
        places = [np.clip(it, 0.0, 1.0) for it in places]
        batch = [values_at(self._ranges, it) for it in places]
        if len(self._tried.union(batch)) > self._most_runs:
            raise _OutOfRunsError
        self._tried.update(batch)
        points = [
            _point(*it, self._stretches) for it in zip(places, self._misses(batch), strict=True)
        ]
        if (least := min(points, key=_cost)).cost < gain * self._best.cost:
            self._best = least
        return points

    def _restart(self) -> None:
        count = min(_SAMPLES * len(self._ranges), self._most_runs - len(self._tried))
        if not count:
            raise _OutOfRunsError
        places = np.array(hypercube(count, len(self._ranges), self._seed))
        if self._slopes is not None and self._has_effect.any():
            places = np.where(self._has_effect, places, self._start)
        for point in sorted(self._try(list(places), _GAIN), key=_cost)[:_RESTARTS]:
            self._descend(point, _GAIN)

    def _descend(self, point: _Point, gain: float = 1.0) -> None:
        """Go downhill. A fresh start is given up where it meets the best that is known."""
        stalls = size = 0
        known = None if point is self._best else self._best.place
        while stalls < len(_PROBES) and point.misses is not None and not self._is_done:
            slopes, probes = self._slopes_at(point, _PROBES[size % len(_PROBES)], gain)
            plain = point.misses, slopes
            weighed = point.misses * point.weights, slopes * point.weights[:, None]
            # Every other step is a plain one, which leaves a hollow that the weights have made.
            systems = zip(cycle((weighed, plain)), _DAMPINGS)
            steps = [_step(point.place, *system, damping) for system, damping in systems]
            tried = self._try([point.place + it for it in steps], gain)
            before, point = point, min(point, *tried, *probes, key=_cost)
            if known is not None and abs(point.place - known).max() < _SAME_PLACE:
                return
            if point.cost < _GAIN * before.cost:
                stalls = 0
            else:
                stalls, size = stalls + 1, size + 1

    def _slopes_at(self, point: _Point, size: float, gain: float) -> tuple[Numbers, list[_Point]]:
        """Return central differences, or one-sided ones beside a failure, and the runs for them."""
        assert point.misses is not None
        reaches = np.diag([max(size, _least_step(it)) for it in self._ranges])
        probes = self._try([point.place + way * it for it in reaches for way in (-1, 1)], gain)
        slopes = np.zeros((len(point.misses), len(reaches)))
        for i in range(len(reaches)):
            low, high = (point if it.misses is None else it for it in probes[2 * i : 2 * i + 2])
            assert low.misses is not None and high.misses is not None
            if abs(change := high.misses - low.misses).max() > _FAINT:
                slopes[:, i] = change / (high.place[i] - low.place[i])
        self._has_effect |= slopes.any(axis=0)
        self._slopes = slopes
        return slopes, probes


def _cost(point: _Point) -> float:
    return point.cost


def _share_at_start(it: Range) -> float:
    assert it.span
    low, high = it.span
    return 0.5 if it.start is None else min(max((float(it.start) - low) / (high - low), 0.0), 1.0)


def _least_step(it: Range) -> float:
    assert it.span
    return it.is_whole / (it.span[1] - it.span[0])


def _step(place: Numbers, misses: Numbers, slopes: Numbers, damping: float) -> Numbers:
    """Return the damped step that stays in the cube. What reaches a wall stops there."""
    step, free = np.zeros(len(place)), slopes.any(axis=0)
    while free.any():
        part, left = slopes[:, free], misses + slopes[:, ~free] @ step[~free]
        curvature = part.T @ part
        curvature += damping * curvature.diagonal().max() * np.eye(len(curvature))
        step[free] = np.linalg.solve(curvature, -part.T @ left)
        if not (outside := free & (abs(place + step - 0.5) > 0.5)).any():
            break
        step[outside] = np.clip(place + step, 0.0, 1.0)[outside] - place[outside]
        free &= ~outside
    return step
