"""A file's axes and unit of length, and the way from them to ours: metres, y up and z forward."""

import re
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
import numpy.typing as npt
from msgspec.structs import replace

from sandbox.documents.vehicle_file import VehicleDocument
from sim import ParameterError, Vec3
from sim.maths.vector import cross, dot
from sim.parameters.declare import Params, Vector, about, quantity
from sim.parameters.validation import validated

Numbers: TypeAlias = npt.NDArray[np.float64]
Axis: TypeAlias = Literal["+x", "-x", "+y", "-y", "+z", "-z"]
_FORM = r"([+-]?[xyz])[ ,]+([+-]?[xyz])(?:[ ,]+(left|right)(?:[- _]?handed)?)?"


class Axes(Params, frozen=True):
    """A vehicle that is not rotated faces ``forward``, and stands upright."""

    forward: Annotated[Axis, about("", "The way that it faces.")] = "+z"
    up: Annotated[Axis, about("", "Against gravity.")] = "+y"
    left_handed: Annotated[bool, about("", "As in Unity and Unreal.")] = False
    scale: Annotated[float, quantity("1/m", "Its units in a metre.", 1e-6, 1e6)] = 1.0

    def __post_init__(self) -> None:
        if self.forward[1] == self.up[1]:
            raise ValueError(f"forward and up cannot both be along {self.up[1]}")

    def __str__(self) -> str:
        hand = "left" if self.left_handed else "right"
        return f"{self.forward} forward, {self.up} up, {hand}-handed, {self.scale:g} to the metre"

    @property
    def hand(self) -> float:
        """-1 if going to our axes mirrors, and so reverses every turn; otherwise 1."""
        return -1.0 if self.left_handed else 1.0

    def directions(self, vectors: npt.ArrayLike) -> Numbers:
        """Return rows of x, y and z in our axes."""
        forward, up = direction_of(self.forward), direction_of(self.up)
        ours = np.column_stack([np.cross(up, forward) * self.hand, up, forward])
        return np.asarray(np.asarray(vectors, float) @ ours)

    def lengths(self, vectors: npt.ArrayLike) -> Numbers:
        """Return positions or velocities in our axes, and in metres."""
        return self.directions(vectors) / self.scale

    def turns(self, vectors: npt.ArrayLike) -> Numbers:
        """Return angular velocities, or the first three parts of quaternions, in our axes."""
        return self.directions(vectors) * self.hand


def direction_of(axis: Axis) -> Numbers:
    """Return the unit vector along an axis."""
    return np.asarray(np.eye(3)["xyz".index(axis[1])] * int(axis[0] + "1"))


def axes_named(text: str | None, otherwise: Axes) -> Axes:
    """Return the axes that a text such as ``+x,+z,left-handed`` names."""
    fields: dict[str, Any] = {}
    if text is not None:
        if not (match := re.fullmatch(_FORM, text.strip().lower())):
            form = "FORWARD,UP or FORWARD,UP,left-handed, such as +x,+z"
            raise ParameterError("", f"write it as {form}, not {text!r}")
        forward, up = (it.rjust(2, "+") for it in match.groups()[:2])
        fields |= {"forward": forward, "up": up, "left_handed": match[3] == "left"}
    return validated(replace(otherwise, **fields), Axes)


def axis_along(direction: Vector) -> Any:
    """Return the axis that is nearest to a direction."""
    along = int(np.argmax(np.abs(direction)))
    return "+-"[direction[along] < 0] + "xyz"[along]


def mirrored(vehicle: VehicleDocument) -> VehicleDocument:
    """Return a vehicle with left and right exchanged. Its wheels keep their numbers."""
    chassis = vehicle.chassis
    left = cross(Vec3(*chassis.up), Vec3(*chassis.forward))

    def point(place: Any) -> Vec3:
        return Vec3(*place) - left * (2.0 * dot(Vec3(*place), left))

    wheels = []
    for wheel in vehicle.wheels:
        old, new = wheel.suspension, dict[str, Any]()
        for name in "attachment", "direction", "wheel_offset":
            new[name] = point(getattr(old, name))
        for name in "attachment_rotation", "wheel_rotation":
            new[name] = (*-point(getattr(old, name)[:3]), getattr(old, name)[3])
        for name in "toe", "camber":
            new[name] = [(at, -angle) for at, angle in getattr(old, name)]
        for name in "force_point", "tire_force_point":
            new[name] = [(at, *point(place)) for at, *place in getattr(old, name)]
        wheels.append(replace(wheel, suspension=replace(old, **new)))
    boxes = tuple(replace(it, position=point(it.position)) for it in chassis.boxes)
    pairs = [replace(it, wheels=it.wheels[::-1]) for it in vehicle.ackermann]
    turned = replace(vehicle, wheels=wheels, ackermann=pairs, chassis=replace(chassis, boxes=boxes))
    return validated(turned, VehicleDocument)
