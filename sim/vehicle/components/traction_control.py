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

_MOST_CUT = 0.99  # The wheels must go on counting as driven.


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
    """Cut the throttle by the worst excess of slip: partly at once, and partly as it adds up.

    A wheel with no engine's inertia behind it is too light for that. So where the drive is direct,
    or the clutch slips to keep the engine idling, it is given just the torque that it can use.
    """
    idling = car.state.engine_speed == car.params.engine.idle_speed and car.params.drive == "engine"
    excess, idling_cut, direct_cut = -1.0, 0.0, 0.0
    for i in range(len(car.wheels)):
        wheel, corner = car.wheels[i], car.params.wheels[i]
        if not wheel.on_ground:
            continue
        road, rim = abs(wheel.longitudinal_speed), abs(wheel.spin) * corner.radius
        most = params.slip * road + params.allowance
        force = abs(wheel.longitudinal_force) if rim - road > 0.5 * most else wheel.grip
        usable = force * corner.radius + corner.inertia * (road + most - rim) / (
            corner.radius * car.dt
        )
        if wheel.torque_share != 0.0:
            excess = maximum(excess, (rim - road) / most - 1.0)
            if idling and wheel.drive_torque * wheel.spin > 0.0:
                kept = (1.0 - memory.cut) * usable / abs(wheel.drive_torque)
                idling_cut = maximum(idling_cut, 1.0 - kept)
        if wheel.direct_torque * wheel.spin > 0.0:
            cut = clamp(1.0 - usable / abs(wheel.direct_torque), 0.0, _MOST_CUT)
            wheel.direct_torque *= 1.0 - cut
            direct_cut = maximum(direct_cut, cut)

    if idling and car.state.gear != 0:
        throttle_cut = memory.lasting = clamp(0.5 * (memory.cut + idling_cut), 0.0, _MOST_CUT)
    else:
        excess = clamp(excess, -1.0, 2.0)
        memory.lasting = clamp(memory.lasting + params.response * excess * car.dt, 0.0, 1.0)
        throttle_cut = clamp(memory.lasting + 0.5 * excess, 0.0, _MOST_CUT)
    car.state.engine_throttle *= 1.0 - throttle_cut
    memory.cut = maximum(throttle_cut, direct_cut)


register_component("traction_control", cut_drive, after="share_torque")
