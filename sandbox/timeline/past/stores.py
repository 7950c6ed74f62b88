"""The frames and the checkpoints that are kept, each within a budget of memory."""

import bisect
import threading
from collections import OrderedDict
from typing import NamedTuple

import numpy as np

from sandbox.timeline.frame import Frame
from sandbox.timeline.run import Checkpoint

_FRAME_OVERHEAD = 1600  # Bytes of Python's own, for a frame and its arrays.
_RECENT = 10_000  # Steps. Checkpoints this far from the last one made may lie twice as far apart.


class Frames:
    """Frames by step. Those that came first are the first to go."""

    def __init__(self, budget: int) -> None:
        self.budget, self.size = budget, 0
        self._frames: OrderedDict[int, Frame] = OrderedDict()
        self._lock = threading.Lock()

    @property
    def capacity(self) -> int:
        """About how many frames it can hold."""
        return self.budget * len(self._frames) // max(self.size, 1)

    def get(self, step: int) -> Frame | None:
        """Return a frame, if it is here."""
        return self._frames.get(step)

    def add(self, frame: Frame) -> None:
        """Keep a frame, in place of any of its step. The last few stay, however large."""
        with self._lock:
            if old := self._frames.get(frame.step):
                self.size -= _size_of(old)
            self._frames[frame.step] = frame
            self.size += _size_of(frame)
            while self.size > self.budget and len(self._frames) > 4:
                self.size -= _size_of(self._frames.popitem(last=False)[1])

    def copy(self, steps: range) -> "Frames":
        """Return a store with the frames of some steps."""
        frames = Frames(self.budget)
        with self._lock:
            kept = [it for it in self._frames.values() if it.step in steps]
        frames._frames = OrderedDict((it.step, it) for it in kept)
        frames.size = sum(map(_size_of, kept))
        return frames


def _size_of(frame: Frame) -> int:
    return _FRAME_OVERHEAD + frame.size


class Mark(NamedTuple):
    """A checkpoint, and how many of the log's edits had been made by then."""

    checkpoint: Checkpoint
    edits: int

    @property
    def step(self) -> int:
        """How many steps had been taken."""
        return self.checkpoint.snapshot.steps


class Checkpoints:
    """In order of step. Over budget they thin out evenly, and least where the user last was."""

    def __init__(self, marks: list[Mark], budget: int) -> None:
        self.budget, self._lock = budget, threading.Lock()
        self._marks = _thinned(marks, budget, marks[-1].step)  # It is replaced, never changed.

    @property
    def size(self) -> int:
        """The bytes that they take."""
        return sum(it.checkpoint.size for it in self._marks)

    def before(self, step: int) -> Mark:
        """Return the last one from which a step can be reached."""
        marks = self._marks
        return marks[max(_count_by(marks, step), 1) - 1]

    def add(self, mark: Mark, first_step: int) -> None:
        """Keep one more, and none that only leads to steps before ``first_step``."""
        with self._lock:
            marks = [it for it in self._marks if it.step != mark.step]
            marks.insert(_count_by(marks, mark.step), mark)
            marks = marks[max(_count_by(marks, first_step), 1) - 1 :]
            self._marks = _thinned(marks, self.budget, mark.step)

    def until(self, step: int) -> list[Mark]:
        """Return those that lead to a step."""
        marks = self._marks
        return marks[: max(_count_by(marks, step), 1)]


def _count_by(marks: list[Mark], step: int) -> int:
    return bisect.bisect_right(marks, step, key=lambda mark: mark.step)


def _thinned(marks: list[Mark], budget: int, focus: int) -> list[Mark]:
    """Drop those that leave the smallest gaps, but not the first, the last or that at ``focus``."""
    size = sum(it.checkpoint.size for it in marks)
    if size <= budget:
        return marks
    steps = np.array([it.step for it in marks])
    while size > budget and len(marks) > 3:
        distances = abs(steps[1:-1] - focus)
        harm = np.where(distances, (steps[2:] - steps[:-2]) / (distances + _RECENT), np.inf)
        least = int(harm.argmin()) + 1
        size -= marks.pop(least).checkpoint.size
        steps = np.delete(steps, least)
    return marks
