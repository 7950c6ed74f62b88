"""What the window needs from a live run or a recording. No view knows which it has."""

import bisect
import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Set
from concurrent.futures import Future

from sandbox.documents.cast import Cast, PlacedVehicle
from sandbox.documents.scene_file import SceneDocument
from sandbox.timeline.frame import Frame, Moment
from sandbox.timeline.keyboard_driver import NO_LEVELS, Action, Levels
from sandbox.timeline.past.edit_log import Entry
from sandbox.timeline.past.errands import Errands, Job
from sandbox.timeline.past.history import History
from sandbox.timeline.profile import KEPT, StepProfile
from sim import Edit

SPEEDS = (0.02, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
_LOOK_AHEAD = 15  # Steps, so that the past is ready by the time that it plays.


class Source(ABC):
    """Frames by step, and a playhead among them that plays, pauses, seeks and loops."""

    def __init__(self, document: SceneDocument, cast: Cast) -> None:
        self.document, self.cast = document, cast
        self.player = cast.vehicles[0] if cast.vehicles else None  # Followed, and driven if live.
        self.walker = next(iter(cast.members_of("characters")), None)
        self.view_yaw = 0.0  # The way that the user looks, which is ahead for one on foot.
        self.paused = self.looping = False
        self.speed = 1.0  # Simulated seconds in each real one.
        self.marked: range | None = None  # The steps to loop, to save, or to ask what if about.
        self.held_back = False  # Whether even the last step counts as the past.
        self.epoch = 0  # It rises whenever a step comes to stand for another frame.
        self.successor: Source | None = None  # For the window to go over to.
        self.profiling = False
        self.tree_level: int | None = None  # Of the broad phase, for new frames to have.
        self.profiles: deque[StepProfile] = deque(maxlen=KEPT)  # Of steps with no gap between.
        self.notices: deque[str] = deque()  # For the window to show, and take away.
        self.errands = Errands(self.notices.append)
        self._playhead: float | None = 0.0  # In steps. A live run's present is None.
        self._shown: Moment | None = None

    # Frames

    @property
    @abstractmethod
    def steps(self) -> range:
        """The steps whose frames can be had."""

    @abstractmethod
    def frame(self, step: int) -> Frame:
        """Return the frame of a step, or the nearest that can be had, however long that takes."""

    def ready(self, step: int) -> Frame | None:
        """Return a frame if that takes no time. One that is asked for in vain comes later."""
        return self.frame(step) if step in self.steps else None

    def recall(self, step: int) -> Job[Frame]:
        """Return the frame of one of the steps, as an errand does."""
        yield
        return self.frame(step)

    @property
    @abstractmethod
    def bookmarks(self) -> dict[int, str]:
        """The names that the user has given to steps."""

    def bookmark(self, step: int, name: str) -> None:
        """Name a step, or with an empty name take its bookmark away."""
        if name:
            self.bookmarks[step] = name
        else:
            self.bookmarks.pop(step, None)

    def nearest(self, step: int) -> int:
        """Return the nearest step that can be had."""
        steps = self.steps
        return max(steps[0], min(step, steps[-1]))

    @property
    def stretch(self) -> range | None:
        """What can be had of the marked steps, if that is more than one."""
        if not self.marked:
            return None
        steps = range(self.nearest(self.marked[0]), self.nearest(self.marked[-1]) + 1)
        return steps if len(steps) > 1 else None

    # The playhead

    @property
    def cursor(self) -> int:
        """The step on show, or the one that will be once it is ready."""
        playhead = self._playhead
        return self.steps[-1] if playhead is None else self.nearest(math.ceil(playhead))

    def moment(self, elapsed: float) -> Moment:
        """Return what to draw now, ``elapsed`` seconds after the last picture."""
        steps, playhead = self.steps, self._playhead
        playhead = max(steps[0], min(steps[-1] if playhead is None else playhead, steps[-1]))
        if not self.paused:
            playhead = self._played_on(playhead, elapsed * self.speed * self.document.rate)
        step = math.ceil(playhead)
        before, frame = self.ready(max(step - 1, steps[0])), self.ready(step)
        if self.errands.started and not self.paused:
            self.ready(step + _LOOK_AHEAD)
        if not (before and frame) and self._shown:
            return self._shown
        before, frame = before or self.frame(step - 1), frame or self.frame(step)
        self._shown = Moment(before, frame, 1.0 - (step - playhead))
        if not self.paused:
            self._playhead = playhead
            if playhead == steps[-1] and not self.looping:
                self.seek(step)
        return self._shown

    def _played_on(self, playhead: float, passed: float) -> float:
        steps = (self.looping and self.stretch) or self.steps
        if self.looping and not steps[0] <= playhead + passed <= steps[-1]:
            return steps[0]
        return min(playhead + passed, steps[-1])

    def seek(self, step: int) -> None:
        """Pause, and show a step."""
        self.paused, self._playhead = True, self.nearest(step)

    def toggle_pause(self) -> None:
        """Pause, or play. From the end, it plays the stretch or everything again."""
        if not self.paused:
            self.seek(self.cursor)
            return
        at_end = self.cursor == self.steps[-1]
        self._playhead = (self.stretch or self.steps)[0] if at_end else self.cursor
        self.paused = False

    def toggle_loop(self) -> None:
        """Begin to play the stretch, or everything, over and over; or stop at the end again."""
        self.looping = not self.looping
        if self.looping:
            self._playhead, self.paused = (self.stretch or self.steps)[0], False

    def step_on(self, step: int) -> None:
        """Pause, and show the step after the one on show."""
        self.seek(step + 1)

    def change_speed(self, notches: int) -> None:
        """Go up or down among the ``SPEEDS``, or with 0 back to real time."""
        place = bisect.bisect_left(SPEEDS, self.speed) + notches
        self.speed = SPEEDS[max(0, min(place, len(SPEEDS) - 1))] if notches else 1.0

    @property
    def editable(self) -> bool:
        """Whether the frame on show is the present of a live run."""
        return self._playhead is None

    @property
    def status(self) -> str:
        """A few words on what is happening, for the corner of the view."""
        return "Paused" if self.paused else ""

    # Other futures

    @abstractmethod
    def fork(self, step: int, aside: bool = False) -> Job[History]:
        """Return a history that ends in the state of a step's frame."""

    @abstractmethod
    def entries(self, after: int, until: int) -> Iterator[Entry]:
        """Yield the edits made between the frames of two steps, once the first has been forked."""

    @abstractmethod
    def go_on_with(self, history: History, driving: bool = False) -> Job[None]:
        """Make a history's last step the present. If ``driving``, the user has the controls."""

    @property
    def branches(self) -> list[History]:
        """The futures that have been left."""
        return []

    # Driving

    def choose_player(self, vehicle: PlacedVehicle) -> None:
        """Make another vehicle the user's."""
        self.player = vehicle

    @property
    def can_switch(self) -> bool:
        """Whether the user may do that, or leave the vehicle."""
        return True

    @property
    def driven(self) -> bool:
        """Whether the user has taken the controls of that vehicle."""
        return False

    @property
    def manual(self) -> bool:
        """Whether the user picks its gears."""
        return False

    def start(self) -> None:
        """Begin to work in real time, and in the background."""
        self.errands.start()

    def close(self) -> None:
        """Stop working, and finish any file."""
        self.errands.close()

    # A recording ignores all of these.

    def submit(self, edit: Edit) -> Future[int | None] | None:
        """Make an edit before the next step, and return its outcome if it was taken."""

    def hold(self, actions: Set[Action], levels: Levels = NO_LEVELS) -> None:
        """Say which driving keys are down, and how far the analogue controls are moved."""

    def toggle_manual(self) -> None:
        """Take the gears from the autobox, or give them back."""

    def set_upright(self) -> None:
        """Set the user's vehicle on its wheels where it is."""

    def leave_vehicle(self) -> None:
        """Put the user's character on the ground beside the user's vehicle."""

    def reset(self, everything: bool) -> None:
        """Put the user's vehicle, or everything, back at the start."""
