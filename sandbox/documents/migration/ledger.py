"""Gathers a new vehicle's values, each with the old ones that it came from and the rule."""

from typing import Any, NamedTuple

from sandbox.documents.file_data import rounded
from sandbox.documents.migration.reading import Reading
from sim.parameters.paths import join
from sim.parameters.scaling import rescaled
from sim.parameters.validation import plain

_DIGITS = 12  # So that 0.3 + 0.1 is written as 0.4.


class OldValue(NamedTuple):
    """An old parameter, in the game's unit of length."""

    path: str
    value: Any
    is_default: bool


class Step(NamedTuple):
    """How one new parameter came about."""

    old: tuple[OldValue, ...]
    path: str
    value: Any
    rule: str


class Ledger:
    """Nothing reaches the new vehicle without a step that explains it."""

    def __init__(self, reading: Reading) -> None:
        self.scale = reading.old.scale
        self.old = rescaled(reading.old, 1.0 / self.scale)  # In metres.
        self._given, self._own, self._in_metres = reading.given, plain(reading.old), plain(self.old)
        self.data: dict[str, Any] = {"wheels": [{} for _ in self.old.wheels]}
        self.steps: list[Step] = []
        self.dropped: list[tuple[OldValue, str]] = []  # Each with what to do about it.
        self.changes: list[str] = []  # In behaviour.

    def put(self, path: str, value: Any, rule: str, *sources: str) -> None:
        """Set a new parameter, which some old ones gave."""
        *outer, key = path.split(".")
        holder: Any = self.data
        for part in outer:
            holder = holder[int(part)] if part.isdecimal() else holder.setdefault(part, {})
        holder[key] = value = rounded(value, _DIGITS)
        self.steps.append(Step(tuple(map(self.old_value, sources)), path, value, rule))

    def carry(self, old: str, new: str, names: dict[str, str]) -> None:
        """Carry parameters over from one table to another, with only their unit changed."""
        for old_name, new_name in names.items():
            source = join(old, old_name)
            value = _at(self._in_metres, source)
            rule = "the same" if value == _at(self._own, source) else "the same, in metres"
            self.put(join(new, new_name), value, rule, source)

    def drop(self, path: str, reason: str) -> None:
        """Note an old parameter that has no counterpart."""
        self.dropped.append((self.old_value(path), reason))

    def warn(self, change: str) -> None:
        """Note a behaviour that will change."""
        if change not in self.changes:
            self.changes.append(change)

    def old_value(self, path: str) -> OldValue:
        """Return an old parameter as the game had it."""
        return OldValue(path, _at(self._own, path), _at(self._given, path) is None)

    def given_paths(self) -> list[str]:
        """Return the path of each parameter that the file sets."""
        paths = []
        for key, value in self._given.items():
            if key == "wheels":
                paths += [join(key, i, name) for i, wheel in enumerate(value) for name in wheel]
            else:
                paths += [join(key, it) for it in value] if isinstance(value, dict) else [key]
        return paths


def _at(data: Any, path: str) -> Any:
    for key in path.split("."):
        data = data[int(key)] if key.isdecimal() else (data or {}).get(key)
    return data
