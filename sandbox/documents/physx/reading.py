"""Reads and writes the text of one PhysX JSON file."""

import difflib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sandbox.documents.files import blaming, read_text
from sandbox.documents.json_text import MAX_JSON_BYTES, json_data
from sandbox.documents.physx.links import Table
from sandbox.documents.physx.schema import Base, DirectDrive, EngineDrive
from sandbox.errors import InputError
from sim.parameters.paths import ParameterError, join
from sim.parameters.validation import plain, validated

MAX_DEPTH = 32
_KINDS: dict[str, Any] = {"Base": Base, "EngineDrive": EngineDrive, "DirectDrive": DirectDrive}


class PhysxFile(NamedTuple):
    """One file, checked for its keys and their types."""

    source: str
    kind: str  # Base, EngineDrive or DirectDrive.
    written: Table  # All that it holds.
    known: Table  # The keys that mean something, with the optional ones filled in.

    def unknown_keys(self) -> list[str]:
        """Return the paths of the others, each with the key that it may be meant for."""
        return list(dict.fromkeys(_unknown(self.written, self.known, "")))


def is_physx(path: Path) -> bool:
    """Tell whether a file is JSON with some block of a PhysX vehicle, even if it is broken."""
    with path.open("rb") as file:
        head = file.read(MAX_JSON_BYTES).lower().replace(b"\0", b"")
    if path.suffix.lower() != ".json" and b"{" not in head[:8]:  # Other files may keep a copy.
        return False
    blocks = (it for kind in _KINDS.values() for it in kind.__struct_encode_fields__)
    return any(f'"{it.lower()}"'.encode() in head for it in blocks if it.endswith("Params"))


def read_physx(path: Path) -> PhysxFile:
    """Read a base file or a drivetrain file."""
    return parsed(read_text(path, limit=MAX_JSON_BYTES), str(path))


def parsed(text: str, source: str) -> PhysxFile:
    """Do the same for a file's text."""
    with blaming(source):
        data = json_data(text)
        _check_values(data, ())
        keys = {it.lower() for it in data} if isinstance(data, dict) else set()
        counts = {
            name: sum(it.lower() in keys for it in kind.__struct_encode_fields__)
            for name, kind in _KINDS.items()
        }
        kind = max(counts, key=counts.__getitem__)
        if not counts[kind]:
            raise InputError(
                f"{source}: this is no PhysX vehicle file, having none of AxleDescription, "
                "EngineParams, ThrottleCommandResponseParams"
            )
        try:
            return PhysxFile(source, kind, data, plain(validated(data, _KINDS[kind])))
        except ParameterError as error:
            raise ParameterError(error.path, error.reason + _misspelling(data, error)) from None


def json_text(value: Any, indent: str = "") -> str:
    """Return JSON in ASCII, with each list of numbers on one line."""
    inner = indent + "  "
    if isinstance(value, dict) and value:
        lines = [f"{inner}{json.dumps(key)}: {json_text(it, inner)}" for key, it in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}" + "\n" * (not indent)
    if isinstance(value, list) and any(isinstance(it, dict) for it in value):
        return "[\n" + ",\n".join(inner + json_text(it, inner) for it in value) + f"\n{indent}]"
    return json.dumps(value, allow_nan=False)


def brief_text(data: Table) -> str:
    """Return JSON with a line for each block, to keep in a vehicle file."""
    lines = (json.dumps({key: it}, separators=(",", ":"))[1:-1] for key, it in data.items())
    return "{" + ",\n".join(lines).replace("'", r"\u0027") + "}\n"


def _check_values(value: Any, keys: tuple[object, ...]) -> None:
    if len(keys) > MAX_DEPTH:
        raise ParameterError(str(keys[0]), f"is nested deeper than the limit of {MAX_DEPTH}")
    if isinstance(value, float) and value - value != 0.0:
        raise ParameterError(join(*keys), f"{value} is not a number that PhysX's loader reads")
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            _check_values(item, (*keys, key))


def _nearest(key: str, among: Any) -> str:
    spellings = {it.lower(): it for it in among}
    near = difflib.get_close_matches(key.lower(), spellings, 1, 0.85)
    return spellings[near[0]] if near else ""


def _misspelling(data: Any, error: ParameterError) -> str:
    if error.reason != "is missing":
        return ""
    *outer, missing = error.path.split(".")
    for key in outer:
        data = data[int(key) if isinstance(data, list) else key]
    found = _nearest(missing, data)
    return f"; is {found!r} meant for it? Keys are exact, in letter case too" if found else ""


def _unknown(written: Any, known: Any, path: str) -> Iterator[str]:
    if isinstance(written, dict) and isinstance(known, dict):
        absent = [it for it in known if it not in written]
        for key, value in written.items():
            if key in known:
                yield from _unknown(value, known[key], join(path, key))
            elif value != []:  # NVIDIA's writer leaves an empty ResponseCurve in each response.
                meant = _nearest(key, absent)
                yield join(path, ascii(key[:60])[1:-1]) + f" (did you mean {meant}?)" * bool(meant)
    elif isinstance(written, list):
        for item, its in zip(written, known, strict=True):
            yield from _unknown(item, its, path)
