"""Work in the background, of which only the latest request of each kind matters."""

import threading
import traceback
from collections.abc import Callable, Generator, Hashable
from enum import IntEnum
from typing import TypeAlias, TypeVar

from sandbox.errors import InputError

Result = TypeVar("Result")
Job: TypeAlias = Generator[None, None, Result]  # It yields wherever it may be dropped or put off.


class Urgency(IntEnum):
    """The lowest goes first."""

    ON_SHOW = 0
    PREVIEW = 1
    DETAIL = 2
    OWED = 3  # Closing waits for it.
    IDLE = 4


def finish(job: Job[Result]) -> Result:
    """Do a whole job on this thread."""
    while True:
        try:
            next(job)
        except StopIteration as end:
            result: Result = end.value
            return result


class Errands:
    """One thread, which always goes on with the most urgent job.

    Until it is started, a job is done at once by whoever asks, so a picture is never half ready.
    """

    def __init__(self, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._jobs: dict[Hashable, tuple[Urgency, Job[None]]] = {}
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="jounce-errands", daemon=True)
        self.started = self._closing = False

    def start(self) -> None:
        """Work in the background from now on."""
        self.started = True
        self._thread.start()

    def want(self, key: Hashable, urgency: Urgency, job: Job[None]) -> None:
        """Have a job done, in place of any unfinished one with that key."""
        if not self.started:
            try:
                finish(job)
            except InputError as error:
                self._tell(str(error))
            return
        with self._changed:
            self._jobs[key] = urgency, job
            self._changed.notify()

    def drop(self, key: Hashable) -> None:
        """Give up a job, if it is unfinished."""
        with self._changed:
            self._jobs.pop(key, None)

    def has(self, key: Hashable) -> bool:
        """Tell whether a job is unfinished."""
        return key in self._jobs

    def close(self) -> None:
        """Finish what is owed, and drop the rest."""
        with self._changed:
            self._closing = True
            self._jobs = {key: it for key, it in self._jobs.items() if it[0] == Urgency.OWED}
            self._changed.notify()
        if self._thread.is_alive():
            self._thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs or self._closing)
                if not self._jobs:
                    return
                key, taken = min(self._jobs.items(), key=lambda item: item[1][0])
            if not self._goes_on(taken[1]):
                with self._changed:
                    if self._jobs.get(key) is taken:
                        del self._jobs[key]

    def _goes_on(self, job: Job[None]) -> bool:
        try:
            next(job)
        except StopIteration:
            return False
        except InputError as error:
            self._tell(str(error))
            return False
        except Exception as error:  # A user's kernel may raise anything.
            traceback.print_exc()
            self._tell(f"Work in the background failed, with {type(error).__name__}: {error}")
            return False
        return True
