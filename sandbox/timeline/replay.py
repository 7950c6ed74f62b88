"""Plays a recording's stored frames. Nothing is simulated."""

import math

from sandbox.timeline.frame import Frame, Moment
from sandbox.timeline.recording import Recording
from sandbox.timeline.source import Source


class Replay(Source):
    """A recording and a playhead. It pauses at the end, and from there plays from the start."""

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording.document, recording.cast)
        self._recording = recording
        self._playhead = float(recording.steps[0])  # In steps.
        self.notices.extend(recording.notices)

    @property
    def steps(self) -> range:
        return self._recording.steps

    def frame(self, step: int) -> Frame:
        return self._recording.frame(max(self.steps[0], min(step, self.steps[-1])))

    def moment(self, elapsed: float) -> Moment:
        if not self.paused:
            passed = elapsed * self.speed * self.document.rate
            self._playhead = min(self._playhead + passed, self.steps[-1])
            self.paused = self._playhead == self.steps[-1]
        step = math.ceil(self._playhead)
        return Moment(self.frame(step - 1), self.frame(step), 1.0 - (step - self._playhead))

    def seek(self, step: int) -> None:
        self.paused, self._playhead = True, max(self.steps[0], min(step, self.steps[-1]))

    def toggle_pause(self) -> None:
        self.paused = not self.paused
        self._playhead = (
            self.steps[0] if self._playhead == self.steps[-1] else math.ceil(self._playhead)
        )

    @property
    def status(self) -> str:
        return f"Replay of {self._recording.path.name}"
