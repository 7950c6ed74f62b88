"""Which wheels an edit is for, and what it becomes on each of them."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from sandbox.timeline.amendment import value_at
from sandbox.ui.desk import Desk
from sandbox.ui.wheel_names import axle_names, side_of, wheel_names
from sandbox.ui.widgets import choice_row
from sim import Vec3
from sim.maths.vector import dot
from sim.parameters.declare import Declaration, Rotation, Vector, declaration_of
from sim.parameters.paths import ParameterError, fields_of, join
from sim.parameters.validation import changed, plain
from sim.vehicle import VehicleParams, WheelParams
from sim.vehicle.frames import left_of
from sim.vehicle.parameters.wheel import VectorCurve


def wheels_in_scope(desk: Desk, params: VehicleParams) -> Sequence[int]:
    """Return the wheels that the user has chosen: all, an axle's, or one."""
    kind, _, number = desk.tuner.scope.partition(" ")
    if kind == "axle" and int(number) < len(params.axles):
        return params.axles[int(number)]
    if kind == "wheel" and int(number) < len(params.wheels):
        return (int(number),)
    desk.tuner.scope = "all"
    return range(len(params.wheels))


def choose_wheels(desk: Desk, params: VehicleParams, name: str) -> Sequence[int]:
    """Show the choice of wheels, which the panels share, and return those chosen."""
    labels = {"all": "All"}
    for i, axle in enumerate(axle_names(params)):
        labels[f"axle {i}"] = f"Axle {axle}" if axle.isdecimal() else axle
    labels |= {f"wheel {i}": wheel for i, wheel in enumerate(wheel_names(params))}
    meaning = "The wheels that an edit is for. It is mirrored between the two sides."
    desk.tuner.scope = choice_row(desk, name, labels, desk.tuner.scope, meaning)
    return wheels_in_scope(desk, params)


def _field_of(path: str) -> str:
    """Cut a path short of any list's item, which another wheel may not have."""
    return join(*takewhile(lambda key: not key.isdecimal(), path.split(".")))


def sign_of(params: VehicleParams, wheel: int) -> float:
    """Return -1 for a wheel on the left, whose angles are the opposite of any other's."""
    return -side_of(params, wheel) or 1.0


def _declared(path: str) -> Declaration:
    declared = Declaration(WheelParams)
    for key in path.split("."):
        declared = declaration_of(fields_of(declared.hint)[key])
    return declared


def _reflected(vector: Sequence[float], left: Vec3) -> Vec3:
    return Vec3(*vector) - left * (2.0 * dot(Vec3(*vector), left))


def _mirrored(value: Any, declared: Declaration, left: Vec3) -> Any:
    """Return a value as the other side has it, which follows from its type and its unit."""
    if declared.hint == Vector:
        return list(_reflected(value, left))
    if declared.hint == Rotation:
        return [*(0.0 - part for part in _reflected(value[:3], left)), value[3]]
    if declared.hint == VectorCurve:
        return [[at, *_reflected(point, left)] for at, *point in value]
    if declared.unit.endswith(", rad"):
        return [[at, 0.0 - angle] for at, angle in value]
    return value


def spread(params: VehicleParams, wheels: Sequence[int], path: str, value: Any) -> dict[str, Any]:
    """Return by path what a change to the first of some wheels makes of them all.

    A position moves by as much as the first wheel's does, or all would end in one place.
    """
    first, left = params.wheels[wheels[0]], left_of(params.chassis)
    field = _field_of(path)
    old, new = (value_at(plain(it), field) for it in (first, changed(first, path, value)))
    declared, values = _declared(field), {}
    moves = declared.hint == Vector and declared.unit == "m"
    for wheel in wheels:
        own = Vec3(*new) - Vec3(*old) if moves else new
        if sign_of(params, wheel) != sign_of(params, wheels[0]):
            own = _mirrored(own, declared, left)
        if moves:
            start = value_at(plain(params.wheels[wheel]), field)
            own = [round(at + move, 12) for at, move in zip(start, own, strict=True)]
        values[f"wheels.{wheel}.{field}"] = own
    return values


def tune_wheels(desk: Desk, wheels: Sequence[int], path: str, value: Any) -> None:
    """Change a parameter of some of the user's wheels, as one step at ``wheels.<path>``."""
    assert desk.player
    owner, place = desk.player.id, f"wheels.{path}"
    try:
        values = spread(desk.tuner.params(owner), wheels, path, value)
    except ParameterError as error:
        desk.tuner.refuse(owner, place, ParameterError(join("wheels", error.path), error.reason))
    else:
        desk.tuner.change_all(owner, place, values)


def reset_wheels(desk: Desk, wheels: Sequence[int], path: str) -> None:
    """Give each of some wheels the value that it was loaded with."""
    assert desk.player
    field = _field_of(path)
    loaded = desk.player.params.wheels
    values = {f"wheels.{i}.{field}": value_at(plain(loaded[i]), field) for i in wheels}
    desk.tuner.change_all(desk.player.id, f"wheels.{path}", values)
