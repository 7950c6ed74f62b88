"""``Variant``: the same inputs over a stretch, simulated again with some changes."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from typing import NamedTuple

from sandbox.documents.cast import PlacedVehicle, train_of
from sandbox.timeline.frame import Tuning
from sandbox.timeline.past.edit_log import Entry
from sandbox.timeline.past.errands import Job
from sandbox.timeline.past.history import History
from sandbox.timeline.source import Source
from sandbox.timeline.what_if.alterations import Alteration, Altered, RefusedError, altered
from sandbox.timeline.what_if.ghosts import HistoryGhost
from sandbox.timeline.what_if.track import Track, quick_track, whole_track
from sim.vehicle import Drive, Follow, line_driven
from sim.vehicle.tape import Watched

PATIENCE = 0.2  # s; a slower run shows as it grows, and a newer change no longer waits for its end.


class Original(NamedTuple):
    """All that the variants of a stretch start from."""

    steps: range
    player: PlacedVehicle | None
    history: History  # It ends where the stretch begins.
    entries: Sequence[Entry]  # From there to its end.
    track: Track


def original_of(source: Source, steps: range, player: PlacedVehicle | None) -> Job[Original]:
    """Gather it."""
    history = yield from source.fork(steps[0], aside=True)
    track = yield from whole_track(source.recall, steps, source.cast, source.document.rate, player)
    return Original(steps, player, history, list(source.entries(steps[0], steps[-1])), track)


class Variant(HistoryGhost):
    """It takes edits as a live run does, and makes them where the stretch begins."""

    def __init__(self, name: str, source: Source) -> None:
        super().__init__(name, source, None)
        self.changes: list[Alteration] = []
        self.follows_line = False  # Whether the driver model steers, in place of the inputs.
        self.tuning: Tuning | None = None  # With the changes, once they have been made.
        self.revision = 0  # It rises with whatever calls for another run.
        self._source = source
        self._waiting: list[tuple[Alteration, Future[int | None]]] = []

    @property
    def steps(self) -> range:
        history = self.history
        return range(history.parted_at, history.steps.stop) if history else range(0)

    def submit(self, change: Alteration) -> Future[int | None]:
        """Add a change, and return its outcome."""
        outcome: Future[int | None] = Future()
        self._waiting.append((change, outcome))
        self.revision += 1
        return outcome

    def follow_line(self, follows: bool) -> None:
        """Have the driver model follow the original's line and speed, or replay its inputs."""
        self.follows_line = follows
        self.revision += 1

    def preview(self, original: Original) -> Job[None]:
        """Simulate it as quickly as can be, for a track that has only the vehicle."""
        began, self.problem = time.perf_counter(), ""
        changed = yield from self._changed(original)
        history, start = changed.history, changed.frame
        history.name = self.name
        history.foresee(self._entries(original, changed), original.steps[-1])
        if not (player := original.player):
            self.history = history
            yield from self.detail(original)
            return
        parts: list[Watched] = []
        ids = [it.id for it in train_of(self.cast, player)]
        for more in history.watch(original.steps[1:], ids):
            parts += more
            if time.perf_counter() - began > PATIENCE:
                began = time.perf_counter()
                self._show(history, quick_track(start, self.cast, self.rate, player, parts))
            yield
        self._show(history, track := quick_track(start, self.cast, self.rate, player, parts))
        if track.steps != original.steps:
            self.problem = f"It blew up after {track.times[-1]:.2f} s."
            history.end_at(track.steps[-1])

    def _show(self, history: History, track: Track) -> None:
        self.history, self.track = history, track

    def detail(self, original: Original) -> Job[None]:
        """Simulate it again frame by frame, for the rest of the scene."""
        if history := self.history:
            self.track = yield from whole_track(
                history.recall, self.steps, self.cast, self.rate, original.player
            )

    def _changed(self, original: Original) -> Job[Altered]:
        """Make all the changes that can be made, and give those that wait their outcomes."""
        waiting = self._waiting[:]
        changes, refusals = self.changes + [it for it, _ in waiting], dict[int, Exception]()
        while True:
            try:
                kept = [it for it in changes if id(it) not in refusals]
                changed = yield from altered(original.history, self.cast, kept)
                break
            except RefusedError as refused:
                refusals[id(refused.alteration)] = refused.cause
        self.changes, self.tuning = changed.net, changed.frame.tuning
        del self._waiting[: len(waiting)]
        for change, outcome in waiting:
            if error := refusals.pop(id(change), None):
                outcome.set_exception(error)
            else:
                outcome.set_result(None)
        self._source.notices.extend(f"{self.name} lost a change: {it}" for it in refusals.values())
        return changed

    def _entries(self, original: Original, changed: Altered) -> Iterator[Entry]:
        """Yield the original's edits. A change is made again after any that would undo it."""
        player, track = original.player, original.track
        led = player.id if player and self.follows_line else 0
        if led:
            line = line_driven(track.path, track.vehicles["speed"][:, 0], 1.0 / self.rate)
            yield Entry(original.steps[0], True, Follow(led, line))
        for entry in original.entries:
            if isinstance(entry.edit, Drive | Follow):
                if entry.edit.vehicle != led:
                    yield entry
                continue
            yield entry
            yield from changed.after(entry)
        if led:
            yield Entry(original.steps[-1], False, Follow(led, None))
