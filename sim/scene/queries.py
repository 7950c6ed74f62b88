"""Queries as users ask them: one at a time, in batches, or as arrays of rays."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import numpy.typing as npt

from sim.collision.queries import run_query
from sim.geometry.cooking import checked_array
from sim.geometry.custom import registered
from sim.geometry.rays import Ray
from sim.geometry.shapes import ALL_GROUPS, SURFACES, Geometry, Groups
from sim.jit import Record, Table, call_with_room, clear, kernel, push, resize
from sim.maths.rotation import Transform
from sim.maths.vector import Vec3, unit
from sim.parameters.channels import channels_of, read_channels, reading_dtype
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
from sim.scene.actors import transform
from sim.scene.core import Core
from sim.scene.gate import Gate
from sim.scene.handles import Actor
from sim.state.queries import Candidate, QueryState
from sim.state.world import World

HIT_CHANNELS = channels_of(Candidate)
_HIT_ROW = reading_dtype(HIT_CHANNELS)


class Query(Params, frozen=True):
    """A ray; with a geometry, a sweep; and with a geometry and no reach, an overlap."""

    origin: Annotated[Vector, about("m", "Where it starts.")] = ORIGIN
    direction: Annotated[Vector, about("", "The way that it goes.")] = (0.0, -1.0, 0.0)
    reach: Annotated[float, quantity("m", "How far it goes.")] = LARGEST
    geometry: Annotated[Geometry | None, about("", "The convex solid that moves.")] = None
    rotation: Annotated[Rotation, about("", "That solid's rotation.")] = UNROTATED
    hits: Annotated[
        Literal["closest", "any", "all"],
        about("", "The nearest, the first found, or one for each shape."),
    ] = "closest"
    mask: Annotated[Groups, about("", "The groups that it meets.")] = ALL_GROUPS
    fixed: Annotated[bool, about("", "Whether it meets static and kinematic actors.")] = True
    dynamic: Annotated[bool, about("", "Whether it meets dynamic ones.")] = True
    triggers: Annotated[bool, about("", "Whether it meets triggers.")] = False
    ignore: Annotated[int, quantity("", "The id of an actor to pass by.", 0, 2**62)] = 0
    pre_filter: Annotated[str, about("", "A registered kernel that is asked about each shape.")] = (
        ""
    )
    post_filter: Annotated[str, about("", "One that is asked about each hit.")] = ""

    def __post_init__(self) -> None:
        require_unit_length("rotation", self.rotation)
        if not any(unit(Vec3(*self.direction))):
            raise ValueError("direction cannot be zero")
        if isinstance(self.geometry, SURFACES):
            raise ValueError("a query's geometry must be a convex solid")


class Hit(NamedTuple):
    """Where a query meets a shape."""

    actor: Actor
    distance: float
    position: Vec3
    normal: Vec3
    shape: int  # Its place among the actor's shapes.
    face: int  # The triangle of a mesh, otherwise -1.


class _Asking(Record):
    queries: Table[QueryState]
    rays: Table[Ray]
    found: Table[Candidate]
    answered: int
    kept: int  # The rows of ``found`` that belong to those answered.


@kernel
def _answer_queries(world: World, asking: _Asking) -> None:
    while asking.answered < len(asking.queries):
        query = asking.queries[asking.answered]
        query.candidate.query = asking.answered
        resize(asking.found, asking.kept)
        run_query(world, query, asking.found)
        if query.hits != "all" and query.nearest.actor:
            asking.found[push(asking.found)] = query.nearest
        asking.answered, asking.kept = asking.answered + 1, len(asking.found)


@kernel
def _answer_rays(world: World, asking: _Asking) -> None:
    query = asking.queries[0]
    resize(asking.found, len(asking.rays))
    for i in range(len(asking.rays)):
        query.pose = Transform(asking.rays[i].origin, query.pose.rotation)
        query.direction, query.candidate.query = unit(asking.rays[i].direction), i
        run_query(world, query, asking.found)
        asking.found[i] = query.nearest
        if not query.nearest.actor:
            clear(asking.found, i)
            asking.found[i].query, asking.found[i].distance = i, math.inf


def _asking(queries: Sequence[Query]) -> _Asking:
    asking = _Asking()
    for row, query in enumerate(queries, asking.queries.add(len(queries))):
        state = asking.queries[row]
        state.solid.kind, state.pose = "rounded", transform(query.origin, query.rotation)
        state.direction, state.reach, state.hits = (
            unit(Vec3(*query.direction)),
            query.reach,
            query.hits,
        )
        state.mask, state.ignored_actor, state.with_overlaps = query.mask, query.ignore, True
        state.with_fixed, state.with_dynamic, state.with_triggers = (
            query.fixed,
            query.dynamic,
            query.triggers,
        )
        state.pre_filter = registered(query.pre_filter, Candidate) if query.pre_filter else 0
        state.post_filter = registered(query.post_filter, Candidate) if query.post_filter else 0
    return asking


def run_queries(core: Core, queries: Sequence[Query]) -> npt.NDArray[Any]:
    """Return the hits of some checked queries, by query and then by distance."""
    if not queries:
        return np.zeros(0, _HIT_ROW)
    asking = _asking(queries)
    shaped = {row: query.geometry for row, query in enumerate(queries) if query.geometry}
    with core.shelf.borrowing(list(shaped.values())) as solids:
        for row, solid in zip(shaped, solids, strict=True):
            asking.queries[row].solid = solid
        call_with_room(_answer_queries, core.world, asking)
    hits = read_channels(asking.found, Candidate)
    return hits[np.lexsort((hits["shape"], hits["actor"], hits["distance"], hits["query"]))]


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
    if (zero := np.flatnonzero(np.square(ways).sum(1) == 0.0)).size:
        raise ParameterError(f"directions.{zero[0]}", "it cannot be zero")
    asking = _asking([query])
    if not (len(starts) and len(ways)):
        return np.zeros(0, _HIT_ROW)
    asking.rays.add(max(len(starts), len(ways)))
    asking.rays.array[:, 0], asking.rays.array[:, 1] = starts, ways
    call_with_room(_answer_rays, core.world, asking)
    return read_channels(asking.found, Candidate)


def _vectors(name: str, values: npt.ArrayLike) -> npt.NDArray[np.float64]:
    """Return one vector, or any number of them, as checked rows."""
    try:
        rows = np.atleast_2d(values)
    except ValueError:
        raise ParameterError(name, "expected rows of 3 numbers") from None
    return np.zeros((0, 3)) if rows.shape == (0, 3) else checked_array(name, rows, 3)


def hits_from(gate: Gate, rows: npt.NDArray[Any]) -> list[Hit]:
    """Return the hits that some rows of ``HIT_CHANNELS`` stand for."""
    return [
        Hit(
            Actor(gate, int(actor)),
            distance,
            Vec3(*at.tolist()),
            Vec3(*normal.tolist()),
            int(shape),
            int(face),
        )
        for _, actor, shape, face, distance, at, normal in rows.tolist()
    ]
