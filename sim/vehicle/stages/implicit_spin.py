"""The corrected spin: tires, brakes, clutch, tracks and limited slip, all implicit and together.

Everything is linear once it is known which brakes hold and which tires slide. So that is guessed
from the last substep, the system is solved, and the guess is mended until it stands.
"""

from sim.jit import Span, inline, part_of, raw_scratch
from sim.maths.scalar import clamp, sign
from sim.vehicle.parameters.drive import MAX_WHEELS
from sim.vehicle.stages.gears import overall_ratio
from sim.vehicle.stages.links import Shaft, solve_links
from sim.vehicle.stages.traction import Traction, begin_tractions, gripped, settle_tires, take_force
from sim.vehicle.state import Car

_MOST_PASSES = 10
_MOST_GUESSES = 8


@inline
def spin_implicitly(car: Car) -> None:
    """Take a substep of the engine and the wheels."""
    count, engine_speed, work = len(car.wheels), 0.0, 0.0
    shafts = part_of(raw_scratch(Shaft, MAX_WHEELS), 0, count)
    tractions = raw_scratch(Traction, MAX_WHEELS)
    for i in range(count):
        shafts[i].way = sign(car.wheels[i].spin)
    others = begin_tractions(car, tractions)
    for _ in range(_MOST_PASSES):
        stands = settle_tires(car, tractions, others)
        for guess in range(_MOST_GUESSES):
            _gather_shafts(car, tractions, shafts)
            engine_speed, work = solve_links(car, shafts)
            for i in range(count):
                wheel = car.wheels[i]
                tractions[i].spin = _braked_speed(shafts[wheel.leader]) * wheel.speed_ratio
            if guess + 1 == _MOST_GUESSES or not _mend_guess(car, tractions, shafts):
                break
        for i in range(count):
            stands &= take_force(car.wheels[i], tractions[i], _tire_force(car, i, tractions[i]))
        if stands:
            break

    for i in range(count):
        car.wheels[i].spin = tractions[i].spin
    car.state.engine_speed = engine_speed
    car.state.drive_work += work


@inline
def _gather_shafts(car: Car, tractions: Span[Traction], shafts: Span[Shaft]) -> None:
    """Add each wheel to the shaft of its leader, by virtual work, which conserves momentum."""
    ratio = overall_ratio(car.params.gearbox, car.state.gear)
    for i in range(len(shafts)):
        shaft = shafts[i]
        shaft.inertia = shaft.momentum = shaft.friction = shaft.gearing = shaft.given = 0.0
    for i in range(len(shafts)):
        wheel, params, traction = car.wheels[i], car.params.wheels[i], tractions[i]
        tie, shaft, radius = wheel.speed_ratio, shafts[wheel.leader], params.radius
        turning = params.inertia + car.dt * traction.rate * radius * radius
        momentum = turning * wheel.spin + car.dt * (wheel.direct_torque - radius * traction.force)
        shaft.inertia += tie * tie * (turning + car.dt * params.damping)
        shaft.momentum += tie * momentum
        shaft.friction += tie * car.dt * (wheel.brake_torque + wheel.resisting_torque)
        shaft.gearing += tie * ratio * wheel.torque_share
    for i in range(len(shafts)):
        shaft = shafts[i]
        is_held = shaft.inertia == 0.0 or (shaft.friction > 0.0 and shaft.way == 0.0)
        shaft.mobility = 0.0 if is_held else 1.0 / shaft.inertia


@inline
def _braked_speed(shaft: Shaft) -> float:
    """Let the brakes take what momentum they can, and no more."""
    momentum, mobility = shaft.momentum + shaft.given, shaft.mobility
    momentum -= clamp(momentum, -shaft.friction, shaft.friction)
    return momentum * mobility if mobility else momentum / shaft.inertia


@inline
def _tire_force(car: Car, index: int, traction: Traction) -> float:
    gain = (traction.spin - car.wheels[index].spin) * car.params.wheels[index].radius
    return traction.force + traction.rate * gain


@inline
def _mend_guess(car: Car, tractions: Span[Traction], shafts: Span[Shaft]) -> bool:
    """Tell whether any tire or brake has turned out otherwise than was guessed."""
    mended = False
    for i in range(len(shafts)):
        traction, shaft, force = tractions[i], shafts[i], _tire_force(car, i, tractions[i])
        most = gripped(car.wheels[i], traction, force)
        if abs(force) > abs(most):
            traction.force, traction.rate, mended = most, 0.0, True
        if shaft.friction > 0.0 and sign(traction.spin) != shaft.way:
            # Try holding before turning back.
            shaft.way, mended = 0.0 if shaft.way else sign(traction.spin), True
    return mended
