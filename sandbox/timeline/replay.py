"""Plays a recording's stored frames. It simulates only to find another future."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import sim
from sandbox.errors import InputError
from sandbox.timeline.frame import Frame
from sandbox.timeline.live import Live
from sandbox.timeline.past.edit_log import BLOCK, Entry
from sandbox.timeline.past.errands import Job
from sandbox.timeline.past.history import History
from sandbox.timeline.recording import Recording
from sandbox.timeline.resume import edits_to_resume, frames_before
from sandbox.timeline.run import Run
from sandbox.timeline.source import Source


class Replay(Source):
    """A recording and a playhead. It pauses at the end, and from there plays from the start."""

    def __init__(self, recording: Recording) -> None:
        super().__init__(recording.document, recording.cast)
        self.recording = recording
        self._bookmarks = dict(recording.bookmarks)
        self._history: History | None = None
        self._shown_edits: dict[int, int] = {}  # How many of a step's own edits its frame shows.
        self.notices.extend(recording.notices)

    @property
    def steps(self) -> range:
        return self.recording.steps

    def frame(self, step: int) -> Frame:
        return self.recording.frame(self.nearest(step))

    @property
    def bookmarks(self) -> dict[int, str]:
        return self._bookmarks

    @property
    def status(self) -> str:
        if self.errands.has("going on"):
            return "Simulating up to that moment"
        return f"Replay of {self.recording.path.name}"

    def again(self, other: Source) -> "Replay":
        """Return a new replay of the recording, paused at the time that another source shows."""
        replay = Replay(self.recording)
        replay.seek(round(other.cursor * self.document.rate / other.document.rate))
        replay.marked = other.marked if other.document.rate == self.document.rate else None
        return replay

    @cached_property
    def _run(self) -> Run:
        """It stays at its start, until a live run goes on with it."""
        return Run(self.document)

    def _simulated(self) -> Job[History]:
        """Return the history of the scene and its edits, which may differ from the frames."""
        recording = self.recording
        if recording.obstacle:
            raise InputError(f"{recording.path.name}: {recording.obstacle}")
        if not self._history:
            sim.precompile()
            history, edits = History(self._run), recording.edits()
            while some := list(islice(edits, BLOCK)):
                history.foresee((Entry(step, True, edit) for step, edit in some), self.steps[-1])
                yield
            history.foresee((), self.steps[-1])
            self._history = history
        return self._history

    def fork(self, step: int, aside: bool = False) -> Job[History]:
        """If the scene and its edits do not lead to the stored frame, go by its channels."""
        whole, stored = (yield from self._simulated()), self.frame(step)
        history = yield from whole.forked(step, aside)
        history.bookmarks = {at: name for at, name in self._bookmarks.copy().items() if at <= step}
        own = [it for it in whole.entries(step, step + 1) if it.step == step]
        self._shown_edits[step] = 0
        while not (matches := (yield from _hash_of(history)) == stored.state_hash):
            if not (own and stored.state_hash):
                break
            history.foresee([own.pop(0)._replace(late=False)], step)
            self._shown_edits[step] += 1
        if not matches:
            history, self._shown_edits[step] = whole.fork(step, aside), 0
            earlier = frames_before(self.frame, self.steps, step, self.document.rate)
            edits = edits_to_resume(self.cast, stored, earlier, 1.0 / self.document.rate)
            history.foresee((Entry(step, False, it) for it in edits), step)
            history.steps = range(step, step + 1)  # Its earlier frames are not the stored ones.
            if stored.state_hash:
                self.notices.append(
                    f"Simulated again, step {step} has another hash than was recorded, "
                    "so this goes on from the stored frame, as nearly as can be"
                )
        yield from history.checkpoint_at(step)
        return history

    def entries(self, after: int, until: int) -> Iterator[Entry]:
        assert self._history
        return islice(self._history.entries(after, until), self._shown_edits[after], None)

    def go_on_with(self, history: History, driving: bool = False) -> Job[None]:
        live = Live(self._run)
        live.player, live.history = self.player, history
        yield from live.go_on_with(history, driving)
        live.tick(None)
        self.successor = live


def _hash_of(history: History) -> Job[str]:
    return (yield from history.checkpoint_at(history.steps[-1])).state_hash
