"""Tears, lost points and runaways."""

import numpy as np
import pytest

import sim
from sim.cloth import ClothParams, Drum, ValidBounds, add_cloth
from tests.helpers import DT, G, random_direction, scene_with_ground, weightless
from tests.sim.cloth import fabrics as f


def loaded_strip(share):
    """Lower a weight onto a strip, which is some share of what its threads can bear."""
    scene, mass = sim.Scene(), share * 0.1 * 2000 * f.WIDTH / G
    weight = scene.add_dynamic(sim.Box((0.15, 0.05, 0.05)), position=(0, -2.1, 0), mass=mass)
    strip = f.strip(
        scene, 1 / 16, [f.below(-1, weight.id)], stretch=2000, tear_strain=0.1, damping=15
    )
    for step in range(1, 151):
        scene.configure("gravity", (0, -G * min(step / 90, 1), 0))
        scene.step(DT)
    return strip, weight


def test_a_strip_parts_under_the_load_that_is_its_strength_and_not_under_much_less():
    strip, weight = loaded_strip(0.7)
    assert (strip.read()["splits"], f.pieces_in(strip)) == (0, 1)
    assert 0.07 < strip.read()["strain"] < 0.1
    strip, weight = loaded_strip(1.0)
    assert f.pieces_in(strip) >= 2 and weight.position.y < -4
    assert strip.masses.sum() == pytest.approx(0.2 * f.WIDTH * f.LENGTH, rel=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_a_tear_keeps_the_mass_and_each_point_has_a_third_of_its_triangles(seed):
    rng, scene = np.random.default_rng(seed), sim.Scene()
    bending = ("distance", "dihedral")[seed % 2]
    sheet = f.sheet(
        scene, 0, pins=f.rim(), tear_strain=0.2, bending=bending, self_collision=seed > 3
    )
    areas, count = f.areas_of(sheet), len(sheet.positions)
    velocity = random_direction(rng) + sim.Vec3(0.0, -8.0, 0.0)
    ball = scene.add_dynamic(sim.Sphere(0.2), position=(0, 0.5, 0), velocity=velocity, mass=30)
    scene.step(DT, 40)
    assert ball.position.y < -3
    assert len(sheet.positions) - count == sheet.read()["splits"] > 8
    assert sheet.masses.sum() == pytest.approx(0.2, rel=1e-6)
    thirds = np.bincount(sheet.triangles.ravel(), np.repeat(areas, 3)) / 3
    assert sheet.masses == pytest.approx(0.2 * thirds, rel=1e-4)
    assert f.areas_of(sheet).sum() == pytest.approx(1, rel=0.05)
    sheet.restart()
    assert (len(sheet.positions), f.areas_of(sheet).tolist()) == (count, areas.tolist())


def test_a_balloon_bursts_keeps_its_momentum_and_loses_its_pressure():
    params = ClothParams(pressure=600, tear_strain=0.2, damping=0, wind=f.VACUUM)
    balloon = add_cloth(scene := weightless(), Drum(0.3, 0.6, 18), params)
    scene.step(DT, 20)
    assert balloon.read()["splits"] > 0 == balloon.read()["volume"]
    assert f.momentum_of(balloon) == pytest.approx([0, 0, 0], abs=1e-3)


def test_a_point_that_is_put_out_of_bounds_is_lost_and_drags_nothing():
    scene, bounds = scene_with_ground(), ValidBounds((-5, -5, -5), (5, 5, 5))
    sheet = f.sheet(scene, 0.02, points=9, valid_bounds=bounds)
    before, whole = sheet.positions, sheet.triangles
    sheet.move_point(40, (1e9, 0, 0))
    scene.step(DT, 60)
    assert sheet.read()["lost"] == 1 and not sheet.read()["awake"]
    assert sheet.triangles.tolist() == whole[(whole != 40).all(1)].tolist()
    assert np.delete(sheet.positions - before, 40, 0) == pytest.approx(0, abs=1e-4)


def test_a_sheet_that_falls_out_of_bounds_is_lost_and_costs_no_more():
    scene = sim.Scene()
    sheet = f.sheet(scene, 0, points=9, valid_bounds=ValidBounds(low=(-5, -1, -5)))
    scene.step(DT, 120)
    assert (sheet.read()["lost"], len(sheet.triangles), sheet.read()["substeps"]) == (81, 0, 0)


@pytest.mark.parametrize("distance", [3, 1e4, 1e9])
def test_a_runaway_keeps_to_the_speed_limit_and_takes_no_more_substeps(distance):
    scene = scene_with_ground()
    sheet = f.sheet(scene, 1, pins=f.rim(), max_speed=20, self_collision=True, damping=5)
    scene.step(DT)
    substeps = sheet.read()["substeps"]
    sheet.move_point(100, (distance, distance, 0))
    for _ in range(30):
        before = sheet.positions
        scene.step(DT)
        assert (
            np.linalg.norm(np.delete(sheet.positions - before, 100, 0), axis=1).max() <= 20.01 * DT
        )
        assert sheet.read()["substeps"] == substeps
    if distance == 3:
        scene.step(DT, 200)
        assert abs(sheet.positions - (0, 1, 0)).max() < 0.51
