"""What the window needs from a live run or a recording. No view knows which it has."""

import bisect
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Set

from sandbox.documents.cast import Cast
from sandbox.documents.scene_file import SceneDocument
from sandbox.timeline.frame import Frame, Moment
from sandbox.timeline.keyboard_driver import Action
from sandbox.timeline.profile import KEPT, StepProfile
from sim import Edit

SPEEDS = (0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)


class Source(ABC):
    """Frames by step, and a place among them that plays, pauses and seeks."""

    def __init__(self, document: SceneDocument, cast: Cast) -> None:
        self.document, self.cast = document, cast
        self.paused = False
        self.speed = 1.0  # Simulated seconds in each real one.
        self.profiling = False
        self.profiles: deque[StepProfile] = deque(maxlen=KEPT)  # Of steps with no gap between.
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

    def step_on(self, step: int) -> None:
        """Pause, and show the step after the one on show."""
        self.seek(step + 1)

    def change_speed(self, notches: int) -> None:
        """Go up or down among the ``SPEEDS``, or with 0 back to real time."""
        place = bisect.bisect_left(SPEEDS, self.speed) + notches
        self.speed = SPEEDS[max(0, min(place, len(SPEEDS) - 1))] if notches else 1.0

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

    def submit(self, edit: Edit) -> None:
        """Make an edit before the next step."""

    def hold(self, actions: Set[Action]) -> None:
        """Say which driving keys are down."""

    def reset(self, everything: bool) -> None:
        """Put the user's vehicle, or everything, back at the start."""

    def close(self) -> None:
        """Stop working, and finish any file."""
