"""How the panels name and colour wheels and axles."""

from sandbox.render.arrays import Rgb
from sandbox.render.palette import GREEN, ORANGE, PURPLE, SKY_BLUE, VERMILLION, YELLOW
from sim import Vec3
from sim.maths.scalar import sign
from sim.maths.vector import dot
from sim.vehicle import VehicleParams
from sim.vehicle.frames import left_of

_COLOURS = (SKY_BLUE, PURPLE, GREEN, YELLOW, VERMILLION, ORANGE)


def wheel_colour(wheel: int) -> Rgb:
    """Return the colour of a wheel's lines and markers."""
    return _COLOURS[wheel % len(_COLOURS)]


def side_of(params: VehicleParams, wheel: int) -> float:
    """Return 1 for a wheel on the left, -1 on the right, and 0 in the middle."""
    return sign(dot(Vec3(*params.wheels[wheel].suspension.attachment), left_of(params.chassis)))


def axle_names(params: VehicleParams) -> list[str]:
    """Return Front and Rear for two axles, and otherwise numbers."""
    count = len(params.axles)
    return ["Front", "Rear"] if count == 2 else [str(number + 1) for number in range(count)]


def wheel_names(params: VehicleParams) -> list[str]:
    """Return names such as FL or 3R, by wheel."""
    names = {}
    for axle, wheels in zip(axle_names(params), params.axles, strict=True):
        for wheel in wheels:
            side = {1.0: "L", -1.0: "R", 0.0: ""}[side_of(params, wheel)]
            names[wheel] = (axle if axle.isdecimal() else axle[0]) + side
    return [names[wheel] for wheel in sorted(names)]
