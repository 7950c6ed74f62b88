"""Contacts and pins, which act on a cloth's points and on the proxies of bodies alike."""

from sim.cloth.piece import Piece, moving, pushed
from sim.cloth.state import Contact, Hold, Proxy
from sim.jit import Span, inline, invoke, maximum, minimum, subroutine
from sim.maths.rotation import Transform, along, axes_of, turned
from sim.maths.vector import ZERO, Vec3, capped, cross, dot, flattened, length
from sim.state.world import World

MESH_SIGHT = 0.2  # m beyond the thickness and a substep's travel, that a mesh is searched.
_PUSH_SPEED = 1.0  # m/s, the fastest that an overlap is pushed apart.
_SLACK = 0.25  # Thicknesses that a point may slide on one plane.


@inline
def _mobility(proxy: Proxy, arm: Vec3, direction: Vec3) -> float:
    if proxy.inverse_mass == 0.0:
        return 0.0
    lever = cross(arm, direction)
    return proxy.inverse_mass + dot(lever, proxy.inverse_inertia @ lever)


@inline
def _strike(proxy: Proxy, arm: Vec3, impulse: Vec3) -> None:
    if proxy.inverse_mass > 0.0:
        kick, twist = impulse * proxy.inverse_mass, proxy.inverse_inertia @ cross(arm, impulse)
        proxy.velocity, proxy.spin = proxy.velocity + kick, proxy.spin + twist
        proxy.kick, proxy.twist = proxy.kick + kick, proxy.twist + twist


@subroutine
def solve_contacts(
    world: World,
    piece: Piece,
    contacts: Span[Contact],
    proxies: Span[Proxy],
    measure: int,
    substep: float,
) -> int:
    """Stop each point at its shape by the end of the substep, and return how many pressed."""
    points, thickness, rate, count = piece.points, piece.params.thickness, 1.0 / substep, 0
    slack, limit = _SLACK * thickness, piece.params.max_speed
    for i in range(len(contacts)):
        contact = contacts[i]
        point, proxy = points[contact.point], proxies[contact.proxy]
        arm, point = point.position - proxy.pose.position, moving(point, capped(point.velocity, limit))
        velocity = point.velocity - proxy.velocity - cross(proxy.spin, arm)
        moved, normal = along(proxy.axes, arm) - contact.anchor, proxy.axes @ contact.normal
        gap = contact.gap + dot(moved, contact.normal) - thickness
        if contact.is_mesh:  # No plane bounds it, but it comes no nearer than the point moves.
            travel = length(velocity) * substep
            is_stale = length(moved) + travel > maximum(contact.gap - thickness, slack)
            contact.gap = thickness + travel + MESH_SIGHT if is_stale else contact.gap
        elif gap + dot(velocity, normal) * substep < 0.0:
            is_stale = contact.is_rough or dot(moved, moved) > slack * slack
        else:
            continue
        if is_stale:
            contact.anchor, contact.is_rough = contact.anchor + moved, False
            invoke(measure, (world, contact))
            gap, normal = contact.gap - thickness, proxy.axes @ contact.normal

        needed = minimum(-gap * rate, _PUSH_SPEED) - dot(velocity, normal)
        if needed > 0.0 and point.inverse_mass > 0.0:
            push = needed / (point.inverse_mass + _mobility(proxy, arm, normal))
            impulse, slip = normal * push, flattened(velocity, normal)
            speed = length(slip)
            if speed > 0.0:
                slip *= 1.0 / speed
                stop = speed / (point.inverse_mass + _mobility(proxy, arm, slip))
                impulse -= slip * minimum(stop, contact.friction * push)
            points[contact.point] = pushed(point, impulse)
            _strike(proxy, arm, -impulse)
            count += 1
    return count


@subroutine
def solve_holds(piece: Piece, holds: Span[Hold], proxies: Span[Proxy], substep: float) -> None:
    """Bring each pinned point to its anchor by the end of the substep."""
    limit = piece.params.max_speed
    for i in range(len(holds)):
        hold = holds[i]
        point, proxy = piece.points[hold.point], proxies[hold.proxy]
        arm, point = proxy.axes @ hold.anchor, moving(point, capped(point.velocity, limit))
        closing = (proxy.pose.position + arm - point.position) * (1.0 / substep)
        wanted = proxy.velocity + cross(proxy.spin, arm) + capped(closing, limit)
        change = wanted - point.velocity
        size = length(change)
        if point.inverse_mass == 0.0:
            piece.points[hold.point] = moving(point, wanted)
        elif size > 0.0:
            mobility = point.inverse_mass + _mobility(proxy, arm, change * (1.0 / size))
            piece.points[hold.point] = pushed(point, change * (1.0 / mobility))
            _strike(proxy, arm, change * (-1.0 / mobility))


@subroutine
def advance_proxies(
    proxies: Span[Proxy], drift: Vec3, damping: float, past: float, coming: float
) -> None:
    """Move through the substep that is past, and fall for the coming one.

    What hangs from the cloth is damped along with it, as nothing else would end its bouncing.
    """
    for i in range(len(proxies)):
        proxy = proxies[i]
        position, rotation = proxy.pose
        if proxy.spin != ZERO:
            rotation = turned(rotation, proxy.spin * past)
            proxy.axes = axes_of(rotation)
        proxy.pose = Transform(position + proxy.velocity * past, rotation)
        proxy.shift, proxy.turn = proxy.shift + proxy.kick * past, proxy.turn + proxy.twist * past
        if proxy.borne > 0.0:
            slowing = minimum(proxy.borne * damping * coming, 1.0)
            kick, twist = (drift - proxy.velocity) * slowing, proxy.spin * -slowing
            proxy.velocity += kick + proxy.fall * (proxy.borne * coming)
            proxy.spin, proxy.kick = proxy.spin + twist, proxy.kick + kick
            proxy.twist += twist
