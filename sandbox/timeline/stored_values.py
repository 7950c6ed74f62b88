"""Scenes, tuning and edits as JSON, with the arrays of their meshes set aside as attachments."""

import base64
import contextlib
import functools
import hashlib
import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from sim import Custom, ParameterError, cook_convex_hull
from sim.geometry.custom import outline_of
from sim.geometry.shapes import MAX_HULL_VERTICES
from sim.parameters.validation import plain
from sim.scene.taps import is_registered

_INLINE_BYTES = 256
_ARRAY_NAME = re.compile("[0-9a-f]{32}")
_OUTLINE = "outline "
_MOST_REPAIRS = 100


@functools.cache
def json_schema(kind: Any) -> bytes:
    """Return the JSON Schema of a class, or of a union of them, as it is stored."""
    schema = msgspec.json.schema(kind, schema_hook=lambda _: {"type": "object"})
    attached = {"type": "object", "properties": {"attachment": {"type": "string"}}}

    def allow_attachment(part: dict[str, Any]) -> dict[str, Any]:
        return {"anyOf": [part, attached]} if part.get("contentEncoding") == "base64" else part

    return msgspec.json.encode(
        json.loads(msgspec.json.encode(schema), object_hook=allow_attachment)
    )


def _outline_name(geometry: dict[str, Any]) -> str:
    parameters = [float(it) for it in geometry.get("parameters", ())]
    return _OUTLINE + json.dumps([geometry["name"], parameters])


def _is_custom(part: dict[str, Any]) -> bool:
    return part.get("type") == "custom" and isinstance(part.get("name"), str)


class ValueEncoder:
    """Each array, and the outline of each custom geometry, is attached once."""

    def __init__(self, attach: Callable[[str, bytes], None]) -> None:
        self._attach = attach
        self._attached: set[str] = set()
        stand_in = functools.lru_cache(4096)(self._set_aside)  # A tuning repeats its meshes.
        self._json = json.JSONEncoder(separators=(",", ":"), default=stand_in)

    def encode(self, value: object) -> bytes:
        """Return the JSON of some parameters."""
        text = self._json.encode(plain(value))
        if '"type":"custom"' in text:
            json.loads(text, object_hook=self._attach_outline)
        return text.encode()

    def _set_aside(self, array: bytes) -> str | dict[str, str]:
        if len(array) <= _INLINE_BYTES:
            return base64.b64encode(array).decode()
        name = hashlib.sha256(array).hexdigest()[:32]
        if name not in self._attached:
            self._attached.add(name)
            self._attach(name, array)
        return {"attachment": name}

    def _attach_outline(self, part: dict[str, Any]) -> dict[str, Any]:
        if _is_custom(part) and (name := _outline_name(part)) not in self._attached:
            self._attached.add(name)
            with contextlib.suppress(ParameterError):  # The scene will refuse it too.
                points = outline_of(Custom(part["name"], tuple(part.get("parameters", ())))).points
                self._attach(name, cook_convex_hull(points, MAX_HULL_VERTICES).points)
        return part


def kernels_outlined(attachments: list[str]) -> set[str]:
    """Return the kernels of the custom geometries in a file, given its attachments' names."""
    outlines = (it.removeprefix(_OUTLINE) for it in attachments if it.startswith(_OUTLINE))
    return {str(json.loads(it)[0]) for it in outlines}


class ValueDecoder:
    """Reads what another release wrote, as far as this one understands it.

    A parameter that it refuses is left at its default, and a custom geometry whose kernel is not
    registered becomes the hull of its outline.
    """

    def __init__(self, attachment: Callable[[str], bytes]) -> None:
        self._attachment = attachment
        self.ignored: set[str] = set()  # The paths of the parameters that were left out.

    def decode(self, message: bytes, kind: Any) -> Any:
        """Return the parameters in some JSON, or raise ``ValueError``."""
        data = json.loads(message, object_hook=self._filled_in)
        first_refusal = ""
        for _ in range(_MOST_REPAIRS):
            try:
                return msgspec.convert(data, kind, str_keys=True)
            except msgspec.ValidationError as error:
                first_refusal = first_refusal or str(error)
                if not self._leave_out(data, str(error)):
                    break
        raise ValueError(first_refusal)

    def _filled_in(self, part: dict[str, Any]) -> Any:
        if part.keys() == {"attachment"} and _ARRAY_NAME.fullmatch(str(part["attachment"])):
            return self._attachment(part["attachment"])
        if _is_custom(part) and not is_registered(part["name"]):
            return {"type": "hull", "points": self._attachment(_outline_name(part))}
        return part

    def _leave_out(self, data: Any, refusal: str) -> bool:
        """Remove a refused parameter. An unknown one goes from every item of its kind at once."""
        reason, _, place = refusal.partition(" - at `$")
        keys = re.findall(r"\.\.\.|\w+", place)
        if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", reason):
            name = unknown[1]
            kinds = {it.get("type") for it in _tables_at(data, keys) if name in it}
            keys = ["..." if key.isdigit() else key for key in keys]
            owners = [it for it in _tables_at(data, keys) if it.get("type") in kinds]
        elif keys and reason.startswith(("Expected", "Invalid enum")):
            while keys[-1].isdigit() and len(keys) > 1:  # One number of a vector or a curve.
                keys.pop()
            name = keys.pop()
            owners = list(_tables_at(data, keys))
        else:
            return False
        owners = [it for it in owners if name in it]
        for owner in owners:
            del owner[name]
        if owners:
            self.ignored.add(".".join([*keys, name]).replace(".....", ".*."))
        return bool(owners)


def _tables_at(data: Any, keys: list[str]) -> Iterator[dict[str, Any]]:
    """Yield the tables at a path, in which "..." is every item."""
    if not isinstance(data, dict | list):
        return
    if not keys:
        yield from [data] if isinstance(data, dict) else []
        return
    items = data.items() if isinstance(data, dict) else enumerate(data)
    for key, item in items:
        if keys[0] in ("...", str(key)):
            yield from _tables_at(item, keys[1:])
