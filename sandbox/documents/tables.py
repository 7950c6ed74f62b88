"""The one reader of users' tables of numbers, as spreadsheets, loggers and games save them."""

import csv
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sandbox.documents.axes import Numbers
from sandbox.documents.files import MAX_TEXT_BYTES, blaming, read_text
from sandbox.errors import InputError

MAX_ROWS = 1_000_000
_SEPARATORS = "\t;|, "  # A comma may also be a decimal mark, so it comes late.
_MOST_TITLE_LINES = 100
_TELLING_ROWS = 1000  # Enough to show how a file writes its numbers.
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?A](\W|$))|//")  # Unlike a spreadsheet's #DIV/0!
_NUMBER = re.compile(r"[-+\u2212]?([.,]?\d[\d.,'\s]*(e[-+]?\d+)?%?|nan|inf(inity)?)", re.I)
_GROUPED = re.compile(r"[-+\u2212]?[1-9]\d{0,2}([.,'\s])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
_UNIT = re.compile(r"[\[(].*[\])]|[-%°]|m?s|[cmk]?m|ft|deg|rad|k?n|rpm|1/min|n.?m|kw|hp|ps", re.I)
_QUANTITY = re.compile(r"torque|power|speed|.[\[(]", re.I)  # Which no row of units holds.

IsHeader = Callable[[list[str]], bool]


class Table(NamedTuple):
    """A file whose layout is known. ``rows`` and ``numbers`` read its body."""

    path: Path
    lines: list[str]
    start: int  # The body's first line, from 0.
    separator: str
    header: list[str]  # Empty if there is none. A row of units is joined in, as "name (unit)".
    width: int

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yield the line number and at least ``width`` cells of each row that holds anything."""
        for number, line in enumerate(islice(self.lines, self.start, None), self.start + 1):
            cells = _cells(line, self.separator)
            if not any(cells) or _is_comment(line, self.separator):
                continue
            if any(cells[self.width :]):
                first = "header" if self.header else "usual row"
                reason = f"it has {len(cells)} values, but the {first} has {self.width}"
                raise InputError(f"{self.path}, line {number}: {reason}")
            yield number, cells + [""] * (self.width - len(cells))

    def holds_row(self, line: str) -> bool:
        """Tell whether a line is neither blank nor a comment."""
        return any(_cells(line, self.separator)) and not _is_comment(line, self.separator)

    def title(self, place: int) -> str:
        """Return what a message calls a column."""
        return self.header[place] if self.header and self.header[place] else f"column {place + 1}"

    def decimal_marks(self) -> str:
        """Return the marks that some cell shows to be decimal, as 0,5 does and 1,000 does not."""
        marks = set()
        for count, (_, cells) in enumerate(self.rows()):
            for cell in cells:
                if ("." in cell or "," in cell) and _NUMBER.fullmatch(cell):
                    grouped = _GROUPED.fullmatch(cell)
                    marks |= set((grouped[3] or "") if grouped else cell) & {".", ","}
            if marks and count >= _TELLING_ROWS:
                break
        return "".join(marks) or ("" if self.separator == ";" else ".")

    def numbers(self, places: Sequence[int], gaps: bool = False) -> tuple[Numbers, list[int]]:
        """Return some columns, as rows of finite numbers, and the line of each row.

        With ``gaps`` an empty cell is NaN. Otherwise it is refused.
        """
        rows = list(self.rows())
        if not rows:
            raise InputError(f"{self.path}: there are no rows under the header")
        marks = self.decimal_marks()
        values = np.full((len(rows), len(places)), np.nan)
        for row, (line, cells) in enumerate(rows):
            for column, place in enumerate(places):
                try:
                    if cells[place] or not gaps:
                        values[row, column] = finite_number(cells[place], marks)
                except ValueError as error:
                    where = f"{self.path}, line {line}: {self.title(place)}"
                    raise InputError(f"{where}: {error}") from None
        return values, [line for line, _ in rows]


def read_table(
    path: Path,
    is_header: IsHeader | None = None,
    lacking: str = "there is no table of numbers in it",
    limit: int = MAX_TEXT_BYTES,
    most_rows: int = MAX_ROWS,
) -> Table:
    """Find a file's table: by ``is_header``, or else by its numbers, when it may have no header."""
    lines = read_text(path, limit=limit).splitlines()
    if len(lines) > most_rows:
        raise InputError(f"{path}: it has more than the limit of {most_rows:,} rows")
    if table := _table_in(path, lines, is_header):
        return table
    raise InputError(f"{path}: {lacking}")


def peek_table(path: Path, is_header: IsHeader | None = None) -> Table | None:
    """Return the first lines of a file's table, if it has one, to tell what kind of file it is."""
    with blaming(path), path.open("rb") as file:
        head = file.read(2**16)
    lines = head.decode("utf-8-sig", "replace").replace("\0", "").lstrip("\ufffd").splitlines()
    return _table_in(path, lines[:-1] if len(head) == 2**16 else lines, is_header)


def name_and_unit(heading: str) -> tuple[str, str]:
    """Split a heading such as ``Wheel speed (m/s)`` into ``wheel_speed`` and ``m/s``."""
    name, *unit = (part.strip() for part in re.split(r"[\[\]()]", heading.lower()))
    return re.sub(r"[\s-]+", "_", name), unit[0] if unit else ""


def plain_number(cell: str) -> float:
    """Return the number in a cell that has a decimal point or comma, or raise ValueError."""
    return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))


