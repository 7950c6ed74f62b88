"""Fitting, removing, moving and grouping a vehicle's components."""

from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from msgspec.structs import replace

from sandbox.ui.outline import blank
from sim.vehicle import Group, VehicleParams
from sim.vehicle.parameters.sequence import REGISTERED, STANDARD_SEQUENCE, Entries, names_in

# A sequence laid flat: a component, a group that begins, or None where the last to begin ends.
Line: TypeAlias = str | Group | None


def lines_of(entries: Entries) -> Iterator[Line]:
    """Lay a sequence flat."""
    for entry in entries:
        yield entry
        if isinstance(entry, Group):
            yield from lines_of(entry.components)
            yield None


def entries_of(lines: Iterable[Line]) -> Entries:
    """Return the sequence that some lines stand for."""
    entries: list[str | Group] = []
    for line in (rest := iter(lines)):
        if line is None:
            break
        entries.append(
            line if isinstance(line, str) else replace(line, components=entries_of(rest))
        )
    return tuple(entries)


def moved(lines: list[Line], index: int, by: int) -> list[Line]:
    """Move a component by a line, which may take it into a group or out of one."""
    rest = lines[:index] + lines[index + 1 :]
    return [*rest[: index + by], lines[index], *rest[index + by :]]


def grouped(lines: list[Line], index: int) -> list[Line]:
    """Put a component in a group of its own, which runs once."""
    return [*lines[:index], Group((), substeps=1), lines[index], None, *lines[index + 1 :]]


def ungrouped(lines: list[Line], index: int) -> list[Line]:
    """Remove the group that begins at a line, and keep its entries."""
    inside = entries_of(rest := iter(lines[index + 1 :]))
    return [*lines[:index], *lines_of(inside), *rest]


def optional_components() -> list[str]:
    """Return the registered components that a vehicle does not have by default."""
    standard = set(names_in(STANDARD_SEQUENCE))
    return [name for name in REGISTERED if name not in standard]


def fitting(params: VehicleParams, name: str) -> dict[str, Any]:
    """Return by path what fits a component: in its usual place if it can, and else last."""
    kind, place = REGISTERED[name].parameters, REGISTERED[name].place
    values: dict[str, Any] = {f"components.{name}": blank(kind) if kind else {}}
    if not place or place[1] not in (*names_in(params.sequence), *params.components):
        values["sequence"] = (*params.sequence, name)
    return values


def removal(params: VehicleParams, name: str) -> dict[str, Any]:
    """Return by path what takes a component off, and brings back any that it stood in for."""
    values: dict[str, Any] = {f"components.{name}": None}
    lines, place = list(lines_of(params.sequence)), REGISTERED[name].place
    if name in lines:
        if place and place[0] == "instead_of" and place[1] not in lines:
            lines[lines.index(name)] = place[1]
        values["sequence"] = entries_of(line for line in lines if line != name)
    return values
