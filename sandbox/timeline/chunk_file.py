"""The MCAP around a recording: finds its chunks by their indexes, and reads them on demand.

The stock reader needs the summary, which a file that was cut short lacks, and it allocates
whatever a damaged length asks for.
"""

import io
import struct
import threading
import weakref
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import zstandard
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.records import Metadata, Schema

from sandbox.documents.files import refuse_pointer
from sandbox.errors import InputError
from sandbox.timeline import recording_format as layout
from sandbox.timeline.spool import Message

MAGIC = b"\x89MCAP0\r\n"
CHECKED_BYTES = 256 * 2**20  # Beyond this, a chunk is checked only when it is read.
_RECORD = struct.Struct("<BQ")  # The opcode and the length.
_MESSAGE = struct.Struct("<HIQ8x")  # The channel, the sequence number and the time.
_CHUNK = struct.Struct("<16xQI8sQ")  # The size, the checksum, the compression, the packed size.
_INDEX = struct.Struct("<HIQ")  # The channel, the entries' size and the first one's time.
_ZSTD = b"\x04\0\0\0zstd"
_SMALL_RECORD = 2**16  # Holds a header, or the name of an attachment.
_MOST_RECORDS = 100_000  # In a chunk, or between two seals.
_FOOTER = _RECORD.size + 20


class Place(NamedTuple):
    """Where some bytes are in the file."""

    start: int
    length: int


class Listing(NamedTuple):
    """What a chunk holds of one channel."""

    chunk: Place
    first: int  # The sequence number of its first message.
    messages: int
    time: int  # Of that message.


class _CutShortError(Exception):
    """The file ends within a record."""


def _unpacked(packed: bytes) -> bytes:
    if not 0 <= zstandard.frame_content_size(packed) <= layout.MAX_RECORD_BYTES:
        raise ValueError("it holds data of a size that Jounce does not write")
    return zstandard.decompress(packed)


