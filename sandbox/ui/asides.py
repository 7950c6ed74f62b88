"""Numbers that only a variant or a branch has, which saving and closing must not pass over."""

from collections.abc import Callable

from sandbox.documents.scene_file import SceneDocument
from sandbox.timeline.amendment import Amendment
from sandbox.timeline.frame import Tuning
from sandbox.timeline.what_if.board import WhatIf
from sandbox.ui.prompts import Prompts, Then


class Asides:
    """It outlasts a desk, as adopting a variant of a recording leads to another source."""

    def __init__(self, prompts: Prompts) -> None:
        self.what_if: WhatIf | None = None  # That of the source on show.
        self._prompts = prompts
        self._awaited: tuple[WhatIf, int, Then] | None = None  # With the epoch that is to end.

    def before_writing(self, write: Then) -> None:
        """Offer to adopt a variant whose numbers are on show, as a file gets the run's."""
        what_if = self.what_if
        if not (what_if and (variant := what_if.chosen) and variant.changes):
            write()
            return

        def adopt() -> None:
            if what_if.can_adopt(variant):
                self._awaited = what_if, what_if.source.epoch, write
                what_if.adopt(variant)
            else:
                self._prompts.tell(
                    "Not saved", f"{variant.name} has not been simulated to its end."
                )

        self._prompts.ask(
            f"Adopt {variant.name} first?",
            "The panels show its numbers, but a file gets those of the run.",
            {"Adopt it": adopt, "Write the run's": write, "Cancel": None},
        )

    def advance(self) -> None:
        """Go on with what was waiting for an adoption."""
        if self._awaited:
            what_if, epoch, then = self._awaited
            if what_if is not self.what_if or what_if.source.epoch != epoch:
                self._awaited = None
                self._prompts.attempt(then)

    def before_losing(
        self,
        scene_of: Callable[[Tuning], SceneDocument],
        present: SceneDocument,
        saved: SceneDocument,
        then: Then,
    ) -> None:
        """Ask about a variant that differs, and a branch with a change that the run lacks."""

        def changed_in(scene: SceneDocument) -> set[str]:
            return set(Amendment.between(0, saved, scene).values)

        names = []
        if what_if := self.what_if:
            names += [
                it.name
                for it in what_if.variants
                if it.changes and it.tuning and scene_of(it.tuning) not in (present, saved)
            ]
            names += [
                it.name
                for it in what_if.source.branches
                if it.tuning and changed_in(scene_of(it.tuning)) - changed_in(present)
            ]
        if not names:
            then()
            return
        self._prompts.ask(
            "Unsaved variants",
            f"Changes will be lost that were made only in: {', '.join(names)}. "
            "To keep them, adopt that in the What if panel or go back to it in History, and save.",
            {"Discard": then, "Cancel": None},
        )
