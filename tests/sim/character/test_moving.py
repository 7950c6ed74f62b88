import math

import numpy as np
import pytest

import sim
from sim.character import CharacterParams, Collided, add_character
from sim.maths.rotation import normalised, turn_about
from tests.sim.character.grounds import DT, SHAPES, add_block, add_slope, on_a_floor


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("as_mesh", [False, True])
def test_it_climbs_steps_below_its_limit_and_no_higher(shape, as_mesh):
    random = np.random.default_rng(1)
    for _ in range(60):
        limit, radius = random.uniform(0.03, 0.7), random.uniform(0.15, 0.6)
        speed, angle = random.choice([0.3, 1.5, 4, 15]), random.uniform(-1, 1)
        for height in limit - 0.002, limit + 0.002, limit * 0.5, limit + 0.1:
            scene, walker = on_a_floor(shape=shape, step_height=limit, radius=radius)
            add_block(scene, (1, -1, -200), (200, height, 200), as_mesh)
            walker.walk((speed * math.cos(angle), 0, speed * math.sin(angle)))
            scene.step(DT, int(60 * 5 / speed) + 60)
            case = limit, height, radius, speed, angle
            assert walker.position.y == pytest.approx(height * (height < limit), abs=3e-3), case
            assert (walker.position.x > 1) == (height < limit), case


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("speed", [1, 4, 20])
def test_it_keeps_to_stairs_both_ways(shape, speed):
    scene, walker = on_a_floor(shape=shape, step_height=0.2, acceleration=1e4)
    for i in range(10):
        add_block(scene, (1 + 0.27 * i, 0, -2), (9 - 0.27 * i, 0.18 * (i + 1), 2))
    walker.walk((speed, 0, 0))
    rows = []
    for _ in range(660 // speed):
        scene.step(DT)
        rows.append(walker.read())
    assert max(it["position"][1] for it in rows) == pytest.approx(1.8, abs=3e-3)
    assert all(it["grounded"] for it in rows)
    assert walker.position == pytest.approx((11, 0, 0), abs=0.02)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", ["plane", "heightfield"])
def test_it_walks_up_gentle_slopes_and_stops_at_steep_ones(shape, kind):
    random = np.random.default_rng(2)
    for _ in range(15):
        limit, across = random.uniform(0.2, 1.2), random.uniform(-2, 2)
        for angle in limit - 0.01, limit + 0.01:
            scene, walker = on_a_floor(shape=shape, slope_limit=limit, acceleration=1e4)
            add_slope(scene, angle, kind)
            walker.walk((3, 0, across))
            scene.step(DT, 180)
            x, y, z = walker.position
            assert z == pytest.approx(3 * across, abs=0.05), (limit, angle)
            if angle < limit:
                assert x == pytest.approx(9, abs=0.05)
                assert y >= 7 * math.tan(angle) - 0.1
            else:
                assert x < 2 and y == pytest.approx(0, abs=3e-3), (limit, angle)
                assert Collided.SIDES in walker.collided


@pytest.mark.parametrize("shape", SHAPES)
def test_it_stands_still_on_a_gentle_slope_and_slides_off_a_steep_one(shape):
    for angle, stays in (0.7, True), (0.9, False):
        scene, walker = on_a_floor(shape=shape, position=(5, 5, 0))
        add_slope(scene, angle)
        scene.step(DT, 300)
        assert (walker.position.x == 5) == stays
        assert (walker.position.y < 0.01) != stays
        assert walker.grounded


def test_jumping_does_not_get_it_up_a_steep_slope():
    scene, walker = on_a_floor()
    add_slope(scene, 0.9)
    walker.walk((4, 0, 0))
    for _ in range(600):
        walker.jump()
        scene.step(DT)
        assert walker.position.y < 1.01


@pytest.mark.parametrize("rate", [30, 60, 500])
def test_a_jump_is_a_parabola_of_its_height(rate):
    scene, walker = on_a_floor(jump_height=1.25)
    scene.step(1 / rate)
    walker.jump()
    for step in range(1, rate):
        scene.step(1 / rate)
        walker.jump()  # In the air it does nothing.
        time = step / rate
        expected = math.sqrt(2 * 9.81 * 1.25) * time - 9.81 * time**2 / 2
        assert walker.position.y == pytest.approx(expected, abs=1e-6)


def test_the_flags_tell_where_a_move_was_stopped():
    scene, walker = on_a_floor(gravity_scale=0, position=(0, 0.5, 0))
    wall = add_block(scene, (2, 0, -5), (3, 3, 5))
    add_block(scene, (-5, 3, -5), (5, 4, 5))
    assert not walker.move((0.5, 0, 0))
    assert walker.move((0, 9, 0)) == Collided.ABOVE
    assert walker.position.y == pytest.approx(3 - 1.8 - 0.04)
    assert walker.move((9, 0, 1)) == Collided.SIDES
    assert walker.position.x == pytest.approx(2 - 0.35 - 0.02)
    assert walker.position.z == pytest.approx(1)
    (touch,) = walker.read_touches()
    assert touch["other"] == wall.id and touch["normal"] == pytest.approx((-1, 0, 0))
    assert walker.move((0, -9, 0)) == Collided.BELOW
    assert walker.position.y == pytest.approx(0, abs=1e-9)


def random_turn(random):
    return normalised(sim.Quat(*random.normal(size=4).tolist()))


@pytest.mark.parametrize("shape", SHAPES)
def test_it_passes_through_nothing_in_ten_thousand_random_moves(shape):
    """A closed cell of tilted sheets and slabs, none over 2 mm thick, with solids of every kind."""
    random, scene, walls = np.random.default_rng(3), sim.Scene(), []
    for i in range(14):
        way = np.eye(3)[i % 3] * (-1) ** (i // 3) + random.normal(size=3) * (0.15 if i < 6 else 1)
        way /= np.linalg.norm(way)
        axis = np.cross((0, 1, 0), way)
        turn = turn_about(tuple(axis / np.linalg.norm(axis)), math.acos(way[1]))
        sheet = (
            sim.cook_heightfield(np.zeros((17, 17)), (2, 2)) if i % 2 else sim.Box((16, 1e-3, 16))
        )
        scene.add_static(sheet, position=tuple(way * 5), rotation=turn)
        walls.append(way)
    solids = [
        sim.Box((0.6, 0.01, 0.9)),
        sim.Sphere(0.5),
        sim.Capsule(0.05, 1.0),
        sim.Cylinder(0.5, 0.4),
        sim.cook_convex_hull(random.uniform(-0.7, 0.7, (12, 3))),
    ]
    for i in range(25):
        place = random.normal(size=3)
        place *= random.uniform(2.8, 4.5) / np.linalg.norm(place)
        add = scene.add_kinematic if i % 2 else scene.add_static
        add(solids[i % 5], position=tuple(place), rotation=random_turn(random))
    walker = add_character(scene, CharacterParams(shape=shape, position=(0, -0.9, 0)))
    body = sim.Capsule(0.35, 0.55) if shape == "capsule" else sim.Box((0.35, 0.9, 0.35))
    stopped, centres = 0, []
    for _ in range(10_000):
        step = random.normal(size=3) * random.choice([0.01, 0.3, 3.0, 30.0])
        stopped += bool(walker.move(tuple(step)))
        centres.append(centre := np.add(walker.position, (0, 0.92, 0)))
        assert not scene.overlap(body, tuple(centre))
    assert (np.array(centres) @ np.array(walls).T).max() < 5 - 0.35
    assert stopped > 4000 and np.ptp(centres, axis=0).min() > 6


@pytest.mark.parametrize("shape", SHAPES)
def test_the_seams_of_a_floor_and_of_a_wall_catch_nothing(shape):
    scene = sim.Scene()
    scene.add_static(sim.cook_heightfield(np.zeros((201, 21)), (0.2, 0.2)))
    for i in range(20):
        add_block(scene, (i, 0, 0.37), (i + 1, 3, 1))
    walker = add_character(scene, CharacterParams(shape=shape, acceleration=1e4, step_height=0))
    walker.walk((3, 0, 1))
    scene.step(DT, 300)
    assert walker.position == pytest.approx((15, 0, 0), abs=3e-3)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("as_mesh", [False, True])
def test_it_recovers_from_an_overlap_by_the_shortest_way(shape, as_mesh):
    scene, walker = on_a_floor(shape=shape, position=(0.9, -0.3, 0))
    add_block(scene, (1, -5, -5), (4, 5, 5), as_mesh)
    scene.step(DT)
    assert walker.position == pytest.approx((0.63, 0, 0), abs=1e-3)
    assert walker.read()["overlap"] == 0


def test_a_piston_does_not_push_it_through_a_thin_wall():
    scene, walker = on_a_floor()
    add_block(scene, (1, 0, -9), (1.001, 9, 9), as_mesh=True)
    piston, deepest = scene.add_kinematic(sim.Box((2, 4, 8)), position=(-3, 4, 0)), 0.0
    for step in range(78):
        piston.move_to((-3 + step * 0.025, 4, 0))
        scene.step(DT)
        deepest = max(deepest, walker.read()["overlap"])
        assert walker.position.x < 0.65
    assert deepest == pytest.approx(0.925 - (0.63 - 0.35), abs=0.01)


def test_another_up_gives_the_same_walk():
    turn, ends = turn_about((1, 0, 0), math.pi / 2), []
    for frame in sim.Quat(0, 0, 0, 1), turn:
        up = frame @ sim.Vec3(0, 1, 0)
        scene = sim.Scene(sim.Settings(gravity=up * -9.81))
        scene.add_static(sim.Plane(), rotation=frame)
        scene.add_static(sim.Box((1, 0.3, 5)), position=(3, 0, 0), rotation=frame)
        walker = add_character(scene, CharacterParams(up=up))
        walker.walk(frame @ sim.Vec3(3, 0, 1))
        scene.step(DT, 60)
        ends.append(walker.position)
    assert ends[0].y == pytest.approx(0.3, abs=3e-3)
    assert turn @ ends[0] == pytest.approx(ends[1], abs=1e-3)
