"""Jounce beside itself: on two threads, at ten times the size, and at its smallest."""

import contextlib
import os
import subprocess
import sys
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import sim
from tests.benchmarks import setups
from tests.benchmarks.engines import Jounce
from tests.benchmarks.figures import Figure
from tests.benchmarks.setups import DT, UNIT_BOX

STEPS = {"pile": 400, "traffic": 300}


def scene_of(name, larger=False, threads=1):
    size = {"pile": 32, "traffic": 10_000}[name] if larger else {"pile": 10, "traffic": 1000}[name]
    scene = Jounce(getattr(setups, name)(size)).scene
    scene.threads = threads
    return scene


def seconds(work, *arguments, clock=time.perf_counter):
    began = clock()
    work(*arguments)
    return clock() - began


def take_steps(scene, count):
    for _ in range(count):
        scene.step(DT)


@contextlib.contextmanager
def busy_machine():
    hogs = [
        subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(os.cpu_count())
    ]
    try:
        yield
    finally:
        for hog in hogs:
            hog.kill()
            hog.wait()


def gain_of_two_threads(name):
    scenes = scene_of(name), scene_of(name, threads=2)
    alone, together = (seconds(take_steps, it, STEPS[name]) for it in scenes)
    assert scenes[0].state_hash() == scenes[1].state_hash()
    return alone / together


def gain_of_two_scenes():
    scenes, steps = (scene_of("traffic"), scene_of("traffic")), STEPS["traffic"] // 2
    in_turn = sum(seconds(take_steps, it, steps) for it in scenes)
    with ThreadPoolExecutor(2) as pool:
        return in_turn / seconds(lambda: list(pool.map(take_steps, scenes, (steps, steps))))


def threads(rounds):
    for name in STEPS:
        gains = [gain_of_two_threads(name) for _ in range(rounds)]
        yield Figure(f"{name}: speed of two threads, x one", gains, least=1.5)
        with busy_machine():
            yield Figure("  with every core busy", [gain_of_two_threads(name)], least=0.5)
    yield Figure(
        "two scenes at once: speed, x in turn", [gain_of_two_scenes() for _ in range(rounds)]
    )


def traced(name, larger):
    """Return a scene with the bytes that it takes once it has run, and its CPU time."""
    scene_of(name).step(DT)  # What any scene loads once is not counted.
    tracemalloc.start()
    scene = scene_of(name, larger)
    spent = seconds(take_steps, scene, STEPS[name], clock=time.process_time)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return np.array([spent, held]) / len(scene.read_actors())


def growth(rounds):
    for name in STEPS:
        ratios = [traced(name, True) / traced(name, False) for _ in range(min(rounds, 3))]
        times, sizes = np.transpose(ratios).tolist()
        yield Figure(f"{name}, ten times the size: time a body, x", times, 1.5)
        yield Figure("  memory a body, x", sizes, 1.5)
    for motion in "dynamic", "static":
        costs = [microseconds_a_step(idle_crowd(motion)) for _ in range(min(rounds, 3))]
        kind = "sleeping" if motion == "dynamic" else motion
        yield Figure(f"a step of 50,000 {kind} bodies, microseconds", costs)
    places = np.random.default_rng(1).uniform(-100, 100, (10_000, 3))
    spec = sim.ActorSpec((sim.Shape(UNIT_BOX),))
    costs = [seconds(sim.Scene().add_many, spec, places) for _ in range(rounds)]
    yield Figure("adding 10,000 bodies from arrays, s", costs, 0.2)


def idle_crowd(motion):
    """Stacks of two boxes on the ground, once they sleep."""
    scene = sim.Scene()
    scene.add_static(sim.Plane())
    places = np.mgrid[:250, :2, :100].reshape(3, -1).T * (1.5, 1, 1.5) + (0, 0.5, 0)
    scene.add_many(sim.ActorSpec((sim.Shape(UNIT_BOX),), motion=motion), places)
    scene.step(DT, 60)
    assert not scene.read_actors()["awake"].any()
    return scene


def microseconds_a_step(scene):
    return seconds(take_steps, scene, 1000, clock=time.process_time) * 1e3


def one_car(rounds):
    scene = Jounce(setups.traffic(1)).scene
    take_steps(scene, 60)
    costs = [microseconds_a_step(scene) for _ in range(rounds)]
    assert scene.read_actors()["position"][1, 1] > 0  # It is still on the ground's box.
    yield Figure("a step of one car from Python, microseconds", costs, 15)
