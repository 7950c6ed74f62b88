"""Anti-lock brakes."""

from typing import Annotated

from sim.vehicle.kit import (
    Car,
    Params,
    Record,
    about,
    clamp,
    kernel,
    quantity,
    register_component,
    sign,
)


class AntiLock(Params, frozen=True):
    """Eases each brake, so that its tire keeps its grip. The handbrake overrides it."""

    slip: Annotated[float, quantity("", "The most slip.", 0.01, 1, (0.05, 0.4))] = 0.15
    least_speed: Annotated[
        float, quantity("m/s", "Below this a wheel may lock.", slider=(0, 5))
    ] = 1.5


class Easing(Record):
    """What the brakes were spared in the last step."""

    eased_torque: Annotated[float, about("N m", "Over all wheels.")]


@kernel
def ease_brakes(car: Car, params: AntiLock, easing: Easing) -> None:
    """Allow what the tire's force balances, plus what brings it to the most slip in a step."""
    easing.eased_torque = 0.0
    if car.state.commands.handbrake > 0.0 or car.state.led_brakes[1] > 0.0:
        return
    for i in range(len(car.wheels)):
        wheel, corner = car.wheels[i], car.params.wheels[i]
        speed, way = abs(wheel.longitudinal_speed), sign(wheel.longitudinal_speed)
        if speed > params.least_speed and wheel.brake_torque > 0.0:
            balanced = way * (wheel.drive_torque - wheel.longitudinal_force * corner.radius)
            spare_spin = way * wheel.spin - speed * (1.0 - params.slip) / corner.radius
            allowed = balanced + corner.inertia * spare_spin / car.dt
            if way * wheel.longitudinal_slip > -0.5 * params.slip:  # There is grip to spare.
                allowed = max(allowed, wheel.grip * corner.radius)
            allowed = clamp(allowed, 0.01 * wheel.brake_torque, wheel.brake_torque)
            easing.eased_torque += wheel.brake_torque - allowed
            wheel.brake_torque = allowed


register_component("abs", ease_brakes, after="respond_to_commands")
