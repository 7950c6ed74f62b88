"""Reads the CSV log of a vehicle in a game, which ``docs/game-logs.md`` describes."""

import difflib
import math
import re
from array import array
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.documents.axes import Numbers
from sandbox.documents.inputs_csv import NO_TIME, control_and_unit, names_time
from sandbox.documents.script import ANALOGUE
from sandbox.documents.tables import finite_number, peek_table, read_table
from sandbox.documents.worlds.centre_line import is_in_degrees
from sandbox.errors import InputError
from sim.parameters.declare import LARGEST

MAX_LOG_BYTES = 128 * 2**20
AUTO, NEUTRAL, REVERSE, FORWARD = 1001.0, 1002.0, 1003.0, 1004.0  # Gears that are given as words.

VECTORS = {
    "position": ("px", "py", "pz"),
    "rotation": ("qx", "qy", "qz", "qw"),
    "velocity": ("vx", "vy", "vz"),
    "angular_velocity": ("wx", "wy", "wz"),
}
# By column, which has the wheel's number after it: our channel, and its power of length.
WHEEL_COLUMNS = {
    "jounce": ("jounce", 1),
    "omega": ("spin", 0),
    "steer": ("steer", 0),
    "long_slip": ("longitudinal_slip", 0),
    "lat_slip": ("slip_angle", 0),
    "load": ("load", 1),
    "long_force": ("longitudinal_force", 1),
    "lat_force": ("lateral_force", 1),
}
GEARS = ("gear", "gear_request")
_PARTS = tuple(part for parts in VECTORS.values() for part in parts)
_COLUMNS = ("time", *_PARTS, "engine_speed", "asleep", *GEARS, *ANALOGUE)
_LONG_NAMES = {"p": "|pos|position", "q": "rot|rotation|quat", "v": "vel|velocity"}
_LONG_NAMES["w"] = "ang_?vel|angular_?velocity"
_WORDS = {
    **dict.fromkeys(("auto", "a", "d"), AUTO),
    **dict.fromkeys(("neutral", "n"), NEUTRAL),
    **dict.fromkeys(("reverse", "r"), REVERSE),
    "forward": FORWARD,
}
_FLAGS = {"true": 1.0, "false": 0.0}
_TURNING = {"rad/s": 1.0, "deg/s": math.pi / 180, "°/s": math.pi / 180, "rpm": math.pi / 30}
_ANGLE = {"rad": 1.0, "deg": math.pi / 180, "°": math.pi / 180}
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001}
_SPEED = {f"{name}/s": it for name, it in _METRES.items()} | {"km/h": 1 / 3.6}
_UNITS = (  # A pattern of columns, the units that they may name, and whether those hold a length.
    (r"time", {"s": 1.0, "ms": 1e-3}, False),
    (r"p[xyz]|jounce\d+", _METRES, True),
    (r"v[xyz]", _SPEED, True),
    (r"(load|long_force|lat_force)\d+", {"n": 1.0, "kn": 1e3}, True),
    (r"w[xyz]|engine_speed|omega\d+", _TURNING, False),
    (r"(steer|lat_slip)\d+", _ANGLE, False),
    (r".*", {"-": 1.0, "%": 0.01}, False),
)


class Log(NamedTuple):
    """Columns by their standard names, in the log's axes and unit of length. NaN is no value."""

    path: Path
    times: Numbers  # They never fall.
    lines: list[int]  # Of each row, in the file.
    columns: dict[str, Numbers]
    ignored: list[str]  # Headings, each with a guess at what was meant, if there is one.


class _Column(NamedTuple):
    place: int
    name: str
    factor: float


def is_log(path: Path) -> bool:
    """Tell whether a file begins as a table with a column of time, and is no GPS trace."""
    if not (table := peek_table(path, names_time)):
        return False
    return "px" in dict(map(_standard_name, table.header)) or not is_in_degrees(table.header)


