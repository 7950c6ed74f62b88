"""The stage that wakes cloths, and finds the bodies and shapes that each may meet in a step."""

from sim.cloth.piece import Piece, piece_of, rows_in
from sim.cloth.state import NONE, Cloths, Contacts, Run, Sounding
from sim.cloth.touching import MESH_SIGHT, SLACK, set_plane
from sim.geometry.bounds import overlap, padded, reaches_plane, union
from sim.geometry.tree import first_leaf, next_leaf
from sim.jit import (
    WIDTH,
    Lanes,
    inline,
    invoke,
    kernel,
    maximum,
    minimum,
    push,
    resize,
    scratch,
    subroutine,
)
from sim.maths.vector import length, vec3
from sim.state.bodies import Bounds, Collider
from sim.state.world import World

_BLOCK = 32  # Points that look for shapes together.
_FAR = 1e12  # m
_HEADROOM = 1.5  # On speeds, as cloth whips.


@kernel
def find_cloth_contacts(world: World, cloths: Cloths) -> None:
    """Fill the step's tables. Starting this again does no harm."""
    resize(cloths.work, len(cloths.sheets))
    resize(cloths.proxy_rows, len(world.bodies))
    cloths.proxies.count = cloths.contacts.count = cloths.holds.count = 0
    for row in range(len(cloths.sheets)):
        piece, work = piece_of(cloths, row), cloths.work[row]
        proxies, contacts, holds = len(cloths.proxies), len(cloths.contacts), len(cloths.holds)
        work.proxies = Run(proxies, 0)
        speed = _fastest_near(world, piece)
        if not piece.sheet.awake and _is_disturbed(world, cloths, row, speed):
            piece.sheet.awake, piece.sheet.calm_time = True, 0.0
        cloths.proxies.count, cloths.contacts.count = proxies, contacts
        if piece.sheet.awake:
            _find_holds(world, cloths, row)
            _find_contacts(world, cloths, row, maximum(speed, piece.sheet.speed), False)
        work.proxies = Run(proxies, len(cloths.proxies) - proxies)
        work.contacts = Run(contacts, len(cloths.contacts) - contacts)
        work.holds = Run(holds, len(cloths.holds) - holds)


@inline
def _meets(piece: Piece, shape: Collider) -> bool:
    params = piece.params
    return not shape.trigger and shape.group & params.mask != 0 and params.group & shape.mask != 0


@subroutine
def _fastest_near(world: World, piece: Piece) -> float:
    """Return the speed of the fastest awake shape that may reach a cloth, or -1 if none may."""
    fastest, sheet = -1.0, piece.sheet
    for slot in range(1, len(world.awake)):
        body = world.bodies[world.awake[slot]]
        row = body.first_shape
        while row:
            shape = world.shapes[row]
            speed = length(body.velocity) + length(body.spin) * shape.swing_radius
            bounds = padded(sheet.bounds, _reach(world, piece, speed + sheet.speed))
            if speed > fastest and _meets(piece, shape) and _reaches(bounds, shape):
                fastest = speed
            row = shape.next_shape
    return fastest


@inline
def _reach(world: World, piece: Piece, speed: float) -> float:
    speed = minimum(speed, piece.params.max_speed) + length(piece.sheet.gravity) * world.dt
    return 2.0 * piece.params.thickness + _HEADROOM * speed * world.dt


@inline
def _reaches(bounds: Bounds, shape: Collider) -> bool:
    if shape.solid.kind == "plane":
        return reaches_plane(bounds, shape.pose)
    return overlap(bounds, shape.bounds)


@subroutine
def _is_disturbed(world: World, cloths: Cloths, row: int, speed: float) -> bool:
    sheet, before = cloths.sheets[row], len(cloths.contacts)
    tacks = rows_in(cloths.tacks, sheet.tacks)
    for i in range(len(tacks)):
        if tacks[i].body > 0 and world.bodies[tacks[i].body].slot:
            return True
    if speed >= 0.0:
        _find_contacts(world, cloths, row, speed, True)
    return len(cloths.contacts) > before or sheet.gravity != vec3(world.settings.gravity)


