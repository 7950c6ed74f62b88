"""The speed scenes beside Rapier, each run in a fresh process, with the quality that must hold.

Single timings on a shared machine vary widely; the ratio within a round varies less.
"""

import json
import subprocess
import sys

import numpy as np
from msgspec.structs import replace

from tests.benchmarks import setups, speed
from tests.benchmarks.engines import Jounce, Rapier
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


def jogged_pile(seed):
    """The pile, with each body about 0.1 mm out of place."""
    setup, random = setups.pile(), np.random.default_rng(seed)
    for row, spec in enumerate(setup.actors):
        if spec.motion == "dynamic":
            place = spec.position + random.normal(0, 1e-4, 3)
            setup.actors[row] = replace(spec, position=tuple(place.tolist()))
    return setup


def jogged_piles(rounds):
    """A pile is chaotic, so this tells how much of its quality is chance."""
    for engine in Jounce, Rapier:
        results = [speed.pile(engine, jogged_pile(seed)) for seed in range(1, 3 * rounds + 1)]
        for name in "kinetic_energy_j", "max_penetration_mm":
            yield Figure(f"jogged piles, {engine.__name__}: {name}", [it[name] for it in results])
