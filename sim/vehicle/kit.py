"""All that is needed to write a component. Those in ``components`` use nothing else."""

from sim.jit import Array, Record, inline, kernel, maximum, minimum, sqrt, subroutine
from sim.maths.rotation import Quat
from sim.maths.scalar import clamp, curve_at, sign
from sim.maths.trigonometry import atan2, sin_cos, tan
from sim.maths.vector import Vec3, cross, dot, length, unit, vec3
from sim.parameters.declare import Curve, Params, Vector, about, quantity
from sim.vehicle.frames import push_chassis
from sim.vehicle.parameters.sequence import register_component
from sim.vehicle.state import Car, Wheel

__all__ = [
    "Array",
    "Car",
    "Curve",
    "Params",
    "Quat",
    "Record",
    "Vec3",
    "Vector",
    "Wheel",
    "about",
    "atan2",
    "clamp",
    "cross",
    "curve_at",
    "dot",
    "inline",
    "kernel",
    "length",
    "maximum",
    "minimum",
    "push_chassis",
    "quantity",
    "register_component",
    "sign",
    "sin_cos",
    "sqrt",
    "subroutine",
    "tan",
    "unit",
    "vec3",
]
