"""A liquid against closed forms, brute force and a published experiment."""

import math

import numpy as np
import pytest

from sim import Box, Plane, Scene, Settings
from sim.fluid import Block, FluidParams, add_fluid
from tests.sim.fluid.tanks import (
    SPACING,
    STEP,
    add_mesh_tank,
    add_tank,
    are_inside,
    pool,
    positions,
    water,
)

# J. C. Martin and W. J. Moyce, Phil. Trans. R. Soc. A 244 (1952), figure 3: a column 2.25 in wide
# and twice as tall. Each pair is t sqrt(2 g / a), and the front's distance from the back wall over
# the width a. The readings of that figure are the PySPH project's, to two decimals.
MARTIN_AND_MOYCE = (
    (0.83, 1.22),
    (1.22, 1.47),
    (2.00, 2.29),
    (2.55, 3.00),
    (3.35, 4.13),
    (4.03, 4.94),
    (4.42, 5.88),
    (5.09, 6.98),
)


def depth_of(fluid):
    """Twice the height of the centre of mass, which owes nothing to the solver's densities."""
    return 2 * positions(fluid)[:, 1].mean()


def weightless(**params):
    scene = Scene(Settings(gravity=(0, 0, 0)))
    return scene, add_fluid(scene, FluidParams(**params))


def test_a_tank_at_rest_keeps_its_density_and_leaks_nothing_in_a_minute():
    scene, fluid = pool(0.6, 1.0, 0.6, add_mesh_tank)
    for _ in range(120):
        scene.step(STEP, 30)
        particles = fluid.read_particles()
        submerged = particles[particles["position"][:, 1] < 1.0 - 2 * SPACING]
        assert len(particles) == 360 and are_inside(particles["position"], 0.6, 0.6)
        assert abs(submerged["density"] / 1000 - 1).max() < 0.02
        assert depth_of(fluid) == pytest.approx(1.0, rel=0.02)
    assert fluid.read()["top_speed"] < 0.02


def test_the_front_of_a_dam_break_follows_martin_and_moyce():
    scene, width, across = Scene(), 1.0, 6
    add_tank(scene, 9.0, across * SPACING)
    fluid = add_fluid(scene, water(width, 2 * width, across * SPACING))
    times, fronts = [], []
    for _ in range(70):
        scene.step(STEP)
        times.append(scene.time * math.sqrt(2 * 9.81 / width))
        leading_row = np.sort(positions(fluid)[:, 0])[-across]  # So that no stray drop counts.
        fronts.append((leading_row + SPACING / 2) / width)
    measured_times, measured = np.transpose(MARTIN_AND_MOYCE)
    assert times[-1] > measured_times[-1]
    assert np.interp(measured_times, times, fronts) == pytest.approx(measured, rel=0.15)


@pytest.mark.parametrize("rate", [30, 240])
def test_density_rises_with_depth_as_the_speed_of_sound_says(rate):
    scene, fluid = pool(0.6, 1.2, 0.6, sound_speed=15.0, viscosity=0.03)
    scene.step(1 / rate, 3 * rate)
    particles = fluid.read_particles()
    y = particles["position"][:, 1]
    inner = (y > 0.15) & (y < 0.9)
    slope = np.polyfit(y[inner], particles["density"][inner] / 1000, 1)[0]
    assert -slope == pytest.approx(9.81 / 15**2, rel=0.15)


@pytest.mark.parametrize(("radius", "spacing"), [(1.8, 0.1), (3.0, 0.1), (2.0, 10.0), (2.4, 0.01)])
def test_any_kernel_and_scale_keeps_the_level_within_half_a_particle(radius, spacing):
    scene, side = Scene(), 8 * spacing
    add_tank(scene, side, side, 4 * side, spacing)
    sizes = {"kernel_radius": radius, "spacing": spacing, "sound_speed": 126 * math.sqrt(spacing)}
    fluid = add_fluid(scene, water(side, side, side, viscosity=0.3 * spacing**1.5, **sizes))
    scene.step(STEP * math.sqrt(spacing / SPACING), 100)
    assert depth_of(fluid) == pytest.approx(side, abs=spacing / 2)
    assert fluid.read()["top_speed"] < math.sqrt(spacing)


