"""The records of all fluids, and their root, ``Fluids``."""

from typing import Annotated, Generic, Literal, NamedTuple

from sim.fluid.params import FluidParams
from sim.jit import Array, Int32, Lanes, Packed, Real, Record, Scratch, Table
from sim.maths.rotation import Symmetric, Transform
from sim.maths.vector import Vec3
from sim.parameters.declare import about
from sim.state.bodies import Bounds
from sim.state.solver import Motion

MAX_WALLS = 6
GONE = -1  # In place of the row of a body that has been removed.


class Particle(Record):
    """One particle. Those of a fluid are neighbouring rows, the oldest first."""

    position: Annotated[Vec3, about("m", "Its centre.")]
    velocity: Annotated[Vec3, about("m/s", "Its velocity.")]
    density: Annotated[float, about("kg/m³", "Around it. It is low at a surface, and 0 in spray.")]
    age: Annotated[float, about("s", "The time since it was made.")]
    lifetime: float
    wall_density: float  # The share of that at rest which shapes last gave it.


class Tally(Record):
    """How one fluid is doing."""

    id: Annotated[int, about("", "Its id.")]
    time: Annotated[float, about("s", "Since it was made, or restarted.")]
    particles: Annotated[int, about("", "How many it has.")]
    emitted: Annotated[int, about("", "How many its emitters have made.")]
    refused: Annotated[int, about("", "How many the cap has left unmade.")]
    evicted: Annotated[int, about("", "How many have gone early, to make room.")]
    drained: Annotated[int, about("", "How many its drains have taken.")]
    expired: Annotated[int, about("", "How many have reached their lifetime.")]
    packets: Annotated[int, about("", "How many packets hold its particles.")]
    compression: Annotated[float, about("", "The greatest density over that at rest, less 1.")]
    top_speed: Annotated[float, about("m/s", "That of its fastest particle.")]
    substeps: Annotated[int, about("", "How many it took in the last step.")]


class Smoothing(Record):
    """What follows from the spacing and the kernel radius. Densities are shares of that at rest."""

    radius: float
    weight: float  # The density that a particle gives its own centre.
    coupling: (
        float  # 1/m²; the rate at which a particle takes its neighbours' speed, per viscosity.
    )
    wall_density: float  # What a wall gives a particle that rests on it.
    wall_reach: float  # Beyond this it gives none.


class Nozzle(Record):
    """What lasts of an emitter."""

    body: Int32
    owed: float  # The part of a particle that is due.
    made: int
    due: int  # These two are of the step in hand.
    rate: float


class Model(Record):
    """One fluid's parameters, and what is derived from them."""

    params: FluidParams
    smoothing: Smoothing
    packet_edge: float
    family: int  # The first fluid with which it shares packets.
    first: int  # Its first particle.
    nozzles: Array[Nozzle, Literal[16]]  # MAX_PARTS
    drain_bodies: Array[Int32, Literal[16]]


class Packet(Record):
    """A cube of space that holds particles, and the shapes that they could reach in a step."""

    low: Annotated[Vec3, about("m", "Its lowest corner.")]
    edge: Annotated[float, about("m", "Its edge.")]
    particles: Annotated[int, about("", "How many it holds.")]
    room: Annotated[float, about("", "How many it would hold if it were full of liquid at rest.")]
    obstacles: Annotated[int, about("", "How many shapes and triangles it has gathered.")]
    fluids: Annotated[int, about("", "A bit for each fluid in it, in the order of adding.")]
    family: int
    cell: tuple[int, int, int]
    bounds: Bounds  # Of its particles.
    first_obstacle: int


class Obstacle(Record):
    """A shape, or one triangle of it, as the step begins."""

    bounds: Bounds
    shape: Int32
    body: Int32
    triangle: Int32  # A row of the library, or -1.
    fluids: int  # A bit for each that meets it.


class Coupling(Record):
    """What lasts between a fluid and a dynamic body. See ``partners.py``."""

    fluid: Annotated[int, about("", "The fluid's id.")]
    actor: Annotated[int, about("", "The id of the actor that it touches.")]
    force: Annotated[
        Vec3, about("N", "What it gave that in the last step; nothing if that sleeps.")
    ]
    torque: Annotated[Vec3, about("N m", "Likewise, about the centre of mass.")]
    body: Int32
    steady: Motion  # The recent force and torque.
    pose: Transform  # Where the fluid takes the body to be.


