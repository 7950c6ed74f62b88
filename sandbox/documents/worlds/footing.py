"""Finds where on some ground a vehicle can stand, and has room to drive off."""

import math
from typing import NamedTuple

import numpy as np

from sandbox.documents.axes import Numbers
from sandbox.documents.cast import cast_of
from sandbox.documents.polygons import face_normals
from sandbox.documents.scene_file import Entrant, SceneDocument
from sandbox.documents.script import Cue
from sandbox.documents.vehicle_file import VehicleDocument
from sim import Box, Heightfield, Quat, Scene, TriangleMesh, Vec3
from sim.geometry.meshes import surface_of
from sim.maths.rotation import turn_about
from sim.maths.vector import Y_AXIS
from sim.parameters.validation import validated

_PLACES = 400  # That are tried, each with every heading.
_HEADINGS = 0.0, 90.0, 180.0, -90.0
_STEEPEST = 0.3  # Rise for each metre.
_ROUGHEST = 0.12  # m, off a plane.
_RUN_UP, _ELBOW_ROOM = 30.0, 3.0  # m
_AROUND = [(math.sin(it * math.pi / 4), 0.0, math.cos(it * math.pi / 4)) for it in range(8)]
_UP = np.array([0.0, 1.0, 0.0])


class Extent(NamedTuple):
    """The room that a vehicle and its trailers take, from the ground under its centre of mass."""

    low: Numbers
    high: Numbers


def extent_of(vehicle: VehicleDocument) -> Extent:
    """Return the bounds of its boxes and wheels as it stands."""
    points: list[Numbers] = []
    for unit in cast_of(SceneDocument(vehicles=(Entrant(vehicle),))).vehicles:
        turn, params = Quat(*unit.start.rotation), unit.params
        blocks = [(it.position, it.half_extents) for it in params.chassis.boxes]
        blocks += [(it.suspension.attachment, (it.radius,) * 3) for it in params.wheels]
        for centre, half in blocks:
            middle = np.add(unit.start.position, turn @ Vec3(*centre))
            points += [middle + np.abs(turn @ Vec3(*half)) * side for side in (-1.0, 1.0)]
    return Extent(np.min(points, 0) * (1.0, 0.0, 1.0), np.max(points, 0))


def stood_on(
    ground: TriangleMesh | Heightfield, vehicle: VehicleDocument, floor: float, report: list[str]
) -> Entrant:
    """Return a vehicle on level ground near the middle; or else on the ``floor``, facing it."""
    surface, extent, scene = surface_of(ground), extent_of(vehicle), Scene()
    scene.add_static(ground)
    low, high = surface.vertices.min(0), surface.vertices.max(0)
    places = _level_places(surface.vertices, surface.triangles, scene)
    spots = [_Spots(scene, places, heading, extent, low, high) for heading in _HEADINGS]
    costs = np.array([it.costs for it in spots])
    for best in np.argsort(costs, None, kind="stable")[: np.isfinite(costs).sum()]:
        facing, i = divmod(int(best), len(places))
        if entrant := spots[facing].entrant(i, vehicle):
            x, y, z = entrant.position
            report.append(f"{vehicle.name} stands at ({x:g}, {y:g}, {z:g}) m")
            return entrant
    x, _, z = ((low + high) / 2.0).round(2).tolist()
    report.append(f"No part of it is level and large enough, so {vehicle.name} stands beside it")
    z = round(float(low[2] - extent.high[2]) - 4.0, 2)
    return Entrant(vehicle, (x, round(floor, 6), z))


def _level_places(vertices: Numbers, triangles: np.ndarray, scene: Scene) -> Numbers:
    """Return the ground at the origin and the middle, and points spread evenly over level faces."""
    normals = face_normals(vertices, triangles)
    level = np.hypot(normals[:, 0], normals[:, 2]) <= _STEEPEST * abs(normals[:, 1])
    areas = level * np.maximum(normals[:, 1], -0.05 * normals[:, 1])  # It may be inside out.
    low, high = vertices.min(0), vertices.max(0)
    above = np.array([(0.0, 0.0, 0.0), (low + high) / 2.0])
    above[:, 1] = high[1] + 1.0
    hits = scene.raycast_many(above, -_UP)
    if not areas.any():
        return np.asarray(hits["position"][hits["actor"] > 0])
    turns = np.arange(_PLACES) + 0.5
    chosen = np.searchsorted(np.cumsum(areas), turns / _PLACES * areas.sum())
    u, v = (turns[:, None] * ratio % 1.0 for ratio in (0.7548777, 0.5698403))  # They never clump.
    u, v = np.where(u + v > 1.0, (1.0 - u, 1.0 - v), (u, v))
    a, b, c = vertices[triangles[chosen].T]
    spread = a * (1.0 - u - v) + b * u + c * v
    return np.concatenate([hits["position"][hits["actor"] > 0], spread]).round(2)


