"""Fills blocks with particles, and leaves out those that would be in shapes."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from sim.fluid.clearance import clearance_of
from sim.fluid.params import Block
from sim.fluid.state import Fluids
from sim.geometry.bounds import overlap, padded
from sim.geometry.shapes import Heightfield
from sim.jit import kernel
from sim.maths.rotation import Transform, along, axes_of
from sim.maths.vector import Vec3
from sim.scene.core import Core
from sim.scene.specs import ActorSpec
from sim.state.bodies import Bounds
from sim.state.world import World

Points: TypeAlias = npt.NDArray[np.float64]

_SNUG = 0.45  # In spacings; the nearest that a new particle is put to a shape.
_JITTER = 1e-3  # In spacings. A perfect lattice could balance for ever.


def lattice_of(block: Block, spacing: float, earlier: Sequence[Block]) -> Points:
    """Return the sites of a block, from the bottom up, but none that crowds an earlier block's."""
    counts = block.sites_along(spacing)
    y, z, x = np.indices((counts[1], counts[2], counts[0])).reshape(3, -1)
    places = np.column_stack([x, y, z])
    wobble = (places @ [[7, 31, 17], [29, 11, 37], [19, 41, 13]]) ** 2 % 101 / 50.0 - 1.0
    sites = block.position + (places - (np.array(counts) - 1) / 2 + wobble * _JITTER) * spacing
    for other in earlier:
        crowded = (np.array(other.sites_along(spacing)) / 2 + _SNUG) * spacing
        sites = sites[(abs(sites - other.position) > crowded).any(1)]
    return np.asarray(sites)


def above_ground(core: Core, sites: Points, mask: int) -> Points:
    """Return the sites that are under no heightfield. Shapes know only its surface."""
    world = core.world
    for row in np.flatnonzero(world.shapes.array["body"]).tolist():
        shape = world.shapes[row]
        spec = core.specs[world.bodies[shape.body].id]
        assert isinstance(spec, ActorSpec)
        if (
            isinstance(field := spec.shapes[shape.index].geometry, Heightfield)
            and shape.group & mask
        ):
            sites = sites[~_is_under(field, shape.pose, sites)]
    return sites


def _is_under(field: Heightfield, pose: Transform, sites: Points) -> Any:
    heights = np.frombuffer(field.heights).reshape(-1, field.columns)
    x, y, z = np.array(along(axes_of(pose.rotation), Vec3(*(sites - pose.position).T)))
    last = np.array(heights.shape)[:, None] - 1
    place = np.array([x / field.spacing[0], z / field.spacing[1]]) + last / 2
    cell = np.clip(np.floor(place), 0, last - 1).astype(np.intp)
    (i, k), (u, v) = cell, place - cell
    first, last_corner = np.maximum(1.0 - u - v, 0.0), np.maximum(u + v - 1.0, 0.0)
    ground = heights[i, k] * first + heights[i + 1, k + 1] * last_corner
    ground += heights[i + 1, k] * (u - last_corner) + heights[i, k + 1] * (v - last_corner)
    return ((place >= 0) & (place <= last)).all(0) & (y < ground)


@kernel
def mark_buried(world: World, fluids: Fluids, index: int, first: int, end: int) -> None:
    """Give a negative age to the particles in some rows that are too near a packet's shape."""
    work, snug = fluids.work, _SNUG * fluids.models[index].params.spacing
    for i in range(first, end):
        particle, packet = fluids.particles[i], fluids.packets[work.packet_of[i]]
        around = padded(Bounds(particle.position, particle.position), snug)
        for row in range(packet.first_obstacle, packet.first_obstacle + packet.obstacles):
            obstacle = work.obstacles[row]
            near = obstacle.fluids >> index & 1 and overlap(obstacle.bounds, around)
            if near and clearance_of(world, obstacle, particle.position).distance < snug:
                particle.age = -1.0
