"""``jounce measure``: its options. ``measuring`` does the work."""

from pathlib import Path
from typing import Annotated

import typer

from sandbox.cli import options


def measure(
    vehicles: Annotated[
        list[str],
        typer.Argument(
            metavar="VEHICLE...",
            help="Each is a vehicle file, a bundled name, or PhysX 5's two JSON files.",
        ),
    ],
    only: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME,...", help="Run only these manoeuvres, or those that give these figures."
        ),
    ] = None,
    overrides: options.Overrides = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
    report: Annotated[
        Path | None, typer.Option(metavar="OUT.html", help="Write the figures and their plots.")
    ] = None,
    check: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Fail if a figure is outside the range given there."),
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a recording of each manoeuvre.")
    ] = None,
    watch: Annotated[
        str | None, typer.Option(metavar="MANOEUVRE", help="Play one manoeuvre in the window.")
    ] = None,
    force: options.Force = False,
    _: options.Plugins = None,
) -> None:
    """Drive standard manoeuvres, and print the figures that they give."""
    from sandbox.analysis.proving.limits import read_limits
    from sandbox.analysis.proving.report import write_report
    from sandbox.cli import measuring

    limits = read_limits(check) if check else {}
    names = measuring.chosen_manoeuvres(only, watch, limits)
    sheets = measuring.blank_sheets(vehicles, overrides or [])
    watched = measuring.watched_manoeuvre(watch, sheets)
    recordings = measuring.recording_paths(record, sheets, names)
    options.refuse_as_page(report)
    options.refuse_overwriting([report, *recordings], [*vehicles, check], force)

    measuring.fill_in(sheets, names)
    print(measuring.json_of(sheets, limits) if as_json else measuring.table_of(sheets), flush=True)
    if report:
        write_report(report, sheets, limits)
    measuring.write_recordings(recordings)
    passed = measuring.passes(sheets, limits)
    if watched:
        measuring.watch(sheets[0].outcomes[watched])
    if not passed:
        raise typer.Exit(1)