def read_log(path: Path, scale: float = 1.0) -> Log:
    """Read a log. A heading that names a unit of length is brought to ``scale`` to the metre."""
    file = read_table(path, names_time, NO_TIME, MAX_LOG_BYTES, most_rows=MAX_LOG_BYTES // 16)
    values, numbers = array("d"), []
    columns, ignored = _columns_of(path, file.header, scale)
    places = [it.place for it in columns]
    marks = file.decimal_marks()
    for number, cells in file.rows():
        try:
            row = [float(cells[place]) for place in places] if marks == "." else [math.nan]
        except ValueError:
            row = [math.nan]
        if not math.isfinite(sum(row)):
            source = f"{path}, line {number}"
            row = [_value_of(source, it, cells[it.place], marks) for it in columns]
        values.extend(row)
        numbers.append(number)
    table = np.array(values).reshape(-1, len(columns)) * [it.factor for it in columns]
    found = {it.name: table[:, i] for i, it in enumerate(columns)}
    log = Log(path, found.pop("time"), numbers, found, ignored)
    _check_rows(log)
    for name in [name for name, it in found.items() if np.isnan(it).all()]:
        ignored.append(f"{name} (it is empty)")
        del found[name]
    return log


def _standard_name(heading: str) -> tuple[str, str]:
    name, unit = control_and_unit(heading)
    name = name.replace(".", "_")
    for letter, longer in _LONG_NAMES.items():
        if match := re.fullmatch(rf"(?:{letter}|{longer})_?([xyzw])", name):
            return letter + match[1], unit
    if match := re.fullmatch(rf"({'|'.join(WHEEL_COLUMNS)})_?(\d{{1,2}})", name):
        return f"{match[1]}{int(match[2])}", unit
    return ("engine_speed", "rpm") if name in ("rpm", "engine_rpm") else (name, unit)


def _columns_of(path: Path, header: list[str], scale: float) -> tuple[list[_Column], list[str]]:
    columns, ignored = dict[str, _Column](), []
    names = [_standard_name(cell) for cell in header]
    absent = [name for name in _COLUMNS if name not in dict(names)]
    for place, (name, unit) in enumerate(names):
        if name in columns:
            raise InputError(f"{path}: there are two columns for {name}")
        if name not in _COLUMNS and name.rstrip("0123456789") not in WHEEL_COLUMNS:
            near = difflib.get_close_matches(name, absent, 1, 0.75)
            guess = f" (did you mean {near[0]}?)" if near else ""
            ignored += [header[place] + guess] if name else []
            continue
        if name in WHEEL_COLUMNS and name not in _COLUMNS:
            ignored.append(f"{header[place]} (it needs a wheel's number, as in {name}0)")
            continue
        units, is_length = next(it[1:] for it in _UNITS if re.fullmatch(it[0], name))
        if unit and unit not in units:
            known = ", ".join(units)
            raise InputError(f"{path}: column {header[place]!r}: its unit can only be {known}")
        factor = units[unit] * (scale if is_length else 1.0) if unit else 1.0
        columns[name] = _Column(place, name, factor)
    for vector, parts in VECTORS.items():
        lacking = [it for it in parts if it not in columns]
        if lacking and (len(lacking) < len(parts) or vector in ("position", "rotation")):
            what = "a quaternion" if vector == "rotation" else f"the {vector.replace('_', ' ')}"
            others = f"; these were not understood: {', '.join(ignored[:8])}" if ignored else ""
            raise InputError(
                f"{path}: there is no column {lacking[0]}, and {what} needs "
                f"{', '.join(parts)}{others}"
            )
    return list(columns.values()), ignored


def _value_of(source: str, column: _Column, cell: str, marks: str) -> float:
    words = _WORDS if column.name in GEARS else _FLAGS
    if not cell or cell.lower() in words:
        return words.get(cell.lower(), math.nan)
    share = 0.01 / column.factor if cell.endswith("%") else 1.0
    try:
        return finite_number(cell.removesuffix("%").rstrip(), marks) * share
    except ValueError as error:
        remedy = "; end the log before this line" * ("finite" in str(error))
        raise InputError(f"{source}: {column.name}: {error}{remedy}") from None


def _check_rows(log: Log) -> None:
    def refuse(wrong: np.ndarray, reason: str, values: Numbers | None = None) -> None:
        if wrong.any():
            row = int(wrong.argmax())
            text = reason if values is None else reason.format(values[row])
            raise InputError(f"{log.path}, line {log.lines[row]}: {text}")

    refuse(np.isnan(log.times), "time: it is empty")
    refuse(np.diff(log.times, prepend=-np.inf) < 0, "time: it goes back, to {:g} s", log.times)
    for name, values in log.columns.items():
        refuse(abs(values) > LARGEST, name + ": {:g} is too great", values)
        if name in GEARS:
            refuse(values % 1 > 0, name + ": {:g} is not a whole number", values)
        elif name in ANALOGUE:
            low = -1 if name.startswith(("steer", "thrust")) else 0
            wrong = (values < low - 1e-3) | (values > 1.001)
            hint = f"; for percentages, head it {name} (%)"
            refuse(wrong, f"{name}: {{:g}} is outside {low} to 1{hint}", values)
    pose = np.array([log.columns[it] for it in (*VECTORS["position"], *VECTORS["rotation"])])
    empty, size = np.isnan(pose), np.linalg.norm(pose[3:], axis=0)
    refuse(empty.any(0) & ~empty.all(0), "only a part of the pose is there; is the line cut short?")
    refuse(abs(size - 1) > 0.05, "qx, qy, qz, qw: their length is {:.3g}, not 1", size)
    if len(np.unique(log.times[~empty.any(0)])) < 2:
        raise InputError(f"{log.path}: it needs at least two rows with a pose, at different times")
