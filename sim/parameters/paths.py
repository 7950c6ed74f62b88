"""Paths name a parameter inside others: ``wheels.0.tire.rest_load``, or ``wheels.*.radius``."""

import difflib
from collections.abc import Iterable
from functools import cache
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

import msgspec

from sim.jit.layout import is_subclass, split_notes


class ParameterError(ValueError):
    """A value is refused. ``path`` says where it is and ``reason`` why."""

    def __init__(self, path: str, reason: str) -> None:
        super().__init__(f"{path}: {reason}" if path else reason)
        self.path, self.reason = path, reason


def join(*parts: object) -> str:
    """Join the parts of a path, leaving out empty ones."""
    return ".".join(str(part) for part in parts if part != "")


def unknown_name(name: str, known: Iterable[str], what: str = "name") -> str:
    """Say that a name is unknown, and suggest the nearest or list them all."""
    if not (known := list(known)):
        return f"unknown {what} {name!r}; there is none to name"
    spelt = {it.lower(): it for it in known}
    if near := difflib.get_close_matches(name.lower(), spelt, 1):
        return f"unknown {what} {name!r}; did you mean {spelt[near[0]]!r}?"
    return f"unknown {what} {name!r}; choose from {', '.join(known[:40])}"


@cache
def fields_of(cls: type[msgspec.Struct]) -> dict[str, Any]:
    """Return the annotation of each field of a class of parameters."""
    return {field.encode_name: field.type for field in msgspec.structs.fields(cls)}


def alternatives(annotation: Any) -> list[Any]:
    """Return the members of a union, without None; or else just the annotation."""
    hint, _ = split_notes(annotation)
    if get_origin(hint) in (Union, UnionType):
        members = (member for member in get_args(hint) if member is not NoneType)
        return [inner for member in members for inner in alternatives(member)]
    return [annotation]


def struct_for(annotation: Any, data: Any) -> type[msgspec.Struct] | None:
    """Return the class of parameters that some plain data stands for, if any."""
    for member in alternatives(annotation):
        cls: type[msgspec.Struct] = split_notes(member)[0]
        if is_subclass(cls, msgspec.Struct):
            tag_field, tag = cls.__struct_config__.tag_field, cls.__struct_config__.tag
            if not (tag_field and isinstance(data, dict)) or data.get(tag_field, tag) == tag:
                return cls
    return None


def inner_annotation(annotation: Any, data: Any, key: str) -> Any:
    """Return the annotation of one field or item, or None if there is no such thing."""
    if cls := struct_for(annotation, data):
        return fields_of(cls).get(key)
    for member in alternatives(annotation):
        hint, _ = split_notes(member)
        if get_origin(hint) is tuple and key.isdecimal():
            items = get_args(hint)
            return items[0] if items[-1] is Ellipsis else dict(enumerate(items)).get(int(key))
    return None


def with_value(data: Any, path: str, value: Any, done: str = "") -> Any:
    """Return a copy of plain data with the value at a path replaced. ``*`` is every item."""
    if not path:
        return value
    key, _, rest = path.partition(".")
    if isinstance(data, dict):
        if rest and key not in data:  # Otherwise it may be a new entry, which validation judges.
            raise ParameterError(done, unknown_name(key, data))
        return data | {key: with_value(data.get(key), rest, value, join(done, key))}
    if not isinstance(data, list | tuple):
        raise ParameterError(done, f"is a single value, and has no part {key!r}")
    if key != "*" and not (key.isdecimal() and int(key) < len(data)):
        raise ParameterError(done, f"has {len(data)} items, numbered from 0, and no item {key!r}")
    return [
        with_value(item, rest, value, join(done, i)) if key == "*" or int(key) == i else item
        for i, item in enumerate(data)
    ]
