"""Contact points of any convex solids: GJK gives the normal, and their facing sides are clipped."""

from sim.collision.touches import add_touch, clip, thin_out
from sim.geometry.convex import (
    MAX_FACE_CORNERS,
    Convex,
    centre_of,
    corner_of,
    facing_side,
    radius_of,
    triangle_normal,
)
from sim.geometry.distance import Gap, gap_along, gap_between
from sim.jit import Span, inline, minimum, scratch, subroutine
from sim.maths.rotation import conjugate, to_local
from sim.maths.scalar import side
from sim.maths.vector import Vec3, cross, dot, flattened, length, unit
from sim.state.contacts import Touches

_SQUARE_ON = 0.99999  # A normal this near to a face's, about a quarter of a degree, is the face's.
_PARALLEL = 0.998
_ON_EDGE = 1e-4  # As a share of a triangle's height.
_STEEP = 0.5  # The sine of the slope at which a neighbour makes a ridge.
_CLIP_ROOM = 4 * MAX_FACE_CORNERS


@subroutine
def touch_convex(a: Convex, b: Convex, reach: float, out: Touches) -> float:
    """Do what ``shape_tests.touch`` does, for any kinds of solid."""
    gap = gap_between(a, b)
    out.normal, out.count = gap.normal, 0
    if gap.distance > reach:
        return gap.distance
    if b.triangle >= 0 and _is_internal(b, gap):
        # Only the face can be met there. If that is far deeper, it is seen from behind, round a
        # ridge; but where there is no ridge, the solid has sunk in.
        normal = b.pose.rotation @ triangle_normal(b.library, b.triangle)
        normal *= side(dot(normal, centre_of(b) - centre_of(a)))
        if gap_along(a, b, normal) > gap.distance - reach or (
            gap.distance < 0.0 and _is_open_ground(b)
        ):
            touch_sides(a, b, normal, reach, out)
        return gap.distance

    touch_sides(a, b, gap.normal, reach, out)
    deepest = reach + 1.0
    for i in range(out.count):
        deepest = minimum(deepest, out.points[i].separation)
    if deepest > gap.distance + 0.02 * reach:  # The sides miss the corner or the edge that is met.
        add_touch(out, gap.on_first + gap.normal * gap.distance, gap.distance, reach)
        thin_out(out)
    return gap.distance


@subroutine
def _is_internal(triangle: Convex, gap: Gap) -> bool:
    """Tell whether a contact is on an edge or a corner that the neighbouring triangles hide.

    The normal is then not that of a true ridge or peak: part of a neighbour lies ahead of it.
    """
    library, row = triangle.library, triangle.triangle
    outward = conjugate(triangle.pose.rotation) @ -gap.normal
    if abs(dot(outward, triangle_normal(library, row))) > 1.0 - 1e-9:
        return False
    # The normal is that of the corners which are furthest along it.
    a, b, c = corner_of(library, row, 0), corner_of(library, row, 1), corner_of(library, row, 2)
    heights = dot(a, outward), dot(b, outward), dot(c, outward)
    top = 0 if heights[0] >= max(heights[1], heights[2]) else 1 if heights[1] >= heights[2] else 2
    peak, point = (
        corner_of(library, row, top),
        to_local(triangle.pose, gap.on_first + gap.normal * gap.distance),
    )
    for edge in (top, (top + 2) % 3):
        start, end = corner_of(library, row, edge), corner_of(library, row, (edge + 1) % 3)
        along = unit(end - start)
        between_ends = dot(point - start, along) > 0.0 and dot(end - point, along) > 0.0
        if abs(dot(along, outward)) < 10.0 * _ON_EDGE and between_ends:
            wing = library.triangles[row].wings[edge]
            if wing < 0:
                return False
            return (
                dot(unit(flattened(library.vertices[wing].position - start, along)), outward)
                > _ON_EDGE
            )
    vertex = library.vertices[library.triangles[row].corners[top]]
    for place in range(vertex.first_neighbour, vertex.first_neighbour + vertex.neighbour_count):
        if (
            dot(unit(library.vertices[library.neighbours[place]].position - peak), outward)
            > _ON_EDGE
        ):
            return True
    return False


