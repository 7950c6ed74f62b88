"""Reads a line at a distance along it, and keeps a driver's place there."""

import math
from typing import NamedTuple

from sim.jit import Span, inline, subroutine
from sim.maths.scalar import clamp
from sim.maths.vector import Vec3, cross, dot, flattened, length, unit
from sim.vehicle.driver.state import Follower, Leg, Piece, Route
from sim.vehicle.state import Car

_WHOLE_LAP = 0.9  # A lap counts if this much of it was driven; a grid is beside the line.


class Course(NamedTuple):
    """A driver and its line."""

    driver: Follower
    route: Route
    pieces: Span[Piece]
    legs: Span[Leg]
    up: Vec3  # Height along this is ignored.


class Sample(NamedTuple):
    """A line at one distance."""

    position: Vec3
    square: float  # Of the speed.
    piece: int


@inline
def _piece_at(pieces: Span[Piece], near: int, distance: float) -> int:
    """Search outwards in doubling strides, so that the line's length costs nothing."""
    low, high, stride = near, near + 1, 1
    while low > 0 and pieces[low].distance > distance:
        low, high, stride = max(low - stride, 0), low, 2 * stride
    while high < len(pieces) and pieces[high].distance <= distance:
        low, high, stride = high, min(high + stride, len(pieces)), 2 * stride
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if pieces[middle].distance <= distance else (low, middle)
    return low


@subroutine
def sample(course: Course, at: float) -> Sample:
    """Read the present leg, which goes straight on beyond its ends."""
    driver, route = course.driver, course.route
    margin = min(1e-9 * (abs(at) + route.length), 0.25 * (driver.leg_end - driver.leg_start))
    inside = clamp(at, driver.leg_start + margin, driver.leg_end - margin)
    distance = inside - math.floor(inside / route.length) * route.length
    index = _piece_at(course.pieces, driver.piece, distance)
    piece = course.pieces[index]
    done = clamp((distance - piece.distance) / piece.length, 0.0, 1.0)
    left = 1.0 - done
    bow = (piece.start_direction * left - piece.end_direction * done) * (done * left * piece.length)
    beyond = (piece.end_direction if at > inside else piece.start_direction) * (at - inside)
    position = piece.start + piece.chord * (done * done * (3.0 - 2.0 * done)) + bow + beyond
    return Sample(position, piece.start_square * left + piece.end_square * done, index)


@subroutine
def bend_at(course: Course, at: float, reach: float) -> tuple[Vec3, float]:
    """Return the level direction, and the curvature to the left, over ``reach`` each way."""
    here = sample(course, at).position
    back = flattened(here - sample(course, at - reach).position, course.up)
    ahead = flattened(sample(course, at + reach).position - here, course.up)
    sides = length(back) * length(ahead) * length(back + ahead)
    bend = 2.0 * dot(cross(back, ahead), course.up) / sides if sides > 0.0 else 0.0
    return unit(back + ahead), bend


@inline
def enter_leg(course: Course, leg: int, start: float) -> None:
    """Make a leg the present one, given the distance of its start."""
    driver = course.driver
    driver.leg, driver.wait = leg, course.legs[leg].wait
    driver.leg_start, driver.leg_end = start, start + course.legs[leg].length
    if course.route.endless:
        driver.leg_start, driver.leg_end = -math.inf, math.inf


@inline
def _misfit(
    course: Course, index: int, position: Vec3, heading: Vec3, size: float
) -> tuple[float, float]:
    """Return how badly a piece suits a vehicle, as a length, and its nearest distance along."""
    piece = course.pieces[index]
    offset, along = position - piece.start, piece.chord * (1.0 / piece.length)
    gone = clamp(dot(offset, along), 0.0, 0.999 * piece.length)
    miss = length(offset - along * gone) + size * (1.0 - dot(along, heading))
    return miss, piece.distance + gone


@subroutine
def locate(course: Course, position: Vec3, forward: Vec3, size: float) -> None:
    """Search the whole line. Where it passes several times, take the first that is to come."""
    driver, legs, count = course.driver, course.legs, len(course.pieces)
    origin = 0.0
    if driver.placed:
        origin = driver.distance - size
        for later in range(len(legs) - 1, driver.leg, -1):
            origin = legs[later].distance if legs[later].after_gap else origin
    first = _piece_at(course.pieces, 0, origin)
    best, found, found_leg, leg = math.inf, 0.0, 0, 0
    for k in range(count):
        index = (first + k) % count
        distance = course.pieces[index].distance
        while leg > 0 and legs[leg].distance > distance:
            leg -= 1
        while leg + 1 < len(legs) and legs[leg + 1].distance <= distance:
            leg += 1
        own = leg if legs[leg].distance <= distance else len(legs) - 1
        miss, at = _misfit(course, index, position, forward * legs[own].way, size)
        same_pass = own == found_leg and abs(at - found) < size + course.pieces[index].length
        if miss < best - (0.0 if same_pass else 0.25 * size):
            best, found, found_leg, driver.piece = miss, at, own, index
    start = legs[found_leg].distance
    enter_leg(course, found_leg, start if start <= found else start - course.route.length)
    if found - driver.leg_start > 0.1 * size:
        driver.wait = 0.0
    driver.at, driver.lap_start, driver.finished = found, found, False
    if course.route.closed:
        driver.lap_time = 0.0


@subroutine
def keep_place(course: Course, car: Car, size: float) -> Vec3:
    """Slide along the line to beside the vehicle, and return the line's direction there."""
    driver, position = course.driver, car.state.position
    direction, bend = bend_at(course, driver.at, 0.25 * size)
    offset = position - sample(course, driver.at).position
    outside = max(1.0 - bend * dot(offset, cross(course.up, direction)), 1.0)
    most = 2.0 * length(car.state.velocity) * car.dt + 0.05 * size
    move = clamp(dot(offset, direction) / outside, -most, most)
    if course.route.closed:
        _time_lap(driver, course.route.length, move, car.dt)
    elif not driver.finished:
        driver.lap_time += car.dt
    driver.at += move
    here, whole = sample(course, driver.at), course.route.length
    direction, _ = bend_at(course, driver.at, 0.25 * size)
    driver.piece = here.piece
    driver.error = dot(position - here.position, cross(course.up, direction))
    driver.line_speed = course.legs[driver.leg].way * math.sqrt(here.square)
    driver.speed_error = course.legs[driver.leg].way * (car.state.speed - driver.line_speed)
    lapped = math.floor(driver.at / whole) * whole
    driver.distance = driver.at - lapped if course.route.closed else clamp(driver.at, 0.0, whole)
    return direction


@inline
def _time_lap(driver: Follower, whole: float, move: float, dt: float) -> None:
    driver.lap_time += dt
    finish = (math.floor(driver.lap_start / whole + 1e-9) + 1.0) * whole
    if move > 0.0 and driver.at + move >= finish:
        since = dt * min((driver.at + move - finish) / move, 1.0)
        if finish - driver.lap_start > _WHOLE_LAP * whole:
            driver.laps, driver.last_lap = driver.laps + 1, driver.lap_time - since
            if driver.laps == 1 or driver.last_lap < driver.best_lap:
                driver.best_lap = driver.last_lap
        driver.lap_start, driver.lap_time = finish, since
