"""Stretch, shear and bending: one sweep of XPBD in each small step, eight elements at a time.

XPBD measures a constraint C a time t = h ahead, and with stiffness k and a mobility m along its
gradient gives the impulse -C / (1 / (k h) + m t). One sweep leaves it softer than k, since each
element sees what those before it have just done. Under a steady load that error is a compliance of
m h t / 2, which taking only half of m t cancels. What is left goes as the square of t, so a triangle
that the substep resolves looks less far ahead. The impulse is never more than would meet the
constraint outright, so one that it does not resolve is plain position-based dynamics, and stable.
"""

from sim.cloth.cutting import SPAN_SPRING
from sim.cloth.piece import TINY, Piece, between, pushed
from sim.cloth.state import Hinges, Weave
from sim.jit import Lanes, gather, inline, maximum, scatter, sqrt, subroutine
from sim.maths.scalar import clamp
from sim.maths.vector import Vec3, cross, dot, length

_LEAST_AHEAD = 0.4  # Of a substep. It damps what is too fast to see.


@inline
def _impulse(error: Lanes, stiffness: Lanes, mobility: Lanes, substep: Lanes, ahead: Lanes) -> Lanes:
    firmness = stiffness * substep
    share = firmness * mobility * ahead
    return -error * firmness / maximum(share * 0.5 + 1.0, share)


@inline
def _beyond(value: Lanes, limit: Lanes | float) -> Lanes:
    return value - clamp(value, -limit, limit)


@subroutine
def solve_weave(piece: Piece, substep: float, batches: range) -> None:
    """Keep each triangle's warp and weft at their lengths, and square to each other."""
    points, params, h = piece.points, piece.params, Lanes(substep)
    stretch, shear, is_metal = params.stretch, params.shear, params.metal.enabled
    for row in batches:
        it = piece.weave[row]
        a, b, c = gather(points, it.first, 0), gather(points, it.second, 0), gather(points, it.third, 0)
        warp_b, warp_c, weft_b, weft_c = it.warp[0], it.warp[1], it.weft[0], it.weft[1]
        warp_a, weft_a = -(warp_b + warp_c), -(weft_b + weft_c)
        masses = Vec3(a.inverse_mass, b.inverse_mass, c.inverse_mass)
        warp_mobility = dot(masses, (warp_a * warp_a, warp_b * warp_b, warp_c * warp_c))
        weft_mobility = dot(masses, (weft_a * weft_a, weft_b * weft_b, weft_c * weft_c))
        coupling = dot(masses, (warp_a * weft_a, warp_b * weft_b, warp_c * weft_c))
        pitch = maximum(maximum(warp_mobility, weft_mobility) * stretch, (warp_mobility + weft_mobility) * shear)
        ahead = h * clamp(it.area * pitch * (0.5 * substep * substep), _LEAST_AHEAD, 1.0)

        ab, ac = between(a, b, ahead), between(a, c, ahead)
        warp, weft = ab * warp_b + ac * warp_c, ab * weft_b + ac * weft_c
        warp_length, weft_length = maximum(length(warp), 1e-6), maximum(length(weft), 1e-6)
        warp, weft = warp * (Lanes(1.0) / warp_length), weft * (Lanes(1.0) / weft_length)
        cosine = dot(warp, weft)
        if is_metal:
            _yield_weave(it, warp_length, weft_length, cosine, params.metal.yield_strain)
        it.warp_strain, it.weft_strain = warp_length - it.warp_length, weft_length - it.weft_length

        # Each of the three sees what those before it have done.
        warp_pull = _impulse(it.warp_strain, it.area * stretch, warp_mobility, h, ahead)
        weft_strain = it.weft_strain + warp_pull * coupling * cosine * ahead
        weft_pull = _impulse(weft_strain, it.area * stretch, weft_mobility, h, ahead)
        # Shear turns each thread towards the other. A crushed one is not turned any harder.
        warp_turn = (weft - warp * cosine) * (Lanes(1.0) / maximum(warp_length, 1.0))
        weft_turn = (warp - weft * cosine) * (Lanes(1.0) / maximum(weft_length, 1.0))
        skew = cosine - it.skew + (warp_pull + weft_pull) * coupling * ahead
        twist = _impulse(skew, it.area * shear, warp_mobility + weft_mobility, h, ahead)

        on_warp, on_weft = warp * warp_pull + warp_turn * twist, weft * weft_pull + weft_turn * twist
        scatter(points, it.first, 0, pushed(a, on_warp * warp_a + on_weft * weft_a))
        scatter(points, it.second, 0, pushed(b, on_warp * warp_b + on_weft * weft_b))
        scatter(points, it.third, 0, pushed(c, on_warp * warp_c + on_weft * weft_c))


