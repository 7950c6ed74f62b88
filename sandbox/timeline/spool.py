"""Takes a recording's messages to the disk, a sealed chunk at a time, on a thread of its own."""

import contextlib
import io
import struct
import threading
import time
import zlib
from collections import deque
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import zstandard
from mcap.writer import Writer

from sandbox.documents.files import blaming
from sandbox.timeline import recording_format as layout

# Simulated or real, whichever passes first. What is left of a second is for writing the chunk.
CHUNK_SECONDS = 0.8
CHUNK_BYTES = 4 * 2**20
QUEUE_BYTES = 128 * 2**20
_UPKEEP = 200  # Bytes; about what a queued message costs besides its contents.


class Topic(NamedTuple):
    """A channel and its schema."""

    name: str
    encoding: str
    schema_name: str
    schema_encoding: str
    schema: bytes


class Message(NamedTuple):
    """One message of a channel."""

    channel: int
    time: int
    sequence: int
    contents: bytes


class Attachment(NamedTuple):
    """An array that messages refer to."""

    name: str
    contents: bytes


class _SealedFile:
    """What MCAP's writer writes to. It goes to the file in whole pieces, each with its checksum."""

    def __init__(self, path: Path) -> None:
        self.file, self._piece, self._written = path.open("wb"), io.BytesIO(), 0
        self.write = self._piece.write

    def tell(self) -> int:
        return self._written + self._piece.tell()

    def flush(self) -> None:
        """Do nothing: ``send`` does it."""

    def seal(self) -> None:
        self.write(struct.pack("<BQI", layout.SEAL, 4, zlib.crc32(self._piece.getvalue())))

    def send(self) -> None:
        self._written += self.file.write(self._piece.getvalue())
        self.file.flush()
        self._piece.seek(0)
        self._piece.truncate()


class Spool:
    """If the disk falls behind, it either ``waits``, or queues up to a bound and then gives up."""

    def __init__(
        self, path: Path, header: dict[str, str], topics: list[Topic], rate: float
    ) -> None:
        self._path, self._chunk_frames = path, max(int(CHUNK_SECONDS * rate), 1)
        self.waits = True
        with blaming(path):
            self._out = _SealedFile(path)
        # A chunk ends only when the writer is flushed.
        self._writer = Writer(cast(BinaryIO, self._out), chunk_size=2**62)
        self._writer.start(library="jounce")
        self._writer.add_metadata(layout.FORMAT, header)
        for it in topics:
            schema = self._writer.register_schema(it.schema_name, it.schema_encoding, it.schema)
            self._writer.register_channel(it.name, it.encoding, schema)

        self._changed = threading.Condition()  # Guards all that follows.
        self._open: list[Message | Attachment] = []
        self._open_bytes = self._open_frames = self._queued_bytes = 0
        self._due = 0.0  # When the open chunk must end.
        self._queue: deque[tuple[list[Message | Attachment], int]] = deque()
        self._closing = False
        self.failure = ""  # Why nothing more is taken.
        self._thread = threading.Thread(target=self._work, name="jounce-recorder", daemon=True)
        self._thread.start()

    def add(self, item: Message | Attachment) -> None:
        """Put something in the open chunk. After a failure, or once closed, it is dropped."""
        with self._changed:
            if self.failure or self._closing:
                return
            if len(item.contents) > layout.MAX_RECORD_BYTES - 2 * CHUNK_BYTES:
                self._fail("a frame or a mesh is too large for a recording")
                return
            if not self._open:
                self._due = time.monotonic() + CHUNK_SECONDS
            self._open.append(item)
            self._open_bytes += len(item.contents) + _UPKEEP
            self._open_frames += isinstance(item, Message) and item.channel == layout.FRAMES
            if self._open_bytes >= CHUNK_BYTES or self._open_frames >= self._chunk_frames:
                self._end_chunk()

    def _end_chunk(self) -> None:
        if self.waits:
            self._changed.wait_for(lambda: not self._queue)
        elif self._queued_bytes > QUEUE_BYTES:
            self._fail(f"the disk is too slow, and fell {QUEUE_BYTES / 2**20:g} MB behind")
        self._queue_open_chunk()

    def drain(self) -> None:
        """Return once all that has been added is with the operating system."""
        with self._changed:
            self._queue_open_chunk()
            self._changed.wait_for(lambda: not self._queue)

    def close(self) -> None:
        """Write what is queued and, unless something has been lost, the index."""
        with self._changed:
            self._queue_open_chunk()
            self._closing = True
            self._changed.notify_all()
        self._thread.join()

    def _fail(self, reason: str) -> None:
        self.failure = self.failure or f"{self._path}: {reason}"
        self._open, self._open_bytes = [], 0

    def _queue_open_chunk(self) -> None:
        if self._open:
            self._queue.append((self._open, self._open_bytes))
            self._queued_bytes += self._open_bytes
            self._open, self._open_bytes, self._open_frames = [], 0, 0
            self._changed.notify_all()

    # On its own thread

    def _work(self) -> None:
        try:
            while chunk := self._next_chunk():
                self._write(chunk)
                with self._changed:
                    self._queued_bytes -= self._queue.popleft()[1]
                    self._changed.notify_all()
            if not self.failure:
                self._writer.finish()  # type: ignore[no-untyped-call]
                self._out.send()
            self._out.file.close()
        except Exception as error:  # Whatever it is, nobody may go on waiting for this thread.
            with self._changed:
                self._fail(getattr(error, "strerror", None) or repr(error))
                self._queue.clear()
                self._changed.notify_all()
            with contextlib.suppress(OSError):
                self._out.file.close()

    def _next_chunk(self) -> list[Message | Attachment]:
        with self._changed:
            while not (self._queue or self._closing):
                left = self._due - time.monotonic() if self._open else CHUNK_SECONDS
                if left > 0.0:
                    self._changed.wait(left)
                else:
                    self._queue_open_chunk()
            return self._queue[0][0] if self._queue else []

    def _write(self, chunk: list[Message | Attachment]) -> None:
        for it in chunk:
            if isinstance(it, Message):
                self._writer.add_message(it.channel, it.time, it.contents, it.time, it.sequence)
            else:
                packed = zstandard.ZstdCompressor(write_checksum=True).compress(it.contents)
                self._writer.add_attachment(0, 0, it.name, "application/zstd", packed)
        self._writer.flush()  # type: ignore[no-untyped-call]
        self._out.seal()
        self._out.send()
