"""Rays and sweeps against any frame, whether it is the present, the past or of a recording."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from sandbox.documents.changes import Roster
from sandbox.timeline.frame import Frame
from sim import Actor, ActorSpec, Geometry, Material, Plane, Scene, Shape, Vec3, geometry_bounds
from sim.geometry.shapes import SURFACES
from sim.vehicle.chassis_actor import chassis_spec

BATCH = 16


class Sounding(NamedTuple):
    """A ``Hit``, with the id that its actor has in the frame."""

    actor: int
    distance: float
    position: Vec3
    normal: Vec3
    shape: int
    face: int
    material: Material


@lru_cache(1024)
def reach_of(*shapes: Shape) -> float:
    """Return the radius of a ball about an actor's origin that holds all its shapes."""
    if any(isinstance(it.geometry, Plane) for it in shapes):
        return np.inf
    corners = [geometry_bounds(it.geometry, it.position, it.rotation) for it in shapes]
    return float(np.linalg.norm(np.abs(corners).max((0, 1)))) if shapes else 0.0


class Sounder:
    """Copies the few actors near a ray into a scene of its own, and asks the engine there."""

    def __init__(self) -> None:
        self._scene = Scene()
        self._copies: dict[int, tuple[tuple[Shape, ...], Actor]] = {}
        self._made_for: tuple[Roster, object] | None = None
        self._shapes: dict[int, tuple[Shape, ...]] = {}
        self._reaches = np.zeros(0)

    def _measure(self, roster: Roster, frame: Frame) -> None:
        tuning = frame.tuning
        if self._made_for == (roster, tuning.vehicles):
            return
        self._made_for = roster, tuning.vehicles
        self._shapes = {it.id: it.spec.shapes for it in roster.actors}
        boxes: dict[int, tuple[Shape, ...]] = {}
        for vehicle in roster.vehicles:
            if id(params := tuning.params_of(vehicle)) not in boxes:
                shapes = chassis_spec(params, tuning.settings).shapes
                boxes[id(params)] = shapes[: len(params.chassis.boxes)]
            self._shapes[vehicle.id] = boxes[id(params)]
        distinct = {id(it): it for it in self._shapes.values()}
        reaches = {key: reach_of(*shapes) for key, shapes in distinct.items()}
        self._reaches = np.array([reaches[id(self._shapes[it])] for it in roster.ids.tolist()])

    def cast(
        self,
        roster: Roster,
        frame: Frame,
        origin: npt.NDArray[np.floating],
        direction: npt.NDArray[np.floating],
        geometry: Geometry | None = None,
        only: int = 0,
        but: int = 0,
        reach: float = np.inf,
    ) -> Sounding | None:
        """Return the first hit along a direction of unit length, on any actor or ``only`` one.

        It passes through the actor ``but``, and goes no further than ``reach``.
        """
        self._measure(roster, frame)
        offsets = frame.actors["position"] - origin
        along = offsets @ direction
        reaches = self._reaches + (reach_of(Shape(geometry)) if geometry else 0.0)
        near = ((offsets * offsets).sum(1) - along**2 <= reaches**2) & (along > -reaches)
        near &= (along - reaches <= reach) & (roster.ids != but)
        rows = np.flatnonzero(near & (roster.ids == only) if only else near)
        entries = along - reaches
        rows, best = rows[entries[rows].argsort()], None
        for first in range(0, len(rows), BATCH):
            if best and best.distance < entries[rows[first]]:
                break
            ids = self._copy(frame, rows[first : first + BATCH])
            spare = [it.id for _, it in self._copies.values() if it.id not in ids]
            hit = self._scene.sweep(geometry, Vec3(*origin), Vec3(*direction), ignore=spare)
            if hit and hit.distance <= reach and not (best and best.distance <= hit.distance):
                place = hit.distance, hit.position, hit.normal
                best = Sounding(ids[hit.actor.id], *place, hit.shape, hit.face, hit.material)
        return best

    def _copy(self, frame: Frame, rows: npt.NDArray[np.intp]) -> dict[int, int]:
        """Put some actors in place, and return their ids by those of the copies."""
        actors = {int(it["id"]): it for it in frame.actors[rows]}
        spares = 0
        for actor, (shapes, copy) in list(self._copies.items()):
            # A mesh is slow to copy, so a few are kept for the next time.
            is_slow = any(isinstance(it.geometry, SURFACES) for it in shapes) and spares < BATCH
            if shapes != self._shapes.get(actor) or not (actor in actors or is_slow):
                copy.remove()
                del self._copies[actor]
            else:
                spares += actor not in actors
        for actor, row in actors.items():
            if actor not in self._copies:
                spec = ActorSpec(self._shapes[actor], motion="static")
                self._copies[actor] = spec.shapes, self._scene.add(spec)
            self._copies[actor][1].set_pose(row["position"], row["rotation"])
        return {self._copies[it][1].id: it for it in actors}
