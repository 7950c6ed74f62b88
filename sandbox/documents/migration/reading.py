"""Reads old parameters as people type them and as games dump them."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast, get_args, get_origin

from sandbox.documents.axes import axis_along
from sandbox.documents.files import blaming, read_text, refuse_newer
from sandbox.documents.json_text import MAX_JSON_BYTES, json_data
from sandbox.documents.migration import schema
from sandbox.documents.migration.schema import FORMAT, VERSION, OldVehicle
from sandbox.documents.toml_files import read_toml
from sandbox.errors import InputError
from sim.parameters.declare import Vector, declaration_of
from sim.parameters.paths import (
    ParameterError,
    alternatives,
    fields_of,
    inner_annotation,
    join,
    struct_for,
    unknown_name,
)
from sim.parameters.validation import plain, validated

Table = dict[str, Any]

_PARTS_OF_A_WHEEL = "wheel", "tire", "suspension"
_ALIASES = {
    "differential4w": "differential",
    "diff": "differential",
    "ackermanngeometry": "ackermann",
    "wheelcenteroffset": "wheelcentreoffset",
    "drivetype": "drive",
    "lengthscale": "scale",
}
_AXES = {"up": "+y", "forward": "+z"}


class Reading(NamedTuple):
    """An old vehicle in its own unit of length."""

    old: OldVehicle
    given: Table  # What the file sets, under the proper names.


def contents_of(path: Path) -> Table:
    """Return the table that a JSON or TOML file holds."""
    if path.suffix.lower() != ".json":
        return read_toml(path)
    with blaming(path):
        data = json_data(read_text(path, limit=MAX_JSON_BYTES))
    if not isinstance(data, dict):
        raise InputError(f"{path}: expected a table of old parameters")
    return data


def is_old_vehicle(path: Path) -> bool:
    """Tell whether a file says that it holds old parameters, or lists wheels and says nothing."""
    data = {_bare(key): it for key, it in contents_of(path).items()}
    return str(data["format"]).lower() == FORMAT if "format" in data else "wheels" in data


def read_old(contents: Mapping[str, Any], source: object) -> Reading:
    """Check old parameters, and fill in the old defaults."""
    data = _without_header(plain(contents), source)
    shared = [data.pop(key) for key in list(data) if _bare(key) == "everywheel"]
    given = _tidied(data, OldVehicle, "")
    if isinstance(given.get("wheels"), list):
        for table in shared:
            if not isinstance(common := _tidied(table, schema.Wheel, "every_wheel"), dict):
                raise ParameterError("every_wheel", "expected a table")
            given["wheels"] = [
                common | it if isinstance(it, dict) else it for it in given["wheels"]
            ]
    _settle_directions(given)
    return Reading(validated(_with_dependent_defaults(given), OldVehicle), given)


def _without_header(data: Table, source: object) -> Table:
    """Check the format and the version, which a game's dump may leave out."""
    header = {
        _bare(key): data.pop(key) for key in list(data) if _bare(key) in ("format", "version")
    }
    kind, version = header.get("format", FORMAT), header.get("version", VERSION)
    if str(kind).lower() != FORMAT:
        raise ParameterError("format", f'is {kind!r}, but old parameters say "{FORMAT}" or nothing')
    if type(version) is int:
        refuse_newer(source, version, VERSION)
    if version != VERSION:
        raise ParameterError(
            "version", f"is {version!r}, but this Jounce reads only the number {VERSION}"
        )
    return data


def _bare(name: object) -> str:
    """Return a name without its letter case, its separators, or the dressing of a class's name."""
    bare = re.sub(r"^(pxvehicle|set)|data$", "", re.sub(r"[\s_-]", "", str(name).lower()))
    return _ALIASES.get(bare, bare)


