"""Ghosts: other runs, shown at the time that is on show."""

import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from sandbox.documents.cast import Cast, PlacedVehicle
from sandbox.timeline.frame import Frame, Moment
from sandbox.timeline.past.errands import Job, Urgency
from sandbox.timeline.past.history import History
from sandbox.timeline.source import Source
from sandbox.timeline.what_if.track import Track, whole_track

if TYPE_CHECKING:  # The first picture does not wait for what reads recordings.
    from sandbox.timeline.replay import Replay


class Ghost(ABC):
    """Frames to draw, and a track to plot. ``number`` picks its colour."""

    def __init__(self, name: str, cast: Cast, rate: float) -> None:
        self.name, self.cast, self.rate = name, cast, rate
        self.number, self.shown = 0, True
        self.track: Track | None = None
        self.problem = ""

    @property
    @abstractmethod
    def steps(self) -> range:
        """The steps in which it is to be seen."""

    @abstractmethod
    def _ready(self, step: int, original: Frame) -> Frame | None:
        """Return a frame if that takes no time."""

    @abstractmethod
    def _recall(self, step: int) -> Job[Frame]:
        """Return a frame."""

    def moment(self, original: Moment, rate: float) -> Moment | None:
        """Return what to draw beside a moment of a source that has some rate."""
        place = (original.frame.step - 1 + original.share) * self.rate / rate
        step = original.frame.step if rate == self.rate else math.ceil(place - 1e-6)
        if step not in (steps := self.steps):
            return None
        before = self._ready(max(step - 1, steps[0]), original.before)
        frame = self._ready(step, original.frame)
        return Moment(before, frame, 1.0 - (step - place)) if before and frame else None

    def stand_in_for(self, player: PlacedVehicle | None) -> PlacedVehicle | None:
        """Return its vehicle of the same id, or else its first."""
        vehicles = self.cast.vehicles if player else []
        same = (it for it in vehicles if player and it.id == player.id and not it.leader)
        return next(same, vehicles[0] if vehicles else None)

    def trace(self, start: float, end: float, player: PlacedVehicle | None) -> Job[None]:
        """Make its track, between two times."""
        first, last = round(start * self.rate), round(end * self.rate)
        steps = range(max(first, self.steps.start), min(last + 1, self.steps.stop))
        if not steps:
            self.track = None
            return
        own = self.stand_in_for(player)
        self.track = yield from whole_track(self._recall, steps, self.cast, self.rate, own)


class RecordingGhost(Ghost):
    """A recording."""

    def __init__(self, source: "Replay") -> None:
        super().__init__(source.recording.path.name, source.cast, source.document.rate)
        self.source = source

    @property
    def steps(self) -> range:
        return self.source.steps

    def _ready(self, step: int, original: Frame) -> Frame | None:
        return self.source.ready(step)

    def _recall(self, step: int) -> Job[Frame]:
        return self.source.recall(step)


class HistoryGhost(Ghost):
    """Another future of the source's own scene."""

    def __init__(self, name: str, source: Source, history: History | None) -> None:
        super().__init__(name, source.cast, source.document.rate)
        self.history, self._errands = history, source.errands

    @property
    def steps(self) -> range:
        return self.history.steps if self.history else range(0)

    def moment(self, original: Moment, rate: float) -> Moment | None:
        moment = super().moment(original, rate)
        if self.history:
            self.history.fetch(self._errands, Urgency.DETAIL)
        return moment

    def _ready(self, step: int, original: Frame) -> Frame | None:
        """Until the whole frame has been simulated, the vehicle alone moves, along its track."""
        history, track = self.history, self.track
        if history and (frame := history.ready(step, self._errands)):
            return frame
        has_it = track and track.train and step in track.steps
        return track.frame_like(original, step) if track and has_it else None

    def _recall(self, step: int) -> Job[Frame]:
        assert self.history
        return self.history.recall(step)
