"""``Files``: what the window has open, and the way to something else. It outlasts each desk."""

import traceback
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from msgspec.structs import replace

from sandbox.documents.files import is_bundled
from sandbox.documents.preferences import Preferences
from sandbox.documents.project import Project, names_of
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.seats import seated
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.errors import InputError
from sandbox.timeline.in_force import InForce, latest_frame, player_seat
from sandbox.timeline.source import Source
from sandbox.ui.asides import Asides
from sandbox.ui.background import in_background
from sandbox.ui.prompts import Prompts, Then
from sim.parameters.declare import Params

if TYPE_CHECKING:  # The first picture does not wait for what opens and writes files.
    from sandbox.timeline.openers import Draft, Opened, Opener, Part, Present
    from sandbox.ui.saver import Saver

MOST_RECENT = 12

Result = TypeVar("Result")


class Places(Params, frozen=True):
    """Where the user has been."""

    recent: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()  # Those that are kept in the chooser's list.


class Wait(NamedTuple):
    """Work on another thread that the user is waiting for."""

    title: str
    outcome: Future[Any]
    then: Callable[[Any], object]
    stages: Sequence[tuple[str, float]] = ()  # What it has said it is doing, and the share done.


class Files:
    """Nothing replaces the source without asking about unsaved changes."""

    def __init__(self, source: Source, project: Project | None, preferences: Preferences) -> None:
        self.prompts, self._preferences = Prompts(), preferences
        self.asides = Asides(self.prompts)
        self.last_folder: Path | None = None  # In which a file was last chosen.
        self.job: Wait | None = None
        self.arrived: Opened | None = None  # For the application to take, between two pictures.
        self.offered: Part | Draft | None = None  # Likewise, to ask the user about.
        self.quitting = False
        self.take(source, project)

    def take(self, source: Source, project: Project | None) -> None:
        """Begin on another source."""
        self.source, self.problem = source, ""  # Why a file on disk is not the one in use.
        self._in_force = InForce(source)
        self._scene: tuple[object, SceneDocument] | None = None
        self._compared: tuple[object, object, bool] = None, None, False
        self.project = project or Project(self.scene, self.scene)

    @property
    def scene(self) -> SceneDocument:
        """The scene with its edits, as it would be saved."""
        tuning = latest_frame(self.source).tuning
        if not self._scene or self._scene[0] is not tuning:
            self._scene = tuning, self._in_force.scene(tuning)
        return self._scene[1]

    @property
    def unsaved(self) -> bool:
        """Whether something has been changed in the window, and is in no file."""
        if self.project.lent:
            return False
        scene, clean = self.scene, self.project.clean
        if self._compared[0] is not scene or self._compared[1] is not clean:
            self._compared = scene, clean, scene != clean
        return self._compared[2]

    @property
    def title(self) -> str:
        """The scene's name, with a mark while it has unsaved changes."""
        return self.source.document.name + " *" * self.unsaved

    @property
    def blocked(self) -> bool:
        """Whether the user is being asked something, or is waiting for a file."""
        return bool(self.job or self.arrived or self.prompts.waiting)

    @property
    def present(self) -> "Present":
        """What an opener starts from."""
        from sandbox.timeline.openers import Present

        return Present(self.source, self.project, self.scene)

    @property
    def saver(self) -> "Saver":
        """The ways to save."""
        from sandbox.ui.saver import Saver

        return Saver(self)

    @property
    def places(self) -> Places:
        """The recent files, and the user's folders."""
        return self._preferences.get("places", Places)

    @places.setter
    def places(self, places: Places) -> None:
        self._preferences.set("places", places)

    def remember(self, path: Path) -> None:
        """Put a file first among the recent ones."""
        if not is_bundled(path):
            recent = dict.fromkeys((str(path.resolve()), *self.places.recent))
            self.places = replace(self.places, recent=tuple(recent)[:MOST_RECENT])

    def browse(self) -> None:
        """Have the user choose something to open."""
        from sandbox.timeline.openers import all_suffixes

        self.prompts.path_to_open("Open", all_suffixes(), lambda path: self.open([path]))

    def open(self, paths: Sequence[Path]) -> None:
        """Open a file of any known kind, or several that belong together."""
        from sandbox.timeline.openers import opener_for

        title, chosen = _opening(paths), partial(self.open_with, paths)

        def recognised(opener: "Opener") -> None:
            if not (opener.or_else and self.source.player):
                chosen(opener)
                return
            ways = {f"A {it.kind}": partial(chosen, it) for it in (opener, opener.or_else)}
            self.prompts.ask(title, "What is it?", {**ways, "Cancel": None})

        self.work(title, lambda: opener_for(paths), recognised)

    def open_with(self, paths: Sequence[Path], opener: "Opener") -> None:
        """Open files whose kind is known."""
        from sandbox.timeline.openers import Opened

        def arrive(opened: "Opened | Part | Draft") -> None:
            if isinstance(opened, Opened):
                self.arrived = opened
                self.remember(paths[0])
            else:
                self.offered = opened

        def load() -> None:
            stages = deque[tuple[str, float]](maxlen=1)
            present = self.present._replace(progress=lambda *it: stages.append(it))
            self.work(_opening(paths), lambda: opener.load(paths, present), arrive, stages)

        if opener.loses == "scene":
            self.after_asking(load)
        elif opener.loses == "vehicle":
            self._after_asking_of_vehicle(load)
        else:
            load()

    def drive(self, vehicle: VehicleDocument) -> None:
        """Put a vehicle that has no file in the place of the user's."""
        from sandbox.timeline.openers import with_player_replaced

        def start() -> None:
            present = self.present
            self._load("Making the car", lambda: with_player_replaced(present, vehicle, None))

        self._after_asking_of_vehicle(start)

    def switch(self, title: str, load: Callable[[], Source]) -> None:
        """Show another source, which is made off the window's thread. This one is closed."""
        from sandbox.timeline.openers import Opened

        self.after_asking(lambda: self._load(title, lambda: Opened(load())))

    def bring_in(self, title: str, make: Callable[[], VehicleDocument]) -> None:
        """Replace the user's vehicle by one that has no file."""
        from sandbox.timeline.openers import with_player_replaced

        def start() -> None:
            present = self.present
            self._load(title, lambda: with_player_replaced(present, make(), None))

        self._after_asking_of_vehicle(start)

    def go_on_in(self, title: str, scene: SceneDocument, then: Callable[[Source], None]) -> None:
        """Run a changed scene, with the user's vehicle as it now moves. The change is unsaved."""
        from sandbox.timeline.openers import successor

        def load(present: "Present") -> "Opened":
            opened = successor(present, present.project, scene, moving=True)
            then(opened.source)
            return opened

        self._load(title, partial(load, self.present))

    def _load(self, title: str, load: Callable[[], "Opened"]) -> None:
        self.work(title, load, lambda opened: setattr(self, "arrived", opened))

    def revert(self) -> None:
        """Start again from what the files hold."""
        from sandbox.documents.project import read_again
        from sandbox.timeline.openers import successor

        def load(present: "Present") -> "Opened":
            project = read_again(present.project)
            return successor(present, project, project.clean, moving=False)

        def start() -> None:
            present = self.present
            self._load("Reading the files again", lambda: load(present))

        self.after_asking(start)

    def quit(self) -> None:
        """Close the window, unless the user thinks better of it."""
        self.cancel_job()
        self.prompts.request = None
        self.prompts.questions.clear()
        self.after_asking(lambda: setattr(self, "quitting", True))

    def after_asking(self, then: Then) -> None:
        """Do something that loses unsaved changes, once they are saved or given up."""

        def ask_of_the_present() -> None:
            if self.unsaved:
                self._ask(self.scene.name, lambda: self.saver.save(then), then)
            else:
                then()

        self.asides.before_losing(
            self._in_force.scene, self.scene, self.project.clean, ask_of_the_present
        )

    def _after_asking_of_vehicle(self, then: Then) -> None:
        if self.source.player and self.unsaved:
            seat = player_seat(self.source)
            vehicle = seated(self.scene)[seat]
            if [vehicle] != seated(self.project.clean)[seat : seat + 1]:
                self._ask(vehicle.name, lambda: self.saver.save_vehicle(then), then)
                return
        then()

    def _ask(self, name: str, save: Then, discard: Then) -> None:
        answers = {"Save": save, "Discard": discard, "Cancel": None}
        self.prompts.ask("Unsaved changes", f"{name} has changes that are not saved.", answers)

    def work(
        self,
        title: str,
        work: Callable[[], Result],
        then: Callable[[Result], object],
        stages: Sequence[tuple[str, float]] = (),
    ) -> None:
        """Have the user wait for another thread, while the scene goes on. They can cancel."""
        self.cancel_job()
        self.job = Wait(title, in_background(work), then, stages)

    def cancel_job(self) -> None:
        """Stop waiting. A source that is never started holds nothing but memory."""
        self.job = None

    def advance(self) -> None:
        """Go on from work that has ended."""
        self.asides.advance()
        if not (self.job and self.job.outcome.done()):
            return
        job, self.job = self.job, None
        if error := job.outcome.exception():
            self.prompts.tell(f"{job.title} failed", message_of(error))
        else:
            self.prompts.attempt(lambda: job.then(job.outcome.result()))


def _opening(paths: Sequence[Path]) -> str:
    return f"Opening {names_of(paths[:4])}"


def message_of(error: BaseException) -> str:
    """Word a failure for the user. One that is no fault of a file is also printed in full."""
    if isinstance(error, InputError):
        return str(error)
    traceback.print_exception(error)
    return f"{type(error).__name__}: {error}"
