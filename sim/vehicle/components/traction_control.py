"""Traction control."""

from typing import Annotated

from sim.vehicle.kit import (
    Car,
    Params,
    Record,
    about,
    clamp,
    kernel,
    maximum,
    quantity,
    register_component,
)


class TractionControl(Params, frozen=True):
    """Cuts the drive while any driven wheel spins faster than grips best."""

    slip: Annotated[float, quantity("", "The most slip.", 0.01, 10, (0.05, 0.5))] = 0.12
    allowance: Annotated[
        float, quantity("m/s", "Rim speed allowed on top, to pull away.", 1e-3, slider=(0.1, 3))
    ] = 0.5
    response: Annotated[
        float, quantity("1/s", "How fast a lasting cut builds up and fades.", slider=(0.5, 20))
    ] = 3.0


class Cut(Record):
    """How much of the drive is withheld."""

    cut: Annotated[float, about("", "The share of the drive that is withheld.")]
    lasting: float


@kernel
def cut_drive(car: Car, params: TractionControl, memory: Cut) -> None:
    """Cut by the worst wheel's excess of slip: partly at once, and partly as it adds up."""
    excess = -1.0
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        if wheel.on_ground and (wheel.torque_share != 0.0 or wheel.direct_torque != 0.0):
            road, rim = abs(wheel.longitudinal_speed), abs(wheel.spin) * car.params.wheels[i].radius
            excess = maximum(excess, (rim - road) / (params.slip * road + params.allowance) - 1.0)
    excess = clamp(excess, -1.0, 2.0)
    memory.lasting = clamp(memory.lasting + params.response * excess * car.dt, 0.0, 1.0)
    memory.cut = clamp(memory.lasting + 0.5 * excess, 0.0, 0.99)
    car.state.engine_throttle *= 1.0 - memory.cut
    for i in range(len(car.wheels)):
        car.wheels[i].direct_torque *= 1.0 - memory.cut


register_component("traction_control", cut_drive, after="share_torque")
