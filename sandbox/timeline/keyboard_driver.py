"""Turns keys, which are on or off, and a pad's levels into the commands of a driver."""

import math
from collections.abc import Mapping, Sequence, Set
from types import MappingProxyType
from typing import Any, Literal, TypeAlias

from msgspec.structs import replace

from sandbox.timeline.handling import Handling, handling_of
from sim import Quat, Vec3
from sim.maths.scalar import clamp
from sim.maths.vector import cross, dot
from sim.vehicle import Commands, VehicleParams

Action: TypeAlias = Literal[
    "forward",
    "backward",
    "left",
    "right",
    "handbrake",
    "clutch",
    "shift_up",
    "shift_down",
    "left_track_forward",
    "left_track_backward",
    "right_track_forward",
    "right_track_backward",
]
Levels: TypeAlias = Mapping[Action, float]  # Above 0 and up to 1, for those in use.

NO_LEVELS: Levels = MappingProxyType({})
TRACKS: tuple[tuple[Action, Action], ...] = (  # The first track is the right one.
    ("right_track_forward", "right_track_backward"),
    ("left_track_forward", "left_track_backward"),
)

# How much of its range a control covers in a second, when pressed and when released.
PEDAL_RATES = 4.0, 8.0
STEER_RATES = 3.0, 5.0
CLUTCH_RATES = 10.0, 3.0
SHIFT_LEVEL = 0.5  # How far an analogue control moves to shift.
PARKING_BRAKE = 0.6  # For a vehicle that its driver has left while it moves.
STANDSTILL = 0.5  # m/s; below this the pedals swap over, and the car is held.
CRAWL = 3.0  # m/s; off the throttle below this, the clutch opens and the brake stops the car.
CRAWL_BRAKE_RATE = 0.15  # 1/s; it grows, so that it is gentle on the flat and enough on a hill.
REVERSE_SPEED = 9.0  # m/s; the throttle is lifted by then.
REVERSE_CORNERING = 0.6  # Of that going forward, as what understeers one way oversteers the other.
SPARE_SLIP = 0.02  # rad of steering for the load that a turn moves off the inner tires.
SLIDE = 0.15  # rad of tail slip beyond a steady turn's, by which the throttle is fully lifted.
PIVOT_RATE = 0.9  # rad/s; the fastest that tracks are asked to turn.
STRAIGHT_ENOUGH = 0.02  # rad/s; with no key, they are left alone below this.
STEERING_PRIORITY = 0.7  # The share of the drive that the hardest steering takes away.
TRACK_GAINS = 3.0, 6.0  # Thrust for each rad/s of error in that rate, and for each rad of its sum.


