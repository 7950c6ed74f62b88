"""``--vary PATH=RANGE``: which parameters change from run to run, and how far."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import msgspec

from sandbox.documents.file_data import rounded
from sandbox.documents.files import blaming
from sandbox.documents.parts.refit import Refit
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.errors import InputError
from sim.parameters.declare import LARGEST, declaration_of
from sim.parameters.paths import (
    ParameterError,
    alternatives,
    fields_of,
    inner_annotation,
    join,
    unknown_name,
)

Value: TypeAlias = float | int | bool | str
Values: TypeAlias = tuple[Value, ...]  # One for each range.

USUAL_LEVELS, MOST_LEVELS, MOST_RANGES = 5, 10_000, 32
_USUAL_SPAN = 50.0, 200.0  # %
_SPAN = re.compile(r"(.+?)\.\.([^.:][^:]*)(?::\s*(\d{1,9}))?")
_FORMS = "write it as 300..500, 300..500:9, 80%..120% or 300,340,400"


class Range(NamedTuple):
    """One or more parameters that move together."""

    name: str
    own: dict[str, Any]  # The vehicle's value at each path that the name stands for.
    unit: str = ""
    is_relative: bool = False  # A value is then a percentage of each one's own.
    is_whole: bool = False
    span: tuple[float, float] | None = None  # None if only its levels will do.
    levels: Values = ()  # For a grid.

    def at(self, share: float) -> Value:
        """Return the value that lies some way along it, from 0 to 1."""
        if not self.span:
            return self.levels[min(int(share * len(self.levels)), len(self.levels) - 1)]
        low, high = self.span
        value = low + share * (high - low)
        return round(value) if self.is_whole else min(max(rounded(value), low), high)

    @property
    def start(self) -> Value | None:
        """The value that leaves the vehicle as it is, if there is one."""
        values = set(self.own.values())
        return 100.0 if self.is_relative else values.pop() if len(values) == 1 else None

    def changes(self, value: Value) -> dict[str, Value]:
        """Return what a value makes of each parameter."""
        if not self.is_relative:
            return dict.fromkeys(self.own, value)
        share = float(value) / 100.0
        return {path: _times(it, share) for path, it in self.own.items()}


def _times(own: float, share: float) -> float:
    if isinstance(own, int):
        return round(own * share)
    return own if share == 1.0 else float(rounded(own * share))


def varied(vehicle: VehicleDocument, ranges: Sequence[Range], values: Values) -> VehicleDocument:
    """Return a checked copy of a vehicle with a value for each range, or raise ParameterError."""
    changes: dict[str, Value] = {}
    for it, value in zip(ranges, values, strict=True):
        changes |= it.changes(value)
    return Refit(changes, []).applied(vehicle)


def ranges_from(vehicle: VehicleDocument, texts: Sequence[str]) -> list[Range]:
    """Return the ranges that some ``--vary`` options describe."""
    if not 1 <= len(texts) <= MOST_RANGES:
        raise InputError(
            f"--vary: give 1 to {MOST_RANGES} parameters, as in --vary engine.peak_torque=300..500"
        )
    ranges = []
    for text in texts:
        with blaming(f"--vary {text}"):
            ranges.append(_range_from(vehicle, text))
    path, count = Counter(path for it in ranges for path in it.own).most_common(1)[0]
    if count > 1:
        raise InputError(f"--vary: {path} is varied twice")
    return ranges


def _range_from(vehicle: VehicleDocument, text: str) -> Range:
    name, equals, wanted = (part.strip() for part in text.partition("="))
    name = re.sub(r"[\]\s]", "", name.lower().replace("[", ".")).removeprefix("vehicle.")
    leaves = list(_leaves(vehicle, VehicleDocument, name.split("."), ""))
    if not leaves:
        raise ParameterError(name, "the list is empty")
    _, first, (unit, limits, hint) = leaves[0]
    bare = Range(name, {path: value for path, value, _ in leaves}, unit, is_whole=hint is int)
    if isinstance(first, str | bool):
        if not wanted or ".." in wanted:
            raise ParameterError(name, "is not a number; list its values, with commas between")
        found = bare._replace(levels=tuple(dict.fromkeys(map(_word, wanted.split(",")))))
    elif not equals:
        return _usual(bare, limits or (-LARGEST, LARGEST))
    else:
        found = _of_numbers(bare, wanted)
    for value in (found.span and (found.at(0.0), found.at(1.0))) or found.levels:
        varied(vehicle, [found], (value,))
    return found


def _word(text: str) -> Value:
    return {"true": True, "false": False}.get(text.strip().lower(), text.strip())


def _usual(bare: Range, limits: tuple[float, float]) -> Range:
    """Return from half to twice its own value, as far as that is allowed."""
    _require_scalable(bare)
    ends = [sorted(100.0 * limit / it for limit in limits) for it in bare.own.values() if it]
    low = max(_USUAL_SPAN[0], *(math.ceil(it[0] * 1e3) / 1e3 for it in ends))
    high = min(_USUAL_SPAN[1], *(math.floor(it[1] * 1e3) / 1e3 for it in ends))
    return _spanning(*_from_percentages(bare, [low, high]), USUAL_LEVELS)


def _of_numbers(bare: Range, wanted: str) -> Range:
    match = _SPAN.fullmatch(wanted)
    parts = [it.strip() for it in (match.groups()[:2] if match else wanted.split(","))]
    try:
        numbers = [float(it.removesuffix("%")) for it in parts]
    except ValueError:
        raise ParameterError("", f"{wanted!r} is not a range; {_FORMS}") from None
    if not all(abs(it) <= 1e6 * LARGEST for it in numbers):
        raise ParameterError("", "its numbers must be finite")
    if len({it.endswith("%") for it in parts}) > 1:
        raise ParameterError("", "put a % after each of its numbers, or after none")
    if parts[0].endswith("%"):
        _require_scalable(bare)
        bare, numbers = _from_percentages(bare, numbers)
    elif bare.is_whole and not all(it.is_integer() for it in numbers):
        raise ParameterError(bare.name, "takes whole numbers")
    if match:
        return _spanning(bare, numbers, int(match[3] or USUAL_LEVELS))
    return bare._replace(
        levels=tuple(dict.fromkeys(map(round, numbers) if bare.is_whole else numbers))
    )


def _require_scalable(bare: Range) -> None:
    if None in bare.own.values() or not any(bare.own.values()):
        raise ParameterError(bare.name, f"is 0 or unset, so give its ends, as in {bare.name}=1..2")


def _from_percentages(bare: Range, numbers: list[float]) -> tuple[Range, list[float]]:
    """They stay percentages only where the parameters differ among themselves."""
    if bare.start is None:
        return bare._replace(unit="%", is_relative=True, is_whole=False), numbers
    return bare, [rounded(float(bare.start) * it / 100.0) for it in numbers]


def _spanning(bare: Range, ends: list[float], count: int) -> Range:
    low, high = sorted(map(round, ends) if bare.is_whole else ends)
    if low == high:
        raise ParameterError("", "its two ends are the same")
    if not 2 <= count <= MOST_LEVELS:
        raise ParameterError("", f"the number after its colon must be from 2 to {MOST_LEVELS:,}")
    found = bare._replace(span=(low, high))
    levels = dict.fromkeys(found.at(i / (count - 1)) for i in range(count))
    return found._replace(levels=tuple(levels))


_Notes: TypeAlias = tuple[str, tuple[float, float] | None, Any]  # A unit, limits and a type.


def _leaves(
    value: Any, annotation: Any, keys: list[str], path: str, unit: str = ""
) -> Iterator[tuple[str, Any, _Notes]]:
    """Yield the path, value and declaration of each single parameter that some keys lead to."""
    declared = declaration_of(alternatives(annotation)[0])
    unit = declared.unit if declared.meaning else unit
    parts = _parts_of(value, annotation)
    if not keys:
        if parts is not None:
            example = join(path, "*" if isinstance(value, tuple) else next(iter(parts), "NAME"))
            raise ParameterError(path, f"is not a single value; name a part, as in {example}")
        yield path, value, ("" if "," in unit else unit, declared.limits, declared.hint)
        return
    if parts is None:
        raise ParameterError(path, f"has no part {keys[0]!r}")
    is_list = isinstance(value, tuple)
    for key in parts if is_list and keys[0] == "*" else dict.fromkeys(keys[0].split(",")):
        if key not in parts:
            lacking = f"has {len(parts)} items, numbered from 0, and no item {key!r}"
            raise ParameterError(path, lacking if is_list else unknown_name(key, parts))
        yield from _leaves(*parts[key], keys[1:], join(path, key), unit)


def _parts_of(value: Any, annotation: Any) -> dict[str, tuple[Any, Any]] | None:
    """Return the value and the annotation of each part of a table or a list."""
    if isinstance(value, msgspec.Struct):
        return {key: (getattr(value, key), it) for key, it in fields_of(type(value)).items()}
    if isinstance(value, dict):
        return {key: (it, None) for key, it in value.items()}
    if isinstance(value, tuple):
        return {
            str(i): (it, inner_annotation(annotation, value, str(i))) for i, it in enumerate(value)
        }
    return None
