"""The plane that parts a point of a cloth from a shape."""

from sim.cloth.state import Sounding
from sim.geometry.bounds import padded
from sim.geometry.clearance import (
    Clearance,
    from_box,
    from_convex,
    from_cylinder,
    from_rounded,
    from_triangle,
)
from sim.geometry.rays import beam_of
from sim.geometry.searching import Search, begin_search, next_met, nodes_of
from sim.jit import kernel, raw_scratch, subroutine
from sim.maths.rotation import to_local
from sim.maths.vector import Y_AXIS, ZERO, Vec3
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
        found = Clearance(point.y, Y_AXIS)
    elif solid.kind == "box" or sounding.is_rough:
        found = from_box(point - solid.centre, solid.half_extents)
    elif solid.kind == "rounded":
        found = from_rounded(point, solid)
    elif solid.kind == "cylinder" or solid.kind == "prism":
        found = from_cylinder(point, solid.half_extents)
    elif solid.kind == "mesh":
        found = _from_mesh(world.library, solid, point, sounding.gap)
    else:
        found = from_convex(world.library, solid, point)
    sounding.gap, sounding.normal = found.distance, shape.pose.rotation @ found.normal


@subroutine
def _from_mesh(library: Library, mesh: Solid, point: Vec3, reach: float) -> Clearance:
    beam = beam_of(padded(Bounds(point, point), reach), Y_AXIS)
    search, nodes = begin_search(raw_scratch(Search, 1)[0], beam), nodes_of(library, mesh)
    nearest, face = Clearance(reach, ZERO), next_met(search, nodes, 0.0)
    while face >= 0:
        found = from_triangle(library, mesh.first_face + face, point)
        nearest = found if found.distance < nearest.distance else nearest
        face = next_met(search, nodes, 0.0)
    return nearest