class Partner(Record):
    """A fluid's working copy of a body that can move. Row 0 stands for all that cannot."""

    coupling: Coupling
    reach: float  # Of its shapes, from its centre of mass.
    inverse_mass: float
    inverse_inertia: Symmetric
    motion: Motion
    travel: Motion  # Since the leg began.
    to_start: Transform  # Takes a point near it back to where its shapes are.
    linear_load: float
    angular_load: float
    withheld: float  # The greatest share of a surprise that it has been spared.
    touched: bool
    impulse: Motion  # Of this substep.
    surprise: Motion  # The impulse that it has taken in this step, beyond the steady load.


class Sway(NamedTuple, Generic[Real]):
    """A partner, as walls read it."""

    motion: Motion[Real]
    travel: Motion[Real]


class Spot(NamedTuple, Generic[Real]):
    """A particle, as its neighbours read it for density and viscosity."""

    position: Vec3[Real]
    velocity: Vec3[Real]


class Press(NamedTuple, Generic[Real]):
    """Likewise for pressure."""

    position: Vec3[Real]
    excess: Real  # Of density.


class Wall(Record):
    """For each of eight particles, a plane that stands in for a shape during a leg."""

    normal: Vec3[Lanes]  # Zero in a spare lane.
    level: Lanes  # As the leg began, it was where dot(normal, point) is this.
    arm: Vec3[Lanes]  # From the partner's centre of mass.
    fixed: Lanes  # 1 if it cannot move, otherwise 0.
    partners: Array[Int32, Literal[8]]
    distance: Lanes  # The rest are of the substep in hand.
    density: Lanes  # What it would give alone, and the share of that which it does.
    share: Lanes
    velocity: Vec3[Lanes]
    steepness: Lanes  # 1/m; how fast its density rises on approach.
    kick: Vec3[Lanes]  # The velocity that it has given in that substep.


class Batch(Record):
    """Up to eight particles that lie close together, measured from ``Leg.origin``."""

    position: Vec3[Lanes]
    velocity: Vec3[Lanes]
    density: Lanes
    wall_density: Lanes  # As the last leg left it; negative for a new particle.
    easing: Lanes  # What is added to this leg's, so that it does not jump.
    first: Int32  # In ``Work.order``.
    count: Int32
    neighbour_count: Int32
    wall_count: Int32
    has_partners: bool
    walls: Array[Wall, Literal[6]]  # MAX_WALLS


class Leg(Record):
    """Some substeps of one fluid, for which neighbours and walls are found once."""

    fluid: int
    origin: Vec3  # Single precision serves near this.
    substep: float
    duration: float
    stiffness: float  # The square of the speed of sound.
    gravity: Vec3
    begins: bool  # Whether this is its first substep.
    top_speed: float
    sight: float  # How far off a wall can matter.
    row_keys: int  # The keys of a row of cells along x, and of a layer of rows.
    layer_keys: int
    first_partner: int


class Sorted(NamedTuple):
    """A particle, and the key of its cell."""

    key: int
    particle: int


class Work(Record):
    """Working memory."""

    leg: Leg
    lanes: Array[Int32, Literal[8]]  # 0 to 7.
    particles: Table[Particle]  # The next state, so that a stage can begin again.
    packet_of: Table[Int32]  # By particle.
    buckets: Table[Int32]  # A hash table of packets, or -1.
    obstacles: Table[Obstacle]
    partners: Table[Partner]
    partner_of: Table[Int32]  # By body.
    sways: Table[Packed[Sway]]  # By partner.
    order: Table[Sorted]
    spare_order: Table[Sorted]
    slots: Table[Int32]  # By place in that order: eight times its batch, plus its lane.
    batches: Table[Batch]
    partnered: Table[Int32]  # The batches that have partners.
    spots: Table[Packed[Spot]]  # By slot.
    presses: Table[Packed[Press]]
    neighbours: Table[Int32]  # Slots, in a run for each batch.


class Fluids(Record):
    """Everything that the fluids of a scene know."""

    models: Table[Model]
    tallies: Table[Tally]  # One for each model.
    particles: Table[Particle]
    packets: Table[Packet]
    couplings: Table[Coupling]
    work: Scratch[Work]
