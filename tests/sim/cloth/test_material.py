"""Stiffness, damping, the air and pressure, against closed forms."""

import math

import numpy as np
import pytest

import sim
from sim.cloth import ClothParams, Drum, Metal, Pin, Rectangle, Wind, add_cloth
from tests.helpers import DT, G, scene_with_ground, weightless
from tests.sim.cloth import fabrics as f


@pytest.mark.parametrize("rate", [30, 60, 240])
@pytest.mark.parametrize("spacing", [1 / 8, 1 / 32])
def test_a_strip_stretches_under_its_own_weight_as_the_closed_form_says(rate, spacing):
    strip = f.strip(scene := sim.Scene(), spacing)
    scene.step(1 / rate, rate)
    assert f.stretch_of(strip) == pytest.approx(f.own_weight_stretch(strip.params), rel=0.05)


@pytest.mark.parametrize(("stretch", "density"), [(30, 0.2), (2000, 0.2), (5000, 5)])
def test_so_do_other_fabrics(stretch, density):
    strip = f.strip(scene := sim.Scene(), stretch=stretch, shear=stretch / 10, density=density)
    scene.step(DT, 120)
    assert f.stretch_of(strip) == pytest.approx(f.own_weight_stretch(strip.params), rel=0.05)


def test_so_does_the_sheet_of_the_benchmark():
    sheet = f.strip(scene := sim.Scene(), geometry=Rectangle((2, 2), (64, 64)))
    scene.step(DT, 60)
    assert f.stretch_of(sheet) == pytest.approx(f.own_weight_stretch(sheet.params), rel=0.05)


def test_so_does_one_of_uneven_triangles():
    strip = f.strip(scene := sim.Scene(), geometry=f.graded_strip(3))
    scene.step(DT, 60)
    assert f.stretch_of(strip) == pytest.approx(f.own_weight_stretch(strip.params), rel=0.05)


def test_so_does_one_whose_every_step_is_of_another_length():
    strip, stretches = f.strip(scene := sim.Scene(), 1 / 32), []
    for dt in np.random.default_rng(1).uniform(1 / 240, 1 / 30, 120):
        scene.step(dt)
        stretches.append(f.stretch_of(strip))
    assert stretches[60:] == pytest.approx([f.own_weight_stretch(strip.params)] * 60, rel=0.05)


@pytest.mark.parametrize("points", [9, 17])
def test_it_shears_as_the_closed_form_says(points):
    """Between two walls, a band of stiff threads carries its weight by shear alone."""
    params = ClothParams(stretch=300, shear=100, bend=0, damping=60, sleep_speed=0)
    walls = Pin(low=(0.25, -9, -9)), Pin(high=(-0.25, 9, 9))
    band = add_cloth(
        scene := sim.Scene(), Rectangle((0.5, 3), (points, 6 * points - 5)), params, pins=walls
    )
    middle = len(band.positions) // 2
    scene.step(DT, 60)
    assert -band.positions[middle, 1] == pytest.approx(0.2 * G * 0.5**2 / (8 * 100), rel=0.05)


