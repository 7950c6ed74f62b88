"""Chooses the curve that leads along the line, and steers wheels or tracks to drive it."""

import math
from typing import NamedTuple

from sim.jit import inline, subroutine
from sim.maths.scalar import clamp, side
from sim.maths.trigonometry import atan2
from sim.maths.vector import Vec3, cross, dot, vec3
from sim.vehicle.driver.course import Course, bend_at
from sim.vehicle.driver.feel import Feel, command_for, controls_of, slip_for
from sim.vehicle.driver.state import Follower
from sim.vehicle.frames import left_of
from sim.vehicle.state import Car

_PREVIEW = 0.1  # s; about how long a vehicle takes to answer its steering.
_AIM_TIME, _TURN_TIME = 1.1, 0.4  # s in which to close an error of place, and one of heading.
_STEEPEST_RETURN = 0.8  # rad
_RETURN_SHARE = 0.4  # Of the limit, for getting back to the line.
_SAFE_FROM_TIPPING = 0.65
_DRIFT_MEMORY = 1.2  # s
_YAW_GAIN, _TRIM_GAIN, _MOST_TRIM = 0.7, 1.5, 0.15  # 1, 1/s and rad.
_PIVOT_RATE = 0.8  # rad/s
_TRACK_GAIN, _TRACK_TRIM_GAIN = 4.0, 8.0  # Thrust for each rad/s of error, and rad of its sum.


class Turn(NamedTuple):
    """What the driver wants of the steering. Left is as seen in the direction of travel."""

    curvature: float
    misalignment: float  # The angle still to turn through.
    safe_speed: float


@subroutine
def choose_turn(car: Car, course: Course, feel: Feel, direction: Vec3, way: float) -> Turn:
    """Add to the line's own curvature what it takes to get back to it."""
    driver, state, up, size = course.driver, car.state, course.up, feel.wheelbase
    speed, heading = abs(state.speed), state.rotation @ vec3(car.params.chassis.forward) * way
    # The centre of mass swings out ahead of the wheels that do not steer.
    lead = way * _fixed_axle(car, driver)
    reach = max(0.5 * size, 0.1 * speed)
    _, bend = bend_at(course, driver.at - lead, reach)
    _, coming = bend_at(course, driver.at - lead + _PREVIEW * speed, reach)

    # Its course lags its heading, so steering by the course alone would weave.
    force = car.params.chassis.mass * speed * speed * bend
    trailing = driver.rear if way > 0.0 else driver.front
    slip = lead * bend - slip_for(trailing, force * (1.0 - trailing.reach / size))
    if speed > 0.5 * feel.metre and way * state.speed > 0.0:
        found = atan2(dot(state.velocity, cross(up, heading)), dot(state.velocity, heading))
        found += 0.5 * state.yaw_rate * car.dt  # The velocity is that of the last step's chord.
        memory = max(_DRIFT_MEMORY, 3.0 * size / speed)
        driver.drift += (clamp(found - slip, -0.3, 0.3) - driver.drift) * car.dt / memory
    angle = atan2(dot(heading, cross(up, direction)), dot(heading, direction))

    limit = min(feel.grip, _SAFE_FROM_TIPPING * driver.tipping)
    spare, error = _RETURN_SHARE * limit, abs(driver.error)
    approach = min(error / max(_AIM_TIME * speed, 1.5 * size), _STEEPEST_RETURN)
    approach = min(approach, math.sqrt(spare * error) / max(speed, feel.metre))
    wrong = -side(driver.error) * approach - (angle + slip + driver.drift)
    square = max(speed * speed, feel.metre * feel.metre)
    most = max(limit, abs(coming) * square + 0.25 * spare) / square
    wanted = coming + wrong / max(_TURN_TIME * speed, 0.6 * size)
    # Only what it adds to the line's own bend slows it: the line says how fast that is taken.
    excess = min(abs(wanted), 1.0 / size) - abs(coming)
    safe = math.sqrt(limit / excess) if excess > 0.0 else math.inf
    return Turn(clamp(wanted, -most, most), wrong, safe)


