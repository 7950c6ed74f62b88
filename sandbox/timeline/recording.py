"""Reads a recording. Its chunks stay compressed until a frame of theirs is wanted."""

import contextlib
import functools
import struct
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
import zstandard
from mcap.exceptions import InvalidMagic, McapError
from mcap.records import Chunk, Footer, Message, Metadata
from mcap.stream_reader import StreamReader, breakup_chunk

from sandbox.documents.cast import cast_of
from sandbox.documents.files import blaming
from sandbox.documents.scene_file import SceneDocument
from sandbox.errors import InputError
from sandbox.timeline import recording_format as layout
from sandbox.timeline.frame import ROW_TYPES, TABLES, Frame, Readings, Tuning
from sim import Edit
from sim.parameters.channels import Channel, reading_dtype

_MAGIC = b"\x89MCAP"
_OPEN_CHUNKS = 16  # Enough for the plots' window.
_DAMAGE = (McapError, struct.error, zstandard.ZstdError, msgspec.MsgspecError, ValueError, KeyError)


def is_recording(path: Path) -> bool:
    """Tell whether a file is meant as a recording, by its name or its first bytes."""
    with contextlib.suppress(OSError), path.open("rb") as file:
        if file.read(len(_MAGIC)) == _MAGIC:
            return True
    return path.suffix.lower() == ".mcap"


class Recording:
    """A file that was cut short plays to its last whole chunk, and is not ``complete``."""

    def __init__(self, path: Path) -> None:
        self.path, self.complete = path, False
        self._chunks: list[Chunk] = []
        header = self._scan()
        with self._blaming_damage():
            if (version := int(header["version"])) > layout.VERSION:
                raise InputError(
                    f"{path}: its format version {version} is newer than {layout.VERSION}, "
                    "the newest that this Jounce reads"
                )
            self.document = msgspec.json.decode(header["scene"], type=SceneDocument)
            if any(isinstance(entrant.vehicle, str) for entrant in self.document.vehicles):
                raise ValueError("its scene refers to another file")
            tables = msgspec.json.decode(header["tables"])
            self._dtypes = {
                name: reading_dtype(Channel(**it) for it in tables[name]) for name in TABLES
            }
        if not self._chunks:
            raise InputError(f"{path}: it was cut short before its first frame")
        with self._blaming_damage():
            self.cast = cast_of(self.document)
        self._chunk_of: dict[int, int] = {}
        self.bookmarks: dict[int, str] = {}
        with self._blaming_damage():
            for number, chunk in enumerate(self._chunks):
                for message in self._messages(chunk):
                    step = layout.step_at(message.log_time, self.document.rate)
                    if message.channel_id == layout.FRAMES:
                        self._chunk_of[step] = number
                    elif message.channel_id == layout.BOOKMARKS:
                        self.bookmarks[step] = msgspec.json.decode(message.data, type=str)
            self.steps = range(min(self._chunk_of), max(self._chunk_of) + 1)
        self.bookmarks = {step: name for step, name in self.bookmarks.items() if name}
        self._frames_in = functools.lru_cache(_OPEN_CHUNKS)(self._decode_frames)

    def _scan(self) -> dict[str, str]:
        header = None
        with blaming(self.path), self.path.open("rb") as file:
            reader = StreamReader(file, emit_chunks=True, record_size_limit=layout.MAX_CHUNK_BYTES)
            try:
                for record in reader.records:
                    if isinstance(record, Metadata) and record.name == layout.FORMAT:
                        header = record.metadata
                    elif isinstance(record, Chunk):
                        if not header or not file.peek(1):  # It is foreign, or may be a stump.
                            break
                        self._chunks.append(record)
                    self.complete = isinstance(record, Footer)
            except InvalidMagic:
                if not header:
                    raise InputError(
                        f"{self.path}: this is not a recording (an MCAP file)"
                    ) from None
            except (*_DAMAGE, MemoryError, OverflowError):
                pass  # What came before is whole.
            file.seek(max(self.path.stat().st_size - len(_MAGIC) - 3, 0))
            if header and not self.complete and file.read().startswith(_MAGIC):
                raise InputError(
                    f"{self.path}: the recording is damaged: it has its end, but no way there"
                )
        if not header:
            raise InputError(
                f"{self.path}: this is not a Jounce recording, or only its first bytes"
            )
        return header

    @contextlib.contextmanager
    def _blaming_damage(self) -> Iterator[None]:
        try:
            yield
        except (*_DAMAGE, IndexError, TypeError, RecursionError, MemoryError) as error:
            raise InputError(f"{self.path}: the recording is damaged ({error})") from None

    def _messages(self, chunk: Chunk) -> list[Message]:
        size = zstandard.frame_content_size(chunk.data) if chunk.compression == "zstd" else -1
        if not 0 <= size <= layout.MAX_CHUNK_BYTES:
            raise ValueError("a chunk is not zstd of a size that Jounce writes")
        return [it for it in breakup_chunk(chunk, validate_crc=True) if isinstance(it, Message)]

    def _decode_frames(self, chunk: int) -> dict[int, Frame]:
        frames, tuning = {}, Tuning(self.document.settings, {})
        for message in self._messages(self._chunks[chunk]):
            if message.channel_id == layout.TUNING:
                tuning = msgspec.json.decode(message.data, type=Tuning)
            elif message.channel_id == layout.FRAMES:
                stored = msgspec.msgpack.decode(message.data, type=layout.StoredFrame)
                tables = {name: self._table(name, stored.tables[name]) for name in TABLES}
                frames[stored.step] = self._checked(
                    Frame(stored.step, stored.state_hash, tuning, **tables)
                )
        return frames

    def _table(self, name: str, stored: bytes) -> Readings:
        """Go by the channels that the file names. One that it lacks reads as zero."""
        readings = np.frombuffer(stored, layout.NUMBER).astype(float).view(self._dtypes[name])
        if readings.dtype == ROW_TYPES[name]:
            return readings
        table = np.zeros(len(readings), ROW_TYPES[name])
        for channel in set(readings.dtype.names or ()) & set(table.dtype.names or ()):
            table[channel] = readings[channel]
        return table

    def _checked(self, frame: Frame) -> Frame:
        actors, vehicles, _ = self.cast
        wanted = (
            len(actors) + len(vehicles),
            len(vehicles),
            vehicles[-1].wheels.stop if vehicles else 0,
        )
        if (len(frame.actors), len(frame.vehicles), len(frame.wheels)) != wanted:
            raise ValueError(f"frame {frame.step} does not fit its scene")
        return frame

    def frame(self, step: int) -> Frame:
        """Return the stored frame of a step."""
        with self._blaming_damage():
            return self._frames_in(self._chunk_of[step])[step]

    def edits(self) -> Iterator[tuple[int, Edit]]:
        """Yield each edit in order, with the steps that had been taken when it was made."""
        return ((step, event) for step, event in self.events() if isinstance(event, Edit))

    def events(self) -> Iterator[tuple[int, Edit | str]]:
        """Yield each edit and each frame's hash as they happened, with the steps taken by then."""
        for chunk in self._chunks:
            events: list[tuple[int, Edit | str]] = []
            with self._blaming_damage():
                for message in self._messages(chunk):
                    step = layout.step_at(message.log_time, self.document.rate)
                    if message.channel_id == layout.FRAMES:
                        stored = msgspec.msgpack.decode(message.data, type=layout.StoredFrame)
                        events.append((step, stored.state_hash))
                    elif message.channel_id in (layout.INPUTS, layout.EDITS):
                        events.append(
                            (step, msgspec.json.decode(message.data, type=layout.AnyEdit))
                        )
            yield from events
