"""The corrected spin: tires, brakes, clutch, tracks and limited slip, all implicit and together.

Everything is linear once it is known which brakes hold and which tires slide. So that is guessed
from the last substep, the system is solved, and the guess is mended until it stands.
"""

from sim.jit import Span, inline, part_of, scratch, subroutine
from sim.maths.scalar import clamp, sign
from sim.vehicle.parameters.drive import MAX_WHEELS
from sim.vehicle.stages.gears import overall_ratio
from sim.vehicle.stages.links import Shaft, solve_links
from sim.vehicle.stages.traction import begin_tractions, settle_tires, take_force
from sim.vehicle.state import Car, Wheel

_MOST_PASSES = 10
_MOST_GUESSES = 8


@subroutine
def spin_implicitly(car: Car) -> None:
    """Take a substep of the engine and the wheels."""
    count = len(car.wheels)
    shafts, given = part_of(scratch(Shaft, MAX_WHEELS), 0, count), scratch(float, MAX_WHEELS)
    ways, engine_speed, work = scratch(float, MAX_WHEELS), 0.0, 0.0
    for i in range(count):
        ways[i] = sign(car.wheels[i].spin)
    begin_tractions(car)
    for _ in range(_MOST_PASSES):
        stands = settle_tires(car)
        for guess in range(_MOST_GUESSES):
            _gather_shafts(car, ways, shafts)
            engine_speed, work = solve_links(car, shafts, given)
            if guess + 1 == _MOST_GUESSES or not _mend_guess(car, ways, shafts, given):
                break
        for i in range(count):
            stands &= take_force(car.wheels[i], _tire_force(car, i, shafts, given))
        if stands:
            break

    for i in range(count):
        car.wheels[i].spin = _spin_of(car.wheels[i], shafts, given)
    car.state.engine_speed = engine_speed
    car.state.drive_work += work


@inline
def _gather_shafts(car: Car, ways: Span[float], shafts: Span[Shaft]) -> None:
    """Add each wheel to the shaft of its leader, by virtual work, which conserves momentum."""
    ratio = overall_ratio(car.params.gearbox, car.state.gear)
    for i in range(len(shafts)):
        shafts[i] = Shaft(0.0, 0.0, 0.0, 0.0, ways[i])
    for i in range(len(shafts)):
        wheel, params = car.wheels[i], car.params.wheels[i]
        tie, shaft, radius = wheel.speed_ratio, shafts[wheel.leader], params.radius
        turning = params.inertia + car.dt * wheel.traction.rate * radius * radius
        momentum = turning * wheel.spin + car.dt * (
            wheel.direct_torque - radius * wheel.traction.force
        )
        shafts[wheel.leader] = Shaft(
            shaft.inertia + tie * tie * (turning + car.dt * params.damping),
            shaft.momentum + tie * momentum,
            shaft.friction + tie * car.dt * (wheel.brake_torque + wheel.resisting_torque),
            shaft.gearing + tie * ratio * wheel.torque_share,
            shaft.way,
        )


@inline
def _spin_of(wheel: Wheel, shafts: Span[Shaft], given: Span[float]) -> float:
    """Let the brakes take what momentum they can, and no more."""
    shaft = shafts[wheel.leader]
    momentum = shaft.momentum + given[wheel.leader]
    momentum -= clamp(momentum, -shaft.friction, shaft.friction)
    return momentum / shaft.inertia * wheel.speed_ratio


@inline
def _tire_force(car: Car, index: int, shafts: Span[Shaft], given: Span[float]) -> float:
    wheel = car.wheels[index]
    gain = (_spin_of(wheel, shafts, given) - wheel.spin) * car.params.wheels[index].radius
    return wheel.traction.force + wheel.traction.rate * gain


@inline
def _mend_guess(car: Car, ways: Span[float], shafts: Span[Shaft], given: Span[float]) -> bool:
    """Tell whether any tire or brake has turned out otherwise than was guessed."""
    mended = False
    for i in range(len(shafts)):
        traction, force = car.wheels[i].traction, _tire_force(car, i, shafts, given)
        if abs(force) > traction.limit:
            traction.force, traction.rate, mended = sign(force) * traction.limit, 0.0, True
        way = sign(_spin_of(car.wheels[i], shafts, given))
        if shafts[i].friction > 0.0 and way != ways[i]:
            ways[i], mended = 0.0 if ways[i] else way, True  # Try holding before turning back.
    return mended
