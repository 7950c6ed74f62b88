"""How the panels name and colour wheels and axles."""

from collections.abc import Sequence
from functools import cache, lru_cache

from sandbox.render.arrays import Rgb
from sandbox.render.palette import GREEN, ORANGE, PURPLE, SKY_BLUE, VERMILLION, YELLOW
from sim import Vec3
from sim.maths.scalar import sign
from sim.maths.vector import cross, dot
from sim.parameters.declare import Vector
from sim.vehicle import VehicleParams

_COLOURS = (SKY_BLUE, PURPLE, GREEN, YELLOW, VERMILLION, ORANGE)
_SHADES = ((1.0, 0.0), (0.6, 0.0), (0.4, 0.6), (0.35, 0.25))  # For each six wheels in turn.


@cache
def wheel_colour(wheel: int) -> Rgb:
    """Return the colour of a wheel's lines and markers."""
    lap, place = divmod(wheel, len(_COLOURS))
    scale, lift = _SHADES[lap % len(_SHADES)]
    red, green, blue = (scale * part + lift for part in _COLOURS[place])
    return red, green, blue


def side_of(params: VehicleParams, wheel: int) -> float:
    """Return 1 for a wheel on the left, -1 on the right, and 0 in the middle."""
    chassis = params.chassis
    return _side(params.wheels[wheel].suspension.attachment, chassis.up, chassis.forward)


@lru_cache(256)
def _side(place: Vector, up: Vector, forward: Vector) -> float:
    return sign(dot(Vec3(*place), cross(Vec3(*up), Vec3(*forward))))


def axle_names(params: VehicleParams) -> list[str]:
    """Return Front and Rear for two axles, and otherwise numbers."""
    return _axle_names(len(params.axles))


def _axle_names(count: int) -> list[str]:
    return ["Front", "Rear"] if count == 2 else [str(number + 1) for number in range(count)]


def wheel_names(params: VehicleParams) -> list[str]:
    """Return names such as FL or 3R, by wheel. A disabled wheel, or a twin, shows its number."""
    sides = tuple(side_of(params, wheel) for wheel in range(len(params.wheels)))
    return list(_wheel_names(params.axles, sides))


@lru_cache(16)
def _wheel_names(axles: Sequence[Sequence[int]], sides: Sequence[float]) -> list[str]:
    names = [f"Wheel {wheel}" for wheel in range(len(sides))]
    for axle, wheels in zip(_axle_names(len(axles)), axles, strict=True):
        letters = [{1.0: "L", -1.0: "R", 0.0: ""}[sides[wheel]] for wheel in wheels]
        for wheel, letter in zip(wheels, letters, strict=True):
            twin = f" ({wheel})" if letters.count(letter) > 1 else ""
            names[wheel] = (axle if axle.isdecimal() else axle[0]) + letter + twin
    return names
