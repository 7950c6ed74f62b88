"""A question to the scene, and its answers."""

from typing import Annotated, Literal

from sim.jit import Array, Int32, Record
from sim.maths.rotation import Transform
from sim.maths.vector import Vec3
from sim.parameters.declare import about
from sim.state.bodies import Solid

MAX_IGNORED = 64


class Candidate(Record):
    """A shape that a query meets. A filter's kernel sets ``keep`` to False to pass it by.

    A pre-filter is asked before the exact test, and so knows only the fields down to ``group``.
    """

    keep: bool
    query: Annotated[Int32, about("", "The query's place in its batch.")]
    actor: Annotated[int, about("", "The id of the actor that was hit; 0 for a miss.")]
    shape: Annotated[Int32, about("", "The shape's place among its actor's.")]
    group: int
    face: Annotated[Int32, about("", "The triangle of a mesh, otherwise -1.")]
    distance: Annotated[float, about("m", "How far the query went; 0 if it began overlapping.")]
    position: Annotated[Vec3, about("m", "Where they touch.")]
    normal: Annotated[Vec3, about("", "The shape's normal there.")]
    collider: Int32
    material: Int32  # As ``material_of`` takes it.


class QueryState(Record):
    """A solid that moves from a pose. A ray is a point, and an overlap has no reach."""

    solid: Solid
    pose: Transform
    direction: Vec3
    reach: float
    hits: Literal["closest", "any", "all"]
    mask: int
    with_fixed: bool
    with_dynamic: bool
    with_triggers: bool
    with_overlaps: bool  # Whether shapes that it begins in count.
    ignored_actor: int
    also_ignored: Array[int, Literal[64]]  # MAX_IGNORED
    also_ignored_count: int
    pre_filter: int  # The address of a kernel, or 0.
    post_filter: int
    candidate: Candidate
    nearest: Candidate  # Its actor is 0 until something is hit.
