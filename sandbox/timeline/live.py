"""A run on its own thread, at a fixed step, whatever the window is doing."""

import dataclasses
import threading
import time
import traceback
from collections.abc import Set
from concurrent.futures import Future

from sandbox.documents.cast import train_of
from sandbox.errors import InputError
from sandbox.timeline.drivers import Drivers
from sandbox.timeline.failure import Lifeline, blow_up_in
from sandbox.timeline.frame import TABLES, Frame, Moment
from sandbox.timeline.keyboard_driver import NO_LEVELS, Action, Levels
from sandbox.timeline.profile import profiled_step
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.run import Run
from sandbox.timeline.source import Source
from sandbox.timeline.upright import upright_starts
from sim import Edit
from sim.vehicle import Commands, Drive, Restart

HISTORY_SECONDS = 60.0
HISTORY_BYTES = 256 * 2**20
MOST_LAG = 0.1  # s; a run that falls further behind slows down instead of catching up.
_POLL = 0.02  # s; how long an edit may wait while paused, or in slow motion.


class Live(Source):
    """Only the worker touches the Scene. Other threads buffer edits, and read finished frames."""

    def __init__(self, run: Run, recorder: Recorder | None = None) -> None:
        super().__init__(run.document, run.cast)
        self.recorder = recorder
        self._run = run
        self._drivers = Drivers(run)  # Until a vehicle's first key, its script drives.
        self._sent: dict[int, Commands] | None = None
        self._cursor: int | None = None  # The past step on show, if any.
        self._edited = self._resetting = self._restarting = self._righting = False
        self.failure = ""  # Why the run cannot go on until a reset.
        self._lifeline = Lifeline(run)
        self._single_step = False
        self._lock = threading.Lock()  # Guards the history.
        self._history: dict[int, Frame] = {}
        self._history_bytes = 0
        self._steps = range(run.scene.steps, 0)
        self._latest_due = 0.0
        self._closing = threading.Event()
        self._worker = threading.Thread(target=self._work, name="jounce-run", daemon=True)
        self._publish(run.frame())

    # On the window's thread

    def start(self) -> None:
        """Begin stepping in real time. Without this, steps are taken by calling ``tick``."""
        self._worker.start()

    def close(self) -> None:
        self._closing.set()
        if self._worker.is_alive():
            self._worker.join()
        if self.recorder:
            self.recorder.close()

    @property
    def editable(self) -> bool:
        """A panel that shows the past must not write its values into the present."""
        return self._cursor is None or self._cursor >= self._steps[-1]

    @property
    def steps(self) -> range:
        return self._steps

    def frame(self, step: int) -> Frame:
        with self._lock:
            return self._history[max(self._steps[0], min(step, self._steps[-1]))]

    def moment(self, elapsed: float) -> Moment:
        with self._lock:
            latest, due = self._steps[-1], self._latest_due
        frame = self.frame(latest if self._cursor is None else self._cursor)
        share = 1.0 if self.paused else (time.perf_counter() - due) * self.speed / self._run.dt
        return Moment(self.frame(frame.step - 1), frame, max(0.0, min(share, 1.0)))

    def seek(self, step: int) -> None:
        self.paused, self._cursor = True, step if step < self._steps[-1] else None

    def toggle_pause(self) -> None:
        self.paused, self._cursor = not self.paused or bool(self.failure), None
        self.profiles.clear()

    def step_on(self, step: int) -> None:
        if self._cursor is not None:
            self.seek(step + 1)
        elif self.paused:
            self._single_step = True
        self.paused = True

    @property
    def status(self) -> str:
        if self.failure:
            return f"{self.failure}. Your edits are kept, and a reset goes on"
        if self.paused:
            return "Paused" if self.editable else "Looking back. Playing goes on from the present"
        player = self.player
        demo = player and (player.entrant.script or player.entrant.driver)
        if player and demo and self._run.is_scripted(player.id):
            return "Scripted demo. Press a driving key to take over"
        return ""

    def submit(self, edit: Edit) -> Future[int | None] | None:
        try:
            outcome = self._run.scene.submit(edit)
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
        if (actions or levels) and not self.driven:
            self._take_over()

    def toggle_manual(self) -> None:
        if self.player:
            driver = self._drivers.of(self.player) or self._drivers.take_over(self.player)
            driver.manual = not driver.manual

    def set_upright(self) -> None:
        self._take_over()
        self._righting = self._restarting = True

    def reset(self, everything: bool) -> None:
        self._take_over()
        if everything or self.failure:
            self._cursor, self._resetting = None, True
        else:
            self._restarting = True

    def _take_over(self) -> None:
        if self.player:
            self._drivers.take_over(self.player)

    # On the worker's thread

    def _after_edit(self, outcome: Future[int | None]) -> None:
        self._edited, self._sent = True, None  # A restart releases the controls.
        if error := outcome.exception():
            self.notices.append(str(error))

    def tick(self, due: float | None = 0.0) -> None:
        """Make the buffered edits, and take a step that was ``due`` or was asked for singly."""
        self._edited = False
        self._run.scene.flush_edits()
        if self._resetting:
            self._resetting, self._edited, self._sent = False, True, None
            self._run.reset()
            if self.failure:
                self.failure, self.paused = "", False
                self.profiles.clear()
        if self._restarting:
            self._restarting, self._edited, self._sent = False, True, None
            self._restart()
        if single := self._single_step:
            self._single_step = False
        if self.paused and not single:
            self._drivers.forget_taps()
        if not self.failure and (single or not (self.paused or due is None)):
            self._step(due or 0.0)
        elif self._edited:
            frame = self._run.frame()
            if self.failure:  # The last sound step stays on show.
                frame = dataclasses.replace(self.frame(frame.step), tuning=frame.tuning)
            self._publish(frame, self._latest_due)

    def _step(self, due: float) -> None:
        self._drive()
        if self.profiling:
            frame, profile = profiled_step(self._run)
            self.profiles.append(profile)
        else:
            self.profiles.clear()
            self._run.advance()
            frame = self._run.frame()
        if culprit := blow_up_in(frame, self.cast):
            self._record(frame)
            self._fail(f"The simulation blew up at step {frame.step}: {culprit}")
        else:
            self._publish(frame, due)
            self._record(frame)

    def _fail(self, reason: str) -> None:
        """Pause, with the scene made sound again at once, so that edits can still be made."""
        self.paused, self.failure = True, reason
        if recorder := self.recorder:  # No edit can tell of the rescue.
            self.recorder = None
            try:
                recorder.close()
                self.notices.append(f"The recording {recorder.path.name} ends here")
            except InputError as error:
                self.notices.append(f"Recording stopped. {error}")
        self.notices.extend(self._lifeline.rescue(self._steps[-1]))

    def _restart(self) -> None:
        righting, self._righting = self._righting, False
        train = train_of(self.cast, self.player) if self.player else []
        starts = [it.start for it in train]
        if righting and train:
            starts = upright_starts(self._run.scene, self._run.frame(), train) or starts
        for vehicle, start in zip(train, starts, strict=True):  # At once, or a hitch would yank.
            self._run.scene.apply(Restart(vehicle.id, start))

    def _drive(self) -> None:
        wanted = self._drivers.commands(self.frame(self._steps[-1]), self.player)
        for vehicle, commands in wanted.items():
            if commands != (self._sent or {}).get(vehicle):
                self._run.scene.apply(Drive(vehicle, commands))
        self._sent = wanted

    def _record(self, frame: Frame) -> None:
        try:
            if self.recorder:
                self.recorder.add_frame(frame)
        except InputError as error:
            self.notices.append(f"Recording stopped. {error}")

    def _publish(self, frame: Frame, due: float = 0.0) -> None:
        with self._lock:
            self._forget(frame.step)
            self._history[frame.step] = frame
            self._history_bytes += _size_of(frame)
            first, most = self._steps.start, HISTORY_SECONDS * self.document.rate
            while first < frame.step - 1 and (
                self._history_bytes > HISTORY_BYTES or frame.step - first > most
            ):
                self._forget(first)
                first += 1
            self._steps, self._latest_due = range(first, frame.step + 1), due

    def _forget(self, step: int) -> None:
        if step in self._history:
            self._history_bytes -= _size_of(self._history.pop(step))

    def _work(self) -> None:
        period, wait = self._run.dt, 0.0
        last = time.perf_counter() - period  # When the last step was due.
        while not self._closing.wait(wait):
            now, before, period = time.perf_counter(), period, self._run.dt / self.speed
            if period != before:  # The same share of the step has passed, so nothing jumps.
                last = now - (now - last) * period / before
            due = max(last + period, now - MOST_LAG)
            if self.paused:
                due, last = now, now - period + _POLL
            elif due <= now:
                last = due
            self._tick_safely(due if due <= now else None)
            wait = max(0.0, min(last + period - time.perf_counter(), _POLL))

    def _tick_safely(self, due: float | None) -> None:
        try:
            self.tick(due)
        except Exception as error:  # A user's kernel may raise anything.
            traceback.print_exc()
            reason = f"{type(error).__name__}: {error}".rstrip(":. ")
            self._fail(f"The simulation failed after step {self._steps[-1]}, with {reason}")


def _size_of(frame: Frame) -> int:
    return sum(getattr(frame, name).nbytes for name in TABLES)
