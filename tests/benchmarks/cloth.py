"""The cost of a step of cloth, of the default fabric and at the spacing of its tests."""

import time

import sim
from sim.cloth import ClothParams, Pin, Rectangle, Wind, add_cloth
from tests.benchmarks.figures import Figure
from tests.benchmarks.scaling import seconds, take_steps
from tests.benchmarks.setups import DT
from tests.sim.cloth.fabrics import sheet

STEPS, SPACING = 120, 2 / 63
POINTS, TENFOLD = 64, 203  # Along each side.


def flying(points):
    scene, size = sim.Scene(), SPACING * (points - 1)
    params, pole = ClothParams(wind=Wind((8, 0, 1), 0.3)), Pin(high=(-size / 2, size, 1))
    return scene, add_cloth(scene, Rectangle((size, size), (points, points)), params, pins=[pole])


def draped(points, self_collision=False):
    scene, size = sim.Scene(), SPACING * (points - 1)
    scene.add_static(sim.Plane())
    scene.add_static(sim.Box((0.2 * size, 0.4, 0.2 * size)), position=(0, 0.4, 0))
    return scene, sheet(scene, 1, size, points, self_collision=self_collision, sleep_speed=0)


def folding(points):
    return draped(points, self_collision=True)


def runaway(points):
    scene, cloth = folding(points)
    cloth.move_point(points**2 // 2, (1e6, 1e6, 0))
    return scene, cloth


def milliseconds_a_step(setup, points):
    scene, cloth = setup(points)
    scene.step(DT)
    spent = seconds(take_steps, scene, STEPS, clock=time.process_time)
    assert cloth.read()["awake"]
    return 1e3 * spent / STEPS


def cloth(rounds):
    for setup in flying, draped, folding:
        small = [milliseconds_a_step(setup, POINTS) for _ in range(rounds)]
        yield Figure(f"cloth of 64 x 64, {setup.__name__}: a step, ms", small, 4)
        ratios = [
            milliseconds_a_step(setup, TENFOLD) / milliseconds_a_step(setup, POINTS)
            for _ in range(min(rounds, 3))
        ]
        yield Figure("  ten times the size: time, x", ratios, 15)
    costs = [milliseconds_a_step(runaway, POINTS) for _ in range(rounds)]
    yield Figure("cloth of 64 x 64, a point 1,000 km off: a step, ms", costs)
