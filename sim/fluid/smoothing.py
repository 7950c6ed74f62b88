"""The smoothing kernel, which is Wendland's, and the density that a wall stands in for.

A particle at a share q of the kernel radius gives a density of ``weight`` (1 - q)^4 (1 + 4 q),
whose gradient is -20 ``weight`` (1 - q)^3 / radius^2 times the vector from it.
"""

import itertools
import math

from sim.fluid.params import FluidParams
from sim.fluid.state import Smoothing
from sim.jit import Real, inline, maximum


@inline
def nearness(distance: Real, inverse_radius: float) -> Real:
    """Return 1 - q, or zero beyond the kernel radius."""
    return maximum(distance * -inverse_radius + 1.0, 0.0)


@inline
def bell(near: Real) -> Real:
    """Return the kernel at a ``nearness``, as a share of its peak."""
    squared = near * near
    return squared * squared * (near * -4.0 + 5.0)


@inline
def steepness_of(smoothing: Smoothing) -> float:
    """Return the gradient's constant factor."""
    return 20.0 * smoothing.weight / (smoothing.radius * smoothing.radius)


def derive_smoothing(smoothing: Smoothing, params: FluidParams) -> None:
    """Fill in the constants with which a cubic lattice is at rest, right up to a wall.

    A wall is a mirror. It gives the density of the layers that would lie behind it, and as they
    retreat when the particle does, that falls off twice as fast. A cubic has this value and slope.
    """
    spacing, radius = params.spacing, params.spacing * params.kernel_radius
    total = cubes = behind = slope = 0.0
    for x, y, z in itertools.product(range(-2, 3), repeat=3):
        near = max(1.0 - math.sqrt(x * x + y * y + z * z) / params.kernel_radius, 0.0)
        total += bell(near)
        cubes += near * near * near if x or y or z else 0.0
        if y > 0:
            behind += bell(near)
            slope += 2.0 * near * near * near * y * spacing
    smoothing.radius, smoothing.weight = radius, 1.0 / total
    smoothing.coupling = 2.0 * steepness_of(smoothing) * cubes
    smoothing.wall_density = behind / total
    smoothing.wall_reach = 0.5 * spacing + 3.0 * behind / total / (steepness_of(smoothing) * slope)