def droop(points, rate=60, **params):
    """Return how far the end of a ledge of 0.5 m hangs."""
    spacing, scene = 0.5 / (points - 2), sim.Scene()
    params = ClothParams(
        **{"density": 1, "bend": 2, "damping": 20, "sleep_speed": 0, "max_rate": 3e4} | params
    )
    grid = Rectangle((0.25, 0.5 + spacing), (points // 2, points))
    ledge = add_cloth(scene, grid, params, rotation=f.LEVEL, pins=[f.above(0.25 - 0.5 * spacing)])
    scene.step(1 / rate, 2 * rate)
    return -ledge.positions[: points // 2, 1].mean()


def test_with_dihedral_bending_a_ledge_droops_as_a_beam_does_at_any_step_and_spacing():
    shares = []
    for points, rate in (10, 30), (10, 240), (6, 60), (18, 60):
        at_the_wall = 2 / (points - 2)  # That hinge also bends for half a spacing of what is held.
        beam = G * 0.5**4 / (8 * 2) * (1 + at_the_wall)
        shares.append(droop(points, rate, bending="dihedral") / beam)
    assert shares == pytest.approx([1] * 4, abs=0.22) and np.ptp(shares) < 0.03


def test_distance_bending_holds_a_ledge_up_by_its_stiffness():
    limp, soft, stiff = (droop(10, bend=it, stretch=3e4, shear=1e4) for it in (0, 0.02, 0.2))
    assert limp > 0.48 > soft > stiff + 0.03


def test_damping_ends_a_swing_at_its_rate_and_spares_a_fall():
    strip, heights = f.strip(scene := sim.Scene(), damping=4, wind=f.VACUUM), []
    falling = f.sheet(scene, 0, damping=4, wind=f.VACUUM)
    for _ in range(240):
        scene.step(1 / 240)
        heights.append(f.stretch_of(strip) - f.own_weight_stretch(strip.params))
    early, late = np.std(heights[:100]), np.std(heights[100:200])
    assert math.log(early / late) / (100 / 240) == pytest.approx(4 / 2, rel=0.3)
    assert falling.velocities[:, 1] == pytest.approx(-G, rel=0.02)


@pytest.mark.parametrize("is_level", [True, False])
def test_it_falls_at_the_terminal_speed_of_its_drag(is_level):
    wind = Wind(drag=1.2, skin_drag=0.3)
    rotation = f.LEVEL if is_level else (0, 0, 0, 1)
    cloth = add_cloth(
        scene := sim.Scene(), Rectangle(points=(5, 5)), ClothParams(wind=wind), rotation=rotation
    )
    scene.step(DT, 90)
    speed = math.sqrt(2 * 0.2 * G / (wind.density * (wind.drag if is_level else wind.skin_drag)))
    assert cloth.velocities[:, 1] == pytest.approx(-speed, rel=0.02)


@pytest.mark.parametrize("gusts", [0, 0.3])
def test_a_flag_flies_downwind_and_gusts_make_it_wave(gusts):
    params, ends = ClothParams(wind=Wind((12, 0, 0), gusts, skin_drag=0.1)), []
    flag = add_cloth(
        scene := sim.Scene(), Rectangle((1, 0.6), (16, 10)), params, pins=[Pin(high=(-0.5, 9, 9))]
    )
    for _ in range(40):
        scene.step(DT, 6)
        ends.append(flag.positions[-1])
    assert np.mean(ends, axis=0)[0] > 0.35
    assert (np.ptp(ends, axis=0)[2] > 0.1) == bool(gusts)


def test_pressure_stretches_a_tube_by_its_hoop_stress():
    params = ClothParams(stretch=2000, shear=500, bend=0, pressure=200, damping=30, sleep_speed=0)
    tube = add_cloth(scene := weightless(), Drum(0.3, 2.4, 24), params)
    volume, waist = tube.read()["volume"], abs(tube.positions[:, 1]) < 0.2
    assert volume == pytest.approx(math.pi * 0.3**2 * 2.4, rel=0.02)
    scene.step(DT, 90)
    radius = np.hypot(*tube.positions[waist][:, ::2].T).mean()
    pressure = 200 * volume / tube.read()["volume"]  # Boyle's law.
    length = 1 + 0.5 * pressure * radius / 2000  # The hoops grow further apart.
    assert radius / 0.3 - 1 == pytest.approx(pressure * radius * length / 2000, rel=0.08)
    assert f.momentum_of(tube) == pytest.approx([0, 0, 0], abs=1e-3)


def test_pressure_holds_a_bag_up_until_it_is_let_out():
    scene = scene_with_ground()
    bag = add_cloth(
        scene,
        Drum(0.3, 0.6, 18),
        ClothParams(density=2, shear=3, pressure=100, damping=3),
        position=(0, 0.4, 0),
    )
    scene.step(DT, 90)
    assert bag.positions[:, 1].max() > 0.6
    bag.change("pressure", 0)
    scene.step(DT, 180)
    assert bag.positions[:, 1].max() < 0.3


def dent(speed, **changes):
    """Return how far a plate's middle stays from its frame, once a ball has hit it and gone."""
    scene = weightless()
    plate = f.sheet(scene, 0, points=13, pins=f.rim(), **f.STEEL | changes)
    ball = scene.add_dynamic(
        sim.Sphere(0.15), position=(0, 0.2, 0), velocity=(0, -speed, 0), mass=20
    )
    scene.step(DT, 30)
    ball.remove()
    scene.step(DT, 120)
    return plate, -plate.positions[:, 1].min()


def test_metal_keeps_a_dent_that_is_past_its_limits_until_it_is_restarted():
    plate, depth = dent(6)
    assert depth > 0.05
    assert abs(dent(6, metal=Metal())[1]) < 0.002
    assert abs(dent(0.1)[1]) < 0.002
    plate.restart()
    assert plate.positions[:, 1] == pytest.approx(0, abs=1e-6)


def test_a_barrel_stands_keeps_its_shape_and_sleeps():
    scene = scene_with_ground()
    barrel = add_cloth(scene, f.BARREL, ClothParams(**f.STEEL), position=(0, 0.47, 0))
    before = barrel.positions
    scene.step(DT, 120)
    assert abs(barrel.positions - before).max() < 0.01
    assert not barrel.read()["awake"]
