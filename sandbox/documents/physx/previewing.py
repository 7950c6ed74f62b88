"""A vehicle as its game will have it: the exported files, and what is set in code."""

from typing import Any, TypeVar

from msgspec.structs import replace

from sandbox.documents.physx.links import RATIOS, RESPONSES
from sandbox.documents.vehicle_file import VehicleDocument
from sim.parameters.declare import Params
from sim.parameters.validation import validated
from sim.vehicle.parameters.layout import as_driven, enabled_wheels

Part = TypeVar("Part", bound=Params)

_IN_FILES = "jounce", "force_origin", "project_force", "force", "limit_expansion"
_KEPT = "substeps", "slow_substeps", "slow_speed", "colour", "body", "model", "trailer"


def preview_of(own: VehicleDocument, read: VehicleDocument, in_code: list[str]) -> VehicleDocument:
    """Join a vehicle to what was ``read`` from its export.

    The files lack its disabled wheels. They come back, so that it can stand in for the original.
    """
    driven, wheels = as_driven(own.params), list(own.wheels)
    for i in enabled_wheels(own):
        tire = replace(read.wheels[i].tire, surfaces=own.wheels[i].tire.surfaces)
        wheels[i] = replace(read.wheels[i], tire=tire)
    model = {name: getattr(read.suspension_model, name) for name in _IN_FILES}
    preview = replace(
        read,
        **{name: getattr(own, name) for name in _KEPT},
        **{name: _padded(getattr(read, name), len(wheels), "wheels") for name in RESPONSES},
        name=f"{own.name[:180]} as exported",
        assumptions=tuple(f"Set in code: {it}" for it in in_code[:100]),
        game=replace(own.game, scale=None),  # The files have it.
        chassis=replace(own.chassis, mass=read.chassis.mass, inertia=read.chassis.inertia),
        wheels=tuple(wheels),
        anti_roll_bars=driven.anti_roll_bars,
        ackermann=read.ackermann + driven.ackermann[1:],
        differential=_padded(read.differential, len(wheels), *RATIOS),
        suspension_model=replace(own.suspension_model, **model, push_back=False),
        tire_model=replace(own.tire_model, slip="standard"),
    )
    return validated(preview, VehicleDocument)


def _padded(part: Part, count: int, *names: str) -> Part:
    """Give some lists a number for each wheel."""
    lists: dict[str, Any] = {it: (*getattr(part, it), *[0.0] * count)[:count] for it in names}
    return replace(part, **lists)
