"""Queries as users ask them: one at a time, in batches, or as arrays of rays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
import numpy.typing as npt
from msgspec.structs import force_setattr

from sim.geometry.cooking import as_rows, checked_array
from sim.geometry.custom import registered
from sim.geometry.shapes import ALL_GROUPS, SURFACES, Geometry, Heightfield, Mask, TriangleMesh
from sim.jit import call_with_room
from sim.maths.vector import Vec3, dot
from sim.parameters.channels import channels_of, read_channels, row_dtype
from sim.parameters.declare import (
    LARGEST,
    ORIGIN,
    UNROTATED,
    Params,
    Rotation,
    Vector,
    about,
    quantity,
    require_unit_length,
)
from sim.parameters.paths import ParameterError
from sim.parameters.validation import validated
from sim.scene.asking import Asking, answer_queries
from sim.scene.core import Core
from sim.scene.gate import Gate
from sim.scene.handles import Actor, id_in
from sim.scene.many_rays import Rays, answer_rays
from sim.scene.specs import ActorSpec
from sim.state.queries import MAX_IGNORED, Candidate
from sim.state.settings import Material

HIT_CHANNELS = channels_of(Candidate)
HIT_ROW = row_dtype(Candidate)
_NO_HITS = np.zeros(0, HIT_ROW)
_HITS = {"closest": 0, "any": 1, "all": 2}  # As kernels store the words.
_ENDLESS = 2**62
MOST_RAYS = 10**7
_LEAST_SQUARE = 2.0**-1022  # Of a direction. Any less has lost the digits that give its length.
_Id: TypeAlias = Annotated[int, quantity("", "", 0, 2**62)]


class _Aimed(Params, frozen=True):
    origin: Annotated[Vector, about("m", "Where it starts.")] = ORIGIN
    direction: Annotated[Vector, about("", "The way that it goes.")] = (0.0, -1.0, 0.0)


class Query(_Aimed, frozen=True, kw_only=True):
    """A ray; with a geometry, a sweep; and with a geometry and a reach of 0, an overlap."""

    reach: Annotated[float, quantity("m", "How far it goes.", endless=True)] = LARGEST
    geometry: Annotated[Geometry | None, about("", "The convex solid that moves.")] = None
    rotation: Annotated[Rotation, about("", "That solid's rotation.")] = UNROTATED
    hits: Annotated[
        Literal["closest", "any", "all"],
        about("", "The nearest, the first found, or one for each shape."),
    ] = "closest"
    mask: Annotated[Mask, about("", "The groups that it meets.")] = ALL_GROUPS
    fixed: Annotated[bool, about("", "Whether it meets static and kinematic actors.")] = True
    dynamic: Annotated[bool, about("", "Whether it meets dynamic ones.")] = True
    triggers: Annotated[bool, about("", "Whether it meets triggers.")] = False
    ignore: (
        Annotated[int, quantity("", "The id of an actor to pass by, or a list of them.", 0, 2**62)]
        | Annotated[tuple[_Id, ...], about("", "", most=MAX_IGNORED)]
    ) = 0
    pre_filter: Annotated[str, about("", "A registered kernel that is asked about each shape.")] = (
        ""
    )
    post_filter: Annotated[str, about("", "One that is asked about each hit.")] = ""

    def __post_init__(self) -> None:
        if type(self.ignore) is not int:
            force_setattr(self, "ignore", _ids_of(self.ignore, None))
        if self.rotation is not UNROTATED:
            require_unit_length("rotation", self.rotation)
        if dot(self.direction, self.direction) < _LEAST_SQUARE:
            raise ValueError("direction cannot be zero")
        if isinstance(self.geometry, SURFACES):
            raise ValueError("a query's geometry must be a convex solid")


def _ids_of(given: Any, gate: Gate | None) -> Any:
    """Put ids in the place of handles, which must be of the gate's scene if there is one."""
    if isinstance(given, Actor):
        return id_in(gate or given._gate, given, "ignore")
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(_ids_of(it, gate) if isinstance(it, Actor) else it for it in given)
    return 0 if given is None else given


def query_of(gate: Gate, keywords: dict[str, Any], **fixed: Any) -> Query:
    """Return the checked query of a method that settles some of its fields itself."""
    if taken := keywords.keys() & fixed.keys():
        raise ParameterError(min(taken), "this method does not take it; use scene.query()")
    if "ignore" in keywords:
        fixed["ignore"] = _ids_of(keywords["ignore"], gate)
    return validated(keywords | fixed, Query)


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """Where a query meets a shape."""

    actor: Actor
    distance: float
    position: Vec3
    normal: Vec3
    shape: int  # Its place among the actor's shapes.
    face: int  # The triangle of a mesh, otherwise -1.
    material: Material  # That of the face if it has one, otherwise the shape's.


