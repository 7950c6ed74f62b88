from concurrent.futures import ThreadPoolExecutor
from itertools import product
from math import inf, nan

import numpy as np
import pytest

import sim
from sim.geometry.custom import cone
from sim.geometry.hulls import polyhedron_of
from sim.geometry.meshes import surface_of, triangles_of
from sim.geometry.welding import welded

CUBE = np.array(list(product((-1.0, 1.0), repeat=3)))
SQUARE = [(0, 0, 0), (0, 0, 1), (1, 0, 1), (1, 0, 0)]
HALVES = [(0, 1, 2), (0, 2, 3)]
TWO = [sim.Material(), sim.Material(0.1, 0.1)]

sim.register("own cone", cone)  # As a user's kernel, whose parameters have no ranges.


def points_of(hull):
    return np.frombuffer(hull.points).reshape(-1, 3)


def mass_of(geometry):
    return sim.Scene().add_dynamic(geometry, density=1.0).mass


def test_a_hull_keeps_only_its_corners_and_merges_its_faces():
    inside = np.random.default_rng(0).uniform(-1, 1, (200, 3))
    hull = sim.cook_convex_hull([*inside, *CUBE, *CUBE, (1, 0, 0), (1, 1, 0)])
    assert sorted(points_of(hull).tolist()) == CUBE.tolist()
    assert [len(corners) for _, corners in polyhedron_of(hull).faces] == [4] * 6
    assert mass_of(hull) == pytest.approx(8)


@pytest.mark.parametrize("seed", range(5))
def test_every_point_lies_behind_every_face_of_its_hull(seed):
    cloud = np.random.default_rng(seed).normal(size=(100, 3)) * (1, 0.01, 5) + 100
    for normal, corners in polyhedron_of(sim.cook_convex_hull(cloud)).faces:
        assert ((cloud - corners[0]) @ normal).max() < 1e-6


@pytest.mark.parametrize(("most", "share"), [(8, 0.3), (64, 0.85), (256, 0.96)])
def test_a_hull_with_too_many_corners_keeps_those_that_matter(most, share):
    cloud = np.random.default_rng(0).normal(size=(1000, 3))
    hull = sim.cook_convex_hull(cloud / np.linalg.norm(cloud, axis=1)[:, None], most)
    assert len(points_of(hull)) == most
    assert share < mass_of(hull) / (4 / 3 * np.pi) < 1


def test_flat_points_are_thickened_on_request():
    assert mass_of(sim.cook_convex_hull(SQUARE, min_thickness=0.02)) == pytest.approx(0.02)


def test_a_mesh_is_welded_and_loses_its_flat_and_repeated_triangles():
    vertices = [*SQUARE, (1e-8, 0, 0), (1, 1e-8, 1), (0.5, 0, 0.5)]
    triangles = [(0, 0, 1), (0, 1, 2), (0, 6, 2), (2, 1, 4), (4, 5, 3)]
    mesh = sim.cook_triangle_mesh(vertices, triangles, TWO, [0, 1, 0, 0, 0])
    points, kept = triangles_of(mesh)
    assert points[kept] == pytest.approx(np.array(SQUARE)[np.array(HALVES)])
    assert list(mesh.face_materials) == [1, 0]
    assert (surface_of(mesh).wings >= 0).sum() == 2  # The halves know that they share an edge.


@pytest.mark.parametrize("distance", [1e-6, 1e-3])
def test_a_soup_is_welded_whole_wherever_its_corners_lie(distance):
    rng = np.random.default_rng(0)
    points, triangles = triangles_of(sim.cook_heightfield(rng.normal(size=(12, 12))))
    corners = (points + rng.uniform(-0.1, 0.1, points.shape))[triangles].reshape(-1, 3)
    corners += rng.uniform(-0.28, 0.28, corners.shape) * distance
    soup = np.arange(len(corners)).reshape(-1, 3)
    found, kept = triangles_of(sim.cook_triangle_mesh(corners, soup, weld_distance=distance))
    assert len(found) == len(points)
    assert found[kept] == pytest.approx(corners[soup], abs=distance)


@pytest.mark.parametrize("centre", [0.0, -7.3, 9e8])
def test_welding_a_dense_cloud_agrees_with_comparing_all_pairs(centre):
    cloud, remaining = np.random.default_rng(1).uniform(-0.5, 0.5, (1500, 3)) + centre, []
    near = np.linalg.norm(cloud[:, None] - cloud, axis=2) <= 0.08
    for row in range(len(cloud)):
        remaining += [] if near[row, remaining].any() else [row]
    points, places = welded(cloud, 0.08)
    assert np.array_equal(points, cloud[remaining])
    assert np.array_equal(places, near[:, remaining].argmax(1))


def test_a_heightfield_lies_along_x_by_rows_and_around_its_origin():
    heights = np.random.default_rng(0).uniform(-1, 1, (3, 5))
    scene = sim.Scene()
    scene.add_static(sim.cook_heightfield(heights, (2.0, 0.5)))
    for k in (1, 2, 3):
        hit = scene.raycast((0, 5, (k - 2) * 0.5), (0, -1, 0))
        assert hit.distance == pytest.approx(5 - heights[1, k])


hull, mesh, field = sim.cook_convex_hull, sim.cook_triangle_mesh, sim.cook_heightfield


