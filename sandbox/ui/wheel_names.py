"""How the panels name and colour wheels and axles."""

from sandbox.render.arrays import Rgb
from sandbox.render.palette import GREEN, ORANGE, PURPLE, SKY_BLUE, VERMILLION, YELLOW
from sim import Vec3
from sim.maths.scalar import sign
from sim.maths.vector import dot
from sim.vehicle import VehicleParams
from sim.vehicle.frames import left_of

_COLOURS = (SKY_BLUE, PURPLE, GREEN, YELLOW, VERMILLION, ORANGE)
_SHADES = ((1.0, 0.0), (0.6, 0.0), (0.4, 0.6), (0.35, 0.25))  # For each six wheels in turn.


def wheel_colour(wheel: int) -> Rgb:
    """Return the colour of a wheel's lines and markers."""
    lap, place = divmod(wheel, len(_COLOURS))
    scale, lift = _SHADES[lap % len(_SHADES)]
    red, green, blue = (scale * part + lift for part in _COLOURS[place])
    return red, green, blue


def side_of(params: VehicleParams, wheel: int) -> float:
    """Return 1 for a wheel on the left, -1 on the right, and 0 in the middle."""
    return sign(dot(Vec3(*params.wheels[wheel].suspension.attachment), left_of(params.chassis)))


def axle_names(params: VehicleParams) -> list[str]:
    """Return Front and Rear for two axles, and otherwise numbers."""
    count = len(params.axles)
    return ["Front", "Rear"] if count == 2 else [str(number + 1) for number in range(count)]


def wheel_names(params: VehicleParams) -> list[str]:
    """Return names such as FL or 3R, by wheel. A disabled wheel, or a twin, shows its number."""
    names = [f"Wheel {wheel}" for wheel in range(len(params.wheels))]
    for axle, wheels in zip(axle_names(params), params.axles, strict=True):
        sides = [{1.0: "L", -1.0: "R", 0.0: ""}[side_of(params, wheel)] for wheel in wheels]
        for wheel, side in zip(wheels, sides, strict=True):
            twin = f" ({wheel})" if sides.count(side) > 1 else ""
            names[wheel] = (axle if axle.isdecimal() else axle[0]) + side + twin
    return names
