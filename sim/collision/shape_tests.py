"""The contact points of any two solids."""

from sim.collision.boxes import touch_boxes
from sim.collision.convex_contacts import touch_convex
from sim.collision.rounded import touch_box, touch_rounded
from sim.collision.touches import add_touch, move_to_world, thin_out
from sim.geometry.convex import Convex
from sim.geometry.segments import Segment, point_on
from sim.jit import inline, subroutine
from sim.maths.rotation import Transform, axes_of, relative, unsigned
from sim.maths.vector import Y_AXIS, Vec3, times
from sim.state.bodies import Solid
from sim.state.contacts import Touches


@subroutine
def touch(a: Convex, b: Convex, reach: float, out: Touches) -> float:
    """Find the points at which two solids are within ``reach``, and return their gap.

    The gap is measured along ``out.normal``, which points from ``a`` to ``b`` and is set even if
    there are no points. It is negative for an overlap, and never more than the true distance.
    Only ``b`` can be a triangle.
    """
    if _is_simple(a.solid) and _is_simple(b.solid):
        return _touch_simple(a.solid, a.pose, b.solid, b.pose, reach, out)
    return touch_convex(a, b, reach, out)


@inline
def _is_simple(solid: Solid) -> bool:
    return solid.kind == "box" or solid.kind == "rounded" or solid.kind == "plane"


@subroutine
def _touch_simple(
    a: Solid, pose_a: Transform, b: Solid, pose_b: Transform, reach: float, out: Touches
) -> float:
    swapped = b.kind == "plane" or (b.kind == "box" and a.kind == "rounded")
    if swapped:
        a, pose_a, b, pose_b = b, pose_b, a, pose_a
    pose = relative(pose_a, pose_b)
    core = Segment(pose.position, pose.rotation @ Y_AXIS, b.half_extents.y)
    out.count = 0
    if b.kind == "box":
        if a.kind == "plane":
            gap = _touch_plane_with_box(b.half_extents, pose, reach, out)
        else:
            gap = touch_boxes(a.half_extents, b.half_extents, pose, reach, out)
    elif a.kind == "plane":
        gap = _touch_plane_with_rounded(core, b.radius, reach, out)
    elif a.kind == "box":
        gap = touch_box(a.half_extents, core, b.radius, reach, out)
    else:
        gap = touch_rounded(a, core, b.radius, reach, out)
    thin_out(out)
    move_to_world(out, pose_a)
    if swapped:
        out.normal = -out.normal
    return gap


@inline
def _touch_plane_with_box(half: Vec3, pose: Transform, reach: float, out: Touches) -> float:
    axes = axes_of(pose.rotation)
    out.normal = Y_AXIS
    gap = pose.position.y - (unsigned(axes) @ half).y
    if gap <= reach:
        for corner in range(8):
            signs = Vec3(1.0 - 2 * (corner & 1), 1.0 - (corner & 2), 1.0 - (corner & 4) / 2)
            arm = axes @ times(half, signs)
            if arm.y <= 0.0:  # Of each two opposite corners, the upper one cannot matter.
                add_touch(out, pose.position + arm, pose.position.y + arm.y, reach)
    return gap


@inline
def _touch_plane_with_rounded(core: Segment, radius: float, reach: float, out: Touches) -> float:
    out.normal = Y_AXIS
    for end in range(2 if core.half > 0.0 else 1):
        lowest = point_on(core, core.half if end else -core.half) - Y_AXIS * radius
        add_touch(out, lowest, lowest.y, reach)
    return core.centre.y - abs(core.axis.y) * core.half - radius