class KeyboardDriver:
    """The key against the direction of travel brakes, and at a standstill changes direction.

    A steering key asks for the hardest turn that the vehicle and its trailers can hold.
    """

    def __init__(self, trailers: Sequence[VehicleParams] = ()) -> None:
        self._trailers = tuple(trailers)
        self._throttle = self._brake = self._steer = self._crawl_brake = self._track_trim = 0.0
        self._clutch, self._tracks = 0.0, [0.0, 0.0]
        self._reversing = False
        self.manual = False  # A shift sets it. The pedals then never swap over.
        self._chosen_gear: int | None = None
        self._shifting = 0

    def commands(
        self,
        held: Set[Action],
        car: Any,
        params: VehicleParams,
        dt: float,
        levels: Levels = NO_LEVELS,
    ) -> Commands:
        """Return the commands for the next step, given the vehicle's latest channels.

        Keys are smoothed. Analogue ``levels`` act at once.
        """
        speed, tracked = float(car["speed"]), params.differential.type == "tank"
        self._shift(held, levels, car, params)
        self._work_pedals(held, levels, speed, params, dt)
        self._steer = _moved(self._steer, ("left", "right"), held, levels, STEER_RATES, dt)
        self._tracks = [
            _moved(value, actions, held, levels, PEDAL_RATES, dt) if tracked else 0.0
            for value, actions in zip(self._tracks, TRACKS, strict=True)
        ]

        handling = handling_of(params, self._trailers)
        handbrake = 1.0 if "handbrake" in held else levels.get("handbrake", 0.0)
        if any(self._tracks):
            self._reversing &= self.manual
            way = -1.0 if self._reversing else 1.0
            controls = _thrusts(*(way * it for it in self._tracks))
        elif tracked:
            controls = self._work_tracks(car, handling, dt)
        else:
            controls = self._work_wheel(car, params, handling, catching=not handbrake)
        pulling = self._throttle > 0.0 or controls["throttle"] > 0.0
        gear = self._gear(car, params, pulling)
        crawling = not pulling and abs(speed) < CRAWL
        self._crawl_brake = min(self._crawl_brake + CRAWL_BRAKE_RATE * dt, 1.0) if crawling else 0.0
        parked = abs(speed) < STANDSTILL and (not pulling or car["gear"] == 0)
        return Commands(
            **controls,
            brake=max(self._brake, self._crawl_brake, float(parked)),
            handbrake=handbrake,
            clutch=max(self._clutch, float(crawling)),
            automatic=gear is None,
            gear_request=gear or 0,
        )

    def parking(self, car: Any, params: VehicleParams, dt: float) -> Commands:
        """Return commands that bring the vehicle to a stop, and hold it there."""
        commands = self.commands(frozenset(), car, params, dt)
        return replace(commands, brake=max(commands.brake, PARKING_BRAKE))

    def _shift(self, held: Set[Action], levels: Levels, car: Any, params: VehicleParams) -> None:
        """Move the chosen gear by one for each press."""
        shifts: tuple[Action, Action] = ("shift_up", "shift_down")
        up, down = (it in held or levels.get(it, 0.0) > SHIFT_LEVEL for it in shifts)
        change = up - down if up - down != self._shifting else 0
        self._shifting = up - down
        if change:
            self.manual = True
        if not self.manual:
            self._chosen_gear = None
            return
        gear = int(car["target_gear"]) if self._chosen_gear is None else self._chosen_gear
        lowest, highest = -len(params.gearbox.reverse), len(params.gearbox.forward)
        if params.drive == "direct":
            lowest, highest = -1, 1
        self._chosen_gear = max(lowest, min(gear + change, highest))

    def _work_pedals(
        self, held: Set[Action], levels: Levels, speed: float, params: VehicleParams, dt: float
    ) -> None:
        used, tracked = {*held, *levels}, params.differential.type == "tank"
        if self._chosen_gear is not None:
            self._reversing = self._chosen_gear < 0
        elif "backward" in used and "forward" not in used and speed < STANDSTILL:
            self._reversing = bool(params.gearbox.reverse) or params.drive == "direct"
        elif speed > -STANDSTILL and ("forward" in used or tracked):  # A pivot goes by first gear.
            self._reversing = False
        swapped, by_hand = self._reversing, self._chosen_gear is not None
        go: Action = "backward" if swapped and not by_hand else "forward"
        stop: Action = "forward" if go == "backward" else "backward"
        rolling_back = not by_hand and (-speed if swapped else speed) < -STANDSTILL

        def pedal(value: float, rates: tuple[float, float], *actions: Action) -> float:
            keyed = _approach(value, float(any(it in held for it in actions)), rates, dt)
            return max(keyed, *(levels.get(it, 0.0) for it in actions))

        self._throttle = pedal(self._throttle, PEDAL_RATES, go)
        self._brake = pedal(self._brake, PEDAL_RATES, stop, go if rolling_back else stop)
        self._clutch = pedal(self._clutch, CLUTCH_RATES, "clutch")

    def _gear(self, car: Any, params: VehicleParams, pulling: bool) -> int | None:
        """Return the gear to ask for, or None to leave it to the autobox."""
        if self._chosen_gear is not None:
            return self._chosen_gear
        gear, speed = int(car["target_gear"]), float(car["speed"])
        if pulling and self._reversing:
            return -1
        if gear <= 0:
            return 1 if pulling else gear
        if speed < STANDSTILL:  # The autobox would come down a gear at a time, or go up on revs.
            return 1
        if params.differential.type == "tank":
            return _gear_for_speed(params, gear, speed)
        return None

    def _work_wheel(
        self, car: Any, params: VehicleParams, handling: Handling, catching: bool
    ) -> dict[str, float]:
        """Steer no more than the front tires can use, and catch a slide of the tail."""
        speed, lock = float(car["speed"]), abs(params.steer.angle)
        cornering = handling.cornering * (REVERSE_CORNERING if speed < 0.0 else 1.0)
        angle = handling.wheelbase * cornering / max(speed * speed, 1.0)
        if speed > 0.0:
            angle += max(handling.front_slip - handling.rear_slip, 0.0) + SPARE_SLIP
        slide = _tail_slide(car, params, handling) if catching else 0.0
        angle = self._steer * min(angle, lock) + slide
        spare = clamp(3.0 * (1.0 + speed / REVERSE_SPEED), 0.0, 1.0) if self._reversing else 1.0
        return {
            "steer": clamp(angle / lock, -1.0, 1.0) if lock else self._steer,
            "throttle": self._throttle * spare * max(1.0 - abs(slide) / SLIDE, 0.0),
        }

    def _work_tracks(self, car: Any, handling: Handling, dt: float) -> dict[str, float]:
        """Part the two thrusts as far as it takes to turn at the rate that the key asks for."""
        speed, way = abs(float(car["speed"])), -1.0 if self._reversing else 1.0
        wanted = self._steer * min(PIVOT_RATE, handling.cornering / max(speed, 1.0))
        error = wanted - way * float(car["yaw_rate"])
        gain, sum_gain = TRACK_GAINS
        trim = self._track_trim + sum_gain * error * dt
        self._track_trim = clamp(trim, min(self._steer, 0.0), max(self._steer, 0.0))
        turning = self._steer != 0.0 or (speed > STANDSTILL and abs(error) > STRAIGHT_ENOUGH)
        apart = clamp(self._track_trim + gain * error, -1.0, 1.0) if turning else 0.0
        drive = min(self._throttle, 1.0 - STEERING_PRIORITY * abs(apart))
        return _thrusts(drive + apart, drive - apart) | {"steer": self._steer}


