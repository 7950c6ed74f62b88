"""A steady turn: how much more steering it takes, and whether it ends in a slide or a roll."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from sandbox.analysis.figures.statics import FULL_LEAN, Corner, Standing, bar_rates, is_on_its_rim
from sim.maths.scalar import curve_at
from sim.vehicle.stages.tires import saturate

Roads = Mapping[str, float]  # The greatest friction for a tire, by the name of the surface.
_GENTLE = 0.05  # g


class Steering(NamedTuple):
    """The single-track model: the steer angle is wheelbase / radius + gradient * g's."""

    wheelbase: float
    gradient: float  # rad for each g; positive is understeer.


def roll_per_g(unit: Standing) -> float | None:
    """Return its lean in rad for each g, or None if its springs cannot hold it up."""
    stiffness = sum(it.rate * it.foot.x**2 - it.load * _outward(unit, it) for it in unit.corners)
    stiffness += float(bar_rates(unit.params, unit.corners)[2, 2])
    return _turning_moment(unit) / stiffness if stiffness > 0.0 else None


def _turning_moment(unit: Standing) -> float:
    """Return the moment of the tires' side forces at 1 g, about the centre of mass."""
    return -sum(it.load * it.tire_point.y for it in unit.corners)


def _outward(unit: Standing, corner: Corner, roll: float = 0.0) -> float:
    """Return how far the weight moves towards the outer spring for each rad of roll.

    A leaning tire stands on its shoulder, which takes some of that back.
    """
    shoulder = corner.wheel.half_width * is_on_its_rim(unit.params)
    return -corner.spring_point.y - shoulder / max(roll, FULL_LEAN)


def rollover_threshold(unit: Standing) -> float | None:
    """Return the g's at which all its inner wheels lift, or None if no side force lifts them."""
    moment, roll = _turning_moment(unit), roll_per_g(unit)
    if moment <= 0.0 or roll is None:
        return None
    reach, threshold = unit.load * min(_reach(unit, 1.0), _reach(unit, -1.0)), 0.0
    for _ in range(4):
        shift = sum(it.load * _outward(unit, it, roll * threshold) for it in unit.corners)
        threshold = max(reach, 0.0) / max(moment + shift * roll, 0.5 * moment)
    return threshold


def _reach(unit: Standing, side: float) -> float:
    """Return how far the edge of its support is to one side of the centre of its load."""
    points = np.array([(side * it.spring_point.x, it.spring_point.z) for it in unit.corners])
    points -= np.average(points, 0, [it.load for it in unit.corners])
    return max(
        float(max(x, other) if z - behind < 1e-6 else (other * z - x * behind) / (z - behind))
        for (x, z), (other, behind) in product(points, points)
        if z > -1e-6 and behind < 1e-6
    )


def friction_of(corner: Corner, roads: Roads) -> float:
    """Return the friction of the road on which a tire grips best."""
    own = {it.surface: it.friction for it in corner.wheel.tire.surfaces}
    return max(own.get(name, friction) for name, friction in roads.items())


def sliding_limit(unit: Standing, roads: Roads) -> float:
    """Return the g's at which the tires of its weaker end slide."""
    limits = []
    for is_front in True, False:
        end = [it for it in unit.corners if (it.foot.z > 0.0) == is_front and it.load > 0.0]
        grip = sum(
            friction_of(it, roads)
            * curve_at(it.wheel.tire.friction_vs_slip, 0.0)
            * _filtered(it, it.load)
            * it.wheel.tire.rest_load
            for it in end
        )
        limits += [grip / sum(it.load for it in end)] if end else []
    return min(limits, default=0.0)


def _filtered(corner: Corner, load: float) -> float:
    tire = corner.wheel.tire
    return curve_at(tire.load_filter, load / tire.rest_load) if load > 0.0 else 0.0


def _stiffness(corner: Corner, load: float) -> float:
    tire = corner.wheel.tire
    if not tire.lateral_saturation:
        return tire.lateral_stiffness * (load > 0.0)
    return tire.lateral_stiffness * saturate(
        3.0 * _filtered(corner, load) / tire.lateral_saturation
    )


def steering_of(train: Sequence[Standing]) -> Steering | None:
    """Return that of a train's first unit, if it steers by its wheels.

    Roll steer, camber thrust and the pull of trailers count. The angle is that of the wheels
    that steer most.
    """
    unit, shares = train[0], train[0].params.steer.wheels
    most = max(shares, key=abs, default=0.0)
    if not (most and unit.params.steer.angle):
        return None
    matrix, turning = np.zeros((2, 2)), np.zeros(2)
    for it in unit.corners:
        arms = _stiffness(it, it.load) * np.array([1.0, it.tire_point.z])
        matrix += np.outer(arms, [shares[it.number] / most, -1.0])
        turning += arms * it.tire_point.z
    if not abs(np.linalg.det(matrix)) > 1e-9 * np.square(matrix).sum():
        return None
    needs = (_side_forces(train, _GENTLE) - _side_forces(train, -_GENTLE)) / (2.0 * _GENTLE)
    wheelbase, gradient = np.linalg.solve(matrix, np.column_stack([turning, needs]))[0].tolist()
    return Steering(abs(wheelbase), gradient * math.copysign(1.0, wheelbase))


def _side_forces(train: Sequence[Standing], pull: float) -> np.ndarray:
    """Return the force and yaw moment that slip angles must give the first unit, at some g's."""
    needs, handed_on = np.zeros(2), 0.0
    for unit in reversed(train):
        hitch = unit.hitch.z if unit.hitch else 0.0
        needs = np.array([unit.params.chassis.mass * unit.gravity * pull, 0.0])
        needs += handed_on * np.array([1.0, hitch])
        roll, stiffness = (roll_per_g(unit) or 0.0) * pull, np.zeros(2)
        for it in unit.corners:
            strut, sink = it.wheel.suspension, -roll * it.foot.x
            share = (it.jounce + sink * it.leverage) / strut.travel
            arms = np.array([1.0, it.tire_point.z])
            lean = roll + curve_at(strut.camber, share)
            needs -= arms * _stiffness(it, it.load + it.rate * sink) * curve_at(strut.toe, share)
            needs += arms * it.wheel.tire.camber_stiffness * lean
            stiffness += arms * _stiffness(it, it.load)
        if unit.eye and stiffness[0] > 0.0:  # Its tires and its eye share the force by levers.
            middle = stiffness[1] / stiffness[0]
            handed_on = (needs[1] - needs[0] * middle) / ((unit.eye.z - middle) or math.inf)
    return needs
