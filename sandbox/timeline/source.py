"""What the window needs from a live run or a recording. No view knows which it has."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Set
from concurrent.futures import Future

from sandbox.documents.cast import Cast
from sandbox.documents.scene_file import SceneDocument
from sandbox.timeline.frame import Frame, Moment
from sandbox.timeline.keyboard_driver import Action
from sim import Edit


class Source(ABC):
    """Frames by step, and a place among them that plays, pauses and seeks."""

    def __init__(self, document: SceneDocument, cast: Cast) -> None:
        self.document, self.cast = document, cast
        self.paused = False
        self.notices: deque[str] = deque()  # For the window to show, and take away.

    @property
    @abstractmethod
    def steps(self) -> range:
        """The steps whose frames can be had."""

    @abstractmethod
    def frame(self, step: int) -> Frame:
        """Return the frame of a step, or the nearest that can be had."""

    @abstractmethod
    def moment(self, elapsed: float) -> Moment:
        """Return what to draw now, ``elapsed`` seconds after the last picture."""

    @abstractmethod
    def seek(self, step: int) -> None:
        """Pause, and show a step."""

    @abstractmethod
    def toggle_pause(self) -> None:
        """Pause, or go on."""

    @property
    def editable(self) -> bool:
        """Whether the frame on show can be edited."""
        return False

    @property
    def status(self) -> str:
        """A few words on what is happening, for the corner of the view."""
        return "Paused" if self.paused else ""

    # A recording ignores all of these.

    def start(self) -> None:
        """Begin to work in real time."""

    def submit(self, edit: Edit) -> Future[int | None] | None:
        """Make an edit before the next step, and return its outcome if it was taken."""

    def hold(self, actions: Set[Action]) -> None:
        """Say which driving keys are down."""

    def reset(self, everything: bool) -> None:
        """Put the user's vehicle, or everything, back at the start."""

    def close(self) -> None:
        """Stop working, and finish any file."""
