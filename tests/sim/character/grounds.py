import math

import numpy as np

import sim
from sim.character import CharacterParams, add_character
from sim.maths.rotation import turn_about

DT = 1 / 60
SHAPES = ["capsule", "box"]


def on_a_floor(**params):
    scene = sim.Scene()
    scene.add_static(sim.Plane())
    return scene, add_character(scene, CharacterParams(**params))


def add_block(scene, low, high, as_mesh=False):
    low, high = np.array(low, float), np.array(high, float)
    if not as_mesh:
        return scene.add_static(sim.Box(tuple((high - low) / 2)), position=tuple((high + low) / 2))
    corners = [[(low, high)[i >> k & 1][k] for k in range(3)] for i in range(8)]
    sides = (0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)
    triangles = [it for a, b, c, d in sides for it in ((a, b, c), (a, c, d))]
    return scene.add_static(sim.cook_triangle_mesh(corners, triangles))


def add_slope(scene, angle, kind="plane"):
    """It rises along x from x = 2."""
    if kind == "plane":
        return scene.add_static(
            sim.Plane(), position=(2, 0, 0), rotation=turn_about((0, 0, 1), angle)
        )
    heights = np.repeat(np.maximum(np.arange(81) * 0.5 - 22, 0)[:, None], 81, 1) * math.tan(angle)
    return scene.add_static(sim.cook_heightfield(heights, (0.5, 0.5)))
