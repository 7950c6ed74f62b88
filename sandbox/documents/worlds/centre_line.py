"""Reads a table of a track's centre line, with its widths."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.documents.axes import Axes, Numbers
from sandbox.documents.parts.headings import names_torque
from sandbox.documents.tables import Table, name_and_unit, peek_table, read_table
from sandbox.documents.units import FOOT
from sandbox.documents.worlds.world import Choices, near_origin
from sandbox.errors import InputError

MAX_LENGTH = 100_000.0  # m
MAX_ROWS = 200_000
WIDTHS = 2.0, 200.0  # m
_LEAST_LENGTH = 30.0  # m
_LEAST_STEP = 0.25  # m; a point that is nearer to the last adds only noise.
_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "km": 1000.0, "ft": FOOT}
_PADDING = {"w", "tr", "track", "road", "width", "pos", "position", "centre", "center", "line"}
_GPS_PADDING = {*_PADDING, "gps", "gnss", "wgs", "deg", "degrees", "dd"}
_ROLES = {"r": "right", "l": "left", "east": "x", "easting": "x", "north": "y", "northing": "y"}
_ROLES |= dict.fromkeys(("elevation", "height", "altitude"), "up")
_ROLES |= {it: it for it in ("x", "y", "z", "right", "left")}
_BARE = {"x": 0, "y": 1, "right": 2, "left": 3}
_FORM = "x and y, then a width or a right and a left width"
_PROJECT = "project them to x and y in metres first, such as UTM's easting and northing"


class CentreLine(NamedTuple):
    """In our axes."""

    points: Numbers
    widths: Numbers  # From the line to the left edge, and to the right.
    closed: bool


def is_centre_line(path: Path) -> bool:
    """Tell whether a table names a track's columns or, with no header, looks like one."""
    if peek_table(path, _is_header) or peek_table(path, is_in_degrees):
        return True
    if not (table := peek_table(path)) or table.header or table.width != len(_BARE):
        return False
    try:
        values = table.numbers(range(table.width))[0]
    except InputError:
        return False
    is_engine_curve = values[-1, 0] > 1000.0 and np.diff(values[:, 0]).min(initial=1e9) > 0.0
    return bool(values[:, 2:].min() > 0.0 and values[:, 2:].max() < 50.0 and not is_engine_curve)


def is_in_degrees(header: list[str]) -> bool:
    """Tell whether a header is that of a line on the globe, as a GPS logger or a map gives it."""
    names = {" ".join(word for word in _words(it) if word not in _GPS_PADDING) for it in header}
    on_globe = names & {"lat", "latitude"} and names & {"lon", "lng", "long", "longitude"}
    return bool(on_globe) and not _is_header(header) and not names_torque(header)


def read_centre_line(path: Path, choices: Choices, report: list[str]) -> CentreLine:
    """Return a line whose points are apart. It is closed if it ends near its start."""
    is_header = _is_header if peek_table(path, _is_header) else None
    if not is_header and peek_table(path, is_in_degrees):
        raise InputError(f"{path}: its points are in latitude and longitude; {_PROJECT}")
    table = read_table(path, is_header, most_rows=MAX_ROWS)
    places = _places(table, report)
    values, lines = table.numbers([*places.values()])
    units = [_metres_in(table, place, choices) for place in places.values()]
    columns = dict(zip(places, (values * units).T, strict=True))
    if (huge := np.argwhere(abs(values) > 1e9)).size:
        where = f"{path}, line {lines[huge[0, 0]]}: {table.title([*places.values()][huge[0, 1]])}"
        raise InputError(f"{where}: it is outside -1e9 to 1e9")
    if "up" in columns:
        columns["z" if "y" in columns else "y"] = columns.pop("up")
    points = np.column_stack([columns.get(it, np.zeros(len(values))) for it in "xyz"])
    _, y, z = np.ptp(points, axis=0)
    is_map = y >= z if {"y", "z"} <= places.keys() else "y" in places
    axes = choices.axes(Axes("+y", "+z") if is_map else Axes())
    report.append(f"Read as {axes}" + " (--frame and --scale change this)" * (not choices.frame))
    points, widths = (
        near_origin(axes.lengths(points), report),
        _widths(path, columns, axes, choices),
    )
    totals = widths.sum(1)
    if (wrong := np.flatnonzero((widths.min(1) < 0) | (totals.clip(*WIDTHS) != totals))).size:
        left, right = widths[wrong[0]]
        raise InputError(
            f"{path}, line {lines[wrong[0]]}: widths of {left:g} m to the left and {right:g} m to "
            f"the right must not be negative, and must make {WIDTHS[0]:g} to {WIDTHS[1]:g} m"
        )
    return _tidied(path, points, widths)


