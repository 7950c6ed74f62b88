"""The driver model's stage: each driver decides whether to go, then works the controls."""

import math

from sim.jit import inline, invoke, kernel, part_of, subroutine
from sim.maths.scalar import clamp
from sim.maths.vector import Vec3, dot, length, unit, vec3
from sim.state.world import World
from sim.vehicle.driver.course import Course, enter_leg, keep_place, locate, sample
from sim.vehicle.driver.feel import Feel, controls_of, feel_of, size_up_train
from sim.vehicle.driver.pedals import work_pedals
from sim.vehicle.driver.state import Followers
from sim.vehicle.driver.steering import Turn, choose_turn, has_tracks, steer_tracks, steer_wheels
from sim.vehicle.frames import car_at
from sim.vehicle.state import Car, Fleet

_STANDING, _CRAWL = 0.15, 0.4  # m/s
_PEDAL_PREVIEW = 0.1  # s
_PATIENCE, _BACKING = 4.0, 2.5  # s for which it pushes at an obstacle, and then backs away.


@kernel
def follow_lines(world: World, followers: Followers) -> None:
    """Call ``drive_followers``, as a stage has only one root of its own."""
    invoke(followers.code, (world, followers.fleet, followers))


@kernel
def drive_followers(world: World, fleet: Fleet, followers: Followers) -> None:
    """Set the commands of every vehicle that follows a line."""
    for i in range(len(followers.rows)):
        driver = followers.rows[i]
        car, route = car_at(world, fleet, driver.row, world.dt), followers.routes[driver.route]
        state, body, controls = car.state, world.bodies[car.state.body], controls_of(car)
        # An edit may have moved the actor since the vehicle last looked.
        state.position, state.rotation = body.pose
        forward = state.rotation @ vec3(car.params.chassis.forward)
        state.velocity, state.speed = body.velocity, dot(body.velocity, forward)
        up = -unit(vec3(world.settings.gravity))
        if length(up) == 0.0:
            up = state.rotation @ vec3(car.params.chassis.up)
        pieces = part_of(followers.pieces, route.first_piece, route.pieces)
        legs = part_of(followers.legs, route.first_leg, route.legs)
        course, feel = Course(driver, route, pieces, legs, up), feel_of(car, driver)
        controls.handbrake, controls.clutch = 0.0, 0.0
        controls.thrust_0, controls.thrust_1 = 1.0, 1.0
        if route.pieces == 0:
            driver.finished = True
            _stand(car)
            continue
        moved = length(state.position - driver.last_position)
        if not driver.placed or moved > 3.0 * length(state.velocity) * car.dt + feel.wheelbase:
            locate(course, state.position, forward, feel.wheelbase)
            size_up_train(car, fleet, driver)
            driver.drift, driver.turn_trim, driver.pedal_trim = 0.0, 0.0, 0.0
        driver.placed, driver.last_position = True, state.position
        _drive(car, course, feel, keep_place(course, car, feel.wheelbase))


@inline
def _stand(car: Car) -> None:
    controls = controls_of(car)
    controls.throttle, controls.brake, controls.clutch = 0.0, 1.0, 1.0
    if car.params.brake.torque == 0.0:
        controls.handbrake = 1.0


@subroutine
def _drive(car: Car, course: Course, feel: Feel, direction: Vec3) -> None:
    driver, way = course.driver, course.legs[course.driver.leg].way
    speed, standing = way * car.state.speed, abs(car.state.speed) < _STANDING * feel.metre
    turn = choose_turn(car, course, feel, direction, way)
    goal, planned = _goal(course, feel, speed)
    left = driver.leg_end - driver.at
    arrived = left < (0.1 if standing else 0.01) * feel.wheelbase
    last = driver.leg + 1 == len(course.legs) and not course.route.closed
    driver.finished = driver.finished or (arrived and last)
    if arrived or driver.finished or driver.wait > 0.0 or speed < -_CRAWL * feel.metre:
        goal, planned = 0.0, -0.5 * feel.grip
    elif goal > turn.safe_speed:
        goal, planned = turn.safe_speed, min(planned, 0.0)

    if driver.backing > 0.0:
        driver.backing -= car.dt
        way, speed, goal, planned = -way, -speed, 1.5 * feel.metre, 0.0
        turn = Turn(clamp(3.0 * turn.misalignment, -1.0, 1.0) / feel.wheelbase, 0.0, math.inf)
    elif standing and goal > 0.0 and abs(car.state.yaw_rate) < 0.1:
        driver.stuck += car.dt
        if driver.stuck > _PATIENCE:
            driver.stuck, driver.backing = 0.0, _BACKING
    else:
        driver.stuck = 0.0

    if goal == 0.0 and speed < _CRAWL * feel.metre:
        work_pedals(car, driver, feel, way, 0.0, 0.0)  # It takes the gear to set off in.
        _stand(car)
        driver.wait = max(driver.wait - car.dt, 0.0)
        if standing and arrived and not last:
            _go_on(car, course, feel)
        return
    work_pedals(car, driver, feel, way, goal - speed, planned)
    steer_wheels(car, driver, feel, turn.curvature, way)
    if has_tracks(car):
        steer_tracks(car, driver, feel, turn, way)
    if car.state.asleep:  # Releasing the brakes does not wake it.
        controls_of(car).throttle = max(controls_of(car).throttle, 0.01)


@inline
def _goal(course: Course, feel: Feel, speed: float) -> tuple[float, float]:
    """Return the speed to have now, and the rate at which that changes."""
    driver, reach = course.driver, max(_PEDAL_PREVIEW * speed, 0.05 * feel.wheelbase)
    goal, left = abs(driver.line_speed), max(driver.leg_end - driver.at, 0.0)
    reach = min(reach, max(left, 0.01 * feel.wheelbase))
    planned = (sample(course, driver.at + reach).square - goal * goal) / (2.0 * reach)
    planned *= clamp(speed / goal, 0.0, 1.0) if planned < 0.0 and goal > 0.0 else 1.0
    goal = max(goal, _CRAWL * feel.metre)  # Or it would never leave a point whose speed is 0.
    last = driver.leg + 1 == len(course.legs) and not course.route.closed
    if not (course.route.endless or last or _next_leg_is_apart(course)):
        stopping = math.sqrt(2.0 * 0.8 * feel.grip * left)
        if stopping < goal:
            return stopping, -0.8 * feel.grip
    return goal, planned


@inline
def _next_leg_is_apart(course: Course) -> bool:
    return course.legs[(course.driver.leg + 1) % len(course.legs)].after_gap


@inline
def _go_on(car: Car, course: Course, feel: Feel) -> None:
    """Begin the next leg; but beyond a gap, only if the vehicle is as good as there."""
    driver, apart = course.driver, _next_leg_is_apart(course)
    leg, start, end = driver.leg, driver.leg_start, driver.leg_end
    enter_leg(course, (leg + 1) % len(course.legs), end)
    if apart and length(sample(course, end).position - car.state.position) > 2.0 * feel.wheelbase:
        enter_leg(course, leg, start)
        driver.wait = 0.0
    else:
        driver.at, driver.drift, driver.turn_trim, driver.pedal_trim = end, 0.0, 0.0, 0.0
