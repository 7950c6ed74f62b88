"""Tanks of water, which the tests and the benchmark share."""

import numpy as np

from sim import Box, Plane, Scene, Shape, cook_triangle_mesh
from sim.fluid import Block, FluidParams, add_fluid

STEP = 1 / 60
SPACING = FluidParams().spacing


def add_tank(scene, length, width, height=4.0, thickness=0.1):
    """Walls around x from 0 to length and z from 0 to width, on the ground."""
    x, y, z, t = length / 2, height / 2, width / 2, thickness / 2
    walls = [Shape(Box((t, y, z + 2 * t)), position=(at, y, z)) for at in (-t, length + t)]
    walls += [Shape(Box((x + 2 * t, y, t)), position=(x, y, at)) for at in (-t, width + t)]
    return scene.add_static(Plane(), *walls)


def add_mesh_tank(scene, length, width, height=4.0):
    """The same, of ten triangles with no thickness."""
    corners = np.array(list(np.ndindex(2, 2, 2))) * (length, height, width)
    sides = [(0, 1, 5, 4), (0, 1, 3, 2), (4, 5, 7, 6), (0, 4, 6, 2), (1, 5, 7, 3)]
    triangles = [it for a, b, c, d in sides for it in ((a, b, c), (a, c, d))]
    return scene.add_static(cook_triangle_mesh(corners, triangles))


def water(length, depth, width, **params):
    """A block in the corner of a tank."""
    half = length / 2, depth / 2, width / 2
    return FluidParams(blocks=(Block(position=half, half_extents=half),), **params)


def pool(length, depth, width, add_walls=add_tank, **params):
    scene = Scene()
    add_walls(scene, length, width)
    return scene, add_fluid(scene, water(length, depth, width, **params))


def positions(fluid):
    return fluid.read_particles()["position"]


def are_inside(points, length, width):
    x, y, z = points.T
    return ((x > 0) & (x < length) & (y > 0) & (z > 0) & (z < width)).all()
