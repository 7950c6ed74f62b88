"""The narrow phase skips pairs that sleep or stay clear. Brute force finds none missing."""

import itertools

import numpy as np
import pytest

import sim
from tests.benchmarks.rulers import gaps_between
from tests.helpers import DT, random_geometry, scene_with_ground


def gaps_by_pair(scene, actors):
    rows = scene.read_actors()[1:]
    state = np.hstack([rows[name] for name in ("position", "rotation", "velocity", "spin")])
    pairs = np.array(list(itertools.combinations(range(len(actors)), 2)))
    gaps = gaps_between([it.spec for it in actors], state, *pairs.T)
    return dict(zip(map(frozenset, rows["id"][pairs].tolist()), gaps, strict=True))


def listed_pairs(scene):
    with scene._gate as core:
        world = core.world
        ends = world.pairs.array["bodies"][world.touching.array]
        return set(map(frozenset, world.bodies.array["id"][ends].tolist()))


@pytest.mark.parametrize("seed", range(3))
def test_every_close_pair_with_an_awake_body_has_contacts(seed):
    rng, scene, close, slept = np.random.default_rng(seed), scene_with_ground(), 0, False
    drowsy = sim.BodyOptions(linear_damping=1, angular_damping=2, sleep_threshold=0.3)
    actors = [
        scene.add_dynamic(random_geometry(rng), position=(x, 0.8 + 1.2 * y, z), options=drowsy)
        for x, y, z in np.ndindex(3, 3, 3)
    ]
    boxes = {it.id for it in actors if isinstance(it.spec.shapes[0].geometry, sim.Box)}
    for step in range(300):
        if step % 100 == 99:
            actors[rng.integers(27)].set_velocity(rng.normal(0, 4, 3), rng.normal(0, 9, 3))
        gaps, rows = gaps_by_pair(scene, actors), scene.read_actors()[1:]
        awake = set(rows["id"][rows["awake"]].tolist())
        scene.step(DT)
        # Two boxes may cross corners by up to their edges' handicap before they get a point.
        wanted = {it for it in gaps if it & awake and gaps[it] < (-0.003 if it <= boxes else 0.005)}
        assert wanted <= listed_pairs(scene)
        close, slept = close + len(wanted), slept or len(awake) < 27
    assert close > 1000 and slept
