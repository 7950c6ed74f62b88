"""The state of vehicles. Every intermediate is kept by name, so the debugger's data is free.

Wheel values are those of the step's last substep. Vectors are in the world unless they say not.
"""

from typing import Annotated, NamedTuple

from sim.jit import Float32, Int32, Record, Scratch, Span, Table
from sim.maths.rotation import Quat
from sim.maths.vector import Vec3
from sim.parameters.declare import about
from sim.state.world import World
from sim.vehicle.commands import Commands
from sim.vehicle.params import VehicleParams


class Wheel(Record):
    """One wheel."""

    steer: Annotated[float, about("rad", "The steer angle, without toe.")]
    brake_torque: Annotated[float, about("N m", "From the brake and the handbrake.")]
    drive_torque: Annotated[float, about("N m", "From the drivetrain.")]
    driven: bool
    braked: bool
    torque_share: float
    speed_weight: float
    leader: Int32  # The wheel to whose speed this one's is tied; or itself.
    speed_ratio: float  # To the leader's speed.

    road_found: Annotated[bool, about("", "Whether the road query hit.")]
    road_distance: Annotated[
        float, about("m", "From the wheel's top at full compression to the road.")
    ]
    road_normal: Annotated[Vec3, about("", "The normal of the road, a plane for the whole step.")]
    road_actor: Int32
    road_level: float  # That plane is where dot(road_normal, point) equals this.
    road_friction: float
    road_velocity: Vec3

    jounce_known: bool
    jounce: Annotated[float, about("m", "Compression, from full droop.")]
    jounce_rate: Annotated[float, about("m/s", "The speed of compression.")]
    separation: float  # Positive in the air, and negative past the bump stop.
    on_ground: Annotated[bool, about("", "Whether the tire touches the road.")]
    toe: Annotated[float, about("rad", "Toe from compliance.")]
    camber: Annotated[float, about("rad", "Camber from compliance.")]
    load: Annotated[float, about("N", "The suspension's force along the road's normal.")]
    down: Vec3  # The direction of droop.
    hub_rotation: Quat  # In the chassis frame, without spin.
    patch_arm: Vec3  # From the centre of mass to the bottom of the tire.
    spring_arm: Vec3  # To where the suspension's force acts.
    tire_arm: Vec3  # To where the tire's force acts.

    ahead: Vec3  # The tire's two directions in the road.
    leftward: Vec3
    longitudinal_speed: Annotated[float, about("m/s", "Over the road, along the tire.")]
    lateral_speed: Annotated[float, about("m/s", "Over the road, to the tire's left.")]
    longitudinal_slip: Annotated[float, about("", "Rim speed less road speed, as a ratio.")]
    slip_angle: Annotated[float, about("rad", "Between the tire and its path.")]
    lean: Annotated[float, about("rad", "Camber against the road, with body roll.")]
    filtered_load: float
    grip: Annotated[float, about("N", "The most force that the tire can give.")]
    longitudinal_crawl: Float32  # s; timers are single precision, to tick as PhysX's do.
    lateral_crawl: Float32
    sticks_lengthwise: bool
    sticks_sideways: bool
    longitudinal_force: Annotated[float, about("N", "The tire's force along itself.")]
    lateral_force: Annotated[float, about("N", "The tire's force to its left.")]

    spin: Annotated[float, about("rad/s", "The rate of rolling.")]
    shown_spin: float
    angle: float

    centre: Annotated[Vec3, about("m", "The wheel's centre, in the chassis frame.")]
    rotation: Annotated[Quat, about("", "Its rotation in the chassis frame, with spin.")]
    spring_point: Annotated[Vec3, about("m", "Where the spring acts, in the chassis frame.")]
    tire_point: Annotated[Vec3, about("m", "Where the tire acts, in the chassis frame.")]
    spring_force: Annotated[Vec3, about("N", "The suspension's force on the chassis.")]
    tire_force: Annotated[Vec3, about("N", "The tire's force on the chassis.")]


class VehicleState(Record):
    """One vehicle. During a step, its pose and motion are a working copy of its actor's."""

    id: Annotated[int, about("", "The id of its chassis actor.")]
    body: Int32
    model: Int32  # Its row of ``Fleet.models``.
    first_wheel: Int32
    asleep: Annotated[bool, about("", "Whether it sleeps.")]
    commands: Commands
    last_steer: float

    position: Annotated[Vec3, about("m", "The centre of mass.")]
    rotation: Annotated[Quat, about("", "The rotation of the chassis.")]
    velocity: Annotated[Vec3, about("m/s", "The velocity of the centre of mass.")]
    angular_velocity: Annotated[Vec3, about("rad/s", "The spin of the chassis.")]
    force: Vec3  # Stages add to these two, and each substep ends by using them up.
    torque: Vec3
    start_velocity: Vec3

    speed: Annotated[float, about("m/s", "The forward speed; negative in reverse.")]
    yaw_rate: Annotated[float, about("rad/s", "The rate of turning to the left.")]
    longitudinal_acceleration: Annotated[float, about("m/s²", "Forward, over the last step.")]
    lateral_acceleration: Annotated[float, about("m/s²", "To the left, over the last step.")]

    engine_throttle: Annotated[float, about("", "The throttle, unless the autobox cuts it.")]
    engine_speed: Annotated[float, about("rad/s", "The engine's speed.")]
    engine_torque: Annotated[float, about("N m", "The engine's torque, before its damping.")]
    clutch_slip: Annotated[float, about("rad/s", "How much faster the engine is than the gearbox.")]
    gear: Annotated[int, about("", "The gear engaged: 0 in neutral and during a shift.")]
    target_gear: Annotated[int, about("", "The gear that a shift will end in.")]
    shift_timer: Float32  # Negative until the first substep of a shift.
    autobox_timer: Float32
    autobox_shifting: bool


class Fleet(Record):
    """All the vehicles of a scene. Vehicles with equal parameters share one model."""

    models: Table[VehicleParams]
    vehicles: Table[VehicleState]
    wheels: Table[Wheel]
    calls: Scratch[Table[int]]  # The address of each stage.
    substep_calls: Scratch[tuple[int, int]]  # The first call of the group, and the one after it.


class Car(NamedTuple):
    """The one argument of a vehicle stage."""

    world: World
    params: VehicleParams
    state: VehicleState
    wheels: Span[Wheel]
    dt: float  # The step, or within the substep group the substep.
