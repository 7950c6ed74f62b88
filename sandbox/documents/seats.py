"""A scene's vehicles by seat: their place among all copies of all entrants, less the trailers.

A copy that comes to differ from the others of its entrant needs an entrant of its own, so that
the entrants' numbers change. Seats do not.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate

from msgspec.structs import replace

from sandbox.documents.patterns import copies, offsets_of
from sandbox.documents.scene_file import Entrant, SceneDocument
from sandbox.documents.vehicle_file import VehicleDocument
from sim import Vec3
from sim.maths.rotation import turn_about
from sim.maths.vector import Y_AXIS, length


def seats_of(scene: SceneDocument) -> Iterator[tuple[range, Entrant]]:
    """Yield each entrant, after the seats that it fills."""
    ends = accumulate(copies(it.repeat) for it in scene.vehicles)
    for end, entrant in zip(ends, scene.vehicles, strict=True):
        yield range(end - copies(entrant.repeat), end), entrant


def seated(scene: SceneDocument) -> list[VehicleDocument]:
    """Return the vehicle in each seat."""
    return [entrant.document for seats, entrant in seats_of(scene) for _ in seats]


def units_of(vehicle: VehicleDocument) -> list[VehicleDocument]:
    """Return a vehicle and the trailers behind it, even those that are not enabled."""
    return [vehicle, *(units_of(vehicle.trailer.document) if vehicle.trailer else ())]


def with_seated(scene: SceneDocument, vehicles: Mapping[int, VehicleDocument]) -> SceneDocument:
    """Return a scene with other vehicles in some seats."""
    entrants: list[Entrant] = []
    for seats, entrant in seats_of(scene):
        wanted = [vehicles.get(seat, entrant.document) for seat in seats]
        if any(it != wanted[0] for it in wanted):
            pairs = zip(_singly(entrant), wanted, strict=True)
            entrants += [replace(single, vehicle=vehicle) for single, vehicle in pairs]
        else:
            entrants.append(replace(entrant, vehicle=wanted[0]))
    return replace(scene, vehicles=tuple(entrants))


def with_newcomer(
    scene: SceneDocument, seats: Iterable[int], vehicle: VehicleDocument
) -> SceneDocument:
    """Return a scene with one vehicle in some seats, and its game's step, solver and gravity."""
    settings = replace(scene.settings, solver=vehicle.game.solver or scene.settings.solver)
    pull, wanted = Vec3(*settings.gravity), vehicle.game.gravity
    if wanted is not None and wanted != (size := length(pull)):
        x, y, z = (it / size * wanted for it in pull) if size else (0.0, -wanted, 0.0)
        settings = replace(settings, gravity=(x, y, z))
    scene = replace(scene, rate=vehicle.game.rate or scene.rate, settings=settings)
    return with_seated(scene, dict.fromkeys(seats, vehicle))


def split_alike(*scenes: SceneDocument) -> list[SceneDocument]:
    """Return scenes of equally many seats with their entrants divided in the same way."""
    divisions = [[seats for seats, _ in seats_of(it)] for it in scenes]
    if len({sum(map(len, it)) for it in divisions}) > 1:
        return list(scenes)
    starts = {seats.start for division in divisions for seats in division}
    return [
        replace(
            scene,
            vehicles=tuple(
                single
                for seats, entrant in seats_of(scene)
                for single in ([entrant] if starts.isdisjoint(seats[1:]) else _singly(entrant))
            ),
        )
        for scene in scenes
    ]


def _singly(entrant: Entrant) -> list[Entrant]:
    turn = turn_about(Y_AXIS, math.radians(entrant.heading))
    places = (Vec3(*entrant.position) + turn @ it for it in offsets_of(entrant.repeat))
    return [replace(entrant, position=(it.x, it.y, it.z), repeat=None) for it in places]
