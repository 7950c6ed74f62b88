"""A convex shape against a mesh. The points of all its triangles are sorted into a few patches."""

from sim.collision.manifolds import anchor_points, replace_points
from sim.collision.swept_contacts import touch_along
from sim.collision.touches import thin_out
from sim.geometry.bounds import padded, seen_from
from sim.geometry.convex import Convex
from sim.geometry.rays import beam_of
from sim.geometry.searching import Search, begin_search, next_met, nodes_of
from sim.jit import Span, inline, minimum, raw_scratch, subroutine
from sim.maths.rotation import conjugate
from sim.maths.vector import ZERO, Vec3, cross, dot, length
from sim.state.contacts import MAX_POINTS, MESH_PATCHES, Touches
from sim.state.world import World

_SAME_PATCH = 0.9995  # Normals within about 2 degrees.
_IN_LINE = 2e-3  # As a share of the line's length.
_DEEPER = 1e-5  # m


@subroutine
def touch_mesh(world: World, row: int, travel: Vec3, reach: float, touches: Touches) -> None:
    """Renew all the patches of a pair whose second shape is a mesh."""
    pair, groups, library = world.pairs[row], raw_scratch(Touches, MESH_PATCHES), world.library
    shape, mesh = world.shapes[pair.shapes[0]], world.shapes[pair.shapes[1]]
    for i in range(MESH_PATCHES):
        groups[i].count, groups[i].material, groups[i].normal = 0, 0, ZERO
    beam = beam_of(
        seen_from(mesh.pose, padded(shape.bounds, reach)), conjugate(mesh.pose.rotation) @ -travel
    )
    search, nodes = begin_search(raw_scratch(Search, 1)[0], beam), nodes_of(library, mesh.solid)
    face = next_met(search, nodes, 1.0)
    while face >= 0:
        triangle = Convex(library, mesh.solid, mesh.pose, mesh.solid.first_face + face, 1.0)
        touch_along(world, row, triangle, travel, reach, touches)
        if touches.count:
            _merge(groups, touches)
        face = next_met(search, nodes, 1.0)

    # Each row takes the group that is most like its last patch, so that its forces carry over.
    place = 0
    while row:
        best = place
        for i in range(place + 1, MESH_PATCHES):
            if _likeness(world, row, groups[i]) > _likeness(world, row, groups[best]):
                best = i
        thin_out(groups[best])
        replace_points(world, row, groups[best], ZERO)
        anchor_points(world, row, groups[best])
        groups[best] = groups[place]
        row, place = world.pairs[row].next_patch, place + 1


@inline
def _likeness(world: World, row: int, group: Touches) -> float:
    return dot(world.patches[row].normal, group.normal) if group.count else -2.0


@inline
def _deepest(touches: Touches) -> float:
    deepest = touches.points[0].separation
    for i in range(1, touches.count):
        deepest = minimum(deepest, touches.points[i].separation)
    return deepest


@subroutine
def _merge(groups: Span[Touches], new: Touches) -> None:
    """Add points to the group with their normal and material; or let them oust the shallowest."""
    shallowest = 0
    for i in range(MESH_PATCHES):
        group = groups[i]
        if not group.count:
            groups[i] = new
            return
        if group.material == new.material and dot(group.normal, new.normal) > _SAME_PATCH:
            if _deepest(new) < _deepest(group):
                group.normal = new.normal
            _add_points(group, new)
            return
        if _deepest(group) > _deepest(groups[shallowest]):
            shallowest = i
    if _deepest(new) < _deepest(groups[shallowest]):
        groups[shallowest] = new


@inline
def _add_points(group: Touches, new: Touches) -> None:
    for k in range(new.count):
        is_new = True
        for i in range(group.count):
            is_new &= length(group.points[i].position - new.points[k].position) > 1e-5
        if is_new:
            group.points[group.count] = new.points[k]
            group.count += 1
    _drop_between_ends(group)
    if group.count + MAX_POINTS + 2 > len(group.points):  # The later, the less the order matters.
        thin_out(group)


@inline
def _drop_between_ends(group: Touches) -> None:
    """Drop what lies on the line between the two furthest points, unless it is deeper than both.

    A wheel or a capsule that lies across many triangles then stands on its two ends, steadily.
    """
    points = group.points
    start, end, longest = points[0], points[0], 0.0
    for i in range(group.count):
        for k in range(i):
            span = points[i].position - points[k].position
            if dot(span, span) > longest:
                start, end, longest = points[k], points[i], dot(span, span)
    if group.count < 3 or longest == 0.0:
        return
    span, floor = end.position - start.position, minimum(start.separation, end.separation)
    kept = 0
    for i in range(group.count):
        aside = length(cross(points[i].position - start.position, span))
        if aside > _IN_LINE * longest or points[i].separation < floor - _DEEPER:
            points[kept] = points[i]
            kept += 1
    points[kept], points[kept + 1] = start, end
    group.count = kept + 2
