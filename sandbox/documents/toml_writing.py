"""Writes scenes and vehicles as TOML: afresh, or as the least change to the text they came from."""

import re
from pathlib import Path
from typing import Any, TypeAlias

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, InlineTable

from sandbox.documents import scene_file, vehicle_file
from sandbox.documents.array_files import files_of, with_arrays_read, write_arrays
from sandbox.documents.file_data import Data, counterparts, file_data, revised
from sandbox.documents.files import refuse_replacing, rewriting
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.toml_text import standard_key, toml_data
from sandbox.documents.vehicle_file import VehicleDocument

Document: TypeAlias = SceneDocument | VehicleDocument

WIDTH = 100
_MARK = "\ufeff"
_LITERAL_LINES = re.compile(r"(?:[ -&(-~]*\n)+")  # With no apostrophe, and nothing to escape.
_HEADER = "format", "version"
_ON_STORED_JSON = (
    "# The files as they were imported, by which an export keeps their layout and unknown keys.",
    "# Do not tune here: the vehicle does not read this, and an export writes the values above.",
)


class LayoutError(Exception):
    """A changed text would not read back as it should."""


def write_document(path: str | Path, document: Document, *, force: bool = False) -> None:
    """Write a scene or a vehicle as a clean file. Only with ``force`` is one replaced."""
    if not force:
        refuse_replacing(Path(path), "force=True")
    write_text(Path(path), document_text(document), document)


def write_text(path: Path, text: str, document: Document | None = None) -> None:
    """Replace a file whole or not at all, after writing the ``document``'s arrays beside it."""
    with rewriting(path) as partial:
        for name, arrays in dict(files_of(document)).items():
            if name in text:
                write_arrays(partial.with_name(name), arrays)
        partial.write_bytes(text.encode())


def document_text(document: Document) -> str:
    """Return a scene or a vehicle as TOML, in which wheels share values."""
    module = scene_file if isinstance(document, SceneDocument) else vehicle_file
    data = file_data(document)
    header = {"format": module.FORMAT, "version": module.VERSION}
    first = {key: data[key] for key in ("name",) if key in data}
    return "\n".join(_lines(header | first | data, "")) + "\n"


def revised_text(text: str, document: Document, folder: Path = Path()) -> str:
    """Return a file's text so that it reads as ``document``, with all else as it was written."""
    arrays = dict(files_of(document))

    def read(data: Data) -> Document:
        data, is_scene = with_arrays_read(data, folder, arrays), isinstance(document, SceneDocument)
        return scene_file.scene_from(data) if is_scene else vehicle_file.vehicle_from(data)

    def contents(toml: str) -> Data:
        return {key: it for key, it in toml_data(toml).items() if key not in _HEADER}

    body = text.removeprefix(_MARK).replace("\r\n", "\n")
    data = contents(body)
    wanted = revised(data, read(data), document)
    if wanted == data:
        return text
    tree = tomlkit.parse(body)
    try:
        _patch_table(tree, data, wanted, top=True)
        body = tomlkit.dumps(tree)
        sound = (found := contents(body)) == wanted or read(found) == read(wanted)
    except (ValueError, TOMLKitError) as error:
        raise LayoutError from error
    if not sound:
        raise LayoutError
    return _MARK * text.startswith(_MARK) + body.replace("\n", "\r\n" if "\r\n" in text else "\n")


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {_inline(it)}" for key, it in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    if isinstance(value, str) and _LITERAL_LINES.fullmatch(value):
        return f"'''\n{value}'''"
    return repr(value) if type(value) in (int, float) else str(tomlkit.item(value).as_string())


def _key(key: str) -> str:
    return tomlkit.key(key).as_string()


def _holds_tables(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(it, dict) for it in value)


def _lines(data: Data, path: str) -> list[str]:
    """Put what fits on one line, and the rest in tables after all the plain keys."""
    lines, tables = [], []
    for key, value in data.items():
        line, inner = f"{_key(key)} = {_inline(value)}", f"{path}{_key(key)}"
        if len(line) <= WIDTH and (path or not _holds_tables(value)):
            lines.append(line)
        elif isinstance(value, dict):
            note = _ON_STORED_JSON if key == "physx" else ()
            tables += ["", *note, f"[{inner}]", *_lines(value, f"{inner}.")]
        elif _holds_tables(value) and (not path or max(len(_inline(it)) for it in value) > WIDTH):
            for item in value:
                tables += ["", f"[[{inner}]]", *_lines(item, f"{inner}.")]
        elif isinstance(value, list) and not isinstance(value[0], int | float):
            lines += [f"{_key(key)} = [", *(f"    {_inline(it)}," for it in value), "]"]
        else:
            lines.append(line)
    return lines + tables


def _patch_table(table: Any, old: Data, new: Data, top: bool = False) -> None:
    spelt = {standard_key(it): it for it in table}
    for key, value in new.items():
        if key not in old and top and _holds_tables(value):
            table[key] = tomlkit.aot()
            _patch_list(table[key], [], value)
        elif key not in old:
            table[key] = tomlkit.value(_inline(value))
        elif old[key] != value:
            _patch_part(table, spelt[key], old[key], value)
    for key in old.keys() - new.keys():
        del table[spelt[key]]


def _patch_part(holder: Any, key: str | int, old: Any, new: Any) -> None:
    part = holder[key]
    if isinstance(old, dict) and isinstance(new, dict) and new:
        if isinstance(part, InlineTable) and old.keys() != new.keys():
            holder[key] = _rebuilt(part, old, new)
        else:
            _patch_table(part, old, new)
    elif isinstance(old, list) and isinstance(new, list) and new:
        _patch_list(part, old, new)
    elif isinstance(holder, AoT):
        _patch_table(part, old, new)
    else:
        holder[key] = tomlkit.value(_inline(new))


def _rebuilt(table: Any, old: Data, new: Data) -> Any:
    """Return an inline table with other keys. tomlkit would leave its commas untidy."""
    kept = {key: new[key] for key in old if key in new}
    _patch_table(table, {key: old[key] for key in kept}, kept)
    spelt = {
        standard_key(key.key): it.as_string()
        for key, it in table.value.body
        if key and not key.is_dotted()
    }
    pairs = (f"{_key(key)} = {spelt.get(key) or _inline(it)}" for key, it in (kept | new).items())
    return tomlkit.value(f"{{ {', '.join(pairs)} }}")


def _patch_list(array: Any, old: list[Any], new: list[Any]) -> None:
    places = counterparts(old, new)
    for i in sorted({*range(len(old))} - {*places}, reverse=True):
        del array[i]
    for k, (place, value) in enumerate(zip(places, new, strict=True)):
        if place is not None:
            if old[place] != value:
                _patch_part(array, k, old[place], value)
        elif isinstance(array, AoT):
            table = tomlkit.table()
            _patch_table(table, {}, value)
            array.insert(k, table)
        else:
            array.insert(k, tomlkit.value(_inline(value)))
