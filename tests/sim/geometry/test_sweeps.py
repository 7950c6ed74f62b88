import math

import numpy as np
import pytest

from sim.geometry.shapes import solid_of
from sim.geometry.sweeps import SIDES, Prism, sweep_prism
from sim.maths.rotation import Transform, axes_of
from sim.maths.vector import ZERO
from tests.benchmarks.rulers import core_and_radius, unrotate
from tests.helpers import random_direction, random_geometry, random_rotation


def surface_of(prism):
    """Return points all over a prism: its cross-section at many radii and depths."""
    turns = np.arange(SIDES + 1) * math.tau / SIDES
    fine = np.linspace(0, math.tau, 4 * SIDES + 1)
    outline = np.stack(
        [np.interp(fine, turns, np.cos(turns)), 0 * fine, np.interp(fine, turns, np.sin(turns))], 1
    )
    shares = np.linspace(-1, 1, 61)[:, None, None]
    tread = outline * prism.radius + shares * (0, prism.half_width, 0)
    faces = outline * prism.radius * abs(shares) + np.sign(shares + 1e-9) * (0, prism.half_width, 0)
    return np.concatenate([tread, faces]).reshape(-1, 3) @ np.array(prism.axes) + prism.centre


@pytest.mark.parametrize("seed", range(40))
def test_a_swept_wheel_stops_where_its_surface_first_touches(seed):
    rng = np.random.default_rng(seed)
    geometry, pose, direction = (
        random_geometry(rng),
        Transform(ZERO, random_rotation(rng)),
        random_direction(rng),
    )
    prism = Prism(
        direction * -3.0 + random_direction(rng) * 0.8, axes_of(random_rotation(rng)), 0.35, 0.1
    )
    half, radius = core_and_radius(geometry)
    points = surface_of(prism)

    def gap(distance):
        outside = abs(unrotate(pose.rotation, points + np.multiply(direction, distance))) - half
        return (
            np.linalg.norm(np.maximum(outside, 0), axis=1) + np.minimum(outside.max(1), 0)
        ).min() - radius

    distance, normal = sweep_prism(prism, direction, solid_of(geometry), pose)
    if math.isinf(distance):
        assert min(gap(it) for it in np.linspace(1.5, 4.5, 16)) > 0
    else:
        assert -1e-5 < gap(distance) < 0.01
        reach = abs(unrotate(pose.rotation, normal)) @ half + radius
        lowest = (points @ normal).min() + distance * np.dot(direction, normal)
        assert lowest == pytest.approx(reach, abs=1e-3)  # The normal's plane parts the two.
