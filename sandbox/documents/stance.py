"""How a vehicle and its trailers stand on level ground, where the springs bear the weight."""

from collections.abc import Sequence
from typing import NamedTuple

from sim import Quat, Vec3
from sim.maths.rotation import Transform, conjugate, turn_about
from sim.maths.vector import X_AXIS, Y_AXIS
from sim.vehicle import VehicleParams
from sim.vehicle.parameters.layout import as_driven, enabled_wheels

_NEAR_ENOUGH = 5e-4  # m or rad; a stance that is this close to balance is left as it is.
_MOST_PITCH = 0.3  # rad; one that would lean more is falling over, and starts level.
_NUDGE = 1e-6
_MOST_ROUNDS = 20
_BUMP_STOP = 100.0  # Its stiffness, in springs.


class Unit(NamedTuple):
    """One vehicle of a train."""

    params: VehicleParams
    axes: Quat  # Takes x, y and z to its chassis's left, up and forward.
    height: float  # Of its centre of mass, were it level.


Joins = Sequence[tuple[Vec3, Vec3]]  # Each hitch and its eye, in their own chassis's frames.


def balanced(train: Sequence[Unit], joins: Joins, gravity: float) -> list[Transform]:
    """Return the poses of a train that faces +z, with its first centre of mass over the origin.

    Newton's method finds the first height and every pitch. The joins give the other heights.
    """
    level = stance = [train[0].height, *(0.0 for _ in train)]
    for _ in range(_MOST_ROUNDS):
        loads = _imbalance(train, joins, gravity, stance)
        slopes = []
        for i in range(len(stance)):
            nudged = [it - _NUDGE * (i == k) for k, it in enumerate(stance)]
            after = _imbalance(train, joins, gravity, nudged)
            slopes.append([(b - a) / _NUDGE for a, b in zip(loads, after, strict=True)])
        moves = _solved([[*row, load] for *row, load in zip(*slopes, loads, strict=True)])
        if moves is None:
            break
        if max(map(abs, moves)) < _NEAR_ENOUGH:
            return _poses(train, joins, stance)
        stance = [it + move for it, move in zip(stance, moves, strict=True)]
        if max(map(abs, stance[1:])) > _MOST_PITCH:
            break
    return _poses(train, joins, level)


def _poses(train: Sequence[Unit], joins: Joins, stance: Sequence[float]) -> list[Transform]:
    height, *pitches = stance
    rotations = [
        turn_about(X_AXIS, pitch) * conjugate(unit.axes)
        for unit, pitch in zip(train, pitches, strict=True)
    ]
    poses = [Transform(Y_AXIS * height, rotations[0])]
    for (hitch, eye), rotation in zip(joins, rotations[1:], strict=True):
        poses.append(Transform(poses[-1] @ hitch - rotation @ eye, rotation))
    return poses


def _imbalance(
    train: Sequence[Unit], joins: Joins, gravity: float, stance: Sequence[float]
) -> list[float]:
    """Return the net lift on the train, then the moment that is left to pitch each unit."""
    poses, moments, lift = _poses(train, joins, stance), [], 0.0
    for i, (params, *_) in reversed(list(enumerate(train))):
        pose = poses[i]
        # The lift so far is that of all the units behind, which they hand on through the hitch.
        moment = -lift * (pose.rotation @ joins[i][0]).z if i < len(joins) else 0.0
        lift -= params.chassis.mass * gravity
        for load, ahead in _wheel_loads(params, pose, gravity):
            lift, moment = lift + load, moment - load * ahead
        moments.append(moment + lift * (pose.rotation @ joins[i - 1][1]).z if i else moment)
    return [lift, *reversed(moments)]


def _wheel_loads(
    params: VehicleParams, pose: Transform, gravity: float
) -> list[tuple[float, float]]:
    """Return each wheel's load, and how far ahead of the centre of mass it stands."""
    loads, wheels = [], as_driven(params).wheels
    for wheel in (wheels[i] for i in enabled_wheels(params)):
        suspension = wheel.suspension
        down = pose.rotation @ Vec3(*suspension.direction)
        top = pose.rotation @ (Vec3(*suspension.attachment) + Vec3(*suspension.wheel_offset))
        if down.y < 0.0:
            drop = (pose.position.y + top.y - wheel.radius) / -down.y
            load = suspension.stiffness * (suspension.travel - drop + _BUMP_STOP * max(-drop, 0.0))
            if params.suspension_model.force == "legacy":
                load += suspension.sprung_mass * gravity
                load -= suspension.stiffness * (suspension.travel - suspension.rest_distance)
            if load > 0.0 and drop < suspension.travel:
                loads.append((load, top.z + down.z * drop))
    return loads


def _solved(rows: list[list[float]]) -> list[float] | None:
    """Eliminate in plain floats, which unlike LAPACK give the same bits on every processor."""
    for i in range(len(rows)):
        rows[i:] = sorted(rows[i:], key=lambda row: -abs(row[i]))
        if not abs(pivot := rows[i][i]) > 0.0:
            return None
        lead = [it / pivot for it in rows[i]]
        rows = [[a - row[i] * b for a, b in zip(row, lead, strict=True)] for row in rows]
        rows[i] = lead
    return [row[-1] for row in rows]
