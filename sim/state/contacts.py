"""Pairs of nearby shapes, and the contact manifolds that last while they touch.

A pair's normal points from its first body to its second. The first is dynamic, unless neither is,
which only a trigger allows. A plane is always second, and otherwise a mesh is.
"""

from typing import Generic, Literal, NamedTuple

from sim.jit import Array, Int32, Real, Record
from sim.maths.rotation import Quat, Transform
from sim.maths.vector import Vec3

MAX_POINTS = 4
MESH_PATCHES = 4
PAIRS_PER_WORD = 32  # In a set of pairs that has a bit for each row.


class Pair(Record):
    """Two shapes whose padded bounds overlap. It is a link in each shape's list of pairs.

    It is ``loose`` if both are solid and on dynamic bodies. In a list, those come after all others.
    """

    shapes: Array[Int32, Literal[2]]
    bodies: Array[Int32, Literal[2]]
    next: Array[Int32, Literal[2]]  # For a spare pair, next[0] is the next spare one.
    previous: Array[Int32, Literal[2]]
    point_count: Int32
    next_patch: Int32  # A pair with a mesh has further rows, in no list, for its other patches.
    touched: bool  # As events last told. For a trigger, whether the two overlap.
    loose: bool
    clear_until: float  # See ``collision/gauges.py``.


class Outcome(Record):
    """What the tests found for one word of loose pairs."""

    plain: int  # Those that touch, with no more to do than to solve them.
    notable: int  # Those that may wake a body or raise an event.
    home: int  # Where among the slots their bodies are, which matters only to speed.
    padding: Array[int, Literal[5]]  # Threads share no cache line.


class Anchor(Record):
    """A contact point, fixed in both bodies at the moment when it was found."""

    in_a: Vec3
    in_b: Vec3
    separation: float


class Manifold(Record):
    """The last result of a pair's shape test, which serves again until the bodies have moved."""

    reusable: bool
    relative_pose: Transform  # Of the second body within the first.
    rotation: Quat  # Of the first body, in the world.
    anchors: Array[Anchor, Literal[4]]


class Patch(NamedTuple, Generic[Real]):
    """What a pair's contact points share, as the solver reads it."""

    normal: Vec3[Real]
    offset: Vec3[Real]  # From the second centre of mass to the first.
    point_count: Real
    restitution: Real
    static_friction: Real
    dynamic_friction: Real


class Grip(NamedTuple, Generic[Real]):
    """The friction of a patch on its second body, kept to start the next step from."""

    force: Vec3[Real]
    torque: Real  # About the normal.


class Point(NamedTuple, Generic[Real]):
    """One contact point, as the solver reads and writes it."""

    arm: Vec3[Real]  # From the first centre of mass.
    separation: Real  # Negative where the shapes overlap.
    force: Real  # At the end of the step, kept to start the next one from.
    mean_force: Real  # Over the whole of ``World.dt``, impacts included.


class Push(Record):
    """What one contact point has done over the substeps of a step. It outlasts its pair."""

    place: Int32  # In ``World.points``.
    bodies: Array[Int32, Literal[2]]
    ids: Array[int, Literal[2]]
    arm: Vec3  # These four are as the point last pushed.
    position: Vec3
    normal: Vec3
    separation: float
    mean_force: float


class Touch(NamedTuple):
    """A point that a shape test found, midway between the two surfaces."""

    position: Vec3
    separation: float


class Touches(Record):
    """The result of one shape test, in the world frame."""

    normal: Vec3
    gap: float  # No more than the distance at the start of the step.
    count: int
    material: int  # A face's row of the library's materials, or 0 for the shape's own.
    points: Array[Touch, Literal[32]]
