"""The compiled half of a user's queries."""

import math
from typing import Literal

from sim.collision.queries import run_query
from sim.jit import Record, Table, clear, inline, kernel, reserve, resize, subroutine
from sim.maths.rotation import Quat, Transform, normalised
from sim.maths.vector import Vec3, unit
from sim.state.bodies import Solid
from sim.state.queries import Candidate, QueryState
from sim.state.world import World


class Asked(Record):
    """One query, in fields that Python can write from a flat tuple."""

    origin: Vec3
    direction: Vec3
    reach: float
    rotation: Quat
    hits: Literal["closest", "any", "all"]
    mask: int
    fixed: bool
    dynamic: bool
    triggers: bool
    pre_filter: int
    post_filter: int
    solid: int  # Its row of the solids; row 0 is a point.
    first_ignored: int
    ignored_count: int


class Touched(Record):
    """One query's rows of the touches."""

    first: int
    count: int
    overflow: bool


class Asking(Record):
    """Some queries and their answers."""

    asked: Table[Asked]
    solids: Table[Solid]
    ignored: Table[int]
    room: int  # The most touches.
    lists_nearest: bool  # Whether a query for one hit has it among the touches too.
    nearest: Table[Candidate]  # One for each query that is answered.
    touched: Table[Touched]
    touches: Table[Candidate]
    query: QueryState
    found: Table[Candidate]  # Of the query in hand.
    heap: Table[int]  # Its rows, with the nearest on top.


@subroutine
def take_up(asking: Asking, row: int, query: QueryState) -> None:
    """Set a query from a row of those asked."""
    asked = asking.asked[row]
    query.solid, query.candidate.query = asking.solids[asked.solid], row
    query.pose = Transform(asked.origin, normalised(asked.rotation))
    query.direction, query.reach, query.hits = unit(asked.direction), asked.reach, asked.hits
    query.mask, query.with_overlaps, query.with_triggers = asked.mask, True, asked.triggers
    query.with_fixed, query.with_dynamic = asked.fixed, asked.dynamic
    query.pre_filter, query.post_filter = asked.pre_filter, asked.post_filter
    query.also_ignored_count = asked.ignored_count
    for i in range(asked.ignored_count):
        query.also_ignored[i] = asking.ignored[asked.first_ignored + i]


@inline
def _note_nearest(query: QueryState, nearest: Table[Candidate], row: int) -> None:
    nearest[row] = query.nearest
    if not query.nearest.actor:
        clear(nearest, row)
        nearest[row].query, nearest[row].distance = row, math.inf


@inline
def _is_before(a: Candidate, b: Candidate) -> bool:
    if a.distance != b.distance:
        return a.distance < b.distance
    return a.actor < b.actor if a.actor != b.actor else a.shape < b.shape


@subroutine
def _sink(heap: Table[int], found: Table[Candidate], place: int) -> None:
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        if child + 1 < len(heap) and _is_before(found[heap[child + 1]], found[heap[child]]):
            child += 1
        if not _is_before(found[heap[child]], found[heap[place]]):
            return
        heap[place], heap[child] = heap[child], heap[place]
        place = child


@subroutine
def _keep_nearest(asking: Asking, count: int) -> None:
    """Add so many of those found to the touches, nearest first. The rest are never sorted."""
    heap, found, first = asking.heap, asking.found, len(asking.touches)
    resize(heap, len(found))
    resize(asking.touches, first + count)
    for i in range(len(heap)):
        heap[i] = i
    for i in range(len(heap) // 2 - 1, -1, -1):
        _sink(heap, found, i)
    for i in range(count):
        asking.touches[first + i] = found[heap[0]]
        heap[0] = heap[len(heap) - 1]
        resize(heap, len(heap) - 1)
        _sink(heap, found, 0)


@kernel
def answer_queries(world: World, asking: Asking) -> None:
    """Answer those that have no row of ``nearest`` yet."""
    query = asking.query
    reserve(asking.nearest, len(asking.asked))
    resize(asking.touched, len(asking.asked))
    reserve(asking.found, len(world.shapes))
    for row in range(len(asking.nearest), len(asking.asked)):
        take_up(asking, row, query)
        first, wants_all = len(asking.touches), query.hits == "all"
        if wants_all and first == asking.room:  # None would fit, so only the nearest matters.
            query.hits = "closest"
        resize(asking.found, 0)
        run_query(world, query, asking.found)
        if query.hits != "all" and query.nearest.actor and (wants_all or asking.lists_nearest):
            resize(asking.found, 1)
            asking.found[0] = query.nearest
        count, touched = min(len(asking.found), asking.room - first), asking.touched[row]
        _keep_nearest(asking, count)
        touched.first, touched.count = first if wants_all else 0, count
        touched.overflow = count < len(asking.found)
        if count:
            query.nearest = asking.touches[first]
        resize(asking.nearest, row + 1)
        _note_nearest(query, asking.nearest, row)
