"""``--set PATH=VALUE``: changes to a scene before it starts."""

import contextlib
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sandbox.documents.files import blaming
from sandbox.documents.project import Project, with_assigned
from sandbox.documents.scene_file import SceneDocument, with_vehicles_read
from sandbox.documents.toml_text import toml_data
from sandbox.documents.vehicle_file import Game, VehicleDocument, with_trailers_read
from sandbox.errors import InputError
from sim import Settings, Solver
from sim.parameters.paths import unknown_name
from sim.parameters.validation import changed

_FIRST_VEHICLE = "vehicles.0.vehicle."
# A path may leave out where the settings and the user's vehicle are.
_PREFIXES = (
    dict.fromkeys(VehicleDocument.__struct_fields__, _FIRST_VEHICLE)
    | dict.fromkeys(Settings.__struct_fields__, "settings.")
    | dict.fromkeys(SceneDocument.__struct_fields__, "")
)


def overridden(scene: SceneDocument, assignment: str) -> SceneDocument:
    """Return the scene with one value replaced. The value is TOML, or else a bare word."""
    return project_overridden(Project(scene, scene), assignment).clean


def project_overridden(project: Project, assignment: str) -> Project:
    """Do the same to a project's scene, and keep track of any vehicle file that it names."""
    scene, source = project.clean, f"--set {assignment}"
    path, value = _parsed(source, assignment)
    first, _, rest = path.partition(".")
    if first != "vehicle" and first not in _PREFIXES:
        raise InputError(f"{source}: {unknown_name(first, _PREFIXES)}")
    path = (_FIRST_VEHICLE + rest).rstrip(".") if first == "vehicle" else _PREFIXES[first] + path
    if path.startswith("vehicles.") and not scene.vehicles:
        raise InputError(f"{source}: the scene has no vehicle")
    with blaming(source):
        unread = changed(scene, path, value)
        return with_assigned(project, unread, with_vehicles_read(unread, Path(), source))


def vehicle_overridden(vehicle: VehicleDocument, assignment: str) -> VehicleDocument:
    """Do the same to a vehicle with no scene. A rate, a solver and so on are its game's."""
    path, value = _parsed(source := f"--set {assignment}", assignment)
    path = path.removeprefix("vehicle.").removeprefix("settings.").removeprefix("game.")
    first, known = path.partition(".")[0], VehicleDocument.__struct_fields__
    if first == "solver":
        vehicle = replace(
            vehicle, game=replace(vehicle.game, solver=vehicle.game.solver or Solver())
        )
    if first in Game.__struct_fields__:
        path = f"game.{path}"
    elif first not in known:
        names = *Game.__struct_fields__, "friction", *known
        raise InputError(f"{source}: {unknown_name(first, names)}")
    with blaming(source):
        return with_trailers_read(changed(vehicle, path, value), Path())


def _parsed(source: str, assignment: str) -> tuple[str, Any]:
    path, equals, text = (part.strip() for part in assignment.partition("="))
    if not (path and equals and text):
        raise InputError(f"{source}: write it as PATH=VALUE, such as solver.type=pgs")
    path, value = path.lower().replace("[", ".").replace("]", ""), _value_of(source, text)
    if path == "friction":  # On every material that does not name a surface.
        return "wheels.*.tire.surfaces", [{"surface": "", "friction": value}]
    return path, value


def _value_of(source: str, text: str) -> Any:
    try:
        return toml_data(f"value = {text}")["value"]
    except ValueError as error:
        if text.startswith(("[", "{")):
            raise InputError(f"{source}: {error}") from None
        with contextlib.suppress(ValueError):
            return float(text)
        return {"true": True, "false": False}.get(text.lower(), text)
