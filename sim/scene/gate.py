"""Decides who may touch a scene's state when, and runs its steps."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeAlias

from sim.parameters.validation import validated
from sim.scene.copies import add_copies
from sim.scene.core import Core
from sim.scene.edits import AddActor, Edit
from sim.scene.results import NO_EVENTS, Results, take_results
from sim.scene.specs import ActorSpec

EditObserver: TypeAlias = Callable[[int, Edit], None]
_BUSY = (
    "the scene is being simulated: call fetch_results() first, or buffer the change with submit()"
)


class SceneBusyError(RuntimeError):
    """The scene was used between ``simulate`` and ``fetch_results``."""


class Gate:
    """``with gate as core:`` gives one thread the state, unless a step has it."""

    def __init__(self, core: Core) -> None:
        self.observers: list[EditObserver] = []
        self._core = core
        self._lock = threading.RLock()  # Kernels release the GIL, so it cannot serve as this.
        self._stepping = False
        self._step: Future[None] | None = None
        self._worker: ThreadPoolExecutor | None = None
        self._buffer: deque[tuple[Edit, Future[int | None]]] = deque()

    def __enter__(self) -> Core:
        self._lock.acquire()
        if self._stepping:
            self._lock.release()
            raise SceneBusyError(_BUSY)
        return self._core

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def birth_of(self, number: int) -> bytes | None:
        """Return what tells the object that has an id from any other that had or will have it."""
        return self._core.births.get(number)

    def apply(self, edit: Edit) -> int | None:
        """Check an edit and make it now."""
        return self._apply_checked(_checked(edit))

    def _apply_checked(self, edit: Edit) -> int | None:
        with self as core:
            result = edit.apply(core)
            for observer in self.observers:
                observer(core.world.steps, edit)
            return result

    def add_all(self, specs: list[ActorSpec]) -> range:
        """Do what an ``AddActor`` for each of some checked copies of one spec would."""
        with self as core:
            ids = add_copies(core, specs)
            for observer in self.observers:
                for spec in specs:
                    observer(core.world.steps, AddActor(spec))
            return ids

    def submit(self, edit: Edit) -> Future[int | None]:
        """Check an edit and buffer it."""
        outcome: Future[int | None] = Future()
        self._buffer.append((_checked(edit), outcome))
        return outcome

    def flush(self) -> None:
        """Make the edits that are buffered by now, in order. One that fails spares the rest."""
        with self:
            for _ in range(len(self._buffer)):
                if not self._buffer:  # A callback has flushed the rest.
                    break
                edit, outcome = self._buffer.popleft()
                if outcome.set_running_or_notify_cancel():
                    try:
                        outcome.set_result(self._apply_checked(edit))
                    except Exception as error:
                        outcome.set_exception(error)

    def step(self, dt: float, count: int) -> Results:
        """Run steps on this thread."""
        self._begin()
        try:
            self._core.step(dt, count)
        finally:
            results = self._end()
        return results

    def start_step(self, dt: float) -> None:
        """Run a step on the worker thread."""
        with self._lock:
            self._begin()
            self._worker = self._worker or ThreadPoolExecutor(1, "jounce-step")
            self._step = self._worker.submit(self._core.step, dt, 1)

    def finish_step(self, block: bool) -> Results | None:
        """End the worker's step if it is done, or with ``block`` once it is."""
        step, results = self._step, NO_EVENTS
        if step is None:
            raise RuntimeError("there are no results to fetch: call simulate() first")
        if not wait([step], None if block else 0).done:
            return None
        with self._lock:
            if self._step is step:  # Another thread may have been waiting for it too.
                self._step = None
                results = self._end()
        step.result()
        return results

    def _begin(self) -> None:
        with self._lock:
            if self._stepping:
                raise SceneBusyError(_BUSY)
            self._stepping = True

    def _end(self) -> Results:
        with self._lock:
            self._stepping = False
            results = take_results(self._core.world)
            if self._buffer:
                self.flush()
            return results


def _checked(edit: Edit) -> Edit:
    if not isinstance(edit, Edit):
        raise TypeError(f"expected an edit, not {type(edit).__name__}")
    return validated(edit, type(edit))