def _thrusts(right: float, left: float) -> dict[str, float]:
    most = max(abs(right), abs(left))
    return {
        "throttle": min(most, 1.0),
        "thrust_0": right / most if most else 1.0,
        "thrust_1": left / most if most else 1.0,
    }


def _moved(
    value: float,
    actions: tuple[Action, Action],
    held: Set[Action],
    levels: Levels,
    rates: tuple[float, float],
    dt: float,
) -> float:
    """Move a control that goes both ways: to an analogue level, or else towards its keys."""
    more, less = actions
    level = levels.get(more, 0.0) - levels.get(less, 0.0)
    return level or _approach(value, float(more in held) - float(less in held), rates, dt)


def _approach(value: float, goal: float, rates: tuple[float, float], dt: float) -> float:
    rate = rates[0] if value * (goal - value) >= 0.0 else rates[1]
    return clamp(goal, value - rate * dt, value + rate * dt)


def _tail_slide(car: Any, params: VehicleParams, handling: Handling) -> float:
    """Return how much further to the left the rear tires slip than any steady turn needs."""
    if car["speed"] < CRAWL:
        return 0.0
    left = Quat(*car["rotation"]) @ cross(Vec3(*params.chassis.up), Vec3(*params.chassis.forward))
    sideways = dot(Vec3(*car["velocity"]), left) - car["yaw_rate"] * handling.tail
    slip = math.atan2(sideways, car["speed"])
    return slip - clamp(slip, -handling.rear_slip, handling.rear_slip)


def _gear_for_speed(params: VehicleParams, gear: int, speed: float) -> int:
    """Shift by the road's speed, as the engine's is no guide while tracks push unequally."""
    gearbox, autobox = params.gearbox, params.autobox
    gear = min(gear, len(gearbox.forward))
    spin = speed / params.wheels[0].radius * gearbox.final_ratio * gearbox.forward[gear - 1]
    up, down = (
        it[min(gear, len(it)) - 1] * params.engine.max_speed for it in (autobox.up, autobox.down)
    )
    return gear + (spin > up and gear < len(gearbox.forward)) - (spin < down and gear > 1)
