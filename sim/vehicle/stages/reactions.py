"""How a dynamic road gives way to the wheels on it.

A tire must foresee that a raft will slide from under it, or it would overshoot. But a plank that
lies on the ground will not, however light. So each wheel learns how loose its road is, by comparing
the speed that the road gained in the last step with what a free body would have.
"""

from sim.collision.waking import join_awake
from sim.jit import inline, maximum, minimum, push, subroutine
from sim.maths.rotation import axes_of
from sim.maths.vector import Vec3, capped, cross, dot, flattened, length, vec3
from sim.vehicle.frames import mobility_of
from sim.vehicle.parameters.wheel import WheelParams
from sim.vehicle.state import Car, Wheel

_MOST_TRAVEL = 5.0  # In tolerances; how far a wheel's force may take a free body in one step.
_CAUTION = 4.0  # A road that gains a quarter of a free body's speed is taken to be free.
_LINGERING = 0.25  # Of its looseness, what is left after a step in which it has held.


@subroutine
def road_mobility(car: Car, wheel: Wheel, direction: Vec3) -> float:
    """Return the speed that the road gains per unit of impulse, if all its tires push alike."""
    road, sharing = car.world.bodies[wheel.road_body], 0
    for i in range(len(car.wheels)):
        sharing += car.wheels[i].road_body == wheel.road_body
    arm = wheel.road_point - road.pose.position
    return (
        mobility_of(road, axes_of(road.pose.rotation), arm, direction) * sharing * wheel.looseness
    )


@inline
def learn_looseness(car: Car, wheel: Wheel) -> None:
    """See how the road has moved, now that the scene has had its say."""
    loose, expected = 0.0, wheel.expected_gain
    if expected > 0.0:
        gain = _road_velocity(car, wheel) - wheel.road_start_velocity
        loose = minimum(_CAUTION * length(flattened(gain, wheel.down)) / expected, 1.0)
    if expected > 0.0 or not wheel.road_yields:
        wheel.looseness = maximum(loose, _LINGERING * wheel.looseness - 1e-9)
    wheel.expected_gain = 0.0


@inline
def _road_velocity(car: Car, wheel: Wheel) -> Vec3:
    road = car.world.bodies[wheel.road_body]
    return road.velocity + cross(road.spin, wheel.road_point - wheel.road_pose.position)


@subroutine
def move_road(car: Car, wheel: Wheel) -> None:
    """Let a dynamic road give way to its tire for the rest of the step."""
    ahead = wheel.longitudinal_force * road_mobility(car, wheel, wheel.ahead)
    leftward = wheel.lateral_force * road_mobility(car, wheel, wheel.leftward)
    wheel.road_velocity -= (wheel.ahead * ahead + wheel.leftward * leftward) * car.dt
    wheel.road_impulse += wheel.tire_force * car.dt


@subroutine
def push_road(car: Car, wheel: Wheel, params: WheelParams) -> None:
    """Give a dynamic road the wheel's force, but no more speed than the wheel could give it.

    A heavy body thus gets the whole reaction, while a pebble is not fired away. Nor is that pressed
    into the ground: contacts are as stiff as their bodies are heavy, so acceleration is capped too.
    """
    state, strut = car.state, params.suspension
    road = car.world.bodies[wheel.road_body]
    join_awake(car.world, wheel.road_body)
    # It must have time to start moving once the wheel has left it.
    road.wake_counter = maximum(road.wake_counter, car.world.bodies[state.body].wake_counter)
    fastest = _MOST_TRAVEL * car.world.settings.contacts.tolerance / (car.dt * car.dt)
    strongest = fastest / road.inverse_mass
    force = capped(wheel.road_impulse * (-1.0 / car.dt), strongest)
    downward = maximum(dot(force, wheel.down), 0.0)
    sideways = force - wheel.down * downward
    carrier = state.velocity + cross(state.angular_velocity, wheel.patch_arm)
    slack = 2.0 * length(vec3(car.world.settings.gravity)) * car.dt
    slack *= length(force) * car.dt / length(wheel.road_impulse)
    if downward > 0.0:
        resistance = strut.damping + strut.stiffness * car.dt
        extension = downward / resistance - wheel.jounce_rate if resistance > 0.0 else 0.0
        speed = dot(carrier, wheel.down) + maximum(extension, 0.0) + slack
        _add_load(car, wheel, wheel.down, downward, speed)
    if length(sideways) > 0.0:
        direction = sideways * (1.0 / length(sideways))
        tread = carrier - wheel.ahead * (wheel.spin * params.radius)
        speed, wheel.road_start_velocity = dot(tread, direction) + slack, _road_velocity(car, wheel)
        _add_load(car, wheel, direction, length(sideways), speed)
        free_gain = length(sideways) * road.inverse_mass * car.dt
        wheel.expected_gain = minimum(free_gain, speed - dot(wheel.road_start_velocity, direction))


@inline
def _add_load(car: Car, wheel: Wheel, direction: Vec3, force: float, speed: float) -> None:
    row = car.world.body_rows[push(car.world.body_rows)]
    row.kind, row.body, row.other = "load", wheel.road_body, car.state.body
    row.direction, row.force, row.speed = direction, force, speed
    row.lever = road_lever(car, wheel, direction)


@inline
def road_lever(car: Car, wheel: Wheel, direction: Vec3) -> Vec3:
    """Return the lever of a row at the road's end."""
    return cross(wheel.road_point - car.world.bodies[wheel.road_body].pose.position, direction)
