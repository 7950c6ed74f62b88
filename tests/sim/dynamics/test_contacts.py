import math

import numpy as np
import pytest

import sim
from sim.maths.rotation import turn_about
from sim.maths.vector import Y_AXIS, Z_AXIS
from tests.benchmarks import accuracy, speed
from tests.benchmarks.engines import Jounce
from tests.benchmarks.rulers import kinetic_energy, mass_and_inertia, rotate, unrotate
from tests.helpers import (
    DT,
    FREE,
    UNIT_BOX,
    G,
    random_direction,
    random_geometry,
    random_rotation,
    scene_with_ground,
    weightless,
)

both_solvers = pytest.mark.parametrize("solver", ["tgs", "pgs"])
SLAB = sim.Box((0.5, 0.1, 0.5))


@pytest.mark.parametrize(("solver", "substeps"), [("tgs", 4), ("pgs", 1)])
def test_free_fall_shows_that_only_tgs_takes_substeps(solver, substeps):
    scene = sim.Scene(sim.Settings(solver=sim.Solver(solver)))
    ball = scene.add_dynamic(sim.Sphere(1))
    scene.step(DT, 60)
    assert ball.position.y == pytest.approx(-G / 2 * (1 + DT / substeps), rel=1e-5)


@both_solvers
def test_a_stack_rests_and_its_contacts_carry_its_weight(solver):
    scene = scene_with_ground(solver)
    boxes = [
        scene.add_dynamic(UNIT_BOX, position=(0.01 * k, k + 0.5, 0), options=FREE) for k in range(5)
    ]
    scene.step(DT, 600)
    assert boxes[-1].position == pytest.approx((0.04, 4.5, 0), abs=0.02)
    contacts = scene.read_contacts()
    on_ground = contacts[contacts["second"] == 1]
    assert on_ground["force"].sum() == pytest.approx(5000 * G, rel=0.005)
    assert on_ground["normal"] == pytest.approx(np.tile((0, 1, 0), (4, 1)))


@both_solvers
@pytest.mark.parametrize("heading", [0.0, 0.5, math.pi / 4])
def test_sliding_stops_at_the_distance_of_dynamic_friction_in_any_direction(solver, heading):
    surface = {"static_friction": 0.9, "dynamic_friction": 0.4}
    scene, along = scene_with_ground(solver, **surface), turn_about(Y_AXIS, heading) @ Z_AXIS
    slab = scene.add_dynamic(
        SLAB, position=(0, 0.1, 0), velocity=along * 6.0, material=sim.Material(**surface)
    )
    scene.step(DT, 150)
    assert slab.position == pytest.approx(along * (36 / (0.8 * G)) + Y_AXIS * 0.1, abs=0.06)


@both_solvers
@pytest.mark.parametrize(("slope", "holds"), [(0.78, True), (0.83, False)])
def test_static_friction_holds_up_to_its_own_angle(solver, slope, holds):
    scene, tilt = (
        sim.Scene(sim.Settings(solver=sim.Solver(solver))),
        turn_about(Z_AXIS, math.atan(slope)),
    )
    surface = sim.Material(static_friction=0.8, dynamic_friction=0.3)
    scene.add_static(sim.Plane(), rotation=tilt, material=surface)
    slab = scene.add_dynamic(
        SLAB, position=tilt @ Y_AXIS * 0.1, rotation=tilt, material=surface, options=FREE
    )
    scene.step(DT, 180)
    moved = math.dist(slab.position, tilt @ Y_AXIS * 0.1)
    assert moved < 0.005 if holds else moved > 5


@both_solvers
def test_a_sliding_ball_ends_rolling_at_five_sevenths_of_its_speed(solver):
    scene = scene_with_ground(solver)
    ball = scene.add_dynamic(
        sim.Sphere(0.5), position=(0, 0.5, 0), velocity=(7, 0, 0), options=FREE
    )
    scene.step(DT, 120)
    assert (ball.velocity.x, ball.spin.z) == pytest.approx((5, -10), rel=0.005)


