"""The solver's working memory. None of it lasts beyond a step."""

from typing import Generic, Literal, NamedTuple

from sim.jit import Array, Int32, Lanes, Packed, Real, Record, Table
from sim.maths.rotation import Symmetric
from sim.maths.vector import Vec3


class Motion(NamedTuple, Generic[Real]):
    """A velocity and a spin, or what they add up to over some time."""

    linear: Vec3[Real]
    angular: Vec3[Real]


class Mobility(NamedTuple, Generic[Real]):
    """How a body yields to an impulse, in the world frame."""

    inverse_inertia: Symmetric[Real]
    inverse_mass: Real


class Row(Record):
    """One direction in which eight contacts can each push their two bodies."""

    lever_a: Vec3[Lanes]  # The arm crossed with the direction.
    lever_b: Vec3[Lanes]
    response_a: Vec3[Lanes]  # The change of spin per unit of impulse.
    response_b: Vec3[Lanes]
    mass: Lanes  # The impulse that changes the speed along the row by one unit.
    impulse: Lanes  # Accumulated over the sweeps of one substep.


class PointRow(Row):
    """The row that keeps one point of eight patches from closing."""

    separation: Lanes  # As the bodies now stand.
    twist_radius: Lanes  # From the centre of the patch.
    first_separation: Lanes  # At the start of the step.
    total_impulse: Lanes
    bounce_speed: Lanes


class Batch(Record):
    """Eight patches that share no moving body. Spare lanes join the fixed world to itself."""

    slots_a: Array[Int32, Literal[8]]
    slots_b: Array[Int32, Literal[8]]
    pairs: Array[Int32, Literal[8]]
    first_points: Array[Int32, Literal[8]]
    point_count: int  # Of the largest patch.
    bounces: bool
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    against_fixed: Lanes  # 1 where the second body cannot move, otherwise 0.
    friction: Lanes
    normal: Vec3[Lanes]
    tangent: Vec3[Lanes]
    bitangent: Vec3[Lanes]
    along: Row  # Friction along the tangent, at the centre of the patch.
    across: Row  # Along the bitangent.
    twist: Row  # About the normal.
    points: Array[PointRow, Literal[4]]


class Link(Record):
    """What sorting into batches needs to know of a patch."""

    pair: Int32
    slot_a: Int32
    slot_b: Int32
    yielding_b: Int32  # The second slot if its body is dynamic, otherwise the first.
    node: Int32  # Of the regions.
    level: Int32  # Of that node.
    point_count: Int32
    key: Int32
    bounces: bool


class Placing(NamedTuple):
    """A body that is being sorted by position."""

    position: Vec3
    body: int


class Impulses(Record):
    """Those of a batch's rows, as an earlier sweep left them."""

    points: Array[Lanes, Literal[4]]
    along: Lanes
    across: Lanes
    twist: Lanes


class BodyRow(Record):
    """A constraint between a body and another, or the fixed world, that a system adds for a step.

    A damper slows the body along the row. A limit only pushes, until ``error`` is no longer
    negative. A load pushes the first body alone, with ``force``, until it reaches ``speed``.
    Both bodies sleep and wake together. The system sets the fields down to ``restitution``.
    """

    kind: Literal["damper", "limit", "load"]
    body: Int32
    other: Int32
    direction: Vec3
    lever: Vec3  # The arm crossed with the direction.
    other_lever: Vec3
    damping: float  # 1/s
    speed: float  # m/s; for a damper or a limit, that of the fixed world's surface.
    force: float  # N
    error: float  # m
    max_push_speed: float  # m/s
    restitution: float
    slot: Int32
    other_slot: Int32
    push: Motion  # The change of motion per unit of impulse.
    other_push: Motion
    mass: float
    impulse: float
    bounce_speed: float


class JointRow(Record):
    """A joint's rule as the bodies now stand."""

    direction: Vec3  # Zero for an angle.
    lever_a: Vec3
    lever_b: Vec3
    response_a: Vec3
    response_b: Vec3
    error: float
    mobility: float  # Speed per impulse. For a lock, with the joint's earlier locks holding.
    coupling: Array[float, Literal[5]]  # To those earlier locks: a row of L in K = L D L'.


class Ball(NamedTuple, Generic[Real]):
    """A free ball joint, along the world's axes."""

    error: Vec3[Real]  # From the first anchor to the second.
    arm_a: Vec3[Real]
    arm_b: Vec3[Real]
    force: Vec3[Real]  # On the second body.
    impulse: Vec3[Real]  # So far in this step.


class BallJoint(Record):
    """Where a free ball joint goes among the batches."""

    joint: Int32
    slot_a: Int32
    slot_b: Int32
    turn: Int32  # Joints of one turn share no moving body.


class BallBatch(Record):
    """Eight free ball joints that share no moving body."""

    slots_a: Array[Int32, Literal[8]]
    slots_b: Array[Int32, Literal[8]]
    balls: Array[Int32, Literal[8]]
    start: Ball[Lanes]  # As the step began.
    a: Mobility[Lanes]
    b: Mobility[Lanes]
    tangent: Vec3[Lanes]  # How far the first body has turned since.
    error: Vec3[Lanes]
    arm_a: Vec3[Lanes]
    arm_b: Vec3[Lanes]
    force: Vec3[Lanes]
    impulse: Vec3[Lanes]
    masses: Vec3[Lanes]  # 1 / D, and the parts yz, zx and xy of L, in K = L D L'.
    couplings: Vec3[Lanes]


class SolverMemory(Record):
    """Tables that are indexed by a body's slot, then those of the contacts and the joints."""

    motions: Table[Packed[Motion]]
    travels: Table[Packed[Motion]]  # How far each body has moved and turned in this step.
    falls: Table[Packed[Motion]]  # What gravity and applied forces add in a substep.
    gains: Table[Packed[Motion]]  # That, and the warm start of the contacts between regions.
    mobilities: Table[Packed[Mobility]]
    placings: Table[Placing]
    body_turns: Table[Int32]  # The first turn that a further ball joint could take.

    regions: int
    links: Table[Link]  # One for each of ``World.touching``.
    colours_taken: Table[int]  # By level of the regions and by slot: a bit for each colour.
    places: Table[Int32]  # By key.
    lanes: Table[Int32]  # The link in each lane of the batches, or -1.
    first_batches: Table[Int32]  # By node of the regions.
    batches: Table[Batch]
    earlier_impulses: Table[Impulses]  # One for each batch, if the sweeps have momentum.

    ball_joints: Table[BallJoint]
    balls: Table[Packed[Ball]]  # Row 0 is for spare lanes; then one for each of those.
    turn_places: Table[Int32]
    ball_batches: Table[BallBatch]
    single_joints: Table[Int32]  # The other awake joints.
    joint_rows: Table[JointRow]  # One for each of ``World.rules``.
