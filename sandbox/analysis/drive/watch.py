"""``Watch``: keeps an examiner up with a live run or a recording."""

from collections.abc import Iterable
from functools import cached_property

from sandbox.analysis.doctor.finding import Finding
from sandbox.analysis.drive.budget import Budget, budget_of
from sandbox.analysis.drive.clip import Clip
from sandbox.analysis.drive.examiner import Examiner
from sandbox.documents.cast import PlacedVehicle, train_of
from sandbox.timeline.past.errands import Job
from sandbox.timeline.replay import Replay
from sandbox.timeline.scripts import EndScript
from sandbox.timeline.source import Source
from sim import Edit, SetTarget
from sim.character import Jump, Walk
from sim.network import NoteNetwork
from sim.vehicle import Drive, DriveWheel, Follow, SetRoad

MOST_VEHICLES = 12  # The user's, and then the first others.
MOST_BUDGETED = 600  # Steps.
_CONTROLS = Drive, DriveWheel, Follow, SetRoad, SetTarget, EndScript, Walk, Jump, NoteNetwork


class Watch:
    """Its jobs are for one thread at a time."""

    def __init__(self, source: Source) -> None:
        self.source, self.player = source, source.player
        train = train_of(source.cast, source.player) if source.player else []
        taken = {it.id for it in train}
        others = [it for it in source.cast.vehicles if it.id not in taken]
        vehicles = train + others[: max(MOST_VEHICLES - len(train), 0)]
        self.examiner = Examiner(source.cast, source.document.rate, vehicles)
        self.next_step, self.epoch = source.steps[0], source.epoch
        self._hashes: dict[int, str] = {}  # Of some frames that it has seen, in order.

    @property
    def findings(self) -> list[Finding]:
        """What it has found so far, in order of step."""
        return self.examiner.findings if self.epoch == self.source.epoch else []

    @property
    def omission(self) -> str:
        """A sentence on the vehicles that it passes over, if there are any."""
        seen, count = len(self.examiner.vehicles), len(self.source.cast.vehicles)
        return f"Events are looked for in only {seen} of the {count:,} vehicles." * (seen < count)

    @property
    def backlog(self) -> int:
        """How many frames it has yet to see."""
        steps = self.source.steps
        return steps.stop - self.next_step if self.epoch == self.source.epoch else len(steps)

    def go_on(self, most: int) -> Job[None]:
        """Examine at most some more frames."""
        source, examiner, epoch = self.source, self.examiner, self.source.epoch
        if epoch != self.epoch:
            yield from self._find_fork()
            self.epoch = epoch
        known = source.steps
        steps = range(max(self.next_step, known.start), known.stop)[:most]
        edited = self._edited(steps) if steps else set()
        for step in steps:
            frame = yield from source.recall(step)
            if source.epoch != epoch:
                return
            examiner.add(frame, step in edited)
            self.next_step = step + 1
            if step % max(round(examiner.rate), 1) == 0:
                self._hashes[step] = frame.state_hash
                yield
        examiner.keep_only(known)
        self._hashes = {step: it for step, it in self._hashes.items() if step in known}

    def _find_fork(self) -> Job[None]:
        """Keep what was found for as long as the new history is the old."""
        steps = [it for it in self._hashes if it in self.source.steps]
        low, high = 0, len(steps)
        while low < high:
            step = steps[middle := (low + high) // 2]
            is_same = (yield from self.source.recall(step)).state_hash == self._hashes[step]
            low, high = (middle + 1, high) if is_same else (low, middle)
        self.next_step = self.examiner.go_back(steps[low - 1] if low else -1)
        self._hashes = {it: self._hashes[it] for it in steps[:low] if it < self.next_step}

    def _edited(self, steps: range) -> set[int]:
        if isinstance(self.source, Replay):
            return self._edited_in_recording
        entries = self.source.entries(steps[0] - 2, steps[-1])
        return edited_steps((it.step, it.edit) for it in entries)

    @cached_property
    def _edited_in_recording(self) -> set[int]:
        assert isinstance(self.source, Replay)
        return edited_steps(self.source.recording.edits())


def edited_steps(edits: Iterable[tuple[int, Edit]]) -> set[int]:
    """Return the steps whose frames may be the first to show a push, a move or the like."""
    return {step + late for step, it in edits if not isinstance(it, _CONTROLS) for late in (0, 1)}


def budget_over(source: Source, vehicle: PlacedVehicle, steps: range) -> Job[Budget | None]:
    """Return the force budget between the last frames of some steps, if there are two."""
    frames = []
    for step in steps[-MOST_BUDGETED - 1 :]:
        frames.append((yield from source.recall(step)))
    frames = [it for it in frames if it.tuning.changes == frames[-1].tuning.changes]
    if len(frames) < 2 or not frames[-1].state_hash:
        return None
    return budget_of(Clip(frames, source.cast, source.document.rate).car(vehicle))
