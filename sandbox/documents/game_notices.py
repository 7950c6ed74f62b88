"""Notices for a vehicle that is being used otherwise than its game has it."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from sandbox.documents.scene_file import Entrant
from sandbox.documents.vehicle_file import VehicleDocument
from sim import Settings, length


def notices_on(entrant: Entrant, settings: Settings) -> Iterator[str]:
    """Yield all those for a vehicle in a scene."""
    vehicle, gravity = entrant.document, length(settings.gravity)
    yield from on_stored_files(vehicle)
    cues: Sequence[Any] = entrant.script
    if any({cue.thrust_0, cue.thrust_1} - {None, 1.0} for cue in cues):
        yield from on_thrust(vehicle)
    if (own := vehicle.game.gravity) is not None and not math.isclose(own, gravity, rel_tol=5e-3):
        yield f"its game has a gravity of {own:g} m/s², and this scene {gravity:g}; set gravity"


def on_stored_files(vehicle: VehicleDocument) -> Iterator[str]:
    """Yield one if the copy of PhysX's files has been edited."""
    if vehicle.physx and vehicle.physx.is_edited:
        yield (
            "[physx] has been edited, but it is only a copy of the imported files: the vehicle "
            "does not read it, and an export writes the vehicle's values over it. Make the change "
            "in the other tables, and delete physx.checksum to end this notice"
        )


def on_thrust(vehicle: VehicleDocument) -> Iterator[str]:
    """Yield one if a vehicle that is given thrusts will ignore them."""
    ignored = "thrust_0 and thrust_1 do nothing"
    if vehicle.drive == "direct":
        yield f"{ignored} to a direct drive"
    elif vehicle.differential.type != "tank":
        remedy = "import with --differential tank" if vehicle.physx else "set differential.type"
        yield f"{ignored}, as its differential is {vehicle.differential.type}, not tank; {remedy}"
