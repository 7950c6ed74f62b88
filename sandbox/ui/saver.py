"""Save and Save as, with the questions that they need."""

import re
from pathlib import Path

from sandbox.documents.files import is_bundled
from sandbox.documents.project import names_of
from sandbox.documents.saving import Save
from sandbox.documents.seats import seated, split_alike, with_seated
from sandbox.timeline.in_force import player_seat
from sandbox.ui.files import Files
from sandbox.ui.prompts import Then


class Saver:
    """Each ``then`` is called once everything has been written, and not if the user cancels."""

    def __init__(self, files: Files) -> None:
        self._files = files

    def _plan(self) -> Save:
        return Save(self._files.project, self._files.scene)

    def save(self, then: Then | None = None) -> None:
        """Save the scene and its vehicles. A bundled scene may need no new file."""
        path = self._files.project.path
        if path and not is_bundled(Path(path)):
            self._write(self._plan().add_scene(Path(path)), then)
        elif path and (plan := self._vehicles_alone()):
            self._write(plan, then)
        else:
            self.save_as(then)

    def _vehicles_alone(self) -> Save | None:
        """Return a save of vehicles to their own files, if that leaves nothing unsaved."""
        project, scene, plan = self._files.project, self._files.scene, self._plan()
        own = {seat: it for seat, it in enumerate(seated(scene)) if plan.has_own_file(seat)}
        saved, scene = split_alike(with_seated(project.clean, own), scene)
        if not own or saved != scene:
            return None
        for home, seat in {project.home_of(seat): seat for seat in own}.items():
            plan.add_vehicle(seat, Path(home))
        return plan

    def save_as(self, then: Then | None = None) -> None:
        """Save the scene to a file that the user names."""
        files = self._files
        files.prompts.path_to_save(
            "Save the scene as",
            _suggestion(files.project.path, files.scene.name),
            lambda path: self._write(self._plan().add_scene(path), then, path),
        )

    def save_vehicle(self, then: Then | None = None) -> None:
        """Save the user's vehicle, with its trailers."""
        seat, plan = player_seat(self._files.source), self._plan()
        if plan.has_own_file(seat):
            self._write(plan.add_vehicle(seat, Path(self._files.project.home_of(seat))), then)
        else:
            self.save_vehicle_as(then)

    def save_vehicle_as(self, then: Then | None = None) -> None:
        """Save it to a file that the user names, which it comes from thereafter."""
        files, seat = self._files, player_seat(self._files.source)
        files.prompts.path_to_save(
            "Save the vehicle as",
            _suggestion(files.project.home_of(seat), seated(files.scene)[seat].name),
            lambda path: self._write(self._plan().add_vehicle(seat, path), then, path),
        )

    def _write(self, plan: Save, then: Then | None, chosen: Path | None = None) -> None:
        files = self._files

        def write() -> None:
            files.project, files.problem = plan.write(), ""
            written = names_of(list(plan.texts))
            files.source.notices.append(f"Saved {written}" if written else "All is saved already")
            if chosen:
                files.remember(chosen)
            if then:
                then()

        agreed = chosen and chosen.resolve()
        if others := [it for it in plan.overwritten() if it != agreed]:
            text = f"Something else has written {names_of(others)}, and saving would undo that."
            files.prompts.ask("Changed on disk", text, {"Replace": write, "Cancel": None})
        else:
            write()


def _suggestion(home: str, name: str) -> Path:
    if home and not is_bundled(Path(home)):
        return Path(home)
    return Path((re.sub(r"\W+", "_", name.lower()).strip("_") or "unnamed") + ".toml")
