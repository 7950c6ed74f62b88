"""TOML text as plain data. Keys may be in any letter case, and nesting has a limit."""

import re
import tomllib
from typing import Any

from sandbox.documents.files import MAX_NESTING, TOO_DEEP
from sim.parameters.paths import ParameterError, fields_of, join
from sim.vehicle.parameters.sequence import REGISTERED

# The parser's time and memory grow as the square of a dotted key's length.
_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_KEY = re.compile(
    rf"(?:^[ \t]*+\[{{0,2}}|[{{,])(?:[ \t]*+{_PART}[ \t]*+\.){{{MAX_NESTING}}}", re.M
)
_SLIPS = {
    r"=\s*-?\d+,\d": "write decimals with a point",
    r"[=\[,\s]-?\.\d": "TOML writes .5 as 0.5",
    r"=\s*(True|TRUE|False|FALSE)\b": "true and false are in lower case",
    r"\xa0": "it has a no-break space; type a plain one",
    r"[\u2018\u2019\u201c\u201d]": "use straight quotes",
    r"^\s*[\w.]+\s*=\s*[A-Za-z]": "a word goes in quotes",
    r"^[^=\[\]{}]*$": "a title or a note needs a # before it",
}


def toml_data(text: str) -> dict[str, Any]:
    """Return the contents of some text under standard keys, or raise ParameterError."""
    text = text.removeprefix("\ufeff")
    if _LONG_KEY.search(text):
        raise ParameterError("", TOO_DEEP)
    try:
        data: dict[str, Any] = _standard(tomllib.loads(text), "", 0)
    except RecursionError:
        raise ParameterError("", TOO_DEEP) from None
    except ParameterError:
        raise
    except ValueError as error:
        raise ParameterError("", f"this is not valid TOML: {error}{_hint(text, error)}") from None
    return data


def standard_key(key: str) -> str:
    """Return a key in lower case, unless a user's component declares it as it is."""
    if key.islower() or key in REGISTERED:
        return key
    classes = (it.parameters for it in REGISTERED.values() if it.parameters)
    return key if any(key in fields_of(it) for it in classes) else key.lower()


def _standard(value: Any, path: str, depth: int) -> Any:
    if not isinstance(value, dict | list):
        return value
    if depth > MAX_NESTING:
        raise ParameterError("", TOO_DEEP)
    if isinstance(value, list):
        if not any(isinstance(it, dict | list) for it in value):
            return value
        return [_standard(it, join(path, i), depth + 1) for i, it in enumerate(value)]
    table = {}
    for given, item in value.items():
        if (key := standard_key(given)) in table:
            raise ParameterError(join(path, key), "is given twice, in different letter cases")
        table[key] = _standard(item, join(path, key), depth + 1)
    return table


def _hint(text: str, error: ValueError) -> str:
    """Name the usual slip that a refused line shows, if it shows one."""
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1 if place else -1].partition("#")[0].strip()[:200]
    found = (it for slip, it in _SLIPS.items() if line and re.search(slip, line))
    return next((f"; {it}" for it in found), "")
