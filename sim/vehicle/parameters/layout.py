"""What follows from where the wheels are, and from which of them are enabled."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from math import fsum

from msgspec.structs import replace

from sim.maths.vector import ZERO, Vec3, cross, dot, flattened, vec3
from sim.parameters.paths import ParameterError
from sim.vehicle.parameters.drive import Differential, SlipLimit
from sim.vehicle.parameters.vehicle import VehicleParams

_IN_LINE = 1e-9  # Below this, the wheels' spread across a line is nothing to that along it.


def enabled_wheels(params: VehicleParams) -> list[int]:
    """Return the wheels that are on an axle, in rising order."""
    return sorted(wheel for axle in params.axles for wheel in axle)


def sprung_masses(params: VehicleParams) -> tuple[float, ...]:
    """Return each wheel's share of the mass, such that the shares balance at the centre of mass.

    Of all such shares these are the nearest to equal. Wheels in one line balance at its point
    nearest the centre of mass. A share is negative where a wheel would have to pull.
    """
    enabled, up = enabled_wheels(params), vec3(params.chassis.up)
    places = {i: flattened(vec3(params.wheels[i].suspension.attachment), up) for i in enabled}
    mean = sum(places.values(), ZERO) * (1.0 / max(len(places), 1))
    gradient = _gradient([place - mean for place in places.values()], -mean, up)
    shares = {i: 1.0 / len(places) + dot(gradient, it - mean) for i, it in places.items()}
    return tuple(params.chassis.mass * shares.get(i, 0.0) for i in range(len(params.wheels)))


def _gradient(offsets: Sequence[Vec3], goal: Vec3, up: Vec3) -> Vec3:
    """Return the g for which the sum of (g . offset) offset is nearest to the goal."""
    first = max(offsets, key=lambda it: dot(it, it), default=ZERO)
    if first == ZERO:
        return ZERO
    second = cross(up, first)
    xx, xy, yy = (
        fsum(dot(it, a) * dot(it, b) for it in offsets)
        for a, b in ((first, first), (first, second), (second, second))
    )
    x, y, determinant = dot(goal, first), dot(goal, second), xx * yy - xy * xy
    if determinant <= _IN_LINE * xx * xx:
        return first * (x / xx)
    return (first * (yy * x - xy * y) + second * (xx * y - xy * x)) * (1.0 / determinant)


@lru_cache(64)
def as_driven(params: VehicleParams) -> VehicleParams:
    """Return the parameters as stages see them.

    Missing sprung masses and speed ratios are worked out. Nothing brakes, steers or drives a
    disabled wheel, its bars and Ackermann pairs are gone, and the others share its torque.
    """
    enabled, wheels = set(enabled_wheels(params)), list(params.wheels)
    for i, mass in enumerate(sprung_masses(params)):
        if not wheels[i].suspension.sprung_mass:
            suspension = replace(wheels[i].suspension, sprung_mass=max(mass, 0.0))
            wheels[i] = replace(wheels[i], suspension=suspension)
    if not params.differential.speed_ratios:
        total = fsum(map(abs, params.differential.torque_ratios))
        ratios = tuple(it and abs(it) / total for it in params.differential.torque_ratios)
        params = replace(params, differential=replace(params.differential, speed_ratios=ratios))
    if len(enabled) == len(wheels):
        return replace(params, wheels=tuple(wheels))
    responses = {
        name: replace(getattr(params, name), wheels=_masked(getattr(params, name).wheels, enabled))
        for name in ("brake", "handbrake", "direct_drive", "steer")
    }
    return replace(
        params,
        wheels=tuple(wheels),
        ackermann=tuple(it for it in params.ackermann if enabled.issuperset(it.wheels)),
        anti_roll_bars=tuple(it for it in params.anti_roll_bars if enabled.issuperset(it.wheels)),
        differential=_differential_among(params.differential, enabled),
        **responses,
    )


def _masked(shares: Sequence[float], enabled: Collection[int]) -> tuple[float, ...]:
    return tuple(share if i in enabled else 0.0 for i, share in enumerate(shares))


def _shared_out(shares: Sequence[float], enabled: Collection[int]) -> tuple[float, ...]:
    kept = _masked(shares, enabled)
    whole, left = (fsum(map(abs, it)) for it in (shares, kept))
    return tuple(share and share * whole / left for share in kept)


def _differential_among(differential: Differential, enabled: set[int]) -> Differential:
    front, rear = (
        [wheel in enabled for wheel in pair]
        for pair in (differential.front_wheels, differential.rear_wheels)
    )
    centre = _limit_between(differential.centre, any(front), any(rear))
    tracks = [tuple(it for it in track if it in enabled) for track in differential.tracks]
    return replace(
        differential,
        torque_ratios=_shared_out(differential.torque_ratios, enabled),
        speed_ratios=_shared_out(differential.speed_ratios, enabled),
        front=_limit_between(differential.front, *front),
        rear=_limit_between(differential.rear, *rear),
        centre=centre if all(front + rear) else replace(centre, bias=0.0),
        tracks=tuple(tracks),
    )


def _limit_between(limit: SlipLimit, has_first: bool, has_second: bool) -> SlipLimit:
    return limit if has_first and has_second else SlipLimit(split=float(has_first))


def require_wheel(params: VehicleParams, wheel: int) -> None:
    """Refuse the number of a wheel that a vehicle lacks."""
    if wheel >= len(params.wheels):
        raise ParameterError("wheel", f"there are {len(params.wheels)}, numbered from 0")
