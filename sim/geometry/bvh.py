"""``Bvh``: a hierarchy over any boxes of the user's, apart from any scene."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
import numpy.typing as npt

from sim.geometry.cooking import checked_array
from sim.geometry.hierarchy import build_hierarchy
from sim.geometry.rays import beam_of, meets_bounds
from sim.geometry.searching import Search, begin_search, next_met
from sim.jit import Record, Table, kernel
from sim.maths.vector import Y_AXIS, Vec3, unit
from sim.parameters.declare import LARGEST, Params, Vector, quantity
from sim.parameters.paths import ParameterError
from sim.parameters.validation import validated
from sim.state.bodies import Bounds
from sim.state.library import BvhNode

# Takes the number of a box. It returns False to stop, or a shorter reach, or nothing to go on.
Visit = Callable[[int], float | bool | np.bool_ | None]


class _Nodes(Record):
    rows: Table[BvhNode]
    boxes: Table[Bounds]


class _Search(Record):
    bounds: Bounds
    direction: Vec3
    begun: bool
    progress: Search


class _Sweep(Params, frozen=True):
    low: Vector
    high: Vector
    direction: Vector
    reach: Annotated[float, quantity("m", "How far it goes.", endless=True)]


@kernel
def _search_on(nodes: _Nodes, search: _Search, reach: float) -> int:
    beam = beam_of(search.bounds, search.direction)
    if not search.begun:
        begin_search(search.progress, beam)
        search.begun = True
    while True:
        box = next_met(search.progress, nodes.rows, reach)
        if box < 0 or meets_bounds(beam, reach, nodes.boxes[box]):
            return box


class Bvh:
    """Boxes are given by their low and high corners. Any number of threads may search at once.

    A search calls ``visit`` for each box that it meets, in no particular order, and returns False
    if that stopped it.
    """

    def __init__(self, lows: npt.ArrayLike, highs: npt.ArrayLike) -> None:
        lows, highs = checked_array("lows", lows, 3), checked_array("highs", highs, 3)
        if lows.shape != highs.shape or np.any(lows > highs):
            raise ParameterError(
                "highs", "each box needs a high corner that is not below its low one"
            )
        self._nodes = _Nodes()
        self._nodes.rows.assign(build_hierarchy(lows, highs).tobytes())
        self._nodes.boxes.assign(np.stack([lows, highs], 1).tobytes())

    def raycast(
        self, origin: Vector, direction: Vector, visit: Visit, reach: float = LARGEST
    ) -> bool:
        """Visit the boxes that a ray meets."""
        return self.sweep(origin, origin, direction, visit, reach)

    def overlap(self, low: Vector, high: Vector, visit: Visit) -> bool:
        """Visit the boxes that overlap another."""
        return self.sweep(low, high, Y_AXIS, visit, 0.0)

    def sweep(
        self, low: Vector, high: Vector, direction: Vector, visit: Visit, reach: float = LARGEST
    ) -> bool:
        """Visit the boxes that a moving box meets."""
        given, search = validated(_Sweep(low, high, direction, reach), _Sweep), _Search()
        search.bounds, search.direction = (
            Bounds(Vec3(*given.low), Vec3(*given.high)),
            unit(Vec3(*given.direction)),
        )
        if not any(search.direction):
            raise ParameterError("direction", "it cannot be zero")
        if any(start > end for start, end in zip(given.low, given.high, strict=True)):
            raise ParameterError("high", "it cannot be below the low corner")
        reach = given.reach
        while (box := _search_on(self._nodes, search, reach)) >= 0:
            answer = visit(box)
            if isinstance(answer, bool | np.bool_):
                if not answer:
                    return False
            elif answer is not None:
                reach = min(reach, float(answer))
        return True
