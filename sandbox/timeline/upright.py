"""Finds how a vehicle and its trailers would stand on the ground where the vehicle now is."""

import math
from collections.abc import Sequence

import numpy as np

from sandbox.documents.cast import PlacedVehicle, resting_centre
from sandbox.timeline.frame import Frame
from sim import Quat, Scene, Vec3
from sim.maths.rotation import normalised, turn_about
from sim.maths.vector import Y_AXIS, cross, length, unit
from sim.vehicle import Start, VehicleParams
from sim.vehicle.parameters.layout import as_driven, enabled_wheels

DROP = 0.03  # m; it is let go from this height.
STEEPEST = 0.7  # The rise of ground, for each metre, that is looked for and lain along.
_DOWN = (0.0, -1.0, 0.0)


def upright_starts(scene: Scene, frame: Frame, train: Sequence[PlacedVehicle]) -> list[Start]:
    """Return a start for each, in line and heading as the first does. With no ground, none."""
    leader, gravity = train[0], length(Vec3(*frame.tuning.settings.gravity))
    now, ids = frame.actors[frame.rows(leader.id)], tuple(it.id for it in train)
    if not np.isfinite([*now["position"], *now["rotation"]]).all():
        return []
    place, origin = Vec3(*now["position"].tolist()), Vec3(*leader.start.position)
    feet = [
        Vec3(*it.start.position) - origin + foot
        for it in train
        for foot in _feet_of(frame.tuning.params_of(it), Quat(*it.start.rotation), gravity)
    ]

    def ground_under(turn: Quat, dynamic: bool) -> np.ndarray:
        """Return rows of x and z from the vehicle, and of the ground's height above each foot."""
        rows = []
        for x, y, z in (turn @ foot for foot in feet):
            above = place + Vec3(x, STEEPEST * math.hypot(x, z), z)
            if hit := scene.raycast(above, _DOWN, dynamic=dynamic, ignore=ids):
                rows.append((x, z, above.y - hit.distance - place.y - y))
        return np.array(rows).reshape(-1, 3)

    forward = Vec3(*leader.params.chassis.forward)
    first, last = (Quat(*it) @ forward for it in (leader.start.rotation, now["rotation"].tolist()))
    turn = turn_about(Y_AXIS, math.atan2(last.x, last.z) - math.atan2(first.x, first.z))
    if len(ground := ground_under(turn, dynamic=False)):
        ground -= ground.mean(0)
        along_x, along_z = np.linalg.lstsq(ground[:, :2], ground[:, 2], rcond=1e-3)[0].tolist()
        if 1e-6 < (slope := math.hypot(along_x, along_z)) < STEEPEST:
            axis = unit(cross(Y_AXIS, Vec3(-along_x, 0.0, -along_z)))
            turn = turn_about(axis, math.atan(slope)) * turn
    if not len(ground := ground_under(turn, dynamic=True)):
        return []
    centre = place + Y_AXIS * (float(ground[:, 2].max()) + DROP)
    return [
        Start(
            centre + turn @ (Vec3(*it.start.position) - origin),
            normalised(turn * Quat(*it.start.rotation)),
        )
        for it in train
    ]


def _feet_of(params: VehicleParams, rotation: Quat, gravity: float) -> list[Vec3]:
    """Return where its tires touch the ground at rest, from its centre of mass."""
    wheels = [as_driven(params).wheels[i] for i in enabled_wheels(params)]
    return [rotation @ resting_centre(params, it, gravity) - Y_AXIS * it.radius for it in wheels]
