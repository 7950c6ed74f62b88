"""The stage that takes each cloth through its substeps."""

import math

from sim.cloth.elements import find_gains, find_springs, solve_angles, solve_springs, solve_weave
from sim.cloth.folding import PAIRS_PER_POINT, find_pairs, solve_pairs
from sim.cloth.holding import solve_holds, weigh_down
from sim.cloth.motion import (
    Surroundings,
    advance,
    blocks_of,
    find_breezes,
    find_normals,
    pressure_in,
)
from sim.cloth.piece import Piece, own_points, piece_of, rows_in
from sim.cloth.proxies import advance_proxies
from sim.cloth.state import Cloths, Hold, Proxy
from sim.cloth.tearing import tear
from sim.cloth.touching import solve_contacts
from sim.jit import Crew, Span, clear, inline, kernel, part_of, resize, share_out, subroutine
from sim.maths.vector import ZERO, Vec3
from sim.state.world import World

_LOOK_RATE = 120.0  # Hz, at which normals, the wind and near pairs are found again.
_GRAIN = 128  # Batches. The colours of a cloth of 64 by 64 points are too small to share.
_IMMOVABLE = 1e15  # kg


@kernel
def solve_cloth(world: World, cloths: Cloths) -> None:
    """Step each cloth that is awake. Bodies are changed only through their proxies."""
    rows = batches = hinges = 0
    for row in range(len(cloths.sheets)):
        rows = max(rows, cloths.sheets[row].points.size)
        batches = max(batches, cloths.sheets[row].weave.size)
        hinges = max(hinges, cloths.sheets[row].hinges.size)
    resize(cloths.gains, batches)
    resize(cloths.springs, hinges)
    resize(cloths.breezes, rows)
    resize(cloths.normals, rows)
    resize(cloths.crowds, rows)
    resize(cloths.buckets, 2 * rows)
    resize(cloths.pairs, PAIRS_PER_POINT * rows)
    for row in range(len(cloths.sheets)):
        if cloths.sheets[row].awake:
            _step(world, cloths, row)


@subroutine
def _step(world: World, cloths: Cloths, row: int) -> None:
    piece, work, crew = piece_of(cloths, row), cloths.work[row], world.crew
    sheet, params = piece.sheet, piece.params
    proxies, holds = rows_in(cloths.proxies, work.proxies), rows_in(cloths.holds, work.holds)
    contacts = rows_in(cloths.contacts, work.contacts)
    sheet.substeps = max(math.ceil(world.dt * sheet.rate - 1e-6), 1)
    substep, pair_count = world.dt / sheet.substeps, 0
    looks = max(math.ceil(world.dt * _LOOK_RATE - 1e-6), 1)
    stride = (sheet.substeps + looks - 1) // looks
    for i in range(len(piece.points)):
        clear(cloths.breezes, i)
    around = Surroundings(cloths.lanes, cloths.breezes, sheet.gravity, ZERO, 0.0)
    has_torn = False
    for done in range(sheet.substeps):
        if done % stride == 0 or params.pressure > 0.0:  # Pressure on stale normals would swing.
            drift = _drift_of(piece, holds, proxies) if done % stride == 0 else around.drift
            find_normals(piece, cloths.normals)
            around = Surroundings(
                cloths.lanes, cloths.breezes, sheet.gravity, drift, pressure_in(piece)
            )
            find_breezes(piece, cloths.normals, around, world.time + done * substep)
        past = substep if done else 0.0
        share_out(crew, advance, (piece, around, past, substep), blocks_of(piece), _GRAIN * 4)
        advance_proxies(proxies, around.drift, params.damping, past, substep)
        weigh_down(piece, holds, proxies)
        if done == 0 or has_torn:
            _prepare_elements(cloths, piece, substep)
        _solve_elements(crew, cloths, piece, substep)
        if params.self_collision:
            if done % stride == 0:
                buckets = part_of(cloths.buckets, 0, 2 * len(piece.points))
                pairs = part_of(cloths.pairs, 0, PAIRS_PER_POINT * len(piece.points))
                pair_count = find_pairs(piece, pairs, buckets, cloths.crowds)
            solve_pairs(piece, part_of(cloths.pairs, 0, pair_count), substep)
        sheet.touches = solve_contacts(
            world, piece, contacts, proxies, cloths.measure_code, substep
        )
        solve_holds(piece, holds, proxies, substep)
        has_torn = params.tear_strain > 0.0 and not sheet.is_copy and tear(piece, cloths.gains)
    share_out(crew, advance, (piece, around, substep, 0.0), blocks_of(piece), _GRAIN * 4)
    advance_proxies(proxies, around.drift, params.damping, substep, 0.0)


@subroutine
def _prepare_elements(cloths: Cloths, piece: Piece, substep: float) -> None:
    find_gains(piece, cloths.gains, substep)
    if piece.params.bending == "distance":
        find_springs(piece, cloths.springs, substep)


@inline
def _solve_elements(crew: Crew, cloths: Cloths, piece: Piece, substep: float) -> None:
    """Bend, then stretch. Threads share each colour, in which no two elements meet."""
    springs = part_of(cloths.springs, 0, len(piece.hinges))
    first, colours = 0, rows_in(cloths.hinge_colours, piece.sheet.hinge_colours)
    for colour in range(len(colours) if piece.params.bend > 0.0 else 0):
        batches = range(first, first + colours[colour])
        if piece.params.bending == "dihedral":
            share_out(crew, solve_angles, (piece, substep), batches, _GRAIN)
        else:
            share_out(crew, solve_springs, (piece, springs, substep), batches, _GRAIN * 2)
        first += colours[colour]
    gains = part_of(cloths.gains, 0, len(piece.weave))
    first, colours = 0, rows_in(cloths.weave_colours, piece.sheet.weave_colours)
    for colour in range(len(colours)):
        share_out(crew, solve_weave, (piece, gains), range(first, first + colours[colour]), _GRAIN)
        first += colours[colour]


@subroutine
def _drift_of(piece: Piece, holds: Span[Hold], proxies: Span[Proxy]) -> Vec3:
    """Return the velocity of the centre of mass of a cloth and of all that it is pinned to."""
    momentum, mass = ZERO, 1e-30
    for i in own_points(piece):
        point = piece.points[i]
        if point.inverse_mass > 0.0:
            momentum, mass = momentum + point.velocity * point.area, mass + point.area
    momentum, mass = momentum * piece.params.density, mass * piece.params.density
    for i in range(len(holds)):
        proxy = proxies[holds[i].proxy]
        if i == 0 or holds[i].proxy != holds[i - 1].proxy:
            weight = 1.0 / proxy.inverse_mass if proxy.inverse_mass > 0.0 else _IMMOVABLE
            momentum, mass = momentum + proxy.velocity * weight, mass + weight
    return momentum * (1.0 / mass)
