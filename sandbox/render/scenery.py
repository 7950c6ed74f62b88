"""Turns a cast into meshes once, and each moment into instances of them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
import numpy.typing as npt

from sandbox.documents.cast import Cast, PlacedVehicle
from sandbox.documents.scene_file import Prop
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.render import meshes
from sandbox.render.arrays import NO_TURN, Floats, albedo, compose, rotate
from sandbox.render.fleet import Fleet
from sandbox.render.meshes import Surface, instances
from sandbox.render.shape_meshes import mesh_of
from sandbox.timeline.frame import Moment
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

_Names: TypeAlias = dict[ConvexHull | Custom | TriangleMesh | Heightfield, str]

MARKER_RADIUS = 0.08  # Of the ball that stands for a dynamic actor with no shape.
_LOOKS = {  # The default colour, and the pattern.
    "plain": ("#a9b0ba", Surface.PLAIN),
    "ground": ("#5f6b69", Surface.GROUND),
    "crate": ("#cf9f5f", Surface.CRATE),
    "ramp": ("#9aa0a8", Surface.RAMP),
    "cone": ("#ffffff", Surface.PLAIN),
}


class _Part(NamedTuple):
    mesh: str
    position: Vec3
    rotation: Quat
    scale: tuple[float, float, float]


class _Group(NamedTuple):
    """All the instances of one mesh, each placed within an actor."""

    actor_rows: npt.NDArray[np.int_]
    local: Floats


class Scenery:
    """What there is to draw. ``meshes`` is by name, as is the result of ``instances_at``."""

    def __init__(self, cast: Cast) -> None:
        self.meshes = {
            "plane": meshes.plane(),
            "box": meshes.box(),
            "ball": meshes.sphere(patterned=True),
            "end": meshes.sphere(),
            "tube": meshes.lathe([(1.0, -1.0), (1.0, 1.0)], meshes.SATIN),
            "cylinder": meshes.cylinder(),
            "cone": meshes.traffic_cone(),
        }
        placed: defaultdict[str, list[tuple[int, Floats]]] = defaultdict(list)
        parts: dict[int, list[tuple[str, Floats]]] = {}  # Copies of a prop share these.
        names: _Names = {}
        for actor in cast.actors:
            if id(actor.prop) not in parts:
                parts[id(actor.prop)] = list(_instances_of(actor.prop, names))
            for mesh, row in parts[id(actor.prop)]:
                placed[mesh].append((actor.id - 1, row))
        self.meshes |= {name: mesh_of(geometry) for geometry, name in names.items()}
        copies: defaultdict[VehicleDocument, list[PlacedVehicle]] = defaultdict(list)
        for vehicle in cast.vehicles:
            copies[vehicle.entrant.document].append(vehicle)
        self._fleets = [Fleet(vehicles) for vehicles in copies.values()]
        for fleet in self._fleets:
            self.meshes |= fleet.meshes
        self._groups = {
            mesh: _Group(
                np.array([row for row, _ in group]), np.concatenate([it for _, it in group])
            )
            for mesh, group in placed.items()
        }
        owners = np.array([-it.id if it.spec.motion == "static" else it.id for it in cast.actors])
        for rows, local in self._groups.values():
            local[:, meshes.OWNER] = owners[rows]

    def instances_at(self, moment: Moment) -> dict[str, Floats]:
        """Return every instance in the world, by mesh."""
        positions, rotations = (
            moment.blend("actors", "position"),
            moment.blend("actors", "rotation"),
        )
        placed = {}
        for mesh, (rows, local) in self._groups.items():
            placed[mesh], turns = local.copy(), rotations[rows]
            placed[mesh][:, :3] = positions[rows] + rotate(turns, local[:, :3])
            placed[mesh][:, 3:7] = compose(turns, local[:, 3:7])
        parts: defaultdict[str, list[Floats]] = defaultdict(list)
        for fleet in self._fleets:
            for mesh, copies in fleet.instances_at(moment):
                parts[mesh].append(copies)
        return placed | {mesh: np.concatenate(copies) for mesh, copies in parts.items()}


def _instances_of(prop: Prop, known: _Names) -> Iterator[tuple[str, Floats]]:
    colour, surface = _LOOKS[prop.look]
    parts = [part for shape in prop.shapes if not shape.trigger for part in _parts_of(shape, known)]
    if prop.look == "cone" and parts:
        parts = [_cone_around(prop.shapes)]
    if not prop.shapes and prop.motion == "dynamic":
        parts = [_Part("ball", Vec3(0.0, 0.0, 0.0), Quat(*NO_TURN), (MARKER_RADIUS,) * 3)]
    for mesh, position, rotation, scale in parts:
        pattern = {"box": surface, "plane": Surface.GROUND}.get(mesh, Surface.PLAIN)
        yield mesh, instances(position, rotation, scale, albedo(prop.colour or colour), pattern)


def _parts_of(shape: Shape, known: _Names) -> Iterator[_Part]:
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
            if geometry not in known:
                known[geometry] = f"shape {len(known)}"
            yield _Part(known[geometry], *pose, (1.0, 1.0, 1.0))


def _cone_around(shapes: tuple[Shape, ...]) -> _Part:
    bounds = [geometry_bounds(it.geometry, it.position, it.rotation) for it in shapes]
    low, high = np.min([it.low for it in bounds], 0), np.max([it.high for it in bounds], 0)
    return _Part("cone", Vec3(*(low + high) / 2), Quat(*NO_TURN), Vec3(*(high - low) / 2))
