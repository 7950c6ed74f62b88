"""The records of the driver model."""

from typing import Annotated

from sim.jit import Int32, Record, Scratch, Table
from sim.maths.vector import Vec3
from sim.parameters.declare import about


class Piece(Record):
    """A cubic from one point of a line to the next."""

    start: Vec3
    chord: Vec3
    start_direction: Vec3
    end_direction: Vec3
    distance: float  # Along the line, to its start.
    length: float
    start_square: float  # Of the speed, which so changes at a steady acceleration.
    end_square: float


class Leg(Record):
    """A stretch of a line that goes one way, with no stop."""

    distance: float
    length: float  # On a closed line, the last leg runs on past the first point.
    way: float  # -1 in reverse.
    wait: float  # Before it sets off.
    after_gap: bool


class Route(Record):
    """Where one line lies in the tables."""

    first_piece: int
    pieces: int
    first_leg: int
    legs: int
    length: float
    closed: bool
    endless: bool  # Closed, with nowhere to stop.


class End(Record):
    """The wheels ahead of the centre of mass, or those behind it, as the driver feels them."""

    reach: float  # From the centre of mass.
    lock: float  # Their angle at full steering.
    grip: float
    stiffness: float


class Follower(Record):
    """The driver of one vehicle."""

    vehicle: int
    row: Int32  # Of the fleet.
    route: Int32
    digest: int  # Of the line, for the state's hash.
    placed: bool  # Whether it has found itself on the line.
    last_position: Vec3
    piece: int  # Where searches start.
    leg: int
    at: float  # Along the line, with whole laps. The next two are measured likewise.
    leg_start: float
    leg_end: float
    wait: float
    lap_start: float

    distance: Annotated[float, about("m", "Along the line, from its first point.")]
    length: Annotated[float, about("m", "That of the whole line.")]
    error: Annotated[float, about("m", "How far it is to the left of the line.")]
    line_speed: Annotated[float, about("m/s", "The line's speed there; negative in reverse.")]
    speed_error: Annotated[float, about("m/s", "How much faster it goes than that.")]
    finished: Annotated[bool, about("", "Whether it has reached the end of an open line.")]
    laps: Annotated[int, about("", "Whole laps of a closed line, from its first point.")]
    lap_time: Annotated[float, about("s", "Of the present lap, or of an open line so far.")]
    last_lap: Annotated[float, about("s", "The time of the last whole lap, or 0.")]
    best_lap: Annotated[float, about("s", "The least of those, or 0.")]

    front: End
    rear: End
    towed_mass: float
    tipping: float  # The lateral acceleration that would tip it, or a trailer.
    drift: float  # Sideslip that its model of the vehicle does not explain.
    turn_trim: float
    pedal_trim: float
    throttle_ease: float  # From 0 to 1, as wheels spin.
    brake_ease: float  # Likewise, as they lock.
    stuck: float  # s for which it has tried to move, in vain.
    backing: float  # s left of backing away.


class Followers(Record):
    """All the drivers of a scene. Lines are constant, so a snapshot only refers to them."""

    rows: Table[Follower]
    routes: Scratch[Table[Route]]
    legs: Scratch[Table[Leg]]
    pieces: Scratch[Table[Piece]]
    fleet: Scratch[int]  # The address of the vehicles' root,
    code: Scratch[int]  # and that of the kernel which takes both roots.
