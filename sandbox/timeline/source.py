"""What the window needs from a live run or a recording. No view knows which it has."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Set
from concurrent.futures import Future

from sandbox.documents.cast import Cast, PlacedVehicle
from sandbox.documents.scene_file import SceneDocument
from sandbox.timeline.frame import Frame, Moment
from sandbox.timeline.keyboard_driver import NO_LEVELS, Action, Levels
from sim import Edit


class Source(ABC):
    """Frames by step, and a place among them that plays, pauses and seeks."""

    def __init__(self, document: SceneDocument, cast: Cast) -> None:
        self.document, self.cast = document, cast
        self.player = cast.vehicles[0] if cast.vehicles else None  # Followed, and driven if live.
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
