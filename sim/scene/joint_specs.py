"""The description of a joint. Each kind is a way of saying what its measures may do.

A joint has a frame on each actor, whose x is its axis. Lengths are in m and angles in rad.
"""

import math
from typing import Annotated, Literal, TypeAlias

from sim.maths.vector import Vec3, cross, length, unit
from sim.parameters.declare import Finite, Params, Vector, about, quantity
from sim.state.joints import Measure

HUGE = 1e15


class Limit(Params, frozen=True):
    """A range, which is always in force. With a stiffness or a damping it is soft."""

    low: Annotated[Finite, about("m or rad", "The least value.")]
    high: Annotated[Finite, about("m or rad", "The greatest.")]
    stiffness: Annotated[float, quantity("N/m or N m/rad", "Beyond the range.", 0, HUGE)] = 0.0
    damping: Annotated[float, quantity("N s/m or N m s/rad", "Beyond the range.", 0, HUGE)] = 0.0

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise ValueError("low cannot be above high")


class Motor(Params, frozen=True):
    """A drive: a spring towards a target, and a damper towards a speed."""

    stiffness: Annotated[float, quantity("N/m or N m/rad", "Of the spring.", 0, HUGE)] = 0.0
    damping: Annotated[float, quantity("N s/m or N m s/rad", "Of the damper.", 0, HUGE)] = 0.0
    target: Annotated[Finite, about("m or rad", "Where the spring is at rest.")] = 0.0
    speed: Annotated[Finite, about("m/s or rad/s", "At which the damper is at rest.")] = 0.0
    max_force: Annotated[
        float, quantity("N or N m", "The most that it gives.", 0, HUGE, endless=True)
    ] = HUGE


class Freedom(Params, frozen=True):
    """What one measure may do. A limit or a drive frees it."""

    motion: Annotated[Literal["locked", "free"], about("", "With no limit and no drive.")] = (
        "locked"
    )
    limit: Limit | None = None
    drive: Motor | None = None

    @property
    def locked(self) -> bool:
        """Whether it is held at zero."""
        return self.motion == "locked" and not (self.limit or self.drive)


LOCKED = Freedom()
Freedoms: TypeAlias = dict[Measure, Freedom]
_POINT: Freedoms = {"x": LOCKED, "y": LOCKED, "z": LOCKED}
_WELD: Freedoms = _POINT | {"twist": LOCKED, "swing_y": LOCKED, "swing_z": LOCKED}


class Fixed(Params, frozen=True, tag="fixed"):
    """Welds two actors together."""

    def freedoms(self) -> Freedoms:
        """Return what each measure may do. One that is left out is free."""
        return _WELD


class Spherical(Params, frozen=True, tag="spherical"):
    """A ball and socket."""

    cone: Annotated[Limit | None, about("rad", "The angle between the two axes.")] = None
    twist: Annotated[Limit | None, about("rad", "The turn about the axis.")] = None
    drive: Annotated[Motor | None, about("", "Acts on both. Its target is the twist's.")] = None

    def freedoms(self) -> Freedoms:
        drive = self.drive
        swing = drive and Motor(drive.stiffness, drive.damping, max_force=drive.max_force)
        circling = drive and Motor(damping=drive.damping, max_force=drive.max_force)
        return _POINT | {
            "twist": Freedom("free", self.twist, self.drive),
            "cone": Freedom("free", self.cone, swing),
            "circling": Freedom("free", drive=circling),
        }


class Revolute(Params, frozen=True, tag="revolute"):
    """A hinge about the axis."""

    limit: Limit | None = None
    drive: Motor | None = None

    def freedoms(self) -> Freedoms:
        return _WELD | {"twist": Freedom("free", self.limit, self.drive)}


class Prismatic(Params, frozen=True, tag="prismatic"):
    """A slide along the axis."""

    limit: Limit | None = None
    drive: Motor | None = None

    def freedoms(self) -> Freedoms:
        return _WELD | {"x": Freedom("free", self.limit, self.drive)}


