"""Cloths to test, and ways to measure them."""

import math

import numpy as np

import sim
from sim.cloth import ClothParams, Drum, Metal, Pin, Rectangle, Wind, add_cloth
from tests.helpers import G

LEVEL = sim.turn_about(sim.Vec3(1.0, 0.0, 0.0), math.pi / 2)
VACUUM = Wind(density=0.0)
STEEL = {
    "density": 8.0,
    "stretch": 1e5,
    "shear": 4e4,
    "bend": 20.0,
    "bending": "dihedral",
    "damping": 8.0,
    "metal": Metal(enabled=True),
}
BARREL = Drum(0.3, 0.9, 20)
LENGTH, WIDTH = 2.0, 0.25


def above(y, actor=0):
    return Pin(low=(-99, y, -99), actor=actor)


def below(y, actor=0):
    return Pin(high=(99, y, 99), actor=actor)


def strip(scene, spacing=0.125, pins=(), geometry=None, **params):
    """It hangs from y = 0, and is damped so that it soon rests."""
    points = round(WIDTH / spacing) + 1, round(LENGTH / spacing) + 1
    return add_cloth(
        scene,
        geometry or Rectangle((WIDTH, LENGTH), points),
        ClothParams(**{"damping": 30.0, "sleep_speed": 0.0} | params),
        position=(0, -LENGTH / 2, 0),
        pins=[above(LENGTH / 2), *pins],
    )


def stretch_of(hanging):
    heights = hanging.positions[:, 1]
    return -heights[heights < heights.min() + 0.01].mean() - LENGTH


def own_weight_stretch(params):
    return params.density * G * LENGTH**2 / (2 * params.stretch)


def sheet(scene, height, size=1.0, points=17, pins=(), **params):
    """It lies level."""
    grid, params = Rectangle((size, size), (points, points)), ClothParams(**params)
    return add_cloth(scene, grid, params, position=(0, height, 0), rotation=LEVEL, pins=pins)


def rim(size=1.0):
    half = size / 2
    return [above(half), below(-half), Pin(low=(half, -99, -99)), Pin(high=(-half, 99, 99))]


def areas_of(cloth):
    a, b, c = cloth.positions[cloth.triangles].transpose(1, 0, 2)
    return 0.5 * np.linalg.norm(np.cross(b - a, c - a), axis=1)


def surface_of(cloth):
    """Return its points, and the middles of its edges and of its triangles."""
    corners = cloth.positions[cloth.triangles]
    middles = 0.5 * (corners + np.roll(corners, 1, 1))
    return np.concatenate([cloth.positions, middles.reshape(-1, 3), corners.mean(1)])


def momentum_of(cloth):
    return cloth.masses @ cloth.velocities


def pieces_in(cloth):
    """Count the parts that share no point."""
    triangles, labels = cloth.triangles, np.arange(len(cloth.positions))
    while (labels[triangles] != (least := labels[triangles].min(1, keepdims=True))).any():
        np.minimum.at(labels, triangles, least)
    return len(np.unique(labels[triangles]))


def graded_strip(ratio, rows=24):
    """Return a strip's mesh, whose rows are some times further apart at the bottom."""
    heights = np.cumsum([0, *np.geomspace(ratio, 1, rows)])
    points = [
        (x, (y / heights[-1] - 0.5) * LENGTH, 0)
        for y in heights
        for x in (-WIDTH / 2, 0, WIDTH / 2)
    ]
    cells = [3 * row + column for row in range(rows) for column in (0, 1)]
    return sim.cook_triangle_mesh(
        points, [it for a in cells for it in ((a, a + 1, a + 4), (a, a + 4, a + 3))]
    )
