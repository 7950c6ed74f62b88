"""Lets a body land on a floor of several pieces as it would on one.

Each piece gives points along its seams, inside the body's footprint. One sweep of the solver takes
a whole impact, and what an inner point has taken is added to by the outer ones, so the body
rebounds. The outer points alone keep it out of the floor just as well.
"""

import math
from typing import NamedTuple

from sim.collision.convex_contacts import touch_sides
from sim.geometry.convex import whole
from sim.geometry.distance import gap_along
from sim.jit import Span, inline, scratch, subroutine
from sim.maths.vector import Vec3, cross, dot, flattened, length
from sim.state.bodies import Body
from sim.state.contacts import MAX_POINTS, Point, Touches
from sim.state.world import World

_MOST_SPOTS = 32  # Any further points are left as they are.
_SAME_NORMAL = 1.0 - 1e-6
# As shares of the scene's tolerance: the least approach in a step that is a landing, and how far a
# point may stand out from others that stand in for it.
_LANDING, _SLACK = 0.1, 0.01
_OUT_OF_REACH = 10.0  # In approaches. So far off, a point has no say in where friction acts either.


class _Spot(NamedTuple):
    arm: Vec3  # Along the floor.
    separation: float
    place: int  # In ``World.points``.
    is_level: bool  # Otherwise it is on a seam's edge, and its normal leans.


@subroutine
def spare_inner_points(world: World, body: Body, first: int) -> None:
    """Put a landing body's inner points out of reach for a step. ``first`` is in ``touching``."""
    floor, height = _first_reached(world, body, first)
    normal, slack = world.patches[floor].normal, _SLACK * world.settings.contacts.tolerance
    spots, count = scratch(_Spot, _MOST_SPOTS), 0
    for i in range(first, len(world.touching)):
        row = world.touching[i]
        if not _lands_on(world, body, row):
            continue
        is_level = dot(normal, world.patches[row].normal) > _SAME_NORMAL
        if not (is_level or _is_hidden_edge(world, row, floor, height - slack)):
            return  # That patch would take what the inner points were spared, and push sideways.
        for k in range(min(world.pairs[row].point_count, _MOST_SPOTS - count)):
            place = row * MAX_POINTS + k
            point = world.points[place]
            spots[count] = _Spot(flattened(point.arm, normal), point.separation, place, is_level)
            count += 1

    further = _OUT_OF_REACH * dot(body.velocity, normal) * world.dt
    for level_ones in (False, True):  # The edges go first, as they stand in for nothing.
        for i in range(count - 1, -1, -1):
            spot, spots[i] = spots[i], spots[count - 1]
            if not spot.is_level or (
                level_ones and _is_implied(spot, spots, count - 1, normal, slack)
            ):
                point = world.points[spot.place]
                world.points[spot.place] = Point(point.arm, point.separation + further, 0.0, 0.0)
                count -= 1
            else:
                spots[count - 1] = spot


@inline
def _first_reached(world: World, body: Body, first: int) -> tuple[int, float]:
    """Return the patch that the body lands on first, and its least separation."""
    floor, height, soonest = 0, 0.0, math.inf
    for i in range(first, len(world.touching)):
        row = world.touching[i]
        for k in range(world.pairs[row].point_count if _lands_on(world, body, row) else 0):
            separation = world.points[row * MAX_POINTS + k].separation
            delay = separation / dot(body.velocity, world.patches[row].normal)
            if delay < soonest:
                floor, height, soonest = row, separation, delay
    return floor, height


@inline
def _is_hidden_edge(world: World, row: int, floor: int, height: float) -> bool:
    """Tell whether a piece is no higher than the floor, and not under the side that lands."""
    pair, normal = world.pairs[row], world.patches[floor].normal
    shape, piece = world.shapes[pair.shapes[0]], world.shapes[pair.shapes[1]]
    is_surface = piece.solid.kind == "plane" or piece.solid.kind == "mesh"
    if is_surface or pair.shapes[0] != world.pairs[floor].shapes[0]:
        return False
    a = whole(world.library, shape.solid, shape.pose)
    b = whole(world.library, piece.solid, piece.pose)
    if gap_along(a, b, normal) - shape.rest_offset - piece.rest_offset < height:
        return False
    touches = scratch(Touches, 1)[0]
    touch_sides(a, b, normal, math.inf, touches)
    return not touches.count


@inline
def lands_on_several(world: World, body: Body, first: int) -> bool:
    """Tell whether a body is coming down on more than one of the patches from ``first`` on."""
    count = 0
    for i in range(first, len(world.touching)):
        count += _lands_on(world, body, world.touching[i])
    return count > 1


@inline
def _lands_on(world: World, body: Body, row: int) -> bool:
    if world.bodies[world.pairs[row].bodies[1]].slot:  # It moves, so its points imply nothing.
        return False
    approach = dot(body.velocity, world.patches[row].normal) * world.dt
    return approach > _LANDING * world.settings.contacts.tolerance


@inline
def _is_implied(spot: _Spot, others: Span[_Spot], count: int, normal: Vec3, slack: float) -> bool:
    """Tell whether a spot lies between two or three others, and is no deeper than they make it."""
    for i in range(count):
        a, spare_a = others[i].arm - spot.arm, spot.separation + slack - others[i].separation
        for j in range(i):
            b, spare_b = others[j].arm - spot.arm, spot.separation + slack - others[j].separation
            weight_c, span = dot(cross(a, b), normal), length(a - b)
            on_line = abs(weight_c) < slack * span and dot(a, b) < slack * span
            if on_line and spare_a * length(b) + spare_b * length(a) >= 0.0:
                return True
            for k in range(j):
                c, spare_c = (
                    others[k].arm - spot.arm,
                    spot.separation + slack - others[k].separation,
                )
                weight_a, weight_b = dot(cross(b, c), normal), dot(cross(c, a), normal)
                total = weight_a + weight_b + weight_c
                inside = min(weight_a * total, weight_b * total, weight_c * total) > 0.0
                spare = spare_a * weight_a + spare_b * weight_b + spare_c * weight_c
                if inside and abs(total) > slack * span and spare * total >= 0.0:
                    return True
    return False