@inline
def _yield_weave(it: Weave, warp: Lanes, weft: Lanes, cosine: Lanes, limit: float) -> None:
    it.warp_length = clamp(it.warp_length + _beyond(warp - it.warp_length, limit), 0.5, 2.0)
    it.weft_length = clamp(it.weft_length + _beyond(weft - it.weft_length, limit), 0.5, 2.0)
    it.skew = clamp(it.skew + _beyond(cosine - it.skew, limit), -0.5, 0.5)


@subroutine
def solve_spans(piece: Piece, substep: float, batches: range) -> None:
    """Bend by a spring between the far corners of each hinge."""
    points, h, stiffness = piece.points, Lanes(substep), piece.params.bend * SPAN_SPRING
    for row in batches:
        it = piece.hinges[row]
        left, right = gather(points, it.left, 0), gather(points, it.right, 0)
        across = between(left, right, h)
        span, spring = maximum(length(across), 1e-9), it.weight * stiffness / (it.span * it.span)
        push = _impulse(span - it.span, spring, left.inverse_mass + right.inverse_mass, h, h)
        impulse = across * (push / span)
        scatter(points, it.left, 0, pushed(left, -impulse))
        scatter(points, it.right, 0, pushed(right, impulse))


@subroutine
def solve_angles(piece: Piece, substep: float, batches: range) -> None:
    """Bend by the angle between the triangles of each hinge, with Bridson's gradients."""
    points, params, h, one = piece.points, piece.params, Lanes(substep), Lanes(1.0)
    for row in batches:
        it = piece.hinges[row]
        start, end = gather(points, it.start, 0), gather(points, it.end, 0)
        left, right = gather(points, it.left, 0), gather(points, it.right, 0)
        edge, to_left, to_right = between(start, end, h), between(start, left, h), between(start, right, h)
        per_edge = one / maximum(length(edge), 1e-9)
        edge *= per_edge
        normal, other = cross(edge, to_left), cross(to_right, edge)  # As long as each is high.
        least = it.width * 0.05
        per_left, per_right = one / maximum(length(normal), least), one / maximum(length(other), least)
        normal, other = normal * per_left, other * per_right
        cosine, sine = dot(normal, other), dot(cross(normal, other), edge)
        if params.metal.enabled:
            _yield_hinges(it, _beyond(_fold(it, cosine, sine), it.width * params.metal.yield_curvature))

        at_left, at_right = -normal * per_left, -other * per_right
        at_end = -(at_left * dot(to_left, edge) + at_right * dot(to_right, edge)) * per_edge
        at_start = -(at_left + at_right + at_end)
        mobility = (
            dot(at_start, at_start) * start.inverse_mass
            + dot(at_end, at_end) * end.inverse_mass
            + dot(at_left, at_left) * left.inverse_mass
            + dot(at_right, at_right) * right.inverse_mass
        )
        twist = _impulse(_fold(it, cosine, sine), it.weight * params.bend, mobility, h, h)
        scatter(points, it.start, 0, pushed(start, at_start * twist))
        scatter(points, it.end, 0, pushed(end, at_end * twist))
        scatter(points, it.left, 0, pushed(left, at_left * twist))
        scatter(points, it.right, 0, pushed(right, at_right * twist))


@inline
def _fold(it: Hinges, cosine: Lanes, sine: Lanes) -> Lanes:
    """Return twice the sine of half the angle from rest, which needs no arctangent."""
    agreement = cosine * it.cosine + sine * it.sine
    return (sine * it.cosine - cosine * it.sine) / sqrt(maximum(agreement * 0.5 + 0.5, 1e-4))


@inline
def _yield_hinges(it: Hinges, turn: Lanes) -> None:
    cosine, sine = it.cosine - it.sine * turn, it.sine + it.cosine * turn
    scale = Lanes(1.0) / sqrt(maximum(cosine * cosine + sine * sine, TINY))
    it.cosine, it.sine = cosine * scale, sine * scale
