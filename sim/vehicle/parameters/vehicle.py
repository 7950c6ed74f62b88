"""``VehicleParams``: everything that makes one vehicle what it is."""

from typing import Annotated, Any, Literal

from msgspec.structs import force_setattr

from sim.geometry.shapes import ALL_GROUPS, Groups
from sim.jit import UNSTORED
from sim.maths.vector import Vec3, dot
from sim.parameters.declare import (
    ORIGIN,
    Inertia,
    Params,
    Size,
    Vector,
    about,
    quantity,
    require_unit_length,
)
from sim.state.settings import BodyOptions, Material
from sim.vehicle.parameters.drive import (
    MAX_WHEELS,
    Ackermann,
    Autobox,
    Clutch,
    Differential,
    Engine,
    Gearbox,
    SteerResponse,
    TorqueResponse,
    WheelList,
    WheelPair,
)
from sim.vehicle.parameters.sequence import (
    MAX_ENTRIES,
    MAX_SUBSTEPS,
    STANDARD_SEQUENCE,
    Entries,
    Fittings,
)
from sim.vehicle.parameters.wheel import WheelParams


class ChassisBox(Params, frozen=True):
    """A part of the body that collides."""

    half_extents: Annotated[tuple[Size, Size, Size], about("m", "Half its size along x, y and z.")]
    position: Annotated[Vector, about("m", "Its centre, from the centre of mass.")] = ORIGIN


class Chassis(Params, frozen=True):
    """The rigid body. Its frame has the centre of mass as origin, and the principal axes."""

    mass: Annotated[float, quantity("kg", "All the mass there is.", 1e-6, slider=(200, 8000))]
    inertia: Annotated[Inertia, about("kg m²", "About x, y and z.")]
    boxes: Annotated[tuple[ChassisBox, ...], about("", "What it collides with.", most=8)] = ()
    forward: Annotated[Vector, about("", "The way that it faces.")] = (0.0, 0.0, 1.0)
    up: Annotated[Vector, about("", "The way to its roof. Left is up cross forward.")] = (
        0.0,
        1.0,
        0.0,
    )
    material: Material = Material(static_friction=0.3, dynamic_friction=0.3)
    group: Annotated[Groups, about("", "The groups that its shapes are in, as bits.")] = 1
    mask: Annotated[Groups, about("", "The groups that they meet.")] = ALL_GROUPS
    options: BodyOptions = BodyOptions()
    update_mode: Annotated[
        Literal["velocity", "acceleration"],
        about("", "The actor takes the new velocity at once, or a force that leads to it."),
    ] = "velocity"
    keep_awake_below: Annotated[
        float,
        quantity("s", "Throttle or turning wheels renew a wake counter below this.", slider=(0, 1)),
    ] = 0.2

    def __post_init__(self) -> None:
        require_unit_length("forward", self.forward)
        require_unit_length("up", self.up)
        if abs(dot(Vec3(*self.forward), Vec3(*self.up))) > 1e-3:
            raise ValueError("forward and up must be at right angles")


class SuspensionModel(Params, frozen=True):
    """How all the wheels find the road and lean on it."""

    query: Annotated[
        Literal["raycast", "sweep", "given"],
        about("", "Find the road with a ray or the whole wheel, or leave it to set_road."),
    ] = "raycast"
    surfaces: Annotated[
        Literal["fixed", "all"], about("", "Static and kinematic actors are road, or all are.")
    ] = "fixed"
    mask: Annotated[Groups, about("", "The groups that are road, as bits.")] = ALL_GROUPS
    pre_filter: Annotated[
        str, about("", "A registered kernel that is asked about each shape."), UNSTORED
    ] = ""
    post_filter: Annotated[str, about("", "One that is asked about each hit."), UNSTORED] = ""
    steepest_road: Annotated[
        float,
        quantity(
            "rad", "Corrected, or with wheel shapes: steeper to the strut is a wall.", 0.05, 1.5
        ),
    ] = 1.05
    push_back: Annotated[bool, about("", "Whether a dynamic road feels the wheels.")] = True
    jounce: Annotated[
        Literal["cylinder", "ray", "query"],
        about("", "The shape that is set down on the road's plane, or the query's own result."),
    ] = "cylinder"
    force_origin: Annotated[
        Literal["attachment", "contact"],
        about("", "What the graphs of force points are measured from."),
    ] = "attachment"
    project_force: Annotated[
        bool, about("", "Whether the load depends on the angle between the strut and the road.")
    ] = True
    force: Annotated[
        Literal["standard", "legacy"], about("", "PhysX 5's spring, or PhysX 4's.")
    ] = "standard"
    limit_expansion: Annotated[
        bool, about("", "A wheel drops no faster than its spring can push it.")
    ] = False
    limit: Annotated[
        Literal["road_normal", "suspension", "none"],
        about("", "The way that the bump stop pushes."),
    ] = "road_normal"
    limit_restitution: Annotated[float, quantity("", "The bump stop's bounce.", 0, 1)] = 0.0


class WheelShapes(Params, frozen=True):
    """A cylinder for each wheel, which hits what is too steep or too high to drive onto."""

    enabled: Annotated[bool, about("", "Whether the wheels collide.")] = False
    material: Material = Material(
        static_friction=0.1, dynamic_friction=0.1, friction_combine="minimum"
    )


class Sticking(Params, frozen=True):
    """At a crawl a tire holds on in one direction. PhysX has a damper take over."""

    speed: Annotated[float, quantity("m/s", "Below this is a crawl.", slider=(0, 1))] = 0.2
    time: Annotated[float, quantity("s", "PhysX only: how long it must last.", slider=(0, 2))] = 1.0
    damping: Annotated[
        float, quantity("1/s", "PhysX only: the damper's rate.", slider=(0, 1000))
    ] = 1.0


