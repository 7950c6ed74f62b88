"""Cloth against shapes, against itself, and pinned to actors."""

import math

import numpy as np
import pytest

import sim
from sim.cloth import ClothParams, Pin, Rectangle, add_cloth
from tests.helpers import DT, FREE, G, scene_with_ground, weightless
from tests.sim.cloth import fabrics as f
from tests.sim.collision.test_pairs_of_shapes import FLAT, UPPER


def outside_box(points, centre, half):
    beyond = abs(points - centre) - half
    return np.linalg.norm(np.maximum(beyond, 0), axis=1) + np.minimum(beyond.max(1), 0)


@pytest.mark.parametrize(("rate", "self_collision"), [(30, False), (60, True), (240, False)])
def test_a_draped_sheet_comes_to_rest_outside_its_obstacle(rate, self_collision):
    scene = scene_with_ground()
    scene.add_static(sim.Box((0.4, 0.4, 0.4)), position=(0.03, 0.4, 0.01))
    sheet = f.sheet(scene, 1, 2, 64, self_collision=self_collision)
    scene.step(1 / rate, 15 * rate)
    surface = f.surface_of(sheet)
    assert not sheet.read()["awake"]
    assert outside_box(surface, (0.03, 0.4, 0.01), 0.4).min() > 0
    assert surface[:, 1].max() > 0.81 and 0.019 < surface[:, 1].min() < 0.3
    assert f.areas_of(sheet).sum() == pytest.approx(4, rel=0.02)


@pytest.mark.parametrize("name", FLAT)
def test_it_lies_its_thickness_above_every_flat_shape_however_fast_it_lands(name):
    scene = sim.Scene()
    scene.add_static(*FLAT[name])
    sheet = f.sheet(scene, 20, points=9, thickness=0.03, wind=f.VACUUM)
    scene.step(DT, 200)
    assert sheet.positions[:, 1] == pytest.approx(0.03, abs=1e-3)
    assert not sheet.read()["awake"]


