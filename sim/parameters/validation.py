"""Checks values against their declarations, and explains a refusal in the user's terms."""

import math
import re
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec
import numpy as np

from sim.parameters.declare import declaration_of
from sim.parameters.paths import (
    ParameterError,
    alternatives,
    fields_of,
    inner_annotation,
    join,
    struct_for,
    unknown_name,
    with_value,
)

Checked = TypeVar("Checked")

_PLAIN_WORDS = {
    "float": "a number",
    "int": "a whole number",
    "bool": "true or false",
    "str": "text",
    "array": "a list",
    "object": "a table",
    "null": "nothing",
}


def _from_numpy(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, type):
        raise ParameterError("", f"{value.__name__} is a class; write {value.__name__}(...)")
    raise ParameterError("", f"a parameter cannot be a {type(value).__name__}")


def plain(value: Any) -> Any:
    """Return parameters as dicts, sequences, numbers and words."""
    return msgspec.to_builtins(value, builtin_types=(bytes,), enc_hook=_from_numpy)


def validated(value: Any, annotation: type[Checked]) -> Checked:
    """Return parameters, or plain data, as a checked ``annotation``; or raise ParameterError.

    The word of a choice, or of a ``type``, may be in any letter case.
    """
    data = plain(value)
    try:
        return msgspec.convert(data, annotation)
    except msgspec.ValidationError as error:
        message = str(error)
    # Only an unknown word or a great number pays for a walk through the data.
    if message.startswith(("Invalid", "Expected `float` <=")):
        data = _respelt(data, annotation)
        try:
            return msgspec.convert(data, annotation)
        except msgspec.ValidationError as error:
            message = str(error)
    raise _explained(message, data, annotation)


def changed(params: Checked, path: str, value: Any) -> Checked:
    """Return a checked copy of some parameters, with the one at ``path`` replaced."""
    return validated(with_value(plain(params), path, value), type(params))


def _respelt(data: Any, annotation: Any) -> Any:
    """Return plain data with each word in its declared letter case, and infinities made finite."""
    if isinstance(data, float):
        declared = declaration_of(alternatives(annotation)[0])
        return declared.limits[1] if declared.endless and declared.limits else data
    if isinstance(data, str):
        return _as_declared(data, _choices(annotation))
    if isinstance(data, list | tuple):
        return [_respelt_part(data, annotation, str(i), item) for i, item in enumerate(data)]
    if not isinstance(data, dict):
        return data
    for config in _configs(annotation):
        if isinstance(tag := data.get(config.tag_field), str):
            data = data | {config.tag_field: _as_declared(tag, [config.tag])}
    return {key: _respelt_part(data, annotation, key, item) for key, item in data.items()}


def _respelt_part(data: Any, annotation: Any, key: Any, item: Any) -> Any:
    if not isinstance(item, str | list | tuple | dict) and item != math.inf:
        return item
    return _respelt(item, inner_annotation(annotation, data, str(key)))


def _as_declared(given: str, words: list[str]) -> str:
    return next((word for word in words if word.lower() == given.lower()), given)


def _explained(message: str, data: Any, annotation: Any) -> ParameterError:
    reason, _, place = message.partition(" - at `$")
    keys, unit, outer = re.findall(r"\w+", place), "", annotation
    for key in keys:
        is_index = isinstance(data, list | tuple) and key.isdecimal() and int(key) < len(data)
        if not (is_index or isinstance(data, dict)):  # The user's own text looked like a place.
            return ParameterError("", message)
        outer, annotation = annotation, inner_annotation(annotation, data, key)
        data = data[int(key)] if isinstance(data, list | tuple) else data.get(key)
        declared = declaration_of(alternatives(annotation)[0])
        unit = declared.unit if declared.meaning or declared.unit else unit
    path, declared = join(*keys), declaration_of(alternatives(annotation)[0])

    if match := re.match(r"Object (contains unknown|missing required) field `(.*)`", reason):
        if match[1] == "missing required":
            return ParameterError(join(path, match[2]), "is missing")
        known = fields_of(struct_for(annotation, data) or msgspec.Struct)
        return ParameterError(path, unknown_name(match[2], known, "key"))
    if reason.startswith("Invalid"):
        return ParameterError(path, unknown_name(str(data), _words(annotation or outer), "value"))
    if declared.form and "regex" in reason:
        return ParameterError(path, f"expected {declared.form}, not {data!r}")
    if declared.limits and re.match(r"Expected `(float|int)` [<>]", reason):
        low, high = declared.limits
        return ParameterError(path, f"{data} is outside {low:g} to {high:g} {unit}".rstrip())
    reason = re.sub(r"`([\w |]+)`", _in_plain_words, reason)
    return ParameterError(path, reason[0].lower() + reason[1:])


def _in_plain_words(types: re.Match[str]) -> str:
    names = types[1].removesuffix(" | null").split(" | ")
    return " or ".join(_PLAIN_WORDS.get(name, f"`{name}`") for name in names)


def _words(annotation: Any) -> list[str]:
    """Return the words that a choice accepts, or the tags of a union of classes."""
    return _choices(annotation) or [str(config.tag) for config in _configs(annotation)]


def _choices(annotation: Any) -> list[str]:
    hints = [declaration_of(member).hint for member in alternatives(annotation)]
    return [str(word) for hint in hints if get_origin(hint) is Literal for word in get_args(hint)]


def _configs(annotation: Any) -> list[Any]:
    hints = [declaration_of(member).hint for member in alternatives(annotation)]
    return [hint.__struct_config__ for hint in hints if hasattr(hint, "__struct_config__")]
