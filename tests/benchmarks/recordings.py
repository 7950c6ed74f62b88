"""python -m tests.benchmarks.recordings [SCENE...]: record 30 minutes of driving, and read it.

It prints a JSON line for each scene, and exits with 1 if a figure is over its budget. The car is
steered anew at every step, as by a gamepad, and everything is reset every five minutes. Times are
the CPU's, of all threads, so other programs disturb them little.
"""

import json
import math
import os
import random
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

MINUTES, SEEKS = 30, 100
BUDGETS = {"megabytes": 100, "record_ms_per_step": 0.2, "open_ms": 2000, "worst_seek_ms": 100}


def record(scene, path):
    """Return the seconds that recording, and taking the frames, cost in each step."""
    from sandbox.documents.scene_file import load_scene
    from sandbox.timeline.recorder import RecordingWriter
    from sandbox.timeline.run import Run
    from sim.scene.taps import observe_edits
    from sim.vehicle import Commands, Drive, Restart

    run, edits = Run(load_scene(scene)), []
    car, rate = run.cast.vehicles[0], round(run.document.rate)
    observe_edits(run.scene, lambda *made: edits.append(made))
    writer, steps = RecordingWriter(path, run.document), MINUTES * 60 * rate
    writer.add_frame(run.frame())
    stepping = framing = 0.0
    began = time.process_time()
    for step in range(1, steps + 1):
        start = time.thread_time()
        if step % (300 * rate) == 0:
            run.reset()
        elif step % (300 * rate) >= 12 * rate:  # Until then the scene's script drives.
            if step % (30 * rate) == 0:
                run.scene.apply(Restart(car.id, car.start))
            steer = 0.3 + 0.2 * math.sin(step / 50)
            run.scene.apply(Drive(car.id, Commands(throttle=0.3, steer=steer)))
        run.advance()
        stepped = time.thread_time()
        frame = run.frame()
        stepping, framing = stepping + stepped - start, framing + time.thread_time() - stepped
        for made in edits:
            writer.add_edit(*made)
        edits.clear()
        writer.add_frame(frame)
    writer.close()
    return (time.process_time() - began - stepping - framing) / steps, framing / steps


def milliseconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return 1e3 * (time.process_time() - start)


def measure(scene, path):
    from sandbox.timeline.recording import Recording

    recording_cost, frame_cost = record(scene, path)
    line = {
        "megabytes": path.stat().st_size / 1e6,
        "record_ms_per_step": 1e3 * recording_cost,
        "frame_ms_per_step": 1e3 * frame_cost,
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
        over += [
            f"{scene}: {key} is over {most}" for key, most in BUDGETS.items() if line[key] > most
        ]
    sys.exit("\n".join(over) or 0)


if __name__ == "__main__":
    main()
