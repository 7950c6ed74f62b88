"""PhysX's tire: a brush model whose two slips share one limit of grip."""

import math
from typing import NamedTuple

from sim.jit import hot_kernel, inline, maximum, minimum, raw_scratch, sqrt
from sim.maths.scalar import inverse_root
from sim.maths.trigonometry import sin_cos, tan
from sim.vehicle.parameters.drive import MAX_WHEELS
from sim.vehicle.parameters.wheel import Tire
from sim.vehicle.state import Car, Wheel

_NEGLIGIBLE = 1e-5


class _Demand(NamedTuple):
    slip: float
    drift: float  # The tangent of the slip angle, bent so that the force opposes these two.
    size: float  # The force that the two stiffnesses alone would give, over the grip.


@hot_kernel
def find_tire_forces(car: Car) -> None:
    """Set each tire's two forces, which ``spin_drivetrain`` then applies."""
    count, demands = len(car.wheels), raw_scratch(_Demand, MAX_WHEELS)
    for i in range(count):  # Two short loops let the processor overlap the wheels' square roots.
        demands[i] = _demand_on(car.wheels[i], car.params.wheels[i].tire)
    for i in range(count):
        wheel = car.wheels[i]
        forces = _brush_force(wheel, car.params.wheels[i].tire, demands[i])
        wheel.longitudinal_force, wheel.lateral_force, wheel.aligning_moment = forces


@inline
def saturate(demand: float) -> float:
    """Rise with slope 1, and level off at 1 near 3. The rounded constants are PhysX's."""
    return minimum(demand * (1.0 - demand * (0.33333 - 0.037037 * demand)), 1.0)


@inline
def _significant(value: float) -> float:
    return value if abs(value) >= _NEGLIGIBLE else 0.0


@inline
def _demand_on(wheel: Wheel, tire: Tire) -> _Demand:
    if wheel.grip <= 0.0:
        return _Demand(0.0, 0.0, 0.0)
    lengthwise, sideways = tire.longitudinal_stiffness, wheel.cornering_stiffness
    slip, angle = _significant(wheel.longitudinal_slip), _significant(wheel.slip_angle)
    if tire.camber_stiffness:
        angle += _significant(wheel.lean) * tire.camber_stiffness / sideways
    drift = wheel.drift if angle == wheel.drift_angle else tan(angle)
    linear_along, linear_across = lengthwise * slip, sideways * drift
    size = sqrt(linear_along * linear_along + linear_across * linear_across) * (1.0 / wheel.grip)
    # The force starts along the two stiffnesses, and swings to oppose the slip as the tire slides.
    if size <= math.tau:
        ratio = sideways / lengthwise
        drift *= 0.5 * (1.0 + ratio - (1.0 - ratio) * sin_cos(0.5 * size)[1])
    return _Demand(slip, drift, size)


@inline
def _brush_force(wheel: Wheel, tire: Tire, demand: _Demand) -> tuple[float, float, float]:
    """Return the two forces, and the aligning moment."""
    slip, drift, size = demand
    if slip == 0.0 and drift == 0.0:
        return 0.0, 0.0, 0.0
    scale = wheel.grip * inverse_root(slip * slip + drift * drift)
    share, adhering = saturate(size), maximum(1.0 - size * (1.0 / 3.0), 0.0)
    arm = size * adhering * adhering * adhering * tire.trail
    return slip * share * scale, -drift * share * scale, drift * arm * scale
