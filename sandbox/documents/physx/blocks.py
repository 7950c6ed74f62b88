"""A vehicle as the blocks of PhysX's JSON, and the least change to the blocks that it came from."""

from collections.abc import Iterable
from itertools import groupby
from typing import Any

from sandbox.documents.physx import links
from sandbox.documents.physx.links import DIFFERENTIALS, RESPONSES, Link, Table, at, put
from sim import ParameterError, Vec3
from sim.maths.vector import cross
from sim.parameters.validation import plain
from sim.vehicle import Ackermann, VehicleParams
from sim.vehicle.parameters.layout import enabled_wheels

_NO_ACKERMANN = Ackermann((0, 1), wheelbase=1.0, track=1.0, strength=0.0)
_LEAVES_NEUTRAL = 0.15  # As in NVIDIA's sample. PhysX 5 does not look at it.


def base_blocks(vehicle: VehicleParams, scale: float) -> Table:
    """Return ``Base.json``, in a unit of which ``scale`` make a metre."""
    data, forward, up = plain(vehicle), Vec3(*vehicle.chassis.forward), Vec3(*vehicle.chassis.up)
    base: Table = {
        "AxleDescription": [{"WheelIds": list(it)} for it in vehicle.axles],
        "Frame": {
            "LngAxis": _axis_code(forward),
            "LatAxis": _axis_code(cross(up, forward)),
            "VrtAxis": _axis_code(up),
        },
        "Scale": {"Scale": scale},
    }
    base |= _linked(links.BASE, data, scale)
    for name in "brake", "handbrake", "steer":
        base[RESPONSES[name]] |= _response(vehicle, name, scale)
    base |= _linked(links.ACKERMANN, plain((*vehicle.ackermann, _NO_ACKERMANN)[0]), scale)
    by_cylinder = vehicle.suspension_model.jounce != "ray"
    put(base, "SuspensionStateCalculationParams.JounceCalculationType", int(by_cylinder))
    wheels = {i: _linked(links.WHEEL, data["wheels"][i], scale) for i in enabled_wheels(vehicle)}
    for key in links.WHEEL_BLOCKS:
        base[key] = [{"WheelId": i} | it[key] for i, it in wheels.items()]
    return base


def drivetrain_blocks(vehicle: VehicleParams, scale: float) -> Table:
    """Return ``EngineDrive.json``, with the same shares in each differential, or the other file."""
    data = plain(vehicle)
    if vehicle.drive == "direct":
        drive = _linked(links.DIRECT_DRIVE, data, scale)
        drive[RESPONSES["direct_drive"]] |= _response(vehicle, "direct_drive", scale)
        return drive
    drive = _linked(links.ENGINE_DRIVE + links.SLIP_LIMITS, data, scale)
    forward, reverse = vehicle.gearbox.forward, vehicle.gearbox.reverse
    drive["GearboxParams"] |= {
        "NeutralGear": len(reverse),
        "Ratios": [*(-it for it in reversed(reverse)), 0.0, *forward],
    }
    up, down = (
        [it[min(gear, len(it) - 1)] for gear in range(len(forward))]
        for it in (vehicle.autobox.up, vehicle.autobox.down)
    )
    drive["AutoboxParams"] |= {
        "UpRatios": [0.65] * len(reverse) + [_LEAVES_NEUTRAL, *up],
        "DownRatios": [0.5] * (len(reverse) + 1) + down,
    }
    drive["ClutchParams"]["AccuracyMode"] = int(vehicle.clutch.accuracy == "exact")
    for block in DIFFERENTIALS.values():
        for name, key in links.RATIOS.items():
            put(drive, f"{block}.{key}", _shares(vehicle, getattr(vehicle.differential, name)))
    drive[DIFFERENTIALS["tank"]]["TankTracks"] = [list(it) for it in vehicle.differential.tracks]
    return drive


def _linked(some: Iterable[Link], data: Table, scale: float) -> Table:
    blocks: Table = {}
    for link in some:
        put(blocks, link.key, link.scaled(at(data, link.path), scale))
    return blocks


def _axis_code(direction: Vec3) -> int:
    along = max(range(3), key=lambda it: abs(direction[it]))
    if abs(direction[along]) < 1.0 - 1e-6:
        raise ParameterError("chassis", "PhysX needs forward and up to lie along x, y or z")
    return 2 * along + (direction[along] < 0.0)


def _shares(vehicle: VehicleParams, given: tuple[float, ...]) -> list[float]:
    return list(given) or [0.0] * len(vehicle.wheels)


def _response(vehicle: VehicleParams, name: str, scale: float) -> Table:
    response = getattr(vehicle, name)
    rows = [
        {"Throttle": command, "ResponseCurve": [[speed * scale, it] for _, speed, it in points]}
        for command, points in groupby(response.nonlinear, lambda it: it[0])
    ]
    shares = {"WheelResponseMultipliers": _shares(vehicle, response.wheels)}
    return shares | ({"NonLinearResponse": rows} if rows else {})


def patched(written: Any, before: Any, after: Any) -> Any:
    """Return what a file held, changed only where ``after`` differs from ``before``.

    ``before`` is what an export makes of that file untouched. So whatever an import ignores or
    rounds stays as it was: unknown keys, padding, order and the last digit.
    """
    if all(isinstance(it, dict) for it in (written, before, after)):
        kept = {key: it for key, it in written.items() if key in after or key not in before}
        return kept | {
            key: patched(written[key], before.get(key), it) if key in written else it
            for key, it in after.items()
        }
    if written is None or not all(isinstance(it, list) for it in (written, before, after)):
        return written if before == after and written is not None else after
    if after and isinstance(after[0], dict) and "WheelId" in after[0]:
        old, was, new = ({it["WheelId"]: it for it in side} for side in (written, before, after))
        return list(patched({i: it for i, it in old.items() if i in was}, was, new).values())
    if before == after and len(written) >= len(after):
        return written
    if len(written) != len(before) and any(isinstance(it, dict) for it in written):
        return after  # Its rows are not in step with the others'.
    common = [patched(*three) for three in zip(written, before, after, strict=False)]
    padding = written[len(before) :] if len(before) == len(after) else []
    return common + after[len(common) :] + padding
