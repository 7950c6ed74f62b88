"""Searches a fixed hierarchy, eight children at a time and the nearest first.

A search goes like this::

    search = begin_search(raw_scratch(Search, 1)[0], beam)
    item = next_met(search, nodes, reach)
    while item >= 0:
        ...
        item = next_met(search, nodes, reach)

It works in single precision and errs outward, so an item that it gives may be a near miss.
"""

from typing import Literal, NamedTuple

from sim.geometry.rays import Beam
from sim.jit import (
    Array,
    Float32,
    Int32,
    Lanes,
    Record,
    Span,
    bits_of,
    inline,
    lowest_bit,
    maximum,
    minimum,
    part_of,
)
from sim.maths.scalar import clamp
from sim.maths.vector import Vec3, component
from sim.state.bodies import Solid
from sim.state.library import BvhNode, Library

_ROUNDING = 2.0**-21  # That of a few operations in single precision.
_SLOWEST = 1e25  # Any distance times this is still a number.


class _Slab(Record):
    """How a beam crosses the planes across one axis. Its first and last touch err outward."""

    near: Int32  # Which of a node's planes it meets first.
    far: Int32
    front: Float32
    back: Float32
    early: Float32
    late: Float32


class _Pending(NamedTuple):
    child: Int32
    distance: Float32


class Search(Record):
    """A beam, and the children that it has met but not entered."""

    slabs: Array[_Slab, Literal[3]]
    count: int
    # A child has at most two thirds of its parent's items, so this serves 2**31 of them.
    pending: Array[_Pending, Literal[400]]


@inline
def nodes_of(library: Library, mesh: Solid) -> Span[BvhNode]:
    """Return the hierarchy of a mesh."""
    return part_of(library.nodes, mesh.first, mesh.count)


@inline
def begin_search(search: Search, beam: Beam) -> Search:
    """Start at the root."""
    for axis in range(3):
        origin, half = component(beam.origin, axis), component(beam.half_extents, axis)
        slab, slowness = search.slabs[axis], component(beam.slowness, axis)
        backward, slowness = 3 * (slowness < 0.0), clamp(slowness, -_SLOWEST, _SLOWEST)
        lead = (half + (abs(origin) + half) * _ROUNDING) * (-1.0 if backward else 1.0)
        slab.near, slab.far = axis + backward, axis + 3 - backward
        slab.front, slab.back = origin + lead, origin - lead
        slab.early, slab.late = slowness * (1.0 - _ROUNDING), slowness * (1.0 + _ROUNDING)
    return restarted(search)


@inline
def restarted(search: Search) -> Search:
    """Start at the root, with no beam. Only ``next_below`` may follow."""
    search.count, search.pending[0] = 1, _Pending(0, 0.0)
    return search


@inline
def next_met(search: Search, nodes: Span[BvhNode], reach: float) -> int:
    """Return another item whose bounds the first ``reach`` of the beam meets, or -1."""
    reach *= 1.0 + _ROUNDING
    while search.count:
        search.count -= 1
        child, distance = search.pending[search.count]
        if distance > reach:
            continue
        while child >= 0:
            node, first, last = nodes[child], Lanes(0.0), Lanes(reach)
            for axis in range(3):
                slab = search.slabs[axis]
                first = maximum((node.planes[slab.near] - slab.front) * slab.early, first)
                last = minimum((node.planes[slab.far] - slab.back) * slab.late, last)
            lanes = bits_of(first > last) ^ 255
            if not lanes or lanes & (lanes - 1):
                _queue(search, node, lanes, first)
                break
            child = node.children[lowest_bit(lanes)]  # A lone one need not queue.
            if not child:
                break
        if child < 0:
            return ~child
    return -1


@inline
def next_below(search: Search, nodes: Span[BvhNode], normal: Vec3, level: float) -> int:
    """Return another item whose bounds reach down to ``level`` along a normal, or -1."""
    while search.count:
        search.count -= 1
        child = search.pending[search.count].child
        if child < 0:
            return ~child
        lowest = Lanes(-level - abs(level) * _ROUNDING)
        for axis in range(3):
            lean = component(normal, axis)
            part = nodes[child].planes[axis + 3 * (lean < 0.0)] * lean
            lowest += part - maximum(part, -part) * _ROUNDING
        _queue(search, nodes[child], bits_of(lowest > 0.0) ^ 255, Lanes(0.0))
    return -1


@inline
def _queue(search: Search, node: BvhNode, lanes: int, distances: Lanes) -> None:
    """Add the children in some lanes, with the nearest on top."""
    pending, bottom = search.pending, search.count
    while lanes:
        lane, place = lowest_bit(lanes), search.count
        lanes &= lanes - 1
        if not node.children[lane]:  # Only a beam that is no number meets an empty lane.
            break
        while place > bottom and pending[place - 1].distance <= distances[lane]:
            pending[place] = pending[place - 1]
            place -= 1
        pending[place] = _Pending(node.children[lane], distances[lane])
        search.count += 1
