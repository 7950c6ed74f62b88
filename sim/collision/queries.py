"""Rays against the whole scene."""

from typing import NamedTuple

from sim.geometry.rays import Ray, cast_at_solid, meets_bounds
from sim.geometry.tree import after_subtree
from sim.jit import inline, subroutine
from sim.maths.vector import ZERO, Vec3
from sim.state.bodies import Tree
from sim.state.world import World


class Hit(NamedTuple):
    """The nearest shape so far. With no shape, ``distance`` is how far there is left to look."""

    shape: int
    distance: float
    normal: Vec3


@inline
def nearer_hit(world: World, ray: Ray, shape: int, hit: Hit) -> Hit:
    """Return the ray's hit on a shape if that is no further than ``hit``."""
    distance, normal = cast_at_solid(ray, world.shapes[shape].solid, world.shapes[shape].pose)
    return Hit(shape, distance, normal) if distance <= hit.distance else hit


@subroutine
def cast_ray(world: World, ray: Ray, reach: float, with_moving: bool, ignored_body: int) -> Hit:
    """Return the nearest hit on the static shapes and, on request, on the moving ones too."""
    hit = Hit(0, reach, ZERO)
    for i in range(len(world.planes)):
        hit = nearer_hit(world, ray, world.planes[i], hit)
    hit = _cast_in_tree(world, world.fixed_tree, ray, ignored_body, hit)
    return _cast_in_tree(world, world.moving_tree, ray, ignored_body, hit) if with_moving else hit


@subroutine
def _cast_in_tree(world: World, tree: Tree, ray: Ray, ignored_body: int, hit: Hit) -> Hit:
    nodes, node = tree.nodes, tree.root
    while node:
        shape = nodes[node].item
        met = meets_bounds(ray, hit.distance, nodes[node].bounds)
        if met and shape and world.shapes[shape].body != ignored_body:
            hit = nearer_hit(world, ray, shape, hit)
        node = nodes[node].left if met and not shape else after_subtree(nodes, node)
    return hit
