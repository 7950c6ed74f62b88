"""How a vehicle and its trailers stand on level ground: each wheel's load and sag."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from sandbox.documents.cast import chassis_axes
from sandbox.documents.stance import Joins
from sim import Quat, Vec3
from sim.maths.rotation import conjugate
from sim.maths.scalar import clamp, path_at
from sim.maths.vector import absolute
from sim.vehicle import Chassis, VehicleParams, WheelParams
from sim.vehicle.parameters.layout import as_driven, enabled_wheels

G = 9.81  # m/s²; the unit of a figure in g, whatever the scene's gravity.
FULL_LEAN = 0.1  # rad; at which the engine has a tire stand on its shoulder.
_BUMP_STOP = 1000.0  # Its stiffness, in springs.
_MOST_ROUNDS = 30
_MOST_LEAN = 0.5  # rad; beyond this it is falling over.


class Corner(NamedTuple):
    """An enabled wheel at rest. Its points are in the chassis, as x left, y up and z forward."""

    number: int
    wheel: WheelParams
    load: float
    jounce: float  # Beyond its travel, the bump stop bears the rest.
    rate: float  # N/m; how its load rises as the chassis sinks on its spring.
    damping: float  # N s/m; likewise, on its damper.
    leverage: float  # The jounce for each unit that the chassis sinks.
    foot: Vec3  # Where it meets the road.
    spring_point: Vec3
    tire_point: Vec3


class Standing(NamedTuple):
    """One vehicle of a train, at rest."""

    params: VehicleParams  # As driven.
    gravity: float
    corners: list[Corner]
    eye: Vec3 | None  # Where it is towed by.
    hitch: Vec3 | None  # Where it tows.
    stands: bool  # If not, it falls over, and the corners are those of a level chassis.

    @property
    def height(self) -> float:
        """That of its centre of mass."""
        return -sum(it.foot.y * it.load for it in self.corners) / (self.load or 1.0)

    @property
    def load(self) -> float:
        """All that its wheels carry."""
        return sum(it.load for it in self.corners)


def standing_of(train: Sequence[VehicleParams], joins: Joins, gravity: float) -> list[Standing]:
    """Balance a train on its springs, for small angles.

    The unknowns are the first height, then each unit's pitch and roll. Hitches give the other
    heights.
    """
    units = [as_driven(it) for it in train]
    turns = [conjugate(chassis_axes(it.chassis)) for it in units]
    hitches = [turn @ it[0] for turn, it in zip(turns, joins, strict=False)]
    eyes = [turn @ it[1] for turn, it in zip(turns[1:], joins, strict=True)]
    rises = [0.0, *accumulate(hitch.y - eye.y for hitch, eye in zip(hitches, eyes, strict=True))]

    def maps_at(unknowns: np.ndarray) -> np.ndarray:
        """Return how each unit's height, pitch and roll change with each unknown."""
        maps, leans = np.zeros((len(units), 3, len(unknowns))), unknowns[1:].reshape(-1, 2)
        maps[0, 0, 0] = 1.0
        for i in range(len(units)):
            maps[i, 1, 1 + 2 * i] = maps[i, 2, 2 + 2 * i] = 1.0
            if i:
                hitch, eye = levers(hitches[i - 1], *leans[i - 1]), levers(eyes[i - 1], *leans[i])
                maps[i, 0] = hitch @ maps[i - 1] - eye @ maps[i]
        return maps

    def corners_at(unknowns: np.ndarray) -> list[list[Corner]]:
        poses = (maps_at(unknowns / 2.0) @ unknowns).tolist()
        return [
            [_corner(it, turn, i, gravity, z + rise, pitch, roll) for i in enabled_wheels(it)]
            for it, turn, rise, (z, pitch, roll) in zip(units, turns, rises, poses, strict=True)
        ]

    level = np.zeros(1 + 2 * len(units))
    sunk = corners_at(level)[0]  # With its centre of mass on the road.
    heights = [(it.jounce - it.wheel.suspension.travel / 2) / it.leverage for it in sunk]
    level[0] = min(heights, default=0.0)
    unknowns, stands = level, False
    weight = gravity * sum(it.chassis.mass for it in units)
    for _ in range(_MOST_ROUNDS):
        corners = corners_at(unknowns)
        lift, stiffness = np.zeros_like(level), np.zeros((len(level), len(level)))
        for unit, own, mapping in zip(units, corners, maps_at(unknowns), strict=True):
            _, pitch, roll = mapping @ unknowns
            forces, rates = _support(unit, own, pitch, roll)
            lift += forces @ mapping - unit.chassis.mass * gravity * mapping[0]
            stiffness += mapping.T @ rates @ mapping
        if stands := bool(abs(lift).max() < 1e-5 * weight):
            break
        unknowns = unknowns + np.linalg.lstsq(stiffness, lift, 1e-10)[0]
        if not abs(unknowns[1:]).max() < _MOST_LEAN:
            break
    corners = corners if stands else corners_at(level)
    return [
        Standing(unit, gravity, _with_bars(unit, own), eye, hitch, stands)
        for unit, own, eye, hitch in zip(
            units, corners, [None, *eyes], [*hitches, None], strict=True
        )
    ]


