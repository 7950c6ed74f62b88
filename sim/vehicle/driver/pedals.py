"""Works the throttle, the brake, the clutch and the gears for an acceleration."""

import math

from sim.jit import inline, subroutine
from sim.maths.scalar import clamp, curve_at
from sim.maths.vector import dot, vec3
from sim.vehicle.driver.feel import Feel, command_for, controls_of
from sim.vehicle.driver.state import Follower
from sim.vehicle.driver.steering import has_tracks
from sim.vehicle.frames import share_of
from sim.vehicle.stages.gears import overall_ratio
from sim.vehicle.state import Car

_GAIN, _TRIM_GAIN = 2.5, 1.5  # 1/s and 1/s², on the error of speed.
_MOST_SLIP = 0.15  # Lengthwise, going straight. A turn leaves less.
_EASE_RATE, _EASE_RETURN = 30.0, 1.5  # 1/s
_SHIFT_UP, _SHIFT_DOWN = 0.9, 0.7  # Of the rev limit: in this gear, and in the one below.


@subroutine
def work_pedals(
    car: Car, driver: Follower, feel: Feel, way: float, lacking: float, planned: float
) -> None:
    """Gain the speed that is ``lacking`` on top of a ``planned`` acceleration, within the grip."""
    params, state, controls = car.params, car.state, controls_of(car)
    forward = state.rotation @ vec3(params.chassis.forward)
    climb = -way * dot(vec3(car.world.settings.gravity), forward)
    wanted = planned + _GAIN * lacking + driver.pedal_trim + climb
    turning = min(abs(state.speed * state.yaw_rate) / feel.grip, 1.0)
    spare = math.sqrt(1.0 - 0.9 * turning * turning)
    _ease_off(car, driver, feel, way, _MOST_SLIP * spare)
    possible = clamp(wanted, -feel.grip * spare, feel.grip * spare + abs(climb))

    mass, braking, direct, leverage = params.chassis.mass + driver.towed_mass, 0.0, 0.0, 0.0
    for i in range(len(car.wheels)):
        made = params.wheels[i]
        mass += made.inertia / (made.radius * made.radius)
        braking += params.brake.torque * share_of(params.brake.wheels, i) / made.radius
        direct += params.direct_drive.torque * share_of(params.direct_drive.wheels, i) / made.radius
        leverage += 1.0 / (made.radius * len(car.wheels))
    braking *= 1.0 + driver.towed_mass / params.chassis.mass  # A trailer has brakes of its own.
    coasting, full, throttle = 0.0, direct, 0.0
    if params.drive == "engine":
        engine, spin = params.engine, way * state.speed * leverage
        _shift(car, way, spin)
        ratio = abs(overall_ratio(params.gearbox, state.target_gear))
        idling = spin * ratio < engine.idle_speed
        controls.clutch = 1.0 if idling and possible < 0.0 else 0.0
        revs, gain = state.engine_speed, ratio * leverage
        torque = engine.peak_torque * curve_at(engine.torque_curve, revs / engine.max_speed)
        full = gain * (torque - engine.damping_full_throttle * revs)
        if not idling:
            coasting = -gain * engine.damping_engaged * revs
            mass += engine.inertia * gain * gain
    force = mass * possible - coasting
    if force > 0.0:
        throttle = force / (full - coasting) if full > coasting else 1.0
    if params.drive == "direct":
        throttle = command_for(params.direct_drive.nonlinear, throttle, state.speed)
        controls.automatic, controls.gear_request = way > 0.0, 1 if way > 0.0 else -1
    elif state.gear != state.target_gear:
        throttle = 0.0
    brake = -force / braking if braking > 0.0 else 0.0
    controls.throttle = min(throttle, 1.0) * (1.0 - driver.throttle_ease)
    controls.brake = command_for(params.brake.nonlinear, brake, state.speed)
    controls.brake *= 1.0 - driver.brake_ease

    held_back = throttle >= 1.0 or brake >= 1.0 or possible != wanted or state.gear == 0
    held_back = held_back or driver.throttle_ease + driver.brake_ease > 0.0 or not feel.grounded
    if not held_back or lacking * driver.pedal_trim < 0.0:
        change = _TRIM_GAIN * clamp(lacking, -feel.metre, feel.metre) * car.dt
        driver.pedal_trim = clamp(driver.pedal_trim + change, -feel.gravity, feel.gravity)


@inline
def _ease_off(car: Car, driver: Follower, feel: Feel, way: float, most: float) -> None:
    """Lift a pedal while wheels spin or lock, each counting by its load."""
    spinning, locking, driven, braked = 0.0, 0.0, 0.0, 0.0
    for i in range(0 if has_tracks(car) else len(car.wheels)):
        wheel = car.wheels[i]
        if wheel.on_ground:
            gain = wheel.spin * car.params.wheels[i].radius - wheel.longitudinal_speed
            slip = way * gain / (abs(wheel.longitudinal_speed) + 3.0 * feel.metre)
            if wheel.torque_share != 0.0 or wheel.direct_torque != 0.0:
                spinning, driven = spinning + wheel.load * min(slip, 1.0), driven + wheel.load
            locking, braked = locking + wheel.load * slip * min(slip, 0.0), braked + wheel.load
    spinning = spinning / driven if driven > 0.0 else 0.0
    locking = math.sqrt(locking / braked) if braked > 0.0 else 0.0
    driver.throttle_ease = _eased(driver.throttle_ease, spinning - most, car.dt)
    driver.brake_ease = _eased(driver.brake_ease, locking - most, car.dt)


@inline
def _eased(ease: float, excess: float, dt: float) -> float:
    return clamp(ease + max(_EASE_RATE * excess, -_EASE_RETURN) * dt, 0.0, 0.95)


@inline
def _shift(car: Car, way: float, spin: float) -> None:
    """Leave the gears to an autobox that works, or else shift by the wheels' ``spin``."""
    params, controls, gear = car.params, controls_of(car), car.state.target_gear
    gearbox, limit, ups = params.gearbox, params.engine.max_speed, params.autobox.up
    request, automatic = gear, False
    if way < 0.0:
        request = -1
    elif gear <= 0 or spin * overall_ratio(gearbox, 1) < 0.25 * limit:
        request = 1
    elif 0.0 < ups[0] < 1.0 and not has_tracks(car):  # Unequal thrusts would mislead one.
        automatic = True
    elif spin * overall_ratio(gearbox, gear) > _SHIFT_UP * limit - _clutch_slip(car):
        request = min(gear + 1, len(gearbox.forward))
    elif spin * overall_ratio(gearbox, gear - 1) < _SHIFT_DOWN * limit - _clutch_slip(car):
        request = max(gear - 1, 1)
    controls.automatic, controls.gear_request = automatic, request


@inline
def _clutch_slip(car: Car) -> float:
    """Return by how much the engine outruns the gearbox at full torque."""
    engine, strength = car.params.engine, car.params.clutch.strength
    return min(engine.peak_torque / strength, 0.3 * engine.max_speed) if strength > 0.0 else 0.0
