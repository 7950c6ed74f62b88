"""Keeps a patch's points from step to step: replacing them, or carrying them along."""

from sim.collision.materials import patch_of
from sim.jit import clear, inline, scratch, subroutine
from sim.maths.rotation import Quat, Transform, conjugate, to_local
from sim.maths.vector import Vec3, dot, length
from sim.state.bodies import Collider
from sim.state.contacts import MAX_POINTS, Manifold, Point, Touches
from sim.state.world import World

# A manifold serves until its bodies have shifted by this share of the scene's tolerance, or have
# turned together through this many radians.
REUSE_WITHIN = 0.1
REUSE_ANGLE = 0.02
SIMILAR_NORMALS = 0.9


@inline
def _angle_between(p: Quat, q: Quat) -> float:
    """Return the angle from one rotation to a nearby one."""
    x, y, z, _ = p * conjugate(q)
    return 2.0 * length(Vec3(x, y, z))


@inline
def is_current(
    manifold: Manifold, rotation: Quat, pose: Transform, a: Collider, tolerance: float
) -> bool:
    """Tell whether the first shape is where it was to the second body, and has hardly turned."""
    then = manifold.relative_pose
    centre = conjugate(pose.rotation) @ pose.position - conjugate(then.rotation) @ then.position
    turning = _angle_between(pose.rotation, then.rotation) * (a.swing_radius + a.solid.radius)
    in_place = length(centre) + turning < REUSE_WITHIN * tolerance
    return in_place and _angle_between(rotation, manifold.rotation) < REUSE_ANGLE


@subroutine
def replace_points(world: World, row: int, touches: Touches, advanced: Vec3) -> None:
    """Take the points of a test. Each old point leaves its force to the nearest new one."""
    pair, first = world.pairs[row], row * MAX_POINTS
    centre = world.bodies[pair.bodies[0]].pose.position
    forces = scratch(float, MAX_POINTS)
    if pair.point_count and dot(world.patches[row].normal, touches.normal) > SIMILAR_NORMALS:
        for old in range(first, first + pair.point_count):
            nearest, least = 0, 0.0
            for new in range(touches.count):
                away = touches.points[new].position - centre - world.points[old].arm
                if new == 0 or dot(away, away) < least:
                    nearest, least = new, dot(away, away)
            forces[nearest] += world.points[old].force
    else:
        clear(world.grips, row)

    pair.point_count = touches.count
    offset = centre - world.bodies[pair.bodies[1]].pose.position - advanced
    world.patches[row] = patch_of(world, pair, touches, offset)
    for i in range(MAX_POINTS):
        if i < touches.count:
            position, separation = touches.points[i]
            world.points[first + i] = Point(position - centre, separation, forces[i], 0.0)
        else:
            clear(world.points, first + i)


@inline
def anchor_points(world: World, row: int, touches: Touches) -> None:
    """Fix the points of a test in both bodies."""
    pair, manifold = world.pairs[row], world.manifolds[row]
    pose_a, pose_b = world.bodies[pair.bodies[0]].pose, world.bodies[pair.bodies[1]].pose
    for i in range(touches.count):
        anchor = manifold.anchors[i]
        position, anchor.separation = touches.points[i]
        anchor.in_a, anchor.in_b = to_local(pose_a, position), to_local(pose_b, position)


@inline
def refresh_points(world: World, row: int) -> None:
    """Update the separations from the anchors. The normal and the arms stay as they were found.

    A tall stack therefore gets no leverage from a lean too slight to see, which would otherwise
    buckle it on its springy contacts.
    """
    pair, manifold, normal = world.pairs[row], world.manifolds[row], world.patches[row].normal
    pose_a, pose_b = world.bodies[pair.bodies[0]].pose, world.bodies[pair.bodies[1]].pose
    in_a, in_b = conjugate(pose_a.rotation) @ normal, conjugate(pose_b.rotation) @ normal
    between = dot(pose_b.position - pose_a.position, normal)
    for i in range(pair.point_count):
        anchor, point = manifold.anchors[i], world.points[row * MAX_POINTS + i]
        separation = anchor.separation + between + dot(anchor.in_b, in_b) - dot(anchor.in_a, in_a)
        world.points[row * MAX_POINTS + i] = Point(point.arm, separation, point.force, 0.0)
