"""Channels: the fields of a record that carry a unit and a meaning.

Each is at once a plot, a CSV column and a part of every recorded frame.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import msgspec
import numpy as np
import numpy.typing as npt

from sim.jit import Record, Span
from sim.jit.layout import field_hints, is_subclass, layout_of
from sim.parameters.declare import declaration_of

_WIDE = {"f": np.float64, "i": np.int64, "u": np.int64, "b": np.bool_}
_WORD = 8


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
    """Return the type of a frame's row: nothing but float64, so it is also a matrix row."""
    return np.dtype([(name, float, (size,) if size > 1 else ()) for name, size, _, _ in channels])


@cache
def _conversion(record: Any) -> tuple[np.dtype[Any], np.dtype[Any]]:
    found = list(_find_channels(record, 0))
    names, formats = [it.name for it, _, _ in found], [it for _, it, _ in found]
    offsets, size = [it for _, _, it in found], layout_of(record).size
    stored = np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": size})
    wide = [(channel.name, _WIDE[it.base.kind], it.shape) for channel, it, _ in found]
    return stored, np.dtype(wide, align=True)


def row_dtype(record: Any) -> np.dtype[Any]:
    """Return the type of the rows that ``read_channels`` gives."""
    return _conversion(record)[1]


def read_floats(rows: Span[Any], record: Any) -> npt.NDArray[Any]:
    """Return the same as ``read_channels``, with float64 in every column."""
    return as_floats(np.ndarray(len(rows), _conversion(record)[0], rows.bytes))


def as_floats(rows: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """Return a copy of some contiguous rows, with float64 in every column.

    ``astype`` would plan a cast for each column anew, which takes far longer than the copying.
    """
    empty, words, others = _widening(rows.dtype)
    if not (count := len(rows)):
        return empty[:]
    copied = np.ndarray((count, rows.itemsize // _WORD), float, rows).take(words, 1)
    found = np.ndarray(count, empty.dtype, copied)
    for name in others:
        found[name] = rows[name]
    return found


@cache
def _widening(stored: Any) -> tuple[npt.NDArray[Any], npt.NDArray[np.intp], list[str]]:
    """Return an empty result, the stored word of each float, and which columns need a cast."""
    columns = [(name, *stored.fields[name]) for name in stored.names]
    words = [
        at // _WORD + i if kind.base == np.float64 else 0
        for _, kind, at in columns
        for i in range(math.prod(kind.shape))
    ]
    empty = np.empty(0, [(name, float, kind.shape) for name, kind, _ in columns])
    return empty, np.array(words), [name for name, kind, _ in columns if kind.base != np.float64]


def read_channels(rows: Span[Any], record: Any) -> npt.NDArray[Any]:
    """Return a copy of the channels of some rows, in columns of float64, int64 and bool."""
    stored, wide = _conversion(record)
    copy = np.zeros(len(rows), wide)  # So that equal rows have equal padding.
    copy[:] = np.ndarray((len(rows),), stored, rows.bytes)
    return copy
