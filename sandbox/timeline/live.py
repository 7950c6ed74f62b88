"""A run on its own thread, at a fixed step, whatever the window is doing."""

import time
import traceback
from collections.abc import Iterator, Set
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

from sandbox.documents.cast import train_of
from sandbox.errors import InputError
from sandbox.timeline.drivers import Drivers
from sandbox.timeline.failure import blow_up_in, lasting_edits
from sandbox.timeline.frame import Frame, Moment
from sandbox.timeline.handwork import GRIP, LetGo
from sandbox.timeline.keyboard_driver import NO_LEVELS, Action, Levels
from sandbox.timeline.live_file import LiveFile
from sandbox.timeline.on_foot import Feet, walking_in
from sandbox.timeline.pacer import Pacer
from sandbox.timeline.past.edit_log import Entry
from sandbox.timeline.past.errands import Job, Urgency, finish
from sandbox.timeline.past.history import History
from sandbox.timeline.past.saving import save_history
from sandbox.timeline.profile import profiled_step
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.run import Checkpoint, Run
from sandbox.timeline.source import Source
from sandbox.timeline.upright import upright_starts
from sim import Edit, SetPose
from sim.scene.taps import observe_edits
from sim.vehicle import Commands, Drive, Restart

MOST_BRANCHES = 8
_LOOKING_BACK = "Looking back. Take over, or change any number to see what would have happened"


class _Turn(NamedTuple):
    """Another history to go on with, and the state in which it ends."""

    history: History
    checkpoint: Checkpoint
    driving: bool


