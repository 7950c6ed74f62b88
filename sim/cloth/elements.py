"""Stretch, shear and bending: one sweep of XPBD in each small step, eight elements at a time.

XPBD measures a constraint C a time t = h ahead, and with stiffness k and a mobility m along its
gradient gives the impulse -C / (1 / (k h) + m t). One sweep leaves it softer than k, since each
element sees what those before it have just done. Under a steady load that error is a compliance of
m h t / 2, which taking only half of m t cancels. What is left goes as the square of t, so a
triangle that the substep resolves looks less far ahead. The impulse is never more than would meet
the constraint outright, so one that it does not resolve is plain position-based dynamics, and
stable.
"""

from sim.cloth.cutting import SPAN_SPRING
from sim.cloth.piece import TINY, Piece, between, pushed
from sim.cloth.state import Gains, Hinges, Springs, Weave
from sim.jit import WIDTH, Lanes, Span, gather, inline, maximum, minimum, scatter, sqrt, subroutine
from sim.maths.scalar import clamp
from sim.maths.vector import Vec3, cross, dot, length, times

_LEAST_AHEAD = 0.4  # Of a substep. It damps what is too fast to see.


@inline
def _gain(stiffness: Lanes, mobility: Lanes, substep: Lanes, ahead: Lanes) -> Lanes:
    """Return the impulse for each unit of a constraint's error."""
    firmness = stiffness * substep
    share = firmness * mobility * ahead
    return -firmness / maximum(share * 0.5 + 1.0, share)


@inline
def _beyond(value: Lanes, limit: Lanes | float) -> Lanes:
    return value - clamp(value, -limit, limit)


@subroutine
def find_gains(piece: Piece, gains: Span[Gains], substep: float) -> None:
    """Do the part of ``solve_weave`` that holds until a mass changes."""
    points, stretch, shear, h = (
        piece.points,
        piece.params.stretch,
        piece.params.shear,
        Lanes(substep),
    )
    for row in range(len(piece.weave)):
        it, gain = piece.weave[row], gains[row]
        a, b, c = (
            gather(points, it.first, 0),
            gather(points, it.second, 0),
            gather(points, it.third, 0),
        )
        masses = Vec3(a.inverse_mass, b.inverse_mass, c.inverse_mass)
        warp = Vec3(it.warp[0] + it.warp[1], it.warp[0], it.warp[1])
        weft = Vec3(it.weft[0] + it.weft[1], it.weft[0], it.weft[1])
        warp_mobility, weft_mobility = (
            dot(masses, times(warp, warp)),
            dot(masses, times(weft, weft)),
        )
        both = warp_mobility + weft_mobility
        pitch = maximum(maximum(warp_mobility, weft_mobility) * stretch, both * shear) * it.area
        gain.ahead = ahead = h * clamp(pitch * (0.5 * substep * substep), _LEAST_AHEAD, 1.0)
        gain.warp = _gain(it.area * stretch, warp_mobility, h, ahead)
        gain.weft = _gain(it.area * stretch, weft_mobility, h, ahead)
        gain.skew = _gain(it.area * shear, both, h, ahead)
        gain.coupling = dot(masses, times(warp, weft)) * ahead


