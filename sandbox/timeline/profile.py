"""Where the time of a step and of a picture goes. Nothing is timed until somebody looks."""

import time
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sandbox.timeline.frame import Frame
from sandbox.timeline.run import Run
from sim.scene import taps

KEPT = 120  # How many steps, and how many pictures.
SCRIPTS, FRAME = "scripts_and_calls", "take_frame"


class StepProfile(NamedTuple):
    """One step."""

    ended: float  # By ``perf_counter``.
    seconds: dict[str, float]  # In each stage, and then in ``SCRIPTS`` and ``FRAME``.
    counts: dict[str, int]


class Cost(NamedTuple):
    """The milliseconds that something takes."""

    mean: float
    worst: float


class Tally:
    """Sums the seconds of named parts over many steps or pictures."""

    def __init__(self, samples: Iterable[Mapping[str, float]] = ()) -> None:
        self.count = 0
        self._sums: dict[str, float] = {}
        self._worst: dict[str, float] = {}
        self._worst_total = 0.0
        for sample in samples:
            self.add(sample)

    def add(self, seconds: Mapping[str, float]) -> None:
        """Count one more."""
        self.count += 1
        self._worst_total = max(self._worst_total, sum(seconds.values()))
        for name, spent in seconds.items():
            self._sums[name] = self._sums.get(name, 0.0) + spent
            self._worst[name] = max(self._worst.get(name, 0.0), spent)

    @property
    def parts(self) -> dict[str, Cost]:
        """The cost of each part, in the order in which they came."""
        return {
            name: Cost(1e3 * spent / self.count, 1e3 * self._worst[name])
            for name, spent in self._sums.items()
        }

    @property
    def total(self) -> Cost:
        """The cost of all the parts together."""
        return Cost(1e3 * sum(self._sums.values()) / max(self.count, 1), 1e3 * self._worst_total)


def profiled_step(run: Run) -> tuple[Frame, StepProfile]:
    """Take a step and its frame, which are the same as if they had not been timed."""
    taps.start_clock(run.scene)
    began = time.perf_counter()
    try:
        run.advance()
    finally:
        stepped = time.perf_counter()
        seconds = taps.stop_clock(run.scene)
    seconds[SCRIPTS] = max(stepped - began - sum(seconds.values()), 0.0)
    began = time.perf_counter()
    frame = run.frame()
    ended = time.perf_counter()
    seconds[FRAME] = ended - began
    return frame, StepProfile(ended, seconds, taps.counts(run.scene))


def pace_of(profiles: Sequence[StepProfile], rate: float) -> float | None:
    """Return the simulated seconds in each real one, over steps that followed one another."""
    span = profiles[-1].ended - profiles[0].ended if profiles else 0.0
    return (len(profiles) - 1) / rate / span if span > 0.0 else None


class Stopwatch:
    """Times the parts of a picture, if it was ``wanted`` during the one before."""

    def __init__(self) -> None:
        self.wanted = self.running = False
        self.pictures: deque[dict[str, float]] = deque(maxlen=KEPT)
        self._laps: dict[str, float] = {}
        self._began = 0.0

    def start(self) -> None:
        """Begin a picture."""
        self.running, self.wanted = self.wanted, False
        if self.running:
            self._laps, self._began = {}, time.perf_counter()
        else:
            self.pictures.clear()

    def lap(self, name: str) -> None:
        """Put the time since the last lap down to a part."""
        if self.running:
            now = time.perf_counter()
            self._laps[name], self._began = self._laps.get(name, 0.0) + now - self._began, now

    def stop(self, name: str) -> None:
        """End a picture with its last part."""
        if self.running:
            self.lap(name)
            self.pictures.append(self._laps)
