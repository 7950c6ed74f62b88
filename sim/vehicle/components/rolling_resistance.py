"""The torque that a loaded tire takes to roll."""

from typing import Annotated

from sim.vehicle.kit import Car, Params, kernel, maximum, quantity, register_component


class RollingResistance(Params, frozen=True):
    """Resists each wheel with a share of its load, as a light brake would."""

    coefficient: Annotated[
        float, quantity("", "About 0.012 on asphalt, and 0.05 for tracks.", 0, 1, (0, 0.1))
    ] = 0.012


@kernel
def resist_rolling(car: Car, params: RollingResistance) -> None:
    """Add dry friction for this step, by the load of the last."""
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        force = params.coefficient * maximum(wheel.load, 0.0)
        wheel.resisting_torque += force * car.params.wheels[i].radius


register_component("rolling_resistance", resist_rolling, after="respond_to_commands")
