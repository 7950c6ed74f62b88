"""``jounce export``: its options. Each kind of subject has a module that does the work."""

from functools import reduce
from pathlib import Path
from typing import Annotated

import typer

from sandbox.cli import options
from sandbox.errors import InputError

_SHARED = "--force", "--plugin"
_FOR_VEHICLES = "--physx", "--scale", "--gravity", "--set"
_FOR_RECORDINGS = "--output", "--from", "--to", "--size", "--fps", "--camera"


def export(
    context: typer.Context,
    subject: Annotated[
        str,
        typer.Argument(
            metavar="RECORDING|VEHICLE", help="An MCAP file; or a vehicle file or a bundled name."
        ),
    ],
    physx: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The folder for a vehicle's PhysX 5 JSON files."),
    ] = None,
    scale: Annotated[
        float | None,
        typer.Option(
            metavar="N", help="The game's units in a metre. By default the vehicle's, or 1."
        ),
    ] = None,
    gravity: Annotated[
        float | None,
        typer.Option(
            metavar="M/S2",
            help="Under which a legacy spring keeps its height. By default the vehicle's, or 9.81.",
        ),
    ] = None,
    overrides: options.Overrides = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="OUT",
            help="NAME.csv, NAME.mp4, or for numbered pictures NAME.png or a folder. "
            "By default a CSV beside the recording.",
        ),
    ] = None,
    start: Annotated[
        float | None, typer.Option("--from", metavar="S", help="The time to begin at.")
    ] = None,
    end: Annotated[
        float | None, typer.Option("--to", metavar="S", help="The time to end at.")
    ] = None,
    size: options.Size = None,
    fps: Annotated[
        float | None, typer.Option(metavar="N", help="Pictures in each second. By default 30.")
    ] = None,
    camera: Annotated[
        str | None,
        typer.Option(metavar="MODE", help="chase, bonnet, wheel, top, orbit or free."),
    ] = None,
    force: options.Force = False,
    _: options.Plugins = None,
) -> None:
    """Write a recording as a CSV, PNG frames or an MP4; or a vehicle as PhysX 5's JSON."""
    from sandbox.documents.files import VEHICLES, bundled_names

    if physx:
        options.refuse_others(context, (*_SHARED, *_FOR_VEHICLES), "an export to PhysX")
        _export_vehicle(subject, physx, overrides or [], scale, gravity, force)
        return
    is_bundled = subject.lower() in bundled_names(VEHICLES) and not Path(subject).exists()
    if is_bundled or subject.lower().endswith(".toml"):
        raise InputError(f"{subject}: to export a vehicle, name a folder with --physx DIR")
    options.refuse_others(context, (*_SHARED, *_FOR_RECORDINGS), "a recording")
    from sandbox.cli.export_recording import Look, export_recording

    look = Look(options.parsed_size(size), fps, camera)
    export_recording(Path(subject), out, (start, end), look, force)


def _export_vehicle(
    name: str,
    folder: Path,
    overrides: list[str],
    scale: float | None,
    gravity: float | None,
    force: bool,
) -> None:
    from sandbox.documents.overrides import vehicle_overridden
    from sandbox.documents.physx.exporting import export_physx
    from sandbox.documents.vehicle_file import load_vehicle

    vehicle = reduce(vehicle_overridden, overrides, load_vehicle(name))
    print(export_physx(vehicle, folder, scale=scale, gravity=gravity, force=force).report())
