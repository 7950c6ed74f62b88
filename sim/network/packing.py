"""Quantises the states of bodies: coarsely in about 15 bytes, finely in 42, or at rest in 24."""

import math
import struct

import numpy as np
import numpy.typing as npt

from sim.network.states import STATE, Floats, Rows, sizes
from sim.parameters.declare import LARGEST

GRID = 0.004  # m between coarse positions.
_ROTATION_BITS, _VELOCITY_BITS, _SPIN_BITS, _WIDEST = 8, 7, 6, 32
_FASTEST = 6e4  # What half precision holds.
_HALF_ROOT = math.sqrt(0.5)  # No part of a unit quaternion but its greatest exceeds this.
_OTHERS = np.array([[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]])
_FRAME = struct.Struct("<4B3i2f")  # Bits of ids, x, y and z; a corner in cells; two top speeds.
_POSE = [("id", "<u4"), ("position", "<f4", 3), ("rotation", "<i2", 4)]
REST, FINE = np.dtype(_POSE), np.dtype([*_POSE, ("velocity", "<f4", 3), ("spin", "<f2", 3)])
FRAME_BYTES = _FRAME.size


class PacketError(ValueError):
    """A packet or a message is not one that a peer would send."""


def packed(states: Rows, layout: np.dtype[np.void]) -> bytes:
    """Return some states as ``FINE`` or ``REST``."""
    rows = np.zeros(len(states), layout)
    rows["id"], rows["position"] = states["id"], states["position"].clip(-LARGEST, LARGEST)
    rows["rotation"] = np.rint(states["rotation"] * 32767.0)
    for name in ("velocity", "spin") if layout is FINE else ():
        rows[name] = states[name].clip(-_FASTEST, _FASTEST)
    return rows.tobytes()


@np.errstate(invalid="ignore")
def unpacked(data: bytes, layout: np.dtype[np.void]) -> Rows:
    """Undo that."""
    rows = np.frombuffer(data, layout)
    states = np.zeros(len(rows), STATE)
    for name in layout.names or ():
        states[name] = rows[name]
    lengths = sizes(states["rotation"])
    if not np.all(abs(lengths / 32767.0 - 1.0) < 0.01):
        raise PacketError("a rotation is not of unit length")
    states["rotation"] /= lengths[:, None]
    states["slack"], states["asleep"] = (5e-4, 1e-4, 2e-3, 2e-3), layout is REST
    states["slack"][:, 0] += 1e-7 * sizes(states["position"])
    return _checked(states)


def _checked(states: Rows) -> Rows:
    for name, most in ("position", LARGEST), ("velocity", _FASTEST), ("spin", _FASTEST):
        if not np.all(abs(states[name]) <= most):
            raise PacketError(f"a {name} is out of range")
    return states


def _cells_of(states: Rows) -> npt.NDArray[np.int64]:
    return np.asarray(np.rint(states["position"] / GRID).clip(1 - 2**31, 2**31 - 1), np.int64)


def _leading_widths(states: Rows) -> list[int]:
    spans = np.ptp(_cells_of(states), axis=0).tolist()
    return [it.bit_length() for it in (int(states["id"].max()), *spans)]


def _all_widths(leading: list[int]) -> npt.NDArray[np.intp]:
    return np.array([*leading, 2, *[_ROTATION_BITS] * 3, *[_VELOCITY_BITS] * 3, *[_SPIN_BITS] * 3])


def coarse_bytes(states: Rows) -> float:
    """Return the most that each takes, when any of some states are packed together."""
    return float(_all_widths(_leading_widths(states)).sum()) / 8.0 if len(states) else 0.0


def _levels(bits: int) -> int:
    """Return how many steps there are to each side of zero, which is exact."""
    return (1 << bits - 1) - 1


def _stepped(shares: Floats, bits: int) -> Floats:
    return np.asarray(np.rint(shares.clip(-1.0, 1.0) * _levels(bits)) + _levels(bits))


