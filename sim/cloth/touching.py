"""Contacts, which act on a cloth's points and on the proxies of bodies alike."""

from sim.cloth.eights import (
    limited,
    resultant,
    total,
    turned_in,
    turned_out,
    vector_in,
    wide,
    with_vector,
)
from sim.cloth.piece import TINY, Piece, moving, pushed
from sim.cloth.proxies import strike
from sim.cloth.state import Contacts, Proxy, Sounding
from sim.jit import (
    Lanes,
    Span,
    bits_of,
    gather,
    inline,
    invoke,
    lowest_bit,
    maximum,
    minimum,
    scatter,
    scratch,
    subroutine,
    where,
    with_lane,
)
from sim.maths.rotation import Symmetric
from sim.maths.vector import Vec3, cross, dot, flattened, length
from sim.state.world import World

MESH_SIGHT = 0.2  # m beyond the thickness and a substep's travel, that a mesh is searched.
SLACK = 0.25  # Thicknesses that a point may slide on one plane.
_PUSH_SPEED = 1.0  # m/s, the fastest that an overlap is pushed apart.


@subroutine
def solve_contacts(
    world: World,
    piece: Piece,
    contacts: Span[Contacts],
    proxies: Span[Proxy],
    measure: int,
    substep: float,
) -> int:
    """Stop each point at its shape by the end of the substep, and return how many pressed.

    All is in the frame of the shape's proxy.
    """
    thickness, rate, count = piece.params.thickness, 1.0 / substep, Lanes(0.0)
    for row in range(len(contacts)):
        it = contacts[row]
        point, proxy = gather(piece.points, it.points, 0), proxies[it.proxy]
        point = moving(point, limited(point.velocity, piece.params.max_speed))
        at, velocity = point.position, point.velocity
        if proxy.moves:
            turning = cross(wide(proxy.spin), at - wide(proxy.pose.position))
            velocity = turned_in(proxy.axes, velocity - wide(proxy.velocity) - turning)
            at = turned_in(proxy.axes, at - wide(proxy.offset))
        stale = _stale_lanes(it, at, velocity * Lanes(substep), thickness)
        if stale:
            _measure_again(world, piece, it, stale, at, length(velocity) * substep, measure)
        gap = it.gap + dot(at - it.anchor, it.normal) - thickness
        needed = minimum(gap * -rate, _PUSH_SPEED) - dot(velocity, it.normal)
        needed = where(point.inverse_mass > 0.0, maximum(needed, 0.0), 0.0)
        if not bits_of(needed > 0.0):
            continue

        presses, slip = where(needed > 0.0, 1.0, 0.0), flattened(velocity, it.normal)
        speed, arm = length(slip), at - wide(proxy.start)
        slip *= Lanes(1.0) / maximum(speed, 1e-9)
        pushing = sliding = maximum(point.inverse_mass, TINY)
        if proxy.inverse_mass > 0.0:  # Those that press at once share the body's mass.
            pushing += _mobilities(proxy, arm, it.normal) * total(presses)
            sliding += _mobilities(proxy, arm, slip) * total(presses)
        push = needed / pushing
        impulse = it.normal * push - slip * minimum(push * it.friction, speed / sliding)
        if proxy.inverse_mass > 0.0:
            strike(proxy, -resultant(impulse), -resultant(cross(arm, impulse)))
        if proxy.moves:
            impulse = turned_out(proxy.axes, impulse)
        scatter(piece.points, it.points, 0, pushed(point, impulse))
        count += presses
    return int(total(count))


@inline
def _stale_lanes(it: Contacts, at: Vec3[Lanes], travel: Vec3[Lanes], thickness: float) -> int:
    """Return those whose planes may no longer stand for the shape."""
    moved = at - it.anchor
    if it.is_mesh:  # No plane bounds it, but it comes no nearer than the point moves.
        return bits_of(length(moved) + length(travel) > maximum(it.gap - thickness, it.slack))
    will_touch = it.gap + dot(moved + travel, it.normal) < thickness
    return bits_of(will_touch) & bits_of(dot(moved, moved) > it.slack * it.slack - TINY)


@subroutine
def _measure_again(
    world: World,
    piece: Piece,
    it: Contacts,
    lanes: int,
    at: Vec3[Lanes],
    travel: Lanes,
    measure: int,
) -> None:
    sounding, thickness = scratch(Sounding, 1)[0], piece.params.thickness
    while lanes:
        lane, lanes = lowest_bit(lanes), lanes & (lanes - 1)
        sounding.shape, sounding.point = it.shape, vector_in(at, lane) + piece.sheet.origin
        sounding.gap = thickness + travel[lane] + MESH_SIGHT
        invoke(measure, (world, sounding))
        set_plane(it, lane, vector_in(at, lane), sounding, SLACK * thickness)


@inline
def set_plane(it: Contacts, lane: int, anchor: Vec3, sounding: Sounding, slack: float) -> None:
    """Keep what was measured of one point."""
    it.anchor = with_vector(it.anchor, lane, anchor)
    it.normal = with_vector(it.normal, lane, sounding.normal)
    it.gap, it.slack = with_lane(it.gap, lane, sounding.gap), with_lane(it.slack, lane, slack)


@inline
def _mobilities(proxy: Proxy, arm: Vec3[Lanes], direction: Vec3[Lanes]) -> Lanes:
    lever, (diagonal, mixed) = cross(arm, direction), proxy.inverse_inertia
    return dot(lever, Symmetric(wide(diagonal), wide(mixed)) @ lever) + proxy.inverse_mass
