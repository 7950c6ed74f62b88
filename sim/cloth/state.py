"""The records of all the cloths in a scene. Each has a run of rows in every table."""

from typing import Annotated, Generic, Literal, NamedTuple, TypeAlias

from sim.cloth.parameters import ClothParams
from sim.jit import Array, Int32, Lanes, Packed, Real, Record, Scratch, Table
from sim.maths.rotation import Mat3, Symmetric, Transform
from sim.maths.vector import Vec3
from sim.parameters.declare import about
from sim.state.bodies import Bounds

Rows: TypeAlias = Array[Int32, Literal[8]]  # One for each lane.
IDLE = 0  # Each cloth's first row of points is none of its own. Empty lanes use it.
NONE = -1


class Point(NamedTuple, Generic[Real]):
    """In single precision, from its cloth's origin. Constraints change only the velocity."""

    position: Vec3[Real]
    inverse_mass: Real  # 0 if it is spare, lost, or pinned to what cannot yield.
    velocity: Vec3[Real]
    area: Real


class Breeze(NamedTuple, Generic[Real]):
    """What the air does at a point, until it is next looked at."""

    normal: Vec3[Real]  # Times the point's area.
    wind: Vec3[Real]


class Knot(Record):
    """The rest of what is known of a point."""

    rest: Vec3  # In the cloth's own frame.
    first_corner: Int32  # Of those that it is.
    pinned: bool
    lost: bool


class Corner(Record):
    """A corner of a triangle, and the edge from it to the next."""

    point: Int32  # Or ``IDLE`` once the triangle is lost.
    next: Int32  # Another corner that is the same point.
    hinge: Int32  # Its lane among all of the cloth's.
    lane: Int32  # That of its triangle.
    leaves: bool  # Whether it went with the new point, as its own last split.


class Weave(Record):
    """Eight triangles. A thread is a weighted sum of the two edges from the first corner."""

    first: Rows
    second: Rows
    third: Rows
    triangles: Rows
    warp: Array[Lanes, Literal[2]]
    weft: Array[Lanes, Literal[2]]
    area: Lanes
    # Its shape at rest, which only metal changes.
    warp_length: Lanes
    weft_length: Lanes
    skew: Lanes
    frailty: Lanes  # 1, or 0 once it is a scrap that cannot tear further.


class Gains(Record):
    """What a batch of the weave makes of its masses, its stiffness and the substep."""

    ahead: Lanes  # s
    warp: Lanes  # The impulse for each unit of error.
    weft: Lanes
    skew: Lanes
    coupling: Lanes  # How far an impulse along one thread moves the other.
    strain: Lanes  # Of the tauter thread as it was last solved, which is only roughly so.


class Hinges(Record):
    """Eight pairs of triangles that share an edge."""

    start: Rows
    end: Rows
    left: Rows
    right: Rows
    edges: Array[Int32, Literal[16]]  # The two of each lane.
    weight: Lanes
    width: Lanes
    span: Lanes
    cosine: Lanes  # Of its angle at rest.
    sine: Lanes


class Springs(Record):
    """All that distance bending needs of a batch of hinges, in few cache lines."""

    left: Rows
    right: Rows
    span: Lanes
    gain: Lanes


class Tack(Record):
    """A pinned point."""

    anchor: Vec3  # In the actor's frame.
    actor: int
    point: Int32
    body: Int32  # 0 for the world, or ``NONE`` once the actor is removed.


class Run(NamedTuple):
    """Some rows of a table."""

    first: int
    size: int


class Sheet(Record):
    """A cloth. Its elements number their points and corners from its own first rows."""

    id: Annotated[int, about("", "Its id.")]
    awake: Annotated[bool, about("", "Whether it is being simulated.")]
    point_count: Annotated[int, about("", "How many rows of cloth_points are its own.")]
    substeps: Annotated[int, about("", "How many it took in the last step.")]
    speed: Annotated[float, about("m/s", "That of its fastest point.")]
    strain: Annotated[float, about("", "The stretch of its tautest thread.")]
    volume: Annotated[float, about("m³", "What it encloses, if it is closed and whole.")]
    splits: Annotated[int, about("", "How many points tearing has added.")]
    lost: Annotated[int, about("", "How many points have left the valid bounds.")]
    touches: Annotated[int, about("", "How many of its points pressed on a shape at last.")]
    rate: float  # Hz
    is_copy: bool  # If so, it tears only as it is told.
    spacing: float
    rest_volume: float
    origin: Vec3
    bounds: Bounds
    gravity: Vec3  # As it last was, so that a change wakes it.
    calm_time: float
    carrier: int  # The body that has all its pins, or 0.
    carrier_pose: Transform  # Of that actor, as the last step left it.
    points: Run
    corners: Run
    weave: Run
    hinges: Run
    weave_colours: Run
    hinge_colours: Run
    tacks: Run


