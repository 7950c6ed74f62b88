"""python -m tests.benchmarks.compare: alternate the engines, and print the ratios of their times.

Single timings on a shared machine vary widely; the ratio within a round does not.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time

from tests.display import RealWindow, missing_tools, virtual_screen

UNMEASURED = ("engine", "scene", "version", "ms_per_step", "ms_per_batch", "ms_worst", "steps")


def run(engine, scene):
    return json.loads(
        subprocess.check_output([sys.executable, "-m", "tests.benchmarks", engine, scene])
    )


def time_of(line):
    return line.get("ms_per_step") or line["ms_per_batch"]


def compare(scene, rounds):
    results = [(run("jounce", scene), run("rapier", scene)) for _ in range(rounds)]
    ratios = sorted(time_of(ours) / time_of(theirs) for ours, theirs in results)
    print(
        f"{scene}: {statistics.median(ratios):.2f} x Rapier ({ratios[0]:.2f} to {ratios[-1]:.2f})"
    )
    for lines in zip(*results, strict=True):
        milliseconds = statistics.median(time_of(line) for line in lines)
        quality = ", ".join(
            f"{key} {value}" for key, value in lines[0].items() if key not in UNMEASURED
        )
        print(f"  {lines[0]['engine']}: {milliseconds:.2f} ms; {quality}")


def first_frame(rounds):
    """Time the real window under Xvfb. A first launch fills the caches."""
    times = []
    with virtual_screen() as environment:
        for _ in range(rounds + 1):
            start = time.perf_counter()
            with RealWindow(environment):
                times.append(time.perf_counter() - start)
    warm = sorted(times[1:])
    print(f"first frame, warm: {statistics.median(warm):.2f} s ({warm[0]:.2f} to {warm[-1]:.2f})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "scenes", nargs="*", default=["pyramid", "pile", "chains", "traffic", "rays"]
    )
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    for scene in args.scenes:
        compare(scene, args.rounds)
    if not missing_tools():
        first_frame(args.rounds)


if __name__ == "__main__":
    main()
