"""Writes a run to MCAP as it happens: its scene, then every input, edit and frame."""

import contextlib
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np
from mcap.writer import Writer

from sandbox.documents.files import blaming
from sandbox.documents.scene_file import SceneDocument
from sandbox.timeline import recording_format as layout
from sandbox.timeline.frame import TABLES, Frame, Tuning
from sandbox.timeline.run import Run
from sim import Edit
from sim.parameters.validation import plain
from sim.scene.taps import observe_edits
from sim.vehicle import Drive

CHUNK_SECONDS = 1.0
CHUNK_BYTES = 8 * 2**20

Message = tuple[int, int, bytes]  # The channel, the step and the contents.


class RecordingWriter:
    """A chunk is compressed and written on another thread, and can be played without the rest."""

    def __init__(self, path: Path, document: SceneDocument) -> None:
        self.path, self._rate = path, document.rate
        self._messages: list[Message] = []
        self._pending_bytes = self._pending_frames = 0
        self._tuning: Tuning | None = None
        self._disk = ThreadPoolExecutor(1, "jounce-recorder")
        self._written: Future[None] | None = None
        self._failed = False
        with blaming(path):
            self._file = path.open("wb")
            self._writer = Writer(self._file, chunk_size=layout.MAX_CHUNK_BYTES)
            self._write_header(document)

    def _write_header(self, document: SceneDocument) -> None:
        tables = {name: [it._asdict() for it in channels] for name, channels in TABLES.items()}
        self._writer.start(library="jounce")
        self._writer.add_metadata(
            layout.FORMAT,
            {"version": str(layout.VERSION), "scene": _json(document), "tables": _json(tables)},
        )
        for topic, encoding in layout.TOPICS.items():
            self._writer.register_channel(topic, encoding, schema_id=0)

    def _add(self, channel: int, step: int, contents: bytes) -> None:
        if not self._failed:
            self._messages.append((channel, step, contents))
            self._pending_bytes += len(contents)

    def add_bookmark(self, step: int, name: str) -> None:
        """Name a step, at any time before ``close``. An empty name takes its bookmark away."""
        self._add(layout.BOOKMARKS, step, _json(name).encode())

    def add_edit(self, step: int, edit: Edit) -> None:
        """Record an edit that was made after ``step`` steps, and before the next."""
        self._add(
            layout.INPUTS if isinstance(edit, Drive) else layout.EDITS, step, _json(edit).encode()
        )

    def add_frame(self, frame: Frame) -> None:
        """Record a frame. If writing has failed, raise ``InputError``, once."""
        if frame.tuning is not self._tuning:
            self._tuning = frame.tuning
            self._add(layout.TUNING, frame.step, _json(frame.tuning).encode())
        with np.errstate(over="ignore"):
            tables = {
                name: getattr(frame, name).view(float).astype(layout.NUMBER).tobytes()
                for name in TABLES
            }
        stored = layout.StoredFrame(frame.step, frame.state_hash, tables)
        self._add(layout.FRAMES, frame.step, msgspec.msgpack.encode(stored))
        self._pending_frames += 1
        if self._pending_frames >= CHUNK_SECONDS * self._rate or self._pending_bytes >= CHUNK_BYTES:
            self._end_chunk()

    def _end_chunk(self) -> None:
        self._await_disk()
        if self._messages:
            self._written = self._disk.submit(self._write_chunk, self._messages)
        self._messages, self._tuning = [], None
        self._pending_bytes = self._pending_frames = 0

    def _write_chunk(self, messages: list[Message]) -> None:
        for channel, step, contents in messages:
            time = layout.log_time(step, self._rate)
            self._writer.add_message(channel, time, contents, time)
        self._writer.flush()  # type: ignore[no-untyped-call]

    def _await_disk(self) -> None:
        written, self._written = self._written, None
        if written and (error := written.exception()):
            self._failed, self._messages = True, []
            with blaming(self.path):
                raise error

    def close(self) -> None:
        """Write what is left, and the index that marks the file as complete."""
        try:
            self._end_chunk()
            self._await_disk()
            if not self._failed:
                with blaming(self.path):
                    self._writer.finish()  # type: ignore[no-untyped-call]
                    self._file.flush()
        finally:
            self._failed = True  # The run may go on, and its edits must not pile up here.
            self._disk.shutdown()
            with contextlib.suppress(OSError):  # It has been reported.
                self._file.close()


class Recorder(RecordingWriter):
    """Records a run's present frame and, from now on, its edits. Its owner adds the frames."""

    def __init__(self, path: Path, run: Run) -> None:
        super().__init__(path, run.document)
        self.add_frame(run.frame())
        self._end_chunk()
        observe_edits(run.scene, self.add_edit)


def _json(value: object) -> str:
    return msgspec.json.encode(plain(value)).decode()
