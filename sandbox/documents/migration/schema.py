"""The parameters of PhysX 3 and 4, with the names and the defaults that they had there.

Lengths are in the game's unit. As in the old SDK, a default does not follow that unit unless it is
among ``SCALED_DEFAULTS``.
"""

import math
from typing import Annotated, Literal, TypeAlias

from msgspec import field

from sandbox.documents.axes import Axis
from sandbox.documents.toml_files import Name
from sim.parameters.declare import (
    LARGEST,
    ORIGIN,
    Curve,
    Finite,
    Inertia,
    Params,
    Vector,
    Word,
    about,
    quantity,
    require_rising,
    require_unit_length,
)
from sim.vehicle.parameters.drive import MAX_WHEELS

FORMAT, VERSION = "jounce-physx4", 1
SCALED_DEFAULTS = "gravity", "mThresholdLongitudinalSpeed", "mMinLongSlipDenominator"
UP_RATIO, DOWN_RATIO = 0.65, 0.5
_MOST_RATIOS = 32
_TINY = 1e-9

DifferentialType: TypeAlias = Literal[
    "eDIFF_TYPE_LS_4WD",
    "eDIFF_TYPE_LS_FRONTWD",
    "eDIFF_TYPE_LS_REARWD",
    "eDIFF_TYPE_OPEN_4WD",
    "eDIFF_TYPE_OPEN_FRONTWD",
    "eDIFF_TYPE_OPEN_REARWD",
]
Flag: TypeAlias = Literal[
    "eLIMIT_SUSPENSION_EXPANSION_VELOCITY",
    "eDISABLE_INTERNAL_CYLINDER_PLANE_INTERSECTION_TEST",
    "eDISABLE_SUSPENSION_FORCE_PROJECTION",
]


def _member_name(name: str) -> str:
    return "m" + "".join(
        it.upper() if it in ("moi", "cm") else it.title() for it in name.split("_")
    )


def _angle(meaning: str) -> object:
    return quantity("rad", meaning, -math.pi / 2, math.pi / 2)


def _by_gear(meaning: str) -> object:
    return about("", meaning, most=_MOST_RATIOS, least=1)


class Old(Params, frozen=True, rename=_member_name):
    """A field such as ``lat_stiff_y`` is ``mLatStiffY`` in a file."""


class Chassis(Old, frozen=True):
    """PxVehicleChassisData."""

    moi: Annotated[Inertia, about("kg m²", "About x, y and z.")]
    mass: Annotated[float, quantity("kg", "The actor's mass.", _TINY)] = 1500.0
    cm_offset: Annotated[Vector, about("m", "The centre of mass, on the actor.")] = ORIGIN


class Engine(Old, frozen=True):
    """PxVehicleEngineData."""

    moi: Annotated[float, quantity("kg m²", "", _TINY)] = 1.0
    peak_torque: Annotated[float, quantity("N m", "")] = 500.0
    max_omega: Annotated[float, quantity("rad/s", "", 1e-3)] = 600.0
    torque_curve: Annotated[Curve, about("", "Pairs of (speed, torque).", most=8, least=1)] = (
        (0.0, 0.8),
        (0.33, 1.0),
        (1.0, 0.8),
    )
    damping_rate_full_throttle: Annotated[float, quantity("N m s", "")] = 0.15
    damping_rate_zero_throttle_clutch_engaged: Annotated[float, quantity("N m s", "")] = 2.0
    damping_rate_zero_throttle_clutch_disengaged: Annotated[float, quantity("N m s", "")] = 0.35

    def __post_init__(self) -> None:
        require_rising("mTorqueCurve", self.torque_curve)


class Gears(Old, frozen=True):
    """PxVehicleGearsData."""

    ratios: Annotated[tuple[Finite, ...], _by_gear("Reverse, neutral, then the forward gears.")] = (
        -4.0, 0.0, 4.0, 2.0, 1.5, 1.1, 1.0,
    )  # fmt: skip
    nb_ratios: Annotated[int, quantity("", "If left out, all of mRatios.", 3, _MOST_RATIOS)] = 7
    final_ratio: Annotated[float, quantity("", "", 1e-3, 1e3)] = 4.0
    switch_time: Annotated[float, quantity("s", "", 0, 1e3)] = 0.5

    def __post_init__(self) -> None:
        if self.nb_ratios > len(self.ratios):
            raise ValueError(f"mRatios has {len(self.ratios)} numbers, and needs {self.nb_ratios}")
        reverse, neutral, *forward = self.ratios[: self.nb_ratios]
        if reverse >= 0.0 or neutral != 0.0 or min(forward) <= 0.0:
            raise ValueError(
                "mRatios must be a negative reverse, 0 for neutral, then positive gears"
            )