class Live(Source):
    """Only the worker touches the Scene. Other threads buffer edits, and read finished frames."""

    def __init__(self, run: Run, recorder: Recorder | None = None) -> None:
        super().__init__(run.document, run.cast)
        self.history, self.file = History(run), LiveFile(recorder, self.notices.append)
        self.failure = ""  # Why the last step could not be taken.
        self._run, self._playhead = run, None
        self._branches: list[History] = []
        self._drivers = Drivers(run)  # Until a vehicle's first key, its script drives.
        self._feet = Feet(run, self.walker)
        self._sent: dict[int, Commands] | None = None
        self._edits: list[tuple[int, Edit]] = []  # Since the last frame, each with its step.
        self._resetting = self._restarting = self._righting = self._single_step = False
        self._turn: _Turn | None = None
        self._awaits_key = self._is_late = False
        self._saving = ""
        self._pacer = Pacer(self._tick_safely, self._period, lambda: self._is_running)
        observe_edits(run.scene, lambda *made: self._edits.append(made))
        frame = run.frame()
        self._latest = frame, frame, 0.0  # The last two frames, and when the second was due.
        self._publish(frame)

    # On the window's thread

    def start(self) -> None:
        """Begin stepping in real time. Without this, steps are taken by calling ``tick``."""
        super().start()
        self._pacer.start()

    def close(self) -> None:
        self._pacer.close()
        super().close()
        self.file.close()

    @property
    def steps(self) -> range:
        return self.history.steps

    @property
    def latest(self) -> Frame:
        """The frame of the present."""
        return self._latest[1]

    def frame(self, step: int) -> Frame:
        history, latest = self.history, self.latest
        return latest if step >= latest.step else history.frame(max(step, history.steps[0]))

    def ready(self, step: int) -> Frame | None:
        latest = self.latest
        return latest if step == latest.step else self.history.ready(step, self.errands)

    def recall(self, step: int) -> Job[Frame]:
        return self.history.recall(step)

    @property
    def bookmarks(self) -> dict[int, str]:
        return self.history.bookmarks

    def bookmark(self, step: int, name: str) -> None:
        super().bookmark(step, name)
        self.file.bookmark(step, name)

    def moment(self, elapsed: float) -> Moment:
        self.history.fetch(self.errands, Urgency.ON_SHOW)
        if self._playhead is not None:
            moment = super().moment(elapsed)
            self._is_late = moment.frame.step != self.cursor
            return moment
        before, frame, due = self._latest
        share = 1.0 if self.paused else (time.perf_counter() - due) * self.speed / self._run.dt
        self._shown = Moment(before, frame, max(0.0, min(share, 1.0)))
        return self._shown

    def seek(self, step: int) -> None:
        super().seek(step)
        if step >= self.steps[-1] and not self.held_back:
            self._playhead = None
        self._awaits_key = False

    def toggle_pause(self) -> None:
        if self._playhead is None:
            self.paused, self.failure, self._awaits_key = not self.paused, "", False
        else:
            super().toggle_pause()
        self.profiles.clear()

    def step_on(self, step: int) -> None:
        if self._playhead is not None:
            self.seek(step + 1)
        elif self.paused:
            self._single_step = True
        self.paused = True

    @property
    def status(self) -> str:
        if self._saving:
            return self._saving
        if self._playhead is not None:
            waiting = self._is_late or self.errands.has("going on")
            return "Simulating that moment again" if waiting and self.paused else _LOOKING_BACK
        if self.failure:
            return f"{self.failure}. Your edits are kept: change something, rewind or reset"
        if self.paused:
            return "A driving key goes on from here" if self._awaits_key else "Paused"
        if self._is_on_foot:
            return "Scripted demo. Press a walking key to take over" * self._feet.is_scripted
        entrant = self.player.entrant if self.player else None
        if entrant and (entrant.script or entrant.driver) and not self.driven:
            return "Scripted demo. Press a driving key to take over"
        return ""

    def submit(self, edit: Edit) -> Future[int | None] | None:
        try:
            outcome = self._run.submit(edit)
        except ValueError as error:
            self.notices.append(str(error))
            return None
        outcome.add_done_callback(self._after_edit)
        return outcome

    @property
    def driven(self) -> bool:
        return bool(self.player and self._drivers.of(self.player))

    @property
    def manual(self) -> bool:
        driver = self._drivers.of(self.player) if self.player else None
        return driver is not None and driver.manual

    def hold(self, actions: Set[Action], levels: Levels = NO_LEVELS) -> None:
        self._drivers.hold(actions, levels)
        if (actions or levels) and self.editable:
            if not (self.driven or self._is_on_foot):
                self._take_controls()
            if self._awaits_key:
                self.paused = self._awaits_key = False

    def toggle_manual(self) -> None:
        if self.player:
            driver = self._drivers.of(self.player) or self._drivers.take_over(self.player)
            driver.manual = not driver.manual

    def set_upright(self) -> None:
        self._take_controls()
        self._righting = self._restarting = True

    def leave_vehicle(self) -> None:
        self._take_controls()
        self._feet.leaves = self.player

    @property
    def _is_on_foot(self) -> bool:
        return walking_in(self.latest, self.walker) is not None

    def reset(self, everything: bool) -> None:
        self._take_controls()
        if everything or self.failure:
            self._playhead, self._resetting = None, True
        else:
            self._restarting = True

    def _take_controls(self) -> None:
        if self.player:
            self._drivers.take_over(self.player)

    def save_past(self, path: Path, steps: range) -> None:
        """Write some of the steps to a recording, in the background."""
        if self.file.is_at(path):
            raise InputError(f"{path}: this drive is being recorded to it. Choose another name")
        job = self._saved(self.history.fork(steps[-1]), path, steps)
        self.errands.want(path, Urgency.OWED, job)

    # On the errands' thread

    def _saved(self, history: History, path: Path, steps: range) -> Job[None]:
        def show(share: float) -> None:
            self._saving = f"Saving {path.name}, {share:.0%}"

        try:
            yield from save_history(history, self.document, steps, path, show)
        finally:
            self._saving = ""
        self.notices.append(f"Saved {(len(steps) - 1) * self._run.dt:.1f} s to {path.name}")

    def fork(self, step: int, aside: bool = False) -> Job[History]:
        return self.history.forked(step, aside)

    def entries(self, after: int, until: int) -> Iterator[Entry]:
        return self.history.entries(after, until)

    def go_on_with(self, history: History, driving: bool = False) -> Job[None]:
        history.take_up()
        self._turn = _Turn(history, (yield from history.checkpoint_at(history.steps[-1])), driving)

    @property
    def branches(self) -> list[History]:
        return self._branches

    # On the worker's thread

    def _after_edit(self, outcome: Future[int | None]) -> None:
        self._sent = None  # A restart releases the controls.
        if error := outcome.exception():
            self.notices.append(str(error))

    def tick(self, due: float | None = 0.0) -> None:
        """Make the buffered edits, and take a step that was ``due`` or was asked for singly."""
        if is_stale := self._run.tree_level != self.tree_level:
            self._run.tree_level = self.tree_level
            if self.tree_level is not None:
                self.history.forget_frames()
        self._run.scene.flush_edits()
        if turn := self._turn:
            self._turn = None
            self._take_turn(turn)
        if self._resetting:
            self._resetting, self._sent = False, None
            if self.failure:
                self._start_afresh()
            else:
                self._run.reset()
        if self._restarting:
            self._restarting, self._sent = False, None
            self._restart()
        if problem := self._feet.alight(self.latest):
            self.notices.append(problem)
        if single := self._single_step:
            self._single_step, self.failure = False, ""
        if not (single or self._is_running):
            self._drivers.forget_taps()
        self.file.write_bookmarks()
        if single or (self._is_running and due is not None):
            self._step(due or 0.0)
        elif self._edits or is_stale:
            self._publish(self._run.frame(), self._latest[2])

    def _period(self) -> float:
        return self._run.dt / self.speed

    @property
    def _is_running(self) -> bool:
        return not self.paused and self._playhead is None

    def _step(self, due: float) -> None:
        self._drive()
        if self.profiling:
            frame, profile = profiled_step(self._run)
            self.profiles.append(profile)
        else:
            self.profiles.clear()
            self._run.advance()
            frame = self._run.frame()
        self.file.add_frame(frame)
        if culprit := blow_up_in(frame, self.cast):
            self._fail(f"The simulation blew up at step {frame.step}: {culprit}")
        else:
            self._publish(frame, due)

    def _publish(self, frame: Frame, due: float = 0.0) -> None:
        edits, self._edits = self._edits, []
        before, last, _ = self._latest
        self._latest = (last if frame.step > last.step else before), frame, due
        self.history.publish(self._run, frame, edits)

    def _fail(self, reason: str) -> None:
        """Pause, back at the last sound step, with the edits made since."""
        self.paused, self.failure = True, reason
        edits = lasting_edits(edit for _, edit in self._edits)
        try:
            self._restore(finish(self.history.checkpoint_at(self.latest.step)))
        except Exception:  # The steps since the last checkpoint fail too.
            traceback.print_exc()
            mark = self.history.checkpoints.before(self.latest.step)
            lost = self.history.log.since(mark.edits, self.latest.step)
            edits = lasting_edits(it.edit for it in lost) + edits
            self._edits = []
            self._take_turn(_Turn(self.history.back_at(mark), mark.checkpoint, driving=False))
            self.failure, self._awaits_key = reason, False
        self._make_again(edits)

    def _restore(self, checkpoint: Checkpoint) -> None:
        self._run.restore(checkpoint)
        self._edits, self._sent = [], None
        self.file.part(self._run, self.history)

    def _make_again(self, edits: list[Edit]) -> None:
        for edit in edits:
            try:
                self._run.scene.apply(edit)
            except (ValueError, LookupError) as error:
                self.notices.append(f"An edit could not be kept: {error}")

    def _start_afresh(self) -> None:
        """Begin again, as the cause of a failure may outlast a reset in trees and contacts."""
        self._publish(self._run.frame())
        edits = lasting_edits(it.edit for it in self.history.entries(None, self.steps[-1]))
        edits += [SetPose(actor, *place) for actor, place in self.latest.tuning.places.items()]
        self._take_turn(_Turn(self.history.afresh(), self.history.origin, driving=True))
        self._make_again(edits)
        self.paused = self._awaits_key = False

    def _take_turn(self, turn: _Turn) -> None:
        if self._edits:
            self._publish(self._run.frame())
        left, self.history = self.history, turn.history
        kept = [it for it in (*self._branches, left) if it is not turn.history]
        if len(kept) > MOST_BRANCHES:
            self.notices.append(f"The oldest branch, {kept.pop(0).name}, has been dropped")
        if left is not turn.history:
            left.set_aside()
        self._branches = kept
        self._restore(turn.checkpoint)
        frame, tuning = self._run.frame(), self.latest.tuning
        if GRIP in frame.joints["id"]:  # The hand that held it is in another history.
            self._run.scene.apply(LetGo())
            frame = self._run.frame()
        self._latest = frame, frame, 0.0
        self._publish(frame)
        if (
            turn.driving
            and left is not turn.history
            and frame.tuning != tuning
            and not self.failure
        ):
            self.notices.append(
                f"The numbers are those of this moment. The last ones are in {left.name}"
            )
        self.marked = self.stretch  # Or it would grow with every step.
        self._drivers.reseat(self.player if turn.driving else None)
        self.paused, self.looping, self._playhead = True, False, None
        self._awaits_key, self.failure = bool(self.player or self.walker), ""
        self.profiles.clear()
        self.epoch += 1

    def _restart(self) -> None:
        righting, self._righting = self._righting, False
        train = train_of(self.cast, self.player) if self.player else []
        starts = [it.start for it in train]
        if righting and train:
            starts = upright_starts(self._run.scene, self._run.frame(), train) or starts
        for vehicle, start in zip(train, starts, strict=True):  # At once, or a hitch would yank.
            self._run.scene.apply(Restart(vehicle.id, start))

    def _drive(self) -> None:
        controls, on_foot = self._drivers.take_controls(), self._is_on_foot
        if on_foot:
            self._feet.walk(self.latest, *controls, self.view_yaw)
        wanted = self._drivers.commands(self.latest, None if on_foot else self.player, *controls)
        for vehicle, commands in wanted.items():
            self._run.end_script(vehicle)
            if commands != (self._sent or {}).get(vehicle):
                self._run.scene.apply(Drive(vehicle, commands))
        self._sent = wanted

    def _tick_safely(self, due: float | None) -> None:
        try:
            self.tick(due)
        except Exception as error:  # A user's kernel may raise anything.
            traceback.print_exc()
            reason = f"{type(error).__name__}: {error}".rstrip(":. ")
            self._fail(f"The simulation failed after step {self.latest.step}, with {reason}")
