"""Keeps unsaved changes safe from a crash, and offers those that a crash has left."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from sandbox.errors import InputError
from sandbox.ui.files import Files

if TYPE_CHECKING:  # Locks are imported only once there is something to keep.
    from sandbox.documents.recovery import Keepsake, Unsaved

KEEPING_SECONDS = 1.0


class Safekeeper:
    """With no folder, it does nothing."""

    def __init__(self, files: Files, folder: Path | None) -> None:
        self._files, self._folder, self._waited = files, folder, 0.0
        self._keepsake: Keepsake | None = None
        self._kept: tuple[object, object] = None, None
        self._offered: Keepsake | None = None
        self._may_offer = True

    def advance(self, elapsed: float) -> None:
        """Bring the kept changes up to date now and then."""
        self._waited += elapsed
        if self._offered and not self._files.blocked:  # It was put off, or could not be opened.
            self._offered.let_go()
            self._offered = None
        if self._may_offer and not self._files.blocked:
            self._may_offer = False
            self._offer()
        if self._waited >= KEEPING_SECONDS:
            self._waited = 0.0
            self._keep()

    def close(self) -> None:
        """Leave unsaved changes for the next window, unless the user has given them up."""
        if self._files.quitting:
            self._forget()
        else:
            self._keep()
        for keepsake in filter(None, (self._keepsake, self._offered)):
            keepsake.let_go()

    def _keep(self) -> None:
        files = self._files
        if not files.unsaved:
            self._forget()
        elif self._folder and self._kept != (files.project, files.scene):
            from sandbox.documents.recovery import new_keepsake

            self._kept = files.project, files.scene
            try:
                self._keepsake = self._keepsake or new_keepsake(self._folder)
                self._keepsake.write(files.project, files.scene)
            except InputError as error:
                files.source.notices.append(f"Unsaved changes are not safe from a crash. {error}")

    def _forget(self) -> None:
        if self._keepsake:
            self._keepsake.discard()
        self._keepsake, self._kept = None, (None, None)

    def _offer(self) -> None:
        if not (self._folder and any(self._folder.glob("*.json"))):
            return
        from sandbox.documents.recovery import orphan_in

        if not (orphan := orphan_in(self._folder)):
            return
        self._offered, prompts = orphan, self._files.prompts

        def discard() -> None:
            orphan.discard()
            self._offered, self._may_offer = None, True

        try:
            unsaved = orphan.read()
        except InputError as error:
            prompts.ask("Recovery failed", str(error), {"Discard": discard, "Later": None})
            return
        when = time.strftime("%d %B at %H:%M", time.localtime(unsaved.time))
        prompts.ask(
            "Recover unsaved changes",
            f"A window ended with unsaved changes to {unsaved.scene.name}, made on {when}.",
            {"Recover": lambda: self._recover(orphan, unsaved), "Discard": discard, "Later": None},
        )

    def _recover(self, orphan: "Keepsake", unsaved: "Unsaved") -> None:
        from sandbox.timeline.openers import Opened, live_source

        def load() -> Opened:
            return Opened(live_source(unsaved.scene, orphan.path), unsaved.project)

        def arrive(opened: Opened) -> None:
            self._forget()
            self._keepsake, self._offered, self._files.arrived = orphan, None, opened
            self._waited = 0.0  # Until it is on show, there is nothing unsaved to keep it for.

        self._files.after_asking(lambda: self._files.work("Recovering", load, arrive))
