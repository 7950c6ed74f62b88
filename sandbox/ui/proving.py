"""``Proving``: the window's measurements. They outlast a scene, so that tunes can be compared."""

from concurrent.futures import Future
from weakref import WeakKeyDictionary

from msgspec.structs import replace

import sim
from sandbox.analysis.proving.catalogue import MANOEUVRES
from sandbox.analysis.proving.measuring import run_manoeuvre
from sandbox.analysis.proving.outcome import Outcome
from sandbox.analysis.proving.sheet import Sheet, distinct
from sandbox.documents.project import Project
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.seats import seated
from sandbox.timeline.in_force import player_seat
from sandbox.timeline.live import Live
from sandbox.timeline.openers import Opened, live_source
from sandbox.timeline.source import Source
from sandbox.ui.background import in_background
from sandbox.ui.files import Files, message_of

MOST_SHEETS = 4


class Proving:
    """One manoeuvre at a time runs on another thread."""

    def __init__(self) -> None:
        self.sheets: list[Sheet] = []
        self.waiting: list[str] = []  # The manoeuvres that the last sheet lacks.
        self.chosen = next(iter(MANOEUVRES))  # The one whose plots are on show.
        self._running: Future[Outcome] | None = None
        self._watched: Source | None = None
        self._left: tuple[SceneDocument, Project] | None = None  # What watching replaced.

    def measure(self, files: Files) -> None:
        """Begin a sheet for the user's vehicle as it is now tuned, at the scene's step."""
        scene = files.scene
        vehicle = seated(scene)[player_seat(files.source)]
        kept = self.sheets[1 - MOST_SHEETS :]
        name = distinct([*(it.name for it in kept), vehicle.name])[-1]
        game = replace(vehicle.game, rate=scene.rate, solver=scene.settings.solver)
        self.sheets = [*kept, Sheet(name, replace(vehicle, game=game), {})]
        self.waiting, self._running = list(MANOEUVRES), None

    def stop(self) -> None:
        """Run no more manoeuvres."""
        self.waiting, self._running = [], None

    def advance(self, files: Files) -> None:
        """Take the outcome that has come, and start on the next."""
        if self._running and self._running.done():
            if error := self._running.exception():
                files.prompts.tell("Measuring failed", message_of(error))
                self.stop()
                return
            self.sheets[-1].outcomes[self.waiting.pop(0)] = self._running.result()
            self._running = None
        if self.waiting and not self._running:
            sheet, name = self.sheets[-1], self.waiting[0]

            def run() -> Outcome:
                sim.precompile()
                return run_manoeuvre(sheet.vehicle, name)

            self._running = in_background(run)

    def is_watching(self, files: Files) -> bool:
        """Tell whether the window shows one of these manoeuvres."""
        return files.source is self._watched

    def can_go_back(self, files: Files) -> bool:
        """Tell whether watching has replaced a scene that can be started again."""
        return self.is_watching(files) and self._left is not None

    def watch(self, files: Files, outcome: Outcome) -> None:
        """Play a manoeuvre in place of the scene."""

        def arrive(source: Source) -> None:
            if not self.is_watching(files):
                restarts = isinstance(files.source, Live) and not files.project.lent
                self._left = (files.scene, files.project) if restarts else None
            self._watched, files.arrived = source, Opened(source)

        files.after_asking(lambda: files.work("Recording it", outcome.trial.replay, arrive))

    def go_back(self, files: Files) -> None:
        """Start that scene again, with the tuning that it had."""
        assert self._left
        scene, project = self._left
        files.work(
            f"Opening {scene.name}",
            lambda: Opened(live_source(scene, scene.name), project),
            lambda opened: setattr(files, "arrived", opened),
        )


_BY_WINDOW = WeakKeyDictionary[Files, Proving]()


def proving_of(files: Files) -> Proving:
    """Return a window's measurements."""
    return _BY_WINDOW.setdefault(files, Proving())
