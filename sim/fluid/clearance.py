"""How far a particle is from an obstacle, and the way out."""

import math

from sim.fluid.state import Obstacle
from sim.geometry.clearance import (
    Clearance,
    from_box,
    from_convex,
    from_cylinder,
    from_rounded,
    from_triangle,
)
from sim.jit import inline, subroutine
from sim.maths.rotation import to_local
from sim.maths.vector import Y_AXIS, Vec3, dot
from sim.state.bodies import Solid
from sim.state.library import Library
from sim.state.world import World


@inline
def clearance_of(world: World, obstacle: Obstacle, point: Vec3) -> Clearance:
    """Return a point's clearance from an obstacle, in the world's frame."""
    shape = world.shapes[obstacle.shape]
    solid, local = shape.solid, to_local(shape.pose, point)
    if solid.kind == "plane":
        found = Clearance(local.y, Y_AXIS)
    elif solid.kind == "box":
        found = from_box(local, solid.half_extents)
    elif solid.kind == "mesh":
        found = from_triangle(world.library, obstacle.triangle, local)
    else:
        found = _from_other(world.library, solid, local)
    return Clearance(found.distance, shape.pose.rotation @ found.normal)


@subroutine
def _from_other(library: Library, solid: Solid, point: Vec3) -> Clearance:
    if solid.kind == "rounded":
        return from_rounded(point, solid)
    if solid.kind == "cylinder":
        return from_cylinder(point, solid.half_extents)
    if solid.kind == "hull":  # Beyond an edge this errs low, as if the edge were mitred.
        found = Clearance(-math.inf, Y_AXIS)
        for row in range(solid.first_face, solid.first_face + solid.face_count):
            face = library.faces[row]
            height = dot(point - library.vertices[face.first].position, face.normal)
            found = Clearance(height, face.normal) if height > found.distance else found
        return found
    return from_convex(library, solid, point)
