"""Pins, which act on a cloth's points and on the proxies of bodies alike."""

from sim.cloth.piece import TINY, Piece, moving, pushed
from sim.cloth.proxies import strike
from sim.cloth.state import Hold, Point, Proxy
from sim.jit import Span, maximum, subroutine
from sim.maths.rotation import along
from sim.maths.vector import capped, cross, dot

_PIN_TIME = 0.01  # s in which a pin makes up for where its body went unforeseen.


@subroutine
def weigh_down(piece: Piece, holds: Span[Hold], proxies: Span[Proxy]) -> None:
    """Lend each pinned point a share of its body's mass, until ``solve_holds``.

    Its triangles would otherwise count on it to yield, and be softer than the rest.
    """
    for i in range(len(holds)):
        hold, proxy = holds[i], proxies[holds[i].proxy]
        position, hold.inverse_mass, hold.velocity, area = piece.points[hold.point]
        if hold.inverse_mass > 0.0:
            x, y, z = proxy.inverse_inertia.diagonal
            mobility = (proxy.inverse_mass + dot(hold.arm, hold.arm) * (x + y + z)) * len(holds)
            both = hold.inverse_mass * mobility / (hold.inverse_mass + mobility)
            piece.points[hold.point] = Point(position, both, hold.velocity, area)


@subroutine
def solve_holds(piece: Piece, holds: Span[Hold], proxies: Span[Proxy], substep: float) -> None:
    """Have each pinned point move with its anchor, and pass on what it has been given."""
    limit, rate = piece.params.max_speed, 1.0 / maximum(substep, _PIN_TIME)
    for i in range(len(holds)):
        hold = holds[i]
        point, proxy = piece.points[hold.point], proxies[hold.proxy]
        arm = proxy.axes @ hold.arm
        closing = (proxy.pose.position + arm - point.position) * rate
        wanted = proxy.velocity + cross(proxy.spin, arm) + capped(closing, limit)
        if point.inverse_mass == 0.0:
            piece.points[hold.point] = moving(point, wanted)
            continue
        given = capped(point.velocity - hold.velocity, limit) * (1.0 / point.inverse_mass)
        point = pushed(Point(point.position, hold.inverse_mass, hold.velocity, point.area), given)
        change = wanted - point.velocity
        if dot(change, change) > TINY:
            pull = along(proxy.axes, change)
            lever = cross(hold.arm, pull)
            turning = dot(lever, proxy.inverse_inertia @ lever) / dot(change, change)
            mass = 1.0 / (point.inverse_mass + proxy.inverse_mass + turning)
            point = pushed(point, change * mass)
            strike(proxy, pull * -mass, lever * -mass)
        piece.points[hold.point] = point
