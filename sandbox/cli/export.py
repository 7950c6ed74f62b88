"""``jounce export``: its options. Each kind of subject has a module that does the work."""

from pathlib import Path
from typing import Annotated

import typer

from sandbox.cli import options


def export(
    subject: Annotated[str, typer.Argument(metavar="RECORDING", help="An MCAP file.")],
    out: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--out",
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
    """Write a recording as a CSV, as PNG frames or as an MP4, by the output's name."""
    from sandbox.cli.export_recording import Look, export_recording

    look = Look(options.parsed_size(size), fps, camera)
    export_recording(Path(subject), out, (start, end), look, force)
