"""Documents as the plain data of their files, and the least change to such data."""

import difflib
from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec
import numpy as np

from sandbox.documents.array_files import set_aside
from sandbox.documents.vehicle_file import VehicleDocument, with_wheels_merged
from sim import ConvexHull, Heightfield, TriangleMesh

Data = dict[str, Any]
_USUAL_HULL = 64  # Cooking keeps no more vertices, unless it is told to.
_ABSENT = object()
# Never written at their defaults: TOML could not then have them added as tables further down.
_TO_ADD = "ackermann", "anti_roll_bars", "components", "game", "sequence"


def file_data(value: Any, whole: bool = False) -> Any:
    """Return parameters as a file holds them. Unless it is ``whole``, defaults are left out.

    A vehicle from a game always is, as there a default is one of its user's own values.
    """
    if isinstance(value, msgspec.Struct):
        config = value.__struct_config__
        data = {config.tag_field: config.tag} if config.tag_field else {}
        if isinstance(value, VehicleDocument):
            whole = bool(value.physx or value.game.scale)
        for name, default in _defaults_of(type(value)).items():
            given = getattr(value, name)
            if given != default or (whole and given is not None and name not in _TO_ADD):
                data[name] = file_data(given, whole)
        if isinstance(value, VehicleDocument):
            last = {"physx": data.pop("physx")} if value.physx else {}
            return _with_wheels_shared(data, {"wheels": [{}] * len(value.wheels)}) | last
        if isinstance(value, Heightfield):
            data.pop("columns", None)  # Its rows tell.
        return {key: it for key, it in data.items() if not isinstance(it, bytes)} | _raw_geometry(
            value
        )
    if isinstance(value, dict):
        return {key: file_data(it, whole) for key, it in value.items()}
    if isinstance(value, list | tuple):
        return [file_data(it, whole) for it in value]
    if isinstance(value, float):
        return int(value) if value.is_integer() and abs(value) < 1e15 else float(value)
    return value


def rounded(data: Any, digits: int = 6) -> Any:
    """Return plain data with its numbers cut to some significant digits."""
    if isinstance(data, dict):
        return {key: rounded(it, digits) for key, it in data.items()}
    if isinstance(data, list | tuple):
        return [rounded(it, digits) for it in data]
    return float(f"{data:.{digits}g}") + 0.0 if isinstance(data, float) else data


@cache
def _defaults_of(cls: type[msgspec.Struct]) -> Data:
    return {
        it.name: it.default if it.default_factory is msgspec.NODEFAULT else it.default_factory()
        for it in msgspec.structs.fields(cls)
    }


def _raw_geometry(value: Any) -> Data:
    """Return the lists of numbers from which a geometry is cooked, or the file that holds them."""

    def rows(stored: bytes, width: int, kind: str = "<f8") -> Any:
        return np.frombuffer(stored, kind).reshape(-1, width).tolist()

    if aside := set_aside(value):
        return {"file": aside[0]}
    if isinstance(value, ConvexHull):
        points = rows(value.points, 3)
        return {"points": points} | (
            {"max_vertices": len(points)} if len(points) > _USUAL_HULL else {}
        )
    if isinstance(value, TriangleMesh):
        data = {"vertices": rows(value.vertices, 3), "triangles": rows(value.triangles, 3, "<u4")}
    elif isinstance(value, Heightfield):
        data = {"heights": rows(value.heights, value.columns)}
    else:
        return {}
    return data | ({"face_materials": list(value.face_materials)} if value.face_materials else {})


def revised(data: Any, old: Any, new: Any) -> Any:
    """Return the data that was read as ``old``, changed only where ``new`` differs."""
    if old == new:
        return data
    if isinstance(new, VehicleDocument) and isinstance(old, VehicleDocument):
        return _with_wheels_shared(_revised_fields(with_wheels_merged(data), old, new), data)
    if isinstance(new, msgspec.Struct) and type(old) is type(new) and not _raw_geometry(new):
        return _revised_fields(data, old, new)
    if isinstance(new, dict) and isinstance(old, dict):
        return {
            key: revised(data[key], old[key], it) if key in data and key in old else file_data(it)
            for key, it in new.items()
        }
    if isinstance(new, tuple) and isinstance(old, tuple):
        return [
            file_data(it) if i is None else revised(data[i], old[i], it)
            for i, it in zip(counterparts(old, new), new, strict=True)
        ]
    return file_data(new)


def _revised_fields(data: Data, old: Any, new: Any) -> Data:
    data = dict(data)
    for name in new.__struct_fields__:
        before, after = getattr(old, name), getattr(new, name)
        if after is None:
            data.pop(name, None)
        elif before != after:
            data[name] = revised(data[name], before, after) if name in data else file_data(after)
    return data


def counterparts(old: Sequence[Any], new: Sequence[Any]) -> list[int | None]:
    """Return the place in ``old`` of each item of ``new``, changed or not; None if it is added."""
    if len(old) == len(new) and not any(map(_name_of, old)):
        return list(range(len(new)))
    found: list[int | None] = [None] * len(new)
    before, after = ([_name_of(it) or repr(it) for it in side] for side in (old, new))
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    for _, start, stop, new_start, new_stop in matcher.get_opcodes():
        for i, k in zip(range(start, stop), range(new_start, new_stop), strict=False):
            found[k] = i
    return found


def _name_of(item: Any) -> object:
    return item.get("name") if isinstance(item, dict) else getattr(item, "name", None)


def _with_wheels_shared(data: Data, before: Data) -> Data:
    """Move what wheels have in common to ``every_wheel``, as far as possible as ``before`` had."""
    wanted = data["wheels"]
    owns: list[Data] = [*before["wheels"], *[{}] * len(wanted)][: len(wanted)]
    shared, owns = _shared(before.get("every_wheel", {}), owns, wanted)
    rest = {key: it for key, it in data.items() if key != "wheels"}
    return rest | ({"every_wheel": shared} if shared else {}) | {"wheels": owns}


def _shared(shared: Data, owns: list[Data], wanted: list[Data]) -> tuple[Data, list[Data]]:
    common: Data = {}
    apart: list[Data] = [{} for _ in wanted]
    for key in dict.fromkeys(key for it in wanted for key in it):
        values = [it.get(key, _ABSENT) for it in wanted]
        if all(isinstance(it, dict) for it in values):
            inner, parts = _shared(shared.get(key, {}), [it.get(key, {}) for it in owns], values)
            common |= {key: inner} if inner else {}
            for own, part, was in zip(apart, parts, owns, strict=True):
                own |= {key: part} if part or was.get(key) == {} or not inner else {}
            continue
        heirs = [value for value, own in zip(values, owns, strict=True) if key not in own]
        if _ABSENT not in values:  # A wheel cannot unset what it inherits.
            agree = bool(heirs) and all(it == heirs[0] for it in heirs)
            if agree and (key in shared or len(heirs) == len(values) > 1):
                common[key] = heirs[0]
            elif key in shared:
                common[key] = shared[key]
        for own, value, was in zip(apart, values, owns, strict=True):
            if value is not _ABSENT and (key in was or common.get(key, _ABSENT) != value):
                own[key] = value
    return common, apart
