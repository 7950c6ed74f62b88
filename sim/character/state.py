"""The records of characters and obstacles, and their root, ``Crowd``."""

from typing import Annotated, NamedTuple

from sim.character.params import Physique
from sim.jit import Int32, Record, Scratch, Table
from sim.maths.rotation import Quat, Transform
from sim.maths.vector import Vec3
from sim.parameters.declare import about
from sim.state.bodies import Solid, Tree
from sim.state.world import World


class Build(Record):
    """A physique, and what follows from it."""

    physique: Physique
    solid: Solid
    rotation: Quat
    up: Vec3
    least_lean: float  # The cosine of the slope limit.
    steepest: float  # Its tangent.
    is_bot: bool  # It passes through rubble.
    slips: bool  # It and other bots pass through each other, to clear a jam.
    only_static: bool  # It meets nothing else, as when a path graph is built.


class CharacterState(Record):
    """One character."""

    id: Annotated[int, about("", "Its id.")]
    present: Annotated[bool, about("", "Whether it is in the scene.")]
    position: Annotated[Vec3, about("m", "Its feet, which are a skin below its shape.")]
    velocity: Annotated[Vec3, about("m/s", "Over the last step, with that of what carried it.")]
    facing: Annotated[Vec3, about("", "The way that it last walked.")]
    wanted: Annotated[Vec3, about("m/s", "The velocity that it is asked for.")]
    grounded: Annotated[bool, about("", "Whether it stands on something.")]
    ground: Annotated[int, about("", "The id of what it stands on, or 0.")]
    ground_point: Annotated[Vec3, about("m", "Where it stands, or last stood.")]
    ground_normal: Annotated[Vec3, about("", "The way that is pushed there.")]
    hit_below: Annotated[bool, about("", "Whether its last move was stopped from below.")]
    hit_sides: Annotated[bool, about("", "Whether it was stopped or turned from a side.")]
    hit_above: Annotated[bool, about("", "Whether it was stopped from above.")]
    overlap: Annotated[float, about("m", "How deep it is in something that it cannot leave.")]
    half_extents: Annotated[Vec3, about("m", "Half its width, its height and its width.")]
    boxed: Annotated[bool, about("", "Whether it is a box rather than a capsule.")]
    rotation: Annotated[Quat, about("", "That of its shape, which takes y to its up.")]
    lift: Annotated[float, about("m", "The height of its centre above its feet.")]
    ground_body: Int32
    stride: Vec3  # Its own velocity: over its ground.
    carry: Vec3  # That of its ground. In the air, the level part of it lasts.
    wants_jump: bool
    carried: Int32  # The body of the kinematic actor that follows it, or 0.
    leaf: Int32
    build: Build


class ObstacleState(Record):
    """One obstacle."""

    id: Annotated[int, about("", "Its id.")]
    position: Annotated[Vec3, about("m", "Its centre.")]
    rotation: Annotated[Quat, about("", "Its rotation.")]
    solid: Solid
    leaf: Int32


class TouchRow(Record):
    """Something that stopped or turned a character in the last step, or in a move since."""

    character: Annotated[int, about("", "The character's id.")]
    other: Annotated[int, about("", "That of an actor, an obstacle or another character.")]
    position: Annotated[Vec3, about("m", "The nearest point of the other.")]
    normal: Annotated[Vec3, about("", "From there to the character.")]
    body: Int32


class Load(Record):
    """What a character gave a dynamic actor at the end of the last step."""

    character: Annotated[int, about("", "The character's id.")]
    actor: Annotated[int, about("", "The actor's id.")]
    position: Annotated[Vec3, about("m", "Where it acts.")]
    force: Annotated[Vec3, about("N", "The impulse, over the length of the step.")]


class Piece(Record):
    """A convex solid, or a triangle, that is near a character."""

    solid: Solid
    pose: Transform
    triangle: int
    body: int  # 0 for an obstacle or a character.
    owner: int  # An id.


class Crowd(Record):
    """All the characters and obstacles of a scene. A leaf's item is its row plus 1."""

    characters: Table[CharacterState]
    character_tree: Tree
    obstacles: Table[ObstacleState]
    obstacle_tree: Tree
    carried: Table[bool]  # By body: whether it follows a character.
    rubble: Table[bool]  # By body: whether a bot has broken it.
    touches: Table[TouchRow]
    loads: Table[Load]
    point: Solid  # One of no size, for rays.
    pieces: Scratch[Table[Piece]]
    done: Scratch[int]  # The characters that have taken the step in hand.
    touches_done: Scratch[int]  # And their touches.


class Mover(NamedTuple):
    """What moves, and among what."""

    world: World
    crowd: Crowd
    build: Build
    id: int


class Touch(NamedTuple):
    """Where a moving character is stopped."""

    distance: float  # MISS if it is not.
    normal: Vec3  # Towards the character.
    point: Vec3
    body: int
    owner: int
    gentle: bool  # Whether it is within the slope limit.


class Stance(NamedTuple):
    """How a character stands in the course of a move."""

    position: Vec3
    grounded: bool
    ground: Touch
    flags: int


BELOW, SIDES, ABOVE = 1, 2, 4
