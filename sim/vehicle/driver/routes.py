"""Lays a line out as the pieces and legs that kernels read."""

from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
import numpy as np
import numpy.typing as npt
import xxhash

from sim.jit.layout import layout_of
from sim.vehicle.driver.line import Line, Numbers, lengths_of
from sim.vehicle.driver.state import Leg, Piece


class LaidOut(NamedTuple):
    """All that is derived from a line."""

    line: Line
    pieces: npt.NDArray[Any]
    legs: npt.NDArray[Any]
    length: float
    endless: bool
    digest: int


@lru_cache(4)
def laid_out(line: Line) -> LaidOut:
    """Cut a line into legs wherever it stops, has a gap, or changes direction."""
    rows, digest = line.rows, xxhash.xxh3_64_intdigest(msgspec.msgpack.encode(line)) >> 1
    following = np.roll(rows, -1, axis=0)
    chords = following[:, :3] - rows[:, :3]
    lengths, waits, put = lengths_of(chords), np.full(len(rows), -1.0), np.zeros(len(rows), bool)
    put[list(line.gaps)] = True
    for point, wait in line.stops:
        waits[point] = wait
    driven = (lengths > 1e-9) & ~np.roll(put, -1)
    driven[-1] &= line.closed
    kept = np.flatnonzero(driven)
    pieces = np.zeros(len(kept), layout_of(Piece).dtype)
    if not len(kept):
        return LaidOut(line, pieces, np.zeros(0, layout_of(Leg).dtype), 0.0, False, digest)

    # What is said of a point that repeats holds for the next piece that goes anywhere.
    owner = np.searchsorted(kept, np.arange(len(rows)))
    owner = owner % len(kept) if line.closed else owner
    wait_before, gap_before = np.full(len(kept) + 1, -1.0), np.zeros(len(kept) + 1, bool)
    np.maximum.at(wait_before, owner, waits)
    gap_before[owner[put]] = True
    speeds, next_speeds, lengths = rows[kept, 3], following[kept, 3], lengths[kept]
    ways = _ways(speeds + next_speeds)
    begins = (ways != np.roll(ways, 1)) | (wait_before[:-1] >= 0.0) | gap_before[:-1]
    begins[0] |= not line.closed

    travel = np.r_[0.0, np.cumsum(lengths)]
    pieces["start"], pieces["chord"] = rows[kept, :3], chords[kept]
    pieces["distance"], pieces["length"] = travel[:-1], lengths
    pieces["start_direction"], pieces["end_direction"] = _directions(chords[kept], lengths, begins)
    for name, signed in ("start_square", speeds), ("end_square", next_speeds):
        pieces[name] = np.where(signed * ways > 0.0, signed * signed, 0.0)

    firsts = np.flatnonzero(begins) if begins.any() else np.zeros(1, int)
    legs = np.zeros(len(firsts), layout_of(Leg).dtype)
    legs["distance"], legs["way"] = travel[firsts], ways[firsts]
    legs["length"] = np.diff(np.r_[travel[firsts], travel[-1] + travel[firsts[0]]])
    legs["wait"], legs["after_gap"] = np.maximum(wait_before[firsts], 0.0), gap_before[firsts]
    return LaidOut(line, pieces, legs, float(travel[-1]), not begins.any(), digest)


def _ways(speeds: Numbers) -> Numbers:
    """Return 1 or -1 for each piece. One with no speed goes the way of the last that had any."""
    latest = np.maximum.accumulate(np.where(speeds != 0.0, np.arange(len(speeds)), 0))
    return np.where(speeds[latest] < 0.0, -1.0, 1.0)


def _directions(
    chords: Numbers, lengths: Numbers, begins: npt.NDArray[np.bool_]
) -> tuple[Numbers, Numbers]:
    """Return both tangents of each piece: those of the circle through a point and its two."""
    along, size = chords / lengths[:, None], lengths[:, None]
    mixed = along * np.roll(size, 1, axis=0) + np.roll(along, 1, axis=0) * size
    mixed = np.where(begins[:, None] | (lengths_of(mixed)[:, None] < 1e-6 * size), along, mixed)
    starts = mixed / lengths_of(mixed)[:, None]
    return starts, np.where(np.roll(begins, -1)[:, None], along, np.roll(starts, -1, axis=0))
