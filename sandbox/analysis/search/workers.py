"""Runs a job in processes on this machine.

Each has a pipe of its own and one run at a time, so the run that a process died of is known.
``concurrent.futures`` would give up on all of them.
"""

import contextlib
import importlib
import multiprocessing
import os
import signal
import sys
import time
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Protocol

from sandbox.analysis.search.job import Job, Result
from sandbox.analysis.search.ranges import Values
from sandbox.errors import InputError

MOST_WORKERS = 60 if sys.platform == "win32" else 1024  # Windows can wait on only so many pipes.
_ATTEMPTS = 2
_FAILED_STARTS = 3


class Workers(Protocol):
    """Whatever runs a job."""

    def run(self, batch: Sequence[Values]) -> Iterator[tuple[Values, Result | str]]:
        """Yield each result as it comes, or else why its worker was lost."""

    def close(self) -> None:
        """Stop, whatever is under way."""


def core_count() -> int:
    """Return how many cores this process may use."""
    allowed = getattr(os, "sched_getaffinity", None)
    return min(len(allowed(0)) if allowed else os.cpu_count() or 1, MOST_WORKERS)


def _serve(pipe: Connection, plugins: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    for name in plugins:
        importlib.import_module(name)
    with contextlib.suppress(EOFError, OSError):  # The parent has gone.
        pipe.send(None)
        job = pipe.recv()
        pipe.send(None)  # What the job imports must not count against the first run's time.
        while True:
            pipe.send(job.run(pipe.recv()))


class _Worker:
    def __init__(self, plugins: Sequence[str]) -> None:
        context = multiprocessing.get_context("spawn")  # Every system has it.
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs, plugins), daemon=True)
        self.process.start()
        theirs.close()
        self.has_job, self.is_ready, self.began = False, False, 0.0
        self.values: Values | None = None

    def give(self, values: Values) -> None:
        self.values, self.began = values, time.monotonic()
        with contextlib.suppress(OSError):  # If it has died, reading will show that.
            self.pipe.send(values)

    def is_overdue(self, limit: float) -> bool:
        return time.monotonic() - self.began > limit and not self.pipe.poll()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


class LocalWorkers:
    """They start when there is work for them. A run may take ``time_limit`` seconds."""

    def __init__(
        self, job: Job, count: int, time_limit: float, plugins: Sequence[str] = ()
    ) -> None:
        self._job, self._count, self._time_limit, self._plugins = job, count, time_limit, plugins
        self._workers: list[_Worker] = []
        self._failed_starts = 0

    def run(self, batch: Sequence[Values]) -> Iterator[tuple[Values, Result | str]]:
        waiting, deaths = deque(batch), Counter[Values]()
        while busy := self._hand_out(waiting):
            heard = wait([it.pipe for it in busy], timeout=min(self._time_limit, 1.0))
            for worker in busy:
                values = worker.values
                if worker.pipe in heard:
                    try:
                        result = self._hear(worker)
                    except (EOFError, OSError):
                        status = self._bury(worker)
                        if values is not None:
                            deaths[values] += 1
                            if deaths[values] < _ATTEMPTS:
                                waiting.append(values)
                            else:
                                yield values, f"its process died, with status {status}"
                        continue
                    if values is not None:
                        yield values, result
                elif values is not None and worker.is_overdue(self._time_limit):
                    self._bury(worker)
                    yield values, f"it took over {self._time_limit:g} s (--time-limit)"

    def _hand_out(self, waiting: deque[Values]) -> list[_Worker]:
        """Give each idle worker a run, and return those from which something is awaited."""
        for worker in self._workers:
            if waiting and worker.is_ready and worker.values is None:
                worker.give(waiting.popleft())
        starting = sum(not it.is_ready for it in self._workers)
        for _ in range(min(self._count - len(self._workers), len(waiting) - starting)):
            self._workers.append(_Worker(self._plugins))
        return [
            it for it in self._workers if it.values is not None or (waiting and not it.is_ready)
        ]

    def _hear(self, worker: _Worker) -> Result:
        result: Result = worker.pipe.recv()
        if worker.has_job:
            worker.is_ready, worker.values, self._failed_starts = True, None, 0
        else:
            worker.pipe.send(self._job)
            worker.has_job = True
        return result

    def _bury(self, worker: _Worker) -> int | None:
        self._workers.remove(worker)
        worker.process.join(0.2)
        worker.stop()
        self._failed_starts += not worker.is_ready
        if self._failed_starts >= _FAILED_STARTS:
            raise InputError(
                f"worker processes end with status {worker.process.exitcode} as they start; "
                "if memory is short, try fewer --workers"
            )
        return worker.process.exitcode

    def close(self) -> None:
        while self._workers:
            self._workers.pop().stop()
