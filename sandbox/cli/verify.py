"""``jounce verify``."""

from typing import Annotated

import typer

from sandbox.cli import options
from sandbox.errors import InputError

_FROM = "Simulate on from the frame of this time, and compare channels rather than hashes."


def verify(
    path: options.RecordingFile,
    start: Annotated[float | None, typer.Option("--from", metavar="SECONDS", help=_FROM)] = None,
    seconds: Annotated[
        float | None, typer.Option("--for", metavar="SECONDS", help="Compare only this long.")
    ] = None,
    looseness: Annotated[
        float, typer.Option("--loosen", metavar="FACTOR", help="Multiply the channels' tolerances.")
    ] = 1.0,
    _: options.Plugins = None,
) -> None:
    """Simulate a recording again and check each step's hash, or find where a log parts."""
    from sandbox.cli.prepare import compile_engine, tell
    from sandbox.cli.verify_from import stays_with
    from sandbox.timeline.recording import Recording
    from sandbox.timeline.verify import first_difference, likely_cause

    recording = Recording(path)
    if recording.obstacle:
        raise InputError(f"{path}: {recording.obstacle}")
    if not (recording.complete or recording.steps[-1]):
        raise InputError(
            f"{path}: it was cut short before its first step, so there is nothing to check"
        )
    compile_engine()
    if not recording.complete:
        tell(f"{path}: the recording is incomplete, and is checked as far as it was written")
    if not recording.simulated or (start, seconds, looseness) != (None, None, 1.0):
        raise typer.Exit(0 if stays_with(recording, start, seconds, looseness) else 1)
    if difference := first_difference(recording):
        seconds = difference.step / recording.document.rate
        print(f"{path}: step {difference.step} ({seconds:.3f} s) differs: {difference.reason}")
        print(likely_cause(recording))
        raise typer.Exit(1)
    print(f"{path}: all {len(recording.steps) - 1} steps match")
