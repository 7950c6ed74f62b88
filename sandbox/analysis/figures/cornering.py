"""A tightening turn: how far the body rolls, and whether it ends in a slide or a rollover."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from sandbox.analysis.figures.statics import (
    FULL_LEAN,
    Corner,
    G,
    Standing,
    bar_rates,
    is_on_its_rim,
)
from sim.maths.scalar import curve_at

Roads = Mapping[str, float]  # The greatest friction for a tire, by the name of the surface.


def roll_per_weight(unit: Standing) -> float | None:
    """Return its lean in rad under a side force of its weight, if its springs can hold it up."""
    stiffness = sum(it.rate * it.foot.x**2 - it.load * _outward(unit, it) for it in unit.corners)
    stiffness += float(bar_rates(unit.params, unit.corners)[2, 2])
    return _turning_moment(unit) / stiffness if stiffness > 0.0 else None


def _turning_moment(unit: Standing) -> float:
    """Return the moment about the centre of mass of side forces that equal the tires' loads."""
    return -sum(it.load * it.tire_point.y for it in unit.corners)


def _outward(unit: Standing, corner: Corner, roll: float = 0.0) -> float:
    """Return how far the weight moves towards the outer spring for each rad of roll.

    A leaning tire stands on its shoulder, which takes some of that back.
    """
    shoulder = corner.wheel.half_width * is_on_its_rim(unit.params)
    return -corner.spring_point.y - shoulder / max(roll, FULL_LEAN)


def rollover_threshold(unit: Standing) -> float | None:
    """Return the g's at which all its inner wheels lift, or None if no side force lifts them."""
    moment, roll = _turning_moment(unit), roll_per_weight(unit)
    if moment <= 0.0 or roll is None:
        return None
    reach, threshold = unit.load * min(_reach(unit, 1.0), _reach(unit, -1.0)), 0.0
    for _ in range(4):
        shift = sum(it.load * _outward(unit, it, roll * threshold) for it in unit.corners)
        threshold = max(reach, 0.0) / max(moment + shift * roll, 0.5 * moment)
    return threshold * unit.gravity / G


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
            * filtered_load(it, it.load)
            * it.wheel.tire.rest_load
            for it in end
        )
        limits += [grip / sum(it.load for it in end)] if end else []
    return min(limits, default=0.0) * unit.gravity / G


def filtered_load(corner: Corner, load: float) -> float:
    """Return a load as the tire feels it, as a share of its rest load."""
    tire = corner.wheel.tire
    return curve_at(tire.load_filter, load / tire.rest_load) if load > 0.0 else 0.0
