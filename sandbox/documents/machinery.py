"""The parts of a scene file that join and move its actors.

An actor or a vehicle is named as ``name`` or, for one copy of several, as ``name.3``, counting
from 0. A vehicle's trailer is ``name.trailer``.
"""

from itertools import pairwise
from typing import Annotated, Literal

from sandbox.documents.patterns import Pattern
from sandbox.documents.toml_files import Colour, Name
from sim import Ragdoll
from sim.parameters.declare import ORIGIN, Params, Vector, about, quantity
from sim.scene.joint_specs import HUGE, JointKind, JointOptions, Limit, Spherical


class Link(JointOptions, frozen=True, kw_only=True):
    """A joint between two named actors or vehicles."""

    first: Annotated[Name, about("", "An actor or a vehicle; if left out, the world.")] = ""
    second: Annotated[Name, about("", "Another.")]


class Chain(JointOptions, frozen=True):
    """Joins each copy of an actor to the one before. The anchors are given from the later copy."""

    pinned: Annotated[bool, about("", "Whether the first copy is joined to the world.")] = False


class Coupling(Params, frozen=True):
    """The joint to a trailer: by default a ball that swings 80° and rolls 25°."""

    kind: Annotated[JointKind, about("", "What it allows.")] = Spherical(
        cone=Limit(0.0, 1.4), twist=Limit(-0.44, 0.44)
    )
    axis: Annotated[
        Literal["forward", "up", "left"], about("", "The x of its frames, on the towing chassis.")
    ] = "forward"
    collide: Annotated[bool, about("", "Whether the two vehicles collide.")] = True
    break_force: Annotated[float, quantity("N", "It breaks above this.", 0, HUGE)] = HUGE
    break_torque: Annotated[float, quantity("N m", "Likewise.", 0, HUGE)] = HUGE

    def __post_init__(self) -> None:
        self.options()  # It refuses a limit that cannot be met.

    def options(self) -> JointOptions:
        """Return it as a joint that is yet to be placed."""
        return JointOptions(
            self.kind,
            ORIGIN,
            collide=self.collide,
            break_force=self.break_force,
            break_torque=self.break_torque,
        )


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
