"""A stack like this stands in PhysX 4 under PGS, and with tiny offsets falls under TGS."""

import math

import pytest

import sim
from tests.helpers import FREE

SINKS = pytest.mark.xfail(strict=True, reason="Under PGS the top box sinks about 13 mm.")


@pytest.mark.parametrize(
    ("solver", "allowed"), [("tgs", 0.005), pytest.param("pgs", 0.005, marks=SINKS), ("pgs", 0.02)]
)
@pytest.mark.parametrize("masses", [(0.1, 10), (10, 0.1)])
@pytest.mark.parametrize("offsets", [(0.01, 0), (0.0002, 0.0001)])
def test_a_stack_of_light_and_heavy_boxes_stands_still(solver, allowed, masses, offsets):
    scene = sim.Scene(sim.Settings(solver=sim.Solver(solver, 40, 10)))
    scene.add_static(sim.Plane())
    box = sim.Shape(sim.Box((0.2, 0.2, 0.2)), contact_offset=offsets[0], rest_offset=offsets[1])
    *_, top = (
        scene.add_dynamic(box, position=(0, 0.2 + 0.4 * k, 0), mass=masses[k % 2], options=FREE)
        for k in range(5)
    )
    for _ in range(300):
        scene.step(0.01, 10)
        assert math.dist(top.position, (0, 1.8, 0)) < allowed
