"""The recording that a live run writes as it goes, if it was asked to."""

from collections import deque
from collections.abc import Callable
from pathlib import Path

from sandbox.documents.files import unused
from sandbox.errors import InputError
from sandbox.timeline.frame import Frame
from sandbox.timeline.past.history import History
from sandbox.timeline.recorder import Recorder
from sandbox.timeline.run import Run


class LiveFile:
    """A file's time never runs backwards, so when the run's does, it goes on in another file."""

    def __init__(self, recorder: Recorder | None, tell: Callable[[str], None]) -> None:
        self._recorder, self._tell = recorder, tell
        self._first = recorder.path if recorder else None
        self._bookmarks: deque[tuple[int, str]] = deque()

    def is_at(self, path: Path) -> bool:
        """Tell whether a file is the one that is being written."""
        recorder = self._recorder
        return recorder is not None and recorder.path.resolve() == path.resolve()

    def bookmark(self, step: int, name: str) -> None:
        """Have a bookmark written. Any thread may ask."""
        self._bookmarks.append((step, name))

    def write_bookmarks(self) -> None:
        """Write those that wait."""
        while self._bookmarks:
            bookmark = self._bookmarks.popleft()
            if self._recorder:
                self._recorder.add_bookmark(*bookmark)

    def add_frame(self, frame: Frame) -> None:
        """Write a frame. If that fails, say so, and let the run go on."""
        try:
            if self._recorder:
                self._recorder.add_frame(frame)
        except InputError as error:
            self._tell(f"Recording stopped. {error}")

    def part(self, run: Run, history: History) -> None:
        """End the file, and begin another with a run that stands where a history ends."""
        if not (self._recorder and self._first):
            return
        try:
            self.close()
            path = unused(self._first)
            earlier = ((it.step, it.edit) for it in history.entries(None, history.steps[-1]))
            self._recorder = Recorder(path, run, earlier=earlier)
            self._tell(f"The recording goes on in {path.name}")
        except InputError as error:
            self._tell(f"Recording stopped. {error}")

    def close(self) -> None:
        """Finish the file."""
        self.write_bookmarks()
        recorder, self._recorder = self._recorder, None
        if recorder:
            recorder.close()