@inline
def _fixed_axle(car: Car, driver: Follower) -> float:
    """Return how far behind the centre of mass it pivots, at a crawl."""
    front, rear = driver.front, driver.rear
    if front.lock == rear.lock:
        return 0.0
    return (rear.reach * front.lock + front.reach * rear.lock) / (front.lock - rear.lock)


@subroutine
def steer_wheels(car: Car, driver: Follower, feel: Feel, curvature: float, way: float) -> None:
    """Steer as the single-track model says, corrected by the rate of turning that results."""
    front, rear, state, size = driver.front, driver.rear, car.state, feel.wheelbase
    if front.lock == rear.lock:
        controls_of(car).steer = 0.0
        return
    speed = way * state.speed
    force = car.params.chassis.mass * speed * speed * curvature / size
    understeer = slip_for(front, force * rear.reach) - slip_for(rear, force * front.reach)
    angle = way * atan2(size * curvature, 1.0) + understeer
    # At a crawl the wheels go where they point, and the rate of turning says nothing.
    trust = clamp(speed / (3.0 * feel.metre) - 0.3, 0.0, 1.0) if feel.grounded else 0.0
    lacking = way * trust * size * (curvature - state.yaw_rate / max(speed, feel.metre))
    angle += _YAW_GAIN * (1.0 + speed * speed / (4.0 * size * feel.gravity)) * lacking
    wanted = angle + driver.turn_trim * trust
    angle = wanted
    if way > 0.0 and trust > 0.0 and rear.lock == 0.0 and front.stiffness > 0.0:
        # More slip than the front tires can use only scrubs. This also steers into a slide.
        sideways = dot(state.velocity, state.rotation @ left_of(car.params.chassis))
        path = atan2(sideways + front.reach * state.yaw_rate, speed)
        useful = 3.0 * front.grip / front.stiffness + 0.02 + (1.0 - trust)
        angle = clamp(wanted, path - useful, path + useful)
    share = angle / (front.lock - rear.lock)
    if (angle == wanted and abs(share) < 1.0) or lacking * driver.turn_trim < 0.0:
        trim = driver.turn_trim + _TRIM_GAIN * lacking * car.dt
        driver.turn_trim = clamp(trim, -_MOST_TRIM, _MOST_TRIM)
    command = command_for(car.params.steer.nonlinear, abs(share), state.speed)
    controls_of(car).steer = side(share) * command


@inline
def has_tracks(car: Car) -> bool:
    """Tell whether thrust can steer it."""
    differential = car.params.differential
    if car.params.drive != "engine" or differential.type != "tank" or len(differential.tracks) < 2:
        return False
    return len(differential.tracks[0]) > 0 and len(differential.tracks[1]) > 0


@subroutine
def steer_tracks(car: Car, driver: Follower, feel: Feel, turn: Turn, way: float) -> None:
    """Part the thrusts about the throttle, as far as it takes to turn at the rate wanted."""
    controls, params = controls_of(car), car.params
    speed = max(abs(car.state.speed), feel.metre)
    lacking = clamp(turn.curvature * speed, -_PIVOT_RATE, _PIVOT_RATE) - car.state.yaw_rate
    if car.state.gear != 0:
        driver.turn_trim = clamp(driver.turn_trim + _TRACK_TRIM_GAIN * lacking * car.dt, -1.0, 1.0)
    apart = clamp(driver.turn_trim + _TRACK_GAIN * lacking, -1.0, 1.0)
    first = vec3(params.wheels[params.differential.tracks[0][0]].suspension.attachment)
    apart *= -way * side(dot(first, left_of(params.chassis)))
    drive = min(controls.throttle, 1.0 - 0.7 * abs(apart))
    most = drive + abs(apart)
    controls.throttle = min(most, 1.0)
    controls.brake *= 1.0 - 0.7 * abs(apart)
    if most > 0.0:
        controls.thrust_0, controls.thrust_1 = (drive + apart) / most, (drive - apart) / most
        controls.clutch = 0.0