def _cells(line: str, separator: str) -> list[str]:
    if separator == "|":
        line = re.split(r"[;#]|//", line)[0]  # Assetto Corsa's comments.
    if separator == " ":
        return line.split()
    if '"' not in line:
        return [cell.strip() for cell in line.split(separator)]
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def _is_comment(line: str, separator: str) -> bool:
    line = line.lstrip(' "')
    return bool(_COMMENT.match(line)) or (separator != ";" and line.startswith(";"))


def _headings(line: str, separator: str) -> list[str]:
    return _cells(re.sub(r'^(\s*"?)(#+|//)\s*', r"\1", line), separator)


def _table_in(path: Path, lines: list[str], is_header: IsHeader | None) -> Table | None:
    if not is_header:
        return _by_numbers(path, lines)
    for number, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for separator in _SEPARATORS[:-1]:
            header = _headings(line, separator)
            if len(header) > 1 and is_header(header):
                table = Table(path, lines, number + 1, separator, header, len(header))
                if not _is_comment(line, separator) or _heads_numbers(table):
                    return _with_units(table)
    return None


def _heads_numbers(table: Table) -> bool:
    """Tell a header that has a # before it from a comment above the real one."""
    ahead = table.lines[table.start : table.start + _MOST_TITLE_LINES]
    rows = (_cells(it, table.separator) for it in ahead if not _is_comment(it, table.separator))
    cells = next(filter(any, rows), [])
    return any(map(_NUMBER.fullmatch, cells)) or _are_units(cells)


def _are_units(cells: list[str]) -> bool:
    return any(map(_UNIT.fullmatch, cells)) and not any(map(_NUMBER.fullmatch, cells))


def _with_units(table: Table) -> Table:
    for number in range(table.start, min(table.start + 3, len(table.lines))):
        cells = _headings(table.lines[number], table.separator)
        if _are_units(cells) and len(cells) <= table.width:
            return table._replace(start=number + 1, header=_joined(table.header, cells))
        if any(cells):
            break
    return table


def _joined(names: list[str], units: list[str]) -> list[str]:
    units = [it.strip("[]() ") for it in units] + [""] * len(names)
    return [f"{name} ({unit})" if unit else name for name, unit in zip(names, units, strict=False)]


def _layout(line: str) -> tuple[str, int, int] | None:
    """Return the separator, width and first number's place of a line with two numbers or more."""
    for separator in _SEPARATORS:
        cells = _cells(line, separator)
        places = [i for i, it in enumerate(cells) if _NUMBER.fullmatch(it)]
        is_prose = separator == " " and len(places) < len(cells)
        if len(places) > 1 and not is_prose and not _is_comment(line, separator):
            return separator, max(i for i, it in enumerate(cells) if it) + 1, places[0]
    return None


def _by_numbers(path: Path, lines: list[str]) -> Table | None:
    layouts = [_layout(it[:4096]) for it in lines[: 3 * _MOST_TITLE_LINES]]
    if not any(layouts):
        return None
    usual = Counter(filter(None, layouts)).most_common(1)[0][0]
    (separator, width, first), start = usual, layouts.index(usual)
    above: list[list[str]] = []  # Rows of words as wide as the table, the nearest first.
    doubtful = start  # A row of words and numbers is a title, unless it is under a header.
    for number in reversed(range(start)):
        cells = _headings(lines[number], separator)
        comment = _is_comment(lines[number], separator)
        lead = "".join(cells[first : first + 1])
        numeric = _NUMBER.fullmatch(lead) or (layouts[number] and re.match(r"[-#]?\d|$", lead))
        if len(cells) > 1 and numeric and not (above or comment):
            start = number  # A row with a gap or a slip, which must not pass for a title.
        elif sum(map(bool, cells)) > width / 2 and len(cells) >= width:
            if not any(map(_NUMBER.fullmatch, cells)) and (separator != " " or len(cells) == width):
                above.append(cells)
                start = min(start, doubtful)
            elif not (above or comment or separator == " "):
                doubtful = number
                start = number if layouts[number] else start
        elif any(cells) and above:
            break
    header = above[0] if above else []
    mostly_units = sum(bool(_UNIT.fullmatch(it)) for it in header) >= len(header) / 2
    if len(above) > 1 and mostly_units and not any(map(_QUANTITY.search, header)):
        header = _joined(above[1], header)
    return Table(path, lines, start, separator, header, max(width, len(header)))


def finite_number(cell: str, marks: str) -> float:
    """Return the number in a cell of a table with some decimal marks, or raise ValueError."""
    if not _NUMBER.fullmatch(cell) or cell.endswith("%"):
        raise ValueError(f"{cell[:40]!r} is not a number" if cell else "it is empty")
    digits = cell
    if (grouped := _GROUPED.fullmatch(cell)) and (
        grouped[1] not in marks or grouped[2] or grouped[3]
    ):
        if not marks and grouped[1] in ".," and not grouped[2]:
            raise ValueError(f"{cell!r} could mean thousands or a fraction; save it ungrouped")
        digits = cell.replace(grouped[1], "")
    try:
        number = plain_number(digits)
    except ValueError:
        raise ValueError(f"{cell[:40]!r} is not a number") from None
    if not math.isfinite(number):
        raise ValueError(f"it is {cell[:40]}, and must be a finite number")
    return number
