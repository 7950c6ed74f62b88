"""The pictures that are compared with their references. ``make docs`` draws those anew."""

from pathlib import Path

import numpy as np

from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import load_scene
from sandbox.timeline.live import Live
from sandbox.timeline.run import Run

FOLDER = Path(__file__).parent
SIZE = 1280, 720
# Drivers shade and filter a little differently, so only strong differences count.
STRONG, MOST_PIXELS = 48, 25

PICTURES = {  # The scene, the time, and overrides.
    "cornering": ("playground", 8.2, "camera.yaw=215", "camera.distance=6.2"),
    "start": ("playground", 0.5),
    "machines": ("machines", 2.6),
    "terrain": ("terrain", 3.5),
    "pyramid": ("pyramid", 0.5),
}


def source_of(scene, seconds, *overrides):
    document = load_scene(scene)
    for assignment in overrides:
        document = overridden(document, assignment)
    live = Live(Run(document))
    for _ in range(round(seconds * document.rate)):
        live.tick()
    return live


def strong_differences(a, b):
    return int((abs(np.asarray(a, int) - np.asarray(b, int)).max(-1) > STRONG).sum())
