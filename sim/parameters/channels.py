"""Channels: the fields of a record that carry a unit and a meaning.

Each is at once a plot, a CSV column and a part of every recorded frame.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import msgspec
import numpy as np
import numpy.typing as npt

from sim.jit import Record, Span
from sim.jit.layout import field_hints, is_subclass, layout_of
from sim.parameters.declare import declaration_of


class Channel(NamedTuple):
    """A number, a flag, or with a ``size`` of 3 or 4 a vector or a quaternion."""

    name: str
    size: int
    unit: str
    meaning: str


def _find_channels(cls: Any, start: int) -> Iterator[tuple[Channel, np.dtype[Any], int]]:
    """Yield each channel with its stored type and offset. Parameters in a record count too."""
    places: Any = layout_of(cls).dtype.fields
    for name, annotation in field_hints(cls).items():
        declared, (dtype, offset) = declaration_of(annotation), places[name]
        if is_subclass(declared.hint, msgspec.Struct):
            yield from _find_channels(declared.hint, start + offset)
        elif declared.meaning:
            size = dtype.shape[0] if dtype.shape else 1
            yield Channel(name, size, declared.unit, declared.meaning), dtype, start + offset


@cache
def channels_of(record: type[Record]) -> tuple[Channel, ...]:
    """Return the channels of a record class."""
    return tuple(channel for channel, _, _ in _find_channels(record, 0))


def reading_dtype(channels: Iterable[Channel]) -> np.dtype[Any]:
    """Return the type of one row of readings: nothing but float64, so it is also a matrix row."""
    return np.dtype([(name, float, (size,) if size > 1 else ()) for name, size, _, _ in channels])


@cache
def _conversion(record: Any) -> tuple[np.dtype[Any], np.dtype[Any]]:
    found = list(_find_channels(record, 0))
    channels, formats = [it for it, _, _ in found], [it for _, it, _ in found]
    offsets = [it for _, _, it in found]
    names, size = [channel.name for channel in channels], layout_of(record).size
    stored = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})
    return stored, reading_dtype(channels)


def read_channels(rows: Span[Any], record: Any) -> npt.NDArray[Any]:
    """Return a copy of the channels of some rows, as a structured array."""
    stored, readings = _conversion(record)
    return np.ndarray((len(rows),), stored, rows.bytes).astype(readings)
