"""Users' kernels by name, and what is derived from the kernel of a custom geometry."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from sim.geometry.hulls import Polyhedron, outer_points, polyhedron_around
from sim.geometry.shapes import Custom
from sim.jit import kernel, link, sqrt
from sim.jit.kernels import Kernel
from sim.maths.trigonometry import sin_cos
from sim.maths.vector import Y_AXIS, Vec3, basis, dot, unit
from sim.parameters.declare import LARGEST, Size
from sim.parameters.paths import ParameterError, join, unknown_name
from sim.parameters.validation import validated
from sim.state.library import Support

_SAMPLES = 1000
_SHORTFALL = 1e-3  # How far a point may be from the furthest, as a share of the solid's size.
_registered: dict[str, Callable[[Any], None]] = {}
_BUILT_IN_PARAMETERS: dict[str, Any] = {"cone": tuple[Size, Size]}


class UnknownKernelError(ParameterError):
    """Data names a kernel that nothing has registered."""


def register(name: str, function: Callable[[Any], None]) -> None:
    """Let data name a ``@kernel``: a custom geometry's, or a query's filter. Files never import."""
    if not (isinstance(name, str) and name):
        raise ParameterError("name", "expected text; the order is register(name, kernel)")
    if not isinstance(function, Kernel):
        raise ParameterError("function", "expected a function that is decorated with @kernel")
    if _registered.setdefault(name, function) is not function:
        raise ParameterError("name", f"another kernel is already registered as {name!r}")


def registered(name: str, argument: type) -> int:
    """Return the address of the kernel of that name, which must take this record."""
    if name not in _registered:
        raise UnknownKernelError("", unknown_name(name, _registered, "registered kernel"))
    try:
        return link(_registered[name], argument)
    except TypeError as error:
        raise ParameterError("", f"{name!r} cannot serve here: {error}") from None


def support_of(geometry: Custom) -> Support:
    """Return the record with which a custom geometry's kernel is called."""
    if declared := _BUILT_IN_PARAMETERS.get(geometry.name):
        try:
            validated(geometry.parameters, declared)
        except ParameterError as error:
            path = join("parameters", error.path)
            raise ParameterError(path, f"{error.reason} for {geometry.name!r}") from None
    support = Support()
    support.code = registered(geometry.name, Support)
    support.parameters.array[: len(geometry.parameters)] = geometry.parameters
    return support


@lru_cache(256)
def outline_of(geometry: Custom) -> Polyhedron:
    """Return the hull of its furthest points in many directions, for its mass and its picture."""
    support, points = support_of(geometry), []
    directions = [basis(axis) * sign for axis in range(3) for sign in (1.0, -1.0)]
    for i in range(_SAMPLES):  # A Fibonacci spiral.
        height, (sine, cosine) = (
            1.0 - (2 * i + 1) / _SAMPLES,
            sin_cos(i * math.pi * (3.0 - sqrt(5.0))),
        )
        radius = sqrt(1.0 - height * height)
        directions.append(Vec3(cosine * radius, height, sine * radius))
    for support.direction in directions:
        _registered[geometry.name](support)
        points.append(support.point)
    cloud, source = np.array(points), f"the kernel {geometry.name!r}, with {geometry.parameters},"
    if not np.all(abs(cloud) <= LARGEST):
        raise ParameterError("", f"{source} gives points that are not finite")
    heights = np.array(directions) @ cloud.T
    if (heights.max(1) - heights.diagonal()).max() > _SHORTFALL * np.ptp(cloud, axis=0).max():
        raise ParameterError("", f"{source} gives points that are not the furthest")
    try:
        return polyhedron_around(outer_points(cloud, len(cloud), 0.0))
    except ParameterError:
        raise ParameterError("", f"{source} gives a solid with no volume") from None


@kernel
def cone(support: Support) -> None:
    """Give a cone along y, tip up. Its parameters are its radius and half its height."""
    radius, half_height, direction = support.parameters[0], support.parameters[1], support.direction
    tip = Y_AXIS * half_height
    rim = unit(Vec3(direction.x, 0.0, direction.z)) * radius - tip
    support.point = tip if dot(tip - rim, direction) > 0.0 else rim


register("cone", cone)
