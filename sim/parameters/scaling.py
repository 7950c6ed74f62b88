"""Converts parameters to another unit of length, by the units in their declarations."""

import math
from typing import Any, TypeVar

import msgspec

from sim.parameters.declare import LARGEST, declaration_of
from sim.parameters.paths import ParameterError, alternatives, fields_of
from sim.parameters.validation import validated

Scaled = TypeVar("Scaled", bound=msgspec.Struct)

_LENGTHS = {"m": 1, "m²": 2, "m³": 3, "N": 1, "J": 2, "W": 2}


def rescaled(params: Scaled, factor: float) -> Scaled:
    """Return settings or a vehicle in another unit of length: 100 turns metres to centimetres."""
    if not 0.0 < factor <= LARGEST:
        raise ParameterError("factor", "must be above 0")
    return validated(_scaled(params, (0,), float(factor)), type(params))


def _power_of_length(unit: str) -> int:
    above, below = (
        sum(_LENGTHS.get(it, 0) for it in part.split()) for part in unit.partition("/")[::2]
    )
    return above - below


def _scaled(value: Any, powers: tuple[int, ...], factor: float) -> Any:
    """Scale by ``powers``: one for all numbers, or one for each column of a list of points."""
    if isinstance(value, msgspec.Struct):
        fields = zip(value.__struct_fields__, fields_of(type(value)).values(), strict=True)
        return msgspec.structs.replace(
            value, **{name: _field(getattr(value, name), it, factor) for name, it in fields}
        )
    if isinstance(value, dict):
        return {name: _scaled(it, (0,), factor) for name, it in value.items()}
    if isinstance(value, tuple | list):
        by_column = len(powers) > 1 and value and not isinstance(value[0], tuple | list)
        each = [(it,) for it in powers] if by_column else [powers] * len(value)
        return tuple(_scaled(it, own, factor) for it, own in zip(value, each, strict=True))
    if isinstance(value, bytes) and powers != (0,):
        raise ParameterError("", "cooked geometry cannot be rescaled; cook it at the new size")
    if isinstance(value, int | float) and powers != (0,):
        return value * math.prod([factor if powers[0] > 0 else 1.0 / factor] * abs(powers[0]))
    return value


def _field(value: Any, annotation: Any, factor: float) -> Any:
    unit = declaration_of(alternatives(annotation)[0]).unit
    return _scaled(value, tuple(map(_power_of_length, unit.split(","))), factor)