def _tidied(data: Any, annotation: Any, path: str) -> Any:
    """Return data with each key and each choice as the schema spells it."""
    if isinstance(data, dict) and (cls := struct_for(annotation, data)):
        return _tidied_table(data, cls, path)
    if isinstance(data, dict) and sorted(map(str.lower, map(str, data))) == ["x", "y", "z"]:
        return [data[key] for key in sorted(data, key=str.lower)]
    if path.endswith("mFlags") and type(data) is int and 0 <= data < 8:
        return [it for bit, it in enumerate(get_args(schema.Flag)) if data >> bit & 1]
    if isinstance(data, list | tuple):
        return [
            _tidied(it, inner_annotation(annotation, data, str(i)), join(path, i))
            for i, it in enumerate(data)
        ]
    if path.endswith(".surface") and type(data) in (int, str):
        return str(data).strip()
    hint = declaration_of(alternatives(annotation)[0]).hint
    return _choice(data, get_args(hint), path) if get_origin(hint) is Literal else data


def _choice(given: Any, words: tuple[str, ...], path: str) -> Any:
    """Take an enumeration by its number, and a name with its scope."""
    if type(given) is int and words[0].startswith("e"):
        if not 0 <= given < len(words):
            raise ParameterError(path, f"{given} is outside 0 to {len(words) - 1}")
        return words[given]
    if isinstance(given, str):
        return re.sub(r"(?i)^.*::|^PxVehicle(Drive)?", "", given.strip())
    return given


def _tidied_table(data: Table, cls: Any, path: str) -> Table:
    fields, tidy = fields_of(cls), dict[str, Any]()
    names = {_bare(it): it for it in fields}
    names = {it.removeprefix("m"): name for it, name in names.items()} | names
    for key, value in data.items():
        bare = _bare(key)
        if name := names.get(bare) or names.get(_bare(bare.removeprefix("m"))):
            found = {name: _tidied(value, fields[name], join(path, name))}
        elif cls is schema.Wheel and bare in _PARTS_OF_A_WHEEL and isinstance(value, dict):
            found = _tidied_table(value, cls, path)
        else:
            known = [*fields, *(["every_wheel"] if cls is OldVehicle else [])]
            raise ParameterError(path, unknown_name(str(key), known, "key"))
        if twice := sorted(found.keys() & tidy.keys()):
            raise ParameterError(join(path, twice[0]), "is given twice")
        tidy |= found
    return tidy


def _settle_directions(given: Table) -> None:
    """Turn the basis vectors into axes, and gravity into its size."""
    for name in _AXES.keys() & given.keys():
        if isinstance(given[name], str):
            given[name] = given[name].lower().rjust(2, "+")
        elif sorted(map(abs, vector := _vector(given[name], name))) == [0, 0, 1]:
            given[name] = axis_along(vector)
        else:
            raise ParameterError(name, f"{list(vector)} is not a unit vector along x, y or z")
    if isinstance(gravity := given.get("gravity"), list):
        vector, up = _vector(gravity, "gravity"), given.get("up", _AXES["up"])
        given["gravity"] = math.hypot(*vector)
        if axis_along((-vector[0], -vector[1], -vector[2])) != up and given["gravity"]:
            raise ParameterError("gravity", f"{gravity} does not point down, as up is {up}; set up")
    elif isinstance(gravity, int | float) and gravity < 0:
        given["gravity"] = -gravity


def _vector(data: Any, path: str) -> Vector:
    try:
        vector: Vector = validated(data, cast(Any, Vector))
    except ParameterError as error:
        raise ParameterError(join(path, error.path), error.reason) from None
    return vector


def _with_dependent_defaults(given: Table) -> Table:
    """Add the defaults that follow the scale, and the number of the ratios."""
    data, scale = dict(given), given.get("scale", 1.0)
    if isinstance(scale, int | float) and 1e-3 <= scale <= 1e4:
        usual = plain(schema.WheelsSim())
        scaled = {it: usual[it] * scale for it in schema.SCALED_DEFAULTS if it in usual}
        data.setdefault("gravity", 9.81 * scale)
        if isinstance(own := data.get("wheels_sim", {}), dict):
            data["wheels_sim"] = scaled | own
    if isinstance(gears := data.get("gears"), dict) and isinstance(gears.get("mRatios"), list):
        used = max((i + 1 for i, it in enumerate(gears["mRatios"]) if it != 0), default=0)
        data["gears"] = {"mNbRatios": min(max(used, 3), 32)} | gears
    return data
