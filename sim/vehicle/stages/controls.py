"""Turns commands into brake torques, steer angles and direct-drive torques."""

from collections.abc import Sequence

from sim.jit import inline, kernel, maximum, subroutine
from sim.maths.scalar import side, sign
from sim.maths.trigonometry import atan2, sin_cos
from sim.vehicle.frames import is_corrected, share_of
from sim.vehicle.parameters.drive import Ackermann, Response
from sim.vehicle.state import Car, Written


@kernel
def respond_to_commands(car: Car) -> None:
    """Give each wheel its share of every response."""
    params, commands, speed = car.params, car.state.commands, car.state.speed
    pedal, lever = car.state.led_brakes
    pedal, lever = maximum(commands.brake, pedal), maximum(commands.handbrake, lever)
    brake = params.brake.torque * _response(params.brake, pedal, speed)
    handbrake = params.handbrake.torque * _response(params.handbrake, lever, speed)
    steer = params.steer.angle * _response(params.steer, abs(commands.steer), speed)
    drive = 0.0
    if params.drive == "direct":
        drive = params.direct_drive.torque * _response(
            params.direct_drive, commands.throttle, speed
        )
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        wheel.brake_torque = brake * share_of(params.brake.wheels, i)
        wheel.brake_torque += handbrake * share_of(params.handbrake.wheels, i)
        wheel.steer = side(commands.steer) * steer * share_of(params.steer.wheels, i)
        wheel.direct_torque = (
            sign(float(car.state.gear)) * drive * share_of(params.direct_drive.wheels, i)
        )
    for i in range(len(params.ackermann)):
        _correct_steering(car, params.ackermann[i])
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        if wheel.enabled:
            wheel.steer = _unless_written(wheel.steer, wheel.written_steer)
            wheel.brake_torque = _unless_written(wheel.brake_torque, wheel.written_brake)
            wheel.direct_torque = _unless_written(wheel.direct_torque, wheel.written_drive)


@inline
def _unless_written(response: float, written: Written) -> float:
    return written.value if written.is_set else response


@inline
def _response(response: Response, command: float, speed: float) -> float:
    return (
        nonlinear_response(response.nonlinear, command, speed)
        if len(response.nonlinear)
        else command
    )


@subroutine
def nonlinear_response(
    points: Sequence[tuple[float, float, float]], command: float, speed: float
) -> float:
    """Read each command's curve at the speed, then read between those at the command."""
    below, value_below, i = 0.0, 0.0, 0
    while i < len(points):
        is_first, level, value = i == 0, points[i][0], points[i][2]
        i += 1
        while i < len(points) and points[i][0] == level:
            (_, slow, at_slow), (_, fast, at_fast) = points[i - 1], points[i]
            if speed > slow:
                value = at_slow + (at_fast - at_slow) * min((speed - slow) / (fast - slow), 1.0)
            i += 1
        if command <= level:
            share = 1.0 if is_first else (command - below) / (level - below)
            return value_below + (value - value_below) * share
        below, value_below = level, value
    return value_below


@inline
def _correct_steering(car: Car, pair: Ackermann) -> None:
    """In PhysX this starts from the linear response, and so overrides a nonlinear one."""
    right, left = pair.wheels
    steer = car.params.steer
    shares = 0.5 * (share_of(steer.wheels, right) + share_of(steer.wheels, left))
    mean = car.state.commands.steer * steer.angle * shares
    if is_corrected(car):
        mean = 0.5 * (car.wheels[right].steer + car.wheels[left].steer)
    if pair.strength == 0.0 or mean == 0.0:
        return
    inner = abs(mean)
    sine, cosine = sin_cos(inner)
    ideal = atan2(pair.wheelbase * sine, pair.track * sine + pair.wheelbase * cosine)
    outer = inner + pair.strength * (ideal - inner)
    car.wheels[right].steer, car.wheels[left].steer = (
        (outer, inner) if mean > 0.0 else (-inner, -outer)
    )
