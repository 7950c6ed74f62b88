"""Gets a scene and the engine ready for a command."""

import sys
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

import sim
import sim.scene.taps  # Its kernels are compiled with the rest.
from sandbox.analysis.doctor.first_look import all_advice
from sandbox.analysis.doctor.treatment import examined
from sandbox.documents import vehicle_file
from sandbox.documents.checks import check_names
from sandbox.documents.files import VEHICLES, blaming, locate
from sandbox.documents.inputs_csv import read_inputs
from sandbox.documents.overrides import project_overridden, vehicle_overridden
from sandbox.documents.patterns import copies
from sandbox.documents.project import Project, open_project, with_clean, with_guest
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.toml_files import read_toml
from sandbox.documents.vehicle_file import VehicleDocument, load_vehicle
from sandbox.errors import InputError
from sim.jit.kernels import all_kernels

Item = TypeVar("Item")


def tell(message: str) -> None:
    """Say something that is not the command's result."""
    print(message, file=sys.stderr, flush=True)


def with_progress(items: Sequence[Item], doing: str, transient: bool = False) -> Iterator[Item]:
    """Yield some items behind a progress bar. Without a terminal only its last state is shown."""
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    hidden = transient and not console.is_terminal
    yield from track(items, doing, console=console, transient=transient, disable=hidden)


def prepare_scene(
    name: str, vehicle_files: list[str] | None, inputs: Path | None, overrides: list[str] | None
) -> SceneDocument:
    """Load a scene, and apply ``--vehicle``, ``--inputs`` and ``--set`` in that order."""
    return prepare_project(name, vehicle_files, inputs, overrides).clean


def prepare_project(
    name: str, vehicle_files: list[str] | None, inputs: Path | None, overrides: list[str] | None
) -> Project:
    """Do the same, and keep track of the files. The scene to run is the result's ``clean``."""
    try:
        project = open_project(name)
    except InputError:
        _refuse_vehicle(name)
        raise
    if (vehicle_files or inputs) and not project.clean.vehicles:
        raise InputError(f"{name}: the scene has no vehicle for --vehicle or --inputs to act on")
    if vehicle_files:
        vehicle, home = read_vehicle(vehicle_files)
        seats = range(copies(project.clean.vehicles[0].repeat))
        project = with_guest(project, seats, vehicle, home)
    if inputs:
        script, ignored = read_inputs(inputs)
        first, *others = project.clean.vehicles
        entrants = replace(first, script=script, driver=None), *others
        project = with_clean(project, replace(project.clean, vehicles=entrants))
        if ignored:
            tell(f"{inputs}: these columns are not controls, and are ignored: {_few(ignored)}")
    for assignment in overrides or ():
        project = project_overridden(project, assignment)
    with blaming(name):
        check_names(project.clean)
    for advice in all_advice(project.clean):
        tell(advice)
    return project


def _refuse_vehicle(name: str) -> None:
    """Say how to use a vehicle, if one was given in place of a scene."""
    from sandbox.documents.physx.reading import is_physx

    try:
        path = locate(name, VEHICLES, "vehicle")
        if is_physx(path):
            given = "Base.json EngineDrive.json"
        elif str(read_toml(path).get("format")).lower() == vehicle_file.FORMAT:
            given = name
        else:
            return
    except (InputError, OSError):
        return
    raise InputError(f"{name}: this is a vehicle, not a scene; give it as --vehicle {given}")


def _few(names: list[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def paired(names: Sequence[str]) -> list[list[str]]:
    """Return a group for each file, but one for each two JSON files, which make one vehicle."""
    groups: list[list[str]] = []
    half: list[str] = []
    for name in names:
        if not name.lower().endswith(".json"):
            groups.append([name])
        elif len(half) == 1:
            half.append(name)
        else:
            groups.append(half := [name])
    return groups


def read_vehicle(
    names: list[str], differential: Any = "multi_wheel"
) -> tuple[VehicleDocument, Path | None]:
    """Return a vehicle, and the file that it can be saved to."""
    if not any(name.lower().endswith(".json") for name in names):
        if len(names) > 1:
            raise InputError(
                "--vehicle: give one vehicle file, or the two JSON files of a PhysX vehicle"
            )
        return load_vehicle(names[0]), locate(names[0], VEHICLES, "vehicle")
    from sandbox.documents.physx import import_physx

    vehicle = import_physx(*names, differential=differential)
    tell("PhysX's JSON is only half a car. Unless --set says otherwise, the rest is assumed:")
    for assumption in vehicle.assumptions:
        tell(f"  - {assumption}")
    return vehicle, None


def vehicle_to_measure(
    names: list[str], overrides: Sequence[str]
) -> tuple[VehicleDocument, Path | None]:
    """Return a vehicle after ``--set``, and its file. Tell of what would spoil its figures."""
    vehicle, home = read_vehicle(names)
    vehicle = reduce(vehicle_overridden, overrides, vehicle)
    seen = examined(vehicle)
    for advice in all_advice(seen.scene, seen.cast):
        tell(advice)
    return vehicle, home


def compile_engine() -> int:
    """Compile whichever kernels the cache lacks behind a progress bar, and return their number."""
    if not any(kernel.needs_compiling() for kernel in all_kernels()):
        return 0
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    tell("Compiling the engine for this processor. Later starts skip this.")
    with Progress(
        BarColumn(), MofNCompleteColumn(), console=Console(stderr=True), transient=True
    ) as bar:
        task = bar.add_task("")
        return sim.precompile(lambda done, total: bar.update(task, completed=done, total=total))
