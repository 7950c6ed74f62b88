"""Restates a vehicle in the terms that PhysX's JSON has."""

from math import fsum
from typing import Any

from msgspec.structs import replace

from sandbox.documents.legacy_models import target_under, without_legacy_models
from sandbox.documents.physx.fitting import read_at
from sandbox.documents.physx.links import RESPONSES
from sim import Quat, Vec3
from sim.maths.rotation import conjugate
from sim.vehicle import SlipLimit, VehicleParams, WheelParams
from sim.vehicle.parameters.layout import as_driven, enabled_wheels

NEVER_ACTS = SlipLimit(1000.0, 999.0)


def simplified(vehicle: VehicleParams, gravity: float) -> tuple[VehicleParams, list[str]]:
    """Return the nearest vehicle that needs no other parameter, and a line on each change."""
    given, enabled = vehicle.wheels, enabled_wheels(vehicle)
    vehicle, notes = without_legacy_models(vehicle, gravity)
    responses = {name: getattr(vehicle, name) for name in RESPONSES}  # They go by wheel id.
    vehicle = replace(as_driven(vehicle), **responses)
    if any(not given[i].suspension.sprung_mass for i in enabled):
        masses = [vehicle.wheels[i].suspension.sprung_mass for i in enabled]
        span = " to ".join(dict.fromkeys(f"{it(masses):.1f}" for it in (min, max)))
        notes.append(f"SprungMass: worked out from the layout, as {span} kg")
    if disabled := [i for i in range(len(given)) if i not in enabled]:
        notes.append(f"AxleDescription: the disabled wheels {disabled} are left out")
    if vehicle.suspension_model.force_origin == "contact":
        vehicle = replace(vehicle, wheels=tuple(map(_from_attachment, vehicle.wheels)))
        notes.append(
            "SuspForceAppPoint, TireForceAppPoint: graphs that follow the bottom of the wheel. "
            "They are the contact while it stands upright on level ground"
        )
    if vehicle.behaviour == "corrected" and vehicle.drive == "engine":
        vehicle = _with_quirky_differential(vehicle, notes)
    return vehicle, notes


def _from_attachment(wheel: WheelParams) -> WheelParams:
    strut, graphs = wheel.suspension, dict[str, Any]()
    down = conjugate(Quat(*strut.attachment_rotation)) @ Vec3(*strut.direction)
    for name in "force_point", "tire_force_point":
        own, points = getattr(strut, name) or ((0.0, 0.0, 0.0, 0.0),), []
        for share in sorted({0.0, 1.0, *(it[0] for it in own if 0.0 < it[0] < 1.0)}):
            foot = Vec3(*strut.wheel_offset) + down * (strut.travel * (1.0 - share) + wheel.radius)
            points.append((share, *(foot + Vec3(*read_at(own, share)))))
        graphs[name] = tuple(points)
    return replace(wheel, suspension=replace(strut, **graphs))


def _with_quirky_differential(vehicle: VehicleParams, notes: list[str]) -> VehicleParams:
    """Give the numbers that ``corrected`` ignores the values that do the same job in PhysX."""
    old = new = vehicle.differential
    total = fsum(map(abs, old.torque_ratios))
    shares = tuple(it and abs(it) / total for it in old.torque_ratios)
    if any(abs(a - b) > 1e-6 for a, b in zip(shares, old.speed_ratios, strict=False)):
        new = replace(new, speed_ratios=shares)
        notes.append("AveWheelSpeedRatios: the torque's shares, as PhysX shares it by these")
    if old.type == "four_wheel":
        for name in "front", "rear", "centre":
            limit = getattr(old, name)
            if limit.bias > 1.0 and not 1.0 < limit.target < limit.bias:
                new = replace(new, **{name: SlipLimit(limit.bias, target_under(limit.bias))})
                notes.append(f"differential.{name}.target: just under its bias")
            elif limit.bias < 1.0 <= old.centre.bias:
                new = replace(new, **{name: NEVER_ACTS})
                notes.append(
                    f"differential.{name}.bias: {NEVER_ACTS.bias:g}, as the centre needs one"
                )
    return replace(vehicle, differential=new)
