"""Free ball joints are solved on lanes. One with a limit that never acts is solved singly."""

import numpy as np
import pytest

import sim
from tests.helpers import DT

NEVER_REACHED = sim.Spherical(cone=sim.Limit(0, 3.1))


def mobile(kind, seed, solver):
    """A seeded tree of lopsided boxes that hangs from the world and from a kinematic actor."""
    rng, scene = np.random.default_rng(seed), sim.Scene(sim.Settings(solver=sim.Solver(solver)))
    actors = [None, scene.add_kinematic(position=(3, 0, 0))]
    for _ in range(24):
        parent = actors[rng.integers(len(actors))]
        anchor = rng.uniform(-0.3, 0.3, 3) + (parent.position if parent else 0)
        box = sim.Shape(sim.Box(rng.uniform(0.1, 0.3, 3)), mask=0)
        place, spin = anchor + rng.uniform(-0.3, 0.3, 3), rng.normal(size=3)
        actors.append(scene.add_dynamic(box, position=place, spin=spin))
        scene.add_joint(kind, parent, actors[-1], anchor, axis=rng.normal(size=3))
    for step in range(1, 11):
        actors[1].move_to((3, 0.01 * step, 0))
        scene.step(DT)
    return scene


def ball_count(scene):
    with scene._gate as core:
        return len(core.world.solver.ball_joints)


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
@pytest.mark.parametrize("seed", range(4))
def test_lanes_give_what_single_joints_give(seed, solver):
    lanes, single = (mobile(kind, seed, solver) for kind in (sim.Spherical(), NEVER_REACHED))
    assert (ball_count(lanes), ball_count(single)) == (24, 0)
    for name in "position", "rotation", "velocity":
        assert lanes.read_actors()[name] == pytest.approx(single.read_actors()[name], abs=2e-4)
    last = lanes.actor(
        int(lanes.read_actors()["id"].max())
    )  # Nothing hangs from it, so its joint alone changes its momentum.
    before = last.velocity
    lanes.step(DT)
    gained = ((last.velocity - before) / DT - (0, -9.81, 0)) * last.mass
    assert lanes.read_joints()["force"][-1] == pytest.approx(gained, abs=0.05)


def test_a_speck_on_a_long_arm_keeps_double_precision():
    scene = sim.Scene()
    speck = scene.add_dynamic(sim.Sphere(0.005), position=(3, -4, 0))
    scene.add_joint(sim.Spherical(), None, speck, (0, 0, 0))
    scene.step(DT, 60)
    assert ball_count(scene) == 0
    assert sim.length(speck.position) == pytest.approx(5, abs=1e-3)
