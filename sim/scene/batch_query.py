"""``BatchQuery``: many queries in one call, into buffers of a fixed size."""

from numbers import Integral
from typing import Any

import numpy as np
import numpy.typing as npt

from sim.parameters.channels import read_channels
from sim.parameters.paths import ParameterError
from sim.parameters.validation import validated
from sim.scene.queries import HIT_ROW, Query, answered
from sim.scene.scene import Scene
from sim.state.queries import Candidate

_RESULT = np.dtype(
    [("nearest", HIT_ROW), ("first", int), ("count", int), ("overflow", bool)], align=True
)
_LARGEST_BUFFER = 10**7


class BatchQuery:
    """Its two buffers are made once, and ``execute`` fills them in place.

    A row of ``results`` has a query's ``nearest`` hit; a miss has ``actor`` 0 and an infinite
    ``distance``. A query for all hits also gets ``count`` rows of ``touches`` from ``first`` on,
    nearest first. If some did not fit, it has ``overflow``.
    """

    def __init__(self, scene: Scene, max_queries: int, max_touches: int = 0) -> None:
        if not all(
            isinstance(size, Integral) and 0 <= int(size) <= _LARGEST_BUFFER
            for size in (max_queries, max_touches)
        ):
            raise ParameterError("", f"a buffer holds 0 to {_LARGEST_BUFFER:,} rows")
        self._scene = scene
        self._queries: list[Query] = []
        self.results = np.zeros(max_queries, _RESULT)
        self.touches = np.zeros(max_touches, _RESULT["nearest"])

    def add(self, query: Query) -> int | None:
        """Queue a query and return its row of ``results``, or None if they are all taken."""
        if len(self._queries) == len(self.results):
            return None
        self._queries.append(validated(query, Query))
        return len(self._queries) - 1

    def execute(self) -> npt.NDArray[Any]:
        """Answer the queued queries, empty the queue, and return their rows of ``results``."""
        with self._scene._gate as core:
            queries, self._queries = self._queries, []  # Even if one of them is then refused.
            asking = answered(core, queries, len(self.touches), False)
            results, touched = self.results[: len(queries)], asking.touched.array
            results["nearest"] = read_channels(asking.nearest, Candidate)
            for name in ("first", "count", "overflow"):
                results[name] = touched[name]
            self.touches[: len(asking.touches)] = read_channels(asking.touches, Candidate)
        self.results[len(queries) :] = np.zeros((), _RESULT)
        return results
