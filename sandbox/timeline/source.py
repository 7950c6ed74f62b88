"""What the window needs from a live run or a recording. No view knows which it has."""

import bisect
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Set
from concurrent.futures import Future

from sandbox.documents.cast import Cast, PlacedVehicle
from sandbox.documents.scene_file import SceneDocument
from sandbox.timeline.frame import Frame, Moment
from sandbox.timeline.keyboard_driver import NO_LEVELS, Action, Levels
from sandbox.timeline.profile import KEPT, StepProfile
from sim import Edit

SPEEDS = (0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)


class Source(ABC):
    """Frames by step, and a place among them that plays, pauses and seeks."""

    def __init__(self, document: SceneDocument, cast: Cast) -> None:
        self.document, self.cast = document, cast
        self.player = cast.vehicles[0] if cast.vehicles else None  # Followed, and driven if live.
        self.paused = False
        self.speed = 1.0  # Simulated seconds in each real one.
        self.profiling = False
        self.tree_level: int | None = None  # Of the broad phase, for new frames to have.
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

    def choose_player(self, vehicle: PlacedVehicle) -> None:
        """Make another vehicle the user's."""
        self.player = vehicle

    @property
    def driven(self) -> bool:
        """Whether the user has taken the controls of that vehicle."""
        return False

    @property
    def manual(self) -> bool:
        """Whether the user picks its gears."""
        return False

    # A recording ignores all of these.

    def start(self) -> None:
        """Begin to work in real time."""

    def submit(self, edit: Edit) -> Future[int | None] | None:
        """Make an edit before the next step, and return its outcome if it was taken."""

    def hold(self, actions: Set[Action], levels: Levels = NO_LEVELS) -> None:
        """Say which driving keys are down, and how far the analogue controls are moved."""

    def toggle_manual(self) -> None:
        """Take the gears from the autobox, or give them back."""

    def set_upright(self) -> None:
        """Set the user's vehicle on its wheels where it is."""

    def reset(self, everything: bool) -> None:
        """Put the user's vehicle, or everything, back at the start."""

    def close(self) -> None:
        """Stop working, and finish any file."""
