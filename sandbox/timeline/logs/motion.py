"""The chassis of a logged vehicle at each step, in our axes."""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from sandbox.documents.axes import Axes, Numbers
from sandbox.documents.cast import chassis_axes
from sandbox.documents.log_csv import VECTORS
from sandbox.timeline.logs.report import Report
from sandbox.timeline.logs.sampling import Sampler
from sim.parameters.declare import Vector
from sim.vehicle import VehicleParams

_MOVING = 2.0  # m/s


class Motion(NamedTuple):
    """Each has a row for every step."""

    turn: Any  # The chassis's rotations, for scipy.
    channels: dict[str, Numbers]


def dots(first: Numbers, second: Numbers) -> Numbers:
    """Return the dot product of each pair of rows."""
    return np.asarray((first * second).sum(-1))


def motion_of(
    sampler: Sampler, params: VehicleParams, axes: Axes, centre: Vector, report: Report
) -> Motion:
    """``centre`` is the centre of mass, in the frame of the body whose pose is logged."""

    def pose(earlier: float) -> tuple[Numbers, Any]:
        parts = sampler.smooth(VECTORS["rotation"], earlier, turning=True)
        body = Rotation.from_quat(np.c_[axes.turns(parts[:, :3]), parts[:, 3]])
        origin = axes.lengths(sampler.smooth(VECTORS["position"], earlier))
        return origin + body.apply(axes.lengths(centre)), body

    # A step moves a body by the velocity that it ends with, so differences look back.
    (position, body), (was_at, was_turned) = pose(0.0), pose(1.0)
    velocity = (position - was_at) * sampler.rate
    spin = (body * was_turned.inv()).as_rotvec() * sampler.rate
    left, up, forward = (body.apply(it) for it in np.eye(3))
    report.used += ["position", "rotation"]
    if sampler.has("vx"):
        logged = axes.lengths(sampler.linear(*VECTORS["velocity"]))
        _compare("vx, vy, vz", logged, velocity, _MOVING, report)
        velocity = logged
    if sampler.has("wx"):
        logged = axes.turns(sampler.linear(*VECTORS["angular_velocity"]))
        _compare("wx, wy, wz", logged, spin, 0.2, report)
        spin = logged
    for column, name, source in (
        ("vx", "velocity", "position"),
        ("wx", "angular_velocity", "rotation"),
    ):
        if sampler.has(column):
            report.used.append(name)
        else:
            report.derived.append(f"{name}, from the change of {source}")
    _question_axes(up, dots(velocity, forward), velocity, report)

    gain = np.diff(velocity, axis=0, prepend=velocity[:1]) * sampler.rate
    gain[sampler.restarts] = 0.0
    turn = body * Rotation.from_quat(chassis_axes(params.chassis)).inv()
    channels = {
        "position": position,
        "rotation": turn.as_quat(),
        "velocity": velocity,
        "angular_velocity": spin,
        "speed": dots(velocity, forward),
        "yaw_rate": dots(spin, up),
        "longitudinal_acceleration": dots(gain, forward),
        "lateral_acceleration": dots(gain, left),
    }
    if sampler.has("asleep"):
        channels["asleep"] = (sampler.nearest("asleep") != 0.0).astype(float)
        report.used.append("asleep")
    return Motion(turn, channels)


def _compare(columns: str, logged: Numbers, implied: Numbers, least: float, report: Report) -> None:
    size = np.linalg.norm(implied, axis=1)
    wrong = np.linalg.norm(logged - implied, axis=1) > 0.3 * size
    if (size > least).mean() > 0.2 and wrong[size > least].mean() > 0.5:
        report.warnings.append(
            f"{columns} do not match the change of the pose. They must be in the world's axes, "
            "for each second, and with angles in radians"
        )


def _question_axes(up: Numbers, speed: Numbers, velocity: Numbers, report: Report) -> None:
    level, whole = np.hypot(velocity[:, 0], velocity[:, 2]), np.linalg.norm(velocity, axis=1)
    moving = level > _MOVING
    if np.median(up[:, 1]) < 0.5 or np.median(abs(velocity[:, 1]) - level) > _MOVING:
        report.warnings.append(
            "the car is mostly not upright, or not level; is --frame's up right?"
        )
    elif moving.any() and np.median(abs(speed[moving]) / level[moving]) < 0.5:
        report.warnings.append("the car mostly goes sideways; is --frame's forward right?")
    if np.median(whole) > 150.0:
        report.warnings.append(f"the car goes at {np.median(whole):.0f} m/s; is --scale right?")
