"""Frames as ROS 2 messages, which MCAP's tools decode by the schema in the file.

In that encoding, CDR, a table is a count and then its rows of numbers as they lie in memory.
"""

import re
import struct
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from sandbox.timeline.frame import TABLES, Frame, Readings, Tuning
from sim.parameters.channels import Channel, reading_dtype

Tables: TypeAlias = Mapping[str, tuple[Channel, ...]]

SCHEMA_NAME = "jounce/msg/Frame"
_LITTLE_ENDIAN = b"\x00\x01\x00\x00"
_HEAD = struct.Struct("<4sIII")  # The encoding, the step, the tuning and the hash's length.
_COUNT = struct.Struct("<I")
_DOUBLE, _SINGLE = np.dtype(float), np.dtype("<f4")
_DIVIDER = "=" * 80
_MOST_NUMBERS = 2**16  # In a row.


def frame_schema(tables: Tables = TABLES) -> str:
    """Return the definition of a frame, with each channel's unit and meaning."""
    kinds = {name: f"jounce/{name.title().replace('_', '')}Row" for name in tables}
    lines = [
        "uint32 step  # How many steps have been taken.",
        "uint32 tuning  # The sequence number of the /tuning message in force.",
        "string state_hash  # Empty if the frame was not simulated by Jounce.",
        *(f"{kind}[] {name}" for name, kind in kinds.items()),
    ]
    for table, channels in tables.items():
        lines += [_DIVIDER, f"MSG: {kinds[table]}"]
        for name, size, unit, meaning in channels:
            kind = "float32" if size == 1 else f"float32[{size}]"
            lines.append(f"{kind} {name}  # [{unit or '-'}] {' '.join(meaning.split())}")
    return "\n".join(lines) + "\n"


@np.errstate(over="ignore", invalid="ignore")
def encoded_frame(frame: Frame, tuning: int, tables: Tables = TABLES) -> bytes:
    """Return a message of ``/frames``."""
    text = frame.state_hash.encode() + b"\0"
    head = _HEAD.pack(_LITTLE_ENDIAN, frame.step, tuning, len(text))
    parts: list[Any] = [head, text, bytes(-len(text) % 4)]
    for name in tables:
        table = frame.table(name)
        parts.append(_COUNT.pack(len(table)))
        if len(table):
            parts.append(np.ascontiguousarray(table).view(_DOUBLE).astype(_SINGLE))
    return b"".join(parts)


def tuning_number(message: bytes) -> int:
    """Return the sequence number of the tuning that a message of ``/frames`` goes with."""
    return int(_HEAD.unpack_from(message)[2])


class FrameDecoder:
    """Goes by the names in a file's schema. What it lacks reads as zero, or as an empty table."""

    def __init__(self, schema: str, tables: Tables = TABLES) -> None:
        self._types = types = {name: reading_dtype(it) for name, it in tables.items()}
        head, *rest = schema.split(_DIVIDER)
        rows = {it.split()[1]: it for it in rest}
        self._stored: dict[str, np.dtype[Any]] = {}
        for kind, table in re.findall(r"^(\S+)\[\] (\w+)", head, re.MULTILINE):
            found = re.findall(r"^float32(?:\[(\d+)\])? (\w+)", rows[kind], re.MULTILINE)
            channels = [Channel(name, int(size or 1), "", "") for size, name in found]
            if not 0 < sum(it.size for it in channels) <= _MOST_NUMBERS:
                raise ValueError(f"its table {table} has no sensible channels")
            self._stored[table] = reading_dtype(channels)
        # By table, the channels that both the file and this release have.
        self.channels = {
            table: [
                name
                for name in stored.names or ()
                if name in (types[table].names or ()) and stored[name] == types[table][name]
            ]
            for table, stored in self._stored.items()
            if table in tables
        }
        self._unchanged = {it for it in self.channels if self._stored[it] == types[it]}
        self._empty = {name: np.empty(0, it) for name, it in types.items()}

    def decode(self, message: bytes, tuning: Tuning) -> Frame:
        """Return the frame in a message."""
        _, step, _, length = _HEAD.unpack_from(message)
        state_hash = message[_HEAD.size : _HEAD.size + length - 1].decode()
        with np.errstate(invalid="ignore"):
            numbers = np.frombuffer(message, "<f4").astype(float)
        tables, at = dict(self._empty), (_HEAD.size + length + 3) // 4
        for name, stored in self._stored.items():
            (count,) = _COUNT.unpack_from(message, 4 * at)
            if count and name in tables:
                rows = np.frombuffer(numbers, stored, count, 8 * (at + 1))
                tables[name] = rows if name in self._unchanged else self._by_name(name, rows)
            at += 1 + count * stored.itemsize // 8
        own = {name: tables.pop(name) for name in TABLES}
        return Frame(step, state_hash, tuning, trees=(), extras=tables, **own)

    def _by_name(self, name: str, rows: Readings) -> Readings:
        table = np.zeros(len(rows), self._types[name])
        for channel in self.channels[name]:
            table[channel] = rows[channel]
        return table