@subroutine
def solve_weave(piece: Piece, gains: Span[Gains], batches: range) -> None:
    """Keep each triangle's warp and weft at their lengths, and square to each other."""
    points, metal = piece.points, piece.params.metal
    for row in batches:
        it, gain = piece.weave[row], gains[row]
        a, b, c = (
            gather(points, it.first, 0),
            gather(points, it.second, 0),
            gather(points, it.third, 0),
        )
        ab, ac = between(a, b, gain.ahead), between(a, c, gain.ahead)
        warp, weft = ab * it.warp[0] + ac * it.warp[1], ab * it.weft[0] + ac * it.weft[1]
        warp_length, weft_length = maximum(length(warp), 1e-6), maximum(length(weft), 1e-6)
        per_warp, per_weft = Lanes(1.0) / warp_length, Lanes(1.0) / weft_length
        cosine = dot(warp, weft) * per_warp * per_weft
        if metal.enabled:
            _yield_weave(it, warp_length, weft_length, cosine, metal.yield_strain)
        warp_strain, weft_strain = warp_length - it.warp_length, weft_length - it.weft_length
        gain.strain = maximum(warp_strain, weft_strain)

        # Each of the three sees what those before it have done.
        warp_pull = warp_strain * gain.warp
        weft_pull = (weft_strain + warp_pull * gain.coupling * cosine) * gain.weft
        twist = (cosine - it.skew + (warp_pull + weft_pull) * gain.coupling) * gain.skew
        # Shear turns each thread towards the other. A crushed one is not turned any harder.
        warp_turn, weft_turn = twist * minimum(per_warp, 1.0), twist * minimum(per_weft, 1.0)
        warp, weft = warp * per_warp, weft * per_weft
        on_warp = warp * (warp_pull - warp_turn * cosine) + weft * warp_turn
        on_weft = weft * (weft_pull - weft_turn * cosine) + warp * weft_turn

        on_b = on_warp * it.warp[0] + on_weft * it.weft[0]
        on_c = on_warp * it.warp[1] + on_weft * it.weft[1]
        scatter(points, it.second, 0, pushed(b, on_b))
        scatter(points, it.third, 0, pushed(c, on_c))
        scatter(points, it.first, 0, pushed(a, -(on_b + on_c)))


@inline
def _yield_weave(it: Weave, warp: Lanes, weft: Lanes, cosine: Lanes, limit: float) -> None:
    it.warp_length = clamp(it.warp_length + _beyond(warp - it.warp_length, limit), 0.5, 2.0)
    it.weft_length = clamp(it.weft_length + _beyond(weft - it.weft_length, limit), 0.5, 2.0)
    it.skew = clamp(it.skew + _beyond(cosine - it.skew, limit), -0.5, 0.5)


@subroutine
def find_springs(piece: Piece, springs: Span[Springs], substep: float) -> None:
    """Put a spring between the far corners of each hinge."""
    points, h, stiffness = piece.points, Lanes(substep), piece.params.bend * SPAN_SPRING
    for row in range(len(piece.hinges)):
        it, spring = piece.hinges[row], springs[row]
        mobility = (
            gather(points, it.left, 0).inverse_mass + gather(points, it.right, 0).inverse_mass
        )
        spring.span, spring.gain = (
            it.span,
            _gain(it.weight * stiffness / (it.span * it.span), mobility, h, h),
        )
        for lane in range(WIDTH):
            spring.left[lane], spring.right[lane] = it.left[lane], it.right[lane]


@subroutine
def solve_springs(piece: Piece, springs: Span[Springs], substep: float, batches: range) -> None:
    """Bend by distance."""
    points, h = piece.points, Lanes(substep)
    for row in batches:
        it = springs[row]
        left, right = gather(points, it.left, 0), gather(points, it.right, 0)
        across = between(left, right, h)
        impulse = across * (it.gain - it.gain * it.span / maximum(length(across), 1e-9))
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
        edge, to_left, to_right = (
            between(start, end, h),
            between(start, left, h),
            between(start, right, h),
        )
        per_edge = one / maximum(length(edge), 1e-9)
        edge *= per_edge
        normal, other = cross(edge, to_left), cross(to_right, edge)  # As long as each is high.
        least = it.width * 0.05
        per_left, per_right = (
            one / maximum(length(normal), least),
            one / maximum(length(other), least),
        )
        normal, other = normal * per_left, other * per_right
        cosine, sine = dot(normal, other), dot(cross(normal, other), edge)
        if params.metal.enabled:
            _yield_hinges(
                it, _beyond(_fold(it, cosine, sine), it.width * params.metal.yield_curvature)
            )

        at_left, at_right = -normal * per_left, -other * per_right
        at_end = -(at_left * dot(to_left, edge) + at_right * dot(to_right, edge)) * per_edge
        at_start = -(at_left + at_right + at_end)
        mobility = (
            dot(at_start, at_start) * start.inverse_mass
            + dot(at_end, at_end) * end.inverse_mass
            + dot(at_left, at_left) * left.inverse_mass
            + dot(at_right, at_right) * right.inverse_mass
        )
        twist = _fold(it, cosine, sine) * _gain(it.weight * params.bend, mobility, h, h)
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
