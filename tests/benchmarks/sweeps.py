"""python -m tests.benchmarks.sweeps [RUNS]: a sweep of 1,000 ten-second runs, on two cores.

It prints a JSON line for a manoeuvre and for a trace, and exits with 1 if either is over its
budget. Each is the whole command with the kernels in the cache: starting, the runs, the journal,
the ranking and the files. Fewer runs are not judged.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.yardstick import yardstick_ms

RUNS, WORKERS, BUDGET_SECONDS = 1000, 2, 30
RANGES = "chassis.mass=100%..130%", "engine.peak_torque=80%..100%", "wheels.*.suspension.damping"


def jounce(*words):
    command = [sys.executable, "-m", "sandbox", *map(str, words)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def cpu_seconds():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed_sweep(folder, runs, *experiment):
    words = [word for it in RANGES for word in ("--vary", it)]
    words += "--samples", runs, "--workers", WORKERS, "--json"
    words += "--csv", folder / "runs.csv", "--report", folder / "runs.html", "--force"
    began, cpu = time.perf_counter(), cpu_seconds()
    found = json.loads(jounce("sweep", "hatchback", *words, *experiment))["runs"]
    line = {"seconds": time.perf_counter() - began, "cpu_seconds": cpu_seconds() - cpu}
    assert len(found) == runs
    assert not any(it["remark"] for it in found)
    yardstick = statistics.median(yardstick_ms() for _ in range(30))
    return found, line | {"yardstick_ms": yardstick}


def manoeuvre(folder, runs):
    found, line = timed_sweep(folder, runs, "--measure", "acceleration")
    simulated = statistics.mean(it["figures"]["time_to_100"] for it in found)
    assert simulated >= 10
    return line | {"mean_time_to_100": simulated}


def trace(folder, runs):
    path = folder / "drive.mcap"
    jounce("run", "slalom", "--vehicle", "hatchback", "--seconds", 10, "--record", path)
    return timed_sweep(folder, runs, "--trace", path)[1]


def main():
    runs, over = int(sys.argv[1]) if sys.argv[1:] else RUNS, []
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:WORKERS])
    jounce("compile")
    with tempfile.TemporaryDirectory() as folder:
        for measure in manoeuvre, trace:
            line = {key: round(it, 2) for key, it in measure(Path(folder), runs).items()}
            print(json.dumps({"measure": measure.__name__, "runs": runs} | line), flush=True)
            if runs >= RUNS and line["seconds"] > BUDGET_SECONDS * runs / RUNS:
                over.append(f"{measure.__name__}: over {BUDGET_SECONDS} s for {RUNS:,} runs")
    sys.exit("\n".join(over) or 0)


if __name__ == "__main__":
    main()
