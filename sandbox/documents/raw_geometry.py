"""Cooks the hulls, meshes and heightfields that a scene file gives as lists of numbers."""

import inspect
from collections.abc import Callable
from typing import Any

import sim
from sim.parameters.paths import ParameterError, join, unknown_name
from sim.parameters.validation import validated

_COOKS: dict[str, Callable[..., object]] = {
    "hull": sim.cook_convex_hull,
    "mesh": sim.cook_triangle_mesh,
    "heightfield": sim.cook_heightfield,
}


def with_geometry_cooked(data: Any, path: str = "") -> Any:
    """Return a document's plain data with each such geometry replaced by its cooked form."""
    if isinstance(data, list):
        return [with_geometry_cooked(item, join(path, i)) for i, item in enumerate(data)]
    if not isinstance(data, dict):
        return data
    if any(isinstance(it, bytes) for it in data.values()):  # It was cooked before it was stored.
        return data
    cook = _COOKS.get(str(data.get("type")).lower())
    if not (cook and path.endswith("geometry")):
        return {key: with_geometry_cooked(value, join(path, key)) for key, value in data.items()}
    try:
        return _cooked(cook, {key: it for key, it in data.items() if key != "type"})
    except ParameterError as error:
        raise ParameterError(join(path, error.path), error.reason) from None


def _cooked(cook: Callable[..., object], given: dict[str, Any]) -> object:
    """Call a cooking function, whose own parameters are the keys."""
    parameters = inspect.signature(cook).parameters
    for key, value in given.items():
        if key not in parameters:
            raise ParameterError("", unknown_name(key, parameters, "key"))
        if type(default := parameters[key].default) in (int, float, tuple):
            hint: Any = {"materials": tuple[sim.Material, ...], "spacing": list[float]}.get(
                key, type(default)
            )
            try:
                given[key] = validated(value, hint)
            except ParameterError as error:
                raise ParameterError(join(key, error.path), error.reason) from None
    for key, parameter in parameters.items():
        if parameter.default is parameter.empty and key not in given:
            raise ParameterError(key, "is missing")
    return cook(**given)
