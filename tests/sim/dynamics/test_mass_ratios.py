"""A stack like this stands in PhysX 4 under PGS, and with tiny offsets falls under TGS."""

import math

import numpy as np
import pytest

import sim
from tests.helpers import DT, FREE, UNIT_BOX, G, random_geometry, random_rotation


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
@pytest.mark.parametrize("masses", [(0.1, 10), (10, 0.1)])
@pytest.mark.parametrize("offsets", [(0.01, 0), (0.0002, 0.0001)])
def test_a_stack_of_light_and_heavy_boxes_stands_still(solver, masses, offsets):
    scene = sim.Scene(sim.Settings(solver=sim.Solver(solver, 40, 10)))
    scene.add_static(sim.Plane())
    box = sim.Shape(sim.Box((0.2, 0.2, 0.2)), contact_offset=offsets[0], rest_offset=offsets[1])
    *_, top = (
        scene.add_dynamic(box, position=(0, 0.2 + 0.4 * k, 0), mass=masses[k % 2], options=FREE)
        for k in range(5)
    )
    for _ in range(300):
        scene.step(0.01, 10)
        assert math.dist(top.position, (0, 1.8, 0)) < 0.005


def pgs_scene(iterations):
    scene = sim.Scene(sim.Settings(solver=sim.Solver("pgs", iterations)))
    scene.add_static(sim.Plane())
    return scene


@pytest.mark.parametrize("iterations", [20, 40, 255])
def test_under_pgs_each_contact_of_an_untidy_stack_carries_the_weight_above_it(iterations):
    scene, masses = pgs_scene(iterations), [1, 50, 2, 80, 1, 30]
    for k, mass in enumerate(masses):
        place = 0.05 * (-1) ** k, k + 0.5, 0.02 * k
        scene.add_dynamic(UNIT_BOX, position=place, mass=mass, options=FREE)
    scene.step(DT, 900)
    contacts = scene.read_contacts()
    levels = np.round(contacts["position"][:, 1])
    carried = [contacts["force"][levels == k].sum() for k in range(len(masses))]
    assert carried == pytest.approx(G * np.cumsum(masses[::-1])[::-1], rel=0.01)


@pytest.mark.parametrize("iterations", [5, 12, 40, 255])
def test_the_momentum_of_pgs_gives_a_falling_pile_no_energy(iterations):
    scene, rng = pgs_scene(iterations), np.random.default_rng(iterations)
    masses = 10 ** rng.uniform(0, 2, 24)
    for k, mass in enumerate(masses.tolist()):
        place, turn = (0.3 * (k % 2), 1.5 + 2.5 * k, 0), random_rotation(rng)
        scene.add_dynamic(random_geometry(rng), position=place, rotation=turn, mass=mass)

    def energy():
        actors = scene.read_actors()[1:]
        return masses @ (G * actors["position"][:, 1] + (actors["velocity"] ** 2).sum(1) / 2)

    start = energy()
    for _ in range(100):
        scene.step(DT, 5)
        assert energy() < start
    assert energy() < 0.1 * start


def test_the_momentum_of_pgs_leaves_friction_within_its_limit():
    scene = pgs_scene(40)
    slab = scene.add_dynamic(sim.Box((0.5, 0.1, 0.5)), position=(0, 0.1, 0), velocity=(6, 0, 0))
    scene.step(DT, 60)
    assert slab.velocity.x == pytest.approx(6 - 0.5 * G, abs=0.01)


def test_two_velocity_iterations_keep_such_a_stack_from_creeping_under_tgs():
    scene = sim.Scene(sim.Settings(solver=sim.Solver("tgs", 40, 2)))
    scene.add_static(sim.Plane())
    box = sim.Box((0.2, 0.2, 0.2))
    *_, top = (
        scene.add_dynamic(box, position=(0, 0.2 + 0.4 * k, 0), mass=(0.1, 10)[k % 2], options=FREE)
        for k in range(5)
    )
    scene.step(0.01, 1000)
    assert math.dist(top.position, (0, 1.8, 0)) < 0.002
