"""Turns a cast into meshes as it changes, and each moment into instances of them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, count, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from sandbox.documents.cast import Cast, PlacedActor, PlacedVehicle
from sandbox.documents.changes import Changes, Roster
from sandbox.documents.scene_file import Prop
from sandbox.render import meshes
from sandbox.render.arrays import NO_TURN, Floats, albedo, compose, rotate
from sandbox.render.fleet import Fleet, figure_of
from sandbox.render.meshes import OWNER, POSITION, ROTATION, Surface, instances
from sandbox.render.shape_meshes import mesh_of
from sandbox.timeline.frame import Moment, Tuning
from sim import (
    Box,
    Capsule,
    ConvexHull,
    Custom,
    Cylinder,
    Heightfield,
    Plane,
    Quat,
    Shape,
    Sphere,
    TriangleMesh,
    Vec3,
    geometry_bounds,
)
from sim.scene.actors import transform

_Names: TypeAlias = dict[
    tuple[ConvexHull | Custom | TriangleMesh | Heightfield, tuple[str, ...]], str
]

MARKER_RADIUS = 0.08  # Of the ball that stands for a dynamic actor with no shape.
_SERIALS = count()  # So that a name never comes to mean another mesh.
_LOOKS = {  # The default colour, and the pattern.
    "plain": ("#a9b0ba", Surface.PLAIN),
    "ground": ("#5f6b69", Surface.GROUND),
    "crate": ("#cf9f5f", Surface.CRATE),
    "ramp": ("#9aa0a8", Surface.RAMP),
    "cone": ("#ffffff", Surface.PLAIN),
    "glass": ("#cfe6ee", Surface.GLASS),
}


class _Part(NamedTuple):
    mesh: str
    position: Vec3
    rotation: Quat
    scale: tuple[float, float, float]


class Scenery:
    """What there is to draw. ``meshes`` is by name, as is the result of ``instances_at``."""

    def __init__(self, cast: Cast, with_static: bool = True) -> None:
        self._with_static = with_static
        self._stock = {
            "plane": meshes.plane(),
            "box": meshes.box(),
            "ball": meshes.sphere(patterned=True),
            "end": meshes.sphere(),
            "tube": meshes.lathe([(1.0, -1.0), (1.0, 1.0)], meshes.SATIN),
            "cylinder": meshes.cylinder(),
            "cone": meshes.traffic_cone(),
        }
        self._cast, self.meshes = cast, dict[str, Floats]()
        self._tuning: Tuning | None = None
        self._names: _Names = {}
        self._parts: dict[
            int, tuple[Prop, list[tuple[str, Floats]]]
        ] = {}  # By the prop's identity.
        self._props: dict[str, Floats] = {}  # Instances within their actors, by mesh.
        self._fleets: dict[object, Fleet] = {}

    def _follow(self, tuning: Tuning) -> None:
        """Make again only what has changed. A mesh that stays is the same array."""
        before, self._tuning = self._tuning, tuning
        recast = (
            not before
            or tuning.changes.actors != before.changes.actors
            or tuning.changes.removed != before.changes.removed
        )
        retuned = not before or tuning.vehicles != before.vehicles
        if recast:
            self._group_actors(tuning.changes)
        if retuned:
            self._group_vehicles(tuning)
        if recast or retuned:
            meshes = self._stock | {
                name: self.meshes[name] if name in self.meshes else mesh_of(*form)
                for form, name in self._names.items()
            }
            for fleet in self._fleets.values():
                meshes |= fleet.meshes
            self.meshes = meshes

    def _group_actors(self, changes: Changes) -> None:
        roster, parts = Roster(self._cast, changes), {}
        copies: defaultdict[int, list[PlacedActor]] = defaultdict(list)
        for actor in roster.actors:
            if self._with_static or actor.spec.motion != "static":
                copies[id(actor.prop)].append(actor)
        placed: defaultdict[str, list[Floats]] = defaultdict(list)
        for key, actors in copies.items():
            prop, ids = actors[0].prop, np.array([it.id for it in actors])
            parts[key] = self._parts.get(key) or (prop, list(_instances_of(prop, self._names)))
            for mesh, row in parts[key][1]:
                local = row.repeat(len(ids), 0)
                local[:, OWNER] = -ids if prop.motion == "static" else ids
                placed[mesh].append(local)
        self._parts = parts
        self._names = {geometry: name for geometry, name in self._names.items() if name in placed}
        self._props = {mesh: np.concatenate(copies) for mesh, copies in placed.items()}

    def _group_vehicles(self, tuning: Tuning) -> None:
        copies: defaultdict[tuple[object, object], list[PlacedVehicle]] = defaultdict(list)
        for it in self._cast.vehicles:
            figure = figure_of(tuned) if (tuned := tuning.vehicles.get(it.id)) else None
            reshaped = figure if figure and figure != figure_of(it.params) else None
            copies[it.entrant.document, reshaped].append(it)
        fleets: dict[object, Fleet] = {}
        for look, vehicles in copies.items():
            key, first = (look, *(it.id for it in vehicles)), vehicles[0]
            params = tuning.params_of(first) if look[1] else first.params
            fleets[key] = self._fleets.get(key) or Fleet(vehicles, params)
        self._fleets = fleets

    def instances_at(self, moment: Moment) -> dict[str, Floats]:
        """Return every instance in the world, by mesh, and bring ``meshes`` up to date."""
        if moment.frame.tuning is not self._tuning:
            self._follow(moment.frame.tuning)
        parts = defaultdict(list, {mesh: [copies] for mesh, copies in self._props.items()})
        for fleet in self._fleets.values():
            for mesh, copies in fleet.instances_at(moment):
                parts[mesh].append(copies)
        if not parts:
            return {}
        rows = np.concatenate([copies for each in parts.values() for copies in each])
        _carry(rows, moment)
        ends = accumulate((sum(map(len, each)) for each in parts.values()), initial=0)
        return {mesh: rows[a:b] for mesh, (a, b) in zip(parts, pairwise(ends), strict=True)}


def _carry(rows: Floats, moment: Moment) -> None:
    """Move instances from their owners' frames into the world."""
    owners = moment.frame.rows(abs(rows[:, OWNER]))
    places, turns = (moment.blend("actors", it).take(owners, 0) for it in ("position", "rotation"))
    rows[:, POSITION] = places + rotate(turns, rows[:, POSITION])
    rows[:, ROTATION] = compose(turns, rows[:, ROTATION])


