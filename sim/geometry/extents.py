"""The exact bounds of a geometry."""

import numpy as np

from sim.geometry.convex import furthest, whole
from sim.geometry.custom import outline_of
from sim.geometry.meshes import triangles_of
from sim.geometry.shapes import Custom, Geometry, Heightfield, Plane, Shape, TriangleMesh
from sim.geometry.solids import solid_of
from sim.maths.rotation import Quat, Transform, axes_of, normalised
from sim.maths.vector import Vec3, basis, splat
from sim.parameters.declare import ORIGIN, UNROTATED, Rotation, Vector
from sim.parameters.validation import validated
from sim.state.bodies import Bounds
from sim.state.library import Library


def geometry_bounds(
    geometry: Geometry, position: Vector = ORIGIN, rotation: Rotation = UNROTATED
) -> Bounds:
    """Return the least world-aligned box around a placed geometry. A plane's is endless."""
    shape = validated(Shape(geometry, position=position, rotation=rotation), Shape)
    geometry, pose = (
        shape.geometry,
        Transform(Vec3(*shape.position), normalised(Quat(*shape.rotation))),
    )
    if isinstance(geometry, Plane):
        return Bounds(splat(-np.inf), splat(np.inf))
    if isinstance(geometry, TriangleMesh | Heightfield | Custom):
        local = (
            np.array(outline_of(geometry).points)
            if isinstance(geometry, Custom)
            else triangles_of(geometry)[0]
        )
        points = (local[:, :, None] * np.array(axes_of(pose.rotation))).sum(1) + pose.position
        return Bounds(Vec3(*points.min(0).tolist()), Vec3(*points.max(0).tolist()))
    library = Library()
    solid = solid_of(geometry, library)
    low, high = (
        Vec3(
            *(
                furthest(whole(library, solid, pose), basis(axis) * sign)[axis]
                + sign * solid.radius
                for axis in range(3)
            )
        )
        for sign in (-1.0, 1.0)
    )
    return Bounds(low, high)
