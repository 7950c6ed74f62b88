"""The stages around the solver: carrying cloths along, handing over to the bodies, and sleep."""

import math

from sim.cloth.piece import Piece, moving, own_points, piece_of, rows_in
from sim.cloth.state import Cloths, Point, Proxy, Sheet
from sim.cloth.tearing import lose, strains_of
from sim.dynamics.schedule import schedule_of
from sim.geometry.bounds import contains, union
from sim.jit import WIDTH, Lanes, inline, kernel, maximum, push, reserve, subroutine
from sim.maths.rotation import conjugate, to_local
from sim.maths.scalar import clamp
from sim.maths.vector import ZERO, Vec3, absolute, cross, dot, length, lower, upper, vec3
from sim.state.bodies import Body, Bounds
from sim.state.world import World

_JUMP = 1e-3  # m, or about radians. An actor that is this far from where it was has been put there.
_FREE = 0.9  # The least share of its weight with which a body falls that nothing else holds.
_STRAY = 2.0  # m that a cloth goes from its origin before that is moved.


@kernel
def carry_cloth(world: World, cloths: Cloths) -> None:
    """Take a cloth along with the actor that has all its pins, if that has been put elsewhere."""
    for row in range(len(cloths.sheets)):
        piece = piece_of(cloths, row)
        sheet, body = piece.sheet, world.bodies[piece.sheet.carrier]
        was, now = sheet.carrier_pose, body.pose * body.actor_frame
        x, y, z, _ = turn = now.rotation * conjugate(was.rotation)
        if not sheet.carrier or length(now.position - was.position) + length((x, y, z)) < _JUMP:
            continue
        sheet.origin, sheet.carrier_pose = now @ to_local(was, sheet.origin), now
        for i in own_points(piece):
            point = piece.points[i]
            position = turn @ point.position
            velocity = body.velocity + cross(
                body.spin, sheet.origin + position - body.pose.position
            )
            velocity = ZERO if piece.knots[i].lost else velocity
            piece.points[i] = Point(position, point.inverse_mass, velocity, point.area)
        sheet.awake, sheet.calm_time = True, 0.0
        survey(piece)


@inline
def _share_of_fall(proxy: Proxy, change: Vec3, dt: float) -> float:
    weight = dot(proxy.fall, proxy.fall) * dt
    return clamp(dot(change, proxy.fall) / weight, 0.0, 1.0) if weight > 0.0 else 0.0


@inline
def _first_push(world: World, sheet: Sheet, proxy: Proxy) -> tuple[Vec3, Vec3]:
    """Return the motion with which the solver moves a body as far as the cloth moved its proxy.

    With fewer substeps the solver lets a body fall further than the proxy, which is made up for.
    """
    if proxy.unheld < _FREE and length(proxy.kick) < length(proxy.fall) * world.dt:
        return proxy.kick, proxy.twist  # Whatever holds the body can take it all.
    lag = 0.5 / schedule_of(world.settings.solver, world.dt).substeps - 0.5 / sheet.substeps
    lift = proxy.fall * (-lag * world.dt * _share_of_fall(proxy, -proxy.kick, world.dt))
    return proxy.shift * (1.0 / world.dt) + lift, proxy.turn * (1.0 / world.dt)


@inline
def _speed_up(body: Body, velocity: Vec3, spin: Vec3) -> None:
    if body.slot:
        body.velocity, body.spin = body.velocity + velocity, body.spin + spin


@kernel
def push_from_cloth(world: World, cloths: Cloths) -> None:
    """Give each body the first part of what the cloths did to it."""
    for row in range(len(cloths.sheets)):
        proxies = rows_in(cloths.proxies, cloths.work[row].proxies)
        for i in range(len(proxies)):
            if proxies[i].inverse_mass > 0.0:
                velocity, spin = _first_push(world, cloths.sheets[row], proxies[i])
                _speed_up(world.bodies[proxies[i].body], velocity, spin)
    for i in range(len(cloths.proxies)):
        cloths.proxies[i].launch = world.bodies[cloths.proxies[i].body].velocity


