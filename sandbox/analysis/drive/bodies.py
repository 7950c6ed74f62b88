"""``Bodies``: the masses and sizes of a scene's dynamic actors, by row of a frame's actors."""

from functools import cached_property, lru_cache

import numpy as np

from sandbox.analysis.drive.clip import Clip
from sandbox.timeline.sounding import Sounder
from sim import ActorSpec, Shape, geometry_bounds
from sim.parameters.validation import plain
from sim.scene.specs import mass_of
from sim.vehicle.chassis_actor import chassis_spec


class Bodies:
    """It holds for as long as the tuning does. What is not dynamic has no mass."""

    def __init__(self, clip: Clip) -> None:
        roster, tuning = clip.roster, clip.tuning
        self.roster, self.ids, self.sounder = roster, roster.ids, Sounder()
        self.specs = {it.id: it.spec for it in roster.actors}
        made: dict[int, ActorSpec] = {}
        for it in roster.vehicles:
            if id(params := tuning.params_of(it)) not in made:
                made[id(params)] = chassis_spec(params, tuning.settings)
            self.specs[it.id] = made[id(params)]
        count = len(self.ids)
        self.mass, self.gravity_scale = np.zeros(count), np.ones(count)
        self.inertia, self.centre = np.zeros((count, 3)), np.zeros((count, 3))
        self.to_principal = np.tile([0.0, 0.0, 0.0, 1.0], (count, 1))
        self.thickness = np.full(count, np.inf)
        self.is_kinematic = np.zeros(count, bool)
        kinds = {it.id: id(it.prop) for it in roster.actors}  # Copies of a prop weigh alike.
        rows: dict[int, list[int]] = {}
        for row, actor in enumerate(self.ids.tolist()):
            rows.setdefault(kinds.get(actor, id(self.specs[actor])), []).append(row)
        for alike in rows.values():
            actor = int(self.ids[alike[0]])
            self._measure(alike, self.specs[actor], actor not in kinds)

    def _measure(self, rows: list[int], spec: ActorSpec, is_vehicle: bool) -> None:
        self.is_kinematic[rows] = spec.motion == "kinematic"
        if spec.motion == "dynamic":
            self.mass[rows], self.inertia[rows], (self.centre[rows], (x, y, z, w)) = mass_of(spec)
            self.to_principal[rows] = -x, -y, -z, w
            self.gravity_scale[rows] = 1.0 if is_vehicle else spec.gravity_scale
            solids = (_thickness_of(it) for it in spec.shapes if not it.trigger)
            self.thickness[rows] = max(solids, default=np.inf)

    @cached_property
    def powered(self) -> list[int]:
        """The actors that a joint may give energy: by a motor, a spring, or being moved."""
        moved = set(self.ids[self.is_kinematic].tolist())
        return [
            actor
            for it in self.roster.joints
            if _stores_energy(plain(it.kind)) or moved & {it.first, it.second}
            for actor in (it.first, it.second)
            if actor
        ]


@lru_cache(1024)
def _thickness_of(shape: Shape) -> float:
    low, high = geometry_bounds(shape.geometry)
    return float(min(high - low))


def _stores_energy(kind: object) -> bool:
    if not isinstance(kind, dict):
        return False
    return bool(kind.get("stiffness") or kind.get("speed")) or any(
        map(_stores_energy, kind.values())
    )
