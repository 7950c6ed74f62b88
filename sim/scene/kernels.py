"""The compiled halves of edits. Each reserves its room first, so that it can be called again."""

from sim.collision.filtering import may_meet, next_joint, other_body
from sim.collision.pairs import next_pair, other_shape, remove_pair
from sim.collision.proxies import add_proxy, fit_leaf, follow_body, tree_of
from sim.collision.waking import leave_awake, set_moving, wake
from sim.geometry.bounds import padded, reaches_plane
from sim.geometry.tree import first_leaf, next_leaf, remove_leaf
from sim.jit import clear, inline, kernel, push, reserve, resize, subroutine
from sim.maths.vector import ZERO
from sim.state.bodies import Collider
from sim.state.world import World


@kernel
def attach_shapes(world: World, row: int, count: int) -> None:
    """Bring a body's ``count`` new shapes into the scene."""
    body = world.bodies[row]
    nodes = tree_of(world, body).nodes
    reserve(nodes, len(nodes) + 2 * count)
    reserve(world.planes, len(world.planes) + count)
    reserve(world.moved, len(world.moved) + count)
    reserve(world.awake, len(world.bodies))
    attach(world, row)


@subroutine
def attach(world: World, row: int) -> None:
    """Do that, where there is room."""
    body = world.bodies[row]
    _wake_with_partners(world, row)
    shape_row = body.first_shape
    while shape_row:
        shape = world.shapes[shape_row]
        follow_body(shape, body)
        add_proxy(world, shape_row)
        _wake_around(world, shape)
        shape_row = shape.next_shape


@kernel
def detach_shapes(world: World, row: int) -> None:
    """Take all of a body's shapes out of the scene, and wake whatever leant on them."""
    reserve(world.events, len(world.events) + len(world.pairs))
    reserve(world.spare_shapes, len(world.shapes))
    reserve(world.awake, len(world.bodies))
    body = world.bodies[row]
    while body.first_shape:
        shape_row = body.first_shape
        shape = world.shapes[shape_row]
        _drop_pairs(world, shape_row)
        if shape.leaf:
            remove_leaf(tree_of(world, body), shape.leaf)
        else:
            _forget_plane(world, shape_row)
        body.first_shape = shape.next_shape
        clear(world.shapes, shape_row)
        world.spare_shapes[push(world.spare_shapes)] = shape_row


@kernel
def free_body(world: World, row: int) -> None:
    """Give back the row of a body that has no shapes."""
    world.spare_bodies[push(world.spare_bodies)] = row
    leave_awake(world, row)
    clear(world.bodies, row)


@kernel
def set_awake(world: World, row: int, awake: bool) -> None:
    """Give a body a slot in the solver, or take it away, whatever its kind."""
    if awake:
        set_moving(world, row)
    else:
        leave_awake(world, row)


@kernel
def link_joints(world: World, first: int) -> None:
    """Enter the joints from a row on in their bodies' lists. From row 1, the lists start anew."""
    for row in range(len(world.bodies) if first == 1 else 0):
        world.bodies[row].first_joint = 0
    for row in range(first, len(world.joints)):
        joint = world.joints[row]
        for end in range(2):
            body = world.bodies[joint.bodies[end]]
            joint.next[end], body.first_joint = body.first_joint, row


@kernel
def unlink_joint(world: World, row: int) -> None:
    """Take a joint out of its bodies' lists, and leave its row spare."""
    joint = world.joints[row]
    for end in range(2):
        body, before = joint.bodies[end], 0
        here = world.bodies[body].first_joint
        while here != row:
            before, here = here, next_joint(world.joints[here], body)
        if before:
            earlier = world.joints[before]
            earlier.next[0 if earlier.bodies[0] == body else 1] = joint.next[end]
        else:
            world.bodies[body].first_joint = joint.next[end]
    clear(world.joints, row)


