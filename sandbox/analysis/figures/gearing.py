"""Road speeds and shift points by gear."""

from collections.abc import Sequence

import numpy as np

from sim.vehicle import VehicleParams
from sim.vehicle.parameters.layout import as_driven
from sim.vehicle.stages.gears import overall_ratio

CRUISE = 80 / 3.6  # m/s; the speed at which handling is derived and measured.


def drive_shares(params: VehicleParams) -> Sequence[float]:
    """Return each wheel's share of the drive's torque. It is empty or all 0 if none is driven."""
    driven = as_driven(params)
    differential = driven.differential
    if params.drive == "direct":
        return driven.direct_drive.wheels
    if differential.type != "legacy_four_wheel":
        return differential.torque_ratios
    front, split = differential.front_wheels, differential.centre.split
    ends = dict.fromkeys(front, split) | dict.fromkeys(differential.rear_wheels, 1.0 - split)
    return [ends.get(i, 0.0) for i in range(len(params.wheels))]


def top_speeds(params: VehicleParams, shares: Sequence[float] | None = None) -> list[float]:
    """Return each forward gear's speed at the rev limit, if no tire slips.

    ``shares`` are the wheels' shares of the torque, by default those of its drive.
    """
    shares = drive_shares(params) if shares is None else shares
    weights = np.abs(shares) if any(shares) else None
    radius = 1.0 / float(np.average([1.0 / it.radius for it in params.wheels], weights=weights))
    gears = range(1, len(params.gearbox.forward) + 1)
    return [params.engine.max_speed * radius / overall_ratio(params.gearbox, it) for it in gears]


def geared_speed(params: VehicleParams) -> float:
    """Return its speed at the rev limit in top gear. Direct drive has none."""
    return np.inf if params.drive == "direct" else max(top_speeds(params))


def speed_near(params: VehicleParams, wanted: float) -> float:
    """Return a speed, or a lower one if it is geared too low to hold that."""
    return min(wanted, 0.8 * geared_speed(params))


def by_gear(given: Sequence[float], gears: int) -> list[float]:
    """Return a shift point for each forward gear. The last that is given holds for the rest."""
    return [given[min(i, len(given) - 1)] for i in range(gears)]
