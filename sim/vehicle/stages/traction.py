"""Makes any tire model implicit, so that it is stable at any substep.

A tire's force falls by its ``rate`` for each unit of speed that its patch gains in the force's
direction. That gain is foreseen in two parts: what the forces as last found would give, and what
a change of this tire's own force adds. For the second, each tire takes the chassis to be as many
times lighter as there are tires on the ground, so that together they cannot overshoot. That errs
only while forces change, so it is repeated until they stand, which at speed they do at once.
"""

from sim.jit import Record, Span, inline, maximum, sqrt
from sim.maths.rotation import along, axes_of
from sim.maths.scalar import clamp
from sim.maths.vector import ZERO, Vec3, cross, dot, times, vec3
from sim.state.solver import Motion
from sim.vehicle.stages.reactions import road_mobility
from sim.vehicle.state import Car, Wheel

_SETTLED = 0.02  # Of a tire's force, or at the least of a thousandth of its grip.


class _Pull(Record):
    """What holds, throughout a substep, for one of a tire's two directions."""

    lever: Vec3  # In the chassis frame.
    asked: float  # The force that the tire's model gave.
    own: float  # The speed that it takes its patch to gain per unit of force.
    give: float  # That, and what its road gains.
    turning: float  # The speed that it gains because it turns with the car.


class Traction(Record):
    """The force along a tire is ``force + rate * (rim speed gained)``."""

    force: float
    rate: float
    spin: float  # Of its wheel, as the substep would end.
    ahead: _Pull
    leftward: _Pull


@inline
def begin_tractions(car: Car, tractions: Span[Traction]) -> Motion:
    """Note what the models ask for. The first guess is the force of the last substep.

    Return the force of all else on the chassis, and its moment in the chassis frame.
    """
    state, axes, time = car.state, axes_of(car.state.rotation), 0.0
    for i in range(len(car.wheels)):
        time += car.dt if car.wheels[i].grip > 0.0 else 0.0
    body = car.world.bodies[state.body]
    mass, inertia = body.inverse_mass * time, body.inverse_inertia * time
    for i in range(len(car.wheels)):
        wheel, ahead, leftward = car.wheels[i], tractions[i].ahead, tractions[i].leftward
        for pull, direction in (ahead, wheel.ahead), (leftward, wheel.leftward):
            lever = pull.lever = along(axes, cross(wheel.tire_arm, direction))
            pull.own = pull.give = mass + dot(lever, times(lever, inertia))
        if wheel.road_yields:
            ahead.give += road_mobility(car, wheel, wheel.ahead) * car.dt
            leftward.give += road_mobility(car, wheel, wheel.leftward) * car.dt
        turn = dot(state.angular_velocity, wheel.road_normal) * car.dt
        travel = state.velocity - wheel.road_velocity
        ahead.turning = turn * dot(travel, wheel.leftward)
        leftward.turning = -turn * dot(travel, wheel.ahead)
        ahead.asked, leftward.asked = wheel.longitudinal_force, wheel.lateral_force
        last = wheel.tire_force if wheel.grip > 0.0 else ZERO
        wheel.longitudinal_force = dot(last, wheel.ahead)
        wheel.lateral_force = dot(last, wheel.leftward)
    rate = 1.0 / car.dt
    return Motion(state.impulse * rate, along(axes, state.angular_impulse) * rate)


@inline
def settle_tires(car: Car, tractions: Span[Traction], others: Motion) -> bool:
    """Renew each lateral force, and give each lengthwise one as a function of the wheel's spin.

    Tell whether the lateral ones stand.
    """
    (force, moment), stands = others, True
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        force += wheel.ahead * wheel.longitudinal_force
        moment += tractions[i].ahead.lever * wheel.longitudinal_force

    outlook = _outlook(car, tractions, force, moment)
    for i in range(len(car.wheels)):
        wheel, pull = car.wheels[i], tractions[i].leftward
        last, rate = wheel.lateral_force, wheel.lateral_rate
        foreseen, _ = _foreseen(outlook, wheel, pull, wheel.leftward, rate, last)
        wheel.lateral_force = _within_grip(foreseen, wheel, pull, tractions[i].ahead.asked)
        stands &= _stands(wheel, wheel.lateral_force, last, rate * pull.own)

    outlook = _outlook(car, tractions, force, moment)
    for i in range(len(car.wheels)):
        wheel, traction = car.wheels[i], tractions[i]
        pull, last, rate = traction.ahead, wheel.longitudinal_force, wheel.longitudinal_rate
        traction.force, traction.rate = _foreseen(outlook, wheel, pull, wheel.ahead, rate, last)
    return stands


@inline
def gripped(wheel: Wheel, traction: Traction, force: float) -> float:
    """Return as much of a lengthwise force as a tire can give."""
    return _within_grip(force, wheel, traction.ahead, wheel.lateral_force)


@inline
def take_force(wheel: Wheel, traction: Traction, force: float) -> bool:
    """Renew a tire's lengthwise force, and tell whether it stands."""
    last, force = wheel.longitudinal_force, gripped(wheel, traction, force)
    wheel.longitudinal_force = force
    return _stands(wheel, force, last, wheel.longitudinal_rate * traction.ahead.own)


@inline
def _stands(wheel: Wheel, force: float, last: float, feedback: float) -> bool:
    return abs(force - last) * feedback <= _SETTLED * (abs(force) + 1e-3 * wheel.grip)


@inline
def _within_grip(force: float, wheel: Wheel, pull: _Pull, other: float) -> float:
    """Cut a force to what the circle of grip leaves beside the other, or to what was asked."""
    room = wheel.grip * wheel.grip - other * other
    if force * force <= room:
        return force
    limit = maximum(sqrt(maximum(room, 0.0)), abs(pull.asked))
    return clamp(force, -limit, limit)


@inline
def _outlook(car: Car, tractions: Span[Traction], force: Vec3, moment: Vec3) -> Motion:
    """Add the lateral forces as they stand, and return what the chassis would gain by them all."""
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        force += wheel.leftward * wheel.lateral_force
        moment += tractions[i].leftward.lever * wheel.lateral_force
    body, gravity = car.world.bodies[car.state.body], vec3(car.world.settings.gravity)
    return Motion(
        force * (body.inverse_mass * car.dt) + gravity * car.dt,
        times(moment, body.inverse_inertia * car.dt),
    )


@inline
def _foreseen(
    outlook: Motion, wheel: Wheel, pull: _Pull, direction: Vec3, rate: float, last: float
) -> tuple[float, float]:
    """Solve F = asked - rate (gain + own (F - last) + road F), and return F with its new rate."""
    if wheel.grip <= 0.0:
        return 0.0, 0.0
    gain = dot(outlook.linear, direction) + dot(outlook.angular, pull.lever) + pull.turning
    share = 1.0 / (1.0 + rate * pull.give)
    return (pull.asked - rate * (gain - pull.own * last)) * share, rate * share
