"""What a driver would learn of a vehicle: how hard it can turn, and what steering that takes."""

import math
from functools import lru_cache
from typing import NamedTuple

from sandbox.documents.cast import ride_height
from sim import Vec3
from sim.maths.vector import cross, dot
from sim.vehicle import VehicleParams, WheelParams
from sim.vehicle.parameters.layout import as_driven, enabled_wheels

GRAVITY = 9.81
GRIP_USED = 0.93  # Of what the weakest tires can give.
TIPPING_USED = 0.65  # Of what would tip it, were it rigid. Springs and swerves take the rest.
TOWING = 0.75  # Of the limit, as in a swerve a trailer swings harder than what tows it.
TRACK_GRIP_USED = 0.6  # Tracks also need grip to steer with.


class Handling(NamedTuple):
    """A steady turn near the limit, on a road whose friction is 1."""

    cornering: float  # m/s²
    wheelbase: float  # m
    tail: float  # m; from the centre of mass back to the middle of the wheels behind it.
    front_slip: float  # rad; the slip angle of the tires ahead of it in that turn.
    rear_slip: float  # rad; that of the others.


class _Wheel(NamedTuple):
    params: WheelParams
    ahead: float
    left: float


@lru_cache(16)
def handling_of(params: VehicleParams, trailers: tuple[VehicleParams, ...] = ()) -> Handling:
    """Work it out from the tires, and from whichever of the train would slide or tip first."""
    cornering = GRAVITY * min(map(_limit_in_g, (params, *trailers))) * (TOWING if trailers else 1.0)
    wheels = _wheels_of(params)
    front, rear = ([it for it in wheels if (it.ahead > 0.0) == side] for side in (True, False))
    nose, tail = (sum(it.ahead for it in end) / max(len(end), 1) for end in (front, rear))
    slips = (_slip_angle(end, cornering / GRAVITY) for end in (front, rear))
    return Handling(cornering, abs(nose - tail), -tail, *slips)


def _wheels_of(params: VehicleParams) -> list[_Wheel]:
    driven, forward = as_driven(params), Vec3(*params.chassis.forward)
    wheels = [driven.wheels[i] for i in enabled_wheels(params)]
    axes = forward, cross(Vec3(*params.chassis.up), forward)
    return [
        _Wheel(it, *(dot(Vec3(*it.suspension.attachment), way) for way in axes)) for it in wheels
    ]


def _limit_in_g(params: VehicleParams) -> float:
    wheels = _wheels_of(params)
    used = TRACK_GRIP_USED if params.differential.type == "tank" else GRIP_USED
    sliding = used * min((_friction(it) for it in wheels), default=1.0)
    # By weight, so that a three-wheeler is as narrow as it is at its centre of mass.
    moment = sum(abs(it.left) * it.params.suspension.sprung_mass for it in wheels)
    mass, height = (
        sum(it.params.suspension.sprung_mass for it in wheels),
        ride_height(params, GRAVITY),
    )
    if moment <= 0.0 or height <= 0.0:
        return sliding
    return min(sliding, TIPPING_USED * moment / (mass * height))


def _friction(wheel: _Wheel) -> float:
    return wheel.params.tire.friction_vs_slip[0][1]


def _slip_angle(wheels: list[_Wheel], cornering_in_g: float) -> float:
    """Invert the tire's curve, in which force / grip = 1 - (1 - stiffness angle / (3 grip))³."""
    angles = []
    for wheel in wheels:
        tire, load = wheel.params.tire, wheel.params.suspension.sprung_mass * GRAVITY
        full_load = tire.lateral_saturation * tire.rest_load
        spare = 1.0 - load / full_load if load < full_load else 0.0
        stiffness, friction = tire.lateral_stiffness * (1.0 - spare**3), _friction(wheel)
        if stiffness > 0.0 and friction > 0.0:
            share = 1.0 - math.cbrt(1.0 - cornering_in_g / friction)
            angles.append(3.0 * friction * load * share / stiffness)
    return sum(angles) / max(len(angles), 1)