def _words(heading: str) -> list[str]:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", "_", heading)
    return re.findall("[a-z]+", name_and_unit(spaced)[0])


def _role(heading: str) -> str:
    words = _words(heading)
    rest = [it for it in words if it not in _PADDING and it not in _METRES]
    if not rest:
        return "width" if {"w", "width"} & {*words} else ""
    return _ROLES.get(rest[0], "") if len(rest) == 1 else ""


def _is_header(cells: list[str]) -> bool:
    roles = {*map(_role, cells)}
    return "x" in roles and bool(roles & {"y", "z"})


def _places(table: Table, report: list[str]) -> dict[str, int]:
    if not table.header:
        if table.width != len(_BARE):
            raise InputError(f"{table.path}: give it a header that names {_FORM}")
        report.append("With no header, the columns are taken as x, y, right width and left width")
        return _BARE
    places: dict[str, int] = {}
    for place, heading in enumerate(table.header):
        if (role := _role(heading)) in places:
            raise InputError(
                f"{table.path}: {table.title(places[role])} and {heading} are the same"
            )
        places |= {role: place} if role else {}
    if not _is_header(table.header) or ("left" in places) != ("right" in places):
        raise InputError(f"{table.path}: its header must name {_FORM}")
    if ignored := [it for it in table.header if it and not _role(it)]:
        report.append(f"These columns are ignored: {', '.join(ignored[:12])}")
    return places


def _metres_in(table: Table, place: int, choices: Choices) -> float:
    """Return the unit that a heading gives, as "x (ft)" and "x_m" do. A scale overrules it."""
    heading = table.header[place] if table.header else "x"
    unit = name_and_unit(heading)[1] or next((it for it in _words(heading) if it in _METRES), "m")
    unit = re.sub(r"^met(er|re)s?$", "m", unit).replace("feet", "ft")
    if choices.scale is None and unit not in _METRES:
        known = ", ".join(_METRES)
        raise InputError(f"{table.path}: {heading}: the unit must be {known}; or give --scale")
    return _METRES[unit] if choices.scale is None else 1.0


def _widths(path: Path, columns: dict[str, Numbers], axes: Axes, choices: Choices) -> Numbers:
    if choices.width:
        return np.full((len(columns["x"]), 2), choices.width / 2.0)
    if "left" in columns:
        return np.column_stack([columns["left"], columns["right"]]) / axes.scale
    if "width" in columns:
        return np.column_stack([columns["width"]] * 2) / (2.0 * axes.scale)
    raise InputError(f"{path}: it has no column named width, or right and left; give --width")


def _tidied(path: Path, points: Numbers, widths: Numbers) -> CentreLine:
    travel = np.r_[0.0, np.cumsum(np.linalg.norm(np.diff(points[:, ::2], axis=0), axis=1))]
    if not _LEAST_LENGTH <= travel[-1] <= MAX_LENGTH:
        raise InputError(
            f"{path}: the line is {travel[-1]:,.1f} m long, which is outside {_LEAST_LENGTH:g} to "
            f"{MAX_LENGTH:,.0f} m; if it is not in metres, give --scale"
            + f". If its points are in latitude and longitude, {_PROJECT}"
            * bool(travel[-1] < 1.0)
        )
    kept = np.unique(travel // _LEAST_STEP, return_index=True)[1]
    kept = kept[np.diff(travel[kept], prepend=-np.inf) > 0.2 * _LEAST_STEP]
    steps, gap = np.diff(travel[kept]), float(np.linalg.norm((points[kept[-1]] - points[0])[::2]))
    closed = len(kept) > 3 and gap < min(max(1.5 * steps.max(), widths[0].sum()), travel[-1] / 2.5)
    if closed and gap < _LEAST_STEP:
        kept = kept[:-1]
    return CentreLine(points[kept], widths[kept], bool(closed))
