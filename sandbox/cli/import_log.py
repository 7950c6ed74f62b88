"""``jounce import`` of a game's log."""

import functools

from msgspec.structs import replace
from rich.console import Console
from rich.progress import Progress

from sandbox.cli.import_files import Request
from sandbox.cli.prepare import compile_engine, read_vehicle
from sandbox.documents.axes import Axes, axes_named, mirrored
from sandbox.documents.files import blaming
from sandbox.documents.inputs_csv import read_inputs
from sandbox.documents.log_csv import read_log
from sandbox.documents.mesh_files import read_mesh, usual_axes
from sandbox.documents.overrides import overridden
from sandbox.documents.scene_file import SceneDocument
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.errors import InputError
from sandbox.timeline.logs.importing import Conventions, ImportedLog, conventions_of
from sim import TriangleMesh
from sim.parameters.declare import ORIGIN
from sim.parameters.validation import validated
from sim.vehicle import Start


def import_log(request: Request) -> None:
    """Write the recording, and print what was used, derived and ignored."""
    path, *others = request.files
    if others:
        raise InputError(f"{others[0]}: import one log; its car goes after --vehicle")
    if not request.vehicle:
        raise InputError(f"{path}: a log needs its car, as in --vehicle Base.json EngineDrive.json")
    vehicle, conventions = _conventions(request, request.vehicle)
    log, level = read_log(path, conventions.axes.scale), _level(request, conventions.axes)
    script, unused = read_inputs(request.inputs) if request.inputs else ((), [])
    compile_engine()
    adjusted = functools.partial(functools.reduce, overridden, request.overrides or ())
    imported = ImportedLog(log, vehicle, conventions, level, script, adjusted)
    imported.report.ignored += [f"{it} (of {request.inputs})" for it in unused]
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Writing", total=len(imported.steps))
        imported.write(request.output, lambda: bar.advance(task))
    print("\n".join(imported.report.lines()))
    print(f"Wrote {request.output}. To watch it: jounce replay {request.output}")


def _conventions(request: Request, names: list[str]) -> tuple[VehicleDocument, Conventions]:
    vehicle = read_vehicle(names, request.differential or "multi_wheel")[0]
    usual = conventions_of(vehicle)
    axes = _axes("--", request.frame, request.scale, usual.axes)
    neutral = usual.neutral_gear if request.neutral_gear is None else request.neutral_gear
    with blaming("--rate"):
        if request.rate is not None:
            validated({"rate": request.rate}, SceneDocument)
    centre = ORIGIN
    if (text := request.centre_of_mass) is not None:
        try:
            centre = validated({"position": [float(it) for it in text.split(",")]}, Start).position
        except ValueError:
            raise InputError(f"--centre-of-mass: write three numbers, not {text!r}") from None
    sign = {"left": 1.0, "right": -1.0, None: axes.hand}[request.positive_steer]
    vehicle = mirrored(vehicle) if vehicle.physx and axes.left_handed else vehicle
    return vehicle, Conventions(axes, request.rate, neutral, sign, centre)


def _axes(prefix: str, frame: str | None, scale: float | None, otherwise: Axes) -> Axes:
    with blaming(f"{prefix}frame"):
        axes = axes_named(frame, otherwise)
    with blaming(f"{prefix}scale"):
        return axes if scale is None else validated(replace(axes, scale=scale), Axes)


def _level(request: Request, axes: Axes) -> TriangleMesh | None:
    if not request.mesh:
        if request.mesh_frame or request.mesh_scale:
            raise InputError("--mesh-frame and --mesh-scale need a --mesh")
        return None
    usual = usual_axes(request.mesh, axes)
    return read_mesh(request.mesh, _axes("--mesh-", request.mesh_frame, request.mesh_scale, usual))