class TireModel(Params, frozen=True):
    """What all the tires share. An offset is added to the speed by which slip is divided."""

    slip: Annotated[Literal["standard", "legacy"], about("", "PhysX 5's slips, or PhysX 4's.")] = (
        "standard"
    )
    lateral_offset: Annotated[
        float, quantity("m/s", "For the slip angle.", 1e-6, slider=(0.1, 5))
    ] = 1.0
    active_offset: Annotated[
        float, quantity("m/s", "For a driven or braked wheel.", 1e-6, slider=(0.1, 5))
    ] = 0.1
    passive_offset: Annotated[
        float, quantity("m/s", "For a free wheel.", 1e-6, slider=(0.1, 10))
    ] = 4.0
    longitudinal_sticking: Sticking = Sticking()
    lateral_sticking: Sticking = Sticking(damping=0.1)
    blend_speed: Annotated[
        float,
        quantity("m/s", "Below this a free wheel is shown rolling with the road.", slider=(0, 10)),
    ] = 5.0


class AntiRollBar(Params, frozen=True):
    """Resists a difference in jounce between two wheels."""

    wheels: Annotated[WheelPair, about("", "The two wheels.")]
    stiffness: Annotated[float, quantity("N/m", "Force per difference.", slider=(0, 1e5))]


class VehicleParams(Params, frozen=True):
    """A vehicle. Wheels are numbered from 0, usually from the front and right side first."""

    chassis: Chassis
    wheels: Annotated[tuple[WheelParams, ...], about("", "Its wheels.", most=MAX_WHEELS, least=1)]
    axles: Annotated[
        tuple[WheelList, ...],
        about("", "The wheels of each axle, front first. Any other is disabled.", most=MAX_WHEELS),
    ]
    behaviour: Annotated[
        Literal["physx", "corrected"], about("", "As PhysX 5, quirks and all; or without them.")
    ] = "corrected"
    substeps: Annotated[
        int,
        quantity(
            "", "Suspension, tire and drivetrain updates in a step.", 1, MAX_SUBSTEPS, (1, 40)
        ),
    ] = 3
    slow_substeps: Annotated[
        int, quantity("", "Likewise up to slow_speed; 0 is the same.", 0, MAX_SUBSTEPS, (0, 40))
    ] = 0
    slow_speed: Annotated[
        float, quantity("m/s", "Forward or back, as the step begins.", slider=(0, 30))
    ] = 5.0
    drive: Annotated[
        Literal["engine", "direct"],
        about("", "Through engine and gears, or straight to the wheels."),
    ] = "engine"
    brake: TorqueResponse = TorqueResponse()
    handbrake: TorqueResponse = TorqueResponse()
    direct_drive: TorqueResponse = TorqueResponse()
    steer: SteerResponse = SteerResponse()
    ackermann: Annotated[tuple[Ackermann, ...], about("", "For each steered axle.", most=10)] = ()
    anti_roll_bars: Annotated[tuple[AntiRollBar, ...], about("", "Its bars.", most=MAX_WHEELS)] = ()
    engine: Engine = Engine()
    clutch: Clutch = Clutch()
    gearbox: Gearbox = Gearbox()
    autobox: Autobox = Autobox()
    differential: Differential = Differential()
    suspension_model: SuspensionModel = SuspensionModel()
    tire_model: TireModel = TireModel()
    wheel_shapes: WheelShapes = WheelShapes()
    components: Annotated[
        dict[str, Any],
        about("", "The parameters of each added component, by its name.", most=MAX_ENTRIES),
        UNSTORED,
    ] = {}  # noqa: RUF012 - msgspec gives each instance its own
    sequence: Annotated[
        Entries, about("", "Components and groups, in order.", most=MAX_ENTRIES), UNSTORED
    ] = STANDARD_SEQUENCE

    def __post_init__(self) -> None:
        force_setattr(self, "components", Fittings(self.components))
        count, differential = len(self.wheels), self.differential
        for name, values in (
            ("brake.wheels", self.brake.wheels),
            ("handbrake.wheels", self.handbrake.wheels),
            ("direct_drive.wheels", self.direct_drive.wheels),
            ("steer.wheels", self.steer.wheels),
            ("differential.torque_ratios", differential.torque_ratios),
            ("differential.speed_ratios", differential.speed_ratios),
        ):
            if len(values) not in (0, count):
                raise ValueError(f"{name} has {len(values)} numbers for {count} wheels")

        for name, brake in ("brake", self.brake), ("handbrake", self.handbrake):
            if min((*brake.wheels, *(point[2] for point in brake.nonlinear)), default=0.0) < 0.0:
                raise ValueError(f"the shares and responses of {name} cannot be negative")
        for i, wheel in enumerate(self.wheels):
            if tuple(wheel.suspension.direction) == (0, -1, 0) and self.chassis.up[1] < 0.5:
                raise ValueError(f"set wheels.{i}.suspension.direction, as chassis.up is not y")

        groups = [("axles", tuple(wheel for axle in self.axles for wheel in axle))]
        groups += [("an ackermann pair", pair.wheels) for pair in self.ackermann]
        groups += [("an anti-roll bar", bar.wheels) for bar in self.anti_roll_bars]
        if differential.type == "tank":
            groups += [("differential.tracks", sum(differential.tracks, ()))]
        elif differential.type != "multi_wheel":
            groups += [("the differential", differential.front_wheels + differential.rear_wheels)]
        for name, wheels in groups:
            if len(set(wheels)) < len(wheels) or max(wheels, default=0) >= count:
                raise ValueError(
                    f"{name} must name different wheels below {count}, not {list(wheels)}"
                )
