"""``--inputs FILE.csv``: a script as a table, with a ``time`` column and one for each control."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.documents.files import blaming
from sandbox.documents.script import ANALOGUE, MAX_CUES, Cue
from sandbox.documents.tables import Table, name_and_unit, plain_number, read_table
from sandbox.errors import InputError
from sim.parameters.validation import validated

_COLUMNS = ("time", *ANALOGUE, "gear")
_OTHER_NAMES = {"t": "time", "seconds": "time", "steering": "steer", "hand_brake": "handbrake"}
_GEAR_WORDS: dict[str, int | str] = {
    **dict.fromkeys(("auto", "a", "d"), "auto"),
    **dict.fromkeys(("neutral", "n"), 0),
    **dict.fromkeys(("reverse", "r"), -1),
}
_UNITS = {"time": {"": 1.0, "s": 1.0, "ms": 1e-3}, "control": {"": 1.0, "-": 1.0, "%": 0.01}}
NO_TIME = "no header names a time column, as in: time,throttle,brake,steer"


class Inputs(NamedTuple):
    """What a file holds."""

    script: tuple[Cue, ...]
    ignored_columns: list[str]


class _Column(NamedTuple):
    place: int
    name: str
    scale: float


def read_inputs(path: Path) -> Inputs:
    """Read a table of inputs. Each value holds until the next; an empty cell changes nothing."""
    table = read_table(path, names_time, NO_TIME, most_rows=MAX_CUES)
    header, columns = table.header, _columns_of(path, table.header)
    script = tuple(_cues(table, columns))
    if not script:
        raise InputError(f"{path}: there are no rows under the header")
    used = {column.place for column in columns}
    return Inputs(script, [cell for place, cell in enumerate(header) if cell and place not in used])


def control_and_unit(heading: str) -> tuple[str, str]:
    """Return the standard name and the unit in a heading such as ``Steering (%)``."""
    name, unit = name_and_unit(heading)
    return _OTHER_NAMES.get(name, name), unit


def names_time(header: list[str]) -> bool:
    """Tell whether a row has a heading for time."""
    return any(control_and_unit(cell)[0] == "time" for cell in header)


def _columns_of(path: Path, header: list[str]) -> list[_Column]:
    columns: dict[str, _Column] = {}
    headings = [control_and_unit(cell) for cell in header]
    absent = [name for name in _COLUMNS if name not in dict(headings)]
    for place, (name, unit) in enumerate(headings):
        units = _UNITS["time" if name == "time" else "control"]
        if name in columns:
            raise InputError(f"{path}: there are two columns for {name}")
        if name in _COLUMNS and unit not in units:
            known = " or ".join(it for it in units if it)
            raise InputError(f"{path}: column {header[place]!r}: its unit can only be {known}")
        if name in _COLUMNS:
            columns[name] = _Column(place, name, units[unit])
        elif near := difflib.get_close_matches(name, absent, 1, 0.75):
            raise InputError(f"{path}: unknown column {header[place]!r}; did you mean {near[0]!r}?")
    if len(columns) == 1:
        raise InputError(f"{path}: no column names a control: {', '.join(_COLUMNS[1:])}")
    return list(columns.values())


def _cues(table: Table, columns: list[_Column]) -> Iterator[Cue]:
    latest = 0.0
    for number, cells in table.rows():
        source = f"{table.path}, line {number}"
        values = {
            it.name: _value_of(source, it, cells[it.place]) for it in columns if cells[it.place]
        }
        with blaming(source):
            cue = validated(values, Cue)
        if cue.time < latest:
            raise InputError(f"{source}: time: {cue.time:g} s comes after {latest:g} s")
        latest = cue.time
        yield cue


def _value_of(source: str, column: _Column, cell: str) -> Any:
    if column.name == "gear" and cell.lower() in _GEAR_WORDS:
        return _GEAR_WORDS[cell.lower()]
    scale = 0.01 if cell.endswith("%") and column.name != "time" else column.scale
    if column.name == "time" and scale != 1.0 and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
        raise InputError(f"{source}: time: {cell!r} could mean thousands or a fraction")
    try:
        number = plain_number(cell.removesuffix("%"))
    except ValueError:
        words = ", auto, N or R" if column.name == "gear" else ""
        raise InputError(f"{source}: {column.name}: {cell!r} is not a number{words}") from None
    return int(number) if column.name == "gear" and number.is_integer() else number * scale
