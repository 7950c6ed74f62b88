"""A vehicle at a steady speed on a straight: what holds it back, and how that loads its wheels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sandbox.analysis.figures.gearing import drive_shares
from sandbox.analysis.figures.statics import Standing, levers
from sandbox.documents.cast import chassis_axes
from sim import Vec3
from sim.maths.rotation import conjugate


class Air(NamedTuple):
    """Its forces in still air, in N, and where they act, in the axes of a corner's points."""

    drag: float = 0.0
    downforce: float = 0.0
    centre: Vec3 = Vec3(0.0, 0.0, 0.0)


class Cruising(NamedTuple):
    """One unit of a train."""

    unit: Standing  # With the loads and the jounces that it has at that speed.
    air: Air
    pulls: list[float]  # By corner, each tire's force along its wheel.


def rolling_resistance(unit: Standing) -> float:
    """Return the share of a wheel's load that holds it back."""
    fitted = unit.params.components.get("rolling_resistance")
    return float(fitted.coefficient) if fitted else 0.0


def cruising(train: Sequence[Standing], speed: float) -> list[Cruising]:
    """Return each unit of a train, whose first drives just hard enough to keep up a speed."""
    airs = [_air_on(it, speed) for it in train]
    units = [_loaded(unit, air) for unit, air in zip(train, airs, strict=True)]
    pulls = [
        [
            -rolling_resistance(unit) * it.load - it.wheel.damping * speed / it.wheel.radius**2
            for it in unit.corners
        ]
        for unit in units
    ]
    wanted = sum(it.drag for it in airs) - sum(map(sum, pulls))
    shares = dict(enumerate(drive_shares(units[0].params)))
    gains = np.array([abs(shares.get(it.number, 0.0)) / it.wheel.radius for it in units[0].corners])
    pulls[0] = (pulls[0] + wanted * gains / (gains.sum() or 1.0)).tolist()
    return [*map(Cruising, units, airs, pulls)]


def _air_on(unit: Standing, speed: float) -> Air:
    if not (air := unit.params.components.get("aerodynamics")):
        return Air()
    pressure = 0.5 * air.air_density * speed**2
    centre = conjugate(chassis_axes(unit.params.chassis)) @ Vec3(*air.centre)
    return Air(pressure * air.drag_area, pressure * air.downforce_area, centre)


def _loaded(unit: Standing, air: Air) -> Standing:
    """Sink it on its springs under downforce, and pitch it by its tires' push against the drag."""
    if not (air.drag or air.downforce) or unit.eye:
        return unit
    arms = np.array([levers(it.foot) for it in unit.corners])
    rates = np.array([it.rate for it in unit.corners])
    height = air.centre.y - float(np.mean([it.tire_point.y for it in unit.corners]))
    load = air.downforce * levers(air.centre) - (0.0, air.drag * height, 0.0)
    sinks = arms @ np.linalg.lstsq(arms.T * rates @ arms, load, 1e-10)[0]
    corners = [
        it._replace(load=max(it.load + it.rate * sink, 0.0), jounce=it.jounce + sink * it.leverage)
        for it, sink in zip(unit.corners, sinks.tolist(), strict=True)
    ]
    return unit._replace(corners=corners)
