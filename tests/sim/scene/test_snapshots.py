import dataclasses
import pickle

import numpy as np
import pytest

import sim
from sandbox import load_vehicle
from sim.geometry import custom
from sim.vehicle import Start, add_vehicle
from sim.vehicle.parameters.sequence import REGISTERED
from tests.helpers import DT, UNIT_BOX, scene_with_ground

HULL = sim.cook_convex_hull(np.random.default_rng(0).uniform(-0.5, 0.5, (12, 3)))


def hilly():
    scene = sim.Scene()
    scene.add_static(sim.cook_heightfield(np.random.default_rng(1).uniform(0, 0.2, (6, 6))))
    scene.add_dynamic(UNIT_BOX, position=(0, 1, 0))
    return scene


@pytest.mark.parametrize("lacking", ["geometry", "component", "version"])
def test_a_refused_snapshot_leaves_the_scene_as_it_was(monkeypatch, lacking):
    monkeypatch.setitem(custom._registered, "passing", custom.cone)
    source = scene_with_ground()
    source.add_dynamic(HULL, sim.Custom("passing", (0.5, 0.5)), position=(0, 1, 0))
    car = add_vehicle(source, load_vehicle("coupe").params, Start((9, 0.5, 0)))
    snapshot = pickle.loads(pickle.dumps(source.snapshot()))
    if lacking == "geometry":
        monkeypatch.delitem(custom._registered, "passing")
    elif lacking == "component":
        monkeypatch.delitem(REGISTERED, next(it for it in car.params.sequence if type(it) is str))
    else:
        snapshot = dataclasses.replace(snapshot, _engine=(b"older",))

    scene, untouched = hilly(), hilly()
    with pytest.raises(sim.ParameterError, match=r"passing|component|version"):
        scene.restore(snapshot)
    assert scene.snapshot()._geometries == untouched.snapshot()._geometries
    scene.step(DT, 30), untouched.step(DT, 30)
    assert scene.state_hash() == untouched.state_hash()


def test_a_handle_never_comes_to_name_another_object():
    scene = sim.Scene()
    old = scene.add_dynamic(UNIT_BOX)
    before = scene.snapshot()
    stale = scene.add_dynamic(UNIT_BOX, position=(5, 0, 0))
    after, hash_after = pickle.dumps(scene.snapshot()), scene.state_hash()
    scene.restore(before)
    fresh = scene.add_dynamic(UNIT_BOX, position=(5, 0, 0))
    assert fresh.id == stale.id and fresh != stale and scene.state_hash() == hash_after
    for use in (
        lambda: stale.position,
        lambda: stale.change("mass", 1),
        stale.remove,
        lambda: scene.add_joint(sim.Fixed(), old, stale, (0, 0, 0)),
        lambda: scene.raycast((0, 5, 0), (0, -1, 0), ignore=stale),
    ):
        with pytest.raises(sim.UnknownIdError, match="restore"):
            use()

    old.remove()
    scene.restore(pickle.loads(after))  # The objects that it holds are the same ones again.
    assert (old.position.x, stale.position.x) == (0, 5) and scene.actor(stale.id) == stale
    with pytest.raises(sim.UnknownIdError):
        fresh.remove()
