"""The speed scenes. Each time comes with measures of quality, since solving less is faster."""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np

from tests.benchmarks import setups
from tests.benchmarks.rulers import (
    POSITION,
    ROTATION,
    VELOCITY,
    joint_gauge,
    kinetic_energy,
    mass_and_inertia,
    penetrations,
    rotate,
)

CPU_LIMIT = 60.0  # s; a timed run stops after this, and says that it is not complete.


def timed(engine, steps, watch=None):
    """Take steps, timing the step call alone, in CPU time of the process."""
    costs = []
    while len(costs) < steps and sum(costs) < CPU_LIMIT:
        start = time.process_time()
        engine.step()
        costs.append(time.process_time() - start)
        if watch:
            watch()
    timing = {"ms_per_step": 1e3 * statistics.fmean(costs), "ms_worst": 1e3 * max(costs)}
    return timing | {"steps": len(costs), "complete": len(costs) == steps}


def pyramid(make):
    setup = setups.bundled("pyramid")
    engine = make(setup)
    timing = timed(engine, 300)
    state = engine.state(range(1, len(setup.actors)))
    moved = state[:, POSITION] - [spec.position for spec in setup.actors[1:]]
    displaced = int((~(np.linalg.norm(moved, axis=1) < 0.5)).sum())
    return timing | {
        "stands": displaced == 0,
        "displaced": displaced,
        "top_sink_mm": -1e3 * moved[-1, 1],
        "top_sideways_mm": 1e3 * math.hypot(moved[-1, 0], moved[-1, 2]),
        "rms_speed": math.sqrt(np.square(state[:, VELOCITY]).sum(1).mean()),
    }


def pile(make, setup=None):
    setup, walls = setup or setups.pile(), 5
    engine = make(setup)
    timing = timed(engine, 400)
    state = engine.state(range(len(setup.actors)))
    x, y, z = state[walls:, POSITION].T
    depths = penetrations(setup.actors, state)
    return timing | {
        "escaped": int((~((abs(x) < 8) & (abs(z) < 8) & (y > 0))).sum()),
        "max_penetration_mm": 1e3 * depths.max(initial=0),
        "mean_penetration_mm": 1e3 * depths.sum() / max(len(depths), 1),
        "overlapping_pairs": len(depths),
        "kinetic_energy_j": kinetic_energy(setup.actors[walls:], state[walls:]),
        "mean_height": y.mean(),
    }


def chains(make):
    setup = setups.chains(np.arange(100) - 49.5, math.pi / 2)
    engine, seen = make(setup), []
    gaps = joint_gauge(setup, setup.joints[:20] + setup.joints[1000:1020] + setup.joints[-20:])
    timing = timed(engine, 300, lambda: seen.append(gaps(engine)))
    rows = [child for _, child, _ in setup.joints]
    links, state = [setup.actors[row] for row in rows], engine.state(rows)
    weight = setups.GRAVITY * mass_and_inertia(links[0])[0]
    gained = kinetic_energy(links, state) + weight * (state[:, 1] - 12).sum()
    return timing | {
        "max_gap_mm": 1e3 * np.max(seen),
        "mean_gap_mm": 1e3 * np.mean(seen),
        "energy_change_pct": 100 * gained / (weight * 5 * len(links)),
    }


def traffic(make):
    setup = setups.bundled("traffic")
    engine = make(setup)
    timing = timed(engine, 300)
    state = engine.state([car.id - 1 for car in setup.cars])
    nose = rotate(state[:, ROTATION], (0, 0, 1))
    moved = state[:, POSITION] - [car.start.position for car in setup.cars]
    return timing | {
        "upright": int((rotate(state[:, ROTATION], (0, 1, 0))[:, 1] > 0.9).sum()),
        "speed": np.linalg.norm(state[:, VELOCITY], axis=1).mean(),
        "turned_deg": np.degrees(np.arctan2(nose[:, 0], nose[:, 2])).mean(),
        "travelled": np.linalg.norm(moved, axis=1).mean(),
        "spread": np.linalg.norm(moved - moved.mean(0), axis=1).max(),
        "ride_height": state[:, 1].mean(),
    }


def rays(make):
    setup, (origins, directions) = setups.terrain(), setups.terrain_rays()
    start = time.process_time()
    engine = make(setup)
    engine.step()
    build, costs = time.process_time() - start, []
    for _ in range(3):
        start = time.process_time()
        distances = engine.cast(origins, directions, 100.0)
        costs.append(time.process_time() - start)

    x, y, z = (origins + distances[:, None].astype(float) * directions).T
    i, k, height = np.floor(x), np.floor(z), setups.terrain_height
    s, t = x - i, z - k
    surface = np.where(s + t < 1, height(i, k), height(i + 1, k + 1)) * abs(1 - s - t)
    surface += height(i + 1, k) * np.minimum(s, 1 - t) + height(i, k + 1) * np.minimum(t, 1 - s)
    return {
        "ms_per_batch": 1e3 * statistics.median(costs),
        "build_ms": 1e3 * build,
        "hits": int(np.isfinite(distances).sum()),
        "mean_distance": np.nanmean(distances),
        "max_error_mm": 1e3 * np.nanmax(abs(y - surface)),
    }


def startup(make):
    """From the start of a process to the end of a first step. A first launch compiles bytecode."""
    program = make.hello + "\nimport time; print('@', time.time(), time.process_time())"
    wall, cpu = [], []
    with tempfile.TemporaryDirectory() as bytecode:
        environment = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
        for _ in range(8):
            start = time.time()
            printed = subprocess.check_output([sys.executable, "-c", program], env=environment)
            end, used = map(float, printed.split(b"@")[-1].split())
            wall.append(end - start)
            cpu.append(used)
    return {"cpu_ms": 1e3 * statistics.median(cpu[1:]), "best_wall_ms": 1e3 * min(wall[1:])}


SCENES = (pyramid, pile, chains, traffic, rays, startup)
