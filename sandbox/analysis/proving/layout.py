"""The sizes of a vehicle that courses and figures depend on."""

from typing import NamedTuple

import numpy as np

from sandbox.analysis.figures.gearing import by_gear, drive_shares, top_speeds
from sandbox.documents.axes import Numbers
from sim.vehicle import VehicleParams
from sim.vehicle.parameters.layout import enabled_wheels


class Outline(NamedTuple):
    """The rectangle around its body and wheels, in metres from the centre of mass."""

    nose: float
    tail: float  # Negative.
    half_width: float


def wheel_places(params: VehicleParams) -> tuple[Numbers, Numbers]:
    """Return how far ahead of the centre of mass each wheel is, and how far to its left."""
    places = np.array([it.suspension.attachment for it in params.wheels])
    return places @ params.chassis.forward, places @ _left(params)


def outline_of(params: VehicleParams) -> Outline:
    """Return what it covers, seen from above."""
    ahead, aside = wheel_places(params)
    radii, halves = np.array([(it.radius, it.half_width) for it in params.wheels]).T
    ends, sides = [*(ahead + radii), *(ahead - radii)], [*(abs(aside) + halves)]
    forward, left = np.array(params.chassis.forward), _left(params)
    for box in params.chassis.boxes:
        middle, reach = forward @ box.position, abs(forward) @ box.half_extents
        ends += [middle + reach, middle - reach]
        sides.append(abs(left @ box.position) + abs(left) @ box.half_extents)
    return Outline(float(max(ends)), float(min(ends)), float(max(sides)))


def front_less_rear(params: VehicleParams) -> Numbers:
    """Return the weights that give the mean of the front wheels less that of the rear ones."""
    ahead, _ = wheel_places(params)
    used = np.isin(np.arange(len(ahead)), enabled_wheels(params))
    front, rear = used & (ahead > 0.0), used & (ahead <= 0.0)
    return np.asarray(front / max(front.sum(), 1) - rear / max(rear.sum(), 1))


def wheelbase_of(params: VehicleParams) -> float:
    """Return the distance between those two means."""
    return float(front_less_rear(params) @ wheel_places(params)[0])


def lock_of(params: VehicleParams) -> float:
    """Return by how much full steering turns the front wheels from the rear ones."""
    shares = params.steer.wheels
    return params.steer.angle * float(front_less_rear(params) @ shares) if shares else 0.0


def why_unsteered(params: VehicleParams) -> str:
    """Return why it has no steering angle to measure, or nothing if it has one."""
    if lock_of(params):
        return ""
    return "it steers by its tracks" if params.differential.type == "tank" else "it has no steering"


def why_undriven(params: VehicleParams) -> str:
    """Return why it cannot move by itself, or nothing if it can."""
    torque = params.direct_drive.torque if params.drive == "direct" else params.engine.peak_torque
    return "" if torque and any(drive_shares(params)) else "it has no drive of its own"


def gear_at(params: VehicleParams, speed: float) -> tuple[int, float]:
    """Return the lowest gear in which it would cruise at a speed, and the engine's speed there."""
    if params.drive == "direct":
        return 1, 0.0
    tops = top_speeds(params)
    ups = by_gear(params.autobox.up, len(tops))
    fitting = (i for i, top in enumerate(tops) if speed < 0.9 * top * min(ups[i], 0.85))
    row = next(fitting, len(tops) - 1)
    return row + 1, params.engine.max_speed * min(speed / tops[row], 1.0)


def _left(params: VehicleParams) -> Numbers:
    return np.cross(params.chassis.up, params.chassis.forward)
