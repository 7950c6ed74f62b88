import itertools
import math

import numpy as np
import pytest

import sim
from sim.geometry.mass import mass_properties
from sim.maths.rotation import axes_of, turn_about
from sim.maths.vector import Z_AXIS
from tests.benchmarks.rulers import core_and_radius, unrotate
from tests.helpers import UNIT_BOX, random_geometry, random_rotation


def test_closed_forms():
    box = mass_properties([sim.Shape(sim.Box((0.5, 1.0, 1.5)))], 2.0)
    assert (box.mass, *box.inertia) == pytest.approx((12, 13, 10, 5))
    ball = mass_properties([sim.Shape(sim.Sphere(2.0), position=(1.0, 0.0, 0.0))], 3.0)
    assert ball.mass == pytest.approx(32 * math.pi)
    assert ball.inertia == pytest.approx([0.4 * ball.mass * 4] * 3)
    assert ball.frame.position == (1, 0, 0)


@pytest.mark.parametrize("seed", range(6))
def test_a_compound_agrees_with_summing_points(seed):
    rng = np.random.default_rng(seed)
    shapes = [
        sim.Shape(
            random_geometry(rng),
            position=rng.uniform(-0.6, 0.6, 3).tolist(),
            rotation=random_rotation(rng),
        )
        for _ in range(3)
    ]
    samples, inside = rng.uniform(-2, 2, (1_000_000, 3)), []
    for shape in shapes:
        half, radius = core_and_radius(shape.geometry)
        outside = np.maximum(abs(unrotate(shape.rotation, samples - shape.position)) - half, 0)
        inside.append(samples[np.linalg.norm(outside, axis=1) <= radius])
    points, each = np.concatenate(inside), 4**3 / len(samples)
    arms = points - points.mean(0)
    tensor = each * (np.square(arms).sum() * np.eye(3) - arms.T @ arms)

    mass, moments, frame = mass_properties(shapes, 1.0)
    axes = np.array(axes_of(frame.rotation)).T
    assert mass == pytest.approx(each * len(points), rel=0.02)
    assert frame.position == pytest.approx(points.mean(0), abs=0.015)
    assert axes @ np.diag(moments) @ axes.T == pytest.approx(tensor, abs=0.03 * tensor.max())


def weighed(*shapes, **spec):
    """Return an actor's mass, its centre of mass, and its inertia tensor in its own frame."""
    mass, moments, frame = sim.Scene().add_dynamic(*shapes, **spec).mass_properties
    axes = np.array(axes_of(frame.rotation)).T
    return mass, np.array(frame.position), axes @ np.diag(moments) @ axes.T


def assert_close(found, mass, centre, tensor, rel=1e-9):
    assert found[0] == pytest.approx(mass, rel=rel)
    assert found[1] == pytest.approx(centre, abs=rel)
    assert found[2] == pytest.approx(tensor, abs=rel * tensor.max())


def test_a_cylinder():
    mass = 3 * math.pi * 0.5**2 * 4
    sideways, lengthwise = mass * (3 * 0.5**2 + 4**2) / 12, mass * 0.5**2 / 2
    found = weighed(sim.Cylinder(0.5, 2), density=3)
    assert_close(found, mass, (0, 0, 0), np.diag([sideways, lengthwise, sideways]))


@pytest.mark.parametrize("seed", range(4))
def test_the_hull_of_a_box_is_that_box_wherever_it_lies(seed):
    rng = np.random.default_rng(seed)
    axes, centre = np.array(axes_of(random_rotation(rng))).T, rng.uniform(-5, 5, 3)
    corners = np.array(list(itertools.product((-0.5, 0.5), (-1, 1), (-1.5, 1.5))))
    hull = sim.cook_convex_hull(np.vstack([corners, corners / 2]) @ axes.T + centre)
    assert_close(weighed(hull, density=2), 12, centre, axes @ np.diag([13, 10, 5]) @ axes.T)


def test_a_pyramid():
    hull = sim.cook_convex_hull([(-1, 0, -1), (-1, 0, 1), (1, 0, -1), (1, 0, 1), (0, 3, 0)])
    sideways, lengthwise = 4 * (2**2 / 20 + 3 * 3**2 / 80), 4 * 2**2 / 10
    assert_close(
        weighed(hull, density=1), 4, (0, 0.75, 0), np.diag([sideways, lengthwise, sideways])
    )


def test_two_cubes_make_a_box_and_a_trigger_adds_nothing():
    cubes = [sim.Shape(UNIT_BOX, position=(x, 0, 0)) for x in (1, 2)]
    trigger = sim.Shape(sim.Sphere(5), trigger=True)
    assert_close(weighed(*cubes, trigger, density=6), 12, (1.5, 0, 0), np.diag([2, 5, 5]))


@pytest.mark.parametrize(
    ("first", "second", "actor", "masses"),
    [
        ({}, {}, {}, (1000, 8000)),
        ({"density": 3}, {"mass": 5}, {}, (3, 5)),
        ({"density": 3}, {"mass": 5}, {"density": 2}, (6, 10)),
        ({"density": 3}, {}, {"density": 2}, (6, 16)),
        ({}, {}, {"mass": 18}, (2, 16)),
        ({"density": 3}, {"mass": 5}, {"mass": 80}, (30, 50)),
    ],
)
def test_the_masses_of_shapes_are_scaled_by_their_actor(first, second, actor, masses):
    shapes = (
        sim.Shape(UNIT_BOX, **first),
        sim.Shape(sim.Box((1, 1, 1)), position=(3, 0, 0), **second),
    )
    small, large = masses
    own, apart = (small + 4 * large) / 6, 3**2 * small * large / (small + large)
    centre, tensor = (3 * large / (small + large), 0, 0), np.diag([own, own + apart, own + apart])
    assert_close(weighed(*shapes, **actor), small + large, centre, tensor)


def test_a_locked_centre_of_mass_has_the_inertia_about_that_point():
    centre = np.array([0.1, -0.4, 0.2])
    tensor = np.eye(3) + 6 * (centre @ centre * np.eye(3) - np.outer(centre, centre))
    assert_close(weighed(UNIT_BOX, mass=6, centre_of_mass=centre), 6, centre, tensor)


def test_explicit_values_take_no_account_of_the_shapes():
    found = weighed(
        sim.Shape(UNIT_BOX, position=(3, 0, 0)), mass=2, inertia=(3, 4, 5), position=(7, 8, 9)
    )
    assert_close(found, 2, (0, 0, 0), np.diag([3, 4, 5]))


def test_the_mass_frame_of_a_slanted_dumbbell_lies_along_it():
    along = turn_about(Z_AXIS, 0.4) @ sim.Vec3(0.6, 0.0, 0.8)
    balls = [sim.Shape(sim.Sphere(0.5), position=along * side, mass=10) for side in (-2.0, 2.0)]
    _, moments, frame = mass_properties(balls)
    assert sorted(moments) == pytest.approx([2, 82, 82])
    assert abs(np.dot(axes_of(frame.rotation)[np.argmin(moments)], along)) == pytest.approx(1)
