"""The command that leaves the car, or gets into the nearest."""

from msgspec.structs import replace

from sandbox.documents.cast import PlacedVehicle
from sandbox.documents.character import CharacterEntry
from sandbox.timeline.on_foot import extent_of, walking_in
from sandbox.ui.desk import Desk
from sim import Vec3
from sim.character import PlaceCharacter
from sim.maths.vector import length, unit

REACH = 2.5  # m from a vehicle's boxes, within which one can get in.


def leave_or_enter(desk: Desk) -> None:
    """Do whichever applies. A scene with no character is offered one."""
    source, frame = desk.source, desk.frame
    if not source.can_switch:
        source.notices.append("Characters are not synchronised, so you stay in the car")
        return
    if not source.walker:
        _offer_character(desk)
        return
    if (row := walking_in(frame, source.walker)) is None:
        source.leave_vehicle()
        return

    def distance_to(vehicle: PlacedVehicle) -> float:
        way = Vec3(*(row["position"] - frame.actors["position"][frame.rows(vehicle.id)]).tolist())
        return float(length(way)) - extent_of(frame, vehicle, unit(way))

    nearest = min((it for it in source.cast.vehicles if not it.leader), key=distance_to)
    if distance_to(nearest) > REACH:
        source.notices.append("Walk up to a vehicle to get in")
        return
    if nearest is not desk.player:
        desk.choose_player(nearest)
    source.submit(PlaceCharacter(source.walker.id, None))


def _offer_character(desk: Desk) -> None:
    def add() -> None:
        scene = replace(desk.files.scene, characters=(CharacterEntry(present=False),))
        desk.files.go_on_in("Adding a character", scene, lambda it: it.leave_vehicle())

    desk.prompts.ask(
        "Leave the car",
        "This scene has no character. Adding one begins the run again, with the car where it is.",
        {"Add one": add, "Cancel": None},
    )
