"""``Pacer``: the thread that has a run's steps taken when they are due."""

import threading
import time
from collections.abc import Callable

MOST_LAG = 0.1  # s; a run that falls further behind slows down instead of catching up.
_POLL = 0.02  # s; how long an edit may wait while paused, or in slow motion.


class Pacer:
    """Calls ``tick`` with the time at which a step was due, or with None between steps."""

    def __init__(
        self,
        tick: Callable[[float | None], None],
        period: Callable[[], float],
        is_running: Callable[[], bool],
    ) -> None:
        self._tick, self._period, self._is_running = tick, period, is_running
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, name="jounce-run", daemon=True)

    def start(self) -> None:
        """Begin."""
        self._thread.start()

    def close(self) -> None:
        """Return once the last tick has ended."""
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join()

    def _work(self) -> None:
        period, wait = self._period(), 0.0
        last = time.perf_counter() - period  # When the last step was due.
        while not self._closing.wait(wait):
            now, before, period = time.perf_counter(), period, self._period()
            if period != before:  # The same share of the step has passed, so nothing jumps.
                last = now - (now - last) * period / before
            due = max(last + period, now - MOST_LAG)
            if not self._is_running():
                due, last = now, now - period + _POLL
            elif due <= now:
                last = due
            self._tick(due if due <= now else None)
            wait = max(0.0, min(last + period - time.perf_counter(), _POLL))
