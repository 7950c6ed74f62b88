"""``History``: one line of time, of which any recent frame can be had."""

import copy
from collections.abc import Iterable, Iterator, Sequence

from sandbox.timeline.frame import Frame, Tuning
from sandbox.timeline.past.edit_log import EditLog, Entry
from sandbox.timeline.past.errands import Errands, Job, Urgency, finish
from sandbox.timeline.past.rerun import Rerun
from sandbox.timeline.past.stores import Checkpoints, Frames, Mark
from sandbox.timeline.run import Checkpoint, Run
from sim import Edit
from sim.vehicle.tape import Watched

SECONDS = 600.0
FRAME_BYTES = CHECKPOINT_BYTES = 192 * 2**20
ASIDE_BYTES = 16 * 2**20  # For each of the two, in a history that is only a branch or a variant.
CHECKPOINT_SECONDS = 2.0
_WORK = 60_000  # Bodies times steps in one call, so that other errands do not wait for long.
_RUN_ON = 30  # Frames taken after a wanted one, as getting there is what costs most.
_MOST_STEPS = 600


class History:
    """The log and the checkpoints are the truth. Frames are kept only to save time.

    One thread publishes, and any may read.
    """

    def __init__(self, run: Run) -> None:
        self.name, self.parted_at = "First drive", run.scene.steps
        self.log, self.origin = EditLog(), run.checkpoint()
        self.steps = range(run.scene.steps, run.scene.steps + 1)
        self.bookmarks: dict[int, str] = {}
        self.tuning: Tuning | None = None  # Of the last frame that was published.
        self.frames = Frames(FRAME_BYTES)
        self.checkpoints = Checkpoints([Mark(self.origin, 0)], CHECKPOINT_BYTES)
        self._rerun, self._rate = Rerun(run), run.document.rate
        self._spacing = max(round(CHECKPOINT_SECONDS * self._rate), 1)
        moving = sum(it.spec.motion != "static" for it in run.cast.actors)
        self._stride = max(1, min(_WORK // (1 + moving + 10 * len(run.cast.vehicles)), _MOST_STEPS))
        self._inherited: list[Mark] = []
        self._wanted: dict[int, None] = {}

    @property
    def size(self) -> int:
        """About how many bytes it takes."""
        return self.frames.size + self.checkpoints.size + self.log.size

    # Growing

    def publish(self, run: Run, frame: Frame, edits: Sequence[tuple[int, Edit]]) -> None:
        """Add a run's present frame, with the edits since the last and the step of each."""
        self.log.extend(Entry(step, step < frame.step, edit) for step, edit in edits)
        self.frames.add(frame)
        self.tuning = frame.tuning
        is_new = frame.step > self.steps[-1]
        first = max(self.steps.start, frame.step - round(SECONDS * self._rate))
        self.steps = range(first, frame.step + 1)
        if is_new and frame.step % self._spacing == 0:
            self.checkpoints.add(Mark(run.checkpoint(), len(self.log)), first)

    def foresee(self, entries: Iterable[Entry], last: int) -> None:
        """Add edits and steps that will be simulated only when they are wanted."""
        self.log.extend(entries)
        self.steps = range(self.steps.start, last + 1)

    def end_at(self, step: int) -> None:
        """Give up all that was foreseen after a step."""
        self.log, self.steps = self.log.cut(step), range(self.steps.start, step + 1)
        self.frames = self.frames.copy(self.steps)
        self.checkpoints = Checkpoints(self.checkpoints.until(step), self.checkpoints.budget)

    def entries(self, after: int | None, until: int) -> Iterator[Entry]:
        """Yield the edits made between the frames of two steps, or with None from the start."""
        return self.log.since(0 if after is None else self.log.count_by(after), until)

    def fork(self, step: int, aside: bool = False) -> "History":
        """Return a history that shares this one up to a step, and ends there.

        One that is ``aside`` costs little, and has no earlier step until it is taken up.
        """
        fork = copy.copy(self)
        fork.parted_at, fork.log, fork._wanted = step, self.log.cut(step), {}
        fork.steps = range(min(self.steps.start, step), step + 1)
        fork.bookmarks = {at: name for at, name in self.bookmarks.copy().items() if at <= step}
        fork.frames = Frames(ASIDE_BYTES) if aside else self.frames.copy(fork.steps)
        *earlier, last = self.checkpoints.until(step)
        fork._inherited = self._inherited + earlier
        fork.checkpoints = Checkpoints([last], ASIDE_BYTES)
        if not aside:
            fork.take_up()
        return fork

    def forked(self, step: int, aside: bool = False) -> Job["History"]:
        """Fork it with a checkpoint at that step, from which a run can go on."""
        yield from self.checkpoint_at(step)
        return self.fork(step, aside)

    def back_at(self, mark: Mark) -> "History":
        """Return a history that ends at one of its marks, without simulating anything."""
        fork = self.fork(mark.step)
        fork.log = self.log.first(mark.edits)
        return fork

    def afresh(self) -> "History":
        """Return a history that has only its start in common with this one."""
        fresh, step = copy.copy(self), self.origin.snapshot.steps
        fresh.name, fresh.parted_at, fresh.steps = "Fresh start", step, range(step, step + 1)
        fresh.log, fresh.bookmarks, fresh._wanted, fresh._inherited = EditLog(), {}, {}, []
        fresh.frames = Frames(FRAME_BYTES)
        fresh.checkpoints = Checkpoints([Mark(self.origin, 0)], CHECKPOINT_BYTES)
        return fresh

    def forget_frames(self) -> None:
        """Have every frame taken anew, as frames are to hold something more."""
        self.frames = Frames(self.frames.budget)

    def set_aside(self) -> None:
        """Give up most of its memory."""
        self.frames = Frames(ASIDE_BYTES)
        self.checkpoints = Checkpoints(self.checkpoints.until(self.steps[-1]), ASIDE_BYTES)

    def take_up(self) -> None:
        """Let it have the whole budget, and all its past."""
        marks, self._inherited = self._inherited + self.checkpoints.until(self.steps[-1]), []
        self.frames.budget, self.checkpoints = FRAME_BYTES, Checkpoints(marks, CHECKPOINT_BYTES)

    # Reading

    def frame(self, step: int) -> Frame:
        """Return the frame of one of its steps, however long that takes."""
        return self.frames.get(step) or finish(self.recall(step))

    def ready(self, step: int, errands: Errands) -> Frame | None:
        """Return a frame if that takes no time. If not, ``fetch`` will see to it."""
        if step not in self.steps:
            return None
        if not errands.started:
            return self.frame(step)
        if not (frame := self.frames.get(step)):
            self._wanted[step] = None
        return frame

    def fetch(self, errands: Errands, urgency: Urgency) -> None:
        """Have what was asked for in vain simulated: the first two, then the rest in order."""
        wanted, self._wanted = list(self._wanted), {}
        if wanted:
            errands.want(self, urgency, self._recall_all(wanted[:2] + sorted(wanted[2:])))

    def _recall_all(self, steps: list[int]) -> Job[None]:
        for step in steps:
            yield from self.recall(step)
        run_on = min(_RUN_ON, self.frames.capacity // 4)
        for step in range(steps[-1] + 1, min(steps[-1] + run_on, self.steps.stop)):
            yield from self.recall(step)

    def recall(self, step: int) -> Job[Frame]:
        """Return a frame, by simulating again if it has not been kept."""
        while not (frame := self.frames.get(step)):
            yield
            with self._rerun.following(self.log, self.checkpoints.before(step), step) as now:
                if self._go_towards(now, step):
                    self.frames.add(frame := self._rerun.run.frame())
                    break
        return frame

    def checkpoint_at(self, step: int) -> Job[Checkpoint]:
        """Return the state at a step's frame, and keep it."""
        while True:
            with self._rerun.following(self.log, self.checkpoints.before(step), step) as now:
                if self._go_towards(now, step):
                    return self._mark().checkpoint
            yield

    def _go_towards(self, now: int, step: int) -> bool:
        """Go part of the way, and tell whether that was all."""
        stop = min(step, now + self._stride)
        self._rerun.play(self.log, stop)
        if stop - self.checkpoints.before(stop).step >= self._spacing:
            self._mark()
        return stop == step

    def _mark(self) -> Mark:
        mark = Mark(self._rerun.run.checkpoint(), self._rerun.edits)
        self.checkpoints.add(mark, self.steps.start)
        return mark

    def watch(self, steps: range, vehicles: Sequence[int]) -> Iterator[list[Watched]]:
        """Simulate some steps without taking frames, and yield some vehicles' channels in parts."""
        done = steps.start - 1
        while done < steps[-1]:
            with self._rerun.following(self.log, self.checkpoints.before(done), done) as now:
                parts = []
                if self._go_towards(now, done):
                    done = min(steps[-1], done + self._stride)
                    parts = self._rerun.play(self.log, done, vehicles)
            yield parts
