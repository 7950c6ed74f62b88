"""Finds when, and in which channel, two runs of one vehicle part."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from sandbox.documents.cast import Cast
from sandbox.timeline.frame import Frame

# By channel, in the order in which a cause reaches them: the difference that counts, and its unit.
TOLERANCES = {
    "wheel steer": (0.02, "rad"),
    "gear": (0.5, ""),
    "engine_speed": (15.0, "rad/s"),
    "wheel spin": (2.0, "rad/s"),
    "wheel jounce": (0.01, "m"),
    "angular_velocity": (0.05, "rad/s"),
    "velocity": (0.2, "m/s"),
    "rotation": (0.03, "rad"),
    "position": (0.25, "m"),
}
LASTING = 0.12  # s; a shorter difference is a shift or a bump that comes a step or two apart.


class Parting(NamedTuple):
    """How one channel compares."""

    channel: str
    step: int | None  # The first of a lasting difference, if there is one.
    vehicle: int  # Its id; this and the rest are of that step, or else of the greatest difference.
    wheel: int | None
    values: tuple[tuple[float, ...], tuple[float, ...]]
    greatest: float  # In the whole comparison.


def partings(
    cast: Cast,
    first: Iterable[Frame],
    second: Iterable[Frame],
    rate: float,
    channels: Collection[str] = TOLERANCES,
    looseness: float = 1.0,
) -> list[Parting]:
    """Compare frames in pairs while both last. The channel that parts first comes first."""
    watches = [_Watch(cast, it, looseness) for it in TOLERANCES if it in channels and cast.vehicles]
    for pair in zip(first, second, strict=False):
        for watch in watches:
            watch.see(*pair, max(round(LASTING * rate), 1))
    found = [it.result() for it in watches if it.worst]
    return sorted(found, key=lambda it: np.inf if it.step is None else it.step)


def parting(
    cast: Cast, first: Iterable[Frame], second: Iterable[Frame], rate: float
) -> Parting | None:
    """Return the channel that parts first, or None if none does."""
    return next((it for it in partings(cast, first, second, rate) if it.step is not None), None)


class _Watch:
    def __init__(self, cast: Cast, channel: str, looseness: float) -> None:
        self._cast, self._channel, self._name = cast, channel, channel.removeprefix("wheel ")
        self._table = "vehicles" if self._name == channel else "wheels"
        self._tolerance = TOLERANCES[channel][0] * (1.0 if channel == "gear" else looseness)
        self.worst: Parting | None = None
        self._began: Parting | None = None
        self._steps_apart, self._settled = 0, False

    def see(self, first: Frame, second: Frame, lasting: int) -> None:
        a, b = (getattr(it, self._table)[self._name] for it in (first, second))
        a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
        gaps = np.linalg.norm(a - b, axis=1)
        if self._name == "rotation":
            gaps = 4.0 * np.arcsin(np.minimum(gaps, np.linalg.norm(a + b, axis=1)) / 2.0)
        gaps = np.nan_to_num(gaps, nan=np.inf)
        row = int(gaps.argmax())
        values, gap = (tuple(a[row].tolist()), tuple(b[row].tolist())), float(gaps[row])
        if not self.worst or gap > self.worst.greatest:
            self.worst = Parting(self._channel, None, *self._owner(row), values, gap)
        if not self._settled:
            self._steps_apart = self._steps_apart + 1 if gap > self._tolerance else 0
            if self._steps_apart == 1:
                self._began = Parting(self._channel, first.step, *self._owner(row), values, gap)
            self._settled = self._steps_apart >= lasting

    def _owner(self, row: int) -> tuple[int, int | None]:
        if self._table == "vehicles":
            return self._cast.vehicles[row].id, None
        vehicle = next(it for it in self._cast.vehicles if row < it.wheels.stop)
        return vehicle.id, row - vehicle.wheels.start

    def result(self) -> Parting:
        assert self.worst
        if self._began and self._settled:
            return self._began._replace(greatest=self.worst.greatest)
        return self.worst
