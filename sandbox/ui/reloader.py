"""Follows a scene's files as they change on disk."""

from concurrent.futures import Future

from sandbox.documents.merging import merged
from sandbox.documents.project import Project, Stamp, names_of, read_again, with_clean
from sandbox.documents.scene_file import SceneDocument
from sandbox.timeline.in_force import edits_between
from sandbox.ui.background import in_background
from sandbox.ui.files import Files, message_of

LOOKING_SECONDS = 0.25
_MOST_CLASHES = 6


class Reloader:
    """Files are read once they have been still for one look, as a writer may be half way."""

    def __init__(self, files: Files) -> None:
        self._files, self._waited = files, 0.0
        self._seen: dict[str, Stamp] = {}
        self._tried: tuple[Project, dict[str, Stamp]] | None = None
        self._reading: Future[Project] | None = None

    def advance(self, elapsed: float) -> None:
        """Look at the files now and then, and take in what has been read."""
        files = self._files
        self._waited += elapsed
        if files.blocked or not files.source.editable:
            return
        if self._reading and self._reading.done():
            reading, self._reading = self._reading, None
            if self._tried and self._tried[0] is files.project:
                self._take(reading)
        elif not self._reading and self._waited >= LOOKING_SECONDS:
            self._waited = 0.0
            self._look()

    def _look(self) -> None:
        project = self._files.project
        before, self._seen = self._seen, project.stamps()
        if all(self._seen[path] == copy.stamp for path, copy in project.copies.items()):
            self._files.problem, self._tried = "", None
        elif before == self._seen and (project, self._seen) != self._tried:
            self._tried = project, self._seen
            self._reading = in_background(lambda: read_again(project))

    def _take(self, reading: Future[Project]) -> None:
        files, old = self._files, self._files.project
        if error := reading.exception():
            files.problem = f"{message_of(error)}. The scene goes on as it was"
            files.source.notices.append(files.problem)
            return
        fresh, names = reading.result(), names_of(old.changed_files())
        # A value of the command line's holds until the file changes that very value.
        fresh = with_clean(fresh, merged(old.stored, old.clean, fresh.stored)[0])
        theirs, clashes = merged(old.clean, files.scene, fresh.clean)
        if not clashes:
            self._put_in_force(fresh, theirs, names)
            return
        mine = merged(old.clean, fresh.clean, files.scene)[0]
        listed = "\n".join(clashes[:_MOST_CLASHES] + ["and more"] * (len(clashes) > _MOST_CLASHES))
        files.prompts.ask(
            "Changed on disk",
            f"{names} has changed where you have unsaved edits:\n\n{listed}\n\n"
            "All other changes, yours and the file's, are kept either way.",
            {
                "Take the file's": lambda: self._put_in_force(fresh, theirs, names),
                "Keep mine": lambda: self._put_in_force(fresh, mine, names),
            },
        )

    def _put_in_force(self, project: Project, scene: SceneDocument, names: str) -> None:
        from sandbox.timeline.openers import Opened, successor

        files, present = self._files, self._files.present
        if (edits := edits_between(files.source, files.scene, scene)) is None:

            def load() -> Opened:
                opened = successor(present, project, scene, moving=True)
                opened.source.notices.append(f"Reloaded {names}")
                return opened

            files.load(f"Reloading {names}", load)
            return
        for edit in edits:
            files.source.submit(edit)
        files.project, files.problem = project, ""
        files.source.notices.append(f"Reloaded {names}")