@subroutine
def _is_open_ground(triangle: Convex) -> bool:
    """Tell whether no edge from any of a triangle's corners leaves its plane steeply."""
    library = triangle.library
    up = triangle_normal(library, triangle.triangle)
    for corner in range(3):
        vertex = library.vertices[library.triangles[triangle.triangle].corners[corner]]
        for place in range(vertex.first_neighbour, vertex.first_neighbour + vertex.neighbour_count):
            edge = library.vertices[library.neighbours[place]].position - vertex.position
            if abs(dot(unit(edge), up)) > _STEEP:
                return False
    return True


@subroutine
def touch_sides(a: Convex, b: Convex, normal: Vec3, reach: float, out: Touches) -> None:
    """Find where the two sides that face each other along a normal overlap."""
    side_a, side_b = scratch(Vec3, _CLIP_ROOM), scratch(Vec3, _CLIP_ROOM)
    count_a, normal_a = facing_side(a, normal, side_a)
    count_b, normal_b = facing_side(b, -normal, side_b)
    facing_a = dot(normal_a, normal) if count_a > 2 or a.solid.kind == "plane" else 0.0
    facing_b = -dot(normal_b, normal) if count_b > 2 or b.solid.kind == "plane" else 0.0
    if max(facing_a, facing_b) > _SQUARE_ON:
        normal = normal_a if facing_a > facing_b else -normal_b
    out.normal, out.count = normal, 0
    radii = radius_of(a) + radius_of(b)

    lying_together = count_a == 2 and count_b == 2
    if lying_together:
        axis = unit(side_a[1] - side_a[0])
        lying_together = (
            abs(dot(axis, unit(side_b[1] - side_b[0]))) > _PARALLEL and abs(dot(axis, normal)) < 0.1
        )
        normal_a = unit(flattened(normal, axis))
    # A plane has no corners to clip, so it is the reference even where the other side ties with it.
    a_leads = a.solid.kind == "plane" or (b.solid.kind != "plane" and facing_a > max(facing_b, 0.5))
    if lying_together or a_leads:
        for i in range(_clip_to(side_a, count_a, normal, side_b, count_b)):
            height = dot(side_b[i] - side_a[0], normal_a) / dot(normal, normal_a)
            _add_distinct(out, side_b[i] - normal * radius_of(b), height - radii, reach)
    elif facing_b > 0.5:
        for i in range(_clip_to(side_b, count_b, normal, side_a, count_a)):
            height = dot(side_b[0] - side_a[i], normal_b) / dot(normal, normal_b)
            _add_distinct(out, side_a[i] + normal * (height - radius_of(b)), height - radii, reach)
    thin_out(out)


@subroutine
def _clip_to(
    outline: Span[Vec3], corners: int, normal: Vec3, polygon: Span[Vec3], count: int
) -> int:
    """Cut a polygon, in place, to what lies over an outline or between the ends of a segment."""
    spare = scratch(Vec3, _CLIP_ROOM)
    for i in range(corners if corners > 1 else 0):
        start, end = outline[i], outline[(i + 1) % corners]
        outward = start - end
        if corners > 2:
            outward = cross(outward, normal)
            outward *= side(dot(outward, start - outline[(i + 2) % corners]))
        count = clip(polygon, count, outward, dot(start, outward) + 1e-9 * length(outward), spare)
        for k in range(count):
            polygon[k] = spare[k]
    return count


@inline
def _add_distinct(out: Touches, on_second: Vec3, separation: float, reach: float) -> None:
    """Add a point unless it is there already, as clipping a segment gives its new ends twice."""
    for i in range(out.count):
        if length(flattened(out.points[i].position - on_second, out.normal)) < 1e-6:
            return
    add_touch(out, on_second, separation, reach)
