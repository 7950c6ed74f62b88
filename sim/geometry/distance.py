"""The distance between any two convex solids, by GJK, and what follows from it."""

import math
from typing import NamedTuple

from sim.geometry.convex import Convex, centre_of, furthest, radius_of, shifted, triangle_normal
from sim.geometry.rays import MISS
from sim.jit import Span, inline, scratch, subroutine
from sim.maths.rotation import to_local
from sim.maths.vector import Y_AXIS, ZERO, Vec3, basis, cross, dot, length, unit

ACCURACY = 1e-7  # m
SWEEP_ACCURACY = 1e-4  # m; the longest last stretch, which a sweep takes as if towards a plane.
_LEAST_GAP = 5.0 * ACCURACY  # Any nearer, and GJK's normal cannot be trusted.
_MOST_STEPS = 64


class Gap(NamedTuple):
    """How two solids stand to each other. The distance is negative for an overlap."""

    distance: float
    normal: Vec3  # From the first to the second.
    on_first: Vec3


class _Corner(NamedTuple):
    between: Vec3  # From a point of the first core to a point of the second.
    on_first: Vec3


@subroutine
def gap_along(a: Convex, b: Convex, normal: Vec3) -> float:
    """Return the gap between the shadows of two solids on a unit direction."""
    return dot(furthest(b, -normal) - furthest(a, normal), normal) - radius_of(a) - radius_of(b)


@subroutine
def distance_between(a: Convex, b: Convex) -> Gap:
    """Return the gap. Where the cores overlap it is not measured, and its normal is zero."""
    if a.solid.kind == "plane":
        normal = a.pose.rotation @ Y_AXIS
        lowest = furthest(b, -normal) - normal * radius_of(b)
        height = dot(lowest - a.pose.position, normal)
        return Gap(height, normal, lowest - normal * height)
    if b.solid.kind == "plane":
        normal = -(b.pose.rotation @ Y_AXIS)
        lowest = furthest(a, normal) + normal * radius_of(a)
        return Gap(dot(b.pose.position - lowest, normal), normal, lowest)

    simplex, count, least = scratch(_Corner, 4), 0, math.inf
    nearest = _Corner(centre_of(b) - centre_of(a), centre_of(a))
    for _ in range(_MOST_STEPS):
        on_first = furthest(a, nearest.between)
        between = furthest(b, -nearest.between) - on_first
        if count and least - dot(between, nearest.between) <= ACCURACY * length(nearest.between):
            break
        simplex[count] = _Corner(between, on_first)
        closer, count = _reduce(simplex, count + 1)
        squared = dot(closer.between, closer.between)
        if count == 4 or squared < ACCURACY * ACCURACY:
            return Gap(-radius_of(a) - radius_of(b), ZERO, closer.on_first)
        if not squared < least:
            break
        nearest, least = closer, squared
    normal = unit(nearest.between)
    distance = length(nearest.between) - radius_of(a) - radius_of(b)
    return Gap(distance, normal, nearest.on_first + normal * radius_of(a))


@subroutine
def _reduce(simplex: Span[_Corner], count: int) -> tuple[_Corner, int]:
    """Keep the part of the simplex, newest corner included, that is nearest to the origin."""
    newest, corners = simplex[count - 1], scratch(_Corner, 3)
    best, best_set, least = newest, 0, dot(newest.between, newest.between)
    for chosen in range(1, 1 << (count - 1)):
        size = 0
        for i in range(count - 1):
            if chosen >> i & 1:
                corners[size] = simplex[i]
                size += 1
        weights = _weights(newest.between, corners, size)
        if min(weights) >= 0.0 and weights[0] + weights[1] + weights[2] <= 1.0:
            between, on_first = newest
            for i in range(size):
                between += (corners[i].between - newest.between) * weights[i]
                on_first += (corners[i].on_first - newest.on_first) * weights[i]
            if dot(between, between) < least:
                best, best_set, least = _Corner(between, on_first), chosen, dot(between, between)
    kept = 0
    for i in range(count - 1):
        if best_set >> i & 1:
            simplex[kept] = simplex[i]
            kept += 1
    simplex[kept] = newest
    return best, kept + 1


@inline
def _weights(apex: Vec3, corners: Span[_Corner], size: int) -> tuple[float, float, float]:
    """Return how far along each edge from the apex the origin's projection lies; -1 if flat."""
    u, v, w = corners[0].between - apex, corners[1].between - apex, corners[2].between - apex
    normal = cross(u, v)
    whole = dot(u, u) if size == 1 else dot(normal, normal) if size == 2 else dot(normal, w)
    if whole == 0.0:
        return -1.0, 0.0, 0.0
    if size == 1:
        return -dot(apex, u) / whole, 0.0, 0.0
    if size == 2:
        return dot(cross(v, apex), normal) / whole, dot(cross(apex, u), normal) / whole, 0.0
    return (
        -dot(apex, cross(v, w)) / whole,
        -dot(apex, cross(w, u)) / whole,
        -dot(apex, normal) / whole,
    )


