"""A tree of bounds that is changed a leaf at a time.

A new leaf goes where it adds the least surface area, and each branch above it then swaps a
child with a grandchild if that shrinks it (Kensler's tree rotations). A search follows the
links to parents instead of keeping a stack, so no shape of tree can overflow it::

    leaf = first_leaf(tree, bounds)
    while leaf:
        ...
        leaf = next_leaf(tree, leaf, bounds)
"""

from sim.geometry.bounds import area, overlap, union
from sim.jit import Table, clear, inline, push, reserve, subroutine
from sim.state.bodies import Bounds, Node, Tree


@inline
def after_subtree(nodes: Table[Node], node: int) -> int:
    """Return the node that a search visits next if it skips this one's children, or 0."""
    parent = nodes[node].parent
    while parent and nodes[parent].right == node:
        node, parent = parent, nodes[parent].parent
    return nodes[parent].right


@inline
def _search(nodes: Table[Node], node: int, bounds: Bounds) -> int:
    while node:
        if not overlap(nodes[node].bounds, bounds):
            node = after_subtree(nodes, node)
        elif nodes[node].item:
            break
        else:
            node = nodes[node].left
    return node


@subroutine
def first_leaf(tree: Tree, bounds: Bounds) -> int:
    """Return the first leaf that overlaps the bounds, or 0."""
    return _search(tree.nodes, tree.root, bounds)


@subroutine
def next_leaf(tree: Tree, leaf: int, bounds: Bounds) -> int:
    """Return the next leaf that overlaps the bounds, or 0."""
    return _search(tree.nodes, after_subtree(tree.nodes, leaf), bounds)


@subroutine
def add_leaf(tree: Tree, item: int, bounds: Bounds) -> int:
    """Add an item, and return its leaf, which keeps its number until it is removed."""
    reserve(tree.nodes, len(tree.nodes) + 2)
    leaf = _take_node(tree)
    tree.nodes[leaf].item = item
    _attach(tree, leaf, bounds)
    return leaf


@subroutine
def remove_leaf(tree: Tree, leaf: int) -> None:
    """Remove a leaf."""
    _detach(tree, leaf)
    _give_back(tree, leaf)


@subroutine
def move_leaf(tree: Tree, leaf: int, bounds: Bounds) -> None:
    """Give a leaf new bounds. This needs no more nodes than the tree already has."""
    _detach(tree, leaf)
    _attach(tree, leaf, bounds)


@inline
def _take_node(tree: Tree) -> int:
    node = tree.first_spare
    if not node:
        return push(tree.nodes)
    tree.first_spare, tree.nodes[node].parent = tree.nodes[node].parent, 0
    return node


@inline
def _give_back(tree: Tree, node: int) -> None:
    clear(tree.nodes, node)
    tree.nodes[node].parent, tree.first_spare = tree.first_spare, node


@inline
def _replace_child(tree: Tree, parent: int, old: int, new: int) -> None:
    tree.nodes[new].parent = parent
    if not parent:
        tree.root = new
    elif tree.nodes[parent].left == old:
        tree.nodes[parent].left = new
    else:
        tree.nodes[parent].right = new


@subroutine
def _attach(tree: Tree, leaf: int, bounds: Bounds) -> None:
    nodes = tree.nodes
    nodes[leaf].bounds = bounds
    if not tree.root:
        _replace_child(tree, 0, 0, leaf)
        return
    sibling, branch = _best_sibling(nodes, tree.root, bounds), _take_node(tree)
    _replace_child(tree, nodes[sibling].parent, sibling, branch)
    nodes[branch].left, nodes[branch].right = sibling, leaf
    nodes[sibling].parent = nodes[leaf].parent = branch
    while branch:
        left, right = nodes[branch].left, nodes[branch].right
        nodes[branch].bounds = union(nodes[left].bounds, nodes[right].bounds)
        if not _rotate(tree, left, right):
            _rotate(tree, right, left)
        branch = nodes[branch].parent


@subroutine
def _detach(tree: Tree, leaf: int) -> None:
    nodes = tree.nodes
    branch = nodes[leaf].parent
    if not branch:
        tree.root = 0
        return
    sibling = nodes[branch].left + nodes[branch].right - leaf
    above = nodes[branch].parent
    _replace_child(tree, above, branch, sibling)
    _give_back(tree, branch)
    while above:
        nodes[above].bounds = union(
            nodes[nodes[above].left].bounds, nodes[nodes[above].right].bounds
        )
        above = nodes[above].parent


@inline
def _cost_below(child: Node, bounds: Bounds) -> float:
    """Return the least area that new bounds could add at or under a node."""
    joined = area(union(child.bounds, bounds))
    return joined if child.item else joined - area(child.bounds) + area(bounds)


@inline
def _best_sibling(nodes: Table[Node], node: int, bounds: Bounds) -> int:
    """Descend by the cheaper child, and return the node on the way that costs least to join."""
    best, least, growth = node, area(union(nodes[node].bounds, bounds)), 0.0
    while not nodes[node].item:
        growth += area(union(nodes[node].bounds, bounds)) - area(nodes[node].bounds)
        left, right = nodes[node].left, nodes[node].right
        lead = _cost_below(nodes[right], bounds) - _cost_below(nodes[left], bounds)
        if lead == 0.0:  # Within both: the smaller is the likelier neighbourhood.
            lead = area(nodes[right].bounds) - area(nodes[left].bounds)
        node = left if lead > 0.0 else right
        cost = growth + area(union(nodes[node].bounds, bounds))
        if cost < least:
            best, least = node, cost
    return best


@subroutine
def _rotate(tree: Tree, branch: int, uncle: int) -> bool:
    """Swap ``uncle`` with a child of its sibling ``branch`` if that shrinks the branch."""
    nodes = tree.nodes
    if nodes[branch].item:
        return False
    left, right = nodes[branch].left, nodes[branch].right
    with_left = union(nodes[left].bounds, nodes[uncle].bounds)
    with_right = union(nodes[right].bounds, nodes[uncle].bounds)
    raised, bounds = (
        (right, with_left) if area(with_left) < area(with_right) else (left, with_right)
    )
    if not area(bounds) < area(nodes[branch].bounds):
        return False
    _replace_child(tree, nodes[branch].parent, uncle, raised)
    _replace_child(tree, branch, raised, uncle)
    nodes[branch].bounds = bounds
    return True