class ChunkFile:
    """Any thread may read it. Damage raises ``ValueError``, or an error of struct or zstandard."""

    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: this is not a recording, nor a file at all")
        self._file, self._lock = path.open("rb"), threading.Lock()
        weakref.finalize(self, self._file.close)
        self.size = self._file.seek(0, io.SEEK_END)
        self.header = self._read_header(path)
        self.listings: dict[int, list[Listing]] = {it + 1: [] for it in range(len(layout.TOPICS))}
        self.attachments: dict[str, Place] = {}
        self.complete = False

    def _read(self, start: int, length: int) -> bytes:
        if start + length > self.size:
            raise _CutShortError
        if length > 2 * layout.MAX_RECORD_BYTES:
            raise ValueError(f"the record at byte {start} is larger than Jounce writes")
        with self._lock:
            self._file.seek(start)
            return self._file.read(length)

    def _record_at(self, at: int) -> tuple[int, Place]:
        opcode, length = _RECORD.unpack(self._read(at, _RECORD.size))
        if at + _RECORD.size + length > self.size:
            raise _CutShortError
        return opcode, Place(at + _RECORD.size, length)

    def _read_header(self, path: Path) -> dict[str, str]:
        if not self.size:
            raise InputError(f"{path}: the file is empty")
        refuse_pointer(path, self._read(0, min(self.size, 64)))
        if not MAGIC.startswith(self._read(0, min(self.size, len(MAGIC)))):
            raise InputError(f"{path}: this is not a recording (an MCAP file)")
        try:
            _, first = self._record_at(len(MAGIC))
            opcode, second = self._record_at(first.start + first.length)
            if opcode == Opcode.METADATA and second.length < _SMALL_RECORD:
                record: Any = Metadata.read(_stream(self._read(*second)))
                if record.name == layout.FORMAT:
                    return dict(record.metadata)
        except _CutShortError:
            raise InputError(f"{path}: it is damaged, or cut short in its first bytes") from None
        raise InputError(f"{path}: this is an MCAP file, but not a Jounce recording")

    def scan(self, checked_bytes: float) -> None:
        """List all that is sealed, and check the seals of the first so many bytes."""
        tail = self._read(self.size - len(MAGIC), len(MAGIC))
        try:
            at = 0
            while not at or self._record_at(at)[0] != Opcode.DATA_END:
                at = self._scan_piece(at, at < checked_bytes)
            self._check_summary(at)
            self.complete = True
        except _CutShortError:
            if tail == MAGIC:
                raise ValueError("it has its end, but no way there") from None
        except (ValueError, struct.error):
            if any(tail):  # Zeros are what a copy or a power cut leaves where nothing arrived.
                raise

    def _scan_piece(self, start: int, checked: bool) -> int:
        """List the records up to the next seal, and return where it ends."""
        records: list[tuple[int, Place]] = []
        at = start or len(MAGIC)
        while (record := self._record_at(at))[0] != layout.SEAL:
            if not record[0] or len(records) > _MOST_RECORDS:
                raise ValueError(f"there is no record at byte {at}")
            records.append(record)
            at = record[1].start + record[1].length
        if record[1].length != 4:
            raise ValueError(f"there is no seal at byte {at}")
        if checked and self._checksum(start, at) != self._read(*record[1]):
            raise ValueError(f"bytes {start} to {at} fail their checksum")
        chunk = Place(0, 0)
        for opcode, place in records:
            if opcode == Opcode.CHUNK:
                chunk = place
            elif opcode == Opcode.MESSAGE_INDEX:
                channel, size, time = _INDEX.unpack(self._read(place.start, _INDEX.size))
                known = self.listings.setdefault(channel, [])
                first = known[-1].first + known[-1].messages if known else 0
                known.append(Listing(chunk, first, size // 16, time))
            elif opcode == Opcode.ATTACHMENT:
                self._list_attachment(place)
        return sum(record[1])

    def _list_attachment(self, place: Place) -> None:
        stream = _stream(self._read(place.start + 16, min(place.length - 16, _SMALL_RECORD)))
        name, _ = stream.read_prefixed_string(), stream.read_prefixed_string()
        length = stream.read8()
        if length > place.length:
            raise ValueError(f"the attachment at byte {place.start} is longer than its record")
        self.attachments[name] = Place(place.start + 16 + stream.count, length)

    def _checksum(self, start: int, end: int) -> bytes:
        checksum = 0
        for at in range(start, end, 2**20):
            checksum = zlib.crc32(self._read(at, min(2**20, end - at)), checksum)
        return checksum.to_bytes(4, "little")

    def _check_summary(self, data_end: int) -> None:
        start, end = sum(self._record_at(data_end)[1]), self.size - len(MAGIC)
        if end - start < _FOOTER or self._read(end, len(MAGIC)) != MAGIC:
            raise _CutShortError
        if self._checksum(start, end - 4) != self._read(end - 4, 4):
            raise ValueError("its summary fails its checksum")

    def attachment(self, name: str) -> bytes:
        """Return the contents of an attachment."""
        if name not in self.attachments:
            raise ValueError(f"it lacks the attachment {name!r}")
        return _unpacked(self._read(*self.attachments[name]))

    def _records_in(self, chunk: Place) -> Iterator[tuple[int, bytes]]:
        stored = self._read(*chunk)
        _, checksum, compression, _ = _CHUNK.unpack_from(stored)
        contents = _unpacked(stored[_CHUNK.size :])
        if compression != _ZSTD or zlib.crc32(contents) != checksum:
            raise ValueError(f"the chunk at byte {chunk.start} fails its checksum")
        at = 0
        for _ in range(_MOST_RECORDS):
            if at >= len(contents):
                return
            opcode, length = _RECORD.unpack_from(contents, at)
            at += _RECORD.size + length
            yield opcode, contents[at - length : at]
        raise ValueError(f"the chunk at byte {chunk.start} holds more than Jounce writes")

    def messages(self, chunk: Place, *channels: int) -> list[Message]:
        """Return a chunk's messages of some channels, in the order of their writing."""
        found = []
        for opcode, record in self._records_in(chunk):
            if opcode == Opcode.MESSAGE:
                channel, sequence, time = _MESSAGE.unpack_from(record)
                if channel in channels:
                    found.append(Message(channel, time, sequence, record[_MESSAGE.size :]))
        return found

    def first_schema(self, chunk: Place) -> str:
        """Return the text of the schema that a chunk begins with."""
        opcode, record = next(self._records_in(chunk), (0, b""))
        if opcode != Opcode.SCHEMA:
            raise ValueError("it has no schemas")
        schema: Any = Schema.read(_stream(record))
        return str(schema.data.decode())


def _stream(contents: bytes) -> Any:
    return ReadDataStream(io.BytesIO(contents))
