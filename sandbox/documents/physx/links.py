"""Which parameter each key of PhysX's JSON is. Import, export and their messages all go by this."""

import functools
from typing import Any, NamedTuple, TypeAlias

Table: TypeAlias = dict[str, Any]


class Link(NamedTuple):
    """``power`` is that of length in its unit."""

    key: str
    path: str
    power: int = 0
    columns: tuple[int, ...] = ()  # Instead, for a list of points: the power of each column.

    def scaled(self, value: Any, factor: float) -> Any:
        """Return its value where a length is ``factor`` times as great, in lists."""
        if self.columns:
            return [
                [it * factor**power for it, power in zip(point, self.columns, strict=True)]
                for point in value
            ]
        if isinstance(value, list | tuple):
            return [self.scaled(it, factor) for it in value]
        return value * factor**self.power if self.power else value


def _block(key: str, path: str, *rows: tuple[Any, ...]) -> tuple[Link, ...]:
    return tuple(Link(f"{key}.{own}", path + name, *rest) for own, name, *rest in rows)


RESPONSES = {
    "brake": "BrakeCommandResponseParams",
    "handbrake": "HandbrakeCommandResponseParams",
    "steer": "SteerCommandResponseParams",
    "direct_drive": "ThrottleCommandResponseParams",
}
DIFFERENTIALS = {
    "multi_wheel": "MultiWheelDifferentialParams",
    "four_wheel": "FourWheelDifferentialParams",
    "tank": "TankDifferentialParams",
}
RATIOS = {"torque_ratios": "TorqueRatios", "speed_ratios": "AveWheelSpeedRatios"}

BASE = (
    *_block("RigidBodyParams", "chassis.", ("Mass", "mass"), ("MOI", "inertia", 2)),
    Link("BrakeCommandResponseParams.MaxResponse", "brake.torque", 2),
    Link("HandbrakeCommandResponseParams.MaxResponse", "handbrake.torque", 2),
    Link("SteerCommandResponseParams.MaxResponse", "steer.angle"),
    Link(
        "SuspensionStateCalculationParams.LimitSuspensionExpansionVelocity",
        "suspension_model.limit_expansion",
    ),
)
ACKERMANN = _block(
    "AckermannParams",
    "",
    ("WheelIds", "wheels"),
    ("WheelBase", "wheelbase", 1),
    ("TrackWidth", "track", 1),
    ("Strength", "strength"),
)
# Each of these blocks is a list, with an entry for each wheel.
WHEEL = (
    *_block(
        "SuspensionParams",
        "suspension.",
        ("SuspensionAttachment.Pos", "attachment", 1),
        ("SuspensionAttachment.Quat", "attachment_rotation"),
        ("SuspensionTravelDir", "direction"),
        ("SuspensionTravelDist", "travel", 1),
        ("WheelAttachment.Pos", "wheel_offset", 1),
        ("WheelAttachment.Quat", "wheel_rotation"),
    ),
    *_block(
        "SuspensionComplianceParams",
        "suspension.",
        ("WheelToeAngle", "toe"),
        ("WheelCamberAngle", "camber"),
        ("SuspForceAppPoint", "force_point", 0, (0, 1, 1, 1)),
        ("TireForceAppPoint", "tire_force_point", 0, (0, 1, 1, 1)),
    ),
    *_block(
        "SuspensionForceParams",
        "suspension.",
        ("Damping", "damping"),
        ("Stiffness", "stiffness"),
        ("SprungMass", "sprung_mass"),
    ),
    *_block(
        "TireForceParams",
        "tire.",
        ("LongitudinalStiffness", "longitudinal_stiffness", 1),
        ("LateralStiffnessX", "lateral_saturation"),
        ("LateralStiffnessY", "lateral_stiffness", 1),
        ("CamberStiffness", "camber_stiffness", 1),
        ("RestLoad", "rest_load", 1),
        ("FrictionVsSlip", "friction_vs_slip"),
        ("TireLoadFilter", "load_filter"),
    ),
    *_block(
        "WheelParams",
        "",
        ("HalfWidth", "half_width", 1),
        ("Radius", "radius", 1),
        ("Mass", "mass"),
        ("MOI", "inertia", 2),
        ("DampingRate", "damping", 2),
    ),
)
WHEEL_BLOCKS = tuple(dict.fromkeys(it.key.partition(".")[0] for it in WHEEL))
DIRECT_DRIVE = (Link("ThrottleCommandResponseParams.MaxResponse", "direct_drive.torque", 2),)
ENGINE_DRIVE = (
    Link("AutoboxParams.Latency", "autobox.latency"),
    Link("ClutchCommandResponseParams.MaxResponse", "clutch.strength", 2),
    *_block(
        "EngineParams",
        "engine.",
        ("TorqueCurve", "torque_curve"),
        ("MOI", "inertia", 2),
        ("PeakTorque", "peak_torque", 2),
        ("IdleOmega", "idle_speed"),
        ("MaxOmega", "max_speed"),
        ("DampingRateFullThrottle", "damping_full_throttle", 2),
        ("DampingRateZeroThrottleClutchEngaged", "damping_engaged", 2),
        ("DampingRateZeroThrottleClutchDisengaged", "damping_disengaged", 2),
    ),
    *_block(
        "GearboxParams", "gearbox.", ("FinalRatio", "final_ratio"), ("SwitchTime", "shift_time")
    ),
    Link("ClutchParams.EstimateIterations", "clutch.iterations"),
)
SLIP_LIMITS = _block(
    "FourWheelDifferentialParams",
    "differential.",
    ("FrontWheelIds", "front_wheels"),
    ("RearWheelIds", "rear_wheels"),
    ("CenterBias", "centre.bias"),
    ("CenterTarget", "centre.target"),
    ("FrontBias", "front.bias"),
    ("FrontTarget", "front.target"),
    ("RearBias", "rear.bias"),
    ("RearTarget", "rear.target"),
    ("Rate", "rate"),
)


def at(table: Table, path: str) -> Any:
    """Return the value at a path."""
    return functools.reduce(lambda inner, key: inner[key], path.split("."), table)


def put(table: Table, path: str, value: Any) -> None:
    """Set the value at a path, making the tables on the way."""
    *outer, last = path.split(".")
    for key in outer:
        table = table.setdefault(key, {})
    table[last] = value


def wheels_of(base: Table) -> list[int]:
    """Return the ids of a base file's wheels, axle by axle."""
    return [wheel for axle in base["AxleDescription"] for wheel in axle["WheelIds"]]
