"""The state of vehicles. Every intermediate is kept by name, so the debugger's data is free.

Wheel values are those of the step's last substep. Vectors are in the world unless they say not.
"""

from typing import Annotated, Literal, NamedTuple

from sim.jit import Array, Float32, Int32, Record, Scratch, Span, Table
from sim.maths.rotation import Quat, Transform
from sim.maths.vector import Vec3
from sim.parameters.declare import about
from sim.state.world import World
from sim.vehicle.commands import Commands
from sim.vehicle.parameters.vehicle import VehicleParams


class Written(Record):
    """A value that a program has written for one wheel."""

    is_set: bool
    value: float


class Hub(NamedTuple):
    """How a wheel is held, in the chassis frame and without its spin."""

    top: Vec3  # Its centre at full compression.
    rotation: Quat
    axle: Vec3  # To the left.
    upright: Vec3


class Wheel(Record):
    """One wheel."""

    enabled: Annotated[bool, about("", "Whether it is on an axle.")]
    steer: Annotated[float, about("rad", "The steer angle, without toe.")]
    brake_torque: Annotated[float, about("N m", "The most that the brake and handbrake can give.")]
    drive_torque: Annotated[float, about("N m", "From the drivetrain.")]
    direct_torque: Annotated[float, about("N m", "The part of that which passes no clutch.")]
    resisting_torque: Annotated[float, about("N m", "Dry friction that components add.")]
    written_steer: Written
    written_brake: Written
    written_drive: Written
    driven: Annotated[bool, about("", "Whether it is under power, which sets its slip's offset.")]
    braked: Annotated[bool, about("", "Likewise, whether it is braked.")]
    torque_share: Annotated[float, about("", "Its share of the gearbox's torque.")]
    speed_weight: Annotated[float, about("", "PhysX only: its weight in the clutch's speed.")]
    leader: Int32  # The wheel to whose speed this one's is tied; or itself.
    speed_ratio: float  # To the leader's speed.

    hub_known: bool
    hub_steer: float  # The angle for which the hub was last worked out.
    hub: Hub  # Without compliance. Read it through ``steered_hub``.

    road_found: Annotated[bool, about("", "Whether the road query hit.")]
    road_distance: Annotated[
        float, about("m", "From the wheel's top at full compression to the road.")
    ]
    road_normal: Annotated[Vec3, about("", "The normal of the road, a plane for the whole step.")]
    road_actor: Annotated[int, about("", "The id of the actor under it, or 0.")]
    road_body: Int32
    road_yields: bool  # Whether that is a dynamic body that is to feel the wheel.
    road_level: Annotated[float, about("m", "That plane is where dot(road_normal, point) is this.")]
    road_friction: Annotated[float, about("", "The friction coefficient there.")]
    road_velocity: Annotated[Vec3, about("m/s", "That of its surface.")]
    road_point: Annotated[Vec3, about("m", "Where the query hit.")]
    road_pose: Transform  # Of its body, as the step began.
    hub_height: float  # Over the plane, when the query touched it.
    road_start_velocity: Vec3
    expected_gain: (
        float  # The speed that it would gain by this wheel in this step, if it were free.
    )
    looseness: float  # 1 for a road that has proved free, and 0 for one that has held.
    road_impulse: Vec3  # What a dynamic road has given the chassis in this step.

    jounce_known: bool
    jounce: Annotated[float, about("m", "Compression, from full droop.")]
    jounce_rate: Annotated[float, about("m/s", "The speed of compression.")]
    start_jounce: float
    separation: float  # Positive in the air, and negative past the bump stop.
    on_ground: Annotated[bool, about("", "Whether the tire touches the road.")]
    toe: Annotated[float, about("rad", "Toe from compliance.")]
    camber: Annotated[float, about("rad", "Camber from compliance.")]
    bar_force: Annotated[float, about("N", "What anti-roll bars add to the spring.")]
    load: Annotated[float, about("N", "The suspension's force along the road's normal.")]
    down: Vec3  # The direction of droop.
    axle: Vec3  # The wheel's own left and up, with its compliance.
    upright: Vec3
    heading: Vec3  # The line in which its plane cuts the road's.
    tilt: float  # The sine and the cosine of the angle between its axle and the road.
    squareness: float
    patch_arm: Vec3  # From the centre of mass to the bottom of the tire.
    spring_arm: Vec3  # To where the suspension's force acts.
    tire_arm: Vec3  # To where the tire's force acts.

    ahead: Vec3  # The tire's two directions in the road.
    leftward: Vec3
    longitudinal_speed: Annotated[float, about("m/s", "Over the road, along the tire.")]
    lateral_speed: Annotated[float, about("m/s", "Over the road, to the tire's left.")]
    longitudinal_slip: Annotated[float, about("", "Rim speed less road speed, as a ratio.")]
    slip_angle: Annotated[float, about("rad", "Between the tire and its path.")]
    drift_angle: float  # That angle as it was measured, before any component changed it.
    drift: float  # Its tangent.
    lean: Annotated[float, about("rad", "Camber against the road, with body roll.")]
    filtered_load: float
    cornering_stiffness: Annotated[
        float, about("N/rad", "Side force per slip angle, at this load.")
    ]
    grip: Annotated[float, about("N", "The most force that the tire can give.")]
    longitudinal_crawl: Float32  # s; timers are single precision, to tick as PhysX's do.
    lateral_crawl: Float32
    sticks_lengthwise: Annotated[bool, about("", "PhysX only: whether a damper holds it.")]
    sticks_sideways: bool
    longitudinal_rate: float  # N s/m; roughly how much more force a faster slip would give.
    lateral_rate: float
    longitudinal_creep: float  # m; how far a crawling tire has slipped from where it took hold.
    lateral_creep: float
    hold: Annotated[float, about("", "Corrected only: 1 at a standstill, and 0 beyond a crawl.")]
    longitudinal_force: Annotated[float, about("N", "The tire's force along itself.")]
    lateral_force: Annotated[float, about("N", "The tire's force to its left.")]
    aligning_moment: Annotated[float, about("N m", "For force feedback. It is not applied.")]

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
    first_word: Int32  # Of its components' memories.
    leader: int  # The id of a vehicle whose brakes its own follow, or 0.
    leader_row: Int32
    led_brakes: tuple[float, float]  # The brake and the handbrake of that vehicle.
    towed: bool  # Whether that vehicle is under power, so that its own tires must not stick.
    asleep: Annotated[bool, about("", "Whether it sleeps.")]
    commands: Commands
    last_steer: float

    position: Annotated[Vec3, about("m", "The centre of mass.")]
    rotation: Annotated[Quat, about("", "The rotation of the chassis.")]
    velocity: Annotated[Vec3, about("m/s", "The velocity of the centre of mass.")]
    angular_velocity: Annotated[Vec3, about("rad/s", "The spin of the chassis.")]
    impulse: Vec3  # Stages add to these two, and moving the chassis uses them up.
    angular_impulse: Vec3
    elapsed: float  # How far into the step the working copy is.
    start_pose: Transform
    start_velocity: Vec3
    outer_force: Vec3  # What the actor was given by others.
    outer_torque: Vec3

    speed: Annotated[float, about("m/s", "The forward speed; negative in reverse.")]
    yaw_rate: Annotated[float, about("rad/s", "The rate of turning to the left.")]
    longitudinal_acceleration: Annotated[float, about("m/s²", "Forward, over the last step.")]
    lateral_acceleration: Annotated[float, about("m/s²", "To the left, over the last step.")]

    engine_throttle: Annotated[float, about("", "The throttle, unless the autobox cuts it.")]
    engine_speed: Annotated[float, about("rad/s", "The engine's speed.")]
    engine_torque: Annotated[float, about("N m", "The engine's torque, before its damping.")]
    clutch_slip: Annotated[float, about("rad/s", "How much faster the engine is than the gearbox.")]
    drive_work: Annotated[float, about("J", "All that the engine or direct drive has put in.")]
    gear: Annotated[int, about("", "The gear engaged: 0 in neutral and during a shift.")]
    target_gear: Annotated[int, about("", "The gear that a shift will end in.")]
    shift_timer: Float32  # Negative until the first substep of a shift.
    autobox_timer: Float32
    autobox_shifting: bool