@pytest.mark.parametrize(
    ("cook", "arguments", "reason"),
    [
        (hull, (SQUARE,), "one plane"),
        (hull, (SQUARE[:3],), "one plane"),
        (hull, ([(k, k, k) for k in range(5)],), "one line"),
        (hull, ([(1, 2, 3)] * 5, 64, 0.1), "one line"),
        (hull, ([],), "rows of 3"),
        (hull, ([(0, 0), (1, 1)],), "rows of 3"),
        (hull, ("cube",), "rows of 3"),
        (hull, ([*CUBE, (nan, 0, 0)],), r"points\.8.*not finite"),
        (hull, ([*CUBE, (0, inf, 0)],), r"points\.8.*not finite"),
        (hull, (CUBE, 3), "max_vertices"),
        (hull, (CUBE, 64, nan), "min_thickness"),
        (hull, (CUBE, 64, -1), "min_thickness"),
        (mesh, (SQUARE, [(0, 1, 4)]), r"triangles\.0.*below 4"),
        (mesh, (SQUARE, [(0, 1, 2), (0, -1, 2)]), r"triangles\.1"),
        (mesh, (SQUARE, [(0, 1.5, 2)]), "whole"),
        (mesh, (SQUARE, []), "rows of 3"),
        (mesh, (SQUARE, [(0, 1, 2), (0, 1)]), "rows of 3"),
        (mesh, (SQUARE, [(0, 1, 1)]), "area"),
        (mesh, (SQUARE, HALVES, (), None, 10.0), "area"),
        (mesh, (SQUARE, HALVES, (), None, 0.0), "weld_distance"),
        (mesh, ([*SQUARE, (0, nan, 0)], HALVES), r"vertices\.4.*not finite"),
        (mesh, (SQUARE, HALVES, TWO, [0]), "1 numbers for 2 faces"),
        (mesh, (SQUARE, HALVES, TWO, [0, 2]), "below 2"),
        (mesh, (SQUARE, HALVES, (), [0, 0]), "face_materials"),
        (field, ([[0, 0, 0]],), "2 rows of 2"),
        (field, ([[0, 0], [0]],), "equally many"),
        (field, ([[0, 0], [0, nan]],), r"heights\.1.*not finite"),
        (field, (np.zeros((2, 2)), (0, 1)), "spacing"),
        (field, (np.zeros((2, 2)), (1, nan)), "spacing"),
        (field, (np.zeros((2, 2)), (1, 1), TWO, [0, 1, 0]), "face_materials"),
    ],
)
def test_what_cannot_be_mended_is_refused_with_the_reason(cook, arguments, reason):
    with pytest.raises(sim.ParameterError, match=reason):
        cook(*arguments)


@pytest.mark.parametrize("size", [0.0, -1.0, nan, inf])
@pytest.mark.parametrize(
    "make",
    [
        sim.Sphere,
        lambda size: sim.Box((1, size, 1)),
        lambda size: sim.Capsule(size, 1),
        lambda size: sim.Cylinder(size, 1),
        lambda size: sim.Cylinder(1, size),
        lambda size: sim.Custom("cone", (size, 1)),
        lambda size: sim.Custom("cone", (1, size)),
        lambda size: sim.Custom("cone", (size, size)),
    ],
)
def test_impossible_sizes_are_refused_and_change_nothing(make, size):
    scene = sim.Scene()
    before = scene.state_hash()
    with pytest.raises(sim.ParameterError):
        scene.add_dynamic(make(size))
    assert scene.state_hash() == before


@pytest.mark.parametrize(
    ("geometry", "reason"),
    [
        (sim.ConvexHull(np.array(SQUARE, float).tobytes()), "flat"),
        (sim.Custom("cones", (1, 1)), "cone"),
        (sim.Custom("own cone"), "'own cone'.*no volume"),
        (sim.Custom("own cone", (1, 0)), "'own cone'.*no volume"),
        (sim.Custom("own cone", (-1, 1)), "'own cone'.*not the furthest"),
        (sim.Custom("cone", (1, -1)), r"parameters\.1: -1.0 is outside.*'cone'"),
        (sim.Custom("cone", (-1e-9, 1)), r"parameters\.0: .* is outside.*'cone'"),
        (sim.Custom("cone", (1,)), "parameters: .*length 2.*'cone'"),
        (sim.Custom("cone", (1, 1, 1)), "parameters: .*length 2.*'cone'"),
    ],
)
def test_a_scene_refuses_an_uncooked_solid_that_is_unsound(geometry, reason):
    with pytest.raises(sim.ParameterError, match=reason):
        sim.Scene().add_static(geometry)


def cook_all(seed):
    rng = np.random.default_rng(seed % 4)
    terrain = sim.cook_heightfield(rng.normal(size=(20, 20)))
    solid = sim.cook_convex_hull(rng.normal(size=(300, 3)), 16)
    soup = sim.cook_triangle_mesh(*triangles_of(terrain))
    return terrain, solid, soup, polyhedron_of(solid), surface_of(soup).nodes.tobytes()


def test_threads_cook_what_one_thread_does():
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(cook_all, range(16)))
    for cooked in together:
        for geometry in cooked[:3]:
            geometry._store.clear()
    assert together == [cook_all(seed) for seed in range(4)] * 4
