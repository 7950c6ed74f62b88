"""Makes any tire model implicit, so that it is stable at any substep.

A tire's force falls by its ``rate`` for each unit of speed that its patch gains in the force's
direction. That gain is foreseen in two parts: what the forces as last found would give, and what
a change of this tire's own force adds. For the second, each tire takes the chassis to be as many
times lighter as there are tires on the ground, so that together they cannot overshoot. That errs
only while forces change, so it is repeated until they stand, which at speed they do at once.
"""

from sim.jit import inline, maximum, sqrt
from sim.maths.rotation import Mat3, along, axes_of
from sim.maths.scalar import clamp
from sim.maths.vector import ZERO, Vec3, cross, dot, times, vec3
from sim.state.solver import Motion
from sim.vehicle.frames import mobility_of
from sim.vehicle.stages.reactions import gives_way, road_mobility
from sim.vehicle.state import Car, Wheel

_SETTLED = 0.02  # Of a tire's force, or at the least of a thousandth of its grip.


@inline
def begin_tractions(car: Car) -> None:
    """Note what the models ask for. The first guess is the force of the last substep."""
    axes, body, gripping = axes_of(car.state.rotation), car.world.bodies[car.state.body], 0
    for i in range(len(car.wheels)):
        gripping += car.wheels[i].grip > 0.0
    for i in range(len(car.wheels)):
        wheel, traction = car.wheels[i], car.wheels[i].traction
        traction.model_force, traction.model_lateral_force = (
            wheel.longitudinal_force,
            wheel.lateral_force,
        )
        traction.own = mobility_of(body, axes, wheel.tire_arm, wheel.ahead) * gripping * car.dt
        traction.lateral_own = (
            mobility_of(body, axes, wheel.tire_arm, wheel.leftward) * gripping * car.dt
        )
        last = wheel.tire_force if wheel.grip > 0.0 else ZERO
        wheel.longitudinal_force, wheel.lateral_force = (
            dot(last, wheel.ahead),
            dot(last, wheel.leftward),
        )


@inline
def settle_tires(car: Car) -> bool:
    """Renew each lateral force, and give each lengthwise one as a function of the wheel's spin.

    Tell whether the lateral ones stand.
    """
    axes, stands = axes_of(car.state.rotation), True
    outlook = _outlook(car, axes)
    for i in range(len(car.wheels)):
        wheel, traction = car.wheels[i], car.wheels[i].traction
        asked, last, own = traction.model_lateral_force, wheel.lateral_force, traction.lateral_own
        force, _ = _foreseen(
            car, outlook, wheel, wheel.leftward, asked, wheel.lateral_rate, own, last
        )
        limit = _room_beside(wheel.grip, traction.model_force, asked)
        wheel.lateral_force = clamp(force, -limit, limit)
        stands &= _stands(wheel, wheel.lateral_force, last, wheel.lateral_rate * own)

    outlook = _outlook(car, axes)
    for i in range(len(car.wheels)):
        wheel, traction = car.wheels[i], car.wheels[i].traction
        asked, last, own = traction.model_force, wheel.longitudinal_force, traction.own
        traction.force, traction.rate = _foreseen(
            car, outlook, wheel, wheel.ahead, asked, wheel.longitudinal_rate, own, last
        )
        traction.limit = _room_beside(wheel.grip, wheel.lateral_force, asked)
    return stands


@inline
def take_force(wheel: Wheel, force: float) -> bool:
    """Renew a tire's lengthwise force, and tell whether it stands."""
    traction = wheel.traction
    last, wheel.longitudinal_force = (
        wheel.longitudinal_force,
        clamp(force, -traction.limit, traction.limit),
    )
    return _stands(wheel, wheel.longitudinal_force, last, wheel.longitudinal_rate * traction.own)


@inline
def _stands(wheel: Wheel, force: float, last: float, feedback: float) -> bool:
    return abs(force - last) * feedback <= _SETTLED * (abs(force) + 1e-3 * wheel.grip)


@inline
def _room_beside(grip: float, other: float, own: float) -> float:
    """Return what the circle of grip leaves for one force, which is no less than it has."""
    return maximum(sqrt(maximum(grip * grip - other * other, 0.0)), abs(own))


@inline
def _outlook(car: Car, axes: Mat3) -> Motion:
    """Return what the chassis would gain over the substep by the forces as they stand."""
    state, body = car.state, car.world.bodies[car.state.body]
    impulse, twist = state.impulse, state.angular_impulse
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        push = (
            wheel.ahead * wheel.longitudinal_force + wheel.leftward * wheel.lateral_force
        ) * car.dt
        impulse, twist = impulse + push, twist + cross(wheel.tire_arm, push)
    linear = impulse * body.inverse_mass + vec3(car.world.settings.gravity) * car.dt
    return Motion(linear, axes @ times(along(axes, twist), body.inverse_inertia))


@inline
def _foreseen(
    car: Car,
    outlook: Motion,
    wheel: Wheel,
    direction: Vec3,
    asked: float,
    rate: float,
    own: float,
    last: float,
) -> tuple[float, float]:
    """Solve F = asked - rate (gain + own (F - last) + road F), and return F with its new rate."""
    if wheel.grip <= 0.0:
        return 0.0, 0.0
    state, normal = car.state, wheel.road_normal
    turning = normal * (
        dot(state.angular_velocity, normal) * car.dt
    )  # The tire turns with the car.
    linear = outlook.linear - cross(turning, state.velocity - wheel.road_velocity)
    gain = dot(linear + cross(outlook.angular, wheel.tire_arm), direction)
    road = road_mobility(car, wheel, direction) * car.dt if gives_way(car, wheel) else 0.0
    share = 1.0 / (1.0 + rate * (own + road))
    return (asked - rate * (gain - own * last)) * share, rate * share
