"""python -m tests.benchmarks.frames: the Python cost of a frame, as a JSON line for each scene.

Mesa's null driver takes every call and draws nothing. The time is the CPU's, on this thread, so
other programs disturb it little. A step is taken between frames, and is not counted. It exits
with 1 if a median is over its goal.
"""

import json
import os
import statistics
import sys
import time

from tests.benchmarks.yardstick import yardstick_ms

os.environ.setdefault("GALLIUM_NOOP", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

FRAMES = 200


def heap():
    """Return 5,000 boxes in stacks of two, which never sleep."""
    import sim
    from sandbox.documents.patterns import Grid
    from sandbox.documents.scene_file import Prop, SceneDocument

    boxes = Prop(
        shapes=(sim.Shape(sim.Box((0.5, 0.5, 0.5))),),
        position=(-37.0, 0.5, -37.0),
        repeat=Grid(counts=(50, 2, 50), spacing=(1.5, 1.0, 1.5)),
        options=sim.BodyOptions(sleep_threshold=0.0),
    )
    return SceneDocument(actors=(Prop(shapes=(sim.Shape(sim.Plane()),), motion="static"), boxes))


def measure(name, document, lead_in, goal_ms):
    from sandbox.timeline.live import Live
    from sandbox.timeline.run import Run
    from sandbox.ui.headless import Headless

    live, spent, yardsticks = Live(Run(document)), [], []
    for _ in range(lead_in):
        live.tick()
    with Headless(live, (1920, 1080)) as screen:
        desk = screen.app.desk
        assert desk.overlays_on["Contacts"]
        for _ in range(FRAMES):
            live.tick()
            began = time.thread_time()
            screen.draw()
            spent.append(1e3 * (time.thread_time() - began))
            yardsticks.append(yardstick_ms())
        return {
            "scene": name,
            "awake": int(desk.frame.actors["awake"].sum()),
            "contacts": len(desk.frame.contacts),
            "median_ms": round(statistics.median(spent), 2),
            "p95_ms": round(statistics.quantiles(spent, n=20)[-1], 2),
            "yardstick_ms": round(statistics.median(yardsticks), 2),
            "goal_ms": goal_ms,
        }


def main():
    import sim
    from sandbox.documents.scene_file import load_scene

    sim.precompile()
    lines = [
        measure("playground", load_scene("playground"), 600, 4),  # Full plots.
        measure("heap", heap(), 30, 8),
    ]
    print(*map(json.dumps, lines), sep="\n")
    sys.exit(any(it["median_ms"] > it["goal_ms"] for it in lines))


if __name__ == "__main__":
    main()