@inline
def _wake_with_partners(world: World, row: int) -> None:
    wake(world, row)
    joint = world.bodies[row].first_joint
    while joint:
        wake(world, other_body(world.joints[joint], row))
        joint = next_joint(world.joints[joint], row)


@kernel
def teleport_shapes(world: World, row: int) -> None:
    """Follow a body whose pose was set. Its contacts end, and what it left or met wakes."""
    reserve(world.events, len(world.events) + len(world.pairs))
    reserve(world.moved, len(world.moved) + 2 * len(world.shapes))
    reserve(world.awake, len(world.bodies))
    _wake_with_partners(world, row)
    shape_row = world.bodies[row].first_shape
    while shape_row:
        shape = world.shapes[shape_row]
        _drop_pairs(world, shape_row)
        follow_body(shape, world.bodies[row])
        fit_leaf(world, shape_row, 0.0, ZERO)
        world.moved[push(world.moved)] = shape_row
        _wake_around(world, shape)
        shape_row = shape.next_shape


@kernel
def refilter(world: World, row: int) -> None:
    """Drop a body's pairs that a joint now forbids, and look for those that it now allows."""
    reserve(world.events, len(world.events) + len(world.pairs))
    reserve(world.moved, len(world.moved) + len(world.shapes))
    shape_row = world.bodies[row].first_shape
    while shape_row:
        shape = world.shapes[shape_row]
        pair_row = shape.first_pair
        while pair_row:
            pair, following = world.pairs[pair_row], next_pair(world.pairs[pair_row], shape_row)
            if not may_meet(world, shape, world.shapes[other_shape(pair, shape_row)]):
                remove_pair(world, pair_row)
            pair_row = following
        world.moved[push(world.moved)] = shape_row
        shape_row = shape.next_shape


@kernel
def renew_patches(world: World, shape_row: int) -> None:
    """Have a shape's contacts take up its new material. They keep their points and forces."""
    reserve(world.awake, len(world.bodies))
    pair_row = world.shapes[shape_row].first_pair
    while pair_row:
        pair = world.pairs[pair_row]
        world.manifolds[pair_row].reusable = False
        if pair.point_count or pair.next_patch:
            wake(world, world.shapes[other_shape(pair, shape_row)].body)
        pair_row = next_pair(pair, shape_row)


@kernel
def wake_bodies(world: World, first: int, end: int) -> None:
    """Wake the dynamic bodies in a range of rows."""
    reserve(world.awake, len(world.bodies))
    for row in range(first, end):
        wake(world, row)


@subroutine
def _drop_pairs(world: World, shape_row: int) -> None:
    shape = world.shapes[shape_row]
    while shape.first_pair:
        pair = world.pairs[shape.first_pair]
        if pair.point_count or pair.next_patch:
            wake(world, world.shapes[other_shape(pair, shape_row)].body)
        remove_pair(world, shape.first_pair)


@subroutine
def _wake_around(world: World, shape: Collider) -> None:
    """Wake the bodies near a fixed shape. A dynamic one wakes them by touching them."""
    if world.bodies[shape.body].motion == "dynamic":
        return
    tree = world.moving_tree
    if shape.solid.kind == "plane":
        for node in range(1, len(tree.nodes)):
            if tree.nodes[node].item and reaches_plane(tree.nodes[node].bounds, shape.pose):
                wake(world, world.shapes[tree.nodes[node].item].body)
        return
    bounds = padded(shape.bounds, world.settings.contacts.tolerance)
    leaf = first_leaf(tree, bounds)
    while leaf:
        wake(world, world.shapes[tree.nodes[leaf].item].body)
        leaf = next_leaf(tree, leaf, bounds)


@inline
def _forget_plane(world: World, shape_row: int) -> None:
    planes, kept = world.planes, 0
    for i in range(len(planes)):
        if planes[i] != shape_row:
            planes[kept] = planes[i]
            kept += 1
    resize(planes, kept)
