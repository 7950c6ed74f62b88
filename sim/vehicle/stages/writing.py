"""Writes all the vehicles' results to the scene: velocities, wheel shapes and solver rows."""

import math

from sim.collision.proxies import follow_body
from sim.jit import inline, kernel, maximum, push, reserve, share_out, subroutine
from sim.maths.rotation import Transform, along, axes_of
from sim.maths.scalar import sign
from sim.maths.vector import ZERO, Vec3, cross, dot, length, times, vec3
from sim.state.solver import BodyRow
from sim.state.world import World
from sim.vehicle.frames import axle_rotation, car_at, compliant_hub, is_corrected, steepest_cosine
from sim.vehicle.stages.creep import rolls_slowly
from sim.vehicle.stages.reactions import push_road, road_lever
from sim.vehicle.stages.reading import GRAIN
from sim.vehicle.state import Car, Fleet, LooseEnds, Wheel

_ROWS_PER_WHEEL = 5
_SETTLED = 1e-3  # Travels per second. If corrected, springs that move faster keep a vehicle awake.
_WHEELS_PER_BLOCK = 4  # PhysX orders its rows within blocks of this many wheels.


@kernel
def write_actors(world: World, fleet: Fleet) -> None:
    """Hand each working velocity to its actor, and the last substep's rows to the solver.

    The working pose is dropped: the scene moves the actor, so that it can collide.
    """
    reserve(world.body_rows, len(world.body_rows) + _ROWS_PER_WHEEL * len(fleet.wheels))
    reserve(world.awake, len(world.bodies))
    share_out(world.crew, _write_own, (world, fleet), range(len(fleet.vehicles)), GRAIN)
    for i in range(len(fleet.vehicles)):
        if fleet.loose_ends[i].has_rows:
            car = car_at(world, fleet, i, world.dt)
            for k in range(len(car.wheels)):
                if _pushes_road(car.wheels[k]):
                    push_road(car, car.wheels[k], car.params.wheels[k])
            for first in range(0, len(car.wheels), _WHEELS_PER_BLOCK):
                _add_rows(car, first, min(first + _WHEELS_PER_BLOCK, len(car.wheels)))


@subroutine
def _write_own(world: World, fleet: Fleet, rows: range) -> None:
    for i in rows:
        car = car_at(world, fleet, i, world.dt)
        if not car.state.asleep:
            _write_motion(car)
            if car.params.wheel_shapes.enabled:
                _pose_wheel_shapes(car)


@inline
def sum_up(car: Car, ends: LooseEnds) -> None:
    """Follow a vehicle's sequence, while its wheels are at hand."""
    ends.has_rows = ends.watches_road = False
    if car.state.asleep:
        return
    body = car.world.bodies[car.state.body]
    if body.wake_counter < car.params.chassis.keep_awake_below and _is_busy(car):
        body.wake_counter = car.world.settings.wake_time
    for i in range(len(car.wheels)):
        wheel = car.wheels[i]
        sticks = wheel.sticks_lengthwise or wheel.sticks_sideways
        ends.has_rows |= sticks or wheel.separation < 0.0 or _pushes_road(wheel)
        ends.watches_road |= wheel.hold != 0.0 or wheel.looseness != 0.0 or wheel.road_yields
        ends.watches_road |= is_corrected(car) and rolls_slowly(car, i)


@inline
def _pushes_road(wheel: Wheel) -> bool:
    return wheel.road_yields and wheel.road_impulse != ZERO


@inline
def _write_motion(car: Car) -> None:
    state, body = car.state, car.world.bodies[car.state.body]
    state.outer_force, state.outer_torque = body.force, body.torque
    if car.params.chassis.update_mode == "velocity":
        body.velocity, body.spin = state.velocity, state.angular_velocity
        return
    # The scene damps before it accelerates, so the gains are damped here.
    axes, options = axes_of(body.pose.rotation), body.options
    gain = (state.velocity - body.velocity) * maximum(1.0 / car.dt - options.linear_damping, 0.0)
    spin_up = (state.angular_velocity - body.spin) * maximum(
        1.0 / car.dt - options.angular_damping, 0.0
    )
    body.force += gain * car.params.chassis.mass
    body.torque += axes @ times(along(axes, spin_up), vec3(car.params.chassis.inertia))


