import math

import numpy as np
import pytest

import sim
from tests.helpers import DT, FREE, UNIT_BOX, G, weightless


def projected_chain(direction, solver="tgs", load=300):
    scene = sim.Scene(sim.Settings(solver=sim.Solver(solver)))
    link = scene.add_kinematic(sim.Sphere(0.01))
    for k in range(10):
        above, anchor = link, sim.Vec3(*direction) * (0.3 * k)
        place = anchor + sim.Vec3(*direction) * 0.15
        link = scene.add_dynamic(sim.Sphere(0.1), mass=load if k == 9 else 1, position=place)
        scene.add_joint(sim.Spherical(), above, link, anchor, projection=sim.Projection())
    return scene, link


@pytest.mark.parametrize("speed", [0, 2])
def test_a_weight_that_projection_holds_has_the_velocity_of_its_hook(speed):
    scene, weight = projected_chain((0, -1, 0))
    for step in range(180):
        scene.actor(1).move_to((0, speed * step * DT, 0))
        scene.step(DT)
        assert step < 120 or weight.velocity == pytest.approx((0, speed, 0), abs=0.05)


@pytest.mark.parametrize(("solver", "load"), [("tgs", 300), ("pgs", 10)])
def test_a_weight_on_a_projected_chain_swings_no_faster_than_it_could_fall(solver, load):
    scene, weight = projected_chain((1, 0, 0), solver, load)
    speeds = []
    for _ in range(600):
        scene.step(DT)
        speeds.append(np.linalg.norm(weight.velocity))
    assert max(speeds) == pytest.approx(math.sqrt(2 * G * 2.95), rel=0.1)


@pytest.mark.parametrize(("solver", "kept"), [("tgs", 0.98), ("pgs", 0.9)])
def test_an_undamped_spring_keeps_swinging(solver, kept):
    scene = weightless(solver)
    block = scene.add_dynamic(UNIT_BOX, mass=6, position=(2.5, 0, 0), options=FREE)
    scene.add_joint(sim.Spring(2, 240), None, block, (0, 0, 0), second_anchor=block.position)
    scene.step(DT, 540)
    stretches = []
    for _ in range(60):
        scene.step(DT)
        stretches.append(block.position.x - 2)
    assert kept < max(stretches) / 0.5 < 1.002


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
@pytest.mark.parametrize("stiffness", np.geomspace(10, 1e7, 13).tolist())
def test_twenty_springs_on_one_body_are_stable_at_any_stiffness(solver, stiffness):
    scene = weightless(solver)
    block = scene.add_dynamic(UNIT_BOX, mass=1, position=(2.01, 0, 0), options=FREE)
    for _ in range(20):
        spring = sim.Spring(2, stiffness)
        scene.add_joint(spring, None, block, (0, 0, 0), second_anchor=block.position)
    for _ in range(100):
        scene.step(DT, 3)
        assert abs(block.position.x - 2) < 0.015


def test_removed_joints_leave_a_scene_as_if_they_had_never_been():
    rng, kinds = np.random.default_rng(0), [sim.Spherical(), sim.Fixed(), sim.Spring(1, 50)]
    plans = [(*rng.choice(12, 2, replace=False), kinds[rng.integers(3)]) for _ in range(60)]

    def build(numbers):
        scene = sim.Scene()
        balls = [scene.add_dynamic(sim.Sphere(0.1), position=(k, k % 3, 0)) for k in range(11)]
        balls.append(scene.add_static(sim.Sphere(0.1), position=(0, 5, 0)))
        ends = {n: (balls[plans[n][0]], balls[plans[n][1]]) for n in numbers}
        return scene, {
            n: scene.add_joint(plans[n][2], a, b, b.position) for n, (a, b) in ends.items()
        }

    scene, joints = build(range(60))
    for number in rng.permutation(60).tolist():
        joints.pop(number).remove()
        assert scene.read_joints()["id"].tolist() == [joint.id for joint in joints.values()]
        if len(joints) % 7 == 0:
            copy, (fresh, _) = sim.Scene(), build(joints)
            copy.restore(scene.snapshot())
            copy.step(DT, 10)
            fresh.step(DT, 10)
            assert copy.read_actors().tobytes() == fresh.read_actors().tobytes()


def test_joints_that_come_change_and_go_take_no_more_room_and_repeat_from_a_snapshot():
    def churn(scene):
        for _ in range(40):
            hinge = scene.add_joint(sim.Revolute(), None, scene.actor(1), (0, 1, 0))
            hinge.change("kind.limit", sim.Limit(-1, 1))
            scene.step(DT)
            hinge.remove()

    scene, other = sim.Scene(), sim.Scene()
    block = scene.add_dynamic(UNIT_BOX)
    for _ in range(5):
        scene.add_joint(sim.Spherical(), None, block, (0, 1, 0))
    churn(scene)
    other.restore(scene.snapshot())
    churn(scene)
    churn(other)
    world = scene._gate._core.world
    assert scene.state_hash() == other.state_hash()
    assert len(world.joints) <= 11 and len(world.rules) <= 30
