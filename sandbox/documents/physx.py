"""Imports a PhysX 5 vehicle. It keeps its own axes, and its lengths are converted to metres."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

from msgspec.structs import replace

from sandbox.documents.chassis_estimate import estimate_chassis_box
from sandbox.documents.files import blaming, read_text
from sandbox.documents.physx_schema import Base, DirectDrive, EngineDrive, ForWheel, Response
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.errors import InputError
from sim import ParameterError, Quat
from sim.maths.rotation import normalised
from sim.maths.vector import basis
from sim.parameters.declare import Rotation
from sim.parameters.validation import validated
from sim.vehicle.parameters.drive import MAX_WHEELS

Entry = TypeVar("Entry", bound=ForWheel)
Table = dict[str, Any]
DifferentialBlock = Literal["multi_wheel", "four_wheel", "tank"]

_TELLING_KEYS: dict[str, Any] = {
    "AxleDescription": Base,
    "EngineParams": EngineDrive,
    "ThrottleCommandResponseParams": DirectDrive,
}


def import_physx(
    *paths: str | Path,
    differential: DifferentialBlock = "multi_wheel",
    legacy_springs: bool = False,
) -> VehicleDocument:
    """Read a base file and a drivetrain file, in either order.

    The JSON is only half a car. The result's ``assumptions`` say how the rest was filled in.
    """
    files = [(Path(path), _read(Path(path))) for path in paths]
    source = " and ".join(str(path) for path in paths)
    bases = [(path, it) for path, it in files if isinstance(it, Base)]
    drives = [it for _, it in files if not isinstance(it, Base)]
    if len(bases) != 1 or len(drives) != 1:
        raise InputError(
            f"{source}: a PhysX vehicle is one Base.json with one EngineDrive.json or "
            f"DirectDrive.json, but this is {len(bases)} base and {len(drives)} drivetrain files"
        )
    (base_path, base), drive = bases[0], drives[0]
    with blaming(source):
        data = _base_of(base, legacy_springs)
        metres, count = 1.0 / base.scale.scale, len(data["wheels"])
        if isinstance(drive, EngineDrive):
            data |= _engine_drive_of(drive, metres * metres)
            data["differential"] = _differential_of(drive, differential, count)
        else:
            response = _response_of(drive.throttle_command_response_params, "torque", metres, count)
            data |= {"drive": "direct", "direct_drive": response}
        name = base_path.stem.removesuffix("Base").strip("_- ")[:200] or "PhysX vehicle"
        vehicle = validated(data | {"name": name, "colour": "#2f7fd1"}, VehicleDocument)
        chassis = replace(vehicle.chassis, boxes=(estimate_chassis_box(vehicle),))
        vehicle = replace(vehicle, chassis=chassis)
        return validated(replace(vehicle, assumptions=_assumptions(vehicle)), VehicleDocument)


def length_scale_of(*paths: Path) -> float:
    """Return how many of its units make a metre, for a vehicle that ``import_physx`` has read."""
    return next(it.scale.scale for it in map(_read, paths) if isinstance(it, Base))


def _read(path: Path) -> Base | EngineDrive | DirectDrive:
    try:
        with blaming(path):
            data = json.loads(read_text(path))
    except ValueError as error:
        raise InputError(f"{path}: this is not valid JSON: {error}") from None
    for key, schema in _TELLING_KEYS.items():
        if isinstance(data, dict) and key in data:
            with blaming(path):
                contents: Base | EngineDrive | DirectDrive = validated(data, schema)
            return contents
    raise InputError(
        f"{path}: this is no PhysX vehicle file, having none of {', '.join(_TELLING_KEYS)}"
    )


def _assumptions(vehicle: VehicleDocument) -> tuple[str, ...]:
    tires, (box,) = vehicle.tire_model, vehicle.chassis.boxes
    size = " x ".join(f"{2 * half:.2f}" for half in box.half_extents)
    drivetrain = (
        f"differential.type: {vehicle.differential.type}, of the blocks in the file",
        "autobox.pull_away: at_once, as in PhysX 5",
    )
    return (
        "behaviour: physx, which keeps its quirks",
        f"substeps: {vehicle.substeps}, as in NVIDIA's samples",
        "suspension_model: one ray for each wheel, and a bump stop along the road's normal",
        f"tire_model: PhysX's slip offsets, and its sticky damping of "
        f"{tires.longitudinal_sticking.damping:g} and {tires.lateral_sticking.damping:g} /s",
        *(drivetrain if vehicle.drive == "engine" else ()),
        f"chassis.boxes: one box of {size} m, estimated from the wheels and the inertia",
        "anti_roll_bars: none, and PhysX's default body damping and sleep",
        "the step, the solver and the road's friction are the scene's",
    )


def _scaled(numbers: Sequence[float], factor: float) -> list[float]:
    return [number * factor for number in numbers]


def _rotation(parts: Rotation) -> Rotation:
    return normalised(Quat(*parts)) if sum(part * part for part in parts) > 0.25 else parts


def _entry(entries: Sequence[Entry], wheel: int, key: str) -> Entry:
    for entry in entries:
        if entry.wheel_id == wheel:
            return entry
    raise ParameterError(key, f"has no entry for wheel {wheel}")


def _response_of(block: Response, peak: str, metres: float, count: int) -> Table:
    return {
        peak: block.max_response * (metres * metres if peak == "torque" else 1.0),
        "wheels": block.wheel_response_multipliers[:count],  # NVIDIA's writer pads its lists.
        "nonlinear": [
            (row.throttle, speed * metres, response)
            for row in block.non_linear_response
            for speed, response in row.response_curve
        ],
    }


def _base_of(base: Base, legacy_springs: bool) -> Table:
    metres, axles = 1.0 / base.scale.scale, [axle.wheel_ids for axle in base.axle_description]
    count = sum(map(len, axles))
    if count > MAX_WHEELS:
        raise ParameterError(
            "AxleDescription", f"has {count} wheels, and the limit is {MAX_WHEELS}"
        )
    forward, up = (
        basis(code // 2) * (-1.0) ** code for code in (base.frame.lng_axis, base.frame.vrt_axis)
    )
    body, ackermann = base.rigid_body_params, base.ackermann_params
    calculation = base.suspension_state_calculation_params
    pair = {
        "wheels": ackermann.wheel_ids,
        "wheelbase": ackermann.wheel_base * metres,
        "track": ackermann.track_width * metres,
        "strength": ackermann.strength,
    }
    return {
        "chassis": {
            "mass": body.mass,
            "inertia": _scaled(body.moi, metres * metres),
            "forward": forward,
            "up": up,
        },
        "behaviour": "physx",
        "axles": axles,
        "wheels": [_wheel_of(base, wheel, metres, legacy_springs) for wheel in range(count)],
        "brake": _response_of(base.brake_command_response_params, "torque", metres, count),
        "handbrake": _response_of(base.handbrake_command_response_params, "torque", metres, count),
        "steer": _response_of(base.steer_command_response_params, "angle", metres, count),
        "ackermann": [pair] if ackermann.strength else [],
        "suspension_model": {
            "jounce": "cylinder" if calculation.jounce_calculation_type else "ray",
            "limit_expansion": calculation.limit_suspension_expansion_velocity,
            "force": "legacy" if legacy_springs else "standard",
        },
    }


def _wheel_of(base: Base, index: int, metres: float, legacy_springs: bool) -> Table:
    wheel = _entry(base.wheel_params, index, "WheelParams")
    strut = _entry(base.suspension_params, index, "SuspensionParams")
    graphs = _entry(base.suspension_compliance_params, index, "SuspensionComplianceParams")
    tire = _entry(base.tire_force_params, index, "TireForceParams")
    spring = _entry(base.suspension_force_params, index, "SuspensionForceParams")
    if legacy_springs:
        spring = _entry(base.suspension_force_legacy_params, index, "SuspensionForceLegacyParams")
    return {
        "radius": wheel.radius * metres,
        "half_width": wheel.half_width * metres,
        "mass": wheel.mass,
        "inertia": wheel.moi * metres * metres,
        "damping": wheel.damping_rate * metres * metres,
        "suspension": {
            "attachment": _scaled(strut.suspension_attachment.pos, metres),
            "attachment_rotation": _rotation(strut.suspension_attachment.quat),
            "direction": strut.suspension_travel_dir,
            "travel": strut.suspension_travel_dist * metres,
            "wheel_offset": _scaled(strut.wheel_attachment.pos, metres),
            "wheel_rotation": _rotation(strut.wheel_attachment.quat),
            "stiffness": spring.stiffness,
            "damping": spring.damping,
            "sprung_mass": spring.sprung_mass,
            "rest_distance": spring.rest_distance * metres,
            "toe": graphs.wheel_toe_angle,
            "camber": graphs.wheel_camber_angle,
            "force_point": [
                (at, *_scaled(xyz, metres)) for at, *xyz in graphs.susp_force_app_point
            ],
            "tire_force_point": [
                (at, *_scaled(xyz, metres)) for at, *xyz in graphs.tire_force_app_point
            ],
        },
        "tire": {
            "longitudinal_stiffness": tire.longitudinal_stiffness * metres,
            "lateral_stiffness": tire.lateral_stiffness_y * metres,
            "lateral_saturation": tire.lateral_stiffness_x,
            "camber_stiffness": tire.camber_stiffness * metres,
            "trail": metres,  # PhysX takes one unit of length.
            "rest_load": tire.rest_load * metres,
            "friction_vs_slip": tire.friction_vs_slip,
            "load_filter": tire.tire_load_filter,
        },
    }


def _engine_drive_of(drive: EngineDrive, square_metres: float) -> Table:
    engine, gearbox, autobox = drive.engine_params, drive.gearbox_params, drive.autobox_params
    first = gearbox.neutral_gear + 1
    forward = [ratio for ratio in gearbox.ratios[first:] if ratio != 0.0]  # Zeros are padding.
    return {
        "engine": {
            "torque_curve": engine.torque_curve,
            "peak_torque": engine.peak_torque * square_metres,
            "inertia": engine.moi * square_metres,
            "idle_speed": engine.idle_omega,
            "max_speed": engine.max_omega,
            "damping_full_throttle": engine.damping_rate_full_throttle * square_metres,
            "damping_engaged": engine.damping_rate_zero_throttle_clutch_engaged * square_metres,
            "damping_disengaged": engine.damping_rate_zero_throttle_clutch_disengaged
            * square_metres,
        },
        "clutch": {
            "strength": drive.clutch_command_response_params.max_response * square_metres,
            "accuracy": "exact" if drive.clutch_params.accuracy_mode else "estimate",
            "iterations": max(drive.clutch_params.estimate_iterations, 1),
        },
        "gearbox": {
            "forward": forward,
            "reverse": [-ratio for ratio in reversed(gearbox.ratios[: gearbox.neutral_gear])],
            "final_ratio": gearbox.final_ratio,
            "shift_time": gearbox.switch_time,
        },
        "autobox": {
            "up": autobox.up_ratios[first:][: len(forward)],
            "down": autobox.down_ratios[first:][: len(forward)],
            "latency": autobox.latency,
            "pull_away": "at_once",
        },
    }


def _differential_of(drive: EngineDrive, kind: DifferentialBlock, count: int) -> Table:
    """Keep the slip limits and the tracks whichever block is chosen: the type may change."""
    block = getattr(drive, f"{kind}_differential_params", None)
    if block is None:
        raise ParameterError("differential", f"the drivetrain file has no block for {kind!r}")
    slip, tank = (
        drive.four_wheel_differential_params or block,
        drive.tank_differential_params or block,
    )
    tracks = list(tank.tank_tracks)
    while tracks and not tracks[-1]:  # Padding. An earlier one keeps the others' numbers.
        tracks.pop()
    return {
        "type": kind,
        "torque_ratios": block.torque_ratios[:count],
        "speed_ratios": block.ave_wheel_speed_ratios[:count],
        "front_wheels": slip.front_wheel_ids,
        "rear_wheels": slip.rear_wheel_ids,
        "front": {"bias": slip.front_bias, "target": slip.front_target},
        "rear": {"bias": slip.rear_bias, "target": slip.rear_target},
        "centre": {"bias": slip.center_bias, "target": slip.center_target},
        "rate": slip.rate,
        "tracks": tracks if kind == "tank" or len(tracks) <= 2 else [],
    }
