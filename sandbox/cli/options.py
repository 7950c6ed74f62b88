"""The arguments that several commands share, and their checks."""

import importlib
import math
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

from sandbox.errors import InputError

if TYPE_CHECKING:
    from sandbox.timeline.recording import Recording

DEFAULT_SCENE = "playground"
MAX_STEPS = 10**8
_SIDES = 320, 8192

Scene: TypeAlias = Annotated[
    str, typer.Argument(metavar="SCENE", help="A scene file, or the name of a bundled scene.")
]
RecordingFile: TypeAlias = Annotated[
    Path, typer.Argument(metavar="RECORDING", help="An MCAP file from --record.")
]
Vehicle: TypeAlias = Annotated[
    list[str] | None,
    typer.Option(
        "--vehicle",
        metavar="FILE...",
        help="The first vehicle: a vehicle file, a bundled name, or PhysX 5's two JSON files.",
    ),
]
Inputs: TypeAlias = Annotated[
    Path | None,
    typer.Option(
        "--inputs", metavar="FILE.csv", help="Drive the first vehicle from a table, not its script."
    ),
]
Overrides: TypeAlias = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="PATH=VALUE",
        help="Change a parameter, such as solver.type=pgs. May be repeated.",
    ),
]
Record: TypeAlias = Annotated[
    Path | None,
    typer.Option("--record", metavar="OUT", help="Record inputs, edits and frames to MCAP."),
]
Force: TypeAlias = Annotated[
    bool, typer.Option("--force", help="Replace an output file that already exists.")
]
Size: TypeAlias = Annotated[
    str | None, typer.Option("--size", metavar="WxH", help="The size in pixels.")
]


def _run_plugins(paths: list[Path] | None) -> None:
    for path in paths or ():
        if path.suffix != ".py" or not path.is_file():
            raise InputError(f"--plugin: {path} is not a Python file")
        sys.path.append(str(path.resolve().parent))  # The processes that compile import it too.
        if Path(str(importlib.import_module(path.stem).__file__)) != path.resolve():
            raise InputError(f"--plugin: {path} has the name of another module; rename it")


Plugins: TypeAlias = Annotated[
    list[Path] | None,
    typer.Option(
        "--plugin",
        metavar="FILE.py",
        callback=_run_plugins,
        help="Run your own Python first, to register kernels.",
    ),
]


def parsed_size(text: str | None) -> tuple[int, int] | None:
    """Return the width and height that ``--size`` gives."""
    if text is None:
        return None
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,9})\s*", text)
    if not match:
        raise InputError(f"--size: write it as WIDTHxHEIGHT, such as 1280x720, not {text!r}")
    width, height = int(match[1]), int(match[2])
    if not (_SIDES[0] <= width <= _SIDES[1] and _SIDES[0] // 2 <= height <= _SIDES[1]):
        raise InputError(
            f"--size: {text} is outside {_SIDES[0]}x{_SIDES[0] // 2} to {_SIDES[1]}x{_SIDES[1]}"
        )
    return width, height


def steps_in(seconds: float, rate: float, option: str) -> int:
    """Return the nearest whole number of steps to a time that the user gave."""
    if math.isnan(seconds) or not 0.0 <= seconds * rate <= MAX_STEPS:
        raise InputError(f"{option}: {seconds:g} is outside 0 to {MAX_STEPS / rate:,.0f} s")
    return round(seconds * rate)


def step_of(recording: "Recording", seconds: float, option: str) -> int:
    """Return the step of a recording at a time that the user gave."""
    rate, steps = recording.document.rate, recording.steps
    step = steps_in(seconds, rate, option)
    if step > steps[-1]:
        raise InputError(
            f"{option}: {recording.path} ends at {steps[-1] / rate:.2f} s, before {seconds:g} s"
        )
    if step < steps[0]:
        raise InputError(
            f"{option}: {recording.path} begins at {steps[0] / rate:.2f} s, after {seconds:g} s"
        )
    return step


def refuse_others(context: typer.Context, allowed: Iterable[str], subject: str) -> None:
    """Refuse any option on the command line that is not ``allowed``, rather than ignore it."""
    for option in context.command.params:
        source = context.get_parameter_source(option.name or "")
        given = option.param_type_name == "option" and source and source.name == "COMMANDLINE"
        if given and not {*option.opts} & {*allowed}:
            raise InputError(f"{option.opts[-1]} does not apply to {subject}")


def refuse_overwriting(
    outputs: Iterable[Path | None],
    inputs: list[str | Path | None],
    force: bool = False,
    documents: bool = False,
) -> None:
    """Refuse an output that would replace a file unasked.

    Even by ``force`` it cannot be an input, another output or, unless the command's job is to
    write such ``documents``, some scene or vehicle.
    """
    from sandbox.documents.files import refuse_replacing

    taken = {Path(name).resolve() for name in inputs if name and Path(name).is_file()}
    for output in filter(None, outputs):
        if output.resolve() in taken:
            raise InputError(
                f"{output}: this command already uses that file; name another for output"
            )
        if not documents and output.suffix.lower() in (".toml", ".json", ".py") and output.exists():
            raise InputError(
                f"{output}: this is not a name for output, and the file is left as it is"
            )
        if not force:
            refuse_replacing(output)
        taken.add(output.resolve())


def refuse_missing_folder(output: Path | None) -> None:
    """Refuse an output that has nowhere to go, before the work of making it."""
    if output and not output.parent.is_dir():
        raise InputError(f"{output}: there is no folder {output.parent}; make it first")


def refuse_as_page(report: Path | None) -> None:
    """Refuse a report that a browser would not open, or that has nowhere to go."""
    if report and report.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{report}: the report is a web page; end the name with .html")
    refuse_missing_folder(report)


def refuse_as_document(output: Path | None, inputs: list[str | Path | None], force: bool) -> None:
    """Do the same for a TOML file, which under another suffix could not be opened again."""
    if output and output.suffix.lower() != ".toml":
        raise InputError(f"{output}: this command writes TOML; end the name with .toml")
    refuse_missing_folder(output)
    refuse_overwriting([output], inputs, force, documents=True)
