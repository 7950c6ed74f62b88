import math

import numpy as np
import pytest

import sim
from sim.geometry.mass import mass_properties
from sim.maths.rotation import axes_of
from tests.benchmarks.rulers import core_and_radius, unrotate
from tests.helpers import random_geometry, random_rotation


def test_closed_forms():
    box = mass_properties([sim.Shape(sim.Box((0.5, 1.0, 1.5)))], 2.0)
    assert (box.mass, *box.inertia) == pytest.approx((12, 13, 10, 5))
    ball = mass_properties([sim.Shape(sim.Sphere(2.0), (1.0, 0.0, 0.0))], 3.0)
    assert ball.mass == pytest.approx(32 * math.pi)
    assert ball.inertia == pytest.approx([0.4 * ball.mass * 4] * 3)
    assert ball.frame.position == (1, 0, 0)


@pytest.mark.parametrize("seed", range(6))
def test_a_compound_agrees_with_summing_points(seed):
    rng = np.random.default_rng(seed)
    shapes = [
        sim.Shape(random_geometry(rng), rng.uniform(-0.6, 0.6, 3).tolist(), random_rotation(rng))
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
