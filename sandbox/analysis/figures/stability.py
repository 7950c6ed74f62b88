"""How near springs and wheels are to shaking, at some length of step."""

import math
from typing import NamedTuple

import numpy as np

from sandbox.analysis.figures.statics import Corner, Standing, bar_rates, inertia_of, levers
from sim.vehicle import VehicleParams, WheelParams
from sim.vehicle.parameters.sequence import Entries

MOST_MARGIN = 100.0
_MOST_STOPPING = 1.5  # The share of a speed that the engine lets dampers take in one substep.
_SCALES = np.geomspace(1e-4, MOST_MARGIN, 19)
_BELOW = np.geomspace(0.2, 1.0, 48)  # A narrow band that shakes may lie below the last limit.


class Spin(NamedTuple):
    """PhysX's explicit wheel spin is steady while h Cx r² / (I (speed + offset)) is below 2."""

    margin: float  # At rest, and driven or braked. Below 1 it chatters.
    chatters_below: float  # m/s


def substeps_of(params: VehicleParams, component: str, slow: bool = False) -> int:
    """Return how many times a component runs in a step."""
    own = (slow and params.slow_substeps) or params.substeps

    def runs(entries: Entries) -> int:
        return sum(
            int(it == component)
            if isinstance(it, str)
            else ((slow and it.slow_substeps) or it.substeps or own) * runs(it.components)
            for it in entries
        )

    return runs(params.sequence) or own


def spin_of(params: VehicleParams, wheel: WheelParams, step: float) -> Spin | None:
    """Return a wheel's steadiness, or None if it is integrated implicitly, and so always steady."""
    if params.behaviour != "physx":
        return None
    reach = step * wheel.tire.longitudinal_stiffness * wheel.radius**2 / (2.0 * wheel.inertia)
    slow, fast = (reach / substeps_of(params, "spin_drivetrain", it) for it in (True, False))
    offset = params.tire_model.active_offset
    below = (
        fast - offset
        if fast - offset > params.slow_speed
        else min(slow - offset, params.slow_speed)
    )
    return Spin(offset / slow, max(below, 0.0))


def spring_substeps(params: VehicleParams) -> int:
    """Return the fewest times that the springs are worked out in a step, at any speed."""
    return min(substeps_of(params, "compress_suspension", it) for it in (True, False))


def _mobility(unit: Standing) -> np.ndarray:
    """Return the inverses of the mass, and of the inertias in pitch and in roll."""
    chassis = unit.params.chassis
    inertia = inertia_of(chassis)
    return 1.0 / np.maximum([chassis.mass, inertia.x, inertia.z], 1e-12)


def most_damping(unit: Standing, corner: Corner, substep: float) -> float:
    """Return the rate to which the corrected behaviour eases a damper."""
    if unit.params.behaviour == "physx":
        return math.inf
    mobility = float(_mobility(unit) @ levers(corner.spring_point) ** 2) * len(unit.corners)
    return _MOST_STOPPING / (mobility * substep)


def springs_hold(unit: Standing, step: float, substeps: int, room: float = 1.0) -> bool:
    """Tell whether a small bounce dies away, also with rates up to ``room`` times as high."""
    return not _grows(unit, step, substeps, np.arange(1.0, room + 0.01, 0.03)).any()


def spring_margins(unit: Standing, step: float) -> list[float]:
    """Return by corner how many times stiffer its spring and damper could be, and stay steady.

    The least is the factor for all of them together. The others go by how much softer they are.
    """
    substeps, least = spring_substeps(unit.params), MOST_MARGIN
    if (grows := _grows(unit, step, substeps, _SCALES)).any():
        scales = _BELOW * _SCALES[grows.argmax()]
        least = float(scales[max(_grows(unit, step, substeps, scales).argmax() - 1, 0)])
    burdens = [it.rate * step + 2.0 * it.damping for it in unit.corners]
    return [min(least * max(burdens) / it, MOST_MARGIN) if it else MOST_MARGIN for it in burdens]


def _grows(unit: Standing, step: float, substeps: int, scales: np.ndarray) -> np.ndarray:
    """Find the map of one step, for heave, pitch and roll, and test its eigenvalues.

    Its state is the pose, the velocity, and the pose of the last substep, from which PhysX's
    damper has its speed. The substeps' pose is dropped: the scene moves by their last velocity.
    """
    h, corners, one = step / substeps, unit.corners, np.eye(3)
    pushes = np.array([np.outer(levers(it.spring_point), levers(it.foot)) for it in corners])
    springs = np.tensordot([it.rate for it in corners], pushes, 1) + bar_rates(unit.params, corners)
    rates = np.minimum(
        np.outer(scales, [it.damping for it in corners]),
        [most_damping(unit, it, h) for it in corners],
    )
    kick = h * _mobility(unit)[:, None]
    springs, dampers = kick * springs * scales[:, None, None], kick * np.tensordot(rates, pushes, 1)

    pose, velocity, last = (np.kron(it, one) for it in one)
    speed = (pose - last) / h if unit.params.behaviour == "physx" else velocity
    after = velocity - springs @ pose - dampers @ speed
    substep = np.concatenate([pose + h * after, after, np.broadcast_to(pose, after.shape)], 1)
    with np.errstate(over="ignore", invalid="ignore"):
        whole = np.linalg.matrix_power(substep, substeps).copy()
        whole[:, :3] = pose + step * whole[:, 3:6]
    bounded = np.clip(np.nan_to_num(whole, nan=1e100), -1e100, 1e100)
    grows: np.ndarray = abs(np.linalg.eigvals(bounded)).max(1) > 1.0 + 1e-3
    return grows
