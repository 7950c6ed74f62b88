"""The two ends of the vehicles' step: reading their actors, and writing them back."""

from sim.collision.waking import wake
from sim.jit import inline, kernel, minimum, part_of, push, reserve, subroutine
from sim.maths.scalar import sign
from sim.maths.vector import Vec3, cross, dot, length, vec3
from sim.state.solver import BodyRow
from sim.state.world import World
from sim.vehicle.frames import left_of
from sim.vehicle.gears import wants_first_gear
from sim.vehicle.motion import pose_wheel
from sim.vehicle.state import Car, Fleet, Wheel

_ROWS_PER_WHEEL = 3
_WHEELS_PER_BLOCK = 4  # PhysX orders its rows within blocks of this many wheels.


@inline
def car_at(world: World, fleet: Fleet, index: int, dt: float) -> Car:
    """Gather what the stages need to know of one vehicle."""
    state = fleet.vehicles[index]
    params = fleet.models[state.model]
    return Car(
        world, params, state, part_of(fleet.wheels, state.first_wheel, len(params.wheels)), dt
    )


@kernel
def read_actors(world: World, fleet: Fleet) -> None:
    """Wake the vehicles whose drivers ask for it, and copy every actor's state."""
    reserve(world.awake, len(world.bodies))
    for i in range(len(fleet.vehicles)):
        car = car_at(world, fleet, i, world.dt)
        state = car.state
        if not world.bodies[state.body].slot and _is_roused(car):
            wake(world, state.body)
        state.last_steer = state.commands.steer
        _observe(car)
        state.start_velocity = state.velocity
        if state.asleep:
            state.engine_speed = (
                car.params.engine.idle_speed if car.params.drive == "engine" else 0.0
            )
            for k in range(len(car.wheels)):
                car.wheels[k].spin = 0.0


@kernel
def write_actors(world: World, fleet: Fleet) -> None:
    """Hand each working velocity to its actor, and the last substep's rows to the solver.

    The working pose is dropped: the scene moves the actor, so that it can collide.
    """
    reserve(world.body_rows, len(world.body_rows) + _ROWS_PER_WHEEL * len(fleet.wheels))
    for i in range(len(fleet.vehicles)):
        car = car_at(world, fleet, i, world.dt)
        if car.state.asleep:
            continue
        body = world.bodies[car.state.body]
        body.velocity, body.spin = car.state.velocity, car.state.angular_velocity
        if body.wake_counter < car.params.chassis.keep_awake_below and _is_busy(car):
            body.wake_counter = world.settings.wake_time
        for first in range(0, len(car.wheels), _WHEELS_PER_BLOCK):
            _add_rows(car, first, min(first + _WHEELS_PER_BLOCK, len(car.wheels)))


@kernel
def observe_actors(world: World, fleet: Fleet) -> None:
    """Bring each vehicle's channels up to the end of the step."""
    for i in range(len(fleet.vehicles)):
        car = car_at(world, fleet, i, world.dt)
        state, chassis = car.state, car.params.chassis
        _observe(car)
        acceleration = (state.velocity - state.start_velocity) * (1.0 / world.dt)
        state.longitudinal_acceleration = dot(acceleration, state.rotation @ vec3(chassis.forward))
        state.lateral_acceleration = dot(acceleration, state.rotation @ left_of(chassis))


@kernel
def observe_new(world: World, fleet: Fleet, index: int) -> None:
    """Fill in the channels of a vehicle that has not been stepped. Its wheels show their sag."""
    car = car_at(world, fleet, index, 0.0)
    _observe(car)
    for i in range(len(car.wheels)):
        suspension = car.params.wheels[i].suspension
        weight = suspension.sprung_mass * length(vec3(world.settings.gravity))
        sag = weight / suspension.stiffness if suspension.stiffness > 0.0 else suspension.travel
        pose_wheel(car, i, minimum(sag, suspension.travel))


@inline
def _observe(car: Car) -> None:
    state, body = car.state, car.world.bodies[car.state.body]
    state.position, state.rotation = body.pose
    state.velocity, state.angular_velocity, state.asleep = body.velocity, body.spin, body.slot == 0
    state.speed = dot(state.velocity, state.rotation @ vec3(car.params.chassis.forward))
    state.yaw_rate = dot(state.angular_velocity, state.rotation @ vec3(car.params.chassis.up))


@inline
def _is_roused(car: Car) -> bool:
    """As in PhysX, releasing the brakes does not wake a vehicle."""
    commands = car.state.commands
    shifts = (
        wants_first_gear(car) if commands.automatic else commands.gear_request != car.state.gear
    )
    steers = commands.steer != car.state.last_steer
    return commands.throttle > 0.0 or steers or (shifts and car.params.drive == "engine")


@inline
def _is_busy(car: Car) -> bool:
    busy = car.state.commands.throttle > 0.0 or car.state.gear != car.state.target_gear
    for i in range(len(car.wheels)):
        spin, params = car.wheels[i].shown_spin, car.params.wheels[i]
        busy |= (
            0.5 * params.inertia * spin * spin / params.mass
            > car.params.chassis.options.sleep_threshold
        )
    return busy


@subroutine
def _add_rows(car: Car, first: int, end: int) -> None:
    tires, suspension = car.params.tire_model, car.params.suspension_model
    for i in range(first, end):
        if car.wheels[i].sticks_lengthwise:
            _add_row(
                car, car.wheels[i], car.wheels[i].ahead
            ).damping = tires.longitudinal_sticking.damping
    for i in range(first, end):
        if car.wheels[i].sticks_sideways:
            _add_row(
                car, car.wheels[i], car.wheels[i].leftward
            ).damping = tires.lateral_sticking.damping
    for i in range(first, end):
        wheel = car.wheels[i]
        if wheel.separation < 0.0 and suspension.limit != "none":
            direction = wheel.road_normal
            if suspension.limit == "suspension":
                direction = wheel.down * sign(dot(direction, wheel.down))
            if dot(direction, direction) > 0.0:
                row = _add_row(car, wheel, direction)
                row.kind = "limit"
                row.error, row.restitution = wheel.separation, suspension.limit_restitution


@subroutine
def _add_row(car: Car, wheel: Wheel, direction: Vec3) -> BodyRow:
    row = car.world.body_rows[push(car.world.body_rows)]
    row.body, row.direction, row.lever = car.state.body, direction, cross(wheel.tire_arm, direction)
    row.surface_speed = dot(wheel.road_velocity, direction)
    return row
