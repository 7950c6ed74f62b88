"""``Trace``: what a vehicle and its trailers did over some steps."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from sandbox.analysis.figures.statics import G
from sandbox.documents.axes import Numbers

KMH = 1 / 3.6


class Trace(NamedTuple):
    """A row for each step. A column for each unit of the train, or each wheel of the first."""

    time: Numbers
    units: npt.NDArray[Any]  # The channels of a vehicle.
    ahead: Numbers  # Each chassis's directions, in the world.
    up: Numbers
    steer: Numbers  # By wheel.
    jounce: Numbers
    spin: Numbers

    def __getitem__(self, channel: str) -> Numbers:  # type: ignore[override]
        """Return a channel of the first unit."""
        return np.asarray(self.units[channel][:, 0])

    @property
    def left(self) -> Numbers:
        """Each chassis's left, in the world."""
        return np.cross(self.up, self.ahead)

    @property
    def sideways(self) -> Numbers:
        """The first unit's speed to its left."""
        return np.asarray((self["velocity"] * self.left[:, 0]).sum(1))

    @property
    def roll(self) -> Numbers:
        """Its lean to the right, in degrees."""
        return np.asarray(np.degrees(np.arcsin(self.left[:, 0, 1].clip(-1, 1))))

    @property
    def turning(self) -> Numbers:
        """Its path's acceleration to the left, in g. The body's yaw would overstate a slide."""
        x, _, z = self["velocity"].T
        swings = np.diff(np.unwrap(np.arctan2(x, z))) / np.diff(self.time)
        return np.asarray(np.hypot(x, z) * np.r_[swings[:1] if len(swings) else 0.0, swings] / G)

    def rows(self, which: slice | npt.NDArray[np.bool_]) -> "Trace":
        """Return some of its steps."""
        return Trace(*(column[which] for column in self))

    def last(self, seconds: float) -> "Trace":
        """Return its end."""
        return self.rows(self.time > self.time[-1] - seconds)

    def after(self, start: float) -> "Trace":
        """Return what follows a moment, with time counted from there."""
        later = self.rows(self.time >= start)
        return later._replace(time=later.time - start)


def joined(traces: Sequence[Trace]) -> Trace:
    """Return consecutive traces as one."""
    return Trace(*map(np.concatenate, zip(*traces, strict=True)))


def on_reaching(level: float, rising: Numbers, values: Numbers) -> float | None:
    """Return one series's value as another first reaches a level, between steps if need be."""
    if not len(reached := np.flatnonzero(rising >= level)):
        return None
    around = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return float(np.interp(level, rising[around], values[around]))


def running_mean(time: Numbers, values: Numbers, seconds: float) -> Numbers:
    """Return the mean over each stretch of some seconds, or over all if there are fewer."""
    count = max(int(np.searchsorted(time, time[0] + seconds - 1e-9)), 1)
    sums = np.r_[0.0, np.cumsum(values)]
    return np.asarray((sums[count:] - sums[:-count]) / count)
