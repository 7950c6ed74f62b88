"""The data of hulls and meshes is freed, and nothing else shows that it ever was there."""

import numpy as np
import pytest

import sim
from sim.jit.tables import tables_in
from tests.helpers import DT, UNIT_BOX
from tests.sim.collision.brute_force import geometry_of, placed_shapes

KINDS = ("hull", "cone", "mesh", "heightfield")


def terrain(rng, samples):
    """Return rough ground of two materials. Its bounds are the same for any number of samples."""
    heights, cells = rng.uniform(-0.1, 0.1, (samples, samples)), (samples - 1) ** 2
    heights[0, :2], spacing = (-0.1, 0.1), 8 / (samples - 1)
    materials = [sim.Material(friction, friction) for friction in rng.uniform(0.1, 1, 2).tolist()]
    return sim.cook_heightfield(heights, (spacing, spacing), materials, rng.integers(2, size=cells))


def room_of(scene):
    with scene._gate as core:
        return sum(table.capacity * table.item.size for table in tables_in(core.world.library))


def swap(scene, geometry):
    scene.add_static(geometry, position=(0, -9, 0)).remove()


def change(scene, geometry):
    scene.actor(1).change("shapes.0.geometry", geometry)


def refuse(scene, geometry):
    with pytest.raises(sim.ParameterError):
        scene.add_static(geometry, sim.Custom("missing"))


@pytest.mark.parametrize("use", [swap, change, refuse])
def test_meshes_that_come_and_go_take_no_more_room_than_a_few(use):
    rng, scene, single = np.random.default_rng(0), sim.Scene(), sim.Scene()
    single.add_static(terrain(rng, 17))
    scene.add_static(UNIT_BOX)
    for _ in range(60):
        use(scene, terrain(rng, 17))
    assert room_of(scene) < 6 * room_of(single)
    assert len(scene.snapshot()._geometries) == (use is change)


def test_the_hulls_of_queries_do_not_pile_up():
    rng, scene = np.random.default_rng(0), sim.Scene()
    scene.add_static(sim.Plane())
    for _ in range(300):
        assert scene.sweep(geometry_of("hull", rng), (0, 5, 0), (0, -1, 0))
    assert room_of(scene) < 2**17


def test_what_remains_is_where_brute_force_finds_it_and_snapshots_bring_back_the_rest():
    rng, scene, actors, saved = np.random.default_rng(1), sim.Scene(), [], []
    origins = np.column_stack([rng.uniform(-2, 2, 30), np.full(30, 6), rng.uniform(-2, 2, 30)])
    down = np.tile((0.0, -1.0, 0.0), (30, 1))
    for turn in range(16):
        ballast, geometry = scene.add_static(terrain(rng, 33)), geometry_of(KINDS[turn % 4], rng)
        actors += [scene.add_static(geometry, position=rng.uniform(-2, 2, 3)) for _ in range(2)]
        ballast.remove()
        actors.pop(rng.integers(len(actors))).remove()
        if turn % 4 == 3:
            shapes = placed_shapes(scene).values()
            expected = np.min([it.met_by_balls(origins, down, 0.0) for it in shapes], 0)
            assert scene.raycast_many(origins, down)["distance"] == pytest.approx(
                expected, abs=1e-3
            )
            saved.append((scene.snapshot(), scene.state_hash(), expected))
    for target in (scene, sim.Scene()):
        for snapshot, state_hash, expected in saved + saved[::-1]:
            target.restore(snapshot)
            assert target.state_hash() == state_hash
            swap(target, terrain(rng, 33))
            found = target.raycast_many(origins, down)["distance"]
            assert found == pytest.approx(expected, abs=1e-3)


def test_neither_the_hash_nor_the_future_depends_on_what_was_freed():
    def hashes_after(samples):
        rng, scene = np.random.default_rng(2), sim.Scene()
        gone = scene.add_static(terrain(np.random.default_rng(samples), samples))
        scene.add_static(terrain(rng, 9))
        for x, kind in enumerate(("hull", "cone", "box", "cylinder")):
            scene.add_dynamic(geometry_of(kind, rng), position=(2 * x - 3, 1, 0), spin=(3, 0, 1))
        gone.remove()
        return [(scene.step(DT, 20), scene.state_hash())[1] for _ in range(5)]

    # The small ones leave gaps in the library, and the large one has it packed.
    assert hashes_after(3) == hashes_after(5) == hashes_after(65)


def test_the_hash_tells_apart_meshes_of_the_same_size():
    scenes = sim.Scene(), sim.Scene()
    for seed, scene in enumerate(scenes):
        scene.add_static(terrain(np.random.default_rng(seed), 5))
    assert scenes[0].state_hash() != scenes[1].state_hash()
