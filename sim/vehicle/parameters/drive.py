"""The parameters of the controls and of the drivetrain."""

import math
from itertools import pairwise
from typing import Annotated, Literal, TypeAlias

import msgspec

from sim.parameters.declare import Curve, Finite, Params, about, quantity, require_rising
from sim.vehicle.parameters.wheel import curve, require_no_negatives

MAX_WHEELS = 20
MAX_GEARS = 31
WheelIndex: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=MAX_WHEELS - 1)]
WheelPair: TypeAlias = tuple[WheelIndex, WheelIndex]
WheelList: TypeAlias = Annotated[
    tuple[WheelIndex, ...], msgspec.Meta(min_length=1, max_length=MAX_WHEELS)
]
Track: TypeAlias = Annotated[tuple[WheelIndex, ...], msgspec.Meta(max_length=MAX_WHEELS)]
Share: TypeAlias = Annotated[float, msgspec.Meta(ge=0, le=1)]
Ratio: TypeAlias = Annotated[float, msgspec.Meta(ge=1e-3, le=1e3)]


def per_wheel(meaning: str) -> object:
    """Describe a list that has a number for each wheel, or is empty for all zeros."""
    return about("", meaning, most=MAX_WHEELS)


class Response(Params, frozen=True):
    """How a command reaches the wheels."""

    wheels: Annotated[tuple[Finite, ...], per_wheel("Each wheel's share of the response.")] = ()
    nonlinear: Annotated[
        tuple[tuple[Finite, Finite, Finite], ...],
        curve("1, m/s, 1", "Points of (command, speed, response). Empty means linear.", most=64),
    ] = ()

    def __post_init__(self) -> None:
        if not all(a[:2] < b[:2] for a, b in pairwise(self.nonlinear)):
            raise ValueError("the points of nonlinear must rise by command, then by speed")


class TorqueResponse(Response, frozen=True):
    """A pedal or a lever."""

    torque: Annotated[float, quantity("N m", "At full command.", slider=(0, 6000))] = 0.0


class SteerResponse(Response, frozen=True):
    """The steering. A positive angle turns to the left."""

    angle: Annotated[float, quantity("rad", "At full lock.", -math.pi, math.pi, (0, 1))] = 0.0


class Ackermann(Params, frozen=True):
    """Steers the outer wheel of a pair less, so that both circle one point."""

    wheels: Annotated[WheelPair, about("", "The right wheel, then the left.")]
    wheelbase: Annotated[float, quantity("m", "To the unsteered axle.", 1e-4, slider=(1, 6))]
    track: Annotated[float, quantity("m", "Between the two wheels.", 1e-4, slider=(0.8, 3))]
    strength: Annotated[float, quantity("", "0 is parallel, and 1 is exact.", 0, 1)] = 1.0


class Engine(Params, frozen=True):
    """A flywheel that the throttle drives. It cannot stall."""

    peak_torque: Annotated[float, quantity("N m", "Scales the curve.", slider=(20, 1500))] = 500.0
    max_speed: Annotated[float, quantity("rad/s", "The rev limit.", 1e-3, slider=(200, 1500))] = (
        600.0
    )
    idle_speed: Annotated[float, quantity("rad/s", "The lowest speed.", slider=(0, 200))] = 0.0
    torque_curve: Annotated[
        Curve, curve("", "Torque / peak torque, against speed / max speed.", most=32)
    ] = ((0.0, 0.8), (0.33, 1.0), (1.0, 0.8))
    inertia: Annotated[
        float, quantity("kg m²", "Of all that turns with it.", 1e-9, slider=(0.05, 3))
    ] = 1.0
    damping_full_throttle: Annotated[
        float, quantity("N m s", "Drag per unit of speed at full throttle.", slider=(0, 1))
    ] = 0.15
    damping_engaged: Annotated[
        float, quantity("N m s", "Likewise with no throttle, in gear.", slider=(0, 3))
    ] = 2.0
    damping_disengaged: Annotated[
        float, quantity("N m s", "Likewise with no throttle and an open clutch.", slider=(0, 3))
    ] = 0.35

    def __post_init__(self) -> None:
        require_rising("torque_curve", self.torque_curve)
        require_no_negatives("torque_curve", self.torque_curve)
        if self.idle_speed > self.max_speed:
            raise ValueError("idle_speed cannot be above max_speed")


