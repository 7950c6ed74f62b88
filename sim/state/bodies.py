"""Bodies, their shapes, and the nodes of the trees that find the shapes.

Rows refer to each other by index. Row 0 of each table is never used, so 0 means "none".
"""

from typing import Literal, NamedTuple

from sim.jit import Float32, Int32, Record, Table
from sim.maths.rotation import Transform
from sim.maths.vector import Vec3
from sim.state.settings import BodyOptions, Material


class Bounds(NamedTuple):
    """A box along the world's axes."""

    low: Vec3
    high: Vec3


class Solid(Record):
    """The geometry of a shape, in its own frame.

    A plane is solid below y = 0. A rounded solid is all within ``radius`` of a segment along y,
    so it is a capsule or, if the segment has no length, a sphere. A cylinder lies along y, and a
    prism is a cylinder with facets. The other kinds keep their data in the ``Library``.
    """

    kind: Literal["plane", "box", "rounded", "cylinder", "prism", "hull", "custom", "mesh"]
    first: Int32  # A hull's first vertex, a mesh's first node, or a custom shape's row.
    count: Int32
    first_face: Int32  # Of a hull; or a mesh's first triangle.
    face_count: Int32
    digest: int  # Of its data in the library, or 0. The state's hash reads this, not the rows.
    centre: Vec3  # Of its bounds. It lies inside a convex solid.
    half_extents: Vec3  # Of its bounds, without the radius.
    radius: float


class Body(Record):
    """An actor. Its own frame is the mass frame."""

    pose: Transform
    velocity: Vec3  # Of the centre of mass.
    spin: Vec3  # Angular velocity, in the world frame.
    motion: Literal["static", "kinematic", "dynamic"]
    slot: Int32  # Its place in ``World.awake`` and in the solver; 0 if static or asleep.
    first_shape: Int32
    first_joint: Int32
    was_awake: bool  # As events last told.
    has_target: bool
    target_is_late: bool  # Its step is over, but fixed substeps have not yet caught up with that.
    wake_counter: Float32  # s until it may sleep; single precision ticks as PhysX's does.
    inverse_mass: float
    inverse_inertia: Vec3  # Along the axes of the mass frame.
    gravity_scale: float
    force: Vec3  # These two act for the next step.
    torque: Vec3
    recent_velocity: Vec3  # Summed over the steps since it last proved to be moving.
    recent_spin: Vec3  # Likewise, in the mass frame.
    options: BodyOptions
    target: Transform  # Where a kinematic body ends the next step.
    actor_frame: Transform  # Within the mass frame.
    id: int  # Stable, and never used again; 0 marks a spare row.


class Tread(Record):
    """Makes a cylinder a wheel, which leaves to its suspension what that can carry."""

    cosine: float  # Of the steepest road, from the direction of droop. 0 in any other shape.
    down: Vec3  # The direction of droop, in the world.
    road_mask: int
    on_dynamic: bool  # Whether dynamic bodies are road.


class Collider(Record):
    """A shape on a body."""

    body: Int32
    next_shape: Int32  # Of the same body.
    first_pair: Int32
    leaf: Int32  # Its node in a tree. A plane has none.
    other_pairs: Int32  # How many of its pairs are not loose.
    trigger: bool
    report_contacts: bool
    # What every step reads comes first, in as few cache lines as can be.
    mileage: float  # See ``collision/gauges.py`` for these three.
    next_mileage: float
    path: Bounds
    contact_offset: float
    rest_offset: float
    swing_radius: float  # How far its surface can move as the body turns through a radian.
    pose: Transform  # In the world.
    solid: Solid
    tread: Tread
    bounds: Bounds
    local_pose: Transform  # Within the mass frame.
    group: int
    mask: int
    index: Int32  # Its place among its actor's shapes.
    material: Material


class Node(Record):
    """A branch of a tree of bounds, or a leaf that holds one item."""

    bounds: Bounds
    parent: Int32  # For a spare node, the next spare one.
    left: Int32
    right: Int32
    item: Int32  # 0 in a branch.


class Tree(Record):
    """A bounding volume hierarchy that changes one leaf at a time."""

    nodes: Table[Node]
    root: Int32
    first_spare: Int32
