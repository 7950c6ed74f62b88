"""Which parameters PhysX's JSON holds, so that a change to them reaches the game by an export."""

from sandbox.documents.physx import links
from sim.vehicle import VehicleParams

_RESPONSE_PARTS = "wheels", "nonlinear"
_OF_ALL = (
    *(it.path for it in links.BASE),
    *(f"ackermann.0.{it.path}" for it in links.ACKERMANN),
    *(f"wheels.*.{it.path}" for it in links.WHEEL),
    *(f"{name}.{part}" for name in ("brake", "handbrake", "steer") for part in _RESPONSE_PARTS),
    "axles",
)
_BY_DRIVE = {
    "direct": (
        *(it.path for it in links.DIRECT_DRIVE),
        *(f"direct_drive.{part}" for part in _RESPONSE_PARTS),
    ),
    "engine": (
        *(it.path for it in links.ENGINE_DRIVE + links.SLIP_LIMITS),
        *(f"differential.{it}" for it in (*links.RATIOS, "tracks")),
        *("gearbox.forward", "gearbox.reverse", "autobox.up", "autobox.down", "clutch.accuracy"),
    ),
}


def is_exportable(vehicle: VehicleParams, path: str) -> bool:
    """Tell whether the JSON has a key for the parameter at a path, or for a list that it is in."""
    keys = path.split(".")
    if keys[:2] == ["ackermann", "*"] and len(vehicle.ackermann) == 1:
        keys[1] = "0"
    return any(
        len(held) <= len(keys) and all(a in ("*", b) for a, b in zip(held, keys, strict=False))
        for held in (it.split(".") for it in _OF_ALL + _BY_DRIVE[vehicle.drive])
    )