def _instances_of(prop: Prop, known: _Names) -> Iterator[tuple[str, Floats]]:
    colour, surface = _LOOKS[prop.look]
    parts = [
        part
        for shape in prop.shapes
        if not shape.trigger
        for part in _parts_of(shape, prop.colours, known)
    ]
    if prop.look == "cone" and parts:
        parts = [_cone_around(prop.shapes)]
    if not prop.shapes and prop.motion == "dynamic":
        parts = [_Part("ball", Vec3(0.0, 0.0, 0.0), Quat(*NO_TURN), (MARKER_RADIUS,) * 3)]
    for mesh, position, rotation, scale in parts:
        pattern = {"box": surface, "plane": Surface.GROUND}.get(mesh, Surface.PLAIN)
        pattern = surface if surface == Surface.GLASS else pattern
        tint = albedo(prop.colour or colour)
        if mesh.startswith("ground"):  # It has its own colours.
            tint, pattern = (1.0, 1.0, 1.0), surface
        yield mesh, instances(position, rotation, scale, tint, pattern)


def _parts_of(shape: Shape, colours: tuple[str, ...], known: _Names) -> Iterator[_Part]:
    """Yield what stands for a shape. A geometry with its own data adds a name to those known."""
    pose = transform(shape.position, shape.rotation)
    match shape.geometry:
        case Box(half_extents):
            yield _Part("box", *pose, half_extents)
        case Sphere(radius):
            yield _Part("ball", *pose, (radius, radius, radius))
        case Capsule(radius, half_length):
            yield _Part("tube", *pose, (radius, half_length, radius))
            for end in (-half_length, half_length):
                yield _Part(
                    "end", pose @ Vec3(0.0, end, 0.0), pose.rotation, (radius, radius, radius)
                )
        case Cylinder(radius, half_length):
            yield _Part("cylinder", *pose, (radius, half_length, radius))
        case Plane():
            yield _Part("plane", *pose, (1.0, 1.0, 1.0))
        case geometry:
            painted = bool(colours) and isinstance(geometry, TriangleMesh | Heightfield)
            if (form := (geometry, colours)) not in known:
                known[form] = f"{'ground' if painted else 'shape'} {next(_SERIALS)}"
            yield _Part(known[form], *pose, (1.0, 1.0, 1.0))


def _cone_around(shapes: tuple[Shape, ...]) -> _Part:
    bounds = [geometry_bounds(it.geometry, it.position, it.rotation) for it in shapes]
    low, high = np.min([it.low for it in bounds], 0), np.max([it.high for it in bounds], 0)
    return _Part("cone", Vec3(*(low + high) / 2), Quat(*NO_TURN), Vec3(*(high - low) / 2))
