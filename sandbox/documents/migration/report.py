"""Words a migration for the reader: each value and its rule, then what is lost and what changes."""

import re
import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

from sandbox.documents.migration.ledger import OldValue, Step

_WIDTH, _COLUMNS = 118, (6, 40, 40, 26)
_OF_A_WHEEL = re.compile(r"wheels\.(\d+)\.")
_SECTION = re.compile(r"^[a-z_]+\.(?=m[A-Z])")  # The new name shows which it is.
_Row = tuple[str, str, str]


def section(title: str, lines: Iterable[str]) -> str:
    """Return a heading over some lines, which are wrapped."""
    wrapped = [
        textwrap.fill(it, _WIDTH, initial_indent="  ", subsequent_indent=" " * 6) for it in lines
    ]
    return "\n".join([title, *wrapped])


def table_of(steps: Sequence[Step]) -> str:
    """Return a row for each step: the old values, the new one and the rule."""
    groups: dict[tuple[bool, str], dict[_Row, list[str]]] = {}
    for step in steps:
        own = _OF_A_WHEEL.match(step.path)
        prefix = own[0] if own else ""
        old = _old_texts([it._replace(path=it.path.removeprefix(prefix)) for it in step.old])
        name = step.path.removeprefix(prefix)
        row = "\n".join(old), f"{name} = {_text(step.value)}", step.rule
        wheels = groups.setdefault((bool(own), name), {}).setdefault(row, [])
        wheels += own.groups() if own else ()  # Those that agree share a row.
    rows = [("Wheels", "Old (* is a default)", "New, in metres", "Rule")]
    rows += [(_range_of(wheels), *row) for it in groups.values() for row, wheels in it.items()]
    return "\n".join(line for row in rows for line in _side_by_side(row))


def _side_by_side(cells: Sequence[str]) -> list[str]:
    columns = [
        [
            part
            for it in cell.splitlines()
            for part in textwrap.wrap(it, width, subsequent_indent="  ")
        ]
        for cell, width in zip(cells, _COLUMNS, strict=True)
    ]
    lines = zip_longest(*columns, fillvalue="")
    return ["  ".join(map(str.ljust, it, _COLUMNS)).rstrip() for it in lines]


def dropped_lines(dropped: Sequence[tuple[OldValue, str]]) -> list[str]:
    """Return a line for each old parameter that has no counterpart."""
    groups: dict[tuple[str, str], list[OldValue]] = {}
    for old, reason in dropped:
        groups.setdefault((_OF_A_WHEEL.sub("", old.path), reason), []).append(old)
    return [f"{_old_texts(values)[0]}: {reason}" for (_, reason), values in groups.items()]


def _range_of(numbers: list[str]) -> str:
    is_run = len(numbers) > 2 and int(numbers[-1]) - int(numbers[0]) == len(numbers) - 1
    return f"{numbers[0]}-{numbers[-1]}" if is_run else ", ".join(numbers)


def _old_texts(values: Sequence[OldValue]) -> list[str]:
    """Name some old parameters. One that is given for each wheel in turn is shown as a list."""
    names = {_OF_A_WHEEL.sub("", it.path) for it in values}
    if len(values) > 1 and len(names) == 1:
        listed = [it.value for it in values]
        values = [OldValue(names.pop(), listed, all(it.is_default for it in values))]
    return [
        f"{_SECTION.sub('', it.path)} = {_text(it.value)}{'*' * it.is_default}" for it in values
    ]


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_text(it)}" for key, it in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.7g}" if isinstance(value, float) else str(value)
