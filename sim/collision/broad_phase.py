"""Finds the pairs of shapes that may touch in this step. Only shapes that moved cost any time."""

from sim.collision.filtering import may_meet
from sim.collision.gauges import foresee
from sim.collision.pairs import add_pair, next_pair, other_shape, remove_pair
from sim.collision.proxies import fit_leaf, fits_leaf, follow_body, swing, tree_of
from sim.geometry.bounds import overlap, padded, reaches_plane
from sim.geometry.tree import first_leaf, next_leaf
from sim.jit import inline, kernel, push, reserve, resize, share_out, subroutine
from sim.maths.vector import ZERO
from sim.state.bodies import Bounds, Collider, Tree
from sim.state.fetching import fetch_leaf
from sim.state.world import World

_GRAIN = 128


@kernel
def find_pairs(world: World) -> None:
    """Fit the leaves to the coming step, then renew the pairs of every leaf that changed."""
    reserve(world.moved, len(world.moved) + 2 * len(world.shapes))
    resize(world.paired, len(world.shapes))
    resize(world.unfit, len(world.awake))
    if not world.leaves_fitted:  # They already are if this stage ran out of room for pairs.
        _fit_leaves(world)
        world.leaves_fitted, world.pairs_lacking = True, False
    while len(world.moved):
        shape = world.moved[len(world.moved) - 1]
        if world.shapes[shape].body:  # It may have been removed since it moved.
            _renew_pairs(world, shape)
        resize(world.moved, len(world.moved) - 1)
    world.leaves_fitted = False


@kernel
def follow_bodies(world: World) -> None:
    """Move the shapes to where the step left their bodies, so that queries find them there."""
    reserve(world.moved, len(world.moved) + len(world.shapes))
    resize(world.unfit, len(world.awake))
    share_out(world.crew, _follow, (world,), range(1, len(world.awake)), _GRAIN)
    for slot in range(1, len(world.awake)):
        row = world.bodies[world.awake[slot]].first_shape if world.unfit[slot] else 0
        while row:
            fit_leaf(world, row, 0.0, ZERO)
            row = world.shapes[row].next_shape


@subroutine
def _follow(world: World, slots: range) -> None:
    for slot in slots:
        fetch_leaf(world, slot)
        body, fits = world.bodies[world.awake[slot]], True
        row = body.first_shape
        while row:
            follow_body(world.shapes[row], body)
            fits &= fits_leaf(world, world.shapes[row], 0.0, ZERO)
            row = world.shapes[row].next_shape
        world.unfit[slot] = not fits


@inline
def _margin(world: World, shape: Collider) -> float:
    return shape.contact_offset + swing(shape, world.bodies[shape.body], world.dt)


@subroutine
def _look_ahead(world: World, slots: range) -> None:
    for slot in slots:
        fetch_leaf(world, slot)
        body, fits = world.bodies[world.awake[slot]], not world.pairs_lacking
        row, travel = body.first_shape, body.velocity * world.dt
        while row:
            shape, margin = world.shapes[row], _margin(world, world.shapes[row])
            foresee(shape, margin, travel)
            fits &= fits_leaf(world, shape, margin, travel)
            row = shape.next_shape
        world.unfit[slot] = not fits


@inline
def _fit_leaves(world: World) -> None:
    share_out(world.crew, _look_ahead, (world,), range(1, len(world.awake)), _GRAIN)
    for slot in range(1, len(world.awake)):
        body = world.bodies[world.awake[slot]]
        row = body.first_shape if world.unfit[slot] else 0
        while row:
            fit_leaf(world, row, _margin(world, world.shapes[row]), body.velocity * world.dt)
            if world.pairs_lacking:
                world.moved[push(world.moved)] = row
            row = world.shapes[row].next_shape


@inline
def _leaf_bounds(world: World, shape: Collider) -> Bounds:
    return tree_of(world, world.bodies[shape.body]).nodes[shape.leaf].bounds


@subroutine
def _are_near(world: World, shape: Collider, other: Collider) -> bool:
    bounds = _leaf_bounds(world, shape)
    if other.solid.kind == "plane":
        return reaches_plane(padded(bounds, other.contact_offset), other.pose)
    return overlap(bounds, _leaf_bounds(world, other))


@subroutine
def _renew_pairs(world: World, row: int) -> None:
    """Drop a shape's stale pairs and add its missing ones. Starting this again does no harm."""
    shape = world.shapes[row]
    pair_row = shape.first_pair
    while pair_row:
        pair = world.pairs[pair_row]
        following = next_pair(pair, row)
        if _are_near(world, world.shapes[pair.shapes[0]], world.shapes[pair.shapes[1]]):
            world.paired[other_shape(pair, row)] = True
        else:
            remove_pair(world, pair_row)
        pair_row = following

    for tree in (world.moving_tree, world.fixed_tree):
        if shape.leaf:
            _pair_within(world, tree, row)
        else:
            for node in range(1, len(tree.nodes)):
                _pair_with_plane(world, tree.nodes[node].item, row, row)
    if shape.leaf:  # Two planes make no pair.
        for i in range(len(world.planes)):
            _pair_with_plane(world, row, world.planes[i], row)

    pair_row = shape.first_pair
    while pair_row:
        world.paired[other_shape(world.pairs[pair_row], row)] = False
        pair_row = next_pair(world.pairs[pair_row], row)


@subroutine
def _pair_with_plane(world: World, bounded: int, plane: int, in_hand: int) -> None:
    is_new = bounded != 0 and not world.paired[bounded + plane - in_hand]
    shape, other = world.shapes[bounded], world.shapes[plane]
    if is_new and may_meet(world, shape, other) and _are_near(world, shape, other):
        add_pair(world, bounded, plane)


@subroutine
def _pair_within(world: World, tree: Tree, row: int) -> None:
    shape = world.shapes[row]
    bounds = _leaf_bounds(world, shape)
    leaf = first_leaf(tree, bounds)
    while leaf:
        other = tree.nodes[leaf].item
        if not world.paired[other] and may_meet(world, shape, world.shapes[other]):
            if world.bodies[shape.body].motion == "dynamic" or (
                world.shapes[other].solid.kind == "mesh"
            ):
                add_pair(world, row, other)
            else:
                add_pair(world, other, row)
        leaf = next_leaf(tree, leaf, bounds)
