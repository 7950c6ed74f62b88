"""python -m tests.benchmarks.recordings [SCENE...]: record 30 minutes of driving, and read it.

It prints a JSON line for each scene, and exits with 1 if a figure is over its budget. The car is
steered anew at every step, as by a gamepad, and everything is reset every five minutes. Times are
the CPU's, of all threads. The cost of recording is all that a run takes beyond the same run
unrecorded: for that drive, and for the scene's own script as ``jounce run`` plays it.
"""

import json
import math
import os
import random
import statistics
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from tests.benchmarks.yardstick import yardstick_ms

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

MINUTES, SEEKS = 30, 100
RUN_SECONDS, RUNS = 60, 5
BUDGETS = {
    "megabytes": 100,
    "drive_extra_ms_per_step": 0.2,
    "open_ms": 2000,
    "worst_seek_ms": 100,
}
# It counts the start too, which for a scene with custom geometry is mostly cooking its outlines.
RUN_BUDGETS = {"playground": {"run_extra_ms_per_step": 0.2}}


def steer(run, step):
    from sim.vehicle import Commands, Drive, Restart

    car, rate = run.cast.vehicles[0], round(run.document.rate)
    if step % (300 * rate) == 0:
        run.reset()
    elif step % (300 * rate) >= 12 * rate:  # Until then the scene's script drives.
        if step % (30 * rate) == 0:
            run.scene.apply(Restart(car.id, car.start))
        turn = 0.3 + 0.2 * math.sin(step / 50)
        run.scene.apply(Drive(car.id, Commands(throttle=0.3, steer=turn)))


def drive(run, steps, recorder=None):
    for step in steps:
        steer(run, step)
        run.advance()
        if recorder:
            recorder.add_frame(run.frame())


def extra_of_drive(document, path, yardsticks):
    """Record the long drive. Its twin takes turns with it, so that both meet the same noise."""
    from sandbox.timeline.recorder import Recorder
    from sandbox.timeline.run import Run

    plain, recorded, minute = Run(document), Run(document), round(60 * document.rate)
    recorder, extra = Recorder(path, recorded, waits=True), 0.0
    for first in range(1, MINUTES * minute, minute):
        steps = range(first, first + minute)
        extra += milliseconds(drive, recorded, steps, recorder) - milliseconds(drive, plain, steps)
        yardsticks.append(yardstick_ms())
    return (extra + milliseconds(recorder.close)) / (MINUTES * minute)


def extra_of_run(document, path):
    """Unrecorded, ``jounce run`` also takes many steps in one call."""
    from sandbox.timeline.batch import run_batch

    steps = round(RUN_SECONDS * document.rate)
    extras = (
        milliseconds(run_batch, document, steps, None, path)
        - milliseconds(run_batch, document, steps)
        for _ in range(RUNS)
    )
    return statistics.median(extras) / steps


def milliseconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return 1e3 * (time.process_time() - start)


def measure(scene, path):
    from sandbox.documents.scene_file import load_scene
    from sandbox.timeline.recording import Recording

    document, yardsticks = load_scene(scene), []
    line = {
        "run_extra_ms_per_step": extra_of_run(document, path),
        "drive_extra_ms_per_step": extra_of_drive(document, path, yardsticks),
        "yardstick_ms": statistics.median(yardsticks),
        "megabytes": path.stat().st_size / 1e6,
        "open_ms": milliseconds(Recording, path),
    }
    recording = Recording(path)
    places = random.Random(1).sample(recording.steps[600:], SEEKS)

    def seek_with_plots(step):
        for it in range(step - 600, step + 1):
            recording.frame(it)

    line["worst_seek_ms"] = max(milliseconds(recording.frame, it) for it in places)
    line["worst_seek_with_plots_ms"] = max(milliseconds(seek_with_plots, it) for it in places)
    tracemalloc.start()
    recording = Recording(path)
    for it in places:
        recording.frame(it)
    line["reader_megabytes"] = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    os.truncate(path, path.stat().st_size * 99 // 100)
    return line | {"open_cut_ms": milliseconds(Recording, path)}


def main():
    import sim

    sim.precompile()
    over = []
    for scene in sys.argv[1:] or ["playground", "hills"]:
        with tempfile.TemporaryDirectory() as folder:
            line = measure(scene, Path(folder) / "drive.mcap")
        print(
            json.dumps({"scene": scene} | {key: round(it, 3) for key, it in line.items()}),
            flush=True,
        )
        budgets = BUDGETS | RUN_BUDGETS.get(scene, {})
        over += [
            f"{scene}: {key} is over {most}" for key, most in budgets.items() if line[key] > most
        ]
    sys.exit("\n".join(over) or 0)


if __name__ == "__main__":
    main()
