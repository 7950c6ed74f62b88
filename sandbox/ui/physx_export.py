"""File > Export to PhysX 5: the folder, the report, and two ways to see the car as exported."""

from pathlib import Path
from typing import TYPE_CHECKING

from sandbox.documents.project import names_of
from sandbox.documents.seats import seated
from sandbox.timeline.in_force import player_seat
from sandbox.ui.desk import Desk
from sim import Vec3
from sim.maths.vector import length
from sim.parameters.validation import plain
from sim.vehicle import Tune

if TYPE_CHECKING:
    from sandbox.documents.physx.exporting import PhysxExport


def export_to_physx(desk: Desk) -> None:
    """Export the user's vehicle as it is now tuned."""
    desk.files.asides.before_writing(lambda: _ask_for_folder(desk))


def _ask_for_folder(desk: Desk) -> None:
    from sandbox.documents.physx.exporting import export_physx, files_for

    files, prompts = desk.files, desk.prompts
    vehicle = seated(files.scene)[player_seat(files.source)]
    in_scene = length(Vec3(*files.scene.settings.gravity))
    gravity = in_scene if vehicle.game.gravity is None else None

    def chosen(folder: Path) -> None:
        def write() -> None:
            _report(desk, export_physx(vehicle, folder, gravity=gravity, force=True))

        if there := [it for it in files_for(vehicle, folder) if it.exists()]:
            text = f"{folder} already has {names_of(there)}."
            prompts.ask("Replace the files?", text, {"Replace": write, "Cancel": None})
        else:
            write()

    prompts.folder_to_write("Export to PhysX 5, into the folder", "physx", chosen)


def _report(desk: Desk, export: "PhysxExport") -> None:
    answers = {
        "Drive it": lambda: desk.files.bring_in("Importing the written files", export.preview),
        "Show its ghost": lambda: _as_ghost(desk, export),
        "Close": None,
    }
    desk.prompts.ask(f"Exported {export.vehicle.name}", export.report(), answers)


def _as_ghost(desk: Desk, export: "PhysxExport") -> None:
    """Simulate the latest stretch again with the exported car. The tune stays as it is."""
    assert desk.player
    params = export.preview().params
    if variant := desk.what_if.begin():
        variant.name = "As exported"
        variant.submit(Tune(desk.player.id, "", plain(params)))
        desk.what_if.choose(None)  # Edits, and the next export, are of the tune and not of this.
