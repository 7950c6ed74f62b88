"""The stage that wakes the bodies that each cloth stirs, and then makes their proxies.

It is apart from finding contacts, which would find others if it were started again after this.
"""

from sim.cloth.piece import Piece, own_points, piece_of, rows_in
from sim.cloth.proxies import copy_body
from sim.cloth.state import Cloths, Point
from sim.collision.waking import wake
from sim.jit import inline, kernel
from sim.state.world import World


@kernel
def link_cloth(world: World, cloths: Cloths) -> None:
    """Leave each cloth that is awake ready for its substeps."""
    for i in range(len(cloths.proxies)):
        if cloths.proxies[i].is_stirred:
            wake(world, cloths.proxies[i].body)
    for row in range(len(cloths.sheets)):
        piece, work = piece_of(cloths, row), cloths.work[row]
        if not piece.sheet.awake:
            continue
        proxies, holds = rows_in(cloths.proxies, work.proxies), rows_in(cloths.holds, work.holds)
        for i in range(len(proxies)):
            body = world.bodies[proxies[i].body]
            copy_body(proxies[i], body, piece.sheet)
            if proxies[i].inverse_mass > 0.0:
                proxies[i].unheld, proxies[i].borne = _load_of(cloths, piece.sheet.id, body.id)
        _weigh(piece)
        for i in range(len(holds)):
            if proxies[holds[i].proxy].inverse_mass == 0.0:
                position, _, velocity, area = piece.points[holds[i].point]
                piece.points[holds[i].point] = Point(position, 0.0, velocity, area)


@inline
def _load_of(cloths: Cloths, cloth: int, actor: int) -> tuple[float, float]:
    for i in range(len(cloths.loads)):
        if cloths.loads[i].actor == actor and cloths.loads[i].cloth == cloth:
            return cloths.loads[i].unheld, cloths.loads[i].borne
    return 0.0, 0.0


@inline
def _weigh(piece: Piece) -> None:
    for i in own_points(piece):
        position, _, velocity, area = piece.points[i]
        inverse_mass = 0.0 if piece.knots[i].lost else 1.0 / (area * piece.params.density)
        piece.points[i] = Point(position, inverse_mass, velocity, area)
