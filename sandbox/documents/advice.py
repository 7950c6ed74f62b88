"""Notices for a vehicle that is valid, but is unlikely to do what is meant."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from sandbox.documents.scene_file import Entrant
from sim.vehicle import VehicleParams
from sim.vehicle.parameters.layout import as_driven

_LARGEST_RADIUS = 3.0  # m; a mining truck's is 2.
_MOST_RADII = 4.0  # Of travel.


def advice_on(entrant: Entrant, rate: float) -> Iterator[str]:
    """Yield the reasons, if any, to doubt a vehicle in a scene of some steps a second."""
    yield from _on_sizes(entrant.document.params, rate)
    yield from _on_driving(entrant)
    if (own := entrant.document.game.rate) and own != rate:
        yield f"its game steps at {own:g} Hz, and this scene at {rate:g}; set rate to match"


def _on_sizes(params: VehicleParams, rate: float) -> Iterator[str]:
    """Name only the first wheel that has each fault."""
    found: dict[str, str] = {}
    for i, wheel in enumerate(as_driven(params).wheels):
        strut, path = wheel.suspension, f"wheels.{i}"
        if wheel.radius > _LARGEST_RADIUS:
            found.setdefault(
                "radius", f"{path}.radius is {wheel.radius:g} m; is that in another unit?"
            )
        if strut.travel > _MOST_RADII * wheel.radius:
            found.setdefault(
                "travel", f"{path}.suspension.travel is {strut.travel:g} m; is that meant?"
            )
        needed = strut.damping / (strut.sprung_mass * rate) if strut.sprung_mass else 0.0
        if params.behaviour == "physx" and needed > params.substeps:
            reason = f"is too stiff for {params.substeps} substeps at {rate:g} Hz, and may shake it"
            remedy = f"set substeps to {math.ceil(needed)}"
            found.setdefault("damper", f"the damper {path}.suspension.damping {reason}; {remedy}")
    yield from found.values()


def _on_driving(entrant: Entrant) -> Iterator[str]:
    """Yield the reasons why a vehicle will stand still or ignore a command."""
    vehicle, differential = entrant.document, entrant.document.differential
    gears = {cue.gear for cue in entrant.script if isinstance(cue.gear, int)}
    if vehicle.drive == "direct":
        if not (vehicle.direct_drive.torque and any(vehicle.direct_drive.wheels)):
            yield "no wheel is driven: set direct_drive.torque and direct_drive.wheels"
        return
    if differential.type != "legacy_four_wheel" and not any(differential.torque_ratios):
        yield "no wheel is driven: set differential.torque_ratios"
    if entrant.script and vehicle.autobox.pull_away == "never" and not gears:
        yield "it will stay in neutral: give the script a gear, or set autobox.pull_away"
    cues: Sequence[Any] = entrant.script
    by_tracks = any(cue.thrust_0 is not None or cue.thrust_1 is not None for cue in cues)
    if not (any(vehicle.steer.wheels) or by_tracks) and any(cue.steer for cue in cues):
        yield "no wheel steers; a tank's script turns it by thrust_0 and thrust_1"
    for gear in sorted(gears):
        if not -len(vehicle.gearbox.reverse) <= gear <= len(vehicle.gearbox.forward):
            yield f"it has no gear {gear}, and will ignore the request"
