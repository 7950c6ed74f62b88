"""A new car's engine, gears and differential."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from sandbox.documents.new_car.running_gear import GRAVITY, front_friction
from sandbox.documents.new_car.shape import Shape
from sandbox.documents.new_car.spec import Spec, tire_size

ROLLING_RESISTANCE = 0.012
_AIR = 1.225  # kg/m³
_GEARS, _FINAL_RATIO, _SHIFT_UP = 6, 3.8, 0.92
_SPEEDS = 0.12, 0.27, 0.45, 0.62, 0.85, 1.0
_COMFORT_TORQUES = 0.66, 0.96, 1.0, 1.0, 0.84, 0.62
_SPORT_TORQUES = 0.55, 0.76, 0.93, 1.0, 0.94, 0.72
_LOSS = 0.04  # Of the peak torque, at full throttle and the rev limit.
_EFFICIENCY = 0.87  # What the engine's drag, and slip in the clutch and tires, leave of the power.
_FRONT_SHARES = {"front": 1.0, "rear": 0.0, "all": 0.42}


def top_speed(spec: Spec, shape: Shape) -> float:
    """Return the speed at which the air and the road take all the power, or all the traction."""
    rolling, air = ROLLING_RESISTANCE * spec.mass * GRAVITY, 0.5 * _AIR * shape.drag_area
    roots = np.roots([air, 0.0, rolling, -1e3 * spec.power * _EFFICIENCY])
    return min(float(roots.real.max()), math.sqrt((0.8 * _traction(spec, shape) - rolling) / air))


def _traction(spec: Spec, shape: Shape) -> float:
    """Return about the most that the driven tires can pull, as the weight moves back."""
    front = spec.front_weight / 100
    driven = {"front": 0.85 * front, "rear": 1.3 * (1.0 - front), "all": 1.0}[spec.drive]
    return front_friction(spec, shape) * driven * spec.mass * GRAVITY


def powertrain_of(spec: Spec, shape: Shape) -> dict[str, Any]:
    """Return those parts of a vehicle's data."""
    limit = spec.between(620.0, 780.0)
    torques = list(map(spec.between, _COMFORT_TORQUES, _SPORT_TORQUES))
    speeds = np.linspace(0.0, 1.0, 201)
    powers = speeds * np.interp(speeds, _SPEEDS, torques)
    peak = 1e3 * spec.power / (limit * float(powers.max()))
    ratios = _overall_ratios(spec, shape, peak, limit)
    # Each shift down leaves the engine well short of the shift back up.
    down = [
        0.0,
        *(min(0.42, 0.7 * _SHIFT_UP * high / low) for low, high in pairwise(ratios)),
    ]
    return {
        "engine": {
            "peak_torque": peak,
            "max_speed": limit,
            "idle_speed": _SPEEDS[0] * limit,
            "inertia": 0.03 + 0.00065 * peak,
            "torque_curve": list(zip(_SPEEDS, torques, strict=True)),
            "damping_full_throttle": _LOSS * peak / limit,
            "damping_engaged": 0.22 * peak / limit,
            "damping_disengaged": 0.33 * peak / limit,
        },
        "clutch": {"strength": 0.04 * peak},
        "gearbox": {
            "forward": [it / _FINAL_RATIO for it in ratios],
            "reverse": [ratios[0] / _FINAL_RATIO],
            "final_ratio": _FINAL_RATIO,
            "shift_time": spec.between(0.3, 0.12),
        },
        "autobox": {"up": [_SHIFT_UP], "down": down, "latency": 0.8, "pull_away": "on_throttle"},
        "differential": _differential(spec),
    }


def _overall_ratios(spec: Spec, shape: Shape, peak: float, limit: float) -> list[float]:
    """First gear pulls about as hard as the tires allow, and the last one reaches the top speed."""
    radius = tire_size(spec.tire).radius
    last = 0.85 * limit * radius / top_speed(spec, shape)
    first = min(max(1.15 * _traction(spec, shape) * radius / peak, 2.6 * last), 5.5 * last)
    shares = np.linspace(0.0, 1.0, _GEARS) ** 0.8  # The steps narrow towards the top.
    return [first * (last / first) ** it for it in shares.tolist()]


def _differential(spec: Spec) -> dict[str, Any]:
    front = _FRONT_SHARES[spec.drive]
    shares = [front / 2, front / 2, (1.0 - front) / 2, (1.0 - front) / 2]
    data: dict[str, Any] = {"torque_ratios": shares, "speed_ratios": shares}
    if spec.drive == "all" or (spec.drive == "rear" and spec.sport >= 0.5):
        data |= {"type": "four_wheel", "rear": {"bias": 1.5, "target": 1.4}}
    if spec.drive == "all":
        data |= {"centre": {"bias": 1.3, "target": 1.25}}
    return data
