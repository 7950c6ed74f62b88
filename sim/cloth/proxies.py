"""Moves the bodies that a cloth meets through its substeps, so that each acts on the other."""

from sim.cloth.state import Proxy, Sheet
from sim.jit import Span, inline, minimum, sqrt, subroutine
from sim.maths.rotation import NO_TURN, Transform, axes_of, tensor_along, turned
from sim.maths.vector import ZERO, Vec3, capped, length
from sim.state.bodies import Body


@inline
def copy_body(proxy: Proxy, body: Body, sheet: Sheet) -> None:
    """Begin a step. A body that sleeps is as good as static."""
    proxy.start, proxy.moves = body.pose.position - sheet.origin, body.slot != 0
    proxy.pose, proxy.axes = Transform(proxy.start, NO_TURN), axes_of(NO_TURN)
    if proxy.moves:
        proxy.velocity = proxy.own_velocity = body.velocity
        proxy.spin = proxy.own_spin = body.spin
    if proxy.moves and body.motion == "dynamic":
        proxy.inverse_mass, proxy.fall = body.inverse_mass, sheet.gravity * body.gravity_scale
        proxy.inverse_inertia = tensor_along(axes_of(body.pose.rotation), body.inverse_inertia)


@inline
def strike(proxy: Proxy, impulse: Vec3, moment: Vec3) -> None:
    """Give it an impulse and a moment, both in its own frame."""
    kick = proxy.axes @ impulse * proxy.inverse_mass
    twist = proxy.axes @ (proxy.inverse_inertia @ moment)
    proxy.velocity, proxy.spin = proxy.velocity + kick, proxy.spin + twist
    proxy.kick, proxy.twist = proxy.kick + kick, proxy.twist + twist


@inline
def _steady(proxy: Proxy, time: float) -> None:
    """Have whatever else holds a body resist the cloth, by up to the weight that it holds.

    A crate would otherwise sink under a sheet in every step, and the sheet would never rest.
    """
    grip = (1.0 - proxy.unheld) * length(proxy.fall) * time
    per_radius = sqrt(max(proxy.inverse_inertia.diagonal) / proxy.inverse_mass)
    proxy.velocity -= capped(proxy.velocity - proxy.own_velocity, grip)
    proxy.spin -= capped(proxy.spin - proxy.own_spin, grip * per_radius)


@subroutine
def advance_proxies(
    proxies: Span[Proxy], drift: Vec3, damping: float, past: float, coming: float
) -> None:
    """Move through the substep that is past, and fall for the coming one.

    What hangs from the cloth is damped along with it, as nothing else would end its bouncing.
    """
    for i in range(len(proxies)):
        proxy = proxies[i]
        if not proxy.moves:
            continue
        if proxy.inverse_mass > 0.0:
            _steady(proxy, past)
        position, rotation = proxy.pose
        if proxy.spin != ZERO:
            rotation = turned(rotation, proxy.spin * past)
            proxy.axes = axes_of(rotation)
        proxy.pose = Transform(position + proxy.velocity * past, rotation)
        proxy.offset = proxy.pose.position - proxy.axes @ proxy.start
        proxy.shift, proxy.turn = proxy.shift + proxy.kick * past, proxy.turn + proxy.twist * past
        proxy.velocity += proxy.fall * (proxy.unheld * coming)
        if proxy.borne > 0.0:
            slowing = minimum(proxy.borne * damping * coming, 1.0)
            kick, twist = (drift - proxy.velocity) * slowing, proxy.spin * -slowing
            proxy.velocity, proxy.spin = proxy.velocity + kick, proxy.spin + twist
            proxy.kick, proxy.twist = proxy.kick + kick, proxy.twist + twist
            proxy.slowing += kick
