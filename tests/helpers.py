import os
import subprocess
import sys

import numpy as np

import sim
from tests.places import ROOT

DT, G = 1 / 60, 9.81
UNIT_BOX = sim.Box((0.5, 0.5, 0.5))
FREE = sim.BodyOptions(angular_damping=0.0, sleep_threshold=0.0)


def scene_with_ground(solver="tgs", **material):
    scene = sim.Scene(sim.Settings(solver=sim.Solver(solver)))
    scene.add_static(sim.Plane(), material=sim.Material(**material))
    return scene


def weightless(solver="tgs"):
    return sim.Scene(sim.Settings(gravity=(0, 0, 0), solver=sim.Solver(solver)))


def random_rotation(rng):
    parts = rng.normal(size=4)
    return sim.Quat(*(parts / np.linalg.norm(parts)).tolist())


def random_direction(rng):
    parts = rng.normal(size=3)
    return sim.Vec3(*(parts / np.linalg.norm(parts)).tolist())


def random_geometry(rng):
    sizes = rng.uniform(0.15, 0.7, 3).tolist()
    return (sim.Box(tuple(sizes)), sim.Sphere(sizes[0]), sim.Capsule(*sizes[:2]))[rng.integers(3)]


def python(*arguments, cwd=ROOT, **environment):
    """Run a new interpreter with no display, and with more or other environment variables."""
    inherited = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=inherited | environment, capture_output=True, text=True
    )