@inline
def _is_busy(car: Car) -> bool:
    busy = car.state.commands.throttle > 0.0 or car.state.gear != car.state.target_gear
    threshold = car.params.chassis.options.sleep_threshold
    for i in range(len(car.wheels)):
        wheel, params = car.wheels[i], car.params.wheels[i]
        energy = 0.5 * params.inertia * wheel.shown_spin * wheel.shown_spin
        busy |= energy / params.mass > threshold or wheel.direct_torque != 0.0
        settling = abs(wheel.jounce - wheel.start_jounce) / (params.suspension.travel * car.dt)
        busy |= is_corrected(car) and settling > _SETTLED
    return busy


@subroutine
def _pose_wheel_shapes(car: Car) -> None:
    """Pose the shapes that follow the chassis's boxes, one for each enabled wheel."""
    shapes, body, model = (
        car.world.shapes,
        car.world.bodies[car.state.body],
        car.params.suspension_model,
    )
    row, lying, cosine = body.first_shape, axle_rotation(car.params.chassis), steepest_cosine(car)
    for _ in range(len(car.params.chassis.boxes)):
        row = shapes[row].next_shape
    for i in range(len(car.wheels)):
        wheel, shape = car.wheels[i], shapes[row]
        if wheel.enabled:
            hub = compliant_hub(car, wheel, car.params.wheels[i].suspension)
            shape.local_pose = Transform(wheel.centre, hub.rotation * lying)
            shape.swing_radius = length(wheel.centre) + length(shape.solid.half_extents)
            follow_body(shape, body)
            shape.tread.cosine, shape.tread.down = cosine, wheel.down
            shape.tread.road_mask, shape.tread.on_dynamic = model.mask, model.surfaces == "all"
            row = shape.next_shape


@subroutine
def _add_rows(car: Car, first: int, end: int) -> None:
    tires, suspension = car.params.tire_model, car.params.suspension_model
    for i in range(first, end):
        wheel = car.wheels[i]
        if wheel.sticks_lengthwise:
            _add_row(car, wheel, wheel.ahead).damping = tires.longitudinal_sticking.damping
    for i in range(first, end):
        wheel = car.wheels[i]
        if wheel.sticks_sideways:
            _add_row(car, wheel, wheel.leftward).damping = tires.lateral_sticking.damping
    for i in range(first, end):
        wheel = car.wheels[i]
        if wheel.separation < 0.0 and suspension.limit != "none":
            direction = wheel.road_normal
            if suspension.limit == "suspension":
                direction = wheel.down * sign(dot(direction, wheel.down))
            if dot(direction, direction) > 0.0:
                row, fastest = (
                    _add_row(car, wheel, direction),
                    car.world.settings.contacts.max_push_speed,
                )
                row.kind, row.max_push_speed = "limit", fastest if is_corrected(car) else math.inf
                row.lever = cross(
                    wheel.spring_arm if is_corrected(car) else wheel.tire_arm, direction
                )
                row.error, row.restitution = wheel.separation, suspension.limit_restitution


@subroutine
def _add_row(car: Car, wheel: Wheel, direction: Vec3) -> BodyRow:
    row = car.world.body_rows[push(car.world.body_rows)]
    row.body, row.direction, row.lever = car.state.body, direction, cross(wheel.tire_arm, direction)
    if wheel.road_yields or car.world.bodies[wheel.road_body].motion == "kinematic":
        row.other, row.other_lever = wheel.road_body, road_lever(car, wheel, direction)
    else:
        row.speed = dot(wheel.road_velocity, direction)
    return row
