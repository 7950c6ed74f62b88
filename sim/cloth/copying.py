"""Copies a cloth's tears and dents to the same cloth in another scene."""

import zlib

import numpy as np
import numpy.typing as npt

from sim.cloth.piece import Piece, piece_of
from sim.cloth.rows import POSITION, VELOCITY
from sim.cloth.state import IDLE, NONE, Cloths
from sim.cloth.tearing import part
from sim.jit import Int32, Record, Table, kernel
from sim.parameters.declare import LARGEST
from sim.parameters.paths import ParameterError

_DENT_UNIT = 2.0**-13  # Every number of a dent is between -2 and 2.
_DENTS = ("weave", ("warp_length", "weft_length", "skew")), ("hinges", ("cosine", "sine"))


class _Owners(Record):
    points: Table[Int32]  # By corner.


@kernel
def _tear_alike(cloths: Cloths, row: int, owners: _Owners, corner: int) -> None:
    """Split the point at a corner, which takes with it the others that have the same owner."""
    piece = piece_of(cloths, row)
    old = piece.corners[corner].point
    other = piece.knots[old].first_corner if old != IDLE else NONE
    while other != NONE:
        piece.corners[other].leaves = owners.points[other] == owners.points[corner]
        other = piece.corners[other].next
    if old != IDLE and piece.sheet.point_count + 1 < len(piece.points):
        part(piece, old)


def _dent_arrays(piece: Piece) -> list[npt.NDArray[np.float32]]:
    return [getattr(piece, table).array[name] for table, names in _DENTS for name in names]


def corners_bytes(piece: Piece, whole: npt.NDArray[np.intp]) -> bytes:
    """Return how the point at each corner differs from that in the ``whole`` mesh."""
    return zlib.compress((piece.corners.array["point"] - 1 - whole.ravel()).astype("<i4").tobytes())


def dents_bytes(piece: Piece) -> bytes:
    """Return its shape at rest."""
    numbers = np.concatenate([it.ravel() for it in _dent_arrays(piece)])
    return zlib.compress(np.rint(numbers / _DENT_UNIT).astype("<i2").tobytes())


def numbers_in(name: str, data: bytes, kind: str, count: int) -> npt.NDArray[np.float64]:
    """Undo the compression of a known count of numbers, or raise ParameterError."""
    size = count * np.dtype(kind).itemsize
    try:
        raw = zlib.decompressobj().decompress(data, size + 1)
    except zlib.error:
        raw = b""
    if len(raw) != size or not np.all(
        abs(numbers := np.frombuffer(raw, kind).astype(float)) <= LARGEST
    ):
        raise ParameterError(name, "they are not those of this cloth")
    return numbers


def dent_count(piece: Piece) -> int:
    """Return how many numbers ``dents_bytes`` holds."""
    return sum(it.size for it in _dent_arrays(piece))


def tear_alike(cloths: Cloths, row: int, points: npt.NDArray[np.intp]) -> None:
    """Make the splits that a cloth lacks, given the point from 0 that each corner should be."""
    owners, have = _Owners(), cloths.sheets[row].point_count
    owners.points.assign(points.astype(np.int32).tobytes())
    wanted, corners = np.unique(points, return_index=True)
    for corner in corners[wanted >= have].tolist():
        _tear_alike(cloths, row, owners, corner)


def dent_alike(piece: Piece, numbers: npt.NDArray[np.float64]) -> None:
    """Give a cloth a shape at rest."""
    for array in _dent_arrays(piece):
        array[:], numbers = (
            numbers[: array.size].reshape(array.shape) * _DENT_UNIT,
            numbers[array.size :],
        )


def lay_alike(piece: Piece, positions: npt.NDArray[np.float64]) -> None:
    """Put its points somewhere, at rest."""
    rows = piece.points.array[1 : piece.sheet.point_count + 1]
    count = min(len(rows), len(positions))
    rows[:count, POSITION] = positions[:count] - np.array(piece.sheet.origin)
    rows[:, VELOCITY] = 0.0
