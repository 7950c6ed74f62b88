"""Writes a recording as it happens: its scene, then every input, edit and frame."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.systems import systems_behind
from sandbox.errors import InputError
from sandbox.timeline import recording_format as layout
from sandbox.timeline.frame import Frame, Tuning, tables_with
from sandbox.timeline.run import Run
from sandbox.timeline.spool import Attachment, Message, Spool, Topic
from sandbox.timeline.stored_frames import SCHEMA_NAME, Tables, encoded_frame, frame_schema
from sandbox.timeline.stored_values import ValueEncoder, json_schema
from sim import Edit
from sim.scene.taps import observe_edits
from sim.vehicle import Drive


def _topics(tables: Tables) -> list[Topic]:
    frames, *others = layout.TOPICS
    kinds = Drive, layout.AnyEdit, Tuning, layout.Bookmark, SceneDocument
    return [
        Topic(frames, "cdr", SCHEMA_NAME, "ros2msg", frame_schema(tables).encode()),
        *(
            Topic(name, "json", f"jounce.{name[1:]}", "jsonschema", json_schema(kind))
            for name, kind in zip(others, kinds, strict=True)
        ),
    ]


class RecordingWriter:
    """Takes frames of consecutive steps, from any first one, and edits in the order of making.

    Unless it ``waits`` for a slow disk, it queues within a bound and then stops. A failure is
    raised once, as an ``InputError`` from ``add_frame`` or ``close``.
    """

    def __init__(self, path: Path, document: SceneDocument, waits: bool = True) -> None:
        self.path, self._rate = path, document.rate
        header = {"version": str(layout.VERSION), "engine": layout.engine_version()}
        self._tables = tables_with(systems_behind(document))
        self._spool = Spool(path, header, _topics(self._tables), self._rate)
        self._values = ValueEncoder(lambda *it: self._spool.add(Attachment(*it)))
        self._counts = Counter[int]()
        self._tuning: Tuning | None = None
        self._next_step: int | None = None
        self._ended = False  # It has been closed, or its failure has been raised.
        self._add_value(layout.SCENE, 0, document)
        self._drain()
        self._spool.waits = waits

    def add_edit(self, step: int, edit: Edit) -> None:
        """Record an edit that was made after ``step`` steps, and before the next."""
        self._add_value(layout.INPUTS if isinstance(edit, Drive) else layout.EDITS, step, edit)

    def add_bookmark(self, step: int, name: str) -> None:
        """Name a step, at any time before ``close``. An empty name takes its bookmark away."""
        self._add_value(layout.BOOKMARKS, step, layout.Bookmark(step, name))

    def add_frame(self, frame: Frame) -> None:
        """Record the next step's frame."""
        if self._ended:
            return
        if self._next_step not in (None, frame.step):
            raise ValueError(f"frame {frame.step} came in the place of frame {self._next_step}")
        self._next_step = frame.step + 1
        if frame.tuning is not self._tuning and frame.tuning != self._tuning:
            self._add_value(layout.TUNING, frame.step, frame.tuning)
        self._tuning = frame.tuning
        message = encoded_frame(frame, self._counts[layout.TUNING] - 1, self._tables)
        self._add(layout.FRAMES, frame.step, message)
        self._raise_failure()

    def close(self) -> None:
        """Write what is left, and the index that marks the file as complete."""
        self._spool.close()
        self._raise_failure()
        self._ended = True

    def _add_value(self, channel: int, step: int, value: object) -> None:
        if not self._ended:  # A run may go on, and go on telling of its edits.
            self._add(channel, step, self._values.encode(value))

    def _add(self, channel: int, step: int, contents: bytes) -> None:
        time = layout.log_time(step, self._rate)
        self._spool.add(Message(channel, time, self._counts[channel], contents))
        self._counts[channel] += 1

    def _drain(self) -> None:
        self._spool.drain()
        self._raise_failure()

    def _raise_failure(self) -> None:
        if self._spool.failure and not self._ended:
            self._ended = True
            raise InputError(self._spool.failure)


class Recorder(RecordingWriter):
    """Records a run's present frame and, from now on, its edits. Its owner adds the frames."""

    def __init__(
        self, path: Path, run: Run, waits: bool = False, earlier: Iterable[tuple[int, Edit]] = ()
    ) -> None:
        super().__init__(path, run.document, waits)
        for step, edit in earlier:
            self.add_edit(step, edit)
        self.add_frame(run.frame())
        self._drain()
        observe_edits(run.scene, self.add_edit)
