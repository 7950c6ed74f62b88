"""python -m tests.benchmarks.doctor: the CPU time of the doctor, as a JSON line for each scene.

``step_ms`` is the simulation's own, with its frame. ``watch_ms`` is what looking for events adds to
each step, in the background. ``edit_ms`` is what the open panel takes after an edit to the vehicle.
"""

import json
import os
import time

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

STEPS, BATCH, EDITS = 600, 15, 20


def milliseconds(work, times=1):
    began = time.thread_time()
    for _ in range(times):
        work()
    return 1e3 * (time.thread_time() - began)


def measure(name):
    from sandbox.analysis.doctor.examination import Examination, figures_for
    from sandbox.analysis.drive.watch import Watch
    from sandbox.documents.scene_file import load_scene
    from sandbox.timeline.live import Live
    from sandbox.timeline.past.errands import finish
    from sandbox.timeline.run import Run

    live, stepping, watching = Live(Run(load_scene(name))), 0.0, 0.0
    watch = Watch(live)
    for _ in range(STEPS // BATCH):
        stepping += milliseconds(live.tick, BATCH)
        watching += milliseconds(lambda: finish(watch.go_on(BATCH + 1)))

    def examine():
        examination = Examination(live.document, live.cast)
        return [*examination.on_vehicles(), *map(figures_for, examination.patients[:1])]

    times = {"step_ms": stepping / STEPS, "watch_ms": watching / STEPS}
    times["edit_ms"] = milliseconds(examine, EDITS) / EDITS
    return {"scene": name} | {key: round(it, 2) for key, it in times.items()}


if __name__ == "__main__":
    import sim

    sim.precompile()
    for name in "playground", "slopes", "pyramid", "traffic":
        print(json.dumps(measure(name)), flush=True)
