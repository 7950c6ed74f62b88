"""Makes the doctor's fixes to a vehicle that has no scene."""

from msgspec.structs import replace

from sandbox.analysis.doctor.examination import Examination
from sandbox.analysis.doctor.finding import Fix
from sandbox.analysis.doctor.fixes import place_of
from sandbox.analysis.doctor.patient import with_values
from sandbox.documents.cast import cast_of
from sandbox.documents.scene_file import Entrant, SceneDocument
from sandbox.documents.vehicle_file import VehicleDocument
from sim import Settings, Solver

_MOST_FIXES = 50


def examined(vehicle: VehicleDocument, exportable: bool = False) -> Examination:
    """Return the examination of a vehicle alone, at its game's rate and gravity."""
    settings = Settings(solver=vehicle.game.solver or Solver())
    if vehicle.game.gravity is not None:
        settings = replace(settings, gravity=(0.0, -vehicle.game.gravity, 0.0))
    scene = SceneDocument(
        name=vehicle.name,
        rate=vehicle.game.rate or SceneDocument().rate,
        settings=settings,
        vehicles=(Entrant(vehicle),),
    )
    return Examination(scene, cast_of(scene), exportable=exportable)


def treated(
    vehicle: VehicleDocument, exportable: bool = False
) -> tuple[VehicleDocument, list[Fix]]:
    """Fix its errors and warnings, looking again after each. Return it, and the fixes."""
    made: list[Fix] = []
    while len(made) < _MOST_FIXES:
        seen = examined(vehicle, exportable)
        fixes = (it.fix for it in seen.findings() if it.fix and it.severity != "note")
        if not (fix := next((it for it in fixes if it not in made), None)):
            break
        place = place_of(fix.owner, seen.scene, seen.cast) or ""
        vehicle = with_values(vehicle, {place + path: it for path, it in fix.values.items()})
        made.append(fix)
    return vehicle, made
