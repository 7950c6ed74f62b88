"""The single-track model: the steer angle is wheelbase / radius + gradient * g's."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sandbox.analysis.figures.cornering import Roads, filtered_load, friction_of, roll_per_weight
from sandbox.analysis.figures.cruising import Cruising, cruising, rolling_resistance
from sandbox.analysis.figures.gearing import CRUISE, speed_near
from sandbox.analysis.figures.statics import Corner, G, Standing, inertia_of
from sim.maths.scalar import curve_at
from sim.vehicle.stages.tires import saturate

_GENTLE = 0.05  # g


class Steering(NamedTuple):
    """The model's two constants."""

    wheelbase: float
    gradient: float  # rad for each g; positive is understeer.


def steering_of(train: Sequence[Standing], roads: Roads) -> Steering | None:
    """Return that of a train's first unit, if it steers by its wheels.

    It is for a gentle turn at a steady speed, and for the angle of the wheels that steer most.
    """
    params = train[0].params
    most = max(params.steer.wheels, key=abs, default=0.0)
    if not (most and params.steer.angle):
        return None
    speed = max(speed_near(params, CRUISE), 1.0)
    first, *_ = units = cruising(train, speed)
    # The side force and the yaw moment: for each rad of steer and of sideslip, and for curvature.
    matrix, turning, pulling = np.zeros((2, 2)), np.zeros(2), np.zeros((2, 2))
    for it, pull in zip(first.unit.corners, first.pulls, strict=True):
        arms, share = np.array([1.0, it.tire_point.z]), params.steer.wheels[it.number] / most
        stiffness = _stiffness(first.unit, it, it.load, pull, roads)
        matrix += np.outer(arms, [share, -1.0]) * stiffness
        turning += arms * stiffness * it.tire_point.z
        pulling[:, 0] += arms * share * pull
    pulling[:, 1] = -first.air.drag * np.array([1.0, first.air.centre.z])
    if any(
        abs(np.linalg.det(it)) <= 1e-9 * np.square(it).sum() for it in (matrix, matrix + pulling)
    ):
        return None
    left, right = (_side_forces(units, speed, it, roads) for it in (_GENTLE, -_GENTLE))
    needs, curvature = (left - right) / (2.0 * _GENTLE), G / speed**2
    wheelbase = float(np.linalg.solve(matrix, turning)[0])
    angle = float(np.linalg.solve(matrix + pulling, needs + turning * curvature)[0])
    return Steering(abs(wheelbase), (angle - wheelbase * curvature) * math.copysign(1.0, wheelbase))


def _stiffness(unit: Standing, corner: Corner, load: float, pull: float, roads: Roads) -> float:
    """Return a tire's side force for each rad, while it also pulls along its wheel."""
    tire, felt = corner.wheel.tire, filtered_load(corner, load)
    stiffness = tire.lateral_stiffness * (load > 0.0)
    if tire.lateral_saturation:
        stiffness *= saturate(3.0 * felt / tire.lateral_saturation)
    grip = friction_of(corner, roads) * curve_at(tire.friction_vs_slip, 0.0) * felt * tire.rest_load
    if "magic_formula" in unit.params.components or not grip:  # Its curve begins straight.
        return stiffness
    return stiffness * (1.0 - min(abs(pull) / grip, 1.0) / 3.0)


def _side_forces(train: Sequence[Cruising], speed: float, turn: float, roads: Roads) -> np.ndarray:
    """Return the force and yaw moment that slip angles must give the first unit, at some g's."""
    needs, handed_on = np.zeros(2), 0.0
    for unit, _, pulls in reversed(train):
        chassis, hitch = unit.params.chassis, unit.hitch.z if unit.hitch else 0.0
        damping = chassis.options.angular_damping * inertia_of(chassis).y / speed
        needs = G * turn * np.array([chassis.mass, damping]) + handed_on * np.array([1.0, hitch])
        roll, stiffness = (roll_per_weight(unit) or 0.0) * turn * G / unit.gravity, np.zeros(2)
        shifted = 0.0  # The moment of the load that moves to the outer wheels.
        for it, pull in zip(unit.corners, pulls, strict=True):
            strut, sink = it.wheel.suspension, -roll * it.foot.x
            share = (it.jounce + sink * it.leverage) / strut.travel
            arms = np.array([1.0, it.tire_point.z])
            lean, load = roll + curve_at(strut.camber, share), it.load + it.rate * sink
            needs -= arms * _stiffness(unit, it, load, pull, roads) * curve_at(strut.toe, share)
            needs += arms * it.wheel.tire.camber_stiffness * lean
            stiffness += arms * _stiffness(unit, it, it.load, pull, roads)
            shifted -= it.load * it.tire_point.y * turn * G / unit.gravity
        needs[1] += rolling_resistance(unit) * shifted  # They are held back more than the inner.
        if unit.eye and stiffness[0] > 0.0:  # Its tires and its eye share the force by levers.
            middle = stiffness[1] / stiffness[0]
            handed_on = (needs[1] - needs[0] * middle) / ((unit.eye.z - middle) or math.inf)
    return needs
