"""Gets a scene and the engine ready for a command."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

import sim
import sim.scene.taps  # Its kernels are compiled with the rest.
from sandbox.documents.advice import advice_on
from sandbox.documents.cast import cast_of
from sandbox.documents.files import blaming
from sandbox.documents.inputs_csv import read_inputs
from sandbox.documents.mass_ratios import advice_on_masses
from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import SceneDocument, load_scene
from sandbox.documents.vehicle_file import VehicleDocument, load_vehicle
from sandbox.errors import InputError
from sim.geometry.custom import UnknownKernelError, outline_of, registered
from sim.jit.kernels import all_kernels
from sim.parameters.paths import join


def tell(message: str) -> None:
    """Say something that is not the command's result."""
    print(message, file=sys.stderr, flush=True)


def prepare_scene(
    name: str, vehicle_files: list[str] | None, inputs: Path | None, overrides: list[str] | None
) -> SceneDocument:
    """Load a scene, and apply ``--vehicle``, ``--inputs`` and ``--set`` in that order."""
    scene = load_scene(name)
    if vehicle_files or inputs:
        if not scene.vehicles:
            raise InputError(
                f"{name}: the scene has no vehicle for --vehicle or --inputs to act on"
            )
        first, *others = scene.vehicles
        if vehicle_files:
            first = replace(first, vehicle=read_vehicle(vehicle_files))
        if inputs:
            script, ignored = read_inputs(inputs)
            first = replace(first, script=script, driver=None)
            if ignored:
                tell(f"{inputs}: these columns are not controls, and are ignored: {_few(ignored)}")
        scene = replace(scene, vehicles=(first, *others))
    for assignment in overrides or ():
        scene = overridden(scene, assignment)
    with blaming(name):
        _check_names(scene)
    for entrant in scene.vehicles:
        for advice in advice_on(entrant, scene.rate):
            tell(f"{entrant.document.name}: {advice}")
    for advice in advice_on_masses(scene):
        tell(f"{scene.name}: {advice}")
    return scene


def _check_names(scene: SceneDocument) -> None:
    """Refuse a name that stands for nothing, while its file and its entry are still known."""
    for i, prop in enumerate(scene.actors):
        for k, shape in enumerate(prop.shapes):
            if isinstance(shape.geometry, sim.Custom):
                with _at(f"actors.{i}.shapes.{k}.geometry"):
                    outline_of(shape.geometry)
    for i, probe in enumerate(scene.probes):
        if isinstance(probe.geometry, sim.Custom):
            with _at(f"probes.{i}.geometry"):
                outline_of(probe.geometry)
        for field in ("pre_filter", "post_filter"):
            if kernel := getattr(probe, field):
                with _at(f"probes.{i}.{field}"):
                    registered(kernel, sim.Candidate)
    if scene.joints:
        cast_of(scene)


@contextlib.contextmanager
def _at(entry: str) -> Iterator[None]:
    try:
        yield
    except sim.ParameterError as error:
        hint = " (--plugin FILE.py registers your own)" * isinstance(error, UnknownKernelError)
        raise sim.ParameterError(join(entry, error.path), error.reason + hint) from None


def _few(names: list[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def read_vehicle(names: list[str], differential: Any = "multi_wheel") -> VehicleDocument:
    """Return the vehicle that ``--vehicle`` names."""
    if not any(name.lower().endswith(".json") for name in names):
        if len(names) > 1:
            raise InputError(
                "--vehicle: give one vehicle file, or the two JSON files of a PhysX vehicle"
            )
        return load_vehicle(names[0])
    from sandbox.documents.physx import import_physx

    vehicle = import_physx(*names, differential=differential)
    tell("PhysX's JSON is only half a car. Unless --set says otherwise, the rest is assumed:")
    for assumption in vehicle.assumptions:
        tell(f"  - {assumption}")
    return vehicle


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
