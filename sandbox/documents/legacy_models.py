"""Replaces PhysX 4's spring, tire and differential by PhysX 5's, at the same ride height."""

from typing import Any, TypeVar

import numpy as np
from msgspec.structs import replace

from sim import Vec3
from sim.maths.vector import dot
from sim.vehicle import SlipLimit, Suspension, VehicleParams
from sim.vehicle.parameters.layout import as_driven

Car = TypeVar("Car", bound=VehicleParams)

GRAVITY = 9.81
GRAPHS = "toe", "camber", "force_point", "tire_force_point"
TIGHTEST_BIAS = 1.01  # PhysX refuses a lock.


def without_legacy_models(vehicle: Car, gravity: float = GRAVITY) -> tuple[Car, list[str]]:
    """Return a vehicle, or its document, with the standard models; and a line on each change."""
    notes: list[str] = []
    if vehicle.suspension_model.force == "legacy":
        vehicle = _with_standard_springs(vehicle, gravity, notes)
    if vehicle.tire_model.slip == "legacy":
        vehicle = _with_standard_tires(vehicle, notes)
    if vehicle.differential.type == "legacy_four_wheel":
        vehicle = _with_standard_differential(vehicle, notes)
    return vehicle, notes


def target_under(bias: float) -> float:
    """Return a target that holds a slip limit near its bias, as in NVIDIA's sample."""
    return 1.0 + 0.97 * (bias - 1.0)


def _with_standard_springs(vehicle: Car, gravity: float, notes: list[str]) -> Car:
    """End the travel where the old spring went slack. The force is then the same at any height."""
    wheels, gains = [], []
    for wheel, driven in zip(vehicle.wheels, as_driven(vehicle).wheels, strict=True):
        old = wheel.suspension
        upright = max(-dot(Vec3(*old.direction), Vec3(*vehicle.chassis.up)), 0.0)
        carried = driven.suspension.sprung_mass * gravity * upright
        travel = old.rest_distance + carried / old.stiffness if old.stiffness else old.travel
        wheels.append(replace(wheel, suspension=_with_travel(old, min(max(travel, 1e-4), 1e4))))
        gains.append(1e3 * (wheels[-1].suspension.travel - old.travel))
    notes.append(
        "suspension_model.force: the standard spring, with the same ride height, rate and bump "
        f"stop. The droop changes by {min(gains):+.1f} to {max(gains):+.1f} mm"
    )
    model = replace(vehicle.suspension_model, force="standard")
    return replace(vehicle, wheels=tuple(wheels), suspension_model=model)


def _with_travel(strut: Suspension, travel: float) -> Suspension:
    """Move each graph's points, so that they stay where they were along the strut."""
    graphs: dict[str, Any] = {}
    for name in GRAPHS:
        points = getattr(strut, name)
        moved = [(1.0 - (1.0 - at) * strut.travel / travel, *rest) for at, *rest in points]
        if moved and moved[0][0] < 0.0:
            places, *columns = zip(*moved, strict=True)
            start = (0.0, *(float(np.interp(0.0, places, it)) for it in columns))
            moved = [start, *(it for it in moved if it[0] > 0.0)]
        graphs[name] = tuple(moved) if len(points) > 1 else points
    return replace(strut, travel=travel, **graphs)


def _with_standard_tires(vehicle: Car, notes: list[str]) -> Car:
    notes.append(
        "tire_model.slip: the standard slip. It is larger in wheelspin, where the old one stayed "
        "below 1"
    )
    wheels = list(vehicle.wheels)
    for i, wheel in enumerate(wheels):
        if any(angle for _, angle in wheel.suspension.toe):
            wheels[i] = replace(wheel, suspension=replace(wheel.suspension, toe=()))
            notes.append(f"wheels.{i}.suspension.toe: left out, as the legacy tire ignored it")
    model = replace(vehicle.tire_model, slip="standard")
    return replace(vehicle, wheels=tuple(wheels), tire_model=model)


def _with_standard_differential(vehicle: Car, notes: list[str]) -> Car:
    old, shares = vehicle.differential, [0.0] * len(vehicle.wheels)
    to_front = old.centre.split
    for (first, second), limit, share in (
        (old.front_wheels, old.front, to_front),
        (old.rear_wheels, old.rear, 1.0 - to_front),
    ):
        shares[first], shares[second] = share * limit.split, share * (1.0 - limit.split)

    def converted(limit: SlipLimit, is_powered: bool) -> SlipLimit:
        bias = max(limit.bias, TIGHTEST_BIAS)
        return SlipLimit(bias, target_under(bias)) if is_powered else SlipLimit()

    new = replace(
        old,
        type="four_wheel",
        torque_ratios=tuple(shares),
        speed_ratios=tuple(shares),
        front=converted(old.front, to_front > 0.0),
        rear=converted(old.rear, to_front < 1.0),
        centre=converted(old.centre, 0.0 < to_front < 1.0),
        rate=old.rate or 10.0,
    )
    notes.append(
        "differential.type: four_wheel, with the same shares. Beyond a bias it now holds the "
        "ratio of the speeds, where the old one only moved torque"
    )
    return replace(vehicle, differential=new)
