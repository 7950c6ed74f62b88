"""``jounce migrate``: from the parameters of PhysX 3 or 4 to a vehicle file."""

from pathlib import Path
from typing import Annotated

import typer

from sandbox.cli import options
from sandbox.errors import InputError


def migrate(
    context: typer.Context,
    old: Annotated[
        Path | None, typer.Argument(metavar="[OLD]", help="The old parameters, as JSON or TOML.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="OUT.toml", help="Without it, nothing is written."),
    ] = None,
    template: Annotated[
        bool, typer.Option("--template", help="Write a commented file of old parameters instead.")
    ] = False,
    keep_camber_thrust: Annotated[
        bool,
        typer.Option("--keep-camber-thrust", help="Negate the camber, rather than its thrust."),
    ] = False,
    force: options.Force = False,
) -> None:
    """Turn a vehicle of PhysX 3 or 4 into one of PhysX 5, and report each change."""
    if template:
        options.refuse_others(context, ("--template", "--output", "--force"), "--template")
        if old and output:
            raise InputError("--template reads nothing; name only the file to write")
        _write_template(output or old, force)
        return
    if not old:
        raise InputError("name a file of old parameters, or start one with --template -o old.toml")
    options.refuse_as_document(output, [old], force)
    from sandbox.cli.prepare import compile_engine, tell
    from sandbox.documents.migration import migrating
    from sandbox.documents.toml_writing import write_document

    migration = migrating.migrate(old, keep_camber_thrust=keep_camber_thrust)
    compile_engine()
    report = migration.report()
    if output:
        write_document(output, migration.vehicle, force=force)
    print(report)
    for doubt in migration.doubts:
        tell(f"Warning: {doubt}")
    tell(f"Wrote {output}" if output else "Nothing was written; add -o car.toml")


def _write_template(output: Path | None, force: bool) -> None:
    from sandbox.documents.migration.template import template_text
    from sandbox.documents.toml_writing import write_text

    options.refuse_as_document(output, [], force)
    if output:
        write_text(output, template_text())
        print(f"Wrote {output}. Fill it in, then: jounce migrate {output} -o car.toml")
    else:
        print(template_text(), end="")
