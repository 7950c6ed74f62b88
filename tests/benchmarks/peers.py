"""The speed scenes beside Rapier, each run in a fresh process, with the quality that must hold.

Single timings on a shared machine vary widely; the ratio within a round varies less.
"""

import json
import subprocess
import sys

from tests.benchmarks.figures import Figure

MOST_TIME = {"pyramid": 0.6, "pile": 0.75, "chains": 0.6, "traffic": 1.0, "rays": 0.12}
QUALITY = {
    "pyramid": {
        "displaced": {"most": 0},
        "top_sink_mm": {"most": 116},
        "top_sideways_mm": {"most": 43},
    },
    "pile": {
        "escaped": {"most": 0},
        "mean_penetration_mm": {"most": 2.8},
        "kinetic_energy_j": {"most": 1000},
    },
    "chains": {"max_gap_mm": {"most": 43}, "energy_change_pct": {"least": -30, "most": 0}},
    "traffic": {
        "upright": {"least": 1000},
        "travelled": {"least": 30},
        "turned_deg": {"least": 30},
    },
    "rays": {"hits": {"least": 100_000}, "mean_distance": {"least": 28.0575, "most": 28.0585}},
}


def run(engine, scene):
    command = [sys.executable, "-m", "tests.benchmarks", engine, scene]
    return json.loads(subprocess.check_output(command))


def time_of(line):
    return line.get("ms_per_step") or line["ms_per_batch"]


def beside_rapier(scene, rounds):
    results = [(run("jounce", scene), run("rapier", scene)) for _ in range(rounds)]
    ratios = [time_of(ours) / time_of(theirs) for ours, theirs in results]
    yield Figure(f"{scene}: time, x Rapier", ratios, MOST_TIME[scene])
    for lines in zip(*results, strict=True):
        yield Figure(f"  {lines[0]['engine']}, ms", [time_of(line) for line in lines])
    for name, bounds in QUALITY[scene].items():
        yield Figure(f"  {name}", [ours[name] for ours, _ in results], **bounds)
