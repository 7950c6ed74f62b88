"""``jounce doctor``: its options."""

from pathlib import Path
from typing import Annotated

import typer

from sandbox.cli import options


def doctor(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE...",
            help="Vehicles, scenes or recordings; bundled names; or PhysX 5's two JSON files.",
        ),
    ],
    overrides: options.Overrides = None,
    seconds: Annotated[
        float,
        typer.Option(metavar="S", help="How long to run a scene. With 0 it is only read."),
    ] = 10.0,
    exportable: Annotated[
        bool, typer.Option("--exportable", help="Offer only fixes that PhysX's JSON holds.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="OUT.toml", help="Write the vehicle with the fixes."
        ),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit with 1 if there is an error or a warning.")
    ] = False,
    force: options.Force = False,
    _: options.Plugins = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print it as JSON.")] = False,
) -> None:
    """Say what is amiss with a vehicle, a scene or a recording, and how to fix it."""
    from sandbox.cli import doctor_cases, doctor_report

    options.refuse_as_document(out, [*files], force)
    cases = doctor_cases.cases_of(files, overrides or [], seconds, exportable, out)
    print(doctor_report.as_json(cases) if as_json else doctor_report.as_text(cases))
    if strict and any(it.severity != "note" for case in cases for it in case.findings):
        raise typer.Exit(1)
