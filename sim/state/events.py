"""What happened during a step."""

from typing import Annotated, Literal, TypeAlias

from sim.jit import Int32, Record
from sim.maths.vector import Vec3
from sim.parameters.declare import about

EventKind: TypeAlias = Literal[
    "contact_begin",
    "contact_end",
    "trigger_enter",
    "trigger_exit",
    "sleep",
    "wake",
    "joint_break",
    "pair_overflow",
    "contact_overflow",
]


class EventRow(Record):
    """One event, until it is delivered."""

    kind: Annotated[EventKind, about("", "What happened, as its place in the list of kinds.")]
    step: Annotated[int, about("", "The step in which it happened, counted from 1.")]
    first: Annotated[int, about("", "The id of the actor concerned, or 0.")]
    second: Annotated[int, about("", "The id of the other actor, or 0.")]
    first_shape: Annotated[Int32, about("", "The shape's place among the first's, or -1.")]
    second_shape: Annotated[Int32, about("", "Likewise among the second's.")]
    joint: Annotated[int, about("", "The id of the joint that broke, or 0.")]
    position: Annotated[Vec3, about("m", "Where a contact began, or a joint broke.")]
    impulse: Annotated[Vec3, about("N s", "What it gave the first actor in that substep.")]
