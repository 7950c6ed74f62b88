"""What the sandbox's recorder needs of a scene. None of it is public."""

from collections.abc import Sequence
from typing import Any

import numpy.typing as npt

from sim.scene.gate import EditObserver
from sim.scene.queries import Query, run_queries
from sim.scene.results import Results
from sim.scene.scene import Scene


def observe_edits(scene: Scene, observer: EditObserver) -> None:
    """Have ``observer(steps, edit)`` called after each edit. It must not raise."""
    scene._gate.observers.append(observer)


def hit_rows(scene: Scene, queries: Sequence[Query]) -> npt.NDArray[Any]:
    """Return the hits of some checked queries as ``HIT_CHANNELS``."""
    with scene._gate as core:
        return run_queries(core, queries)


def event_rows(results: Results) -> npt.NDArray[Any]:
    """Return the events as ``EVENT_CHANNELS``."""
    return results._rows
