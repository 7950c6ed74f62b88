"""PhysX's tire: a brush model whose two slips share one limit of grip."""

import math

from sim.jit import inline, kernel, maximum, minimum, sqrt
from sim.maths.trigonometry import sin_cos, tan
from sim.vehicle.parameters.wheel import Tire
from sim.vehicle.state import Car, Wheel

_NEGLIGIBLE = 1e-5


@kernel
def find_tire_forces(car: Car) -> None:
    """Set each tire's two forces, which ``spin_drivetrain`` then applies."""
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        forces = _brush_force(wheel, car.params.wheels[i].tire)
        wheel.longitudinal_force, wheel.lateral_force, wheel.aligning_moment = forces


@inline
def saturate(demand: float) -> float:
    """Rise with slope 1, and level off at 1 near 3. The rounded constants are PhysX's."""
    return minimum(demand * (1.0 - demand * (0.33333 - 0.037037 * demand)), 1.0)


@inline
def _significant(value: float) -> float:
    return value if abs(value) >= _NEGLIGIBLE else 0.0


@inline
def _brush_force(wheel: Wheel, tire: Tire) -> tuple[float, float, float]:
    """Return the two forces, and the aligning moment."""
    if wheel.grip <= 0.0:
        return 0.0, 0.0, 0.0
    lengthwise, sideways = tire.longitudinal_stiffness, wheel.cornering_stiffness
    slip = _significant(wheel.longitudinal_slip)
    angle = _significant(wheel.slip_angle)
    if tire.camber_stiffness:
        angle += _significant(wheel.lean) * tire.camber_stiffness / sideways
    drift = wheel.drift if angle == wheel.drift_angle else tan(angle)
    if slip == 0.0 and drift == 0.0:
        return 0.0, 0.0, 0.0

    linear_along, linear_across = lengthwise * slip, sideways * drift
    demand = sqrt(linear_along * linear_along + linear_across * linear_across) / wheel.grip
    # The force starts along the two stiffnesses, and swings to oppose the slip as the tire slides.
    if demand <= math.tau:
        ratio = sideways / lengthwise
        drift *= 0.5 * (1.0 + ratio - (1.0 - ratio) * sin_cos(0.5 * demand)[1])
    scale = wheel.grip / sqrt(slip * slip + drift * drift)
    force, adhering = scale * saturate(demand), maximum(1.0 - demand * (1.0 / 3.0), 0.0)
    moment = drift * scale * demand * adhering * adhering * adhering * tire.trail
    return slip * force, -drift * force, moment
