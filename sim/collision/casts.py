"""A ray, or a moving or still convex solid, against one shape of any kind."""

from typing import NamedTuple

from sim.geometry.bounds import bounds_of, seen_from
from sim.geometry.convex import Convex, corner_of, whole
from sim.geometry.flats import sweep_quickly
from sim.geometry.rays import MISS, Ray, beam_of, cast_at_solid, cast_at_triangle, ray_within
from sim.geometry.searching import Search, begin_search, next_below, next_met, nodes_of, restarted
from sim.jit import inline, raw_scratch, subroutine
from sim.maths.rotation import NO_TURN, conjugate, relative, to_local
from sim.maths.vector import Y_AXIS, ZERO, Vec3, dot, unit
from sim.state.bodies import Bounds, Collider, Solid
from sim.state.world import World


class Impact(NamedTuple):
    """Where something first meets a shape."""

    distance: float  # MISS if it does not.
    position: Vec3
    normal: Vec3  # Of the shape.
    triangle: int  # A row of the library, or -1.


@inline
def is_point(solid: Solid) -> bool:
    """Tell whether a solid has no size, so that its cast is a ray."""
    return solid.radius == 0.0 and solid.half_extents == ZERO


@inline
def cast_at_shape(
    world: World, moving: Convex, direction: Vec3, reach: float, shape: Collider
) -> Impact:
    """Move a solid in a unit direction. One that is a mere point takes the quicker way of a ray."""
    kind, ray = shape.solid.kind, Ray(moving.pose.position, direction)
    if is_point(moving.solid) and (kind == "plane" or kind == "box" or kind == "rounded"):
        distance, normal = cast_at_solid(ray, shape.solid, shape.pose)
        if distance > reach:
            return Impact(MISS, ZERO, ZERO, -1)
        return Impact(distance, ray.origin + direction * distance, normal, -1)
    return _cast_by_search(world, moving, direction, reach, shape)


@subroutine
def _cast_by_search(
    world: World, moving: Convex, direction: Vec3, reach: float, shape: Collider
) -> Impact:
    is_ray, solid, ray = is_point(moving.solid), shape.solid, Ray(moving.pose.position, direction)
    if solid.kind == "mesh":
        return (
            _ray_at_mesh(world, ray, reach, shape)
            if is_ray
            else _sweep_at_mesh(moving, direction, reach, shape)
        )
    distance, normal, position = sweep_quickly(
        moving, direction, reach, whole(world.library, solid, shape.pose)
    )
    if is_ray and distance != MISS:
        position = ray.origin + direction * distance
    return Impact(distance, position, -normal, -1)


@inline
def overlaps(world: World, a: Collider, b: Collider) -> bool:
    """Tell whether the two shapes of a pair share a point."""
    if a.solid.kind == "mesh":
        return _mesh_reaches_plane(world, a, b)
    return (
        cast_at_shape(world, whole(world.library, a.solid, a.pose), Y_AXIS, 0.0, b).distance == 0.0
    )


@subroutine
def _mesh_reaches_plane(world: World, mesh: Collider, plane: Collider) -> bool:
    library, frame = world.library, relative(mesh.pose, plane.pose)
    search, nodes = restarted(raw_scratch(Search, 1)[0]), nodes_of(library, mesh.solid)
    normal = frame.rotation @ Y_AXIS
    while True:
        face = next_below(search, nodes, normal, dot(normal, frame.position))
        if face < 0:
            return False
        for corner in range(3):
            if to_local(frame, corner_of(library, mesh.solid.first_face + face, corner)).y <= 0.0:
                return True


@subroutine
def _ray_at_mesh(world: World, ray: Ray, reach: float, mesh: Collider) -> Impact:
    library, nodes = world.library, nodes_of(world.library, mesh.solid)
    local, is_turned = ray_within(mesh.pose, ray), mesh.pose.rotation != NO_TURN
    beam, nearest, normal = beam_of(Bounds(local.origin, local.origin), local.direction), -1, ZERO
    search = begin_search(raw_scratch(Search, 1)[0], beam)
    face = next_met(search, nodes, reach)
    while face >= 0:
        row = mesh.solid.first_face + face
        distance, facing = cast_at_triangle(
            local,
            corner_of(library, row, 0),
            corner_of(library, row, 1),
            corner_of(library, row, 2),
        )
        if distance <= reach:
            reach, nearest, normal = distance, row, facing
        face = next_met(search, nodes, reach)
    if nearest < 0:
        return Impact(MISS, ZERO, ZERO, -1)
    normal = mesh.pose.rotation @ unit(normal) if is_turned else unit(normal) + ZERO  # Never -0.
    return Impact(reach, ray.origin + ray.direction * reach, normal, nearest)


@subroutine
def _sweep_at_mesh(moving: Convex, direction: Vec3, reach: float, mesh: Collider) -> Impact:
    library, nodes = moving.library, nodes_of(moving.library, mesh.solid)
    nearest = Impact(MISS, ZERO, ZERO, -1)
    bounds = seen_from(mesh.pose, bounds_of(moving.solid, moving.pose))
    beam = beam_of(bounds, conjugate(mesh.pose.rotation) @ direction)
    search = begin_search(raw_scratch(Search, 1)[0], beam)
    face = next_met(search, nodes, reach)
    while face >= 0 and nearest.distance > 0.0:
        row = mesh.solid.first_face + face
        distance, normal, position = sweep_quickly(
            moving, direction, reach, Convex(library, mesh.solid, mesh.pose, row, 1.0)
        )
        if distance <= reach:
            reach, nearest = distance, Impact(distance, position, -normal, row)
        face = next_met(search, nodes, reach)
    return nearest
