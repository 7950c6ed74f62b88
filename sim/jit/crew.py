"""Shares a kernel's loops among threads.

A loop is cut into chunks, and each thread has a queue of them, so that from loop to loop it meets
the same rows in its cache. One that runs out takes from the others' queues. The kernel's own thread
thus waits only for chunks that have been begun, never for a helper that has not been given a core.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

from sim.jit.atomics import add_shared, pause, read_shared, write_shared, yield_address, yield_core
from sim.jit.compiler import JIT_ENABLED, inline, subroutine
from sim.jit.jobs import Job, attempt, job_of, raise_again
from sim.jit.kernels import kernel
from sim.jit.records import Record
from sim.jit.spans import Array

MAX_THREADS = 32

_APART = 16  # Words. Threads that write closer together than this slow each other.
_UNFINISHED, _WANTED, _HELPING, _FIRST_QUEUE = range(_APART, 5 * _APART, _APART)
_PATIENCE = 64  # Looks in vain between offers of the core to other threads.
_LINGERING = 4000  # Looks, or about 0.2 ms. To wake a thread for the next step would take as long.


class Crew(Record):
    """The loop in hand. With no ``Helpers`` at work, the kernel's thread runs it whole."""

    threads: int
    yielding: int  # The address for ``yield_core``.
    job: tuple[int, int]
    first: int
    end: int
    grain: int
    chunks: int
    failure: int
    shared: Array[int, Literal[576]]  # Three words, then the chunks left in each thread's queue.


@inline
def share_out(
    crew: Crew, work: Callable[..., None], arguments: tuple[Any, ...], items: range, grain: int
) -> None:
    """Call ``work(*arguments, part)`` for parts of ``grain`` items, or for all of them at once.

    Parts run in any order and side by side, so none may write what another uses, or grow a table.
    """
    _run(crew, job_of(work, arguments), items.start, items.stop, grain)


@subroutine
def _run(crew: Crew, job: Job, first: int, end: int, grain: int) -> None:
    if crew.threads > 1 and end - first > grain:
        failure = _run_together(crew, job, first, end, grain)
    else:
        failure = attempt(job, first, end) if end > first else 0
    if failure:
        raise_again(failure)


@inline
def _run_together(crew: Crew, job: Job, first: int, end: int, grain: int) -> int:
    crew.job, crew.first, crew.end, crew.grain, crew.failure = job, first, end, grain, 0
    crew.chunks = (end - first + grain - 1) // grain
    write_shared(crew.shared, _UNFINISHED, crew.chunks)
    for queue in range(crew.threads - 1, -1, -1):
        length = _queue_start(crew, queue + 1) - _queue_start(crew, queue)
        write_shared(crew.shared, _FIRST_QUEUE + queue * _APART, length)
    _take_chunks(crew, 0)
    looks = 0
    while read_shared(crew.shared, _UNFINISHED):
        looks = _wait(crew, looks)
    return crew.failure


@inline
def _queue_start(crew: Crew, queue: int) -> int:
    return crew.chunks * queue // crew.threads


@inline
def _wait(crew: Crew, looks: int) -> int:
    if looks < _PATIENCE:
        pause()
        return looks + 1
    yield_core(crew.yielding)
    return 0


@subroutine
def _take_chunks(crew: Crew, own: int) -> bool:
    """Empty a thread's own queue and then the others, and tell whether it found any work."""
    done = 0
    for turn in range(crew.threads):
        queue = (own + turn) % crew.threads
        word = _FIRST_QUEUE + queue * _APART
        while read_shared(crew.shared, word) > 0:
            left = add_shared(crew.shared, word, -1)
            if left >= 0:  # The loop cannot end before this chunk does, so its fields now hold.
                first = crew.first + (_queue_start(crew, queue + 1) - 1 - left) * crew.grain
                failure = attempt(crew.job, first, min(first + crew.grain, crew.end))
                if failure:
                    crew.failure = failure
                done += 1
    if done:
        add_shared(crew.shared, _UNFINISHED, -done)
    return done > 0


@kernel
def _help(crew: Crew, own: int) -> None:
    add_shared(crew.shared, _HELPING, 1)
    looks, unwanted = 0, 0
    while unwanted < _LINGERING:
        looks = 0 if _take_chunks(crew, own) else _wait(crew, looks)
        unwanted = 0 if read_shared(crew.shared, _WANTED) else unwanted + 1
    add_shared(crew.shared, _HELPING, -1)


class Helpers:
    """More threads to serve a crew. They spin from ``begin`` to ``end``, and otherwise sleep."""

    def __init__(self, crew: Crew) -> None:
        self.threads = 1  # With the kernel's own.
        self._crew, self._shared = crew, crew.shared.array
        self._pool: ThreadPoolExecutor | None = None

    def hire(self, threads: int) -> None:
        """Change the number of threads."""
        if self._pool:
            self._pool.shutdown()
        self.threads, self._pool, self._crew.threads = threads, None, 1
        if threads > 1 and JIT_ENABLED:
            self._crew.threads, self._crew.yielding = threads, yield_address()
            self._pool = ThreadPoolExecutor(threads - 1, "jounce-helper")
            _help(self._crew, 0)  # This loads it.

    def begin(self) -> None:
        """Call the threads, unless they are still at work."""
        if self._pool:
            self._shared[_WANTED] = 1
            for queue in range(1, self.threads if self._shared[_HELPING] < self.threads - 1 else 1):
                self._pool.submit(_help, self._crew, queue)

    def end(self) -> None:
        """Let them go to sleep."""
        if self._pool:
            self._shared[_WANTED] = 0

    def __enter__(self) -> None:
        self.begin()

    def __exit__(self, *_: object) -> None:
        self.end()
