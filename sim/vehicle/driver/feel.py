"""What a driver learns of a vehicle as it goes, so that none needs tuning."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from sim.jit import inline, subroutine
from sim.maths.scalar import clamp
from sim.maths.vector import dot, length, vec3
from sim.vehicle.driver.state import End, Follower
from sim.vehicle.frames import car_at, left_of, share_of
from sim.vehicle.stages.controls import nonlinear_response
from sim.vehicle.state import Car, Fleet

_MEMORY = 0.4  # s over which grip is averaged.
_TOWING = 0.75  # In a swerve, a trailer swings harder than what tows it.


class Feel(NamedTuple):
    """The measures by which every gain is scaled."""

    gravity: float
    metre: float  # In the scene's units, if its gravity is the Earth's.
    wheelbase: float
    grip: float  # The acceleration at which its weaker end slides.
    grounded: bool


@inline
def controls_of(car: Car) -> Any:
    """Return the commands, which a kernel can write in place."""
    return car.state.commands


@inline
def gravity_of(car: Car) -> float:
    """Return its strength, or the Earth's where there is none."""
    strength = length(vec3(car.world.settings.gravity))
    return strength if strength > 0.0 else 9.81


@subroutine
def feel_of(car: Car, driver: Follower) -> Feel:
    """Bring both ends up to date. Tuning and the road's friction so take effect by themselves."""
    gravity = gravity_of(car)
    front = _feel_end(car, driver.front, 1.0, driver.placed)
    rear = _feel_end(car, driver.rear, -1.0, driver.placed)
    wheelbase = max(driver.front.reach + driver.rear.reach, 2.0 * car.params.wheels[0].radius)
    grip = (driver.front.grip + driver.rear.grip) / car.params.chassis.mass
    return Feel(gravity, gravity / 9.81, wheelbase, max(grip, 0.02 * gravity), front or rear)


@inline
def _feel_end(car: Car, end: End, side: float, known: bool) -> bool:
    """Return whether any of its wheels is on the ground."""
    params, count, reach, lock, grip, stiffness = car.params, 0.0, 0.0, 0.0, 0.0, 0.0
    usual_grip, usual_stiffness = 0.0, 0.0
    for i in range(len(car.wheels)):
        wheel, made = car.wheels[i], params.wheels[i]
        ahead = dot(vec3(made.suspension.attachment), vec3(params.chassis.forward))
        if wheel.enabled and (ahead > 0.0) == (side > 0.0):
            count, reach = count + 1.0, reach + side * ahead
            lock += params.steer.angle * share_of(params.steer.wheels, i)
            usual_grip += made.suspension.sprung_mass * gravity_of(car)
            usual_stiffness += made.tire.lateral_stiffness
            if wheel.on_ground:
                grip, stiffness = grip + wheel.grip, stiffness + wheel.cornering_stiffness
    end.reach, end.lock = reach / max(count, 1.0), lock / max(count, 1.0)
    if not known:
        end.grip, end.stiffness = usual_grip, usual_stiffness
    if grip > 0.0:
        share = min(car.dt / _MEMORY, 1.0) if known else 1.0
        end.grip += (grip - end.grip) * share
        end.stiffness += (stiffness - end.stiffness) * share
    return grip > 0.0


@subroutine
def size_up_train(car: Car, fleet: Fleet, driver: Follower) -> None:
    """Find the mass that it tows, and what would tip the first of them over."""
    driver.towed_mass, driver.tipping = 0.0, _tipping(car)
    for row in range(len(fleet.vehicles)):
        ahead = row
        while fleet.vehicles[ahead].leader and ahead != driver.row:
            ahead = fleet.vehicles[ahead].leader_row
        if ahead == driver.row and row != driver.row:
            trailer = car_at(car.world, fleet, row, car.dt)
            driver.towed_mass += trailer.params.chassis.mass
            driver.tipping = min(driver.tipping, _TOWING * _tipping(trailer))


@subroutine
def _tipping(car: Car) -> float:
    chassis, across, down = car.params.chassis, 0.0, 0.0
    for i in range(len(car.wheels)):
        made = car.params.wheels[i]
        place, mass = vec3(made.suspension.attachment), made.suspension.sprung_mass
        across += mass * abs(dot(place, left_of(chassis)))
        down += mass * (made.radius + 0.5 * made.suspension.travel - dot(place, vec3(chassis.up)))
    return gravity_of(car) * across / down if across > 0.0 and down > 0.0 else math.inf


@inline
def slip_for(end: End, force: float) -> float:
    """Return the slip angle that gives a side force, by nearly inverting the brush model."""
    if end.grip <= 0.0 or end.stiffness <= 0.0:
        return 0.0
    eighth = math.sqrt(math.sqrt(math.sqrt(1.0 - min(abs(force) / end.grip, 0.95))))
    slip = 8.0 / 3.0 * (1.0 - eighth * eighth * eighth) * end.grip / end.stiffness
    return slip if force > 0.0 else -slip


@subroutine
def command_for(points: Sequence[tuple[float, float, float]], share: float, speed: float) -> float:
    """Return the command, from 0 to 1, whose response is a share of the whole."""
    if len(points) == 0 or share <= 0.0:
        return clamp(share, 0.0, 1.0)
    low, high = 0.0, 1.0
    for _ in range(16):
        middle = 0.5 * (low + high)
        enough = nonlinear_response(points, middle, speed) >= share
        low, high = (low, middle) if enough else (middle, high)
    return high