@subroutine
def _find_holds(world: World, cloths: Cloths, row: int) -> None:
    piece = piece_of(cloths, row)
    piece.sheet.gravity, tacks = (
        vec3(world.settings.gravity),
        rows_in(cloths.tacks, piece.sheet.tacks),
    )
    for i in range(len(tacks)):
        tack = tacks[i]
        piece.knots[tack.point].pinned = tack.body != NONE
        if tack.body == NONE or piece.knots[tack.point].lost:
            continue
        hold, body = cloths.holds[push(cloths.holds)], world.bodies[tack.body]
        hold.point, hold.arm = tack.point, body.pose.rotation @ (body.actor_frame @ tack.anchor)
        hold.proxy = _proxy_of(cloths, row, tack.body, True)


@subroutine
def _proxy_of(cloths: Cloths, row: int, body: int, is_touched: bool) -> int:
    """Return a body's place among a cloth's proxies."""
    first, found = cloths.work[row].proxies.first, cloths.proxy_rows[body]
    if not (first <= found < len(cloths.proxies) and cloths.proxies[found].body == body):
        found = push(cloths.proxies)
        cloths.proxies[found].body, cloths.proxy_rows[body] = body, found
    cloths.proxies[found].is_stirred |= is_touched and cloths.sheets[row].calm_time == 0.0
    return found - first


@subroutine
def _find_contacts(world: World, cloths: Cloths, row: int, speed: float, if_awake: bool) -> None:
    """Put what cannot yield last, so that it has the last word on a point that is squeezed."""
    piece = piece_of(cloths, row)
    reach, end = _reach(world, piece, speed), piece.sheet.point_count + 1
    for first in range(1, end, _BLOCK):
        block, at = range(first, min(first + _BLOCK, end)), piece.points[first].position
        bounds = Bounds(at, at)
        for i in block:
            bounds = union(bounds, Bounds(piece.points[i].position, piece.points[i].position))
        bounds = padded(
            Bounds(bounds.low + piece.sheet.origin, bounds.high + piece.sheet.origin), reach
        )
        for tree in (world.moving_tree, world.fixed_tree):
            leaf = first_leaf(tree, bounds)
            while leaf:
                _add_contacts(world, cloths, row, tree.nodes[leaf].item, block, reach, if_awake)
                leaf = next_leaf(tree, leaf, bounds)
        for i in range(len(world.planes)):
            if _reaches(bounds, world.shapes[world.planes[i]]):
                _add_contacts(world, cloths, row, world.planes[i], block, reach, if_awake)


@subroutine
def _add_contacts(
    world: World,
    cloths: Cloths,
    row: int,
    shape_row: int,
    block: range,
    reach: float,
    if_awake: bool,
) -> None:
    piece, shape = piece_of(cloths, row), world.shapes[shape_row]
    if not _meets(piece, shape) or (if_awake and not world.bodies[shape.body].slot):
        return
    kind, thickness, lane = shape.solid.kind, piece.params.thickness, WIDTH
    sounding = scratch(Sounding, 1)[0]
    sounding.shape, sounding.is_rough = shape_row, kind == "hull" or kind == "custom"
    slack = 0.0 if sounding.is_rough else _FAR if kind == "plane" else SLACK * thickness
    for i in block:
        anchor = piece.points[i].position
        sounding.point = at = anchor + piece.sheet.origin
        if (
            piece.knots[i].pinned
            or piece.knots[i].lost
            or not _reaches(padded(Bounds(at, at), reach), shape)
        ):
            continue
        sounding.gap = minimum(reach, thickness + MESH_SIGHT)
        invoke(cloths.measure_code, (world, sounding))
        if sounding.gap >= reach:
            continue
        if lane == WIDTH:
            lane = 0
            _begin_contacts(cloths.contacts[push(cloths.contacts)], piece, shape, shape_row)
        it = cloths.contacts[len(cloths.contacts) - 1]
        it.points[lane], it.proxy = (
            i,
            _proxy_of(cloths, row, shape.body, sounding.gap < 1.5 * thickness),
        )
        set_plane(it, lane, anchor, sounding, slack)
        lane += 1


@inline
def _begin_contacts(it: Contacts, piece: Piece, shape: Collider, shape_row: int) -> None:
    it.shape, it.is_mesh, it.gap = shape_row, shape.solid.kind == "mesh", Lanes(_FAR)
    it.friction = 0.5 * (piece.params.friction + shape.material.dynamic_friction)