class Autobox(Old, frozen=True):
    """PxVehicleAutoBoxData."""

    up_ratios: Annotated[tuple[Finite, ...], _by_gear("By gear, as mRatios.")] = (UP_RATIO, 0.15)
    down_ratios: Annotated[tuple[Finite, ...], _by_gear("The first is the latency, in s.")] = (2.0,)
    latency: Annotated[float, quantity("s", "It replaces mDownRatios[0].", 0, 1e3)] | None = field(
        default=None, name="latency"
    )
    use_auto_gears: Annotated[bool, about("", "Of PxVehicleDriveDynData.")] = False


class Clutch(Old, frozen=True):
    """PxVehicleClutchData."""

    strength: Annotated[float, quantity("N m s", "")] = 10.0
    accuracy_mode: Literal["eESTIMATE", "eBEST_POSSIBLE"] = "eBEST_POSSIBLE"
    estimate_iterations: Annotated[int, quantity("", "", 1, 1000)] = 5


class Differential(Old, frozen=True):
    """PxVehicleDifferential4WData."""

    type: DifferentialType = "eDIFF_TYPE_LS_4WD"
    front_rear_split: Annotated[float, quantity("", "The front's share.", 0, 1)] = 0.45
    front_left_right_split: Annotated[float, quantity("", "The share of wheel 0.", 0, 1)] = 0.5
    rear_left_right_split: Annotated[float, quantity("", "The share of wheel 2.", 0, 1)] = 0.5
    centre_bias: Annotated[float, quantity("", "", 1)] = 1.3
    front_bias: Annotated[float, quantity("", "", 1)] = 1.3
    rear_bias: Annotated[float, quantity("", "", 1)] = 1.3


class Ackermann(Old, frozen=True):
    """PxVehicleAckermannGeometryData."""

    front_width: Annotated[float, quantity("m", "", _TINY)]
    rear_width: Annotated[float, quantity("m", "", _TINY)]
    axle_separation: Annotated[float, quantity("m", "", _TINY)]
    accuracy: Annotated[float, quantity("", "", 0, 1)] = 1.0


class TireLoadFilter(Old, frozen=True):
    """PxVehicleTireLoadFilterData."""

    min_normalised_load: Annotated[float, quantity("", "")] = 0.0
    min_filtered_normalised_load: Annotated[float, quantity("", "")] = 0.2308
    max_normalised_load: Annotated[float, quantity("", "")] = 3.0
    max_filtered_normalised_load: Annotated[float, quantity("", "", _TINY)] = 3.0

    def __post_init__(self) -> None:
        if self.max_normalised_load <= self.min_normalised_load:
            raise ValueError("mMaxNormalisedLoad must be above mMinNormalisedLoad")


class WheelsSim(Old, frozen=True):
    """PxVehicleWheelsSimData."""

    threshold_longitudinal_speed: Annotated[float, quantity("m/s", "Of setSubStepCount.")] = 5.0
    low_forward_speed_sub_step_count: Annotated[int, quantity("", "", 1, 1000)] = 3
    high_forward_speed_sub_step_count: Annotated[int, quantity("", "", 1, 1000)] = 1
    min_long_slip_denominator: Annotated[float, quantity("m/s", "", _TINY)] = 4.0
    flags: Annotated[tuple[Flag, ...], about("", "Names, or their bits as a number.", most=3)] = ()


class AntiRollBar(Old, frozen=True):
    """PxVehicleAntiRollBarData."""

    wheel0: Annotated[int, quantity("", "", 0, MAX_WHEELS - 1)]
    wheel1: Annotated[int, quantity("", "", 0, MAX_WHEELS - 1)]
    stiffness: Annotated[float, quantity("N/m", "")]


class FrictionPair(Params, frozen=True, rename="camel"):
    """One call of setTypePairFriction."""

    surface: Annotated[Word, about("", "A name for the surface type, as a scene's materials have.")]
    friction: Annotated[float, quantity("", "Any other pair has 1.", 0, 100)]
    tire_type: Annotated[int, quantity("", "A tire's mType.", 0, 255)] = 0


