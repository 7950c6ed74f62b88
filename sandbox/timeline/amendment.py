"""``Amendment``: a change of some parameters that leaves all others as it finds them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from sandbox.documents.changes import Roster
from sandbox.timeline.frame import Tuning
from sim import Change, Configure, Edit, Settings
from sim.parameters.paths import join, with_value
from sim.parameters.validation import plain, validated
from sim.scene.members import MemberParams, TuneMember
from sim.vehicle import Tune, VehicleParams

SCENE = 0  # The owner of the settings. Any other owner is an object's id.


@dataclass(frozen=True)
class Amendment:
    """An edit sets a whole part, such as all the wheels. This can be made at another time."""

    owner: int
    values: Mapping[str, tuple[Any, Any]]  # By path: the plain value before, and after.

    @classmethod
    def between(cls, owner: int, before: Any, after: Any) -> "Amendment":
        """Return what takes some parameters to others."""
        return cls(owner, dict(_differences("", plain(before), plain(after))))

    @property
    def undone(self) -> "Amendment":
        """The one that takes it back."""
        return Amendment(
            self.owner, {path: it[::-1] for path, it in reversed([*self.values.items()])}
        )

    def then(self, later: "Amendment") -> "Amendment":
        """Return both as one. A parameter that comes back to its value is no longer part of it."""
        values = dict(self.values)
        for path, (before, after) in later.values.items():
            if (first := values.pop(path, (before,))[0]) != after:
                values[path] = first, after
        return Amendment(self.owner, values)

    def made_to(self, params: Any) -> Any:
        """Return a checked copy of some parameters with its values, or raise ParameterError."""
        data = plain(params)
        for path, (_, value) in self.values.items():
            data = with_value(data, path, value)
        return validated(data, type(params))

    def edit_to(self, amended: Any) -> Edit:
        """Return the one edit that gives its owner the parameters that it has made."""
        path = _holder_of(self.values)
        return _setting(self.owner, amended, path, value_at(plain(amended), path))

    def parts(self, params: Any) -> list[Edit]:
        """Return an edit for each value, for an owner that has parameters like these."""
        return [_setting(self.owner, params, path, it[1]) for path, it in self.values.items()]


def parameters_of(owner: int, tuning: Tuning, roster: Roster) -> Any:
    """Return the settings, or an object's parameters, or None if there is no such object."""
    if owner == SCENE:
        return tuning.settings
    if member := roster.member(owner):
        return tuning.member_params(member)
    vehicle = roster.vehicle(owner)
    return tuning.params_of(vehicle) if vehicle else roster.tunable(owner)


def value_at(data: Any, path: str) -> Any:
    """Return the part of some plain data that a path names."""
    for key in filter(None, path.split(".")):
        data = data[key] if isinstance(data, dict) else data[int(key)]
    return data


def _setting(owner: int, params: Any, path: str, value: Any) -> Edit:
    if isinstance(params, Settings):
        return Configure(path, value)
    if isinstance(params, MemberParams):
        return TuneMember(owner, path, value)
    return (Tune if isinstance(params, VehicleParams) else Change)(owner, path, value)


def _holder_of(paths: Iterable[str]) -> str:
    """Return the path of the smallest part that holds some others."""
    columns = zip(*(path.split(".") for path in paths), strict=False)
    return join(*(it[0] for it in takewhile(lambda column: len(set(column)) == 1, columns)))


def _differences(path: str, a: Any, b: Any) -> Iterator[tuple[str, tuple[Any, Any]]]:
    """Yield the smallest parts that differ. A curve or a vector is one part."""
    if a == b:
        return
    if isinstance(a, dict) and isinstance(b, dict) and a.keys() == b.keys():
        for key in a:
            yield from _differences(join(path, key), a[key], b[key])
    elif _holds_tables(a) and _holds_tables(b) and len(a) == len(b):
        for i, pair in enumerate(zip(a, b, strict=True)):
            yield from _differences(join(path, i), *pair)
    else:
        yield path, (a, b)


def _holds_tables(value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(it, dict) for it in value)
