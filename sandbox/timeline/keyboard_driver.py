"""Turns keys, which are on or off, into the smooth commands that a driver would give."""

from collections.abc import Set
from typing import Any, Literal, TypeAlias

from sim import Vec3
from sim.maths.scalar import clamp
from sim.maths.vector import dot
from sim.vehicle import Commands, VehicleParams

Action: TypeAlias = Literal["forward", "backward", "left", "right", "handbrake"]

# How much of its range a control covers in a second, when pressed and when released.
PEDAL_RATES = 4.0, 8.0
STEER_RATES = 3.0, 5.0
CORNERING = 11.0  # m/s²; a held key steers for about this much.
SLIP_ALLOWANCE = 0.04  # rad of steering beyond that, for the tires' slip.
STANDSTILL = 0.5  # m/s; below this the pedals swap over, and the car is held.
CRAWL = 3.0  # m/s; off the throttle below this, the clutch opens and a light brake stops the car.
LIGHT_BRAKE = 0.08


class KeyboardDriver:
    """The key against the direction of travel brakes, and at a standstill changes direction."""

    def __init__(self) -> None:
        self._throttle = self._brake = self._steer = 0.0
        self._reversing = False

    def commands(self, held: Set[Action], car: Any, params: VehicleParams, dt: float) -> Commands:
        """Return the commands for the next step, given the vehicle's latest channels."""
        speed, gear = float(car["speed"]), int(car["target_gear"])
        if "backward" in held and "forward" not in held and speed < STANDSTILL:
            self._reversing = bool(params.gearbox.reverse) or params.drive == "direct"
        elif "forward" in held and speed > -STANDSTILL:
            self._reversing = False
        go, stop = ("backward", "forward") if self._reversing else ("forward", "backward")

        self._throttle = _approach(self._throttle, float(go in held), PEDAL_RATES, dt)
        self._brake = _approach(self._brake, float(stop in held), PEDAL_RATES, dt)
        turn = float("left" in held) - float("right" in held)
        self._steer = _approach(self._steer, turn, STEER_RATES, dt)

        coasting = self._throttle == 0.0
        if not coasting:
            gear = -1 if self._reversing else max(gear, 1)
        automatic = gear > 0 and car["target_gear"] > 0
        crawling = coasting and abs(speed) < CRAWL
        least_brake = (1.0 if abs(speed) < STANDSTILL else LIGHT_BRAKE) if crawling else 0.0
        tracks = float(params.differential.type == "tank")
        return Commands(
            throttle=self._throttle,
            brake=max(self._brake, least_brake),
            handbrake=float("handbrake" in held),
            steer=self._steer * _useful_lock(params, speed),
            clutch=float(crawling),
            automatic=bool(automatic),
            gear_request=0 if automatic else gear,
            thrust_0=tracks
            * min(1.0 + 2.0 * self._steer, 1.0),  # The first track is the right one.
            thrust_1=tracks * min(1.0 - 2.0 * self._steer, 1.0),
        )


def _approach(value: float, goal: float, rates: tuple[float, float], dt: float) -> float:
    rate = rates[0] if value * (goal - value) >= 0.0 else rates[1]
    return clamp(goal, value - rate * dt, value + rate * dt)


def _useful_lock(params: VehicleParams, speed: float) -> float:
    """Return the share of full lock beyond which the front tires would only slide."""
    forward = Vec3(*params.chassis.forward)
    places = [dot(Vec3(*wheel.suspension.attachment), forward) for wheel in params.wheels]
    angle = (max(places) - min(places)) * CORNERING / max(speed * speed, 1.0) + SLIP_ALLOWANCE
    return angle / max(abs(params.steer.angle), angle)
