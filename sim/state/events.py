"""What happened during a step."""

from typing import Annotated, Literal, TypeAlias

from sim.jit import Record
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
    first: Annotated[int, about("", "The id of the actor concerned, or 0.")]
    second: Annotated[int, about("", "The id of the other actor, or 0.")]
    joint: Annotated[int, about("", "The id of the joint that broke, or 0.")]
    position: Annotated[Vec3, about("m", "Where a contact began, or a joint broke.")]
    impulse: Annotated[Vec3, about("N s", "What it gave the first actor in that substep.")]
