"""Joints. Whatever its type, a joint is a list of rules for the measures between two frames."""

from typing import Literal, TypeAlias

from sim.jit import Array, Int32, Record
from sim.maths.rotation import Transform
from sim.maths.vector import Vec3

# The second frame's place along the first's axes; its turn about x, and the swing of its x axis
# about y, about z, and in any direction; that axis's circling around the first's, which has only a
# speed; and the distance between the two origins.
Measure: TypeAlias = Literal[
    "x", "y", "z", "twist", "swing_y", "swing_z", "cone", "circling", "distance"
]


class Rule(Record):
    """Holds a measure at ``level``, keeps it to one side of that, or drives it there."""

    measure: Measure
    role: Literal["lock", "least", "most", "drive"]
    level: float
    middle: float  # Of a twist's range, around which its angle is counted.
    speed: float
    stiffness: float  # A limit with neither stiffness nor damping is hard.
    damping: float
    max_force: float
    force: float  # Or torque. It is kept to start the next substep from.
    impulse: float  # So far in this step.


class JointState(Record):
    """Two bodies, either of which may be row 0, the world. It is a link in each one's list."""

    id: int  # 0 marks a spare row.
    bodies: Array[Int32, Literal[2]]
    next: Array[Int32, Literal[2]]
    first_rule: Int32
    rule_count: Int32
    lock_count: Int32  # The locks come first.
    broken: bool
    collide: bool
    projects: bool
    free_axes: Vec3  # 1 along each axis that is not locked, otherwise 0.
    frame_a: Transform  # Within the first body's mass frame.
    frame_b: Transform
    force: Vec3  # On the second body: the mean over the last step.
    torque: Vec3
    break_force: float
    break_torque: float
    projection_distance: float  # Errors beyond these two are removed by moving a body.
    projection_angle: float
