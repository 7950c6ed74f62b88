"""PhysX's spin: explicit in tires and brakes, implicit in the clutch and all damping."""

from sim.jit import inline, maximum, part_of, scratch, subroutine
from sim.maths.scalar import clamp, sign
from sim.vehicle.stages.coupling import (
    MAX_ROTORS,
    Rotor,
    estimate,
    fit_tied,
    slip_of,
    solve_exactly,
)
from sim.vehicle.stages.engine import engine_damping, fire_engine
from sim.vehicle.stages.gears import clutch_engagement, overall_ratio
from sim.vehicle.state import Car


@subroutine
def spin_explicitly(car: Car) -> None:
    """Take a substep of the engine and the wheels."""
    params, state, count = car.params, car.state, len(car.wheels)
    has_engine = params.drive == "engine"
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
        geared = ratio * wheel.torque_share * strength * state.clutch_slip
        wheel.drive_torque = wheel.direct_torque + geared
    if has_engine:
        free, engine = speeds[count], params.engine
        held = state.engine_speed = clamp(free, engine.idle_speed, engine.max_speed)
        idling = 0.5 * engine.inertia * maximum(held * held - free * free, 0.0)
        state.drive_work += state.engine_torque * free * car.dt + idling


@inline
def _wheel_rotor(car: Car, index: int, ratio: float, strength: float) -> Rotor:
    wheel, params = car.wheels[index], car.params.wheels[index]
    friction = sign(wheel.spin) * (wheel.brake_torque + wheel.resisting_torque)
    torque = wheel.direct_torque - params.radius * wheel.longitudinal_force - friction
    scale = car.dt / params.inertia
    return Rotor(
        1.0 + scale * params.damping,
        scale * strength * ratio * wheel.torque_share,
        -ratio * sign(wheel.torque_share) * wheel.speed_weight,
        wheel.spin + scale * torque,
    )


@inline
def _engine_rotor(car: Car, strength: float) -> Rotor:
    scale, torque = car.dt / car.params.engine.inertia, fire_engine(car)
    return Rotor(
        1.0 + scale * engine_damping(car),
        -scale * strength,
        1.0,
        car.state.engine_speed + scale * torque,
    )
