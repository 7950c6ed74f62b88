"""Builds a fixed hierarchy of bounds, with up to eight children to a node."""

import math
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from sim.geometry.bounds import union
from sim.jit import WIDTH, Int32, Record, Span, Table, inline, kernel, push, scratch, with_lane
from sim.maths.vector import component, greatest_axis, splat
from sim.state.bodies import Bounds
from sim.state.library import BvhNode

_MOST_LOPSIDED = 16  # A split that leaves less than one part in this on a side is made at the half.
_ROUNDING = 2.0**-23  # Of single precision.


class _Run(NamedTuple):
    """Some places in the order of the items."""

    first: int
    size: int


class _Building(Record):
    bounds: Table[Bounds]
    order: Table[Int32]
    nodes: Table[BvhNode]
    runs: Table[_Run]  # These two are by node.
    outlines: Table[Bounds]


def build_hierarchy(lows: npt.NDArray[Any], highs: npt.NDArray[Any]) -> npt.NDArray[Any]:
    """Return the nodes for one or more bounds. This holds neither the GIL nor any shared state."""
    building, count = _Building(), len(lows)
    building.bounds.add(count), building.order.add(count)
    for table in building.nodes, building.runs, building.outlines:
        table.make_room(count)  # Every branch has at least two children.
    building.bounds.array[:] = np.stack([lows, highs], 1)
    building.order.array[:] = np.arange(count)
    _build(building)
    return building.nodes.array.view(np.uint8).copy().view(building.nodes.item.dtype)


def boxes_at_level(nodes: npt.NDArray[Any], level: int) -> npt.NDArray[np.float64]:
    """Return the low and high corners of a level. An item stands for itself at those below it."""
    planes, rows = nodes["planes"].reshape(-1, 2, 3, WIDTH), np.zeros(1, np.intp)
    if not level:
        return np.array([[planes[0, 0].min(1), planes[0, 1].max(1)]], float)
    found = []
    for depth in range(1, level + 1):
        children = nodes["children"][rows]
        shown = children != 0 if depth == level else children < 0
        found.append(planes[rows].transpose(0, 3, 1, 2)[shown])
        rows = children[children > 0]
    return np.concatenate(found).astype(float)


@kernel
def _build(building: _Building) -> None:
    """Go down level by level, sharing out the items; then up again, finding the bounds."""
    nodes, runs, parts = building.nodes, building.runs, scratch(_Run, WIDTH)
    runs[push(runs)] = _Run(0, len(building.order))
    while len(nodes) < len(runs):
        parts[0] = runs[len(nodes)]
        node = nodes[push(nodes)]
        push(building.outlines)
        for lane in range(_divide(building, parts)):
            if parts[lane].size == 1:
                node.children[lane] = ~building.order[parts[lane].first]
            else:
                node.children[lane] = push(runs)
                runs[len(runs) - 1] = parts[lane]
    for row in range(len(nodes) - 1, -1, -1):
        building.outlines[row] = _bound_children(building, nodes[row])


@inline
def _divide(building: _Building, parts: Span[_Run]) -> int:
    """Split the largest part until each fits a node or no lane is left. Return their number."""
    first, size = parts[0]
    if size <= WIDTH:
        for lane in range(size):
            parts[lane] = _Run(first + lane, 1)
        return size
    for count in range(1, WIDTH):
        largest = 0
        for lane in range(1, count):
            largest = lane if parts[lane].size > parts[largest].size else largest
        first, size = parts[largest]
        if size <= WIDTH:
            return count
        left = _partition(building, first, size)
        if min(left, size - left) * _MOST_LOPSIDED < size:
            left = size // 2
        parts[largest], parts[count] = _Run(first, left), _Run(first + left, size - left)
    return WIDTH


@inline
def _partition(building: _Building, first: int, size: int) -> int:
    """Bring forward the items before the middle of the longest side, and return their number."""
    order, centres = building.order, _nothing()
    for place in range(first, first + size):
        low, high = building.bounds[order[place]]
        centres = union(centres, Bounds(low + high, low + high))
    axis = greatest_axis(centres.high - centres.low)
    middle, end = 0.5 * component(centres.low + centres.high, axis), first
    for place in range(first, first + size):
        low, high = building.bounds[order[place]]
        if component(low + high, axis) < middle:
            order[end], order[place] = order[place], order[end]
            end += 1
    return end - first


@inline
def _nothing() -> Bounds:
    return Bounds(splat(math.inf), splat(-math.inf))


@inline
def _bound_children(building: _Building, node: BvhNode) -> Bounds:
    """Fill in a node's planes, rounded outward, and return the bounds of all."""
    outline = _nothing()
    for lane in range(WIDTH):
        child, bounds = node.children[lane], _nothing()
        if child:
            bounds = building.outlines[child] if child > 0 else building.bounds[~child]
        for axis in range(3):
            low, high = component(bounds.low, axis), component(bounds.high, axis)
            slack = (abs(low) + abs(high)) * _ROUNDING if child else 0.0
            node.planes[axis] = with_lane(node.planes[axis], lane, low - slack)
            node.planes[3 + axis] = with_lane(node.planes[3 + axis], lane, high + slack)
        outline = union(outline, bounds)
    return outline