class Instruction(Record):
    """Calls a component, or begins or ends a group."""

    kind: Literal["call", "begin", "end"]
    code: int
    parameters: Int32  # Its first word in ``Model.words``, or -1.
    memory: Int32  # Its first word among the vehicle's memories, or -1.
    substeps: Int32
    slow_substeps: Int32


class Model(Record):
    """A vehicle's parameters as kernels need them."""

    instruction_count: int
    runs_users_code: bool  # Which may write anywhere, and so never runs beside other code.
    pre_filter: int
    post_filter: int
    params: VehicleParams
    instructions: Array[Instruction, Literal[64]]
    words: Array[int, Literal[1024]]  # The parameters of its components.


class TapeInput(Record):
    """Commands for a vehicle, once some steps have been taken."""

    step: int
    vehicle: int  # Its row.
    is_new: bool  # Whether they differ from the last.
    commands: Commands


class Tape(Record):
    """The inputs of a run of steps, and copies of some vehicles after each step."""

    inputs: Table[TapeInput]
    next_input: int
    watched: Table[int]  # Rows of vehicles.
    steps: Table[int]
    vehicles: Table[VehicleState]
    wheels: Table[Wheel]


class LooseEnds(Record):
    """Whether later stages need a vehicle's wheels, which by then have left the cache."""

    has_rows: bool  # For the solver.
    watches_road: bool  # It crawls, or learns how loose its road is.


class Fleet(Record):
    """All the vehicles of a scene. Vehicles with equal parameters share one model."""

    models: Scratch[Table[Model]]  # They hold addresses, and are made anew from a snapshot.
    digests: Table[int]  # Of each model's parameters, for the state's hash.
    vehicles: Table[VehicleState]
    wheels: Table[Wheel]
    memories: Table[int]
    tape: Scratch[Tape]
    grain: Scratch[int]  # The vehicles that a thread takes at a time.
    loose_ends: Scratch[Table[LooseEnds]]  # By vehicle.


class Car(NamedTuple):
    """The first argument of a component."""

    world: World
    model: Model
    params: VehicleParams
    state: VehicleState
    wheels: Span[Wheel]
    dt: float  # The step, or within a group its substep.
