"""python -m tests.benchmarks.time_travel: the cost of a what-if, and the memory of a long drive.

It prints a JSON line for each, and exits with 1 if a figure is over its budget. Times are the
CPU's. The car is steered anew at every step, as by a gamepad.
"""

import json
import math
import os
import random
import resource
import statistics
import sys
import time

from tests.benchmarks.yardstick import yardstick_ms

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

MINUTES, ROUNDS = 30, 30
BUDGETS = {"preview_ms": 30, "growth_megabytes": 450}


def steered(live, steps):
    for _ in range(steps):
        steer = 0.45 + 0.3 * math.sin(live.latest.step / 50)
        live.hold(set(), {"forward": 0.3, "left": steer})
        live.tick()


def milliseconds(work):
    began = time.thread_time()
    work()
    return 1e3 * (time.thread_time() - began)


def what_if(live):
    """Time all that lies between a slider's move and its ten seconds of track."""
    from sandbox.timeline.past.errands import finish
    from sandbox.timeline.what_if.board import WhatIf
    from sim.vehicle import Tune

    steered(live, 900)
    board = WhatIf(live)
    variant, previews, details, yardsticks = board.begin(), [], [], []
    board.keep_up()
    assert len(variant.track.steps) == 601
    for round_ in range(ROUNDS):
        variant.submit(Tune(live.player.id, "wheels.*.suspension.damping", 2000.0 + round_))
        previews.append(milliseconds(lambda: finish(variant.preview(board.original))))
        details.append(milliseconds(lambda: finish(variant.detail(board.original))))
        yardsticks.append(yardstick_ms())
    times = {"preview_ms": previews, "detail_ms": details, "yardstick_ms": yardsticks}
    return {name: statistics.median(it) for name, it in times.items()}


def long_drive(live):
    def peak():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    steered(live, 60)
    before, line = peak(), {}
    for minute in range(1, MINUTES + 1):
        steered(live, 3600)
        if minute in (10, 20):
            line[f"after_{minute}_minutes"] = peak() - before
    line |= {"growth_megabytes": peak() - before, "edits_megabytes": live.history.log.size / 2**20}
    forgotten = [it for it in live.steps if not live.history.frames.get(it)]
    seeks = random.Random(1).sample(forgotten, 50)
    return line | {"worst_seek_ms": max(milliseconds(lambda it=it: live.frame(it)) for it in seeks)}


def main():
    import sim
    from sandbox.documents.scene_file import load_scene
    from sandbox.timeline.live import Live
    from sandbox.timeline.run import Run

    sim.precompile()
    over = []
    for measure, scene in (
        (what_if, "skid_pad"),
        (what_if, "playground"),
        (long_drive, "playground"),
    ):
        if sys.argv[1:] and measure.__name__ not in sys.argv[1:]:
            continue
        line = {key: round(it, 2) for key, it in measure(Live(Run(load_scene(scene)))).items()}
        print(json.dumps({"measure": measure.__name__, "scene": scene} | line), flush=True)
        over += [
            f"{scene}: {key} is over {it}" for key, it in BUDGETS.items() if line.get(key, 0) > it
        ]
    sys.exit("\n".join(over) or 0)


if __name__ == "__main__":
    main()
