"""A new car's springs, dampers, bars, tires, brakes and steering."""

import math
from typing import Any

from sandbox.documents.new_car.shape import Shape
from sandbox.documents.new_car.spec import Spec, tire_size

GRAVITY = 9.81
_TIPPING_MARGIN = 1.45  # What would tip it, were it rigid, over what its front tires can give.


def front_friction(spec: Spec, shape: Shape) -> float:
    """Return the front tires' grip, which is kept below what would roll the car."""
    return min(spec.between(0.92, 1.18), spec.track / (2.0 * shape.height) / _TIPPING_MARGIN)


def _rear_grip(spec: Spec) -> float:
    """Return it over the front's, so that the car runs wide. A short one would spin more easily."""
    return 1.14 + 0.25 * max(2.6 - spec.wheelbase, 0.0)


def running_gear_of(spec: Spec, shape: Shape) -> dict[str, Any]:
    """Return those parts of a vehicle's data."""
    front, radius = spec.front_weight / 100, tire_size(spec.tire).radius
    wheels = [_wheel(spec, shape, axle, side) for axle in (0, 1) for side in (-1, 1)]
    # The brakes are shared as the load is in the hardest stop, and have a little to spare.
    friction, weight = front_friction(spec, shape), spec.mass * GRAVITY
    braked = front + friction * shape.height / spec.wheelbase
    rear_share = (1.0 - braked) / braked
    brake = 1.15 * friction * weight * braked / 2 * radius
    handbrake = 1.5 * _rear_grip(spec) * friction * weight * (1.0 - front) / 2 * radius
    return {
        "wheels": wheels,
        "axles": [[0, 1], [2, 3]],
        "anti_roll_bars": _bars(spec, shape, wheels),
        "brake": {"torque": brake, "wheels": [1, 1, rear_share, rear_share]},
        "handbrake": {"torque": handbrake, "wheels": [0, 0, 1, 1]},
        "steer": {"angle": spec.between(0.64, 0.56), "wheels": [1, 1, 0, 0]},
        "ackermann": [
            {"wheels": [0, 1], "wheelbase": spec.wheelbase, "track": spec.track, "strength": 0.8}
        ],
    }


def _wheel(spec: Spec, shape: Shape, axle: int, side: int) -> dict[str, Any]:
    tire, front = tire_size(spec.tire), spec.front_weight / 100
    carried = spec.mass * (1.0 - front if axle else front) / 2
    # The rear rides a little faster, and so catches up with the front after a bump.
    frequency = math.tau * spec.between(1.25, 2.0) * (1.1 if axle else 1.0)
    sag, bump = GRAVITY / frequency**2, tire.radius * spec.between(0.36, 0.24)
    load, friction = (
        carried * GRAVITY,
        front_friction(spec, shape) * (_rear_grip(spec) if axle else 1.0),
    )
    firmness = min(max(0.55 * tire.width / tire.sidewall, 0.6), 1.8) ** 0.3  # A low sidewall.
    mass = min(9.0 + 440.0 * tire.width * tire.radius**2, 0.025 * spec.mass)
    return {
        "radius": tire.radius,
        "half_width": tire.width / 2,
        "mass": mass,
        "inertia": 0.6 * mass * tire.radius**2,
        "damping": 0.01 * mass * tire.radius**2,
        "suspension": {
            "attachment": (
                side * spec.track / 2,
                tire.radius + bump - shape.height,
                shape.axles[axle],
            ),
            "travel": sag + bump,
            "stiffness": carried * frequency**2,
            "damping": 2.0 * spec.between(0.35, 0.5) * carried * frequency,
        },
        "tire": {
            "rest_load": load,
            "longitudinal_stiffness": 17.0 * load,
            "lateral_stiffness": spec.between(16.0, 21.0)
            * firmness
            * (1.4 if axle else 1.0)
            * load,
            "friction_vs_slip": [[0, friction], [0.15, 1.04 * friction], [1, 0.9 * friction]],
        },
    }


def _bars(spec: Spec, shape: Shape, wheels: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Add what the springs lack of the wanted roll, with a little more than its share in front."""
    roll_per_g = math.radians(spec.between(5.0, 2.2))
    wanted = spec.mass * GRAVITY * shape.height / roll_per_g / spec.track**2
    front, bars = spec.front_weight / 100 + 0.04, []
    for first, share in (0, front), (2, 1.0 - front):
        spring = wheels[first]["suspension"]["stiffness"]
        bars.append(
            {"wheels": [first, first + 1], "stiffness": max(wanted * share - spring / 2, 0.0)}
        )
    return bars