def levers(point: Vec3, pitch: float = 0.0, roll: float = 0.0) -> np.ndarray:
    """Return how far a point rises with the height, with the nose up, and with the left up."""
    return np.array([1.0, point.z - point.y * pitch, point.x - point.y * roll])


def inertia_of(chassis: Chassis) -> Vec3:
    """Return its moments in pitch, yaw and roll."""
    return absolute(conjugate(chassis_axes(chassis)) @ Vec3(*chassis.inertia))


def bar_rates(params: VehicleParams, corners: Sequence[Corner]) -> np.ndarray:
    """Return the stiffness of the anti-roll bars in heave, pitch and roll."""
    moves, rates = {it.number: levers(it.foot) * it.leverage for it in corners}, np.zeros((3, 3))
    for bar in params.anti_roll_bars:
        twist = moves[bar.wheels[0]] - moves[bar.wheels[1]]
        rates += bar.stiffness * np.outer(twist, twist)
    return rates


def _support(
    params: VehicleParams, corners: Sequence[Corner], pitch: float, roll: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the force and the two moments that hold a chassis up, and their stiffness."""
    forces, rates, bars = np.zeros(3), bar_rates(params, corners), _bar_forces(params, corners)
    for it in corners:
        arms = levers(it.spring_point, pitch, roll)
        if is_on_its_rim(params):  # It rolls under its hub, and leans onto its shoulder.
            shoulder = it.wheel.half_width * clamp(roll / FULL_LEAN, -1.0, 1.0)
            arms -= 0.0, it.wheel.radius * pitch, shoulder
        forces += (it.load + bars[it.number]) * arms
        rates += np.outer(arms, levers(it.foot)) * _tangent(it)
    return forces, rates


def is_on_its_rim(params: VehicleParams) -> bool:
    """Tell whether its springs act where a cylinder touches the road."""
    model = params.suspension_model
    at_contact = params.behaviour == "corrected" or model.force_origin == "contact"
    return at_contact and model.jounce != "ray"


def _bar_forces(params: VehicleParams, corners: Sequence[Corner]) -> dict[int, float]:
    jounces = {it.number: clamp(it.jounce, 0.0, it.wheel.suspension.travel) for it in corners}
    forces = dict.fromkeys(jounces, 0.0)
    for bar in params.anti_roll_bars:
        for one, other in bar.wheels, bar.wheels[::-1]:
            forces[one] += bar.stiffness * (jounces[one] - jounces[other])
    return {it.number: max(forces[it.number] * it.leverage, -it.load) for it in corners}


def _with_bars(params: VehicleParams, corners: list[Corner]) -> list[Corner]:
    """PhysX's bars turn the chassis, but load no tire."""
    if params.behaviour == "physx":
        return corners
    bars = _bar_forces(params, corners)
    return [it._replace(load=it.load + bars[it.number]) for it in corners]


def _tangent(corner: Corner) -> float:
    if corner.jounce > corner.wheel.suspension.travel:
        return _BUMP_STOP * max(corner.rate, 1.0)
    return corner.rate if corner.load > 0.0 else 0.02 * corner.rate  # A little, to find the road.


def _corner(
    params: VehicleParams,
    turn: Quat,
    number: int,
    gravity: float,
    height: float,
    pitch: float,
    roll: float,
) -> Corner:
    wheel, model = params.wheels[number], params.suspension_model
    strut, corrected = wheel.suspension, params.behaviour == "corrected"
    mounting = turn * Quat(*strut.attachment_rotation)
    attachment, down = turn @ Vec3(*strut.attachment), turn @ Vec3(*strut.direction)
    top, cosine = attachment + mounting @ Vec3(*strut.wheel_offset), max(-down.y, 0.1)
    drop = (height + top.y + top.z * pitch + top.x * roll - wheel.radius) / cosine
    jounce = strut.travel - drop
    share = clamp(jounce / strut.travel, 0.0, 1.0)

    force, weight = strut.stiffness * jounce, strut.sprung_mass * gravity
    if model.force == "legacy":
        force += weight * cosine + strut.stiffness * (strut.rest_distance - strut.travel)
    gain = 1.0 if not model.project_force else 1.0 / cosine if corrected else cosine
    linkage = weight * (1.0 - cosine * cosine) if model.project_force and not corrected else 0.0
    rate = strut.stiffness * gain / cosine
    load = max(force, 0.0) * gain + linkage if jounce > 0.0 else 0.0
    load += (_BUMP_STOP * max(rate, 1.0) - rate) * max(-drop, 0.0) * cosine

    foot = top + down * (strut.travel * (1.0 - share)) - Vec3(0.0, wheel.radius, 0.0)
    origin = foot if model.force_origin == "contact" else attachment
    spring, tire = (
        origin + mounting @ path_at(it, share) for it in (strut.force_point, strut.tire_force_point)
    )
    if corrected:
        spring = Vec3(spring.x, foot.y, spring.z)
    damping = strut.damping * gain / cosine
    return Corner(number, wheel, load, jounce, rate, damping, 1.0 / cosine, foot, spring, tire)
