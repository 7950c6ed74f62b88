"""Changes that are offered under a row, because they go with one that the user has made."""

from typing import Any, NamedTuple

from sandbox.analysis.doctor.masses import rescaled_inertia
from sim import ActorSpec
from sim.vehicle import VehicleParams


class Offer(NamedTuple):
    """A button, and the value that it gives a parameter."""

    label: str
    path: str
    value: Any


def inertia_offer(now: Any, loaded: Any) -> dict[str, Offer]:
    """Return by the path of a changed mass the offer to rescale its inertia."""
    place = "chassis." if isinstance(now, VehicleParams) else ""
    if place:
        now, loaded = now.chassis, loaded.chassis
    inertia = (place or isinstance(now, ActorSpec)) and rescaled_inertia(now, loaded)
    offer = Offer("Rescale the inertia", f"{place}inertia", inertia)
    return {f"{place}mass": offer} if inertia else {}