@both_solvers
def test_friction_stops_a_twist(solver):
    scene = scene_with_ground(solver)
    slab = scene.add_dynamic(SLAB, position=(0, 0.1, 0), spin=(0, 10, 0), options=FREE)
    scene.step(DT, 12)
    slowing = 0.5 * G * math.sqrt(0.5) / (1 / 6)  # Friction at the corners, over gyration squared.
    assert slab.spin.y == pytest.approx(10 - slowing * 0.2, rel=0.02)


def test_bounces_reach_the_square_of_restitution():
    assert abs(accuracy.bounce(Jounce)["worst_error_pct"]) < 2.5


@both_solvers
def test_a_box_that_lands_flat_bounces_straight_up(solver):
    scene = scene_with_ground(solver, restitution=0.6)
    box = scene.add_dynamic(UNIT_BOX, position=(0, 3.5, 0), material=sim.Material(restitution=0.6))
    heights = []
    for _ in range(80):
        scene.step(DT)
        heights.append(box.position.y - 0.5)
    assert max(heights[50:]) == pytest.approx(0.36 * 3, rel=0.07)
    assert np.linalg.norm(box.spin) < 0.05


@both_solvers
def test_equal_elastic_balls_trade_their_speeds(solver):
    scene, elastic = weightless(solver), sim.Material(restitution=1.0)
    first = scene.add_dynamic(sim.Sphere(0.5), velocity=(5, 0, 0), material=elastic)
    second = scene.add_dynamic(sim.Sphere(0.5), position=(2.03, 0, 0), material=elastic)
    scene.step(DT, 30)
    assert (first.velocity.x, second.velocity.x) == pytest.approx((0, 5), abs=1e-3)


@both_solvers
@pytest.mark.parametrize("seed", range(8))
def test_collisions_keep_momentum_and_gain_no_energy(solver, seed):
    rng, scene = np.random.default_rng(seed), weightless(solver)
    places = [sim.Vec3(*it) * side for it in np.eye(3) * 3.0 for side in (-1.0, 1.0)]
    specs = [
        sim.ActorSpec(
            (sim.Shape(random_geometry(rng)),),
            position=place,
            rotation=random_rotation(rng),
            velocity=place * -1.5 + random_direction(rng) * 0.5,
            options=FREE,
        )
        for place in places
    ]
    for spec in specs:
        scene.add(spec)
    masses, inertias = map(np.array, zip(*map(mass_and_inertia, specs), strict=True))

    def totals():
        actors = scene.read_actors()
        momenta = masses[:, None] * actors["velocity"]
        own = rotate(actors["rotation"], inertias * unrotate(actors["rotation"], actors["spin"]))
        state = np.hstack([actors[name] for name in ("position", "rotation", "velocity", "spin")])
        return (
            momenta.sum(0),
            (np.cross(actors["position"], momenta) + own).sum(0),
            kinetic_energy(specs, state),
        )

    before = totals()
    scene.step(DT, 42)
    after = totals()
    assert after[0] == pytest.approx(before[0], abs=1e-4 * masses.sum())
    assert after[1] == pytest.approx(before[1], abs=0.15 * masses.sum())
    assert after[2] < 0.9 * before[2]


def test_a_fast_ball_stops_at_a_thin_wall():
    assert accuracy.ccd(Jounce)["tunnelled_ccd_off"] == 0


def test_a_fast_ball_that_passes_an_edge_is_not_deflected():
    for start in np.linspace(-4, -3, 7):
        scene = weightless()
        scene.add_static(UNIT_BOX)
        ball = scene.add_dynamic(sim.Sphere(0.2), position=(start, 0.75, 0), velocity=(60, 0, 0))
        scene.step(DT, 10)
        assert ball.velocity == (60, 0, 0)


