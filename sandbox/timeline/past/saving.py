"""Writes what has happened to a recording."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from sandbox.documents.files import replacing
from sandbox.documents.scene_file import SceneDocument
from sandbox.timeline.past.errands import Job
from sandbox.timeline.past.history import History
from sandbox.timeline.recorder import RecordingWriter


def save_history(
    history: History,
    document: SceneDocument,
    steps: range,
    path: Path,
    progress: Callable[[float], None],
) -> Job[None]:
    """Write the frames of some steps, and every edit that led to them."""
    with replacing(path) as partial, contextlib.closing(RecordingWriter(partial, document)) as file:
        for step, name in history.bookmarks.items():
            if step in steps:
                file.add_bookmark(step, name)
        entries = history.entries(None, steps[-1])
        coming = next(entries, None)
        for step in steps:
            while coming and coming.shows_by(step):
                file.add_edit(coming.step, coming.edit)
                coming = next(entries, None)
            file.add_frame((yield from history.recall(step)))
            progress((step - steps[0]) / len(steps))
            yield
