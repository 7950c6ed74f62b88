"""The forces of springs, dampers and anti-roll bars, in both behaviours."""

from sim.jit import inline, maximum, minimum
from sim.maths.rotation import Mat3
from sim.maths.vector import ZERO, Vec3, cross, dot, flattened, vec3
from sim.vehicle.frames import is_corrected, mobility_of
from sim.vehicle.parameters.wheel import Suspension
from sim.vehicle.state import Car, Wheel

MOST_LEVERAGE = 2.0
_MOST_STOPPING = 1.5  # The dampers may take this share of a speed in one substep; 2 is unstable.


@inline
def twist_bars(car: Car) -> None:
    """Find what the bars add to each spring. If corrected, a bar can also lift a wheel."""
    bars, wheels = car.params.anti_roll_bars, car.wheels
    for i in range(len(wheels)):
        wheels[i].bar_force = 0.0
    for i in range(len(bars) if is_corrected(car) else 0):
        first, second = bars[i].wheels
        _lift(car, first, second, bars[i].stiffness)
        _lift(car, second, first, bars[i].stiffness)
    for i in range(len(bars)):
        one, other = wheels[bars[i].wheels[0]], wheels[bars[i].wheels[1]]
        force = bars[i].stiffness * (one.jounce - other.jounce)
        one.bar_force += force
        other.bar_force -= force


@inline
def _lift(car: Car, index: int, partner: int, bar: float) -> None:
    """Hang a wheel, which has no weight, no lower than where its spring balances the bar."""
    wheel, suspension = car.wheels[index], car.params.wheels[index].suspension
    pull = bar * car.wheels[partner].jounce
    if pull > (suspension.stiffness + bar) * wheel.jounce:
        jounce = minimum(pull / (suspension.stiffness + bar), suspension.travel)
        wheel.separation += jounce - wheel.jounce
        wheel.jounce, wheel.on_ground = jounce, wheel.separation <= 0.0


@inline
def twist_chassis(car: Car) -> None:
    """In PhysX only the bars' moments reach the chassis, and no tire's load changes."""
    for i in range(len(car.wheels) if len(car.params.anti_roll_bars) else 0):
        wheel = car.wheels[i]
        if wheel.jounce != 0.0:
            car.state.angular_impulse -= cross(wheel.spring_arm, wheel.down) * (
                wheel.bar_force * car.dt
            )


@inline
def _spring_force(car: Car, wheel: Wheel, suspension: Suspension) -> float:
    """PhysX 4's spring carries the sprung weight at its rest position, whatever its stiffness."""
    if car.params.suspension_model.force == "standard":
        return suspension.stiffness * wheel.jounce
    carried = suspension.sprung_mass * maximum(
        dot(vec3(car.world.settings.gravity), wheel.down), 0.0
    )
    from_rest = wheel.jounce + suspension.rest_distance - suspension.travel
    return maximum(carried + suspension.stiffness * from_rest, 0.0)


@inline
def physx_load(
    car: Car, wheel: Wheel, suspension: Suspension, impulse: Vec3, angular_impulse: Vec3
) -> float:
    """Add up the spring, the damper, and the weight that the linkage carries across them.

    That weight includes the impulses of earlier components. Nothing is clamped, so a damper that
    extends fast pulls the chassis down.
    """
    model, normal = car.params.suspension_model, wheel.road_normal
    strut = _spring_force(car, wheel, suspension) + suspension.damping * wheel.jounce_rate
    if not model.project_force:
        return strut
    weight = vec3(car.world.settings.gravity) * suspension.sprung_mass
    if model.force == "standard" and (impulse != ZERO or angular_impulse != ZERO):
        arm = car.state.rotation @ vec3(suspension.attachment)
        impulse += cross(angular_impulse, arm) * (1.0 / dot(arm, arm)) if arm != ZERO else ZERO
        weight += impulse * (suspension.sprung_mass / (car.params.chassis.mass * car.dt))
    bears = (
        dot(weight, normal) < 0.0 if model.force == "standard" else dot(weight, wheel.down) > 0.0
    )
    linkage = dot(normal, flattened(weight, wheel.down)) if bears else 0.0
    return -dot(normal, wheel.down) * strut - linkage


@inline
def corrected_load(
    car: Car, axes: Mat3, wheel: Wheel, suspension: Suspension, grounded: int
) -> float:
    """Return the load that does just the work that the strut stores or loses. It never pulls.

    A strut at an angle to the road compresses by 1 / cosine for each unit that the chassis sinks,
    which is thus its leverage. Towards a right angle the leverage is faded out instead.
    """
    state, normal = car.state, wheel.road_normal
    cosine, leverage = maximum(-dot(normal, wheel.down), 0.0), 1.0
    if car.params.suspension_model.project_force:
        squarely = cosine * MOST_LEVERAGE > 1.0
        leverage = 1.0 / cosine if squarely else cosine * MOST_LEVERAGE * MOST_LEVERAGE
    velocity = state.velocity + cross(state.angular_velocity, wheel.spring_arm)
    sinking = dot(wheel.road_velocity - velocity, normal)
    wheel.jounce_rate = sinking * leverage

    mobility = mobility_of(car.world.bodies[state.body], axes, wheel.spring_arm, normal) * grounded
    damping = suspension.damping * leverage * leverage
    if damping * mobility * car.dt > _MOST_STOPPING:
        damping = _MOST_STOPPING / (mobility * car.dt)
    spring = _spring_force(car, wheel, suspension) + wheel.bar_force
    return maximum(spring * leverage + damping * sinking, 0.0)