def test_a_body_with_more_contacts_than_there_are_colours_carries_them_all():
    scene = scene_with_ground()
    scene.add_dynamic(sim.Box((6, 0.5, 6)), position=(0, 0.5, 0), options=FREE)
    places = [(x - 4.5, 1.3, z - 4.5) for x in range(10) for z in range(10)]
    for place in places:
        scene.add_dynamic(sim.Box((0.3, 0.3, 0.3)), position=place)
    scene.step(DT, 120)
    assert scene.read_actors()["position"][2:] == pytest.approx(np.array(places), abs=0.005)


@pytest.mark.parametrize("offset", [0.0, 0.02])
def test_a_column_of_42_stands(offset):
    assert accuracy.column_stands(Jounce, 42, offset)


def test_the_pyramid_stands():
    result = speed.pyramid(Jounce)
    assert result["stands"]
    assert result["top_sink_mm"] < 116
    assert result["top_sideways_mm"] < 43


def test_iterations_stiffen_a_heavy_load():
    scene = scene_with_ground()
    scene.add_dynamic(UNIT_BOX, position=(0, 0.5, 0), options=FREE)
    heavy = scene.add_dynamic(UNIT_BOX, position=(0, 1.5, 0), density=50_000, options=FREE)
    scene.step(DT, 200)
    sink = 1.5 - heavy.position.y
    scene.configure("solver.position_iterations", 16)
    scene.step(DT, 200)
    assert 0 < 1.5 - heavy.position.y < sink / 4


def test_a_stack_neither_drops_nor_hops_when_the_solver_or_the_step_changes():
    scene = scene_with_ground()
    *_, top = (
        scene.add_dynamic(UNIT_BOX, position=(0, k + 0.5, 0), options=FREE) for k in range(5)
    )
    scene.step(DT, 100)
    for solver, dt in (("pgs", DT), ("tgs", DT), ("tgs", DT / 2)):
        scene.configure("solver.type", solver)
        for _ in range(60):  # It does rise towards its true height as the contacts stiffen.
            scene.step(dt)
            assert top.velocity.y > -0.5 * G * DT
            assert top.position.y < 4.5


def test_a_load_of_100_times_a_boxs_mass_sinks_little():
    assert accuracy.mass_ratio(Jounce)["final_sink_mm_100"] <= 25


def test_12_position_iterations_carry_a_load_of_1000_times_a_boxs_mass():
    scene = scene_with_ground()
    scene.configure("solver.position_iterations", 12)
    scene.add_dynamic(UNIT_BOX, position=(0, 0.5, 0), options=FREE)
    heavy = scene.add_dynamic(UNIT_BOX, position=(0, 1.5, 0), density=1e6, options=FREE)
    scene.step(DT, 600)
    assert 1.5 - heavy.position.y <= 0.05


def test_a_chain_that_swings_100_times_a_links_mass_stretches_little():
    assert accuracy.heavy_chain(Jounce)["swinging_max_pct"] <= 12.3


def test_a_box_on_an_incline_follows_coulombs_law():
    result = accuracy.incline(Jounce)
    assert result["threshold_deg"] == pytest.approx(math.degrees(math.atan(0.5)), abs=0.05)
    assert (
        max(abs(result[f"{name}_error_pct"]) for name in ("slide", "stop", "stop_diagonal")) < 0.5
    )


@pytest.mark.parametrize(("side", "count", "iterations"), [(0.01, 5, 8), (0.01, 15, 16)])
def test_small_cubes_stack_with_more_iterations(side, count, iterations):
    scene, cube = scene_with_ground(), sim.Box((side / 2,) * 3)
    scene.configure("solver.position_iterations", iterations)
    *_, top = (
        scene.add_dynamic(cube, position=(0, side * (k + 0.5), 0), options=FREE)
        for k in range(count)
    )
    scene.step(DT, 300)
    assert math.dist(top.position, (0, side * (count - 0.5), 0)) < 0.3 * side
