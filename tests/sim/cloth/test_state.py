"""Sleep, the same bits, snapshots, edits and refusals."""

import math
import pickle

import numpy as np
import pytest

import sim
from sim.cloth import ClothParams, Drum, Metal, Pin, Rectangle, Wind, add_cloth, cloth_of
from tests.helpers import DT, python, random_geometry, scene_with_ground
from tests.sim.cloth import fabrics as f


def asleep_on_a_crate():
    scene = scene_with_ground()
    crate = scene.add_dynamic(sim.Box((0.6, 0.2, 0.6)), position=(0, 0.2, 0), mass=10)
    sheet = f.sheet(scene, 0.45, points=9)
    scene.step(DT, 120)
    assert not sheet.read()["awake"] and not crate.awake
    return scene, crate, sheet


def put_a_post_in_it(scene, *_):
    scene.add_static(sim.Sphere(0.2), position=(9, 0, 0)).set_pose((0, 0.3, 0))


@pytest.mark.parametrize(
    "disturb",
    [
        lambda scene, crate, sheet: crate.remove(),
        lambda scene, crate, sheet: crate.set_pose((5, 0.2, 0)),
        lambda scene, crate, sheet: crate.set_velocity((0, 3, 0)),
        lambda scene, crate, sheet: sheet.change("wind.velocity", (30, 0, 0)),
        lambda scene, crate, sheet: sheet.move_point(0, (0, 1, 0)),
        lambda scene, crate, sheet: scene.configure("gravity", (0, 9, 0)),
        lambda scene, *_: scene.add_dynamic(
            sim.Box((1, 0.1, 1)), position=(-1.7, 0.52, 0), velocity=(5, 1, 0)
        ),
        put_a_post_in_it,
    ],
)
def test_it_sleeps_until_it_is_disturbed(disturb):
    scene, crate, sheet = asleep_on_a_crate()
    before = sheet.positions
    scene.add_dynamic(sim.Sphere(0.2), position=(3, 5, 0))
    scene.step(DT, 20)
    assert np.array_equal(sheet.positions, before) and not sheet.read()["awake"]
    disturb(scene, crate, sheet)
    scene.step(DT, 15)
    assert abs(sheet.positions - before).max() > 0.01


def busy_scene(points=15, threads=1):
    """Two cloths fall on bodies that sleep, and a ball tears one."""
    rng, scene = np.random.default_rng(3), scene_with_ground()
    scene.threads = threads
    for x in range(-2, 3):
        scene.add_dynamic(sim.Box((0.15, 0.15, 0.15)), position=(0.4 * x, 0.15, 0), mass=0.3)
    scene.add_static(random_geometry(rng), position=(0, 0, 1))
    scene.step(DT, 60)
    scene.add_dynamic(sim.Sphere(0.2), position=(0, 3, 0), velocity=(0, -5, 0), mass=40)
    gusty = Wind((3, 0, 0), 0.5)
    torn = f.sheet(scene, 2, 2, points, f.rim(2), tear_strain=0.1, wind=gusty, self_collision=True)
    return scene, torn, f.sheet(scene, 0.5, 2, 15, bending="dihedral")


def test_a_snapshot_goes_on_with_the_same_bits_in_any_scene_from_any_step():
    scene, torn, _ = busy_scene()
    snapshots, hashes = [], []
    for _ in range(40):
        snapshots.append(scene.snapshot())
        scene.step(DT)
        hashes.append(scene.state_hash())
    assert torn.read()["splits"] > 0 and len({*hashes}) == 40
    for snapshot, wanted in zip(snapshots, hashes, strict=True):
        for other in scene, sim.Scene():  # The tables of a new one have to grow.
            other.restore(pickle.loads(pickle.dumps(snapshot)))
            other.step(DT)
            assert other.state_hash() == wanted


def test_threads_change_no_bit():
    scenes = [busy_scene(130, threads)[0] for threads in (1, 2)]
    for scene in scenes:
        scene.step(DT, 14)
    assert scenes[0].state_hash() == scenes[1].state_hash()


SMALL_SCENE = """
import sim
from sim.cloth import *
scene = sim.Scene()
scene.add_dynamic(sim.Sphere(0.2), position=(0, 0, 0.22), velocity=(0, 0, -9), mass=9)
params = ClothParams(tear_strain=0.02, self_collision=True, wind=Wind((3, 0, 1), 0.5))
cloth = add_cloth(scene, Rectangle(points=(5, 5)), params, pins=[Pin(low=(-1, 0.5, -1))])
scene.step(1 / 60, 2)
print(cloth.read()["splits"] > 0, cloth.positions.tolist())
"""


def test_plain_python_gives_the_same_bits():
    compiled, plain = python("-c", SMALL_SCENE), python("-c", SMALL_SCENE, NUMBA_DISABLE_JIT="1")
    assert compiled.stdout.startswith("True"), compiled.stderr
    assert plain.stdout == compiled.stdout, plain.stderr


