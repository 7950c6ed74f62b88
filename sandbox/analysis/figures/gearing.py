"""Road speeds and shift points by gear."""

from collections.abc import Sequence

import numpy as np

from sim.vehicle import VehicleParams
from sim.vehicle.parameters.layout import as_driven
from sim.vehicle.stages.gears import overall_ratio


def top_speeds(params: VehicleParams, shares: Sequence[float] | None = None) -> list[float]:
    """Return each forward gear's speed at the rev limit, if no tire slips.

    ``shares`` are the wheels' shares of the torque, by default those of the differential.
    """
    differential = as_driven(params).differential
    if shares is None and differential.type == "legacy_four_wheel":
        front, split = differential.front_wheels, differential.centre.split
        ends = dict.fromkeys(front, split) | dict.fromkeys(differential.rear_wheels, 1.0 - split)
        shares = [ends.get(i, 0.0) for i in range(len(params.wheels))]
    elif shares is None:
        shares = differential.torque_ratios
    weights = np.abs(shares) if any(shares) else None
    radius = 1.0 / float(np.average([1.0 / it.radius for it in params.wheels], weights=weights))
    gears = range(1, len(params.gearbox.forward) + 1)
    return [params.engine.max_speed * radius / overall_ratio(params.gearbox, it) for it in gears]


def by_gear(given: Sequence[float], gears: int) -> list[float]:
    """Return a shift point for each forward gear. The last that is given holds for the rest."""
    return [given[min(i, len(given) - 1)] for i in range(gears)]