class Clutch(Params, frozen=True):
    """A viscous coupling between the engine and the gearbox."""

    strength: Annotated[float, quantity("N m s", "Torque per unit of slip.", slider=(1, 100))] = (
        10.0
    )
    accuracy: Annotated[
        Literal["exact", "estimate"], about("", "PhysX only: how the coupled speeds are solved.")
    ] = "exact"
    iterations: Annotated[
        int, quantity("", "The most sweeps of an estimate.", 1, 1000, (1, 20))
    ] = 5
    creep: Annotated[
        float,
        quantity("", "Corrected only: the share of peak torque that idling gives.", 0, 1, (0, 0.3)),
    ] = 0.05


class Gearbox(Params, frozen=True):
    """Gear 1 is the first of ``forward``, gear -1 the first of ``reverse``, and 0 is neutral."""

    forward: Annotated[
        tuple[Ratio, ...], about("", "The forward ratios.", most=MAX_GEARS, least=1)
    ] = (4.0, 2.0, 1.5, 1.1, 1.0)
    reverse: Annotated[
        tuple[Ratio, ...], about("", "The reverse ratios, without a sign.", most=MAX_GEARS)
    ] = (4.0,)
    final_ratio: Annotated[float, quantity("", "Multiplies every ratio.", 1e-3, 1e3, (1, 8))] = 4.0
    shift_time: Annotated[float, quantity("s", "The time in neutral.", 0, 1e3, (0, 1))] = 0.5


class Autobox(Params, frozen=True):
    """Shifts by engine speed. The last value of a list holds for all higher gears."""

    up: Annotated[
        tuple[Finite, ...],
        about(
            "", "By forward gear: shift up above this share of max speed.", most=MAX_GEARS, least=1
        ),
    ] = (0.65,)
    down: Annotated[
        tuple[Finite, ...], about("", "Likewise, shift down below this.", most=MAX_GEARS, least=1)
    ] = (0.5,)
    latency: Annotated[float, quantity("s", "The least time between shifts.", 0, 1e3, (0, 3))] = 2.0
    pull_away: Annotated[
        Literal["never", "on_throttle", "at_once"],
        about("", "When it takes first gear from neutral or reverse. PhysX 5 does so at once."),
    ] = "never"


class SlipLimit(Params, frozen=True):
    """Keeps the ratio of two speeds in bounds."""

    bias: Annotated[
        float, quantity("", "The ratio above which it acts; below 1 it never does.", slider=(0, 3))
    ] = 0.0
    target: Annotated[
        float, quantity("", "PhysX only: the ratio that it pulls towards.", slider=(1, 3))
    ] = 0.0
    split: Annotated[float, quantity("", "Legacy only: the first side's share.", 0, 1)] = 0.5


class Differential(Params, frozen=True):
    """Shares the gearbox's torque among the wheels."""

    type: Annotated[
        Literal["multi_wheel", "four_wheel", "tank", "legacy_four_wheel"],
        about("", "Open; with limited slip; with tracks; or PhysX 4's limited slip."),
    ] = "multi_wheel"
    torque_ratios: Annotated[
        tuple[Finite, ...], per_wheel("Each wheel's share of the torque; 0 disconnects it.")
    ] = ()
    speed_ratios: Annotated[
        tuple[Share, ...],
        per_wheel("PhysX only: its weight in the clutch's speed; if empty, likewise."),
    ] = ()
    front_wheels: Annotated[WheelPair, about("", "The front pair of a four-wheel type.")] = (0, 1)
    rear_wheels: Annotated[WheelPair, about("", "Its rear pair.")] = (2, 3)
    front: SlipLimit = SlipLimit()
    rear: SlipLimit = SlipLimit()
    centre: SlipLimit = SlipLimit()
    rate: Annotated[
        float, quantity("1/s", "How fast a ratio is pulled in; 0 is open.", slider=(0, 50))
    ] = 10.0
    tracks: Annotated[tuple[Track, ...], about("", "The wheels of each track.", most=2)] = ()
