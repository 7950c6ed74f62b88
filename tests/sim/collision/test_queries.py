import math

import numpy as np
import pytest

import sim
from sim.geometry.distance import SWEEP_ACCURACY
from tests.helpers import DT, UNIT_BOX, random_direction, random_rotation, weightless
from tests.sim.collision.brute_force import (
    FAR,
    SOLIDS,
    SURFACES,
    Placed,
    geometry_of,
    matrix_of,
    placed_shapes,
    polytopes_of,
)

ACCURACY, ON_SHAPE = 5e-4, 2e-6  # m
START, ALONG_X = (0, 0, 0), (1, 0, 0)


@sim.kernel
def odd_actors_only(candidate: sim.Candidate) -> None:
    candidate.keep = candidate.actor % 2 == 1


@sim.kernel
def beyond_four_metres(candidate: sim.Candidate) -> None:
    candidate.keep = candidate.distance > 4.0


sim.register("odd_actors_only", odd_actors_only)
sim.register("beyond_four_metres", beyond_four_metres)


def random_scene(rng, kinds):
    """Return compounds of each motion, which have moved, and of which some have been removed."""
    scene, actors = weightless(), []
    for kind in kinds * 3:
        shapes = [
            sim.Shape(
                geometry_of(kind, rng),
                position=rng.uniform(-0.7, 0.7, 3),
                rotation=random_rotation(rng),
            )
            for _ in range(rng.integers(1, 3))
        ]
        adders = scene.add_static, scene.add_kinematic, scene.add_dynamic
        add = adders[rng.integers(3 if kind in SOLIDS else 2)]
        actors.append(add(*shapes, position=rng.uniform(-3, 3, 3), rotation=random_rotation(rng)))
    for actor in actors:
        if actor.spec.motion == "kinematic":
            actor.move_to(actor.position + random_direction(rng) * 0.2)
        elif actor.spec.motion == "dynamic":
            actor.set_velocity(random_direction(rng) * 5.0, random_direction(rng) * 5.0)
    scene.step(DT, 5)
    for actor in actors[: len(kinds) // 2]:
        actor.remove()
    actors[-1].set_pose(rng.uniform(-3, 3, 3), random_rotation(rng))
    return scene


def random_lines(rng, count):
    origins = rng.uniform(-5, 5, (count, 3))
    directions = rng.uniform(-3, 3, (count, 3)) - origins
    return origins, directions / np.linalg.norm(directions, axis=1)[:, None]


def check_query(scene, expected, **query):
    """Hold all three ways of asking to the distance that is expected for each shape."""
    met = {key: distance for key, distance in expected.items() if distance <= query["reach"]}
    every, closest, some = (
        scene.query(sim.Query(hits=hits, **query)) for hits in ("all", "closest", "any")
    )
    assert {(hit.actor.id, hit.shape): hit.distance for hit in every} == pytest.approx(
        met, abs=ACCURACY
    )
    distances = [hit.distance for hit in every]
    assert len(every) == len(met) and distances == sorted(distances)
    assert [hit.distance for hit in closest] == pytest.approx(distances[:1])
    assert len(some) == len(closest) and all(hit in every for hit in some)
    return every


@pytest.mark.parametrize("radius", [0.0, 0.3], ids=["ray", "ball"])
@pytest.mark.parametrize("seed", range(2))
def test_rays_and_balls_meet_every_kind_of_shape_where_brute_force_does(seed, radius):
    rng = np.random.default_rng(seed)
    scene = random_scene(rng, SOLIDS + SURFACES)
    scene.add_static(sim.Plane(), position=np.array((0, -4, 0)), rotation=(0.28, 0, 0, 0.96))
    shapes, (origins, directions) = placed_shapes(scene), random_lines(rng, 100)
    travels = {key: it.met_by_balls(origins, directions, radius) for key, it in shapes.items()}
    kinds = set()
    for i, (origin, direction) in enumerate(zip(origins, directions, strict=True)):
        hits = check_query(
            scene,
            {key: travel[i] for key, travel in travels.items()},
            origin=origin,
            direction=direction * 3,
            reach=rng.uniform(3, 15),
            geometry=sim.Sphere(radius) if radius else None,
        )
        for hit in (hit for hit in hits if hit.distance):
            shape = shapes[hit.actor.id, hit.shape]
            kinds.add(type(shape.geometry))
            centre = origin + direction * hit.distance
            assert hit.position + hit.normal * radius == pytest.approx(centre, abs=2e-3)
            on, off = shape.distance([hit.position, hit.position + hit.normal * 1e-3])
            assert np.dot(hit.normal, direction) < 0 and on < ON_SHAPE
            assert off == pytest.approx(1e-3, abs=2e-4)
            if hit.face >= 0:
                faces = shape.distances(np.array([[hit.position]]))[0]
                assert faces[hit.face] < ON_SHAPE
    assert len(kinds) == 9


@pytest.mark.parametrize("kind", SOLIDS)
def test_a_solid_meets_balls_where_they_would_meet_it_going_the_other_way(kind):
    rng = np.random.default_rng(3)
    scene, count = random_scene(rng, ("sphere",) * 4), 0
    balls = placed_shapes(scene)
    centres = np.array([ball.position for ball in balls.values()])
    radii = np.array([[ball.geometry.radius] for ball in balls.values()])
    for origin, direction in zip(*random_lines(rng, 15), strict=True):
        geometry, rotation = geometry_of(kind, rng), random_rotation(rng)
        solid = Placed(geometry, origin, matrix_of(rotation))
        travels = solid.met_by_balls(centres, np.tile(-direction, (len(balls), 1)), radii)
        query = {"origin": origin, "direction": direction, "rotation": rotation, "reach": FAR}
        expected = dict(zip(balls, travels, strict=True))
        count += len(check_query(scene, expected, geometry=geometry, **query))
    assert count > 10


@pytest.mark.parametrize("target", SOLIDS + SURFACES)
@pytest.mark.parametrize("kind", SOLIDS)
def test_a_solid_meets_every_kind_of_shape_where_the_last_plane_parts_them(kind, target):
    rng, scene = np.random.default_rng(10), weightless()
    scene.add_static(geometry_of(target, rng), rotation=random_rotation(rng))
    (shape,) = placed_shapes(scene).values()
    geometry, rotation = geometry_of(kind, rng), random_rotation(rng)
    solid = Placed(geometry, np.zeros(3), matrix_of(rotation))
    directions = np.array([random_direction(rng) for _ in range(60)])
    origins = rng.uniform(-1.5, 1.5, (60, 3)) - directions * rng.uniform(0, 5, (60, 1))
    travels = shape.met_by_solid(solid, origins, directions)
    assert np.count_nonzero(np.isfinite(travels) & (travels > 0)) > 10 and np.isinf(travels).any()
    for origin, direction, travel in zip(origins, directions, travels, strict=True):
        hit = scene.sweep(geometry, origin, direction, rotation=rotation)
        assert (hit.distance if hit else math.inf) == pytest.approx(travel, abs=SWEEP_ACCURACY)
        if hit and travel:
            assert shape.distance(hit.position) < ON_SHAPE
            assert (
                solid.distance(np.subtract(hit.position, origin + direction * travel))
                < 2 * SWEEP_ACCURACY
            )


@pytest.mark.parametrize("depth", [1e-2, 1e-3, 1e-4, 2e-5, -2e-5])
@pytest.mark.parametrize("target", [UNIT_BOX, sim.Sphere(0.5), sim.Cylinder(0.5, 0.5)])
def test_a_ball_that_barely_clips_a_shape_touches_it_on_its_surface(target, depth):
    scene, origin = weightless(), np.array((-3, 0, 0.8 - depth))
    scene.add_static(target)
    (shape,) = placed_shapes(scene).values()
    hit = scene.sweep(sim.Sphere(0.3), origin, ALONG_X)
    assert (hit is not None) == (depth > 0)
    if hit:
        radius, ahead = (0.3, 0.5) if target == UNIT_BOX else (0.8, 0)
        exact = 3 - ahead - math.sqrt(radius**2 - (radius - depth) ** 2)
        assert hit.distance == pytest.approx(exact, abs=SWEEP_ACCURACY)
        assert shape.distance(hit.position) < ON_SHAPE


@pytest.mark.parametrize("gap", [5e-5, 8e-7])
def test_a_sweep_that_skims_a_box_does_not_land_beyond_its_end(gap):
    scene = weightless()
    scene.add_static(UNIT_BOX)
    assert scene.sweep(sim.Sphere(0.3), (0, 0.8 + gap, 0), (1, -gap / 5, 0)) is None


@pytest.mark.parametrize("kind", ["box", "hull"])
def test_sweeps_and_overlaps_of_polytopes_agree_with_separating_axes(kind):
    rng = np.random.default_rng(4)
    scene, overlaps = random_scene(rng, ("box", "hull", *SURFACES)), 0
    shapes = placed_shapes(scene)
    for _ in range(30):
        geometry, rotation = geometry_of(kind, rng), random_rotation(rng)
        origin, direction = rng.uniform(-3, 3, 3), np.array(random_direction(rng))
        (corners,) = Placed(geometry, origin, matrix_of(rotation)).polytopes()
        expected = {key: it.met_by_polytope(corners, direction) for key, it in shapes.items()}
        query = {"origin": origin, "direction": direction, "rotation": rotation, "reach": 5}
        check_query(scene, expected, geometry=geometry, **query)
        found = {
            (it.actor.id, it.shape) for it in scene.overlap(geometry, origin, rotation=rotation)
        }
        assert found == {key for key, travel in expected.items() if travel == 0}
        overlaps += len(found)
    assert overlaps > 10


def test_a_ball_overlaps_the_shapes_within_its_radius():
    rng = np.random.default_rng(5)
    scene = random_scene(rng, SOLIDS + SURFACES)
    scene.add_static(sim.Plane(), position=(0, -3, 0))
    centres = rng.uniform(-4, 4, (200, 3))
    gaps = {key: shape.distance(centres) for key, shape in placed_shapes(scene).items()}
    for i, centre in enumerate(centres):
        radius = rng.uniform(0.05, 1.5)
        found = [(hit.actor.id, hit.shape) for hit in scene.overlap(sim.Sphere(radius), centre)]
        assert found == sorted(key for key, gap in gaps.items() if gap[i] <= radius)


@pytest.mark.parametrize("kind", SOLIDS + SURFACES)
def test_bounds_and_a_drop_on_a_plane_agree_with_the_distance_from_far_away(kind):
    rng, far = np.random.default_rng(6), 1e6
    scene = weightless()
    scene.add_static(sim.Plane(), position=(0, -9, 0))
    for _ in range(10):
        geometry, rotation = geometry_of(kind, rng), random_rotation(rng)
        shape = Placed(geometry, rng.uniform(-3, 3, 3), matrix_of(rotation))
        low, high = shape.distance(-far * np.eye(3)) - far, far - shape.distance(far * np.eye(3))
        bounds = sim.geometry_bounds(geometry, shape.position, rotation)
        # The bounds of a custom geometry are those of its sampled outline.
        assert np.array(bounds) == pytest.approx(
            np.array([low, high]), abs=5e-3 if kind == "cone" else 1e-4
        )
        if kind in SOLIDS:
            hit = scene.sweep(geometry, shape.position, (0, -1, 0), rotation=rotation)
            assert hit.distance == pytest.approx(low[1] + 9, abs=1e-4)
            assert hit.normal == pytest.approx((0, 1, 0)) and hit.position.y == pytest.approx(-9)


def test_no_ray_slips_between_the_triangles_of_a_heightfield():
    rng, scene = np.random.default_rng(7), weightless()
    ground = sim.cook_heightfield(rng.uniform(-0.1, 0.1, (9, 9)), (0.7, 0.3))
    scene.add_static(ground)
    triangles = polytopes_of(ground)
    seams = np.concatenate([triangles, (triangles + np.roll(triangles, 1, 1)) / 2]).reshape(-1, 3)
    seams = seams[(abs(seams[:, 0]) < 2.7) & (abs(seams[:, 2]) < 1.1)]
    for direction in ((0, -1, 0), (0.1, -1, 0.2), (0, 1, 0)):
        hits = scene.raycast_many(seams - np.multiply(direction, 3), direction)
        assert hits["position"] == pytest.approx(seams)


@pytest.mark.parametrize("kind", SOLIDS)
def test_a_query_that_starts_inside_hits_at_once(kind):
    scene, geometry = weightless(), geometry_of(kind, np.random.default_rng(8))
    scene.add_static(geometry)
    inside = polytopes_of(geometry)[0].mean(0) if kind == "hull" else START
    for moving in (None, geometry):
        hit = scene.sweep(moving, inside, ALONG_X)
        assert hit.distance == 0 and hit.normal == pytest.approx((-1, 0, 0))


def test_an_array_of_rays_gives_what_each_ray_gives():
    rng = np.random.default_rng(9)
    scene = random_scene(rng, SOLIDS + SURFACES)
    origins, directions = random_lines(rng, 200)
    rows = scene.raycast_many(origins, directions * 2, reach=4)
    assert rows["query"].tolist() == list(range(200)) and 20 < np.count_nonzero(rows["actor"]) < 180
    for row, origin, direction in zip(rows, origins, directions, strict=True):
        if hit := scene.raycast(origin, direction, 4):
            assert (row["actor"], row["shape"], row["face"]) == (hit.actor.id, hit.shape, hit.face)
            assert (row["distance"], *row["normal"]) == pytest.approx((hit.distance, *hit.normal))
        else:
            assert (row["actor"], row["distance"]) == (0, math.inf)
    some = scene.raycast_many(origins, directions, reach=4, hits="any")
    assert np.array_equal(some["actor"] > 0, rows["actor"] > 0)
    assert len(scene.raycast_many(START, directions)) == 200
    assert len(scene.raycast_many(origins[:0], directions[:0])) == 0
    assert len(scene.raycast_many(START, directions[:0])) == 0


@pytest.fixture
def row_of_boxes():
    """Actor n has its near face at x = 2n - 0.5."""
    scene = weightless()
    scene.add_static(sim.Shape(UNIT_BOX, trigger=True), position=(2, 0, 0))
    scene.add_static(sim.Shape(UNIT_BOX, group=2), position=(4, 0, 0))
    scene.add_dynamic(sim.Shape(UNIT_BOX, group=4), position=(6, 0, 0))
    scene.add_kinematic(sim.Shape(UNIT_BOX, group=2**31), position=(8, 0, 0))
    scene.add_dynamic(sim.Shape(UNIT_BOX, group=6), position=(10, 0, 0))
    return scene


@pytest.mark.parametrize(
    ("filters", "ids"),
    [
        ({}, [2, 3, 4, 5]),
        ({"triggers": True}, [1, 2, 3, 4, 5]),
        ({"mask": 4}, [3, 5]),
        ({"mask": 2**31}, [4]),
        ({"mask": 0}, []),
        ({"fixed": False}, [3, 5]),
        ({"dynamic": False}, [2, 4]),
        ({"ignore": 2}, [3, 4, 5]),
        ({"pre_filter": "odd_actors_only"}, [3, 5]),
        ({"post_filter": "beyond_four_metres"}, [3, 4, 5]),
        ({"pre_filter": "odd_actors_only", "post_filter": "beyond_four_metres", "mask": 3}, [5]),
    ],
)
def test_filters_choose_what_is_met(row_of_boxes, filters, ids):
    for geometry, ahead in ((None, 0), (sim.Sphere(0.25), 0.25)):
        expected = {(n, 0): 2 * n - 0.5 - ahead for n in ids}
        query = {"origin": START, "direction": ALONG_X, "reach": FAR, "geometry": geometry}
        check_query(row_of_boxes, expected, **query, **filters)
    assert row_of_boxes.raycast_many(START, ALONG_X, **filters)["actor"] == (ids or [0])[0]


def test_a_batch_fills_its_buffers_and_tells_which_queries_overflow(row_of_boxes):
    batch = sim.BatchQuery(row_of_boxes, max_queries=5, max_touches=6)
    every, up = sim.Query(START, ALONG_X, hits="all"), sim.Query(START, (0, 1, 0), hits="all")
    queries = [every, sim.Query(START, ALONG_X), every, up, every, every]
    assert [batch.add(query) for query in queries] == [0, 1, 2, 3, 4, None]
    results = batch.execute()
    assert results["nearest"]["query"].tolist() == [0, 1, 2, 3, 4]
    assert results["nearest"]["actor"].tolist() == [2, 2, 2, 0, 2]
    assert results["nearest"]["distance"].tolist() == [3.5, 3.5, 3.5, math.inf, 3.5]
    assert results["count"].tolist() == [4, 0, 2, 0, 0] and results["first"][2] == 4
    assert results["overflow"].tolist() == [False, False, True, False, True]
    assert batch.touches["actor"].tolist() == [2, 3, 4, 5, 2, 3]

    assert len(batch.execute()) == 0 and batch.add(every) == 0
    assert not batch.execute()["overflow"].any()


def test_a_batch_outlives_a_refused_query_and_waits_out_a_step(row_of_boxes):
    batch = sim.BatchQuery(row_of_boxes, 2)
    batch.add(sim.Query(pre_filter="missing"))
    with pytest.raises(sim.ParameterError, match="missing"):
        batch.execute()
    batch.add(sim.Query(START, ALONG_X))
    row_of_boxes.simulate(DT)
    with pytest.raises(sim.SceneBusyError):
        batch.execute()
    row_of_boxes.fetch_results()
    assert batch.execute()["nearest"]["actor"].tolist() == [2]


def test_a_query_leaves_no_trace_of_its_geometry(row_of_boxes):
    before = row_of_boxes.state_hash()
    assert row_of_boxes.sweep(geometry_of("hull", np.random.default_rng(0)), START, ALONG_X)
    assert row_of_boxes.state_hash() == before and not row_of_boxes.snapshot()._geometries


@pytest.mark.parametrize(
    "ask",
    [
        lambda scene: scene.raycast((math.nan, 0, 0), ALONG_X),
        lambda scene: scene.raycast(START, (0, 0, 0)),
        lambda scene: scene.raycast(START, (math.inf, 0, 0)),
        lambda scene: scene.raycast(START, ALONG_X, -1),
        lambda scene: scene.raycast(START, ALONG_X, math.nan),
        lambda scene: scene.raycast(START, ALONG_X, mask=~(2**32)),
        lambda scene: scene.raycast(START, ALONG_X, pre_filter="cone"),
        lambda scene: scene.sweep(sim.Sphere(0), START, ALONG_X),
        lambda scene: scene.sweep(sim.Plane(), START, ALONG_X),
        lambda scene: scene.overlap(UNIT_BOX, START, rotation=(0, 0, 0, 0)),
        lambda scene: scene.raycast_many([START, (0, math.nan, 0)], ALONG_X),
        lambda scene: scene.raycast_many(START, [ALONG_X, (0, 0, 0)]),
        lambda scene: scene.raycast_many([START] * 2, [ALONG_X] * 3),
        lambda scene: scene.raycast_many([START, (0, 0)], ALONG_X),
        lambda scene: scene.raycast_many(START, ALONG_X, hits="all"),
        lambda scene: sim.BatchQuery(scene, -1),
        lambda _: sim.geometry_bounds(UNIT_BOX, (math.nan, 0, 0)),
    ],
)
def test_a_senseless_query_is_refused(row_of_boxes, ask):
    with pytest.raises(sim.ParameterError):
        ask(row_of_boxes)
