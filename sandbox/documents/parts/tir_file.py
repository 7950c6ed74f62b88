"""Reads a Magic Formula ``.tir`` file: MF 5.2, PAC2002, MF 6.1 or MF 6.2."""

import difflib
import math
import re
from pathlib import Path

from sandbox.documents.files import blaming, read_text, refuse_newer
from sandbox.documents.parts.pacejka import DEFAULTS, RANGES, MeasuredTire
from sandbox.documents.tables import plain_number
from sandbox.documents.units import FOOT, INCH, KILOGRAM_FORCE, POUND_FORCE
from sandbox.errors import InputError
from sim.parameters.paths import unknown_name

MAX_TIR_BYTES = 2**20
_NEWEST = {"FILE_VERSION": 3, "FITTYP": 62}
_MOTORCYCLE = 51  # Its FITTYP. Its coefficients have the same names, and other meanings.
_LARGEST = 1e9
_UNITS = {
    "LENGTH": {
        **dict.fromkeys(("meter", "metre", "m"), 1.0),
        **dict.fromkeys(("centimeter", "centimetre", "cm"), 0.01),
        **dict.fromkeys(("millimeter", "millimetre", "mm"), 0.001),
        **dict.fromkeys(("foot", "feet", "ft"), FOOT),
        **dict.fromkeys(("inch", "inche", "in"), INCH),
    },
    "FORCE": {
        **dict.fromkeys(("newton", "n"), 1.0),
        **dict.fromkeys(("knewton", "kilonewton", "kn"), 1000.0),
        **dict.fromkeys(("pound_force", "lbf"), POUND_FORCE),
        **dict.fromkeys(("kg_force", "kilogram_force", "kgf"), KILOGRAM_FORCE),
    },
}
_MEASURES = {"UNLOADED_RADIUS": "LENGTH", "FNOMIN": "FORCE", "FZMIN": "FORCE", "FZMAX": "FORCE"}
_SYMBOLS = {"LENGTH": " m", "FORCE": " N", "": ""}
_STANDARD_KEY = re.compile(r"[PQRS][A-Z]{2}\d+|L(M[XYP]|KYG|V?YKA)")

Entries = dict[str, list[tuple[int, str]]]  # The line and the text of each value, by its key.


def is_tir(path: Path) -> bool:
    """Tell whether a file is meant as a tire's, by its name or its first section."""
    with blaming(path), path.open("rb") as file:
        return path.suffix.lower() == ".tir" or b"[MDI_HEADER]" in file.read(1024).upper()


def read_tir(path: Path) -> MeasuredTire:
    """Return the coefficients of pure slip, with lengths in metres and forces in newtons."""
    entries: Entries = {}
    for number, line in enumerate(read_text(path, limit=MAX_TIR_BYTES).splitlines(), 1):
        key, equals, text = re.split(r"[$!]", line)[0].partition("=")
        if equals and (text := text.strip().strip("'\"").strip()):
            entries.setdefault(key.strip().upper(), []).append((number, text))
    _check_model(path, entries)
    sizes = {name: _unit_size(path, entries, name) for name in _UNITS} | {"": 1.0}
    values, notes = dict(DEFAULTS), []
    strangers = [it for it in entries if it not in DEFAULTS and not _STANDARD_KEY.fullmatch(it)]
    for key in (*RANGES, *DEFAULTS):
        measure = _MEASURES.get(key, "")
        if key in entries:
            values[key] = _number(path, entries, key) * sizes[measure]
        near = difflib.get_close_matches(key, strangers, 1, 0.8) if key not in entries else []
        hint = f"; is {near[0]} on line {entries[near[0]][0][0]} meant for it?" if near else ""
        if key not in values:
            raise InputError(f"{path}: {key} is missing{hint}")
        if hint:
            notes.append(f"{key} is missing, and counts as {values[key]:g}{hint}")
        low, high = RANGES.get(key, (-_LARGEST, _LARGEST))
        if not low <= values[key] <= high:
            where = f"{path}, line {entries[key][0][0]}: {key}"
            raise InputError(
                f"{where}: {values[key]:g} is outside {low:g} to {high:g}{_SYMBOLS[measure]}"
            )
    version = _number(path, entries, "FITTYP") if "FITTYP" in entries else 0
    return MeasuredTire(path, values, version > 60 or (not version and "PKY6" in entries), notes)


def _check_model(path: Path, entries: Entries) -> None:
    for key, newest in _NEWEST.items():
        if key in entries:
            refuse_newer(path, math.floor(_number(path, entries, key)), newest, key)
    model = entries.get("PROPERTY_FILE_FORMAT", [(0, "")])[0][1].upper()
    if "MC" in model or ("FITTYP" in entries and _number(path, entries, "FITTYP") == _MOTORCYCLE):
        problem = "it is in the Magic Formula for motorcycles"
    elif not RANGES.keys() & entries.keys() - _MEASURES.keys():
        problem = f"its model is {model[:40]!r}" if model else "it has no coefficient such as PCX1"
    else:
        return
    raise InputError(f"{path}: {problem}; Jounce reads MF 5.2, PAC2002, MF 6.1 and MF 6.2")


def _unit_size(path: Path, entries: Entries, measure: str) -> float:
    if measure not in entries:
        return 1.0
    (line, name), known = entries[measure][0], _UNITS[measure]
    if size := known.get(name.lower().removesuffix("s")):
        return size
    raise InputError(f"{path}, line {line}: {measure}: {unknown_name(name[:40], known, 'unit')}")


def _number(path: Path, entries: Entries, key: str) -> float:
    found = set()
    for line, text in entries[key]:
        where = f"{path}, line {line}: {key}"
        try:
            found.add(number := plain_number(text))
        except ValueError:
            raise InputError(f"{where}: {text[:40]!r} is not a number") from None
        if not math.isfinite(number):
            raise InputError(f"{where}: it is {text[:40]}, and must be a finite number")
        if len(found) > 1:
            raise InputError(f"{where}: line {entries[key][0][0]} gave it another value")
    return found.pop()
