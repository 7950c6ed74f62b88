"""Fills the cache in a pool of processes, since a compiling thread holds the GIL.

The workers are plain interpreters that read kernel names from a pipe. ``multiprocessing``
would import the user's script again in each of them.
"""

import contextlib
import os
import pkgutil
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable

from sim.jit import cache
from sim.jit.kernels import Kernel, all_kernels

Progress = Callable[[int, int], None]

_MAX_WORKERS = 8  # Each takes 300 MB, and compiles the shared subroutines again.


def precompile(progress: Progress | None = None, kernels: Iterable[Kernel] | None = None) -> int:
    """Compile whichever kernels the cache lacks, on all cores, and return how many that was.

    By default these are the kernels of every module imported so far. ``progress(done, total)``
    is called on this thread, and never if nothing is missing. What a worker cannot compile is
    left for its first use, which reports the error.
    """
    wanted = all_kernels() if kernels is None else kernels
    missing = [kernel.name for kernel in wanted if kernel.needs_compiling()]
    if not missing or not cache.is_writable():
        return 0
    pending: queue.SimpleQueue[str] = queue.SimpleQueue()
    finished: queue.SimpleQueue[str] = queue.SimpleQueue()
    for name in missing:
        pending.put(name)
    with contextlib.ExitStack() as cleanup:
        for _ in range(min(os.cpu_count() or 1, len(missing), _MAX_WORKERS)):
            worker = _start_worker()
            feeder = threading.Thread(target=_feed, args=(worker, pending, finished), daemon=True)
            feeder.start()
            cleanup.callback(feeder.join)
            cleanup.callback(worker.kill)
        for done in range(len(missing) + 1):
            if done:
                finished.get()
            if progress:
                progress(done, len(missing))
    return len(missing)


def _start_worker() -> subprocess.Popen[str]:
    program = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _serve; _serve()"
    return subprocess.Popen(
        [sys.executable, "-c", program, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )


def _feed(
    worker: subprocess.Popen[str], pending: queue.SimpleQueue[str], finished: queue.SimpleQueue[str]
) -> None:
    """Hand one worker a name at a time. If it dies, its share passes by uncompiled."""
    assert worker.stdin and worker.stdout
    with contextlib.suppress(queue.Empty, OSError), worker:
        while True:
            name = pending.get_nowait()
            with contextlib.suppress(OSError):
                print(name, file=worker.stdin, flush=True)
                worker.stdout.readline()
            finished.put(name)


def _serve() -> None:
    for name in sys.stdin:
        with contextlib.suppress(Exception), contextlib.redirect_stdout(sys.stderr):
            pkgutil.resolve_name(name.strip()).load()
        print(flush=True)
