"""A spring and its damper, as a frequency and a damping ratio."""

import math
from typing import Annotated

from sim.parameters.declare import Params, quantity
from sim.vehicle import VehicleParams
from sim.vehicle.parameters.layout import as_driven


class Ride(Params, frozen=True):
    """How a wheel's share of the mass swings on its spring."""

    spring_frequency: Annotated[
        float,
        quantity("Hz", "Of its sprung mass. Sets the stiffness and damping.", 0, 1e3, (0.5, 4)),
    ]
    damping_ratio: Annotated[
        float, quantity("", "1 just stops it from swinging. Sets the damping.", 0, 1e3, (0, 1.5))
    ]


def ride_of(stiffness: float, damping: float, mass: float) -> Ride:
    """Return that of a mass on a spring and a damper."""
    rate = math.sqrt(stiffness / mass)
    ratio = damping / (2.0 * mass * rate) if rate else 0.0
    return Ride(tidy(rate / math.tau, 12), tidy(ratio, 12))


def rides_of(params: VehicleParams) -> dict[int, Ride]:
    """Return the ride of each wheel that carries any mass."""
    rides = {}
    for i, wheel in enumerate(as_driven(params).wheels):
        if mass := wheel.suspension.sprung_mass:
            rides[i] = ride_of(wheel.suspension.stiffness, wheel.suspension.damping, mass)
    return rides


def rates_for(params: VehicleParams, wheel: int, ride: Ride) -> dict[str, float]:
    """Return by path the stiffness and the damping that give a wheel a ride."""
    mass, rate = (
        as_driven(params).wheels[wheel].suspension.sprung_mass,
        math.tau * ride.spring_frequency,
    )
    return {
        f"wheels.{wheel}.suspension.stiffness": tidy(mass * rate * rate, 9),
        f"wheels.{wheel}.suspension.damping": tidy(2.0 * ride.damping_ratio * mass * rate, 9),
    }


def tidy(number: float, digits: int = 4) -> float:
    """Round to some digits, so that a ride leads back to the very rates that it came from."""
    return float(f"{number:.{digits}g}")
