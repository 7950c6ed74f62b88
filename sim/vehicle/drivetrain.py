"""Advances the spin of the engine and the wheels."""

from sim.jit import inline, kernel, part_of, scratch
from sim.maths.scalar import clamp, curve_at, sign
from sim.vehicle.coupling import MAX_ROTORS, Rotor, estimate, fit_tied, slip_of, solve_exactly
from sim.vehicle.gears import advance_shift, clutch_engagement, overall_ratio
from sim.vehicle.state import Car


@kernel
def spin_drivetrain(car: Car) -> None:
    """Take a substep: explicit in tires and brakes, implicit in the clutch and all damping."""
    params, state, count = car.params, car.state, len(car.wheels)
    has_engine = params.drive == "engine"
    advance_shift(car)
    ratio = overall_ratio(params.gearbox, state.gear)
    strength = clutch_engagement(car) * params.clutch.strength if has_engine else 0.0

    rotors = part_of(scratch(Rotor, MAX_ROTORS), 0, count + 1)
    speeds, tied = scratch(float, MAX_ROTORS), False
    for i in range(count):
        rotors[i], speeds[i] = _wheel_rotor(car, i, ratio, strength), car.wheels[i].spin
        tied |= car.wheels[i].leader != i
    rotors[count] = _engine_rotor(car, strength) if has_engine else Rotor(1.0, 0.0, 0.0, 0.0)
    speeds[count] = state.engine_speed

    if tied:
        fit_tied(rotors, speeds, car.wheels)
    elif params.clutch.accuracy == "estimate":
        estimate(rotors, speeds, params.axles, params.clutch.iterations)
    else:
        solve_exactly(rotors, speeds)

    state.clutch_slip = slip_of(rotors, speeds)
    for i in range(count):
        wheel = car.wheels[i]
        # As in PhysX, any brake holds a wheel that has stopped or would turn back.
        wheel.spin = 0.0 if wheel.braked and wheel.spin * speeds[i] <= 0.0 else speeds[i]
        if has_engine:
            wheel.drive_torque = ratio * wheel.torque_share * strength * state.clutch_slip
    if has_engine:
        state.engine_speed = clamp(speeds[count], params.engine.idle_speed, params.engine.max_speed)


@inline
def _wheel_rotor(car: Car, index: int, ratio: float, strength: float) -> Rotor:
    wheel, params = car.wheels[index], car.params.wheels[index]
    torque = -params.radius * wheel.longitudinal_force - sign(wheel.spin) * wheel.brake_torque
    if car.params.drive == "direct":
        torque += wheel.drive_torque
    scale = car.dt / params.inertia
    return Rotor(
        1.0 + scale * params.damping,
        scale * strength * ratio * wheel.torque_share,
        -ratio * sign(wheel.torque_share) * wheel.speed_weight,
        wheel.spin + scale * torque,
    )


@inline
def _engine_rotor(car: Car, strength: float) -> Rotor:
    engine, state, engagement = car.params.engine, car.state, clutch_engagement(car)
    available = curve_at(engine.torque_curve, state.engine_speed / engine.max_speed)
    state.engine_torque = state.engine_throttle * engine.peak_torque * available
    coasting = engagement * engine.damping_engaged + (1.0 - engagement) * engine.damping_disengaged
    damping = coasting + state.engine_throttle * (engine.damping_full_throttle - coasting)
    scale = car.dt / engine.inertia
    return Rotor(
        1.0 + scale * damping,
        -scale * strength,
        1.0,
        state.engine_speed + scale * state.engine_torque,
    )
