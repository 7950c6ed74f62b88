"""How far a point is from a shape of any kind, and which way is out."""

from sim.cloth.state import Sounding
from sim.geometry.bounds import padded
from sim.geometry.convex import corner_of, triangle_normal, whole
from sim.geometry.distance import gap_between
from sim.geometry.rays import beam_of
from sim.geometry.searching import Search, begin_search, next_met, nodes_of
from sim.geometry.segments import nearest_in_box
from sim.jit import inline, kernel, raw_scratch, scratch, subroutine
from sim.maths.rotation import IDENTITY, NO_TURN, Transform, to_local
from sim.maths.scalar import clamp, side
from sim.maths.vector import (
    X_AXIS,
    Y_AXIS,
    ZERO,
    Vec3,
    absolute,
    basis,
    component,
    cross,
    dot,
    greatest_axis,
    length,
    unit,
)
from sim.state.bodies import Bounds, Solid
from sim.state.library import Library
from sim.state.world import World


@kernel
def measure(world: World, sounding: Sounding) -> None:
    """Find the plane that parts a point from a shape, as that stood when the step began.

    Of a mesh it looks no further than ``gap``, and if it finds nothing the normal is zero.
    """
    shape = world.shapes[sounding.shape]
    solid, point = shape.solid, to_local(shape.pose, sounding.point)
    if solid.kind == "plane":
        gap, normal = point.y, Y_AXIS
    elif solid.kind == "box" or sounding.is_rough:
        gap, normal = _from_box(point - solid.centre, solid.half_extents)
    elif solid.kind == "rounded":
        offset = point - nearest_in_box(point, solid.half_extents)
        gap, normal = length(offset) - solid.radius, unit(offset) if offset != ZERO else X_AXIS
    elif solid.kind == "cylinder" or solid.kind == "prism":
        gap, normal = _from_cylinder(point, solid.half_extents)
    elif solid.kind == "mesh":
        gap, normal = _from_mesh(world.library, solid, point, sounding.gap)
    else:
        gap, normal = _from_convex(world.library, solid, point)
    sounding.gap, sounding.normal = gap, shape.pose.rotation @ normal


@inline
def _from_box(point: Vec3, half_extents: Vec3) -> tuple[float, Vec3]:
    offset = point - nearest_in_box(point, half_extents)
    if offset != ZERO:
        return length(offset), unit(offset)
    gaps = absolute(point) - half_extents
    axis = greatest_axis(gaps)
    return component(gaps, axis), basis(axis) * side(component(point, axis))


@inline
def _from_cylinder(point: Vec3, half_extents: Vec3) -> tuple[float, Vec3]:
    """Through its axis it is a rectangle."""
    across = Vec3(point.x, 0.0, point.z)
    outward, section = (
        unit(across) if across != ZERO else X_AXIS,
        Vec3(length(across), point.y, 0.0),
    )
    gap, normal = _from_box(section, half_extents)
    return gap, outward * normal.x + Y_AXIS * normal.y


@subroutine
def _from_convex(library: Library, solid: Solid, point: Vec3) -> tuple[float, Vec3]:
    speck = scratch(Solid, 1)[0]
    speck.kind = "rounded"
    gap = gap_between(
        whole(library, solid, IDENTITY), whole(library, speck, Transform(point, NO_TURN))
    )
    return gap.distance, gap.normal


@subroutine
def _from_mesh(library: Library, mesh: Solid, point: Vec3, reach: float) -> tuple[float, Vec3]:
    beam = beam_of(padded(Bounds(point, point), reach), Y_AXIS)
    search, nodes = begin_search(raw_scratch(Search, 1)[0], beam), nodes_of(library, mesh)
    gap, normal, face = reach, ZERO, next_met(search, nodes, 0.0)
    while face >= 0:
        offset = _from_triangle(library, mesh.first_face + face, point)
        if dot(offset, offset) < gap * gap:
            gap = length(offset)
            normal = unit(offset) if gap > 0.0 else triangle_normal(library, mesh.first_face + face)
        face = next_met(search, nodes, 0.0)
    return gap, normal


@inline
def _from_triangle(library: Library, triangle: int, point: Vec3) -> Vec3:
    """Return the way to a point from the nearest place on a triangle."""
    normal, is_over, offset = triangle_normal(library, triangle), True, ZERO
    for k in range(3):
        start, end = corner_of(library, triangle, k), corner_of(library, triangle, (k + 1) % 3)
        if dot(cross(end - start, point - start), normal) < 0.0:
            along = clamp(dot(point - start, end - start) / dot(end - start, end - start), 0.0, 1.0)
            beside = point - start - (end - start) * along
            if is_over or dot(beside, beside) < dot(offset, offset):
                is_over, offset = False, beside
    return normal * dot(point - corner_of(library, triangle, 0), normal) if is_over else offset
