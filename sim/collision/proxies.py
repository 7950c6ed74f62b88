"""Keeps each shape's leaf in the trees around it.

A leaf is padded, and stretched along the body's path, so that most steps leave it alone.
"""

from sim.collision.gauges import clock_up, foresee
from sim.collision.pairs import next_pair
from sim.geometry.bounds import area, bounds_of, contains, padded, swept
from sim.geometry.tree import add_leaf, move_leaf
from sim.jit import inline, minimum, push, subroutine
from sim.maths.vector import ZERO, Vec3, length
from sim.state.bodies import Body, Bounds, Collider, Tree
from sim.state.world import World

STEPS_AHEAD = 8.0
_ALONE = 3.0  # Times as far, for a shape that touches nothing and is near no dynamic one.
PADDING = 2.5  # In tolerances.
_MOST_SLACK = 4.0  # A leaf with this many times the area that it needs is fitted anew.


@inline
def tree_of(world: World, body: Body) -> Tree:
    """Return the tree that holds a body's shapes."""
    return world.moving_tree if body.motion == "dynamic" else world.fixed_tree


@inline
def swing(shape: Collider, body: Body, dt: float) -> float:
    """Return the furthest that turning can move a shape's surface in some time."""
    return minimum(length(body.spin) * dt, 1.0) * shape.swing_radius


@inline
def _roomy(world: World, bounds: Bounds, travel: Vec3) -> Bounds:
    return padded(swept(bounds, travel * STEPS_AHEAD), PADDING * world.settings.contacts.tolerance)


@inline
def fits_leaf(world: World, shape: Collider, margin: float, travel: Vec3) -> bool:
    """Tell whether a shape's leaf holds it with a margin all along its travel, and little more."""
    if not shape.leaf:  # A plane.
        return False
    present = tree_of(world, world.bodies[shape.body]).nodes[shape.leaf].bounds
    bounds = padded(shape.bounds, margin)
    slack = margin > 0.0 and area(present) > _MOST_SLACK * area(_roomy(world, bounds, travel))
    return contains(present, swept(bounds, travel)) and not slack


@inline
def _is_alone(world: World, row: int) -> bool:
    pair = world.shapes[row].first_pair
    while pair and not (world.pairs[pair].loose or world.pairs[pair].point_count):
        pair = next_pair(world.pairs[pair], row)
    return not pair


@subroutine
def fit_leaf(world: World, row: int, margin: float, travel: Vec3) -> None:
    """Give a shape a new leaf unless ``fits_leaf``, and have its pairs renewed."""
    shape = world.shapes[row]
    if not fits_leaf(world, shape, margin, travel):
        world.moved[push(world.moved)] = row
        if shape.leaf:
            bounds = padded(shape.bounds, margin)
            roomy, roomier = _roomy(world, bounds, travel), _roomy(world, bounds, travel * _ALONE)
            if area(roomier) < _ALONE * area(roomy) and _is_alone(world, row):
                roomy = roomier
            move_leaf(tree_of(world, world.bodies[shape.body]), shape.leaf, roomy)


@subroutine
def add_proxy(world: World, row: int) -> None:
    """Make a new shape known to the broad phase and to queries."""
    shape = world.shapes[row]
    if shape.solid.kind == "plane":
        world.planes[push(world.planes)] = row
    else:
        body = world.bodies[shape.body]
        shape.leaf = add_leaf(tree_of(world, body), row, padded(shape.bounds, shape.contact_offset))
    world.moved[push(world.moved)] = row


@inline
def follow_body(shape: Collider, body: Body) -> None:
    """Bring a shape's pose and bounds up to date."""
    pose = body.pose * shape.local_pose
    clock_up(shape, pose)
    shape.pose, shape.bounds = pose, bounds_of(shape.solid, pose)
    foresee(shape, shape.contact_offset, ZERO)
