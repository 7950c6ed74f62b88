"""The step of a liquid with the default parameters, which are those that the tests check."""

import time

from sim import Box, Scene
from sim.fluid import add_fluid
from tests.benchmarks.figures import Figure
from tests.benchmarks.scaling import seconds, take_steps
from tests.sim.fluid.tanks import add_tank, are_inside, positions, water

STEPS = 120
DEPTH = 1.0


def tank(length, width):
    """Water at rest, with a box afloat."""
    scene = Scene()
    add_tank(scene, length, width)
    scene.add_dynamic(Box((0.4, 0.2, 0.4)), position=(1, DEPTH + 0.25, 1), density=500)
    return scene, water(length, DEPTH, width, max_particles=100_000), length


def dam_break(length, width):
    """The same water, as a column twice as tall that is let go."""
    scene = Scene()
    add_tank(scene, 1.5 * length, width, height=10.0)
    return scene, water(length / 2, 2 * DEPTH, width, max_particles=100_000), 1.5 * length


def milliseconds_a_step(setup, count):
    length, width = 4.0, count / 4000
    scene, params, reach = setup(length, width)
    liquid = add_fluid(scene, params)
    spent = seconds(take_steps, scene, STEPS, clock=time.process_time)
    assert len(positions(liquid)) == count and are_inside(positions(liquid), reach, width)
    return 1e3 * spent / STEPS


def fluid(rounds):
    for setup in tank, dam_break:
        milliseconds_a_step(setup, 10_000)  # It loads the kernels.
        pairs = [
            [milliseconds_a_step(setup, it) for it in (10_000, 100_000)] for _ in range(rounds)
        ]
        name = setup.__name__.replace("_", " ")
        yield Figure(f"{name}: a step of 10,000 particles, ms", [it for it, _ in pairs], 16)
        yield Figure("  ten times as many, x", [large / small for small, large in pairs], 15)