class Distance(Params, frozen=True, tag="distance"):
    """Keeps the two anchors within a range of distances: a rope, or with one value a rod."""

    limit: Limit

    def freedoms(self) -> Freedoms:
        return {"distance": Freedom("free", self.limit)}


class Spring(Params, frozen=True, tag="spring"):
    """A spring and a damper between the two anchors. Its actors still collide."""

    length: Annotated[float, quantity("m", "At rest.")]
    stiffness: Annotated[float, quantity("N/m", "The spring rate.", 0, HUGE)]
    damping: Annotated[float, quantity("N s/m", "The damper rate.", 0, HUGE)] = 0.0
    max_force: Annotated[float, quantity("N", "The most that it gives.", 0, HUGE, endless=True)] = (
        HUGE
    )

    def freedoms(self) -> Freedoms:
        return {
            "distance": Freedom(
                drive=Motor(self.stiffness, self.damping, self.length, 0.0, self.max_force)
            )
        }


class SixDegree(Params, frozen=True, tag="six_degree"):
    """Each slide and each turn is locked, limited, driven or free."""

    x: Freedom = LOCKED
    y: Freedom = LOCKED
    z: Freedom = LOCKED
    twist: Freedom = LOCKED
    swing_y: Freedom = LOCKED
    swing_z: Freedom = LOCKED

    def freedoms(self) -> Freedoms:
        return {measure: getattr(self, measure) for measure in _WELD}


JointKind: TypeAlias = Fixed | Spherical | Revolute | Prismatic | Distance | Spring | SixDegree


class Projection(Params, frozen=True):
    """After each step, an error of the locks beyond these is removed by moving the second actor."""

    distance: Annotated[float, quantity("m", "The gap that is allowed.")] = 0.01
    angle: Annotated[float, quantity("rad", "The twist that is allowed.")] = 0.05


class JointOptions(Params, frozen=True):
    """All of a joint but its actors. Points and directions are in the world, as it is created."""

    kind: Annotated[JointKind, about("", "What it allows.")]
    anchor: Annotated[Vector, about("m", "Where it is.")]
    second_anchor: Annotated[Vector, about("m", "On the second actor, if elsewhere.")] | None = None
    axis: Annotated[Vector, about("", "The x of its frames.")] = (1.0, 0.0, 0.0)
    normal: (
        Annotated[Vector, about("", "Their y, roughly. It matters to a six-degree joint.")] | None
    ) = None
    collide: Annotated[bool, about("", "Whether its two actors collide.")] = False
    break_force: Annotated[float, quantity("N", "It breaks above this.", 0, HUGE, endless=True)] = (
        HUGE
    )
    break_torque: Annotated[float, quantity("N m", "Likewise.", 0, HUGE, endless=True)] = HUGE
    projection: Projection | None = None

    def __post_init__(self) -> None:
        axis = unit(Vec3(*self.axis))
        if not any(axis) or (self.normal and length(cross(axis, unit(Vec3(*self.normal)))) < 1e-3):
            raise ValueError("axis cannot be zero, nor normal zero or along it")
        for measure, freedom in self.kind.freedoms().items():
            limit, is_angle = freedom.limit, measure.startswith(("twist", "swing", "cone"))
            if limit and is_angle and max(-limit.low, limit.high) > math.pi + 1e-6:
                raise ValueError(
                    f"the limit of {measure} must be within -pi to pi; angles are in radians"
                )
            if is_angle and freedom.drive and abs(freedom.drive.target) > math.pi + 1e-6:
                raise ValueError(
                    f"the drive's target of {measure} must be within -pi to pi; angles are in "
                    "radians, and a speed turns without end"
                )
            if limit and measure in ("cone", "distance") and limit.high < 0.0:
                raise ValueError(f"a {measure} is never negative, so its limit cannot be met")


class JointSpec(JointOptions, frozen=True, kw_only=True):
    """All that is needed to create a joint."""

    first: Annotated[int, about("", "An actor's id, or 0 for the world.")] = 0
    second: Annotated[int, about("", "Another actor's id.")]