@inline
def _note_loads(world: World, cloths: Cloths) -> None:
    reserve(cloths.loads, len(cloths.proxies))
    cloths.loads.count = 0
    for row in range(len(cloths.sheets)):
        proxies = rows_in(cloths.proxies, cloths.work[row].proxies)
        for i in range(len(proxies)):
            proxy, body = proxies[i], world.bodies[proxies[i].body]
            if proxy.kick != ZERO:
                load = cloths.loads[push(cloths.loads)]
                load.cloth, load.actor = cloths.sheets[row].id, body.id
                load.force = proxy.kick * (1.0 / (proxy.inverse_mass * world.dt))
                load.unheld = _share_of_fall(proxy, body.velocity - proxy.launch, world.dt)
                load.borne = _share_of_fall(proxy, proxy.slowing - proxy.kick, world.dt)


@kernel
def settle_cloth(world: World, cloths: Cloths) -> None:
    """Give each body the rest of its momentum, drop what is out of bounds, and go to sleep."""
    _note_loads(world, cloths)
    for row in range(len(cloths.sheets)):
        piece = piece_of(cloths, row)
        sheet, carrier = piece.sheet, world.bodies[piece.sheet.carrier]
        sheet.carrier_pose = carrier.pose * carrier.actor_frame
        if not sheet.awake:
            continue
        proxies, is_in_company = rows_in(cloths.proxies, cloths.work[row].proxies), False
        for i in range(len(proxies)):
            proxy, body = proxies[i], world.bodies[proxies[i].body]
            is_in_company |= body.slot != 0
            if proxy.inverse_mass > 0.0:
                velocity, spin = _first_push(world, sheet, proxy)
                _speed_up(body, proxy.kick - velocity, proxy.twist - spin)
        survey(piece)
        is_calm = sheet.speed < piece.params.sleep_speed
        sheet.calm_time = sheet.calm_time + world.dt if is_calm else 0.0
        if sheet.calm_time >= world.settings.wake_time and not is_in_company:
            sheet.awake, sheet.speed, sheet.substeps = False, 0.0, 0
            for i in own_points(piece):
                piece.points[i] = moving(piece.points[i], ZERO)


@subroutine
def survey(piece: Piece) -> None:
    """Lose the points that are out of bounds, and measure the rest."""
    sheet, box = piece.sheet, piece.params.valid_bounds
    _move_origin(piece)
    valid, fastest = Bounds(vec3(box.low), vec3(box.high)), 0.0
    bounds = Bounds(valid.high, valid.low)
    for i in own_points(piece):
        point = piece.points[i]
        at = Bounds(point.position + sheet.origin, point.position + sheet.origin)
        if piece.knots[i].lost:
            continue
        if contains(valid, at):
            bounds, fastest = (
                union(bounds, at),
                maximum(dot(point.velocity, point.velocity), fastest),
            )
        else:
            lose(piece, i)
    strains = Lanes(0.0)
    for row in range(len(piece.weave)):
        warp, weft = strains_of(piece, piece.weave[row])
        strains = maximum(maximum(warp, weft), strains)
    sheet.bounds, sheet.speed, sheet.strain = bounds, math.sqrt(fastest), 0.0
    for lane in range(WIDTH):
        sheet.strain = maximum(strains[lane], sheet.strain)


@inline
def _move_origin(piece: Piece) -> None:
    """Keep it near the middle one of three points, so that a runaway costs the rest no digits."""
    points, count = piece.points, piece.sheet.point_count
    a, b, c = points[1].position, points[count // 2 + 1].position, points[count].position
    middle = upper(lower(a, b), lower(upper(a, b), c))
    if max(absolute(middle)) > _STRAY:
        piece.sheet.origin += middle
        for i in own_points(piece):
            position, inverse_mass, velocity, area = points[i]
            points[i] = Point(position - middle, inverse_mass, velocity, area)