def _bit_places(widths: npt.NDArray[np.intp]) -> tuple[npt.NDArray[np.intp], npt.NDArray[np.intp]]:
    """Return the field of each bit of a row, and its place in that."""
    fields = np.arange(len(widths)).repeat(widths)
    return fields, np.arange(len(fields)) - (widths.cumsum() - widths)[fields]


def packed_coarsely(states: Rows) -> bytes:
    """Pack a rotation as its three least parts, and speeds by their roots, so slow is fine."""
    if not len(states):
        return b""
    cells, leading, turns = _cells_of(states), _leading_widths(states), states["rotation"]
    greatest = abs(turns).argmax(1)
    signs = np.sign(np.take_along_axis(turns, greatest[:, None], 1))
    others = np.take_along_axis(turns, _OTHERS[greatest], 1) * signs / _HALF_ROOT
    columns = [states["id"], cells - cells.min(0), greatest, _stepped(others, _ROTATION_BITS)]
    tops = []
    for name, bits in ("velocity", _VELOCITY_BITS), ("spin", _SPIN_BITS):
        tops.append(top := min(max(float(abs(states[name]).max()), 1e-3), _FASTEST))
        columns.append(_stepped(np.copysign(np.sqrt(abs(states[name]) / top), states[name]), bits))
    fields, places = _bit_places(_all_widths(leading))
    row_bits = np.column_stack(columns).astype(np.int64)[:, fields] >> places & 1
    return _FRAME.pack(*leading, *cells.min(0).tolist(), *tops) + np.packbits(row_bits).tobytes()


def unpacked_coarsely(data: bytes, count: int) -> Rows:
    """Undo that."""
    states = np.zeros(count, STATE)
    if not (count or data):
        return states
    if not count or len(data) < FRAME_BYTES:
        raise PacketError("its coarse states have no frame, or its frame no states")
    *numbers, top_speed, top_spin = _FRAME.unpack_from(data)
    widths = _all_widths(numbers[:4])
    total = count * int(widths.sum())
    is_sane = widths.max() <= _WIDEST and 0.0 < top_speed <= _FASTEST and 0.0 < top_spin <= _FASTEST
    if not is_sane or len(data) != FRAME_BYTES + math.ceil(total / 8):
        raise PacketError("its coarse states do not fit their frame")
    fields, places = _bit_places(widths)
    bits = np.unpackbits(np.frombuffer(data, np.uint8, offset=FRAME_BYTES), count=total)
    weights = np.zeros((len(fields), len(widths)), np.int64)
    weights[np.arange(len(fields)), fields] = 1 << places
    columns = bits.reshape(count, -1) @ weights

    def shares(first: int, bits: int) -> Floats:
        return np.asarray((columns[:, first : first + 3] / _levels(bits) - 1.0).clip(-1.0, 1.0))

    states["id"], states["position"] = columns[:, 0], (columns[:, 1:4] + numbers[4:]) * GRID
    others = shares(5, _ROTATION_BITS) * _HALF_ROOT
    greatest = columns[:, 4]
    turns = np.zeros((count, 4))
    np.put_along_axis(turns, _OTHERS[greatest], others, 1)
    turns[np.arange(count), greatest] = np.sqrt(np.maximum(1.0 - (others * others).sum(1), 0.0))
    states["rotation"] = turns / sizes(turns)[:, None]
    states["slack"][:, :2] = GRID, 3.0 * _HALF_ROOT / _levels(_ROTATION_BITS)
    motions = ("velocity", 8, _VELOCITY_BITS, top_speed), ("spin", 11, _SPIN_BITS, top_spin)
    for column, (name, first, width, top) in enumerate(motions, 2):
        roots, step = shares(first, width), 1.0 / _levels(width)
        states[name] = roots * abs(roots) * top
        states["slack"][:, column] = sizes(abs(roots) + 0.25 * step) * step * top
    return _checked(states)
