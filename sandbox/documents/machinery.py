"""The parts of a scene file that join and move its actors.

An actor is named as ``name`` or, for one copy of several, as ``name.3``, counting from 0.
"""

from itertools import pairwise
from typing import Annotated

from sandbox.documents.patterns import Pattern
from sandbox.documents.toml_files import Colour, Name
from sim import Ragdoll
from sim.parameters.declare import ORIGIN, Params, Vector, about, quantity
from sim.scene.joint_specs import JointOptions


class Link(JointOptions, frozen=True, kw_only=True):
    """A joint between two named actors."""

    first: Annotated[Name, about("", "An actor; if left out, the world.")] = ""
    second: Annotated[Name, about("", "Another actor.")]


class Chain(JointOptions, frozen=True):
    """Joins each copy of an actor to the one before. The anchors are given from the later copy."""

    pinned: Annotated[bool, about("", "Whether the first copy is joined to the world.")] = False


class Waypoint(Params, frozen=True):
    """Where a kinematic actor is at some time. It eases from each to the next."""

    time: Annotated[float, quantity("s", "When it is there.", 0, 1e6)]
    offset: Annotated[Vector, about("m", "From where it began.")] = ORIGIN
    angles: Annotated[Vector, about("°", "Turned from how it began, as an actor's angles.")] = (
        ORIGIN
    )


class Route(Params, frozen=True):
    """The way that a kinematic actor goes, from where it is at time 0."""

    waypoints: Annotated[tuple[Waypoint, ...], about("", "In order of time.", least=1, most=10_000)]
    loop: Annotated[bool, about("", "Whether it starts again after the last.")] = False
    ease: Annotated[bool, about("", "Whether it slows at each, or keeps an even speed.")] = True

    def __post_init__(self) -> None:
        if not all(a < b for a, b in pairwise([0.0, *(it.time for it in self.waypoints)])):
            raise ValueError("the times of waypoints must rise from above 0")


class Figure(Ragdoll, frozen=True, kw_only=True):
    """A ragdoll. Its parts are actors named as ``name.head``."""

    name: Annotated[Name, about("", "What its parts' names begin with.")] = "ragdoll"
    colour: Annotated[Colour, about("", "As #rrggbb.")] = "#e3b58a"
    repeat: Pattern | None = None