@pytest.mark.parametrize("name", [*UPPER, "mesh"])
def test_it_drapes_over_every_shape(name):
    scene = sim.Scene()
    tent = [(-0.3, -0.2, -0.3), (0.3, -0.2, -0.3), (0.3, -0.2, 0.3), (-0.3, -0.2, 0.3), (0, 0, 0)]
    mesh = sim.cook_triangle_mesh(tent, [(i, (i + 1) % 4, 4) for i in range(4)])
    scene.add_static(*UPPER.get(name, [mesh]))
    sheet = f.sheet(scene, 0.6, 1.2, 31, thickness=0.04, friction=2, damping=3)
    scene.step(DT, 90)
    points = sheet.positions
    assert points[len(points) // 2, 1] > -0.1 and np.ptp(points[:, 1]) > 0.3
    assert not any(scene.overlap(sim.Sphere(0.035), tuple(it)) for it in points.tolist())
    assert sum(bool(scene.overlap(sim.Sphere(0.042), tuple(it))) for it in points.tolist()) > 2


@pytest.mark.parametrize("degrees", [24, 29, 40])
def test_it_slides_by_coulombs_law(degrees):
    scene, slope = (
        scene_with_ground(dynamic_friction=0.3, static_friction=0.3),
        math.radians(degrees),
    )
    scene.configure("gravity", (G * math.sin(slope), -G * math.cos(slope), 0))
    sheet = f.sheet(scene, 0.02, points=9, friction=0.7, damping=0, wind=f.VACUUM)
    scene.step(DT, 60)
    wanted = max(G * (math.sin(slope) - 0.5 * math.cos(slope)), 0)
    assert sheet.velocities[:, 0].mean() == pytest.approx(wanted, abs=0.01)


def test_it_rests_as_well_far_from_the_origin():
    scene, far = scene_with_ground(), (5e4, 0.1, -5e4)
    sheet = add_cloth(scene, Rectangle(points=(9, 9)), position=far, rotation=f.LEVEL)
    scene.step(DT, 90)
    assert sheet.positions[:, 1] == pytest.approx(0.02, abs=1e-4)
    assert not sheet.read()["awake"]


def test_it_passes_triggers_and_other_groups():
    scene = scene_with_ground()
    slab = sim.Box((2, 0.1, 2))
    scene.add_static(sim.Shape(slab, trigger=True), position=(0, 0.6, 0))
    scene.add_static(sim.Shape(slab, group=2), position=(0, 0.3, 0))
    passing, caught = f.sheet(scene, 1, points=5, mask=1), f.sheet(scene, 1, points=5)
    scene.step(DT, 90)
    assert passing.positions[:, 1] == pytest.approx(0.02, abs=1e-3)
    assert caught.positions[:, 1] == pytest.approx(0.42, abs=1e-3)


def test_a_turntable_carries_it_round():
    scene = sim.Scene()
    table = scene.add_kinematic(sim.Cylinder(2, 0.1), position=(0, -0.1, 0))
    sheet = f.sheet(scene, 0.02, points=9, damping=0, wind=f.VACUUM)
    before = sheet.positions
    for step in range(1, 121):
        turn = sim.turn_about(sim.Vec3(0.0, 1.0, 0.0), math.pi / 2 * (step / 120) ** 2)
        table.move_to((0, -0.1, 0), turn)
        scene.step(DT)
    assert sheet.positions == pytest.approx(before[:, ::-1] * (1, 1, -1), abs=0.005)


@pytest.mark.parametrize("mass", [0.02, 0.2, 20])
def test_a_ball_and_a_free_sheet_keep_their_momentum(mass):
    scene = weightless()
    sheet = f.sheet(scene, 0, damping=0, wind=f.VACUUM)
    ball = scene.add_dynamic(
        sim.Sphere(0.2), position=(0.1, 0.4, 0), velocity=(1, -4, 0), mass=mass, options=FREE
    )
    scene.step(DT, 20)
    assert f.momentum_of(sheet)[1] < -min(mass, 0.2)
    assert f.momentum_of(sheet) + ball.momentum == pytest.approx(
        [mass, -4 * mass, 0], abs=0.01 * min(mass, 1)
    )


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("mass", [0.1, 5])
def test_a_weight_on_a_strip_stretches_it_as_the_closed_form_says(solver, rate, mass):
    scene = sim.Scene(sim.Settings(solver=sim.Solver(solver)))
    weight = scene.add_dynamic(
        sim.Box((0.15, 0.05, 0.05)), position=(0, -2.1, 0), mass=mass, options=FREE
    )
    strip = f.strip(scene, pins=[f.below(-1, weight.id)], stretch=2000, damping=10)
    scene.step(1 / rate, 3 * rate)
    wanted = f.own_weight_stretch(strip.params) + mass * G * f.LENGTH / (f.WIDTH * 2000)
    assert -2.1 - weight.position.y == pytest.approx(wanted, rel=0.05)
    assert f.stretch_of(strip) == pytest.approx(wanted, rel=0.05)


def test_a_parachute_brings_its_load_down_at_its_terminal_speed():
    scene = sim.Scene()
    load = scene.add_dynamic(sim.Sphere(0.2), position=(0, -1, 0), mass=2)
    f.sheet(
        scene,
        0,
        points=9,
        pins=[Pin(it.low, it.high, load.id) for it in f.rim()],
        stretch=5000,
        shear=1000,
    )
    scene.step(DT, 180)
    assert -load.velocity.y == pytest.approx(math.sqrt(2 * 2.2 * G / (1.2 * 1.2)), rel=0.03)


def test_a_crate_sleeps_in_a_hammock_and_falls_once_that_is_gone():
    scene = sim.Scene()
    hammock = f.sheet(scene, 0, pins=f.rim(), stretch=2000, shear=500, damping=5)
    crate = scene.add_dynamic(sim.Box((0.2, 0.2, 0.2)), position=(0, 0.5, 0), mass=5)
    scene.step(DT, 400)
    assert 0.1 < crate.position.y < 0.2
    assert not crate.awake and not hammock.read()["awake"]
    hammock.remove()
    scene.step(DT, 30)
    assert crate.position.y < -0.5


@pytest.mark.parametrize("solver", ["tgs", "pgs"])
def test_a_heavy_sheet_and_the_light_crate_under_it_come_to_rest(solver):
    scene = scene_with_ground(solver)
    crate = scene.add_dynamic(sim.Box((0.3, 0.3, 0.3)), position=(0, 0.3, 0), mass=2)
    sheet = f.sheet(scene, 0.7, 1, 21, density=1, thickness=0.03, damping=4)
    scene.step(DT, 300)
    assert not (sheet.read()["awake"] or crate.awake)
    assert crate.position == pytest.approx((0, 0.3, 0), abs=0.005)


def test_a_flag_follows_its_pole_is_put_elsewhere_with_it_and_outlives_it():
    scene = sim.Scene()
    pole = scene.add_kinematic(sim.Capsule(0.02, 1), position=(-0.55, 0, 0))
    flag = add_cloth(scene, Rectangle(points=(9, 9)), pins=[Pin(high=(-0.5, 9, 9), actor=pole.id)])
    held = flag.positions[::9]
    for step in range(1, 61):
        pole.move_to((-0.55 - 10 * (step * DT) ** 2, 0, 0))
        scene.step(DT)
    assert flag.positions[::9] == pytest.approx(held - (10, 0, 0), abs=1e-3)
    pole.set_pose((500, 0, 0))
    scene.step(DT)
    assert abs(flag.positions - (500, 0, 0)).max() < 1.5
    pole.remove()
    scene.step(DT, 120)
    assert flag.positions[:, 1].max() < -1


@pytest.mark.parametrize("self_collision", [True, False])
def test_a_sheet_that_crumples_keeps_apart_from_itself(self_collision):
    scene, tilt = scene_with_ground(), sim.turn_about(sim.Vec3(1.0, 0.0, 0.0), 0.05)
    params = ClothParams(self_collision=self_collision, damping=2)
    sheet = add_cloth(
        scene, Rectangle((0.4, 2), (9, 41)), params, position=(0, 1.1, 0), rotation=tilt
    )

    def distances():
        return np.linalg.norm(sheet.positions[:, None] - sheet.positions, axis=2)

    strangers = distances() > 0.09
    scene.step(DT, 180)
    assert (distances()[strangers].min() > 0.04) == self_collision