def _filter(name: str, field: str) -> int:
    try:
        return registered(name, Candidate) if name else 0
    except ParameterError as error:
        raise type(error)(field, error.reason) from None


def _write(asking: Asking, queries: Sequence[Query]) -> None:
    """Write all of some queries but their solids, which are numbered from 1."""
    rows, solids = [], 0
    ignored: list[int] = []
    for it in queries:
        own = (it.ignore,) if isinstance(it.ignore, int) else it.ignore
        solids += it.geometry is not None
        rows.append((
            it.origin, it.direction, it.reach, it.rotation, _HITS[it.hits], it.mask,
            it.fixed, it.dynamic, it.triggers,
            _filter(it.pre_filter, "pre_filter"), _filter(it.post_filter, "post_filter"),
            0 if it.geometry is None else solids, len(ignored), len(own),
        ))  # fmt: skip
        ignored += own
    asking.asked.assign(np.array(rows, asking.asked.item.dtype).tobytes())
    asking.ignored.assign(np.array(ignored, np.int64).tobytes())
    if not len(asking.solids):
        asking.solids[asking.solids.add()].kind = "rounded"
    asking.solids.count = 1


def answered(core: Core, queries: Sequence[Query], room: int, lists_nearest: bool) -> Asking:
    """Answer some checked queries, with at most ``room`` touches. It holds until the next call."""
    asking, geometries = core.asking, [it.geometry for it in queries if it.geometry is not None]
    _write(asking, queries)
    asking.room, asking.lists_nearest = room, lists_nearest
    asking.nearest.count = asking.touches.count = 0
    with core.shelf.borrowing(geometries) as solids:
        for solid in solids:
            asking.solids[asking.solids.add()] = solid
        call_with_room(answer_queries, core.world, asking)
    return asking


def run_queries(core: Core, queries: Sequence[Query]) -> npt.NDArray[Any]:
    """Return the hits of some checked queries, by query and then by distance."""
    if not queries:
        return _NO_HITS[:]
    return read_channels(answered(core, queries, _ENDLESS, True).touches, Candidate)


def run_rays(
    core: Core, origins: npt.ArrayLike, directions: npt.ArrayLike, query: Query
) -> npt.NDArray[Any]:
    """Return a row for each ray. One origin or one direction may serve them all."""
    if query.hits == "all" or query.geometry:
        raise ParameterError(
            "", "an array of rays gives one hit each, and has no geometry; use a batch"
        )
    starts, ways = _vectors("origins", origins), _vectors("directions", directions)
    if len(starts) != len(ways) and 1 not in (len(starts), len(ways)):
        raise ParameterError("directions", f"there are {len(ways)} for {len(starts)} origins")
    if (zero := np.flatnonzero(np.einsum("ij,ij->i", ways, ways) < _LEAST_SQUARE)).size:
        raise ParameterError(f"directions.{zero[0]}", "it cannot be zero")
    _write(core.asking, [query])
    if not (len(starts) and len(ways)):
        return np.zeros(0, HIT_ROW)
    rays, count = Rays(), max(len(starts), len(ways))
    for table in rays.origins, rays.directions, rays.hits, rays.cells, rays.order:
        table.make_room(count)
    rays.origins.count = rays.directions.count = count
    rays.origins.array[:], rays.directions.array[:] = starts, ways
    with core.helpers:
        call_with_room(answer_rays, core.world, core.asking, rays)
    return rays.hits.array.view(HIT_ROW)


def _vectors(name: str, values: npt.ArrayLike) -> npt.NDArray[np.float64]:
    """Return one vector, or any number of them, as checked rows."""
    rows = as_rows(name, values, MOST_RAYS)
    return np.zeros((0, 3)) if rows.shape == (0, 3) else checked_array(name, rows, 3)


def hits_of(gate: Gate, query: Query) -> list[Hit]:
    """Return the hits of a checked query, nearest first."""
    with gate as core:
        rows = run_queries(core, [query]).tolist()
        return [
            Hit(
                actor=Actor(gate, actor),
                distance=distance,
                position=Vec3(*at.tolist()),
                normal=Vec3(*normal.tolist()),
                shape=shape,
                face=face,
                material=_material_at(core, actor, shape, face),
            )
            for _, actor, shape, face, distance, at, normal in rows
        ]


def _material_at(core: Core, actor: int, shape: int, face: int) -> Material:
    spec = core.specs[actor]
    assert isinstance(spec, ActorSpec)
    geometry = spec.shapes[shape].geometry
    if isinstance(geometry, TriangleMesh | Heightfield) and geometry.face_materials and face >= 0:
        return geometry.materials[geometry.face_materials[face]]
    return spec.shapes[shape].material
