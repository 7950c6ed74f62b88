"""JSON text as plain data. A key cannot have two values."""

import json
from typing import Any

from sim.parameters.paths import ParameterError

MAX_JSON_BYTES = 2**20


def json_data(text: str) -> Any:
    """Return the contents of some text, or raise ParameterError."""
    try:
        return json.loads(text, object_pairs_hook=_unrepeated)
    except ParameterError:
        raise
    except ValueError as error:
        raise ParameterError("", f"this is not valid JSON: {error}") from None


def _unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table and table[key] != value:
            raise ParameterError("", f"the key {key!r} is given twice, with different values")
        table[key] = value
    return table
