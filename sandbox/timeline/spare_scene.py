"""An empty scene for each thread, whose tables have grown already.

Growing them from nothing costs more than simulating ten seconds of one vehicle.
"""

import threading
from functools import lru_cache

from sim import Scene, Settings, Snapshot

_KEPT = threading.local()


def spare_scene(settings: Settings) -> Scene:
    """Return an empty scene, which is the caller's until this thread asks again."""
    if not hasattr(_KEPT, "scene"):
        _KEPT.scene = Scene()
    scene: Scene = _KEPT.scene
    scene.restore(_emptiness(settings))
    return scene


@lru_cache(16)
def _emptiness(settings: Settings) -> Snapshot:
    return Scene(settings).snapshot()