@subroutine
def gap_between(a: Convex, b: Convex) -> Gap:
    """Return the gap, with a short way out where the solids overlap.

    From a good guess, the solids are pulled just clear and GJK gives a better direction, until it
    gives the same. That is the shortest way for any shallow overlap.
    """
    gap = distance_between(a, b)
    if gap.normal != ZERO:
        return gap
    normal, on_first = _guess_way_out(a, b, gap.on_first), gap.on_first
    distance = gap_along(a, b, normal)
    for _ in range(8):
        cores = distance + radius_of(a) + radius_of(b)
        clear = distance_between(a, shifted(b, normal * (10.0 * SWEEP_ACCURACY - cores)))
        if clear.normal == ZERO:
            break
        on_first, gain = clear.on_first, gap_along(a, b, clear.normal) - distance
        if gain > 0.0:
            normal, distance = clear.normal, distance + gain
        if gain < ACCURACY:
            break
    return Gap(distance, normal, on_first)


@subroutine
def _nearest_face(convex: Convex, inside: Vec3) -> Vec3:
    """Return the normal of a triangle, or of a hull's face that is nearest; or else zero."""
    library, solid, normal, least = convex.library, convex.solid, ZERO, math.inf
    if convex.triangle >= 0:
        normal = triangle_normal(library, convex.triangle)
    elif solid.kind == "hull":
        point = to_local(convex.pose, inside)
        for row in range(solid.first_face, solid.first_face + solid.face_count):
            face = library.faces[row]
            depth = dot(library.vertices[face.first].position - point, face.normal)
            if depth < least:
                normal, least = face.normal, depth
    return convex.pose.rotation @ normal


@subroutine
def _guess_way_out(a: Convex, b: Convex, shared: Vec3) -> Vec3:
    """Try each solid's axes, its face nearest a shared point, and how shrunken copies part."""
    guesses, best, widest = scratch(Vec3, 11), Y_AXIS, -math.inf
    for axis in range(3):
        guesses[axis], guesses[3 + axis] = (
            a.pose.rotation @ basis(axis),
            b.pose.rotation @ basis(axis),
        )
    guesses[6], guesses[7] = _nearest_face(a, shared), _nearest_face(b, shared)
    for i in range(8, 11 if a.solid.kind == "custom" or b.solid.kind == "custom" else 10):
        scale = 0.9 if i == 8 else 0.4 if i == 9 else 0.995  # The last stands in for a face.
        small_a = Convex(a.library, a.solid, a.pose, a.triangle, scale)
        guesses[i] = distance_between(
            small_a, Convex(b.library, b.solid, b.pose, b.triangle, scale)
        ).normal
    for i in range(2 * len(guesses)):
        guess = guesses[i >> 1] * (1.0 - 2.0 * (i & 1))
        if guess != ZERO and gap_along(a, b, guess) > widest:
            best, widest = guess, gap_along(a, b, guess)
    return best


@subroutine
def sweep(a: Convex, direction: Vec3, reach: float, b: Convex) -> Gap:
    """Return how far ``a`` moves in a unit direction before it meets ``b``, or MISS.

    It advances to each plane that parts the two, and gives a point of ``b``. Solids that overlap
    meet at 0, head on.
    """
    travelled, gap = 0.0, distance_between(a, b)
    if gap.distance <= 0.0:
        return Gap(0.0, direction, gap.on_first)
    for _ in range(_MOST_STEPS):
        closing = dot(direction, gap.normal)
        if closing <= 0.0 or gap.distance > closing * (reach - travelled):
            break
        rest = gap.distance / closing
        if rest <= SWEEP_ACCURACY:
            return Gap(travelled + rest, gap.normal, gap.on_first + gap.normal * gap.distance)
        # The more it glances, the nearer it must come for the last stretch to be short.
        margin = max(0.5 * SWEEP_ACCURACY * closing, _LEAST_GAP)
        is_last = gap.distance <= 2.0 * margin
        step = rest if is_last else rest - margin / closing
        nearer = distance_between(shifted(a, direction * (travelled + step)), b)
        if nearer.distance <= (_LEAST_GAP if is_last else 0.0):
            return Gap(travelled + step, gap.normal, nearer.on_first)
        travelled, gap = travelled + step, nearer
    return Gap(MISS, ZERO, ZERO)
