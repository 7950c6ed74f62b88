import numpy as np
import pytest

import sim
from tests.benchmarks.rulers import core_and_radius, gaps_between, unrotate
from tests.helpers import DT, random_direction, random_geometry, random_rotation, weightless


def scatter_actors(scene, rng, count, span):
    specs = [
        sim.ActorSpec(
            (sim.Shape(random_geometry(rng)),),
            motion="static" if i % 4 == 0 else "dynamic",
            position=rng.uniform(-span, span, 3).tolist(),
            rotation=random_rotation(rng),
            velocity=random_direction(rng) * (6.0 if i % 4 else 0.0),
        )
        for i in range(count)
    ]
    for spec in specs:
        scene.add(spec)
    return specs


@pytest.mark.parametrize("seed", range(4))
def test_every_overlap_has_a_pair_and_no_pair_is_there_twice(seed):
    scene = weightless()
    specs = scatter_actors(scene, np.random.default_rng(seed), 150, 4.0)
    first, second = np.triu_indices(len(specs), 1)
    can_move = np.array([spec.motion == "dynamic" for spec in specs])
    for _ in range(4):
        scene.step(DT, 9)
        actors = scene.read_actors()
        gaps = gaps_between(
            specs, np.hstack([actors["position"], actors["rotation"]]), first, second
        )
        close = (gaps < 0.01) & (can_move[first] | can_move[second])
        expected = set(zip((first[close] + 1).tolist(), (second[close] + 1).tolist(), strict=True))
        scene.step(1e-6)
        with scene._gate as core:
            pairs = [tuple(sorted(it)) for it in core.world.pairs.array["bodies"].tolist() if it[0]]
        assert expected
        assert expected <= set(pairs)
        assert len(set(pairs)) == len(pairs) < len(first) / 4


@pytest.mark.parametrize("seed", range(4))
def test_rays_agree_with_marching_through_every_shape(seed):
    rng, scene = np.random.default_rng(seed), weightless()
    specs = scatter_actors(scene, rng, 40, 3.0)
    scene.step(DT, 5)
    actors = scene.read_actors()
    halves, radii = map(
        np.array, zip(*(core_and_radius(it.shapes[0].geometry) for it in specs), strict=True)
    )

    def distances(point):
        outside = abs(unrotate(actors["rotation"], point - actors["position"])) - halves
        return np.linalg.norm(np.maximum(outside, 0), axis=1) - radii

    hits = 0
    for _ in range(40):
        origin, direction, reached = rng.uniform(-4, 4, 3), np.array(random_direction(rng)), 0.0
        while reached < 12 and (step := distances(origin + direction * reached).min()) > 1e-7:
            reached += step
        hit = scene.raycast(origin, direction * 3, 12)
        assert (hit is None) == (reached >= 12)
        if hit and reached:
            hits += 1
            assert hit.distance == pytest.approx(reached, abs=1e-4)
            assert distances(np.array(hit.position + hit.normal * 1e-3))[
                hit.actor.id - 1
            ] == pytest.approx(1e-3, abs=1e-5)
        elif hit:
            assert (hit.distance, hit.normal) == (0, pytest.approx(-direction))
    assert hits > 3


def test_rays_meet_planes_and_keep_to_their_reach():
    scene = weightless()
    ground = scene.add_static(sim.Plane(), position=(0, -2, 0))
    hit = scene.raycast((5, 1, 5), (0, -1, 0))
    assert (hit.actor, hit.distance, hit.shape, hit.face) == (ground, 3, 0, -1)
    assert (hit.position, hit.normal) == ((5, -2, 5), (0, 1, 0))
    assert scene.raycast((5, 1, 5), (0, -1, 0), 2.9) is None
    assert scene.raycast((5, 1, 5), (1, 0, 0)) is None


def test_the_tree_stays_shallow_when_actors_are_added_in_a_row():
    scene = weightless()
    for i in range(1024):
        scene.add_static(sim.Sphere(0.4), position=(i, 0, 0))
    with scene._gate as core:
        nodes = core.world.fixed_tree.nodes.array
    climbing, depths = np.flatnonzero(nodes["item"]), []
    while len(climbing := nodes["parent"][climbing][nodes["parent"][climbing] > 0]):
        depths.append(len(climbing))
    assert sum(depths) / 1024 < 14  # A perfect tree has 10.
