import pytest

import sim
from tests.helpers import DT, FREE, UNIT_BOX, scene_with_ground


@pytest.fixture
def two_stacks():
    scene = scene_with_ground()
    near, far = (
        [scene.add_dynamic(UNIT_BOX, position=(x, k + 0.5, 0)) for k in range(3)] for x in (0, 5)
    )
    scene.step(DT, 90)
    assert not any(box.awake for box in near + far)
    return scene, near, far


def test_sleeping_bodies_stay_exactly_where_they_are(two_stacks):
    scene, *_ = two_stacks
    before = scene.read_actors()
    scene.step(DT, 100)
    assert (scene.read_actors() == before).all()


def test_an_island_wakes_whole_in_one_step_and_alone(two_stacks):
    scene, near, far = two_stacks
    near[-1].apply_impulse((10, 0, 0))
    scene.step(DT)
    assert all(box.awake for box in near)
    assert not any(box.awake for box in far)


def test_one_restless_body_keeps_its_island_awake(two_stacks):
    scene, near, far = two_stacks
    scene.add_dynamic(UNIT_BOX, position=(0, 3.6, 0), options=FREE)
    scene.step(DT, 300)
    assert all(box.awake for box in near)
    assert not any(box.awake for box in far)


@pytest.mark.parametrize(
    "take_away", [lambda box: box.remove(), lambda box: box.set_pose((20, 0.5, 0))]
)
def test_taking_away_a_support_lets_the_rest_fall(two_stacks, take_away):
    scene, near, _ = two_stacks
    take_away(near[0])
    scene.step(DT, 90)
    assert near[2].position.y == pytest.approx(1.5, abs=0.02)


def test_moving_the_ground_or_changing_gravity_wakes_what_rests(two_stacks):
    scene, near, far = two_stacks
    scene.actor(1).set_pose((0, -1, 0))
    scene.step(DT, 200)
    assert (near[0].position.y, near[0].awake) == (pytest.approx(-0.5, abs=0.01), False)
    scene.configure("gravity", (0, 5, 0))
    scene.step(DT, 60)
    assert far[0].position.y > 1


def test_a_slow_drift_is_not_taken_for_rest():
    scene = sim.Scene(sim.Settings(gravity=(0, 0, 0)))
    drifter = scene.add_dynamic(UNIT_BOX, velocity=(0.02, 0, 0))
    scene.step(DT, 600)
    assert drifter.position.x == pytest.approx(0.2, rel=1e-4)
