"""``Refit``: what a part changes in a vehicle."""

from typing import Any, NamedTuple, TypeVar

from sim.parameters.paths import with_value
from sim.parameters.validation import plain, validated
from sim.vehicle import VehicleParams

Vehicle = TypeVar("Vehicle", bound=VehicleParams)


class Refit(NamedTuple):
    """New values by their paths, and what the user should be told of them."""

    values: dict[str, Any]
    report: list[str]

    def applied(self, vehicle: Vehicle) -> Vehicle:
        """Return a checked copy of a vehicle, with the new values."""
        data = plain(vehicle)
        for path, value in self.values.items():
            data = with_value(data, path, plain(value))
        return validated(data, type(vehicle))