class Load(Record):
    """What a cloth did to a body in the last step."""

    cloth: Annotated[int, about("", "The id of the cloth.")]
    actor: Annotated[int, about("", "The id of the actor or the vehicle.")]
    force: Annotated[Vec3, about("N", "Of its contacts and its pins together.")]
    unheld: float  # These two are as in a ``Proxy``.
    borne: float


class Proxy(Record):
    """A body as one cloth moves it through the substeps.

    Its frame is the cloth's as the step begins, and then goes along with the body. So numbers in it
    stay small, however large the body is.
    """

    start: Vec3  # Its centre of mass, in that frame.
    pose: Transform  # Where that centre is now, and how the frame has turned.
    axes: Mat3
    offset: Vec3  # Where the frame's origin is now.
    velocity: Vec3
    spin: Vec3
    own_velocity: Vec3  # As the step began.
    own_spin: Vec3
    inverse_mass: float
    inverse_inertia: Symmetric
    fall: Vec3
    unheld: float  # The share of its weight that no contact, joint or wheel bore in the last step,
    borne: float  # and the share that this cloth did.
    slowing: Vec3  # The part of ``kick`` that is damping, which bears nothing.
    launch: Vec3  # The body's velocity as the solver gets it.
    kick: Vec3  # What the cloth has added to its velocity and its spin,
    twist: Vec3
    shift: Vec3  # and how far those have moved and turned it.
    turn: Vec3
    body: Int32
    moves: bool
    is_stirred: bool  # Whether a cloth that is not at rest touches or holds it.


class Sounding(Record):
    """A point in the world, and the plane that parts it from a shape."""

    point: Vec3
    normal: Vec3
    gap: float
    shape: Int32
    is_rough: bool  # Whether the plane need only be that of the shape's bounds.


class Contacts(Record):
    """Up to eight points near a shape, with the planes that parted them at ``anchor``."""

    points: Rows
    anchor: Vec3[Lanes]  # These two are in the proxy's frame.
    normal: Vec3[Lanes]
    gap: Lanes
    slack: Lanes  # How far from its anchor each may press on its plane.
    friction: float
    shape: Int32
    proxy: Int32
    is_mesh: bool


class Hold(Record):
    """A tack on a body or the world, for this step."""

    arm: Vec3  # From the centre of mass, in the proxy's frame.
    velocity: Vec3  # These two are its point's own, while that is weighed down.
    inverse_mass: float
    point: Int32
    proxy: Int32


class Pair(Record):
    """Two points of a cloth that may meet."""

    first: Int32
    second: Int32


class Crowd(Record):
    """Up to eight points in the same bucket of a spatial hash."""

    position: Vec3[Lanes]
    rest: Vec3[Lanes]
    points: Rows
    size: Int32
    next: Int32  # A full one of that bucket. The first row is empty, and ends every chain.


class Work(Record):
    """A cloth's share of this step's tables."""

    proxies: Run
    contacts: Run
    holds: Run


class Cloths(Record):
    """The system's root."""

    sheets: Table[Sheet]
    params: Table[ClothParams]
    points: Table[Packed[Point]]
    knots: Table[Knot]
    corners: Table[Corner]
    weave: Table[Weave]
    hinges: Table[Hinges]
    weave_colours: Table[Int32]  # How many batches each has.
    hinge_colours: Table[Int32]
    tacks: Table[Tack]
    loads: Table[Load]

    lanes: Scratch[Rows]  # 0 to 7.
    measure_code: Scratch[int]
    work: Scratch[Table[Work]]
    proxies: Scratch[Table[Proxy]]
    proxy_rows: Scratch[Table[Int32]]  # By body: its latest row of those, or else anything.
    contacts: Scratch[Table[Contacts]]
    holds: Scratch[Table[Hold]]
    breezes: Scratch[Table[Packed[Breeze]]]
    gains: Scratch[Table[Gains]]
    springs: Scratch[Table[Springs]]
    normals: Scratch[Table[Vec3]]
    pairs: Scratch[Table[Pair]]
    buckets: Scratch[Table[Int32]]
    crowds: Scratch[Table[Crowd]]
