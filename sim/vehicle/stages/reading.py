"""Reads all the vehicles' actors: as the step begins, and again once the scene has moved them."""

from sim.collision.waking import join_awake, wake
from sim.jit import inline, kernel, maximum, minimum, reserve, share_out, subroutine
from sim.maths.vector import ZERO, dot, length, vec3
from sim.state.world import World
from sim.vehicle.frames import car_at, is_corrected, left_of
from sim.vehicle.stages.creep import measure_creep
from sim.vehicle.stages.gears import wants_first_gear
from sim.vehicle.stages.motion import pose_wheel
from sim.vehicle.stages.reactions import learn_looseness
from sim.vehicle.state import Car, Fleet

GRAIN = 16


@kernel
def read_actors(world: World, fleet: Fleet) -> None:
    """Wake the vehicles that have cause to."""
    reserve(world.awake, len(world.bodies))
    fleet.grain = GRAIN
    for i in range(len(fleet.vehicles)):
        car = car_at(world, fleet, i, world.dt)
        _follow_leader(car, fleet)
        if not world.bodies[car.state.body].slot:
            _wake_if_roused(car)
        if car.model.runs_users_code:
            fleet.grain = len(fleet.vehicles)


@inline
def begin_step(car: Car) -> None:
    """Start a vehicle's working copy."""
    state = car.state
    state.last_steer = state.commands.steer
    _observe(car)
    state.start_pose, state.start_velocity = car.world.bodies[state.body].pose, state.velocity
    state.impulse, state.angular_impulse, state.elapsed = ZERO, ZERO, 0.0
    for k in range(len(car.wheels)):
        wheel = car.wheels[k]
        wheel.road_impulse, wheel.resisting_torque = ZERO, 0.0
        wheel.start_jounce = wheel.jounce
        if state.asleep:
            wheel.spin = 0.0
    if state.asleep and car.params.drive == "engine":
        state.engine_speed = car.params.engine.idle_speed


@kernel
def observe_actors(world: World, fleet: Fleet) -> None:
    """Bring each vehicle's channels up to the end of the step."""
    share_out(world.crew, _end_step, (world, fleet), range(len(fleet.vehicles)), GRAIN)


@subroutine
def _end_step(world: World, fleet: Fleet, rows: range) -> None:
    for i in rows:
        car = car_at(world, fleet, i, world.dt)
        state, chassis = car.state, car.params.chassis
        if fleet.loose_ends[i].watches_road:
            if is_corrected(car):
                measure_creep(car)
            for k in range(len(car.wheels)):
                learn_looseness(car, car.wheels[k])
        if not state.asleep and world.substeps_done:  # Others' forces last for all its substeps.
            body = world.bodies[state.body]
            body.force, body.torque = state.outer_force, state.outer_torque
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
def _follow_leader(car: Car, fleet: Fleet) -> None:
    state, brakes, car.state.towed = car.state, (0.0, 0.0), False
    if state.leader:
        leader = fleet.vehicles[state.leader_row]
        (brake, handbrake), own = leader.led_brakes, leader.commands  # It may be a trailer too.
        brakes = maximum(brake, own.brake), maximum(handbrake, own.handbrake)
        state.towed = own.throttle > 0.0 or leader.towed
    if brakes != state.led_brakes:
        wake(car.world, state.body)
        state.led_brakes = brakes


@inline
def _wake_if_roused(car: Car) -> None:
    """Apply PhysX's rule, by which releasing the brakes is no cause. A road's waking is one."""
    world, state, commands = car.world, car.state, car.state.commands
    shifts = wants_first_gear(car) if commands.automatic else commands.gear_request != state.gear
    steers = commands.steer != state.last_steer
    if commands.throttle > 0.0 or steers or (shifts and car.params.drive == "engine"):
        wake(world, state.body)
    for i in range(len(car.wheels)):
        road = world.bodies[car.wheels[i].road_body]
        if car.wheels[i].on_ground and road.slot and road.motion == "dynamic":
            if car.params.suspension_model.push_back:
                join_awake(world, state.body)
            else:  # They share no island, so it must stay awake for as long as the road does.
                wake(world, state.body)
