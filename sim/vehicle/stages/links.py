"""The links between shafts, in the corrected behaviour: the clutch, and limited slip.

Each passes an impulse from one side to the other, so none can make momentum or energy.
"""

from sim.jit import Record, Span, inline, maximum, minimum, scratch, subroutine
from sim.maths.scalar import clamp
from sim.vehicle.parameters.drive import SlipLimit
from sim.vehicle.stages.engine import engine_damping, fire_engine
from sim.vehicle.stages.gears import clutch_engagement, overall_ratio
from sim.vehicle.state import Car

_SLIP_LIMITS = 3  # The front axle, the rear one, and the centre.
_MOST_SWEEPS = 60
_SETTLED = 1e-6  # A sweep that changes the impulses by less than this share is the last.


class Shaft(Record):
    """A wheel, or a track: inertia * speed = momentum + given - way * friction."""

    inertia: float  # With what its damping and its tire add in a substep.
    momentum: float
    friction: float  # The greatest impulse of its brakes.
    gearing: float  # Its impulse per unit of the clutch's; and likewise the clutch's speed.
    way: float  # The sign of its speed. At 0, any brakes hold it.
    mobility: float  # 1 / inertia, or 0 while they do.
    given: float  # The impulse of the links.


@inline
def _speed(shaft: Shaft) -> float:
    return (shaft.momentum + shaft.given - shaft.way * shaft.friction) * shaft.mobility


@inline
def solve_links(car: Car, shafts: Span[Shaft]) -> tuple[float, float]:
    """Set the impulse ``given`` to each shaft. Return the engine's new speed, and its work."""
    params, state, differential = car.params, car.state, car.params.differential
    for i in range(len(shafts)):
        car.wheels[i].drive_torque = car.wheels[i].direct_torque
    if params.drive != "engine":
        return 0.0, 0.0
    inertia = params.engine.inertia + car.dt * engine_damping(car)
    momentum = params.engine.inertia * state.engine_speed + car.dt * fire_engine(car)
    limited = differential.type == "four_wheel" and differential.rate > 0.0
    clutch, limits = 0.0, scratch(float, _SLIP_LIMITS)
    for _ in range(_MOST_SWEEPS if limited else 1):
        change = _limit_slip(car, shafts, limits) if limited else 0.0
        before, clutch = clutch, _pass_through_clutch(car, shafts, clutch, inertia, momentum)
        size = abs(clutch) + abs(limits[0]) + abs(limits[1]) + abs(limits[2])
        if change + abs(clutch - before) <= _SETTLED * size:
            break

    idle = params.engine.idle_speed
    speed = clamp((momentum - clutch) * (1.0 / inertia), idle, params.engine.max_speed)
    if clutch >= momentum - inertia * idle:  # Components ask whether it idles, so round exactly.
        speed = idle
    state.engine_torque += (inertia * speed + clutch - momentum) / car.dt  # Idling, or the limiter.
    state.clutch_slip, ratio = speed, overall_ratio(params.gearbox, state.gear)
    for i in range(len(shafts)):
        wheel = car.wheels[i]
        state.clutch_slip -= shafts[i].gearing * _speed(shafts[i])
        wheel.drive_torque += (
            shafts[i].given if limited else ratio * wheel.torque_share * clutch
        ) * (1.0 / car.dt)
    return speed, maximum(state.engine_torque, 0.0) * speed * car.dt


@inline
def _pass_through_clutch(
    car: Car, shafts: Span[Shaft], old: float, inertia: float, momentum: float
) -> float:
    """Solve impulse = h K (engine speed - gearbox speed), and return that impulse.

    The engine keeps within its speeds. Rather than stall it, the clutch slips more.
    """
    engine, gearbox_speed, mobility = car.params.engine, 0.0, 0.0
    for i in range(len(shafts)):
        shaft = shafts[i]
        gearbox_speed += shaft.gearing * _speed(shaft)
        mobility += shaft.gearing * shaft.gearing * shaft.mobility
    gearbox_speed -= mobility * old
    grip = car.dt * clutch_engagement(car) * car.params.clutch.strength
    impulse = (
        grip * (momentum - gearbox_speed * inertia) / (inertia + grip * (mobility * inertia + 1.0))
    )
    speed = (momentum - impulse) * (1.0 / inertia)
    if not engine.idle_speed <= speed <= engine.max_speed:
        speed = clamp(speed, engine.idle_speed, engine.max_speed)
        impulse = grip * (speed - gearbox_speed) / (1.0 + grip * mobility)
    creep = car.dt * car.params.clutch.creep * engine.peak_torque if engine.idle_speed else 0.0
    impulse = minimum(impulse, maximum(momentum - inertia * engine.idle_speed, creep))
    for i in range(len(shafts)):
        shafts[i].given += shafts[i].gearing * (impulse - old)
    return impulse


@subroutine
def _limit_slip(car: Car, shafts: Span[Shaft], limits: Span[float]) -> float:
    """Visit the three limits, and return how much their impulses changed."""
    differential, change = car.params.differential, 0.0
    (a, b), (c, d) = differential.front_wheels, differential.rear_wheels
    for k in range(_SLIP_LIMITS):
        limit = (
            differential.front if k == 0 else differential.rear if k == 1 else differential.centre
        )
        firsts, seconds = (
            ((a, a), (b, b)) if k == 0 else ((c, c), (d, d)) if k == 1 else ((a, b), (c, d))
        )
        before, limits[k] = (
            limits[k],
            _hold_together(car, shafts, limit, firsts, seconds, limits[k]),
        )
        change += abs(limits[k] - before)
    return change


@inline
def _hold_together(
    car: Car,
    shafts: Span[Shaft],
    limit: SlipLimit,
    firsts: tuple[int, int],
    seconds: tuple[int, int],
    old: float,
) -> float:
    """Pass an impulse from the faster side to the slower, if their ratio would exceed the bias.

    Each side is two wheels, or one wheel twice.
    """
    difference, total, mobility = 0.0, 0.0, 0.0
    for k in range(2):
        first, second = firsts[k], seconds[k]
        difference += _speed(shafts[first]) - _speed(shafts[second])
        total += car.wheels[first].spin + car.wheels[second].spin
        mobility += shafts[first].mobility + shafts[second].mobility
    mobility *= 2.0 if firsts[0] == firsts[1] else 1.0
    if limit.bias < 1.0 or mobility == 0.0:
        return old
    allowed, free = (
        abs(total) * (limit.bias - 1.0) / (limit.bias + 1.0),
        difference + mobility * old,
    )
    impulse = (free - clamp(free, -allowed, allowed)) / mobility
    for k in range(2):
        shafts[firsts[k]].given -= impulse - old
        shafts[seconds[k]].given += impulse - old
    return impulse