class Wheel(Old, frozen=True, kw_only=True):
    """PxVehicleWheelData, PxVehicleTireData, PxVehicleSuspensionData, and the wheel's places."""

    radius: Annotated[float, quantity("m", "", _TINY)]
    width: Annotated[float, quantity("m", "", _TINY)]
    moi: Annotated[float, quantity("kg m²", "", _TINY)]
    mass: Annotated[float, quantity("kg", "", _TINY)] = 20.0
    damping_rate: Annotated[float, quantity("N m s", "")] = 0.25
    max_brake_torque: Annotated[float, quantity("N m", "")] = 1500.0
    max_hand_brake_torque: Annotated[float, quantity("N m", "")] = 0.0
    max_steer: Annotated[float, _angle("")] = 0.0
    toe_angle: Annotated[float, _angle("")] = 0.0

    lat_stiff_x: Annotated[float, quantity("", "")] = 2.0
    lat_stiff_y: Annotated[float, quantity("1/rad", "", _TINY)] = 17.905
    longitudinal_stiffness_per_unit_gravity: Annotated[float, quantity("kg", "", _TINY)] = 1000.0
    camber_stiffness_per_unit_gravity: Annotated[float, quantity("kg/rad", "", -LARGEST)] = 5.7296
    friction_vs_slip_graph: Annotated[Curve, about("", "", most=3, least=3)] = (
        (0.0, 1.0),
        (0.1, 1.0),
        (1.0, 1.0),
    )
    type: Annotated[int, quantity("", "The tire's type in friction_pairs.", 0, 255)] = 0

    spring_strength: Annotated[float, quantity("N/m", "", _TINY)]
    sprung_mass: (
        Annotated[
            float, quantity("kg", 'Or "computed", as by PxVehicleComputeSprungMasses.', _TINY)
        ]
        | Literal["computed"]
    )
    spring_damper_rate: Annotated[float, quantity("N s/m", "")] = 0.0
    max_compression: Annotated[float, quantity("m", "")] = 0.3
    max_droop: Annotated[float, quantity("m", "")] = 0.1
    camber_at_rest: Annotated[float, _angle("")] = 0.0
    camber_at_max_compression: Annotated[float, _angle("")] = 0.0
    camber_at_max_droop: Annotated[float, _angle("")] = 0.0

    direction: Vector = field(name="suspTravelDirection")
    centre: Annotated[Vector, about("m", "From the centre of mass.")] = field(
        name="wheelCentreOffset"
    )
    spring_point: Annotated[Vector, about("m", "Likewise.")] = field(name="suspForceAppPointOffset")
    tire_point: Annotated[Vector, about("m", "Likewise.")] = field(name="tireForceAppPointOffset")

    driven: Annotated[bool, about("", "NW only: setDrivenWheel.")] = field(
        default=False, name="drivenWheel"
    )
    drive_torque: Annotated[float, quantity("N m", "NoDrive only: setDriveTorque's most.")] = field(
        default=0.0, name="driveTorque"
    )
    disabled: Annotated[bool, about("", "")] = field(default=False, name="disableWheel")
    shape: Annotated[int, quantity("", "", -1, 1000)] | None = field(
        default=None, name="wheelShapeMapping"
    )

    def __post_init__(self) -> None:
        require_unit_length("suspTravelDirection", self.direction)
        require_rising("mFrictionVsSlipGraph", self.friction_vs_slip_graph)
        if self.max_compression + self.max_droop == 0.0:
            raise ValueError("mMaxCompression and mMaxDroop cannot both be 0")


class OldVehicle(Params, frozen=True, kw_only=True):
    """A whole vehicle, and what it took from the scene."""

    name: Annotated[Name, about("", "By default, the file's.")] = "Migrated"
    drive: Literal["4W", "NW", "Tank", "NoDrive"] = "4W"
    scale: Annotated[
        float, quantity("", "Units in a metre: PxTolerancesScale::length.", 1e-3, 1e4)
    ] = 1.0
    gravity: Annotated[float, quantity("m/s²", "Its size, or the scene's vector.", _TINY)] = 9.81
    up: Annotated[Axis, about("", "Of PxVehicleSetBasisVectors; or a vector.")] = "+y"
    forward: Annotated[Axis, about("", "Likewise.")] = "+z"
    query: Annotated[Literal["raycast", "sweep"], about("", "How the game finds the road.")] = (
        "raycast"
    )
    update_mode: Literal["eVELOCITY_CHANGE", "eACCELERATION"] = "eVELOCITY_CHANGE"
    chassis: Chassis
    engine: Engine = Engine()
    gears: Gears = Gears()
    autobox: Autobox = Autobox()
    clutch: Clutch = Clutch()
    differential: Differential = Differential()
    ackermann: Ackermann | None = None
    tire_load_filter: TireLoadFilter = TireLoadFilter()
    wheels_sim: WheelsSim = WheelsSim()
    anti_roll_bars: Annotated[tuple[AntiRollBar, ...], about("", "", most=MAX_WHEELS)] = ()
    friction_pairs: Annotated[tuple[FrictionPair, ...], about("", "", most=4096)] = ()
    wheels: Annotated[tuple[Wheel, ...], about("", "", most=MAX_WHEELS, least=1)]

    def __post_init__(self) -> None:
        count = len(self.wheels)
        if self.up[1] == self.forward[1]:
            raise ValueError(f"forward and up cannot both be along {self.up[1]}")
        if self.drive == "4W" and count < 4:
            raise ValueError(f"a 4W drive needs at least 4 wheels, and there are {count}")
        if self.drive == "4W" and not self.ackermann:
            raise ValueError("a 4W drive needs ackermann: mFrontWidth, mRearWidth, mAxleSeparation")
        if self.drive == "Tank" and count % 2:
            raise ValueError(f"a tank needs an even number of wheels, and there are {count}")
        if all(it.disabled for it in self.wheels):
            raise ValueError("every wheel is disabled")
