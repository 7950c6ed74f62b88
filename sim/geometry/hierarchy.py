"""A hierarchy of bounds that is built once. Its depth-first order lets a search keep no stack."""

from typing import Any

import numpy as np
import numpy.typing as npt

from sim.geometry.bounds import union
from sim.geometry.rays import Beam, meets_bounds
from sim.jit import Int32, Record, Span, Table, inline, kernel
from sim.maths.vector import component, greatest_axis
from sim.state.bodies import Bounds
from sim.state.library import BvhNode

_MOST_LOPSIDED = 16  # A split that leaves less than one part in this on a side is made at the half.


class _Building(Record):
    bounds: Table[Bounds]
    order: Table[Int32]
    nodes: Table[BvhNode]


def build_hierarchy(lows: npt.NDArray[Any], highs: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """Return the nodes for one or more bounds. This holds neither the GIL nor any shared state."""
    building, count = _Building(), len(lows)
    building.bounds.add(count), building.order.add(count), building.nodes.add(2 * count - 1)
    building.bounds.array[:] = np.stack([lows, highs], 1)
    building.order.array[:] = np.arange(count)
    _build(building)
    return building.nodes.array


@kernel
def _build(building: _Building) -> None:
    """Split each node midway along its longest side. Until then, ``item`` is its first place."""
    nodes, order = building.nodes, building.order
    nodes[0].size = len(nodes)
    for row in range(len(nodes)):
        node = nodes[row]
        first, count = node.item, (node.size + 1) // 2
        node.bounds = building.bounds[order[first]]
        centres = Bounds(node.bounds.low + node.bounds.high, node.bounds.low + node.bounds.high)
        for place in range(first + 1, first + count):
            low, high = bounds = building.bounds[order[place]]
            node.bounds, centres = (
                union(node.bounds, bounds),
                union(centres, Bounds(low + high, low + high)),
            )
        if count == 1:
            node.item = order[first]
            continue
        left = _partition(building, first, count, centres)
        if min(left, count - left) * _MOST_LOPSIDED < count:
            left = count // 2
        node.item = -1
        nodes[row + 1].item, nodes[row + 1].size = first, 2 * left - 1
        nodes[row + 2 * left].item, nodes[row + 2 * left].size = (
            first + left,
            2 * (count - left) - 1,
        )


@inline
def _partition(building: _Building, first: int, count: int, centres: Bounds) -> int:
    order, axis = building.order, greatest_axis(centres.high - centres.low)
    middle, end = 0.5 * component(centres.low + centres.high, axis), first
    for place in range(first, first + count):
        low, high = building.bounds[order[place]]
        if component(low + high, axis) < middle:
            order[end], order[place] = order[place], order[end]
            end += 1
    return end - first


@inline
def next_met(nodes: Span[BvhNode], row: int, end: int, beam: Beam, reach: float) -> int:
    """Return the first leaf from ``row`` on that a beam meets, or ``end``."""
    while row < end:
        node = nodes[row]
        if not meets_bounds(beam, reach, node.bounds):
            row += node.size
        elif node.item >= 0:
            break
        else:
            row += 1
    return row
