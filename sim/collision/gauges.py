"""Tells, without a test, that two shapes cannot meet in the coming step.

Each shape keeps a mileage, which no point of it has outrun. A test that finds a gap notes the sum
of the two mileages at which that gap could be used up, and in a pile that is many steps away.
"""

from sim.geometry.bounds import overlap, padded, swept
from sim.jit import inline, sqrt
from sim.maths.rotation import Transform
from sim.maths.vector import Vec3, absolute, length
from sim.state.bodies import Collider
from sim.state.contacts import Pair


@inline
def clock_up(shape: Collider, pose: Transform) -> None:
    """Add a move to a shape's mileage. A turn from p to q moves an arm r by 2 |p - q| r at most."""
    p, q = shape.pose.rotation, pose.rotation
    x, y, z, w = p.x - q.x, p.y - q.y, p.z - q.z, p.w - q.w
    radius = length(absolute(shape.solid.centre) + shape.solid.half_extents)
    shape.mileage += length(pose.position - shape.pose.position)
    shape.mileage += 2.0 * sqrt(x * x + y * y + z * z + w * w) * radius


@inline
def foresee(shape: Collider, margin: float, travel: Vec3) -> None:
    """Note all that a shape can reach in the coming step."""
    shape.path = swept(padded(shape.bounds, margin), travel)
    shape.next_mileage = shape.mileage + margin + length(travel)


@inline
def note_gap(pair: Pair, a: Collider, b: Collider, gap: float) -> None:
    """Keep the result of a test."""
    pair.clear_until = 0.0 if pair.point_count else a.mileage + b.mileage + gap


@inline
def stays_clear(pair: Pair, a: Collider, b: Collider) -> bool:
    """Tell whether two bounded shapes neither touch nor will."""
    if a.next_mileage + b.next_mileage < pair.clear_until:
        return True
    return not (pair.point_count or overlap(a.path, b.path))
