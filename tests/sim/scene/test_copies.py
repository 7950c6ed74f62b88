import numpy as np
import pytest
from msgspec.structs import replace

import sim
from sim.scene.taps import observe_edits
from tests.helpers import DT, scene_with_ground

HULL = sim.cook_convex_hull(np.random.default_rng(0).uniform(-0.5, 0.5, (10, 3)))
DUMBBELL = sim.ActorSpec((sim.Shape(HULL), sim.Shape(sim.Sphere(0.3), position=(1, 0, 0))), mass=9)


def with_spare_rows():
    scene = scene_with_ground()
    for actor in [scene.add(replace(DUMBBELL, position=(k, 9, 0))) for k in range(5)][::2]:
        actor.remove()
    return scene


@pytest.mark.parametrize("motion", ["dynamic", "static", "kinematic"])
def test_many_at_once_are_the_same_as_one_by_one(motion):
    rng, spec, edits = np.random.default_rng(1), replace(DUMBBELL, motion=motion), []
    positions, rotations = rng.uniform(0, 4, (40, 3)), rng.normal(size=(40, 4))
    rotations /= np.linalg.norm(rotations, axis=1, keepdims=True)
    spins = rng.normal(size=(40, 3)) * (motion == "dynamic")
    at_once, singly = with_spare_rows(), with_spare_rows()
    observe_edits(at_once, lambda _, edit: edits.append(edit))
    actors = at_once.add_many(spec, positions, rotations=rotations, velocities=-spins, spins=spins)
    assert [it.id for it in actors] == [singly.apply(edit) for edit in edits]
    assert np.allclose([it.position for it in actors], positions)
    assert np.allclose([it.spin for it in actors], spins)
    for _ in range(2):
        assert at_once.state_hash() == singly.state_hash()
        at_once.step(DT, 20), singly.step(DT, 20)


def test_a_shared_hull_lasts_until_its_last_copy_goes():
    scene = sim.Scene()
    *others, last = scene.add_many(DUMBBELL, [(5 * k, 0, 0) for k in range(3)])
    for actor in others:
        actor.remove()
    assert scene.snapshot()._geometries
    last.remove()
    assert not scene.snapshot()._geometries


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"positions": None}, "positions"),
        ({"positions": [(0, 0, 0), (0, np.nan, 0)]}, r"positions\.1"),
        ({"spins": [(0, 0, 0)] * 3}, "3 for 2 positions"),
        ({"rotations": [(0, 0, 0, 1), (0, 0, 0, 3)]}, "row 1: .*rotation"),
        ({"velocities": [1, 2]}, "rows of 3"),
    ],
)
def test_a_bad_row_adds_nothing(arrays, message):
    scene = sim.Scene()
    before = scene.state_hash()
    with pytest.raises(sim.ParameterError, match=message):
        scene.add_many(DUMBBELL, **{"positions": np.zeros((2, 3))} | arrays)
    assert scene.state_hash() == before


def test_one_velocity_serves_all_rows():
    spec = sim.ActorSpec((sim.Shape(sim.Sphere(0.4)),))
    balls = sim.Scene().add_many(spec, [(0, 0, 0), (2, 0, 0)], velocities=(1, 2, 3))
    assert [it.velocity for it in balls] == [(1, 2, 3)] * 2


def test_a_bare_geometry_and_too_many_rows_are_refused():
    scene, endless = sim.Scene(), np.broadcast_to(1.0, (10**9, 3))
    with pytest.raises(sim.ParameterError, match="expected an ActorSpec, not a Sphere"):
        scene.add_many(sim.Sphere(1), [(0, 0, 0)])
    with pytest.raises(sim.ParameterError, match="up to 1,000,000"):
        scene.add_many(sim.ActorSpec((sim.Shape(sim.Sphere(1)),)), endless)
    with pytest.raises(sim.ParameterError, match="up to 10,000,000"):
        scene.raycast_many(endless, (0, -1, 0))
