"""Pacejka's Magic Formula, as a tire in place of PhysX's."""

from typing import Annotated

from sim.vehicle.kit import (
    Car,
    Params,
    atan2,
    inline,
    kernel,
    quantity,
    register_component,
    sin_cos,
    sqrt,
    tan,
)


class MagicFormula(Params, frozen=True):
    """Force is D sin(C atan(B s - E (B s - atan(B s)))), for the slip s.

    D is the tire's grip, and B gives the curve the tire's own stiffness. Where both slips occur,
    they are measured in units of 1 / B, and share the force of their combined size.
    """

    longitudinal_shape: Annotated[
        float, quantity("", "C lengthwise; more loses more grip in a slide.", 1, 2)
    ] = 1.65
    longitudinal_curvature: Annotated[
        float, quantity("", "E lengthwise; more moves the peak to greater slip.", -10, 1, (-2, 1))
    ] = 0.5
    lateral_shape: Annotated[float, quantity("", "C sideways.", 1, 2)] = 1.3
    lateral_curvature: Annotated[float, quantity("", "E sideways.", -10, 1, (-2, 1))] = -0.5


@inline
def _formula(slip: float, shape: float, curvature: float) -> float:
    return sin_cos(shape * atan2(slip - curvature * (slip - atan2(slip, 1.0)), 1.0))[0]


@kernel
def find_formula_forces(car: Car, params: MagicFormula) -> None:
    """Set each tire's two forces, and a moment whose trail fades as it slides."""
    for i in range(len(car.wheels)):
        wheel, tire = car.wheels[i], car.params.wheels[i].tire
        wheel.longitudinal_force = wheel.lateral_force = wheel.aligning_moment = 0.0
        if wheel.grip <= 0.0:
            continue
        along = tire.longitudinal_stiffness * wheel.longitudinal_slip
        across = (
            wheel.cornering_stiffness * tan(wheel.slip_angle) + tire.camber_stiffness * wheel.lean
        )
        along /= params.longitudinal_shape * wheel.grip
        across /= params.lateral_shape * wheel.grip
        slip = sqrt(along * along + across * across)
        if slip > 0.0:
            lengthwise = _formula(slip, params.longitudinal_shape, params.longitudinal_curvature)
            sideways = _formula(slip, params.lateral_shape, params.lateral_curvature)
            wheel.longitudinal_force = wheel.grip * lengthwise * along / slip
            wheel.lateral_force = -wheel.grip * sideways * across / slip
            wheel.aligning_moment = -wheel.lateral_force * tire.trail / (1.0 + 4.0 * slip * slip)


register_component("magic_formula", find_formula_forces, instead_of="find_tire_forces")