@pytest.mark.parametrize("radius", [1.8, 3.0])
def test_densities_are_those_of_a_sum_over_every_pair(radius):
    points = np.random.default_rng(1).uniform(-1, 1, (900, 3)) * (1.5, 0.3, 0.6) + (500, -20, 3)
    points[:20] += np.random.default_rng(2).normal(0, 100, (20, 3))
    scene, fluid = weightless(kernel_radius=radius, max_substeps=1)
    fluid.add_particles(points)
    scene.step(STEP)

    def wendland(distances):
        q = np.minimum(distances / (radius * SPACING), 1)
        return ((1 - q) ** 4 * (1 + 4 * q)).sum(-1)

    lattice = (np.array(list(np.ndindex(7, 7, 7))) - 3) * SPACING
    pairs = np.linalg.norm(points[:, None] - points, axis=2)
    expected = 1000 * wendland(pairs) / wendland(np.linalg.norm(lattice, axis=1))
    assert fluid.read_particles()["density"] == pytest.approx(expected, rel=1e-4)


def test_colliding_drops_keep_their_momentum_and_gain_no_energy():
    blocks = (
        Block(position=(-0.5, 0, 0), half_extents=(0.3, 0.3, 0.3), velocity=(2, 0, 0)),
        Block(position=(0.5, 0.12, 0), half_extents=(0.2, 0.2, 0.2), velocity=(-1, 0, 0.5)),
    )
    scene, fluid = weightless(blocks=blocks)
    before = fluid.read_particles()["velocity"]
    scene.step(STEP, 40)
    after = fluid.read_particles()["velocity"]
    assert after[:, 1].std() > 0.1
    assert after.mean(0) == pytest.approx(before.mean(0), abs=1e-3)
    assert (after**2).sum() < (before**2).sum()


@pytest.mark.parametrize("viscosity", [0.02, 0.2])
def test_a_shear_wave_dies_away_as_viscosity_says(viscosity):
    points = (np.array(list(np.ndindex(14, 30, 14))) + 0.5) * SPACING
    wave = np.cos(math.tau * points[:, 1] / 1.5)
    scene, fluid = weightless(viscosity=viscosity)
    fluid.add_particles(points, np.outer(wave, (0.01, 0, 0)))
    scene.step(STEP, 6)
    inner = (abs(points - (0.7, 1.5, 0.7)) < (0.2, 0.75, 0.2)).all(1)
    left = np.polyfit(wave[inner], fluid.read_particles()["velocity"][inner, 0], 1)[0] / 0.01
    rate = -math.log(left) / scene.time
    assert rate == pytest.approx(viscosity * (math.tau / 1.5) ** 2, rel=0.1)


def test_a_thick_liquid_spreads_slowly_and_stays_stable():
    reaches = []
    for viscosity in 0.005, 0.5, 1e6:
        scene = Scene()
        scene.add_static(Plane())
        fluid = add_fluid(scene, water(0.6, 0.6, 0.6, viscosity=viscosity))
        scene.step(STEP, 40)
        reaches.append(positions(fluid)[:, 0].std())
    assert reaches[0] > 2 * reaches[1] and reaches[1] > reaches[2] > 0.15


def test_too_few_substeps_soften_a_liquid_but_leave_it_stable():
    scene, fluid = pool(0.6, 1.0, 0.6, max_substeps=3)
    scene.step(STEP, 200)
    assert fluid.read()["substeps"] == 3 and fluid.read()["top_speed"] < 0.3
    assert 0.9 < depth_of(fluid) < 0.98


@pytest.mark.parametrize("kind", ["liquid", "spray"])
def test_no_particle_outruns_the_motion_limit(kind):
    scene, fluid = weightless(kind=kind, motion_limit=1.5)
    fluid.add_particles([(0, 0, 0)], [(1e9, 0, 0)])
    scene.step(STEP)
    assert positions(fluid)[0] == pytest.approx((1.5 * SPACING, 0, 0))


def test_absurd_crowds_and_distances_do_no_harm():
    scene, fluid = weightless()
    scene.add_static(Box((1, 1, 1)), position=(0, -1.2, 0))
    fluid.add_particles(np.random.default_rng(0).normal(0, 1e-3, (1500, 3)))
    fluid.add_particles([(1e9, -1e9, 1e9), (-1e9, 1e9, -1e9)])
    scene.step(STEP, 20)
    assert np.isfinite(positions(fluid)).all()
    assert positions(fluid)[:1500].std() > SPACING