def test_removing_one_leaves_the_other_as_it_would_have_been():
    ends = []
    for has_company in True, False:
        scene = scene_with_ground()
        first = f.sheet(scene, 1, pins=f.rim()) if has_company else None
        strip = f.sheet(scene, 0.8, pins=[f.above(0.5)])
        scene.step(DT, 10)
        if first:
            first.remove()
            with pytest.raises(sim.UnknownIdError):
                first.read()
        scene.step(DT, 30)
        ends.append(strip.positions.tolist())
    assert ends[0] == ends[1]


def test_a_change_acts_at_once_and_outlasts_a_restart():
    strip = f.strip(scene := sim.Scene())
    scene.step(DT, 30)
    strip.change("stretch", 100), strip.change("density", 0.4)
    for _ in range(2):
        scene.step(DT, 120)
        assert f.stretch_of(strip) == pytest.approx(0.4 * 9.81 * 4 / 200, rel=0.05)
        cloth_of(scene, strip.id).restart()


def fan(count):
    turns = np.linspace(0, 6, count + 1)
    points = [(0, 0, 0), *np.column_stack([np.cos(turns), np.sin(turns), 0 * turns])]
    return sim.cook_triangle_mesh(points, [(0, i, i + 1) for i in range(1, count + 1)])


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda s, it: it.change("stretch", math.nan), "stretch"),
        (lambda s, it: it.change("density", 0), "density"),
        (lambda s, it: it.change("strech", 1), "stretch"),
        (lambda s, it: it.change("pressure", 10), "closed mesh"),
        (lambda s, it: it.change("metal.enabled", True), "dihedral"),
        (lambda s, it: it.change("valid_bounds", {"low": [1, 1, 1], "high": [0, 0, 0]}), "above"),
        (lambda s, it: it.move_point(25, (0, 0, 0)), "0 to 24"),
        (lambda s, it: it.move_point(-1, (0, 0, 0)), "0 to 24"),
        (lambda s, it: it.move_point(0, (math.inf, 0, 0)), "position"),
        (lambda s, it: add_cloth(s, Rectangle(points=(1, 5))), "points"),
        (lambda s, it: add_cloth(s, Rectangle((1e-4, 1e-4), (200, 200))), "too small"),
        (lambda s, it: add_cloth(s, sim.Sphere(1)), "geometry"),
        (lambda s, it: add_cloth(s, fan(200)), "meet at one point"),
        (lambda s, it: add_cloth(s, Rectangle(), rotation=(0, 0, 0, 0)), "rotation"),
        (
            lambda s, it: add_cloth(s, Rectangle(), pins=[f.above(2)]),
            "pins.0: its box holds no point",
        ),
        (lambda s, it: add_cloth(s, Rectangle(), pins=[Pin(actor=77)]), "77"),
        (lambda s, it: add_cloth(s, Rectangle(points=(9999, 9999))), "limit is 200,000"),
        (lambda s, it: add_cloth(s, Drum(1e-3, 1e3)), "limit is 200,000"),
        (lambda s, it: cloth_of(s, 1), "cloth 1"),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(mistake, words):
    sheet = f.sheet(scene := scene_with_ground(), 1, points=5)
    before = scene.state_hash()
    with pytest.raises((ValueError, sim.UnknownIdError), match=words):
        mistake(scene, sheet)
    assert scene.state_hash() == before


def test_too_many_triangles_in_all_are_refused(monkeypatch):
    monkeypatch.setattr("sim.cloth.system.MAX_SCENE_TRIANGLES", 1000)
    add_cloth(scene := sim.Scene(), Rectangle())
    with pytest.raises(sim.ParameterError, match="1,600 triangles in all"):
        add_cloth(scene, Rectangle())


EXTREMES = {
    "density": (1e-4, 0.2, 1e4),
    "stretch": (1e-3, 300, 1e9),
    "shear": (0, 30, 1e9),
    "bend": (0, 1e-4, 1e6),
    "damping": (0, 1000),
    "pressure": (0, 0, 1e7),
    "thickness": (1e-4, 0.02, 10),
    "friction": (0, 100),
    "self_collision": (False, True),
    "tear_strain": (0, 1e-6, 100),
    "wind": (Wind(), Wind((1e9, 0, 0), 1, 2000, 10, 10)),
    "metal": (Metal(), Metal(True, 0, 0)),
    "max_speed": (1e-3, 100, 1e4),
    "max_rate": (60, 3000),
}


@pytest.mark.parametrize("seed", range(60))
def test_no_parameters_make_anything_that_is_no_number(seed):
    rng, scene = np.random.default_rng(seed), scene_with_ground()
    chosen = {name: it[rng.integers(len(it))] for name, it in EXTREMES.items()}
    bending = "dihedral" if chosen["metal"].enabled or seed % 2 else "distance"
    size = (1e-4, 0.5, 1e3)[seed % 3]
    held, loose = (scene.add_dynamic(random_geometry(rng), position=(x, 0.8, 0)) for x in (2, 0))
    params, pins = ClothParams(**chosen, bending=bending), [f.above(size / 2, held.id)]
    cloth = add_cloth(scene, Drum(size, size, 8), params, position=(0, 0.6, 0), pins=pins)
    scene.step((1e-6, DT, DT, 0.2)[seed % 4], 20)
    numbers = cloth.positions, cloth.velocities, held.position, held.spin, loose.position
    assert all(np.isfinite(it).all() for it in numbers)