class _Spots:
    """How good each of some places is for one heading. A place that will not do costs infinity."""

    def __init__(
        self,
        scene: Scene,
        places: Numbers,
        heading: float,
        size: Extent,
        low: Numbers,
        high: Numbers,
    ) -> None:
        self._scene, self._places, self._heading, self._size = scene, places, heading, size
        self._turn = turn_about(Y_AXIS, math.radians(heading))
        self._axes = np.array([self._turn @ Vec3(*it) for it in np.eye(3)])
        across, along = (np.linspace(size.low[i], size.high[i], n) for i, n in ((0, 3), (2, 7)))
        feet = np.array([(x, 0.0, z) for x in across for z in along])
        rises = self._rises(feet)
        plane = np.c_[feet[:, ::2], np.ones(len(feet))]
        fits = np.nan_to_num(rises) @ np.linalg.pinv(plane).T
        rough = abs(rises - fits @ plane.T).max(1)
        self._slopes, self._tops = np.hypot(fits[:, 0], fits[:, 1]), rises.max(1)

        road = np.outer(size.high[2] + np.linspace(0.0, _RUN_UP, 16), (0.0, 0.0, 1.0))
        bumps = ~(abs(np.diff(self._rises(road), prepend=0.0)) < 0.6)
        blocked = np.maximum.accumulate(bumps, 1).mean(1)
        cramped = np.mean([self._is_walled(it, size.high[2] + _ELBOW_ROOM) for it in _AROUND], 0)
        blocked = np.maximum(blocked, self._is_walled((0.0, 0.0, 1.0), 0.5 * _RUN_UP))
        roofed = scene.raycast_many(places + 0.5 * _UP, _UP)["actor"] > 0
        away = np.linalg.norm((places - (low + high) / 2.0)[:, ::2], axis=1)
        aloft = places[:, 1] - (np.median(places[:, 1]) if len(places) else 0.0)
        costs = 20.0 * (self._slopes + rough) + 3.0 * blocked + 2.0 * roofed + 4.0 * cramped
        costs += (4.0 * away + 4.0 * abs(aloft)) / np.linalg.norm(high - low)
        self.costs = np.where((rough < _ROUGHEST) & (self._slopes < _STEEPEST), costs, np.inf)

    def _rises(self, offsets: Numbers) -> Numbers:
        """Return the ground's height above each place at some offsets, or NaN if there is none."""
        lift = float(self._size.high[1]) + 0.5
        origins = self._places[:, None] + offsets @ self._axes + lift * _UP
        drops = self._scene.raycast_many(origins.reshape(-1, 3), -_UP)["distance"]
        return np.where(np.isfinite(drops), lift - drops, np.nan).reshape(origins.shape[:2])

    def _is_walled(self, way: tuple[float, float, float], reach: float) -> np.ndarray:
        hits = self._scene.raycast_many(self._places + 0.5 * _UP, way @ self._axes, float(reach))
        return np.asarray((hits["actor"] > 0) & (abs(hits["normal"][:, 1]) < 0.7))

    def entrant(self, i: int, vehicle: VehicleDocument) -> Entrant | None:
        """Return the vehicle at one of the places, unless something is in its way."""
        place, (low, high) = self._places[i] + self._tops[i] * _UP, self._size
        middle = place + (low + high) / 2.0 @ self._axes + 0.05 * _UP
        room = Box(tuple(((high - low) / 2.0).tolist()))
        if self._scene.overlap(room, tuple(middle.tolist()), rotation=self._turn):
            return None
        held = (validated({"time": 0.0, "brake": 1.0}, Cue),) if self._slopes[i] > 1e-3 else ()
        x, y, z = (place.round(3) + 0.0).tolist()
        return Entrant(vehicle, (x, y, z), self._heading, script=held)
