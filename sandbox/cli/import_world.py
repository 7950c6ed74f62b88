"""``jounce import`` of a mesh, a heightmap or a centre line; or of a model, as a body."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace
from rich.console import Console
from rich.progress import Progress

from sandbox.cli.import_files import Request
from sandbox.cli.import_parts import host_of, write_changed
from sandbox.cli.prepare import compile_engine, read_vehicle
from sandbox.documents.checks import check_names
from sandbox.documents.files import blaming
from sandbox.documents.overrides import overridden
from sandbox.documents.saving import name_from
from sandbox.documents.seats import with_newcomer
from sandbox.documents.tables import plain_number
from sandbox.documents.toml_writing import write_document
from sandbox.documents.vehicle_file import VehicleDocument
from sandbox.documents.worlds.bodywork import with_model
from sandbox.documents.worlds.heightmap import import_heightmap
from sandbox.documents.worlds.level import import_level
from sandbox.documents.worlds.track import import_track
from sandbox.documents.worlds.world import LENGTHS, USUAL_VEHICLE, Choices, World
from sandbox.errors import InputError

_FRICTIONS = 0.0, 100.0


def from_mesh(request: Request) -> None:
    """Write a scene or, with ``--into``, a vehicle that has the mesh for its body."""
    if not request.into:
        _write_scene(import_level, request)
        return
    if request.vehicle or request.frictions:
        raise InputError("--vehicle and --friction are for a world, and --into makes a body")
    project = host_of(request, "a body")
    with _choices(request, project.clean.vehicles[0].document) as choices:
        vehicle, report = with_model(request.files[0], choices)
    write_changed(request, project, vehicle, report)


def from_heightmap(request: Request) -> None:
    """Write a scene of a heightfield."""
    _write_scene(import_heightmap, request)


def from_centre_line(request: Request) -> None:
    """Write a scene of a track."""
    _write_scene(import_track, request)


def _write_scene(importer: Callable[[Path, Choices], World], request: Request) -> None:
    vehicle, home = read_vehicle(request.vehicle or [USUAL_VEHICLE])
    compile_engine()
    with _choices(request, vehicle) as choices:
        scene, report = importer(request.files[0], choices)
        choices.progress("Writing", 0.95)
        scene = with_newcomer(scene, [0], vehicle)
        scene = functools.reduce(overridden, request.overrides or (), scene)
        with blaming("--set"):
            check_names(scene)
        name = name_from(request.output.resolve().parent, home.resolve()) if home else vehicle
        entrants = (
            replace(it, vehicle=name) if it.vehicle == vehicle else it for it in scene.vehicles
        )
        write_document(
            request.output, replace(scene, vehicles=tuple(entrants)), force=request.force
        )
    print(*report, f"Wrote {request.output}. To drive in it: jounce {request.output}", sep="\n")


@contextlib.contextmanager
def _choices(request: Request, vehicle: VehicleDocument) -> Iterator[Choices]:
    """Yield the checked options, with a progress bar that lasts as long as the block."""
    if others := request.files[1:]:
        raise InputError(f"{others[0]}: import one file at a time")
    for option, length in ("--width", request.width), ("--height", request.height):
        if length is not None and not LENGTHS[0] <= length <= LENGTHS[1]:
            raise InputError(f"{option}: {length:g} is outside {LENGTHS[0]:g} to {LENGTHS[1]:g} m")
    frictions, console = dict(map(_friction, request.frictions or ())), Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading", total=1.0)
        yield Choices(
            vehicle,
            *(request.frame, request.scale, request.width, request.height, frictions),
            lambda doing, share: bar.update(task, description=doing, completed=share, refresh=True),
        )


def _friction(text: str) -> tuple[str, float]:
    name, _, number = text.rpartition("=")
    with contextlib.suppress(ValueError):
        if name.strip() and _FRICTIONS[0] <= plain_number(number) <= _FRICTIONS[1]:
            return name.strip(), plain_number(number)
    limits = f"from {_FRICTIONS[0]:g} to {_FRICTIONS[1]:g}"
    raise InputError(f"--friction {text}: write a material and a number {limits}, as in ice=0.2")
