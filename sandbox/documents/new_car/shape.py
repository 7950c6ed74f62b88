"""A new car's proportions: its centre of mass, its boxes and its inertia."""

from typing import NamedTuple

from sandbox.documents.new_car.spec import Spec, tire_size
from sim.vehicle import Chassis, ChassisBox

_OFFROAD_RADIUS = 0.37  # m
_SHORT_WHEELBASE = 2.65  # m


class _Style(NamedTuple):
    roof: float  # Its height, in tracks.
    clearance: float  # Under the floor, in the wheel's radii.
    nose: float  # The front overhang, in wheelbases.
    tail: float
    cabin: tuple[float, float]  # Where it begins and ends, from 0 at the tail to 1 at the nose.
    centre: float  # The height of the centre of mass at the comfort end, in tracks.
    drag: float  # Its coefficient.


_STYLES = {
    "hatchback": _Style(0.96, 0.62, 0.31, 0.25, (0.06, 0.62), 0.35, 0.32),
    "saloon": _Style(0.92, 0.62, 0.31, 0.36, (0.24, 0.62), 0.35, 0.29),
    "coupe": _Style(0.81, 0.58, 0.31, 0.3, (0.26, 0.6), 0.33, 0.32),
    "offroader": _Style(1.17, 0.95, 0.25, 0.26, (0.01, 0.65), 0.41, 0.42),
}


class Shape(NamedTuple):
    """Places are from the centre of mass."""

    body: str
    chassis: Chassis
    height: float  # m; of the centre of mass, over the road.
    axles: tuple[float, float]  # m; how far ahead the front one and the rear one are.
    drag_area: float  # m²


def body_for(spec: Spec) -> str:
    """Return the style that is asked for, or else the one that the figures suggest."""
    if spec.body != "auto":
        return spec.body
    if tire_size(spec.tire).radius > _OFFROAD_RADIUS and spec.sport < 0.7:
        return "offroader"
    if spec.sport >= 0.7 and spec.drive != "front":
        return "coupe"
    return "hatchback" if spec.wheelbase < _SHORT_WHEELBASE else "saloon"


def shape_of(spec: Spec) -> Shape:
    """Wrap a body round the wheels. A short car is kept low, so that braking cannot tip it."""
    body, tire, share = body_for(spec), tire_size(spec.tire), spec.front_weight / 100
    style = _STYLES[body]
    front, rear = (1.0 - share) * spec.wheelbase, -share * spec.wheelbase
    height = min(style.centre * spec.track * spec.between(1.0, 0.88), 0.6 * min(front, -rear))

    nose = front + max(style.nose * spec.wheelbase, 1.6 * tire.radius)
    tail = rear - max(style.tail * spec.wheelbase, 1.6 * tire.radius)
    floor, width = style.clearance * tire.radius, spec.track + tire.width
    roof = max(style.roof * spec.track, floor + 3.2 * tire.radius)
    waist = floor + 0.54 * (roof - floor)
    cabin = [tail + it * (nose - tail) for it in style.cabin]

    def box(half_width: float, low: float, high: float, back: float, ahead: float) -> ChassisBox:
        halves = half_width, (high - low) / 2, (ahead - back) / 2
        return ChassisBox(halves, (0.0, (high + low) / 2 - height, (ahead + back) / 2))

    # The squares of the radii of gyration. That of yaw is about the product of the axles' arms.
    yaw, roll = 0.95 * -front * rear, (0.36 * spec.track) ** 2
    chassis = Chassis(
        mass=spec.mass,
        inertia=(0.92 * yaw * spec.mass, yaw * spec.mass, roll * spec.mass),
        boxes=(box(width / 2, floor, waist, tail, nose), box(0.4 * width, waist, roof, *cabin)),
    )
    return Shape(body, chassis, height, (front, rear), 0.84 * width * roof * style.drag)
